//! Which fields differ between two versions of a config.

use tickscope_format::{
    config::{outline::Node, tokens::compact},
    tree::{Key, Path},
};

/// The path, old value and new value of each change. A side that leaves the field out is empty.
///
/// Comments, layout and the order of fields are no change. Text that is not RON has no fields.
pub fn changed_fields(old: &str, new: &str) -> Vec<(String, String, String)> {
    let mut changes = Changes::default();
    if let (Ok(old), Ok(new)) = (Node::of(old), Node::of(new)) {
        changes.values(Some(&old), Some(&new));
    }
    changes.found
}

#[derive(Default)]
struct Changes {
    path: Path,
    found: Vec<(String, String, String)>,
}

impl Changes {
    fn values(&mut self, old: Option<&Node<'_>>, new: Option<&Node<'_>>) {
        match (old.map(Node::inside_some), new.map(Node::inside_some)) {
            (Some(old), Some(new)) if is_same_container(old, new) => {
                self.children(Some(old), Some(new))
            }
            // An external game's config has a group only while one of its fields is changed.
            (old @ Some(only), new @ None) | (old @ None, new @ Some(only))
                if self.is_group_of_fields(only) =>
            {
                self.children(old, new)
            }
            (old, new) => {
                let [old, new] =
                    [old, new].map(|side| side.map(|node| compact(node.text)).unwrap_or_default());
                if old != new && !is_same_number(&old, &new) {
                    self.found.push((self.path.to_string(), old, new));
                }
            }
        }
    }

    /// A variant, or a member of a list or a map, comes and goes as a whole.
    fn is_group_of_fields(&self, node: &Node<'_>) -> bool {
        let has_fields = node.takes_fields() && node.name().is_none() && !node.children.is_empty();
        has_fields && matches!(self.path.0.last(), Some(Key::Field(_)))
    }

    fn children(&mut self, old: Option<&Node<'_>>, new: Option<&Node<'_>>) {
        let [mut before, mut after] = [
            old.map(Node::children_by_key).unwrap_or_default(),
            new.map(Node::children_by_key).unwrap_or_default(),
        ];
        // A key is removed the first time it is seen, so it is not compared twice.
        for child in new.into_iter().chain(old).flat_map(|it| &it.children) {
            let key = child.key.text();
            let [old, new] = [before.remove(&key), after.remove(&key)];
            self.path.0.push(child.key.clone());
            self.values(old.map(|old| &old.value), new.map(|new| &new.value));
            self.path.0.pop();
        }
    }
}

/// A struct's name is optional, so only two different names mean two different variants.
fn is_same_container(old: &Node<'_>, new: &Node<'_>) -> bool {
    old.bracket.is_some()
        && old.bracket == new.bracket
        && old.name().zip(new.name()).is_none_or(|(old, new)| old == new)
}

/// `3`, `3.0` and `3.00` are one number. Integers are compared whole, as an `f64` would round them.
fn is_same_number(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| text.replace('_', ""));
    if let (Ok(old), Ok(new)) = (old.parse::<i128>(), new.parse::<i128>()) {
        return old == new;
    }
    let bits = |text: &str| text.parse().map(f64::to_bits).ok();
    bits(&old).is_some() && bits(&old) == bits(&new)
}
