//! The ways to simplify a script. Each is given the rest of the script and what was held before it,
//! and returns the replacements to try, the boldest first.

use tickscope_engine::{Levels, MAX_AXES, MAX_SEATS, SeatInput};

use crate::experiment::{Script, Segment};

/// Multiples of these are the whole, tenths and hundredths of an axis's reach.
const ROUND_LEVELS: [i32; 3] = [32_000, 3_200, 320];

/// Fewer items are better, then fewer steps, then rounder axes, and then fewer segments.
pub fn cost(script: &Script) -> (usize, u64, usize, usize) {
    let (mut items, mut digits, mut before) =
        (script.presses(), 0, <[Levels; MAX_SEATS]>::default());
    for segment in &script.segments {
        let levels = segment.levels();
        let pairs = levels
            .iter()
            .zip(&before)
            .flat_map(|(now, before)| now.axes.into_iter().zip(before.axes));
        for (level, _) in pairs.filter(|(now, before)| now != before) {
            items += 1;
            digits += ROUND_LEVELS.iter().filter(|&&round| i32::from(level) % round != 0).count();
        }
        (items, before) = (items + segment.before.len(), levels);
    }
    (items, script.steps(), digits, script.segments.len())
}

/// Joins each segment that changes nothing to the one before it. A driver makes its own releases.
pub fn join_equal(segments: &mut Vec<Segment>, is_whole_steps: bool) {
    segments.dedup_by(|next, last| {
        let has_edges =
            |seat: &SeatInput| !seat.presses.is_empty() || is_whole_steps && seat.released != 0;
        let is_same = next.before.is_empty()
            && next.levels() == last.levels()
            && !next.input.seats.iter().any(has_edges);
        last.steps += if is_same { next.steps } else { 0 };
        is_same
    });
}

pub fn without_first(rest: &[Segment], count: usize) -> Vec<Segment> {
    rest[count.min(rest.len())..].to_vec()
}

/// Leaves out a config or a change of state, leaves out a press, or holds a press through the next.
pub fn with_fewer_presses(rest: &[Segment], before: &[Levels; MAX_SEATS]) -> Vec<Vec<Segment>> {
    let mut offers = Vec::new();
    for index in 0..rest[0].before.len() {
        let mut offer = rest.to_vec();
        offer[0].before.remove(index);
        offers.push(offer);
    }
    for press in rest[0].presses(before) {
        let (seat, action) = (usize::from(press.seat), press.action);
        let next = (1..rest.len()).find(|&index| rest[index].input.seats[seat].pressed(action));
        let with_held = |is_held: bool, count: usize| {
            let mut offer = rest.to_vec();
            for input in offer.iter_mut().take(count).map(|it| &mut it.input.seats[seat]) {
                input.presses.retain(|&pressed| pressed != action.0);
                input.released &= !action.bit();
                input.held = input.held & !action.bit() | if is_held { action.bit() } else { 0 };
            }
            offer[0].input.seats[seat].presses.extend(is_held.then_some(action.0));
            offer
        };
        offers.push(with_held(false, rest.len()));
        offers.extend(
            next.into_iter().flat_map(|next| [with_held(false, next), with_held(true, next + 1)]),
        );
        offers.push(with_held(true, rest.len()));
    }
    offers
}

/// Keeps an axis where it was, or moves it to a rounder level.
pub fn with_simpler_axes(rest: &[Segment], before: &[Levels; MAX_SEATS]) -> Vec<Vec<Segment>> {
    let mut offers = Vec::new();
    for (seat, axis) in (0..MAX_SEATS).flat_map(|seat| (0..MAX_AXES).map(move |axis| (seat, axis)))
    {
        let (level, old) = (rest[0].input.seats[seat].axes[axis], before[seat].axes[axis]);
        if level == old {
            continue;
        }
        let same = rest.iter().take_while(|it| it.input.seats[seat].axes[axis] == level).count();
        let rounded = ROUND_LEVELS
            .map(|round| ((f64::from(level) / f64::from(round)).round() * f64::from(round)) as i16);
        let rounded = rounded.into_iter().filter(|&it| it != level).map(|it| (it, same));
        for (new, count) in
            [(old, rest.len()), (level, rest.len()), (old, same)].into_iter().chain(rounded)
        {
            let mut offer = rest.to_vec();
            offer[..count].iter_mut().for_each(|it| it.input.seats[seat].axes[axis] = new);
            offers.push(offer);
        }
    }
    offers
}

/// Cuts the first segment to one step, or by a half, a quarter and so on.
pub fn with_shorter_wait(rest: &[Segment], _: &[Levels; MAX_SEATS]) -> Vec<Vec<Segment>> {
    let cuts = std::iter::successors(Some(rest[0].steps - 1), |cut| Some(cut / 2));
    let shorten = |cut| {
        let mut offer = rest.to_vec();
        offer[0].steps -= cut;
        offer
    };
    cuts.take_while(|&cut| cut > 0).map(shorten).collect()
}
