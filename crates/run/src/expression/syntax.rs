//! The tree that an expression is parsed into.

use std::ops::Range;

use tickscope_format::tree::{Key, Pattern, Value};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Range<usize>,
    pub kind: NodeKind,
    /// The levels of nodes from this one down.
    pub height: usize,
    /// It has a value for each member of a collection.
    pub is_per_member: bool,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    /// `single` is the same digits read as an `f32`, so that `0.1` equals an `f32` 0.1.
    Number {
        value: Value,
        single: f32,
    },
    Text(String),
    /// An index into the expression's names.
    Name(usize),
    Binary(Operator, Box<[Node; 2]>),
    Call(Function, Vec<Node>),
}

impl NodeKind {
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Binary(_, sides) => &**sides,
            Self::Call(_, arguments) => arguments,
            Self::Number { .. } | Self::Text(_) | Self::Name(_) => &[],
        }
    }
}

/// Something that only the run can give a meaning.
#[derive(Clone, Debug)]
pub struct Name {
    pub span: Range<usize>,
    pub reference: Reference,
}

#[derive(Clone, Debug)]
pub enum Reference {
    /// A part of the state, a channel, a flag, `step` or a word.
    Path(Pattern),
    Channel(String),
    Event(String),
    Input(InputTest, String),
    Axis(String),
}

impl Name {
    /// Its text, if it is a single name with no dot or bracket.
    pub fn word(&self) -> Option<&str> {
        match &self.reference {
            Reference::Path(Pattern(keys)) if let [Some(Key::Field(word))] = &keys[..] => {
                Some(word)
            }
            _ => None,
        }
    }
}

/// What `pressed`, `released` and `held` ask of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputTest {
    Pressed,
    Released,
    Held,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Compare(Relation),
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    AtMost,
    AtLeast,
    Below,
    Above,
}

impl Relation {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Not,
    Negate,
    Abs,
    Sqrt,
    Hypot,
    /// `min` of two or more arguments. Of one, it is an `Aggregate`.
    Min,
    Max,
    Prev,
    Changed,
    Aggregate(Aggregate),
}

/// A function that makes one value from the members of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Any,
    All,
    Count,
    Sum,
    Mean,
    Min,
    Max,
}

/// What a name before `(` stands for.
#[derive(Clone, Copy)]
pub enum Callee {
    Function(Function),
    /// It takes one name in quotes.
    Reference(fn(String) -> Reference),
}

pub const CALLEES: [(&str, Callee); 18] = [
    ("abs", Callee::Function(Function::Abs)),
    ("sqrt", Callee::Function(Function::Sqrt)),
    ("hypot", Callee::Function(Function::Hypot)),
    ("min", Callee::Function(Function::Min)),
    ("max", Callee::Function(Function::Max)),
    ("any", Callee::Function(Function::Aggregate(Aggregate::Any))),
    ("all", Callee::Function(Function::Aggregate(Aggregate::All))),
    ("count", Callee::Function(Function::Aggregate(Aggregate::Count))),
    ("sum", Callee::Function(Function::Aggregate(Aggregate::Sum))),
    ("mean", Callee::Function(Function::Aggregate(Aggregate::Mean))),
    ("prev", Callee::Function(Function::Prev)),
    ("changed", Callee::Function(Function::Changed)),
    ("event", Callee::Reference(Reference::Event)),
    ("pressed", Callee::Reference(|name| Reference::Input(InputTest::Pressed, name))),
    ("released", Callee::Reference(|name| Reference::Input(InputTest::Released, name))),
    ("held", Callee::Reference(|name| Reference::Input(InputTest::Held, name))),
    ("axis", Callee::Reference(Reference::Axis)),
    ("channel", Callee::Reference(Reference::Channel)),
];
