//! Goes on from an attempt that died in a new place: it backs up a little and tries something else,
//! for as long as that often gets past a death in this game.

use std::sync::Arc;

use super::{habits::Dodge, player::Place, random::Random, saved::Saved};

/// It backs up this many steps, and up to so many more, and further with each failure.
const BACK_STEPS: u64 = 18;
const MORE_BACK_STEPS: usize = 10;
const MAX_FAILURES: usize = 14;
/// Of two deaths, the better is further from where the player was this long before.
const ANCHOR_STEPS: u64 = 48;
pub const TRAIL_STEPS: u64 = 2 * ANCHOR_STEPS;
const FURTHER_CELLS: f64 = 0.05;
/// An attempt has escaped a death if it finds a new place and lives this much longer.
const ESCAPE_STEPS: u64 = 20;
/// It gives up sooner where fewer attempts escape than this. A fall into a pit is decided long before.
const ESCAPE_SHARE: f64 = 0.14;

/// How an attempt ended.
pub struct Ending<'a> {
    /// The last states of the attempt, in order.
    pub trail: Vec<Arc<Saved<'a>>>,
    pub step: u64,
    /// Where the player died.
    pub death: Option<Place>,
    pub has_new_place: bool,
}

#[derive(Default)]
pub struct Lead<'a> {
    /// The way to the death.
    trail: Vec<Arc<Saved<'a>>>,
    death: Option<(u64, Place)>,
    failures: usize,
    /// The dodges since the death last moved.
    pub failed: Vec<Dodge>,
    attempts: u32,
    escapes: u32,
}

impl<'a> Lead<'a> {
    /// The step of the death, and a state before it. `None` if there is none, or it is not worth more.
    pub fn back_up(&mut self, random: &mut Random) -> Option<(u64, Arc<Saved<'a>>)> {
        let share = f64::from(self.escapes + 2) / f64::from(self.attempts + 10) / ESCAPE_SHARE;
        let most = MAX_FAILURES as f64 * (share * share * share).min(1.0);
        self.death = self.death.filter(|_| self.failures as f64 + random.share() < most);
        let (step, _) = self.death?;
        let back = BACK_STEPS + random.below(MORE_BACK_STEPS + 3 * self.failures / 2) as u64;
        Some((step, self.before(step.saturating_sub(back)).clone()))
    }

    /// The last state up to `step`, or else the first.
    fn before(&self, step: u64) -> &Arc<Saved<'a>> {
        &self.trail[self.trail.partition_point(|it| it.view.step <= step).saturating_sub(1)]
    }

    /// Takes any other attempt, if it was long enough to back up in.
    pub fn offer(&mut self, Ending { trail, step, death, has_new_place }: Ending<'a>) {
        if let Some(place) =
            death.filter(|_| has_new_place && step >= trail[0].view.step + BACK_STEPS)
        {
            (self.trail, self.death, self.failures) = (trail, Some((step, place)), 0);
            self.failed.clear();
        }
    }

    /// Takes an attempt from [`Self::back_up`]. Returns whether it came further.
    pub fn follow(
        &mut self,
        dodge: Dodge,
        Ending { trail, step, death, has_new_place }: Ending<'a>,
    ) -> bool {
        let Some((old_step, old)) = self.death else { return has_new_place };
        let has_escaped = has_new_place && step > old_step + ESCAPE_STEPS;
        self.attempts += 1;
        self.escapes += u32::from(has_escaped);
        self.failures += 1;
        self.failed.push(dodge);
        let anchor = self.before(old_step.saturating_sub(ANCHOR_STEPS)).view.place.unwrap_or(old);
        let last = death.or(trail.last().and_then(|it| it.view.place)).unwrap_or(anchor);
        let is_further = anchor.line_to(&last) > anchor.line_to(&old) + FURTHER_CELLS;
        if is_further || has_escaped && death.is_some() {
            self.trail.retain(|it| {
                it.view.step < trail[0].view.step && it.view.step + TRAIL_STEPS >= step
            });
            self.trail.extend(trail);
            self.failed.clear();
            self.death = death.map(|place| (step, place));
            self.failures = if has_new_place { 0 } else { self.failures };
        }
        is_further
    }
}
