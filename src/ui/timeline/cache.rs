//! Caches what the lanes draw, until the view or the run changes.
//!
//! A zoomed-out view of a long run reads a few rows for each pixel, and they are too far apart for
//! the CPU's cache. With this cache, moving the cursor over such a view reads none of them.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use egui::{Color32, Id, Painter, Rangef, Shape};
use tickscope_run::{cursor::TimeAxis, lanes::Revision};

use super::cells::{Cell, CellNumbers, Column, HeldSamples};
use crate::ui::span::Span;

/// Everything that a cached view depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct ViewKey {
    pub revision: Revision,
    pub axis: TimeAxis,
    pub span: Span,
    pub track: Rangef,
    /// This changes with the theme.
    pub background: Color32,
}

#[derive(Default)]
pub struct ViewCache {
    key: Option<ViewKey>,
    pub cells: OnceCell<Vec<Cell>>,
    pub numbers: OnceCell<Vec<CellNumbers>>,
    pub columns: OnceCell<Vec<Column>>,
    pub held: OnceCell<Vec<HeldSamples>>,
    /// Whether anything happens in a lane.
    pub is_active: RefCell<HashMap<Id, bool>>,
    drawings: RefCell<HashMap<Id, Drawing>>,
}

struct Drawing {
    rows: Rangef,
    shapes: Vec<Shape>,
}

impl ViewCache {
    /// Returns the cache in `kept`, after replacing it with an empty one if its key differs.
    pub fn at(key: ViewKey, kept: &mut Rc<Self>) -> Rc<Self> {
        if kept.key != Some(key) {
            *kept = Rc::new(Self { key: Some(key), ..Self::default() });
        }
        kept.clone()
    }

    /// Paints the shapes cached for `id` and `rows`. If there are none, calls `paint` and caches its shapes.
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
        // Text cannot be cached: it refers to a glyph texture that egui may rebuild.
        if painter.is_visible() && !shapes.iter().any(|shape| matches!(shape, Shape::Text(_))) {
            self.drawings.borrow_mut().insert(id, Drawing { rows, shapes });
        }
    }
}
