//! The differences between two states that a check lets pass.

use std::str::FromStr;

use tickscope_format::{
    game::GameInfo,
    tree::{Key, Pattern, Value},
};
use tickscope_run::tree_diff::{Difference, IsWanted, differences_where};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Leniency {
    pub ignored: Vec<IgnoredPath>,
    /// Numbers that are at most this far apart are the same.
    pub tolerance: Option<Tolerance>,
}

/// A field with all that is in it. `[*]` stands for any member.
#[derive(Clone, Debug, PartialEq)]
pub struct IgnoredPath(pub Pattern);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance(pub f64);

impl FromStr for IgnoredPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim().parse().ok().filter(|it| (0.0..f64::INFINITY).contains(it));
        number.map(Self).ok_or("expected a number from 0 up, such as 0.001 or 1e-9")
    }
}

impl Leniency {
    pub fn is_strict(&self) -> bool {
        *self == Self::default()
    }

    /// Also ignores what the hashes of an external game's run leave out.
    pub fn with_ignored_of(&self, game: &GameInfo) -> Self {
        let more = game.external.iter().flat_map(|it| it.ignored.iter().cloned().map(IgnoredPath));
        Self { ignored: self.ignored.iter().cloned().chain(more).collect(), ..*self }
    }

    /// The differences that it does not let pass.
    pub fn differences(&self, trees: &[Value; 2]) -> Vec<Difference> {
        self.differences_where(trees.each_ref(), &mut |_, _| true)
    }

    /// Those of the [`differences`](Self::differences) that are wanted.
    pub(super) fn differences_where<'a>(
        &self,
        trees: [&'a Value; 2],
        is_wanted: &mut IsWanted<'a, '_>,
    ) -> Vec<Difference> {
        differences_where(trees, usize::MAX, &mut |path, values| {
            !self.ignores(path) && !self.is_close(values) && is_wanted(path, values)
        })
    }

    fn ignores(&self, path: &[&Key]) -> bool {
        self.ignored.iter().any(|IgnoredPath(pattern)| {
            let mut keys = pattern.0.iter().zip(path);
            pattern.0.len() <= path.len()
                && keys
                    .all(|(wanted, key)| wanted.as_ref().is_none_or(|it| it.text() == key.text()))
        })
    }

    fn is_close(&self, values: [Option<&Value>; 2]) -> bool {
        let Some(Tolerance(tolerance)) = self.tolerance else { return false };
        let [Some(a), Some(b)] = values.map(|value| value.and_then(Value::as_number)) else {
            return false;
        };
        match (&*a, &*b) {
            // As floats, two large ids would be equal.
            (Value::Int(a), Value::Int(b)) => a.abs_diff(*b) as f64 <= tolerance,
            _ => a.number().zip(b.number()).is_some_and(|(a, b)| (a - b).abs() <= tolerance),
        }
    }
}
