//! The part of the run that the timeline shows, and how it follows the cursor.

use std::ops::Range;

use crate::{
    history::cursor::{Cursor, TimeAxis},
    session::Session,
    ui::span::Span,
};

/// The closest zoom, in steps.
pub const MIN_SPAN: f64 = 3.0;
/// The zoom, in steps, when a run opens at a given step.
pub const INITIAL_SPAN: f64 = 17.0;
/// During play the view widens to this much real time, or it would scroll too fast to read.
const SECONDS_WHILE_PLAYING: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct View {
    pub span: Span,
    /// The axis and the cursor when `span` was last updated.
    axis: TimeAxis,
    cursor: Cursor,
    pub cursor_x: f64,
    /// The span that fits a file that is still being read. It grows until the user changes the view.
    fitted: Option<Span>,
}

pub fn extent(session: &Session) -> Range<f64> {
    0.0..session.axis.length(session.lanes())
}

/// Keeps the cursor in view when it moves, and at the same x when the axis changes. Returns the
/// span to draw.
pub fn follow(view: &mut Option<View>, session: &Session, is_scrubbing: bool) -> Span {
    let (axis, cursor, extent) = (session.axis, session.cursor, extent(session));
    let cursor_x = axis.cursor_x(session.lanes(), cursor);
    let view = view.get_or_insert_with(|| {
        let span = if session.step() > 0 {
            Span { start: cursor_x - INITIAL_SPAN / 4.0, len: INITIAL_SPAN }
        } else {
            Span::fitting(&extent, 3.0 * INITIAL_SPAN)
        };
        View { span, axis, cursor, cursor_x, fitted: (session.step() == 0).then_some(span) }
    });
    if view.fitted.take() == Some(view.span) {
        view.span = Span::fitting(&extent, 3.0 * INITIAL_SPAN);
        view.fitted = session.is_loading.then_some(view.span);
    }
    let shows_all = view.span.shows_all(&extent);
    if view.axis != axis {
        view.span.start += cursor_x - view.cursor_x;
    } else if view.cursor != cursor && !shows_all && !is_scrubbing {
        view.span.reveal(cursor_x, if session.transport.is_moving() { 0.25 } else { 0.1 });
    }
    (view.axis, view.cursor, view.cursor_x) = (axis, cursor, cursor_x);
    view.span.keep_near(&extent);

    let steps_per_second =
        f64::from(session.game().steps_per_second) * f64::from(session.transport.speed).exp2();
    let is_scrolling = session.transport.is_moving()
        || (session.file.is_following() && cursor.is_at_end(session.lanes()));
    let least = if is_scrolling { SECONDS_WHILE_PLAYING * steps_per_second } else { 0.0 };
    let mut span =
        if least > view.span.len { view.span.resized(least, cursor_x) } else { view.span };
    span.keep_near(&extent);
    span
}
