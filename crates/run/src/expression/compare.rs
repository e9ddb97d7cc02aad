//! Which values can be compared, and how they compare.

use std::cmp::Ordering;

use tickscope_format::{
    spelling::nearest_name,
    tree::{Group, GroupKind, Timer, Value},
};

use super::{numbers::order, syntax::Relation};
use crate::misspelling::is_misspelling;

/// The text of a string, or the name of a variant.
pub fn name_of(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => value.variant(),
    }
}

/// The value of a word that means the same in every game.
pub fn keyword_value(word: &str) -> Option<Value> {
    match word {
        "NaN" => Some(Value::F64(f64::NAN)),
        "None" | "null" => Some(Value::Group(Group::NONE)),
        _ => word.parse().ok().map(Value::Bool),
    }
}

impl Relation {
    /// `None` is unequal, but neither below nor above.
    #[inline]
    pub fn accepts(self, ordering: Option<Ordering>) -> bool {
        match self {
            Self::Equal => ordering.is_some_and(Ordering::is_eq),
            Self::NotEqual => ordering.is_none_or(Ordering::is_ne),
            Self::AtMost => ordering.is_some_and(Ordering::is_le),
            Self::AtLeast => ordering.is_some_and(Ordering::is_ge),
            Self::Below => ordering.is_some_and(Ordering::is_lt),
            Self::Above => ordering.is_some_and(Ordering::is_gt),
        }
    }

    /// Compares two values, or returns `None` if their types do not allow it.
    pub fn of_values(self, left: &Value, right: &Value) -> Option<bool> {
        use Type::{EmptyOption, Text, Variant};
        let is_equal = match [left, right].map(Type::of) {
            [a, b] if a.is_number() && b.is_number() => {
                return Some(self.accepts(order(left, right)));
            }
            [a, b] if a.is_number() || b.is_number() || !self.is_equality() => {
                match [left, right].map(Value::as_number) {
                    [Some(left), Some(right)] => return Some(self.accepts(order(&left, &right))),
                    _ if a == EmptyOption || b == EmptyOption => false,
                    _ => return None,
                }
            }
            [EmptyOption, _] | [_, EmptyOption] => left == right,
            [Text, Variant] | [Variant, Text] => name_of(left) == name_of(right),
            [a, b] if a == b => left.is_same_as(right),
            _ => return None,
        };
        Some(self.accepts(is_equal.then_some(Ordering::Equal)))
    }
}

/// A variant, a keyword or text, as one side of `==` or `!=`.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    /// The field or channel that it may be a misspelling of.
    pub nearest: Option<&'a str>,
}

impl Word<'_> {
    /// Whether it names `value`. The error says why the question has no answer; `subject` is the
    /// text that gave the value.
    pub fn names(self, value: &Value, subject: &str) -> Result<bool, String> {
        let (word, kind) = (self.text, Type::of(value));
        // A log's `null` is an empty `Option`. In quotes it is text.
        if word == "null" && !self.is_quoted {
            return Self { text: "None", ..self }
                .names(value, subject)
                .map(|it| it && kind == Type::EmptyOption);
        }
        match name_of(value) {
            Some(name) if name == word => return Ok(true),
            // A state shows only its current variant, so any other word may be a variant too.
            Some(name) if !self.is_quoted && word != "None" && is_misspelling(word, name) => {
                return Err(format!("did you mean `{name}`? If not, write \"{word}\" in quotes"));
            }
            _ => {}
        }
        if !self.fits(kind) {
            let words = kind.words().iter().copied().chain(["None"]);
            return Err(match nearest_name(word, words).or(self.nearest) {
                Some(nearest) => format!("{subject} is {}; did you mean `{nearest}`?", kind.noun()),
                None => kind.mismatch(subject),
            });
        }
        Ok(match value {
            Value::Bool(value) => word.parse() == Ok(*value),
            Value::Timer(timer) => word == "ready" && timer.steps_to_go() == 0,
            _ => word == "NaN" && value.number().is_some_and(f64::is_nan),
        })
    }

    fn fits(self, kind: Type) -> bool {
        match kind {
            Type::EmptyOption => true,
            // Any field may be an `Option` that holds a value now.
            _ if self.text == "None" || self.text.starts_with("Some(") => true,
            Type::Text | Type::Variant => self.is_quoted || self.text.parse::<bool>().is_err(),
            _ => kind.words().contains(&self.text),
        }
    }
}

/// The type of a value, as far as it decides what can be done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Number,
    Countdown,
    RepeatingTimer,
    Text,
    Variant,
    /// It does not show which type it would hold.
    EmptyOption,
    Other(&'static str),
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::Bool,
            Value::Int(_) | Value::BigInt(_) | Value::F32(_) | Value::F64(_) => Self::Number,
            Value::Timer(Timer::Countdown(_)) => Self::Countdown,
            Value::Timer(Timer::Every(_)) => Self::RepeatingTimer,
            Value::Text(_) => Self::Text,
            Value::Unit => Self::Other("`()`"),
            _ if value.is_empty_option() => Self::EmptyOption,
            Value::Group(Group { variant: Some(_), .. }) => Self::Variant,
            Value::Group(Group { kind: GroupKind::Struct, .. }) => Self::Other("a struct"),
            Value::Group(Group { kind: GroupKind::List, .. }) => Self::Other("a list"),
            Value::Group(Group { kind: GroupKind::Map, .. }) => Self::Other("a map"),
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Countdown | Self::RepeatingTimer)
    }

    /// The words that stand for values of this type.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Bool => &["true", "false"],
            Self::Number => &["NaN", "inf"],
            Self::Countdown => &["ready"],
            _ => &[],
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::Countdown => "a countdown",
            Self::RepeatingTimer => "a repeating timer",
            Self::Text => "text",
            Self::Variant => "an enum",
            Self::EmptyOption => "`None`",
            Self::Other(noun) => noun,
        }
    }

    /// The message for `subject`, which has this type, when it is compared with another type.
    pub fn mismatch(self, subject: &str) -> String {
        let expected = match self {
            Self::Bool => "`true` or `false`",
            Self::Number => "a number",
            Self::Countdown | Self::RepeatingTimer => "a number of steps",
            Self::Text => "text in quotes",
            Self::Variant | Self::EmptyOption => "the name of a variant",
            Self::Other(_) => "`None`, or test one of its parts",
        };
        format!("{subject} is {}; compare it with {expected}", self.noun())
    }
}
