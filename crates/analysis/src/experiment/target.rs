//! What `shrink` and `hunt` look for, and when two failures are the same one.

use std::fmt::{self, Display};

use tickscope_format::{
    game::Fault,
    tree::{Path, Value},
};
use tickscope_run::expression::Checked;

use super::{for_each_leaf, path_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A panic, or a number that is not finite.
    Crash,
    Condition(Checked),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Panic(Fault),
    NotFinite(Path),
    Holds(Checked),
}

impl Target {
    pub fn condition(&self) -> Option<&Checked> {
        match self {
            Self::Crash => None,
            Self::Condition(condition) => Some(condition),
        }
    }
}

pub(super) fn not_finite(tree: &Value) -> Vec<Path> {
    let mut paths = Vec::new();
    for_each_leaf(tree, &mut |keys, value| {
        if value.number().is_some_and(|number| !number.is_finite()) {
            paths.push(path_of(keys));
        }
    });
    paths
}

impl Finding {
    /// Numbers in a panic's message and indices in a path may differ. The panic's place may not.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let words = |text: &str| {
            text.replace(|letter: char| letter.is_ascii_digit() || "-.".contains(letter), "")
        };
        match (self, other) {
            (Self::Panic(Fault(a)), Self::Panic(Fault(b))) => {
                a.split(": ").next() == b.split(": ").next() && words(a) == words(b)
            }
            (Self::NotFinite(a), Self::NotFinite(b)) => {
                words(&a.to_string()) == words(&b.to_string())
            }
            _ => self == other,
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panic(fault) => fault.fmt(f),
            Self::NotFinite(path) => write!(f, "{path} is not finite"),
            Self::Holds(condition) => write!(f, "{condition} is true"),
        }
    }
}
