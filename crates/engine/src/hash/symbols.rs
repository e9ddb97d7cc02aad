//! The symbols that make a state's shape.

const SHAPE_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub enum Tag {
    Bool = 1,
    I8 = 2,
    I16 = 3,
    I32 = 4,
    I64 = 5,
    I128 = 6,
    U8 = 7,
    U16 = 8,
    U32 = 9,
    U64 = 10,
    U128 = 11,
    F32 = 12,
    F64 = 13,
    Char = 14,
    Str = 15,
    Bytes = 16,
    Option = 17,
    Unit = 18,
    Tuple = 19,
    Seq = 20,
    Map = 21,
    Struct = 22,
    Variant = 23,
    Field = 24,
    End = 25,
}

/// 64-bit FNV-1a. The optimizer computes it ahead of time for a constant name.
#[inline(always)]
pub fn name_hash(name: &str) -> u64 {
    let (mut code, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, later @ ..] = rest {
        (code, rest) = ((code ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), later);
    }
    code
}

/// Some symbols in a row, as what they do to a shape: `shape × factor + sum`. This does not depend
/// on what came before, so the symbols of a whole struct are one constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbols {
    factor: u64,
    sum: u64,
}

impl Symbols {
    pub const NONE: Self = Self { factor: 1, sum: 0 };

    #[inline(always)]
    fn one(symbol: u64) -> Self {
        Self { factor: SHAPE_FACTOR, sum: symbol.wrapping_mul(SHAPE_FACTOR) }
    }

    #[inline(always)]
    pub fn tag(tag: Tag) -> Self {
        Self::one(tag as u64)
    }

    #[inline(always)]
    pub fn named(tag: Tag, name: &str) -> Self {
        Self::tag(tag).then(Self::one(name_hash(name)))
    }

    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self {
            factor: self.factor.wrapping_mul(next.factor),
            sum: self.sum.wrapping_mul(next.factor).wrapping_add(next.sum),
        }
    }

    /// Adds `next` this many times, by squaring.
    #[inline]
    pub fn then_repeated(mut self, mut next: Self, mut times: u64) -> Self {
        loop {
            if times % 2 == 1 {
                self = self.then(next);
            }
            times /= 2;
            if times == 0 {
                return self;
            }
            next = next.then(next);
        }
    }

    /// The shape of a state that has these symbols.
    pub fn shape(self) -> u64 {
        self.sum
    }
}
