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

/// As [`nearest_name`]. It also knows what engines and browsers call a key.
pub fn nearest_action<'a>(typed: &str, actions: &'a [String]) -> Option<&'a str> {
    const PREFIXES: [&str; 7] = ["keycode::", "arrow", "digit", "key_", "key", "vk_", "k_"];
    const OTHER_NAMES: [(&str, &str); 14] = [
        ("return", "enter"),
        ("esc", "escape"),
        (" ", "space"),
        ("spacebar", "space"),
        ("shift", "shiftleft"),
        ("lshift", "shiftleft"),
        ("rshift", "shiftright"),
        ("ctrl", "controlleft"),
        ("lctrl", "controlleft"),
        ("rctrl", "controlright"),
        ("alt", "altleft"),
        ("lalt", "altleft"),
        ("ralt", "altright"),
        ("click", "mouseleft"),
    ];
    let lowercase = typed.to_lowercase();
    let key = PREFIXES.iter().fold(&*lowercase, |key, it| key.strip_prefix(it).unwrap_or(key));
    let key = key.strip_suffix("arrow").unwrap_or(key);
    let key = OTHER_NAMES.iter().find(|(other, _)| *other == key).map_or(key, |(_, own)| own);
    let names = || actions.iter().map(String::as_str);
    // Godot's actions are such as `move_right`.
    let ends_in_key = |name: &&str| name.to_lowercase().ends_with(&format!("_{key}"));
    (names().find(|name| name.eq_ignore_ascii_case(key)))
        .or_else(|| names().find(ends_in_key))
        .or_else(|| nearest_name(typed, names()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_by_its_other_names() {
        let actions = ["Enter", "Right", "A", "ShiftLeft", "Space", "move_up"].map(String::from);
        for (typed, meant) in [
            ("return", Some("Enter")),
            ("K_RETURN", Some("Enter")),
            ("ArrowRight", Some("Right")),
            ("KeyCode::KeyA", Some("A")),
            ("lshift", Some("ShiftLeft")),
            ("UpArrow", Some("move_up")),
            ("Spcae", Some("Space")),
            ("Jump", None),
        ] {
            assert_eq!(nearest_action(typed, &actions), meant, "{typed}");
        }
    }
}
