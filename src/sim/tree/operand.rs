//! The right-hand side of a condition, and the types of field that it can be compared with.

use std::{cmp::Ordering, str::FromStr};

use super::{
    Group, GroupKind, SyntaxError, Timer, Value,
    path::{is_name_char, split_quoted},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand {
    /// Kept as typed and read in the type of the field, so that `0.1` equals an `f32` 0.1.
    Number(String),
    /// A variant, `true`, `false`, `NaN`, or `ready` for a countdown at zero.
    Name(String),
    Text(String),
}

/// The text of a string, or the name of a variant.
pub(super) fn name_of(value: &Value) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        Value::Group(group) => group.variant.as_deref(),
        _ => None,
    }
}

impl Operand {
    /// How `value` compares with this operand. `None` is unequal, but neither below nor above.
    pub fn rank(&self, value: &Value) -> Option<Ordering> {
        match self {
            Self::Number(digits) => rank_number(value, digits),
            Self::Name(name) | Self::Text(name) => is_named(value, name).then_some(Ordering::Equal),
        }
    }
}

fn rank_number(value: &Value, digits: &str) -> Option<Ordering> {
    match value {
        Value::Int(value) if let Ok(operand) = digits.parse() => Some(value.cmp(&operand)),
        Value::BigInt(value) if let Ok(operand) = digits.parse() => Some(value.cmp(&operand)),
        Value::F32(value) => value.partial_cmp(&digits.parse().ok()?),
        _ => value.number()?.partial_cmp(&digits.parse().ok()?),
    }
}

fn is_named(value: &Value, name: &str) -> bool {
    match value {
        Value::Bool(value) => name.parse() == Ok(*value),
        Value::Text(_) | Value::Group(_) => name_of(value) == Some(name),
        Value::Timer(timer) => name == "ready" && timer.steps_to_go() == 0,
        _ => name == "NaN" && value.number().is_some_and(f64::is_nan),
    }
}

impl FromStr for Operand {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        // Rust also reads `Infinity` and `Nan` as floats, but here they would be variants.
        let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text != "inf";
        if text.starts_with('"') {
            match split_quoted(text)? {
                (text, "") => Ok(Self::Text(text)),
                (_, rest) => Err(SyntaxError::expected("nothing more", rest)),
            }
        } else if is_word && text.chars().all(is_name_char) {
            Ok(Self::Name(text.to_owned()))
        } else if text.parse::<f64>().is_ok() {
            Ok(Self::Number(text.to_owned()))
        } else {
            Err(SyntaxError::expected("a number, true, false, a variant or quoted text", text))
        }
    }
}

/// The type of a field, as far as it decides what the field can be compared with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FieldType {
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

impl FieldType {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(_) => Self::Bool,
            Value::Int(_) | Value::BigInt(_) | Value::F32(_) | Value::F64(_) => Self::Number,
            Value::Timer(Timer::Countdown(_)) => Self::Countdown,
            Value::Timer(Timer::Every(_)) => Self::RepeatingTimer,
            Value::Text(_) => Self::Text,
            Value::Unit => Self::Other("`()`"),
            Value::Group(group) if group.is_empty_option() => Self::EmptyOption,
            Value::Group(Group { variant: Some(_), .. }) => Self::Variant,
            Value::Group(Group { kind: GroupKind::Struct, .. }) => Self::Other("a struct"),
            Value::Group(Group { kind: GroupKind::List, .. }) => Self::Other("a list"),
            Value::Group(Group { kind: GroupKind::Map, .. }) => Self::Other("a map"),
        }
    }

    pub fn accepts(self, operand: &Operand) -> bool {
        match (self, operand) {
            (Self::EmptyOption, _) => true,
            // Any field may be an `Option` that holds a value now.
            (_, Operand::Name(word) | Operand::Text(word)) if word == "None" => true,
            (_, Operand::Text(word)) if word.starts_with("Some(") => true,
            (Self::Number | Self::Countdown | Self::RepeatingTimer, Operand::Number(_)) => true,
            (_, Operand::Number(_)) => false,
            (Self::Text | Self::Variant, Operand::Name(word)) => word.parse::<bool>().is_err(),
            (Self::Text | Self::Variant, Operand::Text(_)) => true,
            (_, Operand::Name(word) | Operand::Text(word)) => self.words().contains(&word.as_str()),
        }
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

    pub fn expected(self) -> &'static str {
        match self {
            Self::Bool => "`true` or `false`",
            Self::Number => "a number",
            Self::Countdown | Self::RepeatingTimer => "a number of steps",
            Self::Text => "text in quotes",
            Self::Variant | Self::EmptyOption => "the name of a variant",
            Self::Other(_) => "`None`, or test one of its parts",
        }
    }
}
