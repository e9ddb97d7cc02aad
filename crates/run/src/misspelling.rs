//! Tells a slip of the hand from another name.

/// Whether `typed` is almost certainly `name` mistyped: they differ only in case, underscores and
/// doubled letters, or in the order of two neighbouring letters.
///
/// This is for lists of names that are not fully known, where `Fight` may well exist beside
/// `Flight`.
pub fn is_misspelling(typed: &str, name: &str) -> bool {
    const MIN_LETTERS: usize = 4;
    let [mut a, mut b] = [typed, name].map(|word| {
        word.chars().filter(|&c| c != '_').flat_map(char::to_lowercase).collect::<Vec<_>>()
    });
    let Some(first) = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at)) else {
        return typed != name;
    };
    // `Level12` and `Level21` are both likely names, and so are `NE` and `EN`.
    let mut tails = a[first..].iter().chain(&b[first..]);
    if a.len().min(b.len()) < MIN_LETTERS || tails.any(char::is_ascii_digit) {
        return false;
    }
    let mut swapped = a.clone();
    if let Some(pair) = swapped.get_mut(first..first + 2) {
        pair.reverse();
    }
    if swapped == b {
        return true;
    }
    a.dedup();
    b.dedup();
    a == b
}

/// Whether one letter too many, too few or wrong turns `name` into `typed`. Short names and
/// numbered ones often differ by that much on purpose.
pub fn is_one_letter_off(typed: &str, name: &str) -> bool {
    let is_plain = |word: &str| !word.contains(|c: char| c.is_ascii_digit()) && word.len() <= 256;
    name.chars().count() >= 4
        && is_plain(typed)
        && is_plain(name)
        && strsim::osa_distance(typed, name) == 1
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn only_near_certain_typos_are_misspellings() {
        for (typed, name, expected) in [
            ("idle", "Idle", true),
            ("Idel", "Idle", true),
            ("Runing", "Running", true),
            ("wall_slide", "WallSlide", true),
            ("Idle", "Idle", false),
            ("Fight", "Flight", false),
            ("Jump", "Jumps", false),
            ("Level1", "Level11", false),
            ("Level12", "Level21", false),
            ("NE", "EN", false),
            ("", "Idle", false),
        ] {
            assert_eq!(is_misspelling(typed, name), expected, "{typed}");
            assert_eq!(is_misspelling(name, typed), expected, "{name}");
        }
    }
}
