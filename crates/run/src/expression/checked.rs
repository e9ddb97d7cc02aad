//! An expression whose names have their meanings.

use std::{
    fmt::{self, Display},
    mem::discriminant,
    sync::Arc,
};

use tickscope_format::{
    game::{ActionIndex, AxisInfo},
    tree::{Path, Pattern},
};

use super::{
    Expression, InputTest,
    syntax::{Function, Name, Node, NodeKind, Operator, Reference, Relation},
};

/// What an expression must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Anything,
    Condition,
    /// A number, or a bool as 0 or 1.
    Number,
}

/// How a number compares with itself a step before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    Drop,
    Rise,
}

/// An expression that fits a run. It is cheap to clone, and two are equal if their text is.
#[derive(Clone, Debug)]
pub struct Checked(pub(super) Arc<Resolved>);

#[derive(Debug)]
pub(super) struct Resolved {
    pub expression: Expression,
    pub wanted: Wanted,
    /// One for each of the expression's names.
    pub meanings: Vec<Meaning>,
    /// The parts of the state that it reads, each once.
    pub fields: Vec<Field>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    /// An index into `fields`.
    Field(usize),
    Channel(usize),
    Flag(usize),
    Step,
    Event(String),
    Input(InputTest, ActionIndex),
    Axis(AxisInfo),
    ExactInput(InputTest, Arc<str>),
    ExactAxis(Arc<str>),
    /// A variant or a keyword. `nearest` is the name that was meant if it turns out to be neither.
    Word {
        nearest: Option<String>,
    },
}

impl Checked {
    /// The value at a path that came from a state, and so needs no check.
    pub fn of_path(path: &Path) -> Self {
        let (text, pattern) = (path.to_string(), Pattern::from(path));
        let span = 0..text.len();
        let names = vec![Name { span: span.clone(), reference: Reference::Path(pattern.clone()) }];
        let root = Node { span, kind: NodeKind::Name(0), height: 1, is_per_member: false };
        Self(Arc::new(Resolved {
            expression: Expression { text, root, names },
            wanted: Wanted::Anything,
            meanings: vec![Meaning::Field(0)],
            fields: vec![Field::new(pattern)],
            warnings: Vec::new(),
        }))
    }

    /// `changed(path)`, for a path that needs no check.
    pub fn change_of(path: &Path) -> Self {
        let mut resolved = Arc::into_inner(Self::of_path(path).0).expect("it is new");
        let Expression { text, root, names } = &mut resolved.expression;
        *text = format!("changed({path})");
        root.span = "changed(".len()..text.len() - 1;
        names[0].span = root.span.clone();
        let kind = NodeKind::Call(Function::Changed, vec![root.clone()]);
        *root = Node { span: 0..text.len(), kind, height: 2, is_per_member: false };
        Self(Arc::new(Resolved { wanted: Wanted::Condition, ..resolved }))
    }

    /// Such as `health < prev(health)`.
    pub fn with_trend(&self, trend: Trend) -> Self {
        let Resolved { expression, meanings, fields, .. } = &*self.0;
        let (sign, relation) = match trend {
            Trend::Drop => ("<", Relation::Below),
            Trend::Rise => (">", Relation::Above),
        };
        let (now, own) = (&expression.root, &expression.text);
        // The text starts as it did, so the old spans hold for both sides.
        let text = format!("{own} {sign} prev({own})");
        let kind = NodeKind::Call(Function::Prev, vec![now.clone()]);
        let before = Node { kind, height: now.height + 1, ..now.clone() };
        let kind = NodeKind::Binary(Operator::Compare(relation), Box::new([now.clone(), before]));
        let root = Node { span: 0..text.len(), kind, height: now.height + 2, is_per_member: false };
        Self(Arc::new(Resolved {
            expression: Expression { text, root, names: expression.names.clone() },
            wanted: Wanted::Condition,
            meanings: meanings.clone(),
            fields: fields.clone(),
            warnings: Vec::new(),
        }))
    }

    pub fn text(&self) -> &str {
        self.0.expression.text()
    }

    /// False if channels, flags, events and input are enough to evaluate it.
    pub fn reads_state(&self) -> bool {
        !self.0.fields.is_empty()
    }

    /// The parts of the state that it reads. `Lookup::field` is given an index into these.
    pub fn fields(&self) -> impl Iterator<Item = &Pattern> {
        self.0.fields.iter().map(|field| &field.pattern)
    }

    pub fn reads_step_numbers(&self) -> bool {
        self.0.meanings.iter().any(|meaning| matches!(meaning, Meaning::Step))
    }

    /// Whether each name is the same kind of thing in `other`, which has the same text.
    pub fn has_meanings_of(&self, other: &Self) -> bool {
        self.0.meanings.iter().map(discriminant).eq(other.0.meanings.iter().map(discriminant))
    }

    /// How many steps back `prev` and `changed` look.
    pub fn steps_back(&self) -> u64 {
        fn of(node: &Node) -> u64 {
            let looks_back =
                matches!(node.kind, NodeKind::Call(Function::Prev | Function::Changed, _));
            u64::from(looks_back) + node.kind.children().iter().map(of).max().unwrap_or(0)
        }
        of(&self.0.expression.root)
    }

    /// Names that may be right, although the run has not shown them.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}

impl PartialEq for Checked {
    fn eq(&self, other: &Self) -> bool {
        self.0.expression == other.0.expression
    }
}

impl Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expression.fmt(f)
    }
}

/// A part of the state that an expression reads.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub pattern: Pattern,
    /// The same keys, if none is `[*]`.
    pub path: Option<Path>,
}

impl Field {
    pub fn new(pattern: Pattern) -> Self {
        Self { path: pattern.member_depth().is_none().then(|| pattern.fixed_start()), pattern }
    }
}
