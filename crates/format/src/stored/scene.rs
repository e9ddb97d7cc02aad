//! Stores a scene as a tree: a list of items, each a variant that holds a flat list of values.

use tickscope_engine::sim::{
    Paint, Scene,
    scene::{Point, Shape},
};

use super::{
    BlockBuilder, SceneDetail,
    builder::{OpenGroup, SCENE},
    types::NodeKind,
};
use crate::tree::GroupKind;

/// A paint is stored as its index here, so add only at the end.
pub const NAMED_PAINTS: [Paint; 8] = [
    Paint::Player,
    Paint::Backdrop,
    Paint::Solid,
    Paint::Marking,
    Paint::Mover,
    Paint::Pickup,
    Paint::Hazard,
    Paint::Goal,
];
/// Marks a stored paint whose low three bytes are red, green and blue.
pub const RGB: u8 = 1;

/// The bits of an `f32` that a ghost keeps: five digits. The others are noise that will not compress.
const GHOST_BITS: u32 = u32::MAX << 6;

/// One entry of a stored scene. Its values are stored in the order of these fields.
#[derive(Default)]
struct Item<'a> {
    name: &'static str,
    paint: Option<Paint>,
    text: Option<&'a str>,
    size: &'a [f32],
    points: &'a [Point],
}

impl BlockBuilder {
    pub(super) fn add_scene(&mut self, root: &mut OpenGroup, scene: &Scene) {
        let is_whole = self.detail == SceneDetail::Whole;
        let camera = scene.camera.iter().map(|(center, size)| Item {
            name: "Camera",
            size,
            points: std::slice::from_ref(center),
            ..Item::default()
        });
        let shapes = scene.shapes.iter().filter(|(_, paint)| is_whole || *paint == Paint::Player);
        let captions = scene.captions.iter().filter(|_| is_whole);
        let captions =
            captions.map(|text| Item { name: "Caption", text: Some(text), ..Item::default() });
        let camera = camera.filter(|_| is_whole);

        let parts = if is_whole { &scene.parts[..] } else { &[] };
        let ranges: Vec<_> =
            parts.iter().map(|it| [it.shapes.start as f32, it.shapes.end as f32]).collect();
        let parts = parts.iter().zip(&ranges).map(|(part, size)| Item {
            name: "Part",
            text: Some(&part.path),
            size,
            ..Item::default()
        });

        let mut list = self.open(root, Some(&SCENE), GroupKind::List, None);
        let items = camera.chain(shapes.map(item_of)).chain(parts).chain(captions);
        items.for_each(|item| self.add_item(&mut list, &item));
        self.close(list);
    }

    fn add_item(&mut self, list: &mut OpenGroup, item: &Item<'_>) {
        let mut values = self.open(list, None, GroupKind::List, Some(&item.name.into()));
        let kept = if self.detail == SceneDetail::Whole { u32::MAX } else { GHOST_BITS };
        if let Some(paint) = item.paint {
            self.add_number(&mut values, None, NodeKind::I64, paint_number(paint).into());
        }
        if let Some(text) = item.text {
            self.add_text(&mut values, None, NodeKind::Text, text);
        }
        for numbers in [item.size, item.points.as_flattened()] {
            for number in numbers {
                self.add_number(&mut values, None, NodeKind::F32, (number.to_bits() & kept).into());
            }
        }
        self.close(values);
    }
}

fn item_of((shape, paint): &(Shape, Paint)) -> Item<'_> {
    use std::slice::from_ref as one;
    let (name, text, size, points): (_, _, &[f32], &[Point]) = match shape {
        Shape::Rect { center, size } => ("Rect", None, size, one(center)),
        Shape::Circle { center, radius } => ("Circle", None, one(radius), one(center)),
        Shape::Polygon { corners } => ("Polygon", None, &[], corners),
        Shape::Line { points, width } => ("Line", None, one(width), points),
        Shape::Label { center, text } => ("Label", Some(text.as_str()), &[], one(center)),
    };
    Item { name, paint: Some(*paint), text, size, points }
}

fn paint_number(paint: Paint) -> u32 {
    match paint {
        Paint::Rgb(red, green, blue) => u32::from_be_bytes([RGB, red, green, blue]),
        named => NAMED_PAINTS.iter().position(|&it| it == named).expect("it is listed") as u32,
    }
}
