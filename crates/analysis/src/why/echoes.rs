//! An *echo* is a field in which a game only notes that a key is down, such as `keystate.jump`.

use tickscope_format::{spelling::words_of, tree::Path};
use tickscope_run::tree_diff::Difference;

const INPUT_WORDS: [&str; 10] =
    ["event", "ev", "key", "input", "pressed", "held", "button", "control", "keyboard", "keystate"];

/// The start of `path`, up to a name that speaks of input.
pub fn echo_above(path: &Path) -> Option<Path> {
    let is_input = |word: String| INPUT_WORDS.contains(&word.trim_end_matches('s'));
    let last = path.0.iter().position(|key| words_of(&key.text()).any(is_input))?;
    Some(Path(path.0[..=last].to_vec()))
}

pub fn echoes_among(fields: &[Difference]) -> Vec<Path> {
    let mut echoes = Vec::from_iter(fields.iter().filter_map(|it| echo_above(&it.path)));
    echoes.dedup();
    echoes
}
