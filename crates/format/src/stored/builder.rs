//! Collects the states of consecutive steps, and compresses them into a block.

use std::collections::HashMap;

use tickscope_engine::{Countdown, Every, sim::Scene};

use super::{
    Base, SceneDetail, StateBlock,
    base::BaseValue,
    column::Column,
    types::{Node, NodeKey, NodeKind, Outline, PackedBlock},
};
use crate::{
    chunks::compress_at,
    hashing::hash_of,
    tree::{Group, GroupKind, Key, Timer, Value},
};

pub const MAX_ROWS: usize = 128;
/// A block ends early at this weight, so that a seek into a large state decodes little. A number
/// weighs 1, and so does a byte of text. The first row is free, since every block must hold it.
const MAX_WEIGHT: usize = 400_000;
const NODE_WEIGHT: usize = 16;
/// A page ends with the column that takes it past this size.
const PAGE_BYTES: usize = 32 << 10;
const DEFLATE_LEVEL: u8 = 2;

pub const STATE: Key = Key::Field(std::borrow::Cow::Borrowed("state"));
pub const SCENE: Key = Key::Field(std::borrow::Cow::Borrowed("scene"));

pub struct BlockBuilder {
    pub detail: SceneDetail,
    rows: usize,
    weight: usize,
    nodes: Vec<GrowingNode>,
    /// The first `indexed` nodes, by a hash of their parent and their identity. A state that keeps
    /// its shape never needs this.
    by_identity: HashMap<u64, u32>,
    indexed: usize,
    texts: Texts,
}

struct GrowingNode {
    parent: u32,
    key: Key,
    is_keyed_by_position: bool,
    kind: NodeKind,
    variant: Option<Box<str>>,
    /// A map may have one key twice in a row. The second then needs a node of its own.
    next_row: usize,
    /// One that has only the node itself stands for the children of `in_base`.
    layouts: Vec<Vec<u32>>,
    in_base: Option<u32>,
    column: Column,
}

/// What tells a node from the others.
#[derive(Clone, Copy, Hash)]
struct Identity<'a> {
    parent: u32,
    key: &'a Key,
    by_position: bool,
    kind: NodeKind,
    variant: Option<&'a str>,
}

/// A group whose children are being added.
pub(super) struct OpenGroup {
    node: u32,
    /// Its layout in the last row that had it. Most rows repeat that.
    last_layout: Option<usize>,
    children: usize,
    /// All its children so far, once they differ from the last layout.
    new_layout: Option<Vec<u32>>,
}

#[derive(Default)]
struct Texts {
    list: Vec<String>,
    indices: HashMap<String, u32>,
}

impl Texts {
    fn index_of(&mut self, text: &str) -> u32 {
        self.indices.get(text).copied().unwrap_or_else(|| {
            self.indices.insert(text.to_owned(), self.list.len() as u32);
            self.list.push(text.to_owned());
            self.list.len() as u32 - 1
        })
    }
}

impl BlockBuilder {
    pub fn new(detail: SceneDetail) -> Self {
        let (nodes, by_identity, texts) = Default::default();
        let mut builder =
            Self { detail, rows: 0, weight: 0, nodes, by_identity, indexed: 0, texts };
        let (key, kind) = (&Key::Index(0), NodeKind::Struct);
        builder.add_node(Identity { parent: 0, key, by_position: true, kind, variant: None });
        builder
    }

    /// Once this is true, call [`take`](Self::take) before the next push.
    pub fn is_full(&self) -> bool {
        self.rows == MAX_ROWS || self.weight >= MAX_WEIGHT
    }

    pub fn push(&mut self, state: &Value, scene: Option<&Scene>) {
        self.push_row(state, scene, None);
    }

    /// Leaves out the groups that `base` has. Each row of a block must have the same base.
    pub fn push_beside(&mut self, state: &Value, base: Option<&Base>) {
        self.push_row(state, None, base.map(Base::state));
    }

    fn push_row(&mut self, state: &Value, scene: Option<&Scene>, base: Option<BaseValue<'_>>) {
        assert!(self.rows < MAX_ROWS, "a full block takes no more rows");
        let mut root = self.open_node(0);
        self.add_value(&mut root, &STATE, state, base);
        if let Some(scene) = scene {
            self.add_scene(&mut root, scene);
        }
        self.close(root);
        if self.rows == 0 {
            self.weight = 0;
        }
        self.rows += 1;
    }

    /// Compresses the rows so far, if there are any, and starts a new block.
    pub fn take(&mut self) -> Option<StateBlock> {
        (self.rows > 0).then(|| std::mem::replace(self, Self::new(self.detail)).finish())
    }

    fn add_value(
        &mut self,
        parent: &mut OpenGroup,
        key: &Key,
        value: &Value,
        base: Option<BaseValue<'_>>,
    ) {
        let halves = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (kind, number) = match *value {
            Value::Unit => (NodeKind::Unit, 0),
            Value::Bool(value) => (NodeKind::Bool, value.into()),
            Value::Int(value) if i64::try_from(value).is_ok() => (NodeKind::I64, value as u64),
            Value::Int(value) if u64::try_from(value).is_ok() => (NodeKind::U64, value as u64),
            Value::Int(_) | Value::BigInt(_) => {
                return self.add_text(parent, key, NodeKind::WideInt, &value.to_string());
            }
            Value::F32(value) => (NodeKind::F32, value.to_bits().into()),
            Value::F64(value) => (NodeKind::F64, value.to_bits()),
            Value::Text(ref text) => return self.add_text(parent, key, NodeKind::Text, text),
            Value::Timer(Timer::Countdown(Countdown { length, left })) => {
                (NodeKind::Countdown, halves(length, left))
            }
            Value::Timer(Timer::Every(Every { period, since })) => {
                (NodeKind::Every, halves(period, since))
            }
            Value::Group(Group { kind, ref variant, ref children }) => {
                let mut group = self.open(parent, key, kind, variant.as_deref());
                if let Some(base) = base.filter(|it| it.can_stand_for(value))
                    && *self.nodes[group.node as usize].in_base.get_or_insert(base.node)
                        == base.node
                {
                    return self.set_layout(group.node, [group.node]);
                }
                let mut in_base = base.map(BaseValue::children).unwrap_or_default();
                for (key, child) in children {
                    self.add_value(&mut group, key, child, in_base.find(key));
                }
                return self.close(group);
            }
        };
        self.add_number(parent, key, kind, number);
    }

    #[inline]
    pub(super) fn add_number(
        &mut self,
        parent: &mut OpenGroup,
        key: &Key,
        kind: NodeKind,
        number: u64,
    ) {
        let node = self.child(parent, key, kind, None);
        self.set(node, number);
    }

    pub(super) fn add_text(
        &mut self,
        parent: &mut OpenGroup,
        key: &Key,
        kind: NodeKind,
        text: &str,
    ) {
        let node = self.child(parent, key, kind, None);
        let last = self.nodes[node as usize].column.last();
        if last.is_none_or(|last| self.texts.list[last as usize] != text) {
            self.weight += text.len();
            let index = self.texts.index_of(text);
            self.set(node, index.into());
        }
    }

    pub(super) fn open(
        &mut self,
        parent: &mut OpenGroup,
        key: &Key,
        kind: GroupKind,
        variant: Option<&str>,
    ) -> OpenGroup {
        let kind = match kind {
            GroupKind::Struct => NodeKind::Struct,
            GroupKind::List => NodeKind::List,
            GroupKind::Map => NodeKind::Map,
        };
        let node = self.child(parent, key, kind, variant);
        self.open_node(node)
    }

    fn open_node(&self, node: u32) -> OpenGroup {
        let last_layout = self.nodes[node as usize].column.last().map(|index| index as usize);
        OpenGroup { node, last_layout, children: 0, new_layout: None }
    }

    pub(super) fn close(&mut self, mut group: OpenGroup) {
        let last = self.last_layout(&group);
        let layout = match group.new_layout.take() {
            Some(layout) => layout,
            None if group.last_layout.is_some() && last.len() == group.children => return,
            None => last[..group.children].to_vec(),
        };
        self.set_layout(group.node, layout);
    }

    fn set_layout(&mut self, node: u32, layout: impl AsRef<[u32]> + Into<Vec<u32>>) {
        let layouts = &mut self.nodes[node as usize].layouts;
        let index =
            layouts.iter().position(|known| known == layout.as_ref()).unwrap_or_else(|| {
                self.weight += layout.as_ref().len();
                layouts.push(layout.into());
                layouts.len() - 1
            });
        self.set(node, index as u64);
    }

    #[inline]
    fn set(&mut self, node: u32, number: u64) {
        self.weight += self.nodes[node as usize].column.set(self.rows, number);
    }

    #[inline]
    fn last_layout(&self, group: &OpenGroup) -> &[u32] {
        group.last_layout.map_or(&[], |index| &self.nodes[group.node as usize].layouts[index])
    }

    /// Finds or adds the node for the next child of `parent`.
    #[inline(always)]
    fn child(
        &mut self,
        parent: &mut OpenGroup,
        key: &Key,
        kind: NodeKind,
        variant: Option<&str>,
    ) -> u32 {
        let by_position = matches!(key, Key::Index(index) if *index == parent.children);
        let wanted = Identity { parent: parent.node, key, by_position, kind, variant };
        let node = match self.last_layout(parent).get(parent.children) {
            Some(&node) if self.is_free_for(node, wanted) => node,
            _ => self.child_out_of_place(parent, wanted),
        };
        if let Some(layout) = &mut parent.new_layout {
            layout.push(node);
        }
        parent.children += 1;
        self.nodes[node as usize].next_row = self.rows + 1;
        node
    }

    #[inline(always)]
    fn is_free_for(&self, node: u32, wanted: Identity<'_>) -> bool {
        let node = &self.nodes[node as usize];
        (node.kind, node.parent, node.is_keyed_by_position)
            == (wanted.kind, wanted.parent, wanted.by_position)
            && node.next_row <= self.rows
            && is_same_key(&node.key, wanted.key)
            && node.variant.as_deref() == wanted.variant
    }

    #[inline(never)]
    fn child_out_of_place(&mut self, parent: &mut OpenGroup, wanted: Identity<'_>) -> u32 {
        if parent.new_layout.is_none() {
            parent.new_layout = Some(self.last_layout(parent)[..parent.children].to_vec());
        }
        // The first row has no earlier node to find.
        let known = (self.rows > 0).then(|| self.find_node(hash_of(&wanted))).flatten();
        known
            .filter(|&node| self.is_free_for(node, wanted))
            .unwrap_or_else(|| self.add_node(wanted))
    }

    fn find_node(&mut self, wanted: u64) -> Option<u32> {
        for (index, node) in (self.indexed as u32..).zip(&self.nodes[self.indexed..]) {
            let GrowingNode { parent, ref key, is_keyed_by_position, kind, ref variant, .. } =
                *node;
            let (by_position, variant) = (is_keyed_by_position, variant.as_deref());
            let identity = Identity { parent, key, by_position, kind, variant };
            self.by_identity.insert(hash_of(&identity), index);
        }
        self.indexed = self.nodes.len();
        self.by_identity.get(&wanted).copied()
    }

    fn add_node(&mut self, identity: Identity<'_>) -> u32 {
        let Identity { parent, key, by_position: is_keyed_by_position, kind, variant } = identity;
        self.weight += NODE_WEIGHT;
        self.nodes.push(GrowingNode {
            parent,
            key: key.clone(),
            is_keyed_by_position,
            kind,
            variant: variant.map(Into::into),
            // The root is no group's child.
            next_row: usize::MAX,
            layouts: Vec::new(),
            in_base: None,
            column: Column::default(),
        });
        self.nodes.len() as u32 - 1
    }

    fn finish(mut self) -> StateBlock {
        let compress = |plain: &[u8]| compress_at(plain, DEFLATE_LEVEL);
        let (mut nodes, mut pages, mut page) = (Vec::new(), Vec::new(), Vec::new());
        let (count, mut nodes_in_page) = (self.nodes.len(), 0);
        for node in self.nodes {
            nodes.push(node.encode(nodes.len() as u32, &mut self.texts, &mut page));
            nodes_in_page += 1;
            if page.len() >= PAGE_BYTES || nodes.len() == count {
                pages.push((std::mem::take(&mut nodes_in_page), compress(&page)));
                page.clear();
            }
        }
        let outline = compress(&to_bytes(&Outline { texts: self.texts.list, nodes }));
        let pages = pages.iter().map(|(nodes, bytes)| (*nodes, &bytes[..])).collect();
        let bytes = to_bytes(&PackedBlock { outline: &outline, pages });
        StateBlock::in_memory(self.rows, self.detail, bytes)
    }
}

impl GrowingNode {
    fn encode(self, index: u32, texts: &mut Texts, page: &mut Vec<u8>) -> Node {
        let key = match &self.key {
            _ if self.is_keyed_by_position => NodeKey::Position,
            Key::Index(index) => NodeKey::Index(*index as u64),
            Key::Field(name) => NodeKey::Field(texts.index_of(name)),
            Key::Entry(text) => NodeKey::Entry(texts.index_of(text)),
        };
        let differences = |layout: &Vec<u32>| {
            if let Some(in_base) = self.in_base.filter(|_| *layout == [index]) {
                return vec![0, in_base as i32];
            }
            let before = std::iter::once(&index).chain(layout);
            layout
                .iter()
                .zip(before)
                .map(|(child, before)| child.wrapping_sub(*before) as i32)
                .collect()
        };
        Node {
            key,
            kind: self.kind,
            variant: self.variant.map(|name| texts.index_of(&name)),
            layouts: self.layouts.iter().map(differences).collect(),
            column: self.column.encode(page),
        }
    }
}

/// The name of a field is at one address in every row, which is quicker to compare.
#[inline(always)]
fn is_same_key(a: &Key, b: &Key) -> bool {
    match (a, b) {
        (Key::Field(a), Key::Field(b)) => std::ptr::eq::<str>(&**a, &**b) || a == b,
        (Key::Index(a), Key::Index(b)) => a == b,
        _ => a == b,
    }
}

fn to_bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a Vec takes any bytes")
}
