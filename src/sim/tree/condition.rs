//! A test of one field, such as `player.position.y < 0`.

use std::{
    cmp::Ordering,
    fmt::{self, Display},
    str::FromStr,
};

use super::{
    Path, SyntaxError, Value,
    operand::{FieldType, Operand, name_of},
};
use crate::sim::spelling::{is_misspelling, nearest_name};

/// A path, a comparison and a value. A path by itself asks whether a bool is true.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    path: Path,
    test: Option<(Comparison, Operand)>,
}

/// A condition compares unlike types or has a misspelt word, so it has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot test `{condition}`: {cause}")]
pub struct ConditionError {
    condition: String,
    cause: String,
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

impl Condition {
    /// The field that it tests.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is true of `value`, the part at its path. Nothing is true of a missing part.
    pub fn holds(&self, value: Option<&Value>) -> Result<bool, ConditionError> {
        let Some(value) = value else { return Ok(false) };
        if let Some(cause) = self.mismatch(value) {
            return Err(ConditionError { condition: self.to_string(), cause });
        }
        Ok(match &self.test {
            None => *value == Value::Bool(true),
            Some((comparison, operand)) => comparison.accepts(operand.rank(value)),
        })
    }

    /// Why it cannot be tested on `value`, if their types differ or a word is misspelt.
    fn mismatch(&self, value: &Value) -> Option<String> {
        let (path, field) = (&self.path, FieldType::of(value));
        let Some((_, operand)) = &self.test else {
            let fits = matches!(field, FieldType::Bool | FieldType::EmptyOption);
            return (!fits).then(|| format!("{path} is {}, not true or false", field.noun()));
        };
        // Serialization shows only the current variant, so any other word may be a variant too.
        if let (Operand::Name(word), Some(name)) = (operand, name_of(value))
            && is_misspelling(word, name)
            && word != "None"
        {
            return Some(format!("did you mean `{name}`? If not, write \"{word}\" in quotes"));
        }
        let is_its_name = matches!(operand, Operand::Name(word) if name_of(value) == Some(word));
        if is_its_name || field.accepts(operand) {
            return None;
        }
        let (noun, words) = (field.noun(), field.words());
        let nearest = match operand {
            Operand::Number(_) => None,
            Operand::Name(word) | Operand::Text(word) => {
                nearest_name(word, words.iter().copied().chain(["None"]))
            }
        };
        let advice = match nearest {
            Some(word) => format!("did you mean `{word}`?"),
            None => format!("compare it with {}", field.expected()),
        };
        Some(format!("{path} is {noun}; {advice}"))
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
