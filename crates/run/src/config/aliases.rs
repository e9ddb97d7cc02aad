//! Finds fields that a text writes under another name, which `#[serde(alias)]` allows.

use serde::de::DeserializeOwned;
use tickscope_format::{
    config::{outline::Node, parse::deserialize},
    tree::{Key, Path},
};

use super::edit::{append, field_name};

/// `path` with each field spelt as `text` spells it, so that [`set`](super::set) finds the field
/// and does not add it a second time.
pub fn path_as_written<T: DeserializeOwned>(text: &str, path: &str) -> String {
    let (Ok(root), Ok(Path(mut keys))) = (Node::of(text), path.parse()) else {
        return path.to_owned();
    };
    for depth in 0..keys.len() {
        let (parent, [missing]) = root.follow(&keys[..=depth]) else { continue };
        let Some(field) = field_written_as::<T>(text, parent, missing) else { break };
        let mut written = parent.children.iter().map(|child| &child.key);
        match written.find(|key| field_written_as::<T>(text, parent, key) == Some(field)) {
            Some(key) => keys[depth] = key.clone(),
            None => break,
        }
    }
    Path(keys).to_string()
}

/// The real name of the field that `key` stands for, if the struct `parent` already has that field.
///
/// serde reveals it only in an error, so this adds the key once more and reads the error.
pub(super) fn field_written_as<T: DeserializeOwned>(
    text: &str,
    parent: &Node<'_>,
    key: &Key,
) -> Option<&'static str> {
    let name = field_name(key).ok().filter(|_| parent.takes_fields())?;
    match deserialize::<T>(&append(text, parent, &format!("{name}: ()"))).err()?.error {
        ron::Error::DuplicateStructField { field, .. } => Some(field),
        _ => None,
    }
}
