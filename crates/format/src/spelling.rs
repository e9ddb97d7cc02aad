//! Takes names apart, and suggests the one that a misspelt word was meant to be.

use std::fmt::Display;

/// The name that `typed` most likely meant, if any is close.
pub fn nearest_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.75;
    // The cost is the product of the two lengths, and a name this long is not a typo.
    const MAX_BYTES: usize = 256;
    let typed = (typed.len() <= MAX_BYTES).then(|| typed.to_lowercase())?;
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Says that `what` is unknown, and offers the nearest of `names` or else all of them.
pub fn unknown(what: impl Display, typed: &str, names: &[&str]) -> String {
    match nearest_name(typed, names.iter().copied()) {
        Some(name) => format!("unknown {what}; did you mean `{name}`?"),
        None if names.is_empty() => format!("unknown {what}"),
        None => format!("unknown {what}; expected one of `{}`", names.join("`, `")),
    }
}

/// The words of a path in lower case: `jumpBuffer` and `JUMP_BUFFER` have the same.
pub fn words_of(path: &str) -> impl Iterator<Item = String> + use<> {
    let (mut words, mut was_lower) = (vec![String::new()], false);
    for letter in path.chars() {
        if !letter.is_alphabetic() || was_lower && letter.is_uppercase() {
            words.push(String::new());
        }
        let word = words.last_mut().expect("it starts with one");
        word.extend(letter.to_lowercase().filter(|it| it.is_alphabetic()));
        was_lower = letter.is_lowercase();
    }
    words.into_iter().filter(|word| !word.is_empty())
}
