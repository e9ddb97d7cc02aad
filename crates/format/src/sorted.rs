//! Searches in anything that is in order.

use std::ops::Range;

/// The first index at which `reached`, which never turns false again, is true; or the range's end.
pub fn first_where(mut range: Range<usize>, reached: impl Fn(usize) -> bool) -> usize {
    while range.start < range.end {
        let middle = range.start.midpoint(range.end);
        if reached(middle) {
            range.end = middle;
        } else {
            range.start = middle + 1;
        }
    }
    range.start
}
