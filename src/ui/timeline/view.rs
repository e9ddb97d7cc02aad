//! The part of the run that the timeline shows, and how it follows the cursor.

use std::ops::Range;

use tickscope_run::cursor::{Cursor, TimeAxis};

use crate::{session::Session, ui::span::Span};

/// The closest zoom, in steps.
pub const MIN_SPAN: f64 = 3.0;
/// A run that opens at a selected press shows this many steps, so that its edges can be told apart.
pub const CLOSE_SPAN: f64 = 30.0;
/// Any other run opens on this much time, and live play pauses on at least as much.
const INITIAL_SECONDS: f64 = 3.0;
/// During play the view widens to this much real time, or it would scroll too fast to read.
const SECONDS_WHILE_PLAYING: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct View {
    pub span: Span,
    /// The axis and the cursor when `span` was last updated.
    axis: TimeAxis,
    cursor: Cursor,
    pub cursor_x: f64,
    was_live: bool,
}

pub fn extent(session: &Session) -> Range<f64> {
    0.0..session.axis.length(session.lanes())
}

/// Keeps the cursor in view when it moves, and at the same x when the axis changes. Returns the
/// span to draw.
pub fn follow(
    view: &mut Option<View>,
    first_span: Option<Span>,
    session: &Session,
    is_scrubbing: bool,
) -> Span {
    let (axis, cursor, extent) = (session.axis, session.cursor, extent(session));
    let cursor_x = axis.cursor_x(session.lanes(), cursor);
    let view = view.get_or_insert_with(|| {
        let len = if session.selected.is_some() { CLOSE_SPAN } else { initial_len(session) };
        View {
            span: first_span.unwrap_or(Span { start: cursor_x - 0.45 * len, len }),
            axis,
            cursor,
            cursor_x,
            was_live: false,
        }
    });
    let shows_all = view.span.shows_all(&extent);
    if view.axis != axis {
        view.span.start += cursor_x - view.cursor_x;
    } else if view.cursor != cursor && !shows_all && !is_scrubbing {
        view.span.reveal(cursor_x, if session.transport.is_moving() { 0.25 } else { 0.1 });
    }
    // What was just played is what the person will ask about.
    let (is_live, len) = (session.transport.is_live(), initial_len(session));
    if std::mem::replace(&mut view.was_live, is_live) && !is_live && view.span.len < len {
        view.span = Span { start: cursor_x - 0.9 * len, len };
    }
    (view.axis, view.cursor, view.cursor_x) = (axis, cursor, cursor_x);
    view.span.keep_near(&extent);

    let steps_per_second =
        f64::from(session.game().steps_per_second) * f64::from(session.transport.speed).exp2();
    let is_scrolling = session.transport.is_moving()
        || ((session.file.is_following() || session.context.link.is_connected())
            && cursor.is_at_end(session.lanes()));
    let least = if is_scrolling { SECONDS_WHILE_PLAYING * steps_per_second } else { 0.0 };
    let mut span =
        if least > view.span.len { view.span.resized(least, cursor_x) } else { view.span };
    span.keep_near(&extent);
    span
}

/// A few seconds, or all of a shorter run.
fn initial_len(session: &Session) -> f64 {
    // A new run of an external game is played at once.
    let is_growing =
        session.is_loading || session.game().is_external() && session.lanes().steps() == 0;
    let whole = if is_growing { f64::INFINITY } else { 1.06 * extent(session).end };
    whole.min(INITIAL_SECONDS * f64::from(session.game().steps_per_second)).max(CLOSE_SPAN)
}
