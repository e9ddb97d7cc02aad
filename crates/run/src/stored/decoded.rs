//! Reads states from a block. Each page of numbers is unpacked when it is first needed.

use std::{ops::Range, sync::OnceLock};

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use tickscope_engine::{Countdown, Every, sim::Scene};
use tickscope_format::{
    game::Fault,
    stored::{
        SCENE, STATE, SceneDetail, StateBlock,
        types::{Node, NodeKey, NodeKind, Outline, PackedBlock},
    },
    tree::{Group, GroupKind, Key, Path, Timer, Value, lasting_name},
};

use super::{column, scene::scene_of};

/// A state is nested at most 1,024 deep, and the root of a block adds a level.
const MAX_DEPTH: usize = 1025;
/// Room for a state of about four million fields.
const MAX_OUTLINE_BYTES: usize = 64 << 20;
/// A page ends soon after 32 KiB.
const MAX_PAGE_BYTES: usize = 64 << 10;
/// No block that Tickscope writes comes near this, whatever the size of its states.
const MAX_NUMBERS_BESIDE_FIRST: usize = 32 << 20;
/// Many fields can share one stored text, so the limit on the outline does not cover a tree.
const MAX_TREE_TEXT_BYTES: usize = 256 << 20;

pub struct DecodedBlock {
    detail: SceneDetail,
    pub(super) texts: Vec<String>,
    /// Their layouts hold node numbers, and no longer differences.
    pub(super) nodes: Vec<Node>,
    depths: Vec<u16>,
    /// For each node: its page, and where its column starts there.
    places: Vec<(u32, u32)>,
    pages: Vec<Page>,
}

struct Page {
    nodes: Range<usize>,
    packed: Vec<u8>,
    numbers: OnceLock<Option<Vec<u64>>>,
}

/// The turns that a path took in the row that was read last. It takes them in most others too.
#[derive(Clone, Default)]
pub struct Route(Vec<Option<Turn>>);

#[derive(Clone, Copy)]
struct Turn {
    /// A group, and which of its layouts it had.
    from: (usize, Option<u64>),
    to: Option<usize>,
}

/// What a tree may still take. Only a damaged block has a node twice in one row.
struct Room {
    text_bytes: usize,
    values: usize,
}

/// The node of the base that a layout stands for.
fn in_base(layout: &[i32]) -> Option<usize> {
    if let [0, node] = *layout { Some(node as usize) } else { None }
}

fn damaged() -> Fault {
    Fault("the stored state is damaged".into())
}

impl DecodedBlock {
    pub fn of(block: &StateBlock) -> Result<Self, Fault> {
        let bytes = block.bytes();
        let bytes =
            bytes.map_err(|error| Fault(format!("cannot read the stored state: {error}")))?;
        let mut decoded = Self::parse(&bytes, block.detail).ok_or_else(damaged)?;
        if decoded.nodes.iter().flat_map(|node| &node.layouts).any(|it| in_base(it).is_some()) {
            let base = Self::of(block.base.as_ref().ok_or_else(damaged)?)?;
            decoded.graft(base).ok_or_else(damaged)?;
        }
        Ok(decoded)
    }

    pub fn tree(&self, row: usize) -> Result<Value, Fault> {
        self.value_at(row, &Path::default())?.ok_or_else(damaged)
    }

    /// Turns the tree of the row `from` into that of the row `to`.
    pub fn update_tree(&self, tree: &mut Value, from: usize, to: usize) -> Result<(), Fault> {
        match [self.child(0, from, &STATE)?, self.child(0, to, &STATE)?] {
            [Some(old), Some(node)] if old == node => {
                self.update(tree, node, [from, to], &mut self.room()).ok_or_else(damaged)
            }
            _ => self.tree(to).map(|new| *tree = new),
        }
    }

    /// Builds only the part of the state at `path`.
    pub fn value_at(&self, row: usize, path: &Path) -> Result<Option<Value>, Fault> {
        let end = self.follow(path, |node, key| self.child(node, row, key))?;
        let Some((node, in_timer)) = end else { return Ok(None) };
        let value = self.whole_value(node, row)?;
        Ok(if in_timer.is_empty() { Some(value) } else { value.at(&Path(in_timer.to_vec())) })
    }

    /// The [`Value::number`] at one path in many rows. `route` must be of this block and path, or new.
    #[inline]
    pub fn number_at(
        &self,
        route: &mut Route,
        row: usize,
        path: &Path,
    ) -> Result<Option<f64>, Fault> {
        route.0.resize(path.0.len() + 1, None);
        let mut turns = route.0.iter_mut();
        let end = self.follow(path, |node, key| {
            let layout =
                if self.nodes[node].layouts.len() > 1 { self.number(node, row) } else { None };
            Ok(match turns.next().expect("each key has a turn") {
                Some(turn) if turn.from == (node, layout) => turn.to,
                turn => {
                    turn.insert(Turn { from: (node, layout), to: self.child(node, row, key)? }).to
                }
            })
        })?;
        let Some((node, _)) = end else { return Ok(None) };
        let bits = self.number(node, row).ok_or_else(damaged);
        Ok(match self.nodes[node].kind {
            NodeKind::I64 => Some(bits? as i64 as f64),
            NodeKind::Bool => Some(u8::from(bits? != 0).into()),
            NodeKind::F32 => Some(f32::from_bits(bits? as u32).into()),
            NodeKind::F64 => Some(f64::from_bits(bits?)),
            _ => self.value_at(row, path)?.and_then(|value| value.number()),
        })
    }

    /// The node at `path`, and the keys that go on into it if it is a timer.
    #[inline(always)]
    fn follow<'a>(
        &self,
        path: &'a Path,
        mut child_of: impl FnMut(usize, &Key) -> Result<Option<usize>, Fault>,
    ) -> Result<Option<(usize, &'a [Key])>, Fault> {
        let mut node = child_of(0, &STATE)?.ok_or_else(damaged)?;
        for (depth, key) in path.0.iter().enumerate() {
            if matches!(self.nodes[node].kind, NodeKind::Countdown | NodeKind::Every) {
                return Ok(Some((node, &path.0[depth..])));
            }
            let Some(child) = child_of(node, key)? else { return Ok(None) };
            node = child;
        }
        Ok(Some((node, &[])))
    }

    /// It is empty if the step has no stored scene.
    pub fn scene(&self, row: usize) -> Result<Scene, Fault> {
        let Some(node) = self.child(0, row, &SCENE)? else { return Ok(Scene::default()) };
        scene_of(&self.whole_value(node, row)?, self.detail).ok_or_else(damaged)
    }

    fn parse(bytes: &[u8], detail: SceneDetail) -> Option<Self> {
        let packed: PackedBlock<'_> = postcard::from_bytes(bytes).ok()?;
        let outline = decompress_to_vec_with_limit(packed.outline, MAX_OUTLINE_BYTES).ok()?;
        let Outline { texts, mut nodes } = postcard::from_bytes(&outline).ok()?;
        let depths = resolve_layouts(&mut nodes)?;

        let (mut pages, mut places, mut numbers) = (Vec::new(), Vec::new(), 0);
        for (count, packed) in packed.pages {
            let in_page = places.len()..places.len().checked_add(count as usize)?;
            let mut start = 0_u32;
            for node in nodes.get(in_page.clone()).filter(|nodes| !nodes.is_empty())? {
                places.push((pages.len() as u32, start));
                start = start.checked_add(node.column.len.into())?;
            }
            numbers += start as usize;
            pages.push(Page { nodes: in_page, packed: packed.to_vec(), numbers: OnceLock::new() });
        }
        let is_whole = !nodes.is_empty() && places.len() == nodes.len();
        (is_whole && numbers <= nodes.len() + MAX_NUMBERS_BESIDE_FIRST).then_some(Self {
            detail,
            texts,
            nodes,
            depths,
            places,
            pages,
        })
    }

    /// Adds the nodes of its base, and replaces each reference to them by their numbers here.
    fn graft(&mut self, base: Self) -> Option<()> {
        let (first_node, first_text) = (self.nodes.len(), u32::try_from(self.texts.len()).ok()?);
        let moved = |layout: &[i32]| Vec::from_iter(layout.iter().map(|it| it + first_node as i32));
        let mut children_left = MAX_NUMBERS_BESIDE_FIRST;
        for (node, depth) in self.nodes.iter_mut().zip(&self.depths) {
            for layout in &mut node.layouts {
                let Some(shared) = in_base(layout) else { continue };
                base.depths.get(shared).filter(|&it| it == depth)?;
                *layout = moved(base.children(shared, 0)?);
                children_left = children_left.checked_sub(layout.len())?;
            }
        }
        let number = |(index, node): (usize, &Node)| {
            let is_text = matches!(node.kind, NodeKind::Text | NodeKind::WideInt);
            base.number(index, 0)?.checked_add(if is_text { first_text.into() } else { 0 })
        };
        let numbers: Vec<u64> = base.nodes.iter().enumerate().map(number).collect::<Option<_>>()?;
        for (index, mut node) in (0..).zip(base.nodes) {
            if let NodeKey::Field(text) | NodeKey::Entry(text) = &mut node.key {
                *text = text.checked_add(first_text)?;
            }
            node.variant = node.variant.map(|it| it.saturating_add(first_text));
            node.layouts.iter_mut().for_each(|layout| *layout = moved(layout));
            node.column.len = 1;
            self.places.push((self.pages.len() as u32, index));
            self.nodes.push(node);
        }
        let (nodes, numbers) = (first_node..self.nodes.len(), Some(numbers).into());
        self.pages.push(Page { nodes, packed: Vec::new(), numbers });
        self.texts.extend(base.texts);
        Some(())
    }

    #[inline]
    pub(super) fn number(&self, node: usize, row: usize) -> Option<u64> {
        let (shape, (page, start)) = (self.nodes[node].column, self.places[node]);
        let page = &self.pages[page as usize];
        let numbers = page.numbers.get_or_init(|| self.unpack(page)).as_ref()?;
        let offset = row.checked_sub(shape.first_row.into())?.min(usize::from(shape.len) - 1);
        Some(numbers[start as usize + offset])
    }

    fn unpack(&self, page: &Page) -> Option<Vec<u64>> {
        let plain = decompress_to_vec_with_limit(&page.packed, MAX_PAGE_BYTES).ok()?;
        let (mut bytes, mut numbers) = (&plain[..], Vec::with_capacity(plain.len()));
        for node in &self.nodes[page.nodes.clone()] {
            column::decode(node.column, &mut bytes, &mut numbers)?;
        }
        Some(numbers)
    }

    fn children(&self, node: usize, row: usize) -> Option<&[i32]> {
        match &self.nodes[node].layouts[..] {
            [] => Some(&[]),
            [only] => Some(only),
            layouts => layouts.get(self.number(node, row)? as usize).map(Vec::as_slice),
        }
    }

    /// Keys are compared as text, so that `[3]` works for both lists and maps.
    fn child(&self, node: usize, row: usize, wanted: &Key) -> Result<Option<usize>, Fault> {
        let children = self.children(node, row).ok_or_else(damaged)?;
        let key_of = |child: &i32| self.nodes[*child as usize].key;
        if let Key::Index(index) = wanted
            && let Some(child) = children.get(*index)
            && matches!(key_of(child), NodeKey::Position)
        {
            return Ok(Some(*child as usize));
        }
        let text = wanted.text();
        let number = text.parse::<u64>().ok().filter(|number| number.to_string() == text);
        let found = children.iter().zip(0..).find(|(child, position)| match key_of(child) {
            NodeKey::Position => number == Some(*position),
            NodeKey::Index(index) => number == Some(index),
            NodeKey::Field(index) | NodeKey::Entry(index) => {
                self.texts.get(index as usize).is_some_and(|name| *name == text)
            }
        });
        Ok(found.map(|(child, _)| *child as usize))
    }

    fn whole_value(&self, node: usize, row: usize) -> Result<Value, Fault> {
        self.value(node, row, &mut self.room()).ok_or_else(damaged)
    }

    fn room(&self) -> Room {
        Room { text_bytes: MAX_TREE_TEXT_BYTES, values: self.nodes.len() }
    }

    fn update(
        &self,
        value: &mut Value,
        node: usize,
        [from, to]: [usize; 2],
        room: &mut Room,
    ) -> Option<()> {
        let Node { kind, column, .. } = self.nodes[node];
        let is_unchanged = column.len == 1 || self.number(node, from)? == self.number(node, to)?;
        match value {
            Value::Group(group) if is_unchanged => {
                for ((_, value), &child) in group.children.iter_mut().zip(self.children(node, to)?)
                {
                    self.update(value, child as usize, [from, to], room)?;
                }
            }
            Value::Group(_) => *value = self.value(node, to, room)?,
            // What is kept counts too, or a tree could grow past the limit row by row.
            Value::Text(text) if is_unchanged => {
                room.text_bytes = room.text_bytes.checked_sub(text.len())?;
            }
            _ if is_unchanged => {}
            _ => *value = self.leaf(kind, self.number(node, to)?, room)?,
        }
        Some(())
    }

    fn value(&self, node: usize, row: usize, room: &mut Room) -> Option<Value> {
        room.values = room.values.checked_sub(1)?;
        let kind = match self.nodes[node].kind {
            NodeKind::Struct => GroupKind::Struct,
            NodeKind::List => GroupKind::List,
            NodeKind::Map => GroupKind::Map,
            leaf => return self.leaf(leaf, self.number(node, row)?, room),
        };
        let layout = self.children(node, row)?;
        let mut children = Vec::with_capacity(layout.len());
        for (position, &child) in layout.iter().enumerate() {
            let key = match self.nodes[child as usize].key {
                NodeKey::Position => Key::Index(position),
                NodeKey::Index(index) => Key::Index(index.try_into().ok()?),
                NodeKey::Field(name) => Key::Field(lasting_name(self.text(name.into(), room)?)),
                NodeKey::Entry(text) => Key::Entry(self.text(text.into(), room)?.into()),
            };
            children.push((key, self.value(child as usize, row, room)?));
        }
        let variant = match self.nodes[node].variant {
            Some(name) => Some(lasting_name(self.text(name.into(), room)?)),
            None => None,
        };
        Some(Value::Group(Group { kind, variant, children }))
    }

    fn leaf(&self, kind: NodeKind, number: u64, room: &mut Room) -> Option<Value> {
        let (high, low) = ((number >> 32) as u32, number as u32);
        Some(match kind {
            NodeKind::Unit => Value::Unit,
            NodeKind::Bool => Value::Bool(number != 0),
            NodeKind::I64 => Value::Int((number as i64).into()),
            NodeKind::U64 => Value::Int(number.into()),
            NodeKind::WideInt => {
                let text = self.text(number, room)?;
                text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::BigInt)).ok()?
            }
            NodeKind::F32 => Value::F32(f32::from_bits(low)),
            NodeKind::F64 => Value::F64(f64::from_bits(number)),
            NodeKind::Text => Value::Text(self.text(number, room)?.into()),
            NodeKind::Countdown => {
                Value::Timer(Timer::Countdown(Countdown { length: high, left: low }))
            }
            NodeKind::Every => Value::Timer(Timer::Every(Every { period: high, since: low })),
            NodeKind::Struct | NodeKind::List | NodeKind::Map => return None,
        })
    }

    fn text(&self, index: u64, room: &mut Room) -> Option<&str> {
        let text = self.texts.get(usize::try_from(index).ok()?)?;
        room.text_bytes = room.text_bytes.checked_sub(text.len())?;
        Some(text)
    }
}

/// Turns differences into node numbers, and checks that the nodes make a tree of limited depth.
/// Returns the depth of each.
fn resolve_layouts(nodes: &mut [Node]) -> Option<Vec<u16>> {
    /// What is known of a node that has been seen as a child.
    #[derive(Clone, Copy)]
    struct Seen {
        parent: usize,
        layout: usize,
        depth: usize,
    }
    let mut seen: Vec<Option<Seen>> = vec![None; nodes.len()];
    for (parent, node) in nodes.iter_mut().enumerate() {
        let depth = seen[parent].map_or(0, |seen| seen.depth) + 1;
        for (layout, children) in node.layouts.iter_mut().enumerate() {
            if in_base(children).is_some() {
                continue;
            }
            let mut before = parent as i32;
            for child in children {
                before = before.checked_add(*child)?;
                *child = before;
                let index = usize::try_from(before).ok().filter(|&index| index > parent)?;
                let earlier = seen.get_mut(index)?.replace(Seen { parent, layout, depth });
                let is_shared =
                    earlier.is_some_and(|it| it.parent != parent || it.layout == layout);
                if is_shared || depth > MAX_DEPTH {
                    return None;
                }
            }
        }
    }
    Some(seen.iter().map(|seen| seen.map_or(0, |it| it.depth as u16)).collect())
}

#[cfg(test)]
mod tests {
    use tickscope_format::{stored::BlockBuilder, tree::tree_of};

    use super::*;

    #[test]
    fn one_field_unpacks_one_page() {
        let mut builder = BlockBuilder::new(SceneDetail::Whole);
        for row in 0..16_u64 {
            let numbers: Vec<_> = (0..2000)
                .map(|index| tickscope_format::hashing::hash_of(&(row, index)) >> 1)
                .collect();
            builder.push(&tree_of(&numbers).unwrap(), None);
        }
        let block = DecodedBlock::of(&builder.take().unwrap()).unwrap();
        let unpacked = || block.pages.iter().filter(|page| page.numbers.get().is_some()).count();
        let path = Path(vec![Key::Index(1500)]);
        assert!((0..16).all(|row| matches!(block.value_at(row, &path), Ok(Some(Value::Int(_))))));
        assert_eq!(unpacked(), 1);
        block.tree(0).unwrap();
        assert!(unpacked() > 5);
    }
}
