//! The tree itself, and its text.

use std::{
    borrow::Cow,
    fmt::{self, Display},
};

use super::{Key, Timer};

/// A state, or a part of one. `Some(x)` and newtype structs appear as what they hold, except that
/// `Some(None)` stays distinct from `None`.
///
/// Floats are equal when their bits are.
#[derive(Clone, Debug)]
pub enum Value {
    Unit,
    Bool(bool),
    Int(i128),
    /// A `u128` that is too large for `Int`.
    BigInt(u128),
    F32(f32),
    F64(f64),
    Text(String),
    Timer(Timer),
    Group(Group),
}

/// A struct, list, map or enum variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub kind: GroupKind,
    /// The name of the enum variant, if it is one. An empty `Option` is the variant `None`.
    pub variant: Option<Cow<'static, str>>,
    pub children: Vec<(Key, Value)>,
}

/// How the children of a group are keyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// By field name.
    Struct,
    /// By position: sequences, tuples, bytes, and variants with no field names.
    List,
    /// By the text of the key.
    Map,
}

impl Group {
    /// An empty `Option`. No enum variant has the kind `Map`, so this differs from a game's own
    /// variant called `None`.
    pub const NONE: Self =
        Self { kind: GroupKind::Map, variant: Some(Cow::Borrowed("None")), children: Vec::new() };

    pub(super) fn unit_variant(name: &'static str) -> Self {
        Self { kind: GroupKind::List, variant: Some(name.into()), children: Vec::new() }
    }

    /// `None` inside this many `Some`s.
    pub(super) fn none_inside(somes: usize) -> Self {
        if somes == 0 {
            return Self::NONE;
        }
        let name = format!("{}None{}", "Some(".repeat(somes), ")".repeat(somes));
        Self { variant: Some(name.into()), ..Self::NONE }
    }

    /// Whether it is an empty `Option`, by itself or inside `Some`.
    pub(super) fn is_empty_option(&self) -> bool {
        self.kind == GroupKind::Map && self.variant.is_some()
    }

    /// The children, without the brackets around them.
    pub(super) fn contents(&self) -> impl Display {
        fmt::from_fn(|f| {
            for (position, (key, value)) in self.children.iter().enumerate() {
                if position > 0 {
                    f.write_str(", ")?;
                }
                match key {
                    Key::Field(name) => write!(f, "{name}: {value}")?,
                    Key::Index(_) => write!(f, "{value}")?,
                    Key::Entry(text) => write!(f, "{}: {value}", super::path::entry_text(text))?,
                }
            }
            Ok(())
        })
    }
}

impl Value {
    /// Whether it is a list or a map, whose members may come and go.
    pub fn is_collection(&self) -> bool {
        matches!(
            self,
            Self::Group(Group { kind: GroupKind::List | GroupKind::Map, variant: None, .. })
        )
    }

    /// Itself if it is a number or a timer, and for a text such as `"2.5"` the number in it.
    pub fn as_number(&self) -> Option<Cow<'_, Self>> {
        match self {
            Self::Unit | Self::Bool(_) | Self::Group(_) => None,
            // `inf` and `nan` may be words.
            Self::Text(text) if !text.contains(|letter: char| letter.is_ascii_digit()) => None,
            Self::Text(text) => {
                let whole = text.trim().parse().map(Self::Int).ok();
                whole.or_else(|| text.trim().parse().map(Self::F64).ok()).map(Cow::Owned)
            }
            _ => Some(Cow::Borrowed(self)),
        }
    }

    /// Whether `differences` finds none. Unlike in `==`, all NaNs are alike and 5 is 5.0.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::F32(a), Self::F32(b)) if a.is_nan() => b.is_nan(),
            (Self::F64(a), Self::F64(b)) if a.is_nan() => b.is_nan(),
            (&Self::Int(whole), &Self::F64(float)) | (&Self::F64(float), &Self::Int(whole)) => {
                (whole as f64).to_bits() == float.to_bits() && float as i128 == whole
            }
            (Self::Group(a), Self::Group(b)) => {
                let mut pairs = a.children.iter().zip(&b.children);
                (a.kind, &a.variant, a.children.len()) == (b.kind, &b.variant, b.children.len())
                    && pairs.all(|(a, b)| a.0 == b.0 && a.1.is_same_as(&b.1))
            }
            _ => self == other,
        }
    }

    /// What a plot shows: a number, also in a text, a bool as 0 or 1, or a timer's steps to go.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(u8::from(value).into()),
            Self::Int(value) => Some(value as f64),
            Self::BigInt(value) => Some(value as f64),
            Self::F32(value) => Some(value.into()),
            Self::F64(value) => Some(value),
            Self::Timer(timer) => Some(timer.steps_to_go().into()),
            Self::Text(_) => self.as_number()?.number(),
            Self::Unit | Self::Group(_) => None,
        }
    }

    /// Its text as the name of an event. Recordings and scenarios store these names, so they never
    /// change: a countdown at zero is `ready`, and `Some(None)` is `None`.
    pub fn into_event_name(mut self) -> String {
        self.use_stored_spelling();
        self.to_string()
    }

    fn use_stored_spelling(&mut self) {
        match self {
            Self::Timer(timer) if timer.steps_to_go() == 0 => {
                *self = Self::Group(Group::unit_variant("ready"));
            }
            Self::Group(group) if group.is_empty_option() => *group = Group::NONE,
            Self::Group(group) => {
                group.children.iter_mut().for_each(|(_, child)| child.use_stored_spelling());
            }
            _ => {}
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unit, Self::Unit) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::BigInt(a), Self::BigInt(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => a.to_bits() == b.to_bits(),
            (Self::F64(a), Self::F64(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Timer(a), Self::Timer(b)) => a == b,
            (Self::Group(a), Self::Group(b)) => a == b,
            _ => false,
        }
    }
}

/// Formats as one line, much like RON: `Coin(spot: 3)`. Floats have enough digits to read back
/// exactly.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::BigInt(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Timer(timer) => write!(f, "{timer}"),
            Self::Group(group) => match (&group.variant, group.kind) {
                (Some(name), _) if group.children.is_empty() => f.write_str(name),
                (Some(name), _) => write!(f, "{name}({})", group.contents()),
                (None, GroupKind::Struct) => write!(f, "({})", group.contents()),
                (None, GroupKind::List) => write!(f, "[{}]", group.contents()),
                (None, GroupKind::Map) => write!(f, "{{{}}}", group.contents()),
            },
        }
    }
}
