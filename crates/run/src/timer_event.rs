//! Works out what a step did to a timer, from the timer's values between steps.

use tickscope_format::tree::Timer;

/// How many earlier values are searched to learn how fast a timer advances.
const LOOK_BACK_STEPS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerEvent {
    /// A countdown ran out, or a repeating timer completed a period.
    Fired,
    /// The game set a countdown to zero before it had run out.
    CutShort,
    Restarted,
}

impl TimerEvent {
    /// The event of the step that changed `before` into `after`.
    ///
    /// `earlier` has the values that came before `before`, newest first. It is read only when a
    /// timer skips to its end, which is normal for one that counts milliseconds.
    pub fn between(
        before: Timer,
        after: Timer,
        earlier: impl IntoIterator<Item = Timer>,
    ) -> Option<Self> {
        let could_advance = |by: u32| by <= 1 || by <= max_advance(before, earlier);
        match (before, after) {
            (Timer::Countdown(before), Timer::Countdown(after)) => {
                if after.left > before.left {
                    Some(Self::Restarted)
                } else if after.left > 0 || before.left == 0 {
                    None
                } else {
                    Some(if could_advance(before.left) { Self::Fired } else { Self::CutShort })
                }
            }
            (Timer::Every(before), Timer::Every(after)) => {
                let has_wrapped = after.since < before.since || before.period() == 1;
                let advance = before.until_next().saturating_add(after.since);
                has_wrapped
                    .then(|| if could_advance(advance) { Self::Fired } else { Self::Restarted })
            }
            _ => None,
        }
    }
}

/// How far one step can advance the timer, judged by its last advance.
fn max_advance(mut newer: Timer, earlier: impl IntoIterator<Item = Timer>) -> u32 {
    for older in earlier.into_iter().take(LOOK_BACK_STEPS) {
        let advance = older.steps_to_go().checked_sub(newer.steps_to_go());
        match (older, newer, advance) {
            (Timer::Countdown(old), Timer::Countdown(new), _) if old.length != new.length => break,
            (Timer::Every(old), Timer::Every(new), _) if old.period != new.period => break,
            (Timer::Countdown(_), _, None) => break,
            (_, _, None | Some(0)) => newer = older,
            // Whole milliseconds vary by one from step to step, as in 16, 17, 17.
            (_, _, Some(advance)) => return advance.saturating_add(u32::from(advance > 2)),
        }
    }
    1
}

#[cfg(test)]
mod tests {
    use tickscope_engine::{Countdown, Every};

    use super::{TimerEvent::*, *};

    fn last_event(values: &[u32], timer: fn(u32) -> Timer) -> Option<TimerEvent> {
        let mut values = values.iter().rev().map(|&value| timer(value));
        let (after, before) = (values.next().unwrap(), values.next().unwrap());
        TimerEvent::between(before, after, values)
    }

    #[test]
    fn a_countdown_fires_only_if_its_usual_advance_reaches_zero() {
        for (lefts, expected) in [
            (&[2, 1, 0][..], Some(Fired)),
            (&[0, 6, 0], Some(CutShort)),
            (&[4, 3, 2, 0], Some(CutShort)),
            (&[50, 33, 17, 0], Some(Fired)),
            (&[90, 73, 57, 0], Some(CutShort)),
            (&[8, 3, 3, 3, 0], Some(Fired)),
            (&[6, 0, 6, 0], Some(CutShort)),
            (&[0, 0], None),
            (&[9, 2], None),
            (&[2, 6], Some(Restarted)),
        ] {
            let timer = |left| Timer::Countdown(Countdown { length: 90, left });
            assert_eq!(last_event(lefts, timer), expected, "{lefts:?}");
        }
    }

    #[test]
    fn a_repeating_timer_fires_only_if_its_usual_advance_completes_the_period() {
        for (sinces, expected) in [
            (&[8, 9, 0][..], Some(Fired)),
            (&[4, 5, 0], Some(Restarted)),
            (&[4, 8, 2], Some(Fired)),
            (&[0, 7, 4, 1], Some(Fired)),
            (&[9, 9], None),
        ] {
            let timer = |since| Timer::Every(Every { period: 10, since });
            assert_eq!(last_event(sinces, timer), expected, "{sinces:?}");
        }
        assert_eq!(last_event(&[0, 0], |_| Timer::Every(Every::new(1))), Some(Fired));
    }
}
