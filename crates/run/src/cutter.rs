//! Cuts anything that is in order into pieces.

use std::ops::Range;

use tickscope_format::sorted::first_where;

/// Cuts a range into pieces, front to back. Each end is looked for around the length of the piece
/// before, so cutting a long run into columns of pixels reads a few neighbouring rows for each.
pub struct Cutter {
    rest: Range<usize>,
    last_len: usize,
}

impl Cutter {
    pub fn of(range: Range<usize>) -> Self {
        Self { rest: range, last_len: 0 }
    }

    /// The first index that has not been cut off.
    pub fn next(&self) -> Option<usize> {
        self.rest.clone().next()
    }

    /// Cuts off all before the first index at which `reached`, which never turns false again, is true.
    pub fn cut(&mut self, reached: impl Fn(usize) -> bool) -> Range<usize> {
        let start = self.rest.start;
        let around = bracket(self.rest.clone(), start + self.last_len, &reached);
        self.rest.start = first_where(around, reached);
        self.last_len = self.rest.start - start;
        start..self.rest.start
    }
}

/// Narrows `range` from `guess` outwards, in strides that double.
fn bracket(mut range: Range<usize>, guess: usize, reached: impl Fn(usize) -> bool) -> Range<usize> {
    let (mut probe, mut stride) = (guess.min(range.end.saturating_sub(1)), 1);
    while range.contains(&probe) {
        if reached(probe) {
            (range.end, probe) = (probe, probe.wrapping_sub(stride));
        } else {
            (range.start, probe) = (probe + 1, probe + stride);
        }
        stride *= 2;
    }
    range
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(tickscope_fixtures::seeded_cases(256))]

        #[test]
        fn cuts_fall_where_a_plain_scan_puts_them(
            (start, len) in (0..9_usize, 0..300_usize),
            mut places in prop::collection::vec(0..320_usize, 1..20),
        ) {
            places.sort();
            let (mut cutter, mut from) = (Cutter::of(start..start + len), start);
            for place in places {
                let to = (from..start + len).find(|&index| index >= place).unwrap_or(start + len);
                prop_assert_eq!(cutter.cut(|index| index >= place), from..to);
                from = to;
            }
        }
    }
}
