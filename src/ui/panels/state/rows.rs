//! One row of the state tree as text, before it is painted.

use std::fmt::{self, Write};

use tickscope_format::{
    tree::{Group, GroupKind, Key, Path, Value},
    words::counted,
};

use crate::ui::widgets::{key_name, short_number};

/// A group of this many plain numbers or fewer, such as a vector, reads best on one line.
const MAX_INLINE: usize = 4;
const MAX_EXACT_CHARS: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub struct Row<'a> {
    pub path: Path,
    /// The row of the group that it is in.
    pub parent: Option<usize>,
    /// `None` if this step removed it.
    pub value: Option<&'a Value>,
    /// `None` if this step added it.
    pub before: Option<&'a Value>,
    /// `None` for a leaf.
    pub is_open: Option<bool>,
    /// Set for the row that folds this many constants. Its path and values are its group's.
    pub constants: Option<usize>,
}

impl<'a> Row<'a> {
    /// A row that is in no group, and does not open.
    pub fn of(path: Path, before: Option<&'a Value>, value: &'a Value) -> Self {
        Self { path, parent: None, value: Some(value), before, is_open: None, constants: None }
    }

    /// The same, for a list that does not say what the step changed.
    pub fn unchanged(path: Path, value: Option<&'a Value>) -> Self {
        Self { path, parent: None, value, before: value, is_open: None, constants: None }
    }

    pub fn name(&self) -> String {
        self.path.0.last().map_or("state".into(), key_name)
    }

    pub fn depth(&self) -> usize {
        self.path.0.len().saturating_sub(1)
    }

    pub fn can_plot(&self) -> bool {
        self.link().is_none() && self.value.or(self.before).is_some_and(can_plot)
    }

    /// Where its object is shown, if that is elsewhere.
    pub fn link(&self) -> Option<Path> {
        self.value?.link()
    }

    /// False if it shows NaN or an infinity.
    pub fn is_finite(&self) -> bool {
        let is_finite = |value: &Value| value.number().is_none_or(f64::is_finite);
        match self.value {
            Some(Value::Group(it)) if is_inline(it) => {
                it.children.iter().all(|it| is_finite(&it.1))
            }
            other => other.is_none_or(is_finite),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.value != self.before
    }

    /// Alternative texts for the value, from the longest to the shortest.
    pub fn texts(&self) -> Vec<String> {
        let Some(value) = self.value else { return vec!["removed".into()] };
        let now = summary(value);
        match (self.before, value) {
            (None, _) if now.is_empty() => vec!["new".into()],
            (None, _) => vec![format!("new: {now}"), now],
            (Some(_), Value::Timer(_)) => vec![now],
            (Some(before), _) if self.is_open.is_none() && before != value => {
                vec![format!("{} → {now}", summary(before)), now]
            }
            _ => vec![now],
        }
    }
}

/// The value with every digit. The text of a large group is cut short.
pub fn exact(value: Option<&Value>) -> String {
    let Some(value) = value else { return "nothing".into() };
    let mut text = LimitedText(String::new());
    if write!(text, "{value}").is_err() { text.0 + "…" } else { text.0 }
}

pub fn part_of<'a>(whole: &'a Value, path: &Path) -> Option<&'a Value> {
    path.0.iter().try_fold(whole, Value::child)
}

struct LimitedText(String);

impl Write for LimitedText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut rest = text.chars();
        self.0.extend(rest.by_ref().take(MAX_EXACT_CHARS - self.0.chars().count()));
        rest.next().map_or(Ok(()), |_| Err(fmt::Error))
    }
}

/// A number is drawn as a curve, and text or a variant as labelled spans.
pub fn can_plot(value: &Value) -> bool {
    value.number().is_some() || matches!(value, Value::Text(_)) || value.variant().is_some()
}

pub fn summary(value: &Value) -> String {
    match value {
        &Value::F32(number) => decimal(number.into()),
        &Value::F64(number) => decimal(number),
        _ if let Some(place) = place_in_pixels(value) => place,
        Value::Group(group) if is_inline(group) => {
            // Only a tuple's numbers and coordinates can be told by their order.
            let names = group.children.iter().map(|(key, _)| key.text());
            let is_plain = group.kind == GroupKind::List
                || names.zip(["x", "y", "z", "w"]).all(|(name, usual)| name == usual);
            let text_of = |(key, child): &(Key, Value)| match is_plain {
                true => summary(child),
                false => format!("{}: {}", key.text(), summary(child)),
            };
            let numbers: Vec<String> = group.children.iter().map(text_of).collect();
            format!("{}({})", group.variant.as_deref().unwrap_or_default(), numbers.join(", "))
        }
        Value::Group(Group { variant: Some(variant), .. }) => variant.to_string(),
        Value::Group(Group { kind: GroupKind::Struct, .. }) => String::new(),
        Value::Group(group) => counted(group.children.len(), "item"),
        _ => value.to_string(),
    }
}

/// A point of whole numbers, or a rectangle, whatever the order of its fields.
fn place_in_pixels(value: &Value) -> Option<String> {
    let field = |name: &'static str| value.child(&Key::Field(name.into()));
    let number = |name| field(name).filter(|it| it.number().is_some()).map(summary);
    match value.children() {
        _ if value.variant().is_some() => None,
        [(_, Value::Int(_)), _] => Some(format!("({}, {})", number("x")?, number("y")?)),
        [_, _, _, _] => {
            let [x, y, w, h] = ["x", "y", "w", "h"].map(number);
            Some(format!("({}, {}) {}×{}", x?, y?, w?, h?))
        }
        _ => None,
    }
}

fn decimal(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e9 {
        format!("{number:.1}")
    } else {
        short_number(number)
    }
}

pub fn is_inline(group: &Group) -> bool {
    let is_number = |(_, child): &(Key, Value)| matches!(child, Value::F32(_) | Value::F64(_));
    (1..=MAX_INLINE).contains(&group.children.len())
        && group.kind != GroupKind::Map
        && group.children.iter().all(is_number)
}
