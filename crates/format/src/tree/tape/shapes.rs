//! Shapes as tokens and as hashes, and those that a writer has described.

use std::{collections::HashMap, num::NonZeroU64};

use tickscope_engine::name_hash;

const RECENT_SHAPES: usize = 1024;
/// An array of enums can have a new shape in every step, so the shapes are forgotten at this size.
pub(super) const MAX_KNOWN_TOKENS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Unit,
    Bool,
    U8,
    I32,
    U32,
    I64,
    U64,
    I128,
    U128,
    F32,
    F64,
    /// Its data is its length, then its UTF-8.
    Text,
    None,
    UnitVariant,
    List,
    Map,
    /// One value follows each of these three.
    Some,
    Newtype,
    Field,
    /// The children of these four follow, then `End`. A struct has a name only if it may be a timer.
    Tuple,
    Struct,
    TupleVariant,
    StructVariant,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    pub name: &'static str,
}

/// The hash of a value's tokens. It is never zero, so that a `Result` of it fits in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape(NonZeroU64);

impl Shape {
    #[inline(always)]
    pub fn of(Token { kind, name }: Token) -> Self {
        Self::mixed(kind as u64, name_hash(name))
    }

    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self::mixed(self.hash(), next.hash())
    }

    #[inline(always)]
    pub fn hash(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    fn mixed(first: u64, second: u64) -> Self {
        let product = u128::from(first.rotate_left(23) ^ second) * 0x9e37_79b9_7f4a_7c15;
        Self(NonZeroU64::MIN | (product as u64 ^ (product >> 64) as u64))
    }
}

/// The shape of a group, child by child. It is a sum, so that a child whose shape varies leaves the
/// terms of the others constant.
#[derive(Clone, Copy)]
pub(super) struct GroupShape {
    /// The group and its keys so far.
    keys: Shape,
    children: u64,
}

impl GroupShape {
    #[inline(always)]
    pub fn new(group: Token) -> Self {
        Self { keys: Shape::of(group), children: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, name: &'static str, child: Shape) {
        self.keys = self.keys.then(Shape::of(Token { kind: Kind::Field, name }));
        self.children = self.children.wrapping_add(self.keys.hash().wrapping_mul(child.hash()));
    }

    #[inline(always)]
    pub fn finish(self) -> Shape {
        Shape::mixed(self.keys.hash(), self.children)
    }
}

pub(super) struct Description {
    pub shape: u64,
    pub tokens: Box<[Token]>,
}

/// The shapes that have been described, each with its number of tokens.
pub(super) struct KnownShapes {
    /// A cache of `all`.
    recent: [(u64, usize); RECENT_SHAPES],
    all: HashMap<u64, usize>,
    tokens: usize,
    /// Those that are on no tape yet.
    pub new: Vec<Description>,
}

impl Default for KnownShapes {
    fn default() -> Self {
        Self { recent: [(0, 0); RECENT_SHAPES], all: HashMap::new(), tokens: 0, new: Vec::new() }
    }
}

impl KnownShapes {
    #[inline(always)]
    pub fn tokens_of_recent(&self, shape: Shape) -> Option<usize> {
        let (known, tokens) = self.recent[slot_of(shape)];
        (known == shape.hash()).then_some(tokens)
    }

    pub fn tokens_of(&mut self, shape: Shape) -> Option<usize> {
        let tokens = *self.all.get(&shape.hash())?;
        self.recent[slot_of(shape)] = (shape.hash(), tokens);
        Some(tokens)
    }

    pub fn add(&mut self, shape: Shape, tokens: Box<[Token]>) {
        self.all.insert(shape.hash(), tokens.len());
        self.tokens += tokens.len();
        self.new.push(Description { shape: shape.hash(), tokens });
    }

    /// Returns whether it forgot them.
    pub fn forget_if_full(&mut self) -> bool {
        let is_full = self.tokens > MAX_KNOWN_TOKENS;
        if is_full {
            self.recent.fill((0, 0));
            self.all.clear();
            self.tokens = 0;
        }
        is_full
    }
}

#[inline(always)]
fn slot_of(shape: Shape) -> usize {
    (shape.hash() >> 32) as usize % RECENT_SHAPES
}
