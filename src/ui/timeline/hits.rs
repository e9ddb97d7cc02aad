//! Marks what Find all has found.

use egui::Rangef;

use super::canvas::Canvas;

const MIN_WIDTH: f32 = 2.0;

/// Its cost follows the pixels: after each mark it skips the hits that the mark covers.
pub fn paint(canvas: &Canvas<'_>, ys: Rangef) {
    let xs_of =
        |step: u64| canvas.xs(canvas.axis.exec_span(canvas.lanes, canvas.lanes.exec_of(step)));
    let (mut hits, mut painted_to) = (canvas.session.search.hits(), canvas.track.min);
    loop {
        hits = &hits[hits.partition_point(|hit| xs_of(*hit.end()).max <= painted_to)..];
        let Some((hit, rest)) = hits.split_first() else { return };
        let left = xs_of(*hit.start()).min.max(canvas.track.min);
        if left > canvas.track.max {
            return;
        }
        (hits, painted_to) = (rest, xs_of(*hit.end()).max.max(left + MIN_WIDTH));
        canvas.fill(Rangef::new(left, painted_to), ys, canvas.palette.accent);
    }
}
