//! A list of any length that builds only the rows in view. It is one Tab stop, and the arrows and
//! paging keys move within it.

use egui::{Id, Key, Response, ScrollArea, Sense, Ui, vec2};

use super::focus;

#[derive(Default)]
pub struct List {
    /// The row that has the focus, or gets it when Tab reaches the list.
    current: usize,
    request: Option<Request>,
    /// An offset that the scroll area refused, because the list was shorter in the frame before.
    refused_offset: Option<f32>,
    /// The scroll area's offset and height when it was last drawn.
    offset: f32,
    height: f32,
}

#[derive(Clone, Copy)]
enum Request {
    Focus(usize),
    Centre(usize),
    Top(usize),
}

impl List {
    /// Gives a row the focus.
    pub fn go_to(&mut self, row: usize) {
        self.request = Some(Request::Focus(row));
    }

    /// Scrolls a row to the middle, unless the list has the pointer or the focus. Rows must not
    /// move while the user is choosing one.
    pub fn follow(&mut self, row: usize) {
        self.request = Some(Request::Centre(row));
    }

    /// Scrolls a row to the top, so that the rows after it are in view too.
    pub fn show_from(&mut self, row: usize) {
        self.request = Some(Request::Top(row));
    }

    /// `show_row` paints a row into its response's rectangle, and names it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        mut area: ScrollArea,
        row_height: f32,
        count: usize,
        mut show_row: impl FnMut(&mut Ui, usize, Response),
    ) {
        let id = ui.scope_id().with("list");
        let wanted = self.handle_request(ui, id, row_height, count);
        if let Some(offset) = wanted.or(self.refused_offset) {
            area = area.vertical_scroll_offset(offset);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let shown = area.show_rows(ui, row_height, count, |ui, in_view| {
            if !in_view.contains(&self.current) {
                self.current = in_view.start;
            }
            let stop = self.current;
            for index in in_view {
                let (_, rect) = ui.allocate_space(vec2(ui.available_width(), row_height));
                let sense = if index == stop { Sense::click() } else { Sense::CLICK };
                let response = ui.interact(rect, id.with(index), sense | Sense::DRAG);
                if response.clicked() {
                    self.current = index;
                }
                show_row(ui, index, response);
            }
        });
        (self.offset, self.height) = (shown.state.clamped_offset().y, shown.inner_rect.height());
        self.refused_offset = wanted.filter(|wanted| *wanted > self.offset + 1.0);
        if self.refused_offset.is_some() {
            ui.ctx().request_repaint();
        }
    }

    /// Applies the keys or the pending request, and returns the offset to scroll to.
    fn handle_request(&mut self, ui: &Ui, id: Id, row_height: f32, count: usize) -> Option<f32> {
        let (request, last) = (self.request.take(), count.checked_sub(1)?);
        let height = if self.height > 0.0 { self.height } else { ui.available_height() };
        let has_keyboard = ui.memory(|memory| memory.has_focus(id.with(self.current)));
        let by_keys = self.row_by_keys(ui, id, (height / row_height) as isize).min(last);
        let by_keys = (has_keyboard && by_keys != self.current).then_some(Request::Focus(by_keys));
        let offset = match by_keys.or(request)? {
            Request::Centre(_) if has_keyboard || ui.rect_contains_pointer(ui.max_rect()) => {
                return None;
            }
            Request::Centre(row) => {
                self.current = row.min(last);
                self.current as f32 * row_height - height / 2.0
            }
            Request::Top(row) => {
                self.current = row.min(last);
                self.current as f32 * row_height
            }
            Request::Focus(row) => {
                self.current = row.min(last);
                focus::give(ui.ctx(), id.with(self.current));
                let top = self.current as f32 * row_height;
                self.offset.max(top + row_height - height).min(top)
            }
        };
        Some(offset.min(count as f32 * row_height - height).max(0.0))
    }

    fn row_by_keys(&self, ui: &Ui, id: Id, page: isize) -> usize {
        let net = |keys: [Key; 2]| focus::net_presses(ui.ctx(), id.with(self.current), keys);
        let rows = net([Key::ArrowUp, Key::ArrowDown]) + page * net([Key::PageUp, Key::PageDown]);
        match net([Key::Home, Key::End]) {
            ..0 => 0,
            0 => self.current.saturating_add_signed(rows),
            _ => usize::MAX,
        }
    }
}
