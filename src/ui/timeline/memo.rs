//! What a view of the run came to, kept for as long as the view and the run stay as they are.
//!
//! A far view of a long run reads a few rows for each pixel, but they lie too far apart for any cache
//! of the processor's. So it is worked out once, and the cursor moves over it for nothing.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use egui::{Color32, Id, Painter, Rangef, Shape};

use super::canvas::{Cell, Column};
use crate::{
    engine::MAX_SEATS,
    history::{cursor::TimeAxis, lanes::Revision},
    ui::span::Span,
};

/// All that a memo depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Viewpoint {
    pub revision: Revision,
    pub axis: TimeAxis,
    pub span: Span,
    pub track: Rangef,
    /// It stands for the theme.
    pub background: Color32,
}

#[derive(Default)]
pub struct Memo {
    viewpoint: Option<Viewpoint>,
    pub cells: OnceCell<Vec<Cell>>,
    pub columns: OnceCell<Vec<Column>>,
    pub held: OnceCell<Vec<[u64; MAX_SEATS]>>,
    drawings: RefCell<HashMap<Id, Drawing>>,
}

struct Drawing {
    rows: Rangef,
    shapes: Vec<Shape>,
}

impl Memo {
    /// The one in `kept` if it still holds, or else an empty one, which takes its place.
    pub fn at(viewpoint: Viewpoint, kept: &mut Rc<Self>) -> Rc<Self> {
        if kept.viewpoint != Some(viewpoint) {
            *kept = Rc::new(Self { viewpoint: Some(viewpoint), ..Self::default() });
        }
        kept.clone()
    }

    /// Paints again what `paint` painted into `rows` under this `id`, or calls it.
    pub fn draw(&self, painter: &Painter, id: Id, rows: Rangef, paint: impl FnOnce()) {
        if let Some(drawing) = self.drawings.borrow().get(&id).filter(|it| it.rows == rows) {
            return painter.extend(drawing.shapes.iter().cloned());
        }
        let (ctx, layer) = (painter.ctx(), painter.layer_id());
        let before = ctx.graphics_mut(|layers| layers.entry(layer).next_idx().0);
        paint();
        let shapes: Vec<Shape> = ctx.graphics_mut(|layers| {
            layers.entry(layer).all_entries().skip(before).map(|it| it.shape.clone()).collect()
        });
        // Text points into a texture of glyphs that egui may rebuild.
        if painter.is_visible() && !shapes.iter().any(|shape| matches!(shape, Shape::Text(_))) {
            self.drawings.borrow_mut().insert(id, Drawing { rows, shapes });
        }
    }
}
