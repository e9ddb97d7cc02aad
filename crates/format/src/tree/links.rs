//! An object that a state reaches twice is in its tree once, and elsewhere there is a link to it.
//! A path may go through links, so it does not matter to an expression which place has the object.

use super::{Group, GroupKind, Key, Member, Path, Pattern, Value};

const LINK_SIGN: &str = "→ ";

impl Value {
    pub fn link_to(target: &Path) -> Self {
        let variant = Some(format!("{LINK_SIGN}{target}").into());
        Self::Group(Group { kind: GroupKind::List, variant, children: Vec::new() })
    }

    /// The path that it stands for, if it is a link.
    pub fn link(&self) -> Option<Path> {
        self.variant()?.strip_prefix(LINK_SIGN)?.parse().ok()
    }
}

/// Reads a tree through its links. The function gives what is at a path in the tree as it is.
pub struct ThroughLinks<F>(pub F);

impl<E, F: Fn(&Path) -> Result<Option<Value>, E>> ThroughLinks<F> {
    pub fn value_at(&self, path: &Path) -> Result<Option<Value>, E> {
        // A link's target has no link in its path, so each turn leaves fewer keys to follow.
        let (mut path, mut settled) = (path.clone(), 0);
        'turn: loop {
            for length in (settled + 1..=path.0.len()).rev() {
                let (start, rest) = path.0.split_at(length);
                let Some(found) = self.0(&Path(start.to_vec()))? else { continue };
                let Some(mut target) = found.link() else {
                    return Ok(rest.is_empty().then_some(found));
                };
                settled = target.0.len();
                target.0.extend_from_slice(rest);
                path = target;
                continue 'turn;
            }
            return if settled == path.0.len() { self.0(&path) } else { Ok(None) };
        }
    }

    pub fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, E> {
        let start = pattern.fixed_start();
        let Some(mut collection) = self.value_at(&start)? else { return Ok(Vec::new()) };
        self.expand(&mut collection, &pattern.0[start.0.len()..])?;
        Ok(pattern.members_in(&collection))
    }

    /// Replaces each link along `keys` by what it stands for.
    fn expand(&self, value: &mut Value, keys: &[Option<Key>]) -> Result<(), E> {
        if let Some(target) = value.link().map(|target| self.0(&target)).transpose()?.flatten() {
            *value = target;
        }
        let (Value::Group(group), Some((wanted, rest))) = (value, keys.split_first()) else {
            return Ok(());
        };
        let children = group.children.iter_mut();
        children
            .filter(|(key, _)| wanted.as_ref().is_none_or(|it| it.matches(key.borrowed())))
            .try_for_each(|(_, child)| self.expand(child, rest))
    }
}
