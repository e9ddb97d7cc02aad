//! Many small rectangles as one mesh.

use egui::{Color32, Mesh, Painter, Rangef, Rect};

/// Takes rectangles from left to right, and merges neighbours of the same height and colour.
#[derive(Default)]
pub struct Strip {
    mesh: Mesh,
    open: Option<(Rect, Color32)>,
}

impl Strip {
    pub fn add(&mut self, xs: Rangef, ys: Rangef, colour: Color32) {
        if let Some((open, open_colour)) = &mut self.open
            && (open.y_range(), *open_colour) == (ys, colour)
            && open.x_range().contains(xs.min)
        {
            open.max.x = open.max.x.max(xs.max);
        } else {
            self.close();
            self.open = Some((Rect::from_x_y_ranges(xs, ys), colour));
        }
    }

    pub fn paint(mut self, painter: &Painter) {
        self.close();
        painter.add(self.mesh);
    }

    fn close(&mut self) {
        if let Some((rect, colour)) = self.open.take() {
            self.mesh.add_colored_rect(rect, colour);
        }
    }
}
