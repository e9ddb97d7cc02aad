//! Collects the states of consecutive steps, and compresses them into a block.

use std::{borrow::Cow, collections::HashMap};

use tickscope_engine::{Countdown, Every, sim::Scene};

use super::{
    Base, FlatState, SceneDetail, StateBlock,
    base::BaseValue,
    column::Column,
    types::{Node, NodeKey, NodeKind, Outline, PackedBlock},
};
use crate::{
    chunks::{compress_at, uncompressed},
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
/// Starting the compressor costs as much as storing several small states, so a block that every
/// save holds leaves an outline of up to this size as it is.
const MAX_PLAIN_OUTLINE_BYTES: usize = 1024;

const NO_CHILD: u32 = u32::MAX;
/// No child matches it, and neither does the end of a group.
const UNKNOWN_CHILD: u32 = NO_CHILD - 1;

pub const STATE: Key = Key::Field(Cow::Borrowed("state"));
pub const SCENE: Key = Key::Field(Cow::Borrowed("scene"));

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

type Name = Cow<'static, str>;

struct GrowingNode {
    parent: u32,
    key: Key,
    is_keyed_by_position: bool,
    kind: NodeKind,
    variant: Option<Name>,
    /// A map may have one key twice in a row. The second then needs a node of its own. Only a group
    /// that has a new layout keeps this up to date.
    next_row: usize,
    /// These two link the children of each group as in the last row that had it, since most rows
    /// repeat that.
    first_child: u32,
    next_sibling: u32,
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
    variant: Option<&'a Name>,
}

/// A group whose children are being added.
pub(super) struct OpenGroup {
    node: u32,
    /// The child that came next in the last row, for as long as this row repeats that.
    expected: u32,
    children: usize,
    /// All its children so far, once they differ from the last layout.
    new_layout: Option<Vec<u32>>,
}

/// The key of a child, or `None` if that is its position in the group.
pub(super) type Place<'a> = Option<&'a Key>;

impl OpenGroup {
    #[inline(always)]
    fn place_of<'a>(&self, next_key: &'a Key) -> Place<'a> {
        Some(next_key).filter(|key| !matches!(key, Key::Index(index) if *index == self.children))
    }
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
        self.push_row(scene, |builder, root| builder.add_tree(root, Some(&STATE), state));
    }

    pub fn push_flat(&mut self, state: &FlatState, scene: Option<&Scene>) {
        self.push_row(scene, |builder, root| builder.add_flat_state(root, state));
    }

    /// Leaves out the groups that `base` has. Each row of a block must have the same base.
    pub fn push_beside(&mut self, state: &Value, base: Option<&Base>) {
        let base = base.map(Base::state);
        self.push_row(None, |builder, root| builder.add_value(root, Some(&STATE), state, base));
    }

    fn push_row(
        &mut self,
        scene: Option<&Scene>,
        add_state: impl FnOnce(&mut Self, &mut OpenGroup),
    ) {
        assert!(self.rows < MAX_ROWS, "a full block takes no more rows");
        let mut root = self.open_node(0);
        add_state(self, &mut root);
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

    #[inline(never)]
    pub(super) fn add_tree(&mut self, parent: &mut OpenGroup, key: Place<'_>, tree: &Value) {
        self.add_value(parent, key, tree, None);
    }

    #[inline(always)]
    fn add_value(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        value: &Value,
        base: Option<BaseValue<'_>>,
    ) {
        match (stored_number(value), value) {
            (Some((kind, number)), _) => self.add_number(parent, key, kind, number),
            (_, Value::Text(text)) => self.add_text(parent, key, NodeKind::Text, text),
            (_, Value::Group(group)) => {
                let is_in_base = base.is_some_and(|it| it.can_stand_for(value));
                self.add_group(parent, key, group, base, is_in_base);
            }
            (_, wide) => self.add_text(parent, key, NodeKind::WideInt, &wide.to_string()),
        }
    }

    fn add_group(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        group: &Group,
        base: Option<BaseValue<'_>>,
        is_in_base: bool,
    ) {
        let mut open = self.open(parent, key, group.kind, group.variant.as_ref());
        let node = &mut self.nodes[open.node as usize];
        if let (Some(base), true) = (base, is_in_base)
            && *node.in_base.get_or_insert(base.node) == base.node
        {
            node.first_child = UNKNOWN_CHILD;
            return self.set_layout(open.node, [open.node]);
        }
        let mut in_base = base.map(BaseValue::children);
        for (key, child) in &group.children {
            let (place, base) = (open.place_of(key), in_base.as_mut().and_then(|it| it.find(key)));
            self.add_value(&mut open, place, child, base);
        }
        self.close(open);
    }

    #[inline(always)]
    pub(super) fn add_number(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        kind: NodeKind,
        number: u64,
    ) {
        let node = self.child(parent, key, kind, None);
        self.set(node, number);
    }

    pub(super) fn add_text(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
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

    #[inline(always)]
    pub(super) fn open(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        kind: GroupKind,
        variant: Option<&Name>,
    ) -> OpenGroup {
        let kind = match kind {
            GroupKind::Struct => NodeKind::Struct,
            GroupKind::List => NodeKind::List,
            GroupKind::Map => NodeKind::Map,
        };
        let node = self.child(parent, key, kind, variant);
        self.open_node(node)
    }

    #[inline(always)]
    fn open_node(&self, node: u32) -> OpenGroup {
        let expected = self.nodes[node as usize].first_child;
        OpenGroup { node, expected, children: 0, new_layout: None }
    }

    #[inline(always)]
    pub(super) fn close(&mut self, group: OpenGroup) {
        if group.expected != NO_CHILD {
            self.close_changed(group);
        }
    }

    #[inline(never)]
    fn close_changed(&mut self, mut group: OpenGroup) {
        let layout = group.new_layout.take().unwrap_or_else(|| self.children_so_far(&group));
        let mut next = NO_CHILD;
        for &child in layout.iter().rev() {
            self.nodes[child as usize].next_sibling = std::mem::replace(&mut next, child);
        }
        self.nodes[group.node as usize].first_child = next;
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

    #[inline(always)]
    fn set(&mut self, node: u32, number: u64) {
        self.weight += self.nodes[node as usize].column.set(self.rows, number);
    }

    /// For a group whose children have all been the expected ones.
    fn children_so_far(&self, group: &OpenGroup) -> Vec<u32> {
        let first = self.nodes[group.node as usize].first_child;
        let next = |&child: &u32| Some(self.nodes[child as usize].next_sibling);
        std::iter::successors(Some(first), next).take(group.children).collect()
    }

    /// Finds or adds the node for the next child of `parent`.
    #[inline(always)]
    fn child(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        kind: NodeKind,
        variant: Option<&Name>,
    ) -> u32 {
        let node = match self.nodes.get(parent.expected as usize) {
            Some(node) if node.is(key, kind, variant) => {
                std::mem::replace(&mut parent.expected, node.next_sibling)
            }
            _ => self.child_in_new_layout(parent, key, kind, variant),
        };
        parent.children += 1;
        node
    }

    #[inline(never)]
    fn child_in_new_layout(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        kind: NodeKind,
        variant: Option<&Name>,
    ) -> u32 {
        let mut layout = parent.new_layout.take().unwrap_or_else(|| {
            let so_far = self.children_so_far(parent);
            so_far.iter().for_each(|&child| self.nodes[child as usize].next_row = self.rows + 1);
            so_far
        });
        let position = Key::Index(parent.children);
        let (by_position, whole_key) = (key.is_none(), key.unwrap_or(&position));
        let wanted = Identity { parent: parent.node, key: whole_key, by_position, kind, variant };
        let is_free = |builder: &Self, node: u32| {
            builder.nodes.get(node as usize).is_some_and(|node| {
                node.next_row <= builder.rows
                    && node.parent == parent.node
                    && node.is(key, kind, variant)
            })
        };
        let likely = layout.last().map(|&last| self.nodes[last as usize].next_sibling);
        let node = match likely.filter(|&node| is_free(self, node)) {
            // The first row has no earlier node to find.
            None if self.rows > 0 => {
                self.find_node(hash_of(&wanted)).filter(|&node| is_free(self, node))
            }
            known => known,
        };
        let node = node.unwrap_or_else(|| self.add_node(wanted));
        self.nodes[node as usize].next_row = self.rows + 1;
        layout.push(node);
        (parent.expected, parent.new_layout) = (UNKNOWN_CHILD, Some(layout));
        node
    }

    fn find_node(&mut self, wanted: u64) -> Option<u32> {
        for (index, node) in (self.indexed as u32..).zip(&self.nodes[self.indexed..]) {
            let GrowingNode { parent, ref key, is_keyed_by_position, kind, ref variant, .. } =
                *node;
            let (by_position, variant) = (is_keyed_by_position, variant.as_ref());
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
            variant: variant.cloned(),
            next_row: 0,
            first_child: UNKNOWN_CHILD,
            next_sibling: NO_CHILD,
            layouts: Vec::new(),
            in_base: None,
            column: Column::default(),
        });
        self.nodes.len() as u32 - 1
    }

    fn finish(mut self) -> StateBlock {
        let is_in_every_save = self.detail == SceneDetail::Player;
        let compress = |plain: &[u8]| compress_at(plain, if is_in_every_save { 1 } else { 2 });
        let (mut nodes, mut pages, mut page) =
            (Vec::with_capacity(self.nodes.len()), Vec::new(), Vec::new());
        let (count, mut nodes_in_page) = (self.nodes.len(), 0);
        for node in self.nodes {
            nodes.push(node.encode(nodes.len() as u32, &mut self.texts, &mut page));
            nodes_in_page += 1;
            if page.len() >= PAGE_BYTES || nodes.len() == count {
                pages.push((std::mem::take(&mut nodes_in_page), compress(&page)));
                page.clear();
            }
        }
        let outline = to_bytes(&Outline { texts: self.texts.list, nodes });
        let is_left_plain = is_in_every_save && outline.len() <= MAX_PLAIN_OUTLINE_BYTES;
        let outline = if is_left_plain { uncompressed(&outline) } else { compress(&outline) };
        let pages = pages.iter().map(|(nodes, bytes)| (*nodes, &bytes[..])).collect();
        let bytes = to_bytes(&PackedBlock { outline: &outline, pages });
        StateBlock::in_memory(self.rows, self.detail, bytes)
    }
}

impl GrowingNode {
    #[inline(always)]
    fn is(&self, key: Place<'_>, kind: NodeKind, variant: Option<&Name>) -> bool {
        let has_key = |key: &Key| match (&self.key, key) {
            (Key::Field(own), Key::Field(name)) => is_same_name(own, name),
            (own, key) => own == key,
        };
        let has_variant = match (&self.variant, variant) {
            (Some(own), Some(name)) => is_same_name(own, name),
            (own, name) => own.is_none() && name.is_none(),
        };
        (self.kind, self.is_keyed_by_position) == (kind, key.is_none())
            && key.is_none_or(has_key)
            && has_variant
    }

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

/// `None` for a text, a group, or an integer of more than 64 bits.
#[inline(always)]
pub(super) fn stored_number(value: &Value) -> Option<(NodeKind, u64)> {
    Some(match *value {
        Value::Unit => (NodeKind::Unit, 0),
        Value::Bool(value) => (NodeKind::Bool, value.into()),
        Value::Int(value) if i64::try_from(value).is_ok() => (NodeKind::I64, value as u64),
        Value::Int(value) if u64::try_from(value).is_ok() => (NodeKind::U64, value as u64),
        Value::F32(value) => (NodeKind::F32, value.to_bits().into()),
        Value::F64(value) => (NodeKind::F64, value.to_bits()),
        Value::Timer(timer) => stored_timer(timer),
        Value::Int(_) | Value::BigInt(_) | Value::Text(_) | Value::Group(_) => return None,
    })
}

#[inline(always)]
pub(super) fn stored_timer(timer: Timer) -> (NodeKind, u64) {
    let (kind, high, low) = match timer {
        Timer::Countdown(Countdown { length, left }) => (NodeKind::Countdown, length, left),
        Timer::Every(Every { period, since }) => (NodeKind::Every, period, since),
    };
    (kind, u64::from(high) << 32 | u64::from(low))
}

/// A name is at one address in every row, which is quicker to compare.
#[inline(always)]
fn is_same_name(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}

fn to_bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a Vec takes any bytes")
}
