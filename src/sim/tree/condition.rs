//! A test of one field, such as `player.position.y < 0`.

use std::{
    cmp::Ordering,
    fmt::{self, Display},
    str::FromStr,
};

use super::{
    Group, Path, SyntaxError, Value,
    path::{is_name_char, split_quoted},
};

/// A path, a comparison and a value. A path by itself asks whether a bool is true.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    path: Path,
    test: Option<(Comparison, Operand)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Comparison {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Below,
    Above,
}

impl Comparison {
    /// `<=` comes before `<`, which it starts with.
    const ALL: [Self; 6] =
        [Self::Equal, Self::NotEqual, Self::AtMost, Self::AtLeast, Self::Below, Self::Above];

    fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::Above => ">",
        }
    }

    fn accepts(self, ordering: Option<Ordering>) -> bool {
        match self {
            Self::Equal => ordering.is_some_and(Ordering::is_eq),
            Self::NotEqual => ordering.is_none_or(Ordering::is_ne),
            Self::AtMost => ordering.is_some_and(Ordering::is_le),
            Self::AtLeast => ordering.is_some_and(Ordering::is_ge),
            Self::Below => ordering.is_some_and(Ordering::is_lt),
            Self::Above => ordering.is_some_and(Ordering::is_gt),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    /// Kept as typed and read in the type of the field, so that `0.1` equals an `f32` 0.1.
    Number(String),
    /// A variant, `true`, `false`, `NaN`, or `ready` for a countdown.
    Name(String),
    Text(String),
}

impl Condition {
    /// The field that it tests.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is true of `value`, the part at its path. Nothing is true of a missing part.
    pub fn holds(&self, value: Option<&Value>) -> bool {
        value.is_some_and(|value| match &self.test {
            None => *value == Value::Bool(true),
            Some((comparison, operand)) => comparison.accepts(operand.rank(value)),
        })
    }
}

impl Operand {
    /// How `value` compares with this operand. `None` is unequal, but neither below nor above.
    fn rank(&self, value: &Value) -> Option<Ordering> {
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
        Value::Text(text) => text == name,
        Value::Group(Group { variant, .. }) => variant.as_deref() == Some(name),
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

impl FromStr for Condition {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let (path, rest) = Path::split_from(text.trim())?;
        let rest = rest.trim_start();
        if rest.is_empty() {
            return Ok(Self { path, test: None });
        }
        let (comparison, operand) = Comparison::ALL
            .into_iter()
            .find_map(|comparison| Some((comparison, rest.strip_prefix(comparison.symbol())?)))
            .ok_or_else(|| SyntaxError::expected("one of ==, !=, <, <=, > and >=", rest))?;
        let operand = operand.trim_start().parse()?;
        let needs_order = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if needs_order && !matches!(operand, Operand::Number(_)) {
            return Err(SyntaxError(format!("`{}` needs a number after it", comparison.symbol())));
        }
        Ok(Self { path, test: Some((comparison, operand)) })
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path)?;
        let Some((comparison, operand)) = &self.test else { return Ok(()) };
        write!(f, " {} ", comparison.symbol())?;
        match operand {
            Operand::Number(text) | Operand::Name(text) => f.write_str(text),
            Operand::Text(text) => write!(f, "{text:?}"),
        }
    }
}
