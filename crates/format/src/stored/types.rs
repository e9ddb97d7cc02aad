//! The stored form of a block. It is part of format 2: add variants only at the end, and use no
//! runtime type.

use serde::{Deserialize, Serialize};

/// Each part is a DEFLATE stream, so that reading one field unpacks little.
#[derive(Serialize, Deserialize)]
pub struct PackedBlock<'a> {
    /// An [`Outline`].
    pub outline: &'a [u8],
    /// How many nodes each page serves, and their columns end to end.
    #[serde(borrow)]
    pub pages: Vec<(u32, &'a [u8])>,
}

#[derive(Serialize, Deserialize)]
pub struct Outline {
    /// Every name and text value, once.
    pub texts: Vec<String>,
    /// Node 0 is the root. A child comes after its parent.
    pub nodes: Vec<Node>,
}

/// One field. If its type or variant changes from step to step, each has its own node.
#[derive(Serialize, Deserialize)]
pub struct Node {
    pub key: NodeKey,
    pub kind: NodeKind,
    /// An index into the texts.
    pub variant: Option<u32>,
    /// Each list of children that the group has in some row. A child is stored as its difference
    /// from the one before it, and the first as its difference from the group. `[0, n]` stands for
    /// the children of node `n` of the block's base.
    pub layouts: Vec<Vec<i32>>,
    pub column: ColumnShape,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum NodeKey {
    /// Its place among the children is its index.
    Position,
    Index(u64),
    /// An index into the texts.
    Field(u32),
    Entry(u32),
}

/// Says what the numbers in a node's column mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NodeKind {
    Unit,
    Bool,
    I64,
    U64,
    /// The index of its decimal text.
    WideInt,
    F32,
    F64,
    /// The index of its text.
    Text,
    /// The length in the high half, and the steps left in the low half.
    Countdown,
    /// The period in the high half, and the steps since it fired in the low half.
    Every,
    /// The index of its layout, as also for the next two.
    Struct,
    List,
    Map,
}

/// A column has a number for each of `len` rows from `first_row`. Later rows repeat the last.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ColumnShape {
    pub first_row: u8,
    pub len: u8,
    /// How many times the numbers were replaced by their differences.
    pub order: u8,
    /// How many low bits are zero in every number, and are left out.
    pub shift: u8,
}
