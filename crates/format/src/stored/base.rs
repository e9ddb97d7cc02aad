//! A state that many blocks refer to, so that what never changes, such as a level, is stored once.

use std::sync::Arc;

use super::{BlockBuilder, SceneDetail, StateBlock};
use crate::tree::{Key, Value};

/// A smaller group takes about as much room as a reference to it.
const MIN_SHARED_NODES: u32 = 4;
/// How many of a group's children may have gone before the next is no longer found.
const LOOK_AHEAD: usize = 16;
/// In a block of one row, nodes are numbered depth first, and the state follows the root.
const STATE_NODE: u32 = 1;

pub struct Base {
    tree: Arc<Value>,
    /// For each node of its block, how many that and those inside it are.
    sizes: Vec<u32>,
}

/// A value of a [`Base`].
#[derive(Clone, Copy)]
pub(super) struct BaseValue<'a> {
    sizes: &'a [u32],
    value: &'a Value,
    pub node: u32,
}

/// The children of a [`BaseValue`] that have not been passed yet.
pub(super) struct BaseChildren<'a> {
    sizes: &'a [u32],
    rest: &'a [(Key, Value)],
    next_node: u32,
}

impl Base {
    pub fn of(tree: Arc<Value>) -> Self {
        fn add_sizes(value: &Value, sizes: &mut Vec<u32>) {
            let node = sizes.len();
            sizes.push(0);
            value.children().iter().for_each(|(_, child)| add_sizes(child, sizes));
            sizes[node] = (sizes.len() - node) as u32;
        }
        let mut sizes = vec![0; STATE_NODE as usize];
        add_sizes(&tree, &mut sizes);
        Self { tree, sizes }
    }

    pub fn values(&self) -> usize {
        self.sizes[STATE_NODE as usize] as usize
    }

    /// How many values of `tree` a block with this base need not hold.
    pub fn values_shared_with(&self, tree: &Value) -> usize {
        fn shared(base: BaseValue<'_>, value: &Value) -> usize {
            if base.can_stand_for(value) {
                return base.size() as usize;
            }
            let mut in_base = base.children();
            let children = value.children().iter();
            children.filter_map(|(key, child)| Some(shared(in_base.find(key)?, child))).sum()
        }
        shared(self.state(), tree)
    }

    pub fn block(&self) -> StateBlock {
        let mut builder = BlockBuilder::new(SceneDetail::Whole);
        builder.push(&self.tree, None);
        builder.take().expect("it has a row")
    }

    pub(super) fn state(&self) -> BaseValue<'_> {
        BaseValue { sizes: &self.sizes, value: &self.tree, node: STATE_NODE }
    }
}

impl<'a> BaseValue<'a> {
    pub fn can_stand_for(self, value: &Value) -> bool {
        self.size() >= MIN_SHARED_NODES && self.value == value
    }

    pub fn children(self) -> BaseChildren<'a> {
        BaseChildren { sizes: self.sizes, rest: self.value.children(), next_node: self.node + 1 }
    }

    fn size(self) -> u32 {
        self.sizes[self.node as usize]
    }
}

impl<'a> BaseChildren<'a> {
    /// Keys must be asked for in the order that they have in the base.
    #[inline]
    pub fn find(&mut self, wanted: &Key) -> Option<BaseValue<'a>> {
        let mut node = self.next_node;
        for (index, (key, value)) in self.rest.iter().enumerate().take(LOOK_AHEAD) {
            let found = BaseValue { sizes: self.sizes, value, node };
            node += found.size();
            if key == wanted {
                (self.rest, self.next_node) = (&self.rest[index + 1..], node);
                return Some(found);
            }
        }
        None
    }
}
