//! Promises that hold for any input. The seed is fixed, so every run tries the same cases.

use std::time::Duration;

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use tickscope::engine::{
    ActionSet, Countdown, EdgeKind, Every, FrameInput, InputCollector, StateHash, StepClock,
    TickDriver, TickInput, TickRecord, TickSim, ms_from_steps, state_hash, steps_from_ms,
};

use crate::support::{Action, TestDriver, nonzero};

fn action() -> impl Strategy<Value = Action> {
    select(Action::ALL)
}

/// Often small or at the very top, where the edge cases are.
fn count() -> impl Strategy<Value = u32> {
    prop_oneof![0..10_u32, u32::MAX - 2.., any::<u32>()]
}

/// Any frame at all, even one whose edges and held actions contradict each other.
fn wild_frame() -> impl Strategy<Value = FrameInput<Action>> {
    let edges = vec((action(), any::<bool>()), 0..5);
    (0..4_u32, edges, vec(action(), 0..3), prop::bool::weighted(0.1)).prop_map(
        |(ticks, edges, held, resumed)| {
            let frame = FrameInput::new(ticks).with_held(&held).with_resumed(resumed);
            edges.into_iter().fold(frame, |frame, (action, down)| {
                if down { frame.with_press(action) } else { frame.with_release(action) }
            })
        },
    )
}

/// Frames, some of them followed by a rewind of so many steps.
fn frames_and_rewinds() -> impl Strategy<Value = Vec<(FrameInput<Action>, u64)>> {
    vec((wild_frame(), prop_oneof![4 => Just(0), 1 => 1..8_u64]), 0..40)
}

/// The edges of `action` as the steps saw them. Within a step, the release is first.
fn edges_seen(rig: &TestDriver, action: Action) -> Vec<EdgeKind> {
    let in_step = |input: &TickInput| {
        let release = input.released(action).then_some(EdgeKind::Release);
        release.into_iter().chain(input.pressed(action).then_some(EdgeKind::Press))
    };
    rig.sim.seen.iter().flat_map(in_step).collect()
}

fn taps(count: usize) -> Vec<EdgeKind> {
    [EdgeKind::Press, EdgeKind::Release].repeat(count)
}

/// A state that depends on every input so far, and on their order.
#[derive(Default)]
struct Chain(Option<StateHash>);

impl TickSim for Chain {
    type Event = StateHash;

    fn step(&mut self, input: &TickInput) -> Vec<StateHash> {
        vec![*self.0.insert(state_hash(&(self.0, input)).unwrap())]
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(60),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_edge_is_lost_doubled_or_reordered_under_any_frame_schedule(
        frames in vec((vec(action(), 0..6), 0..90_u64), 0..40),
    ) {
        let mut keys = InputCollector::new(Action::ALL.iter().map(|&action| (action, action)));
        let (mut rig, mut clock) = (TestDriver::default(), StepClock::new(nonzero(60)));
        let mut presses = [0; 3];
        for (toggles, ms) in frames {
            for key in toggles {
                if keys.is_held(key) {
                    keys.key_up(key);
                } else {
                    keys.key_down(key);
                    presses[key as usize] += 1;
                }
            }
            rig.update(&keys.frame(clock.advance(Duration::from_millis(ms)).steps));
        }
        keys.focus_lost();
        rig.update(&keys.frame(200));

        for &action in Action::ALL {
            prop_assert_eq!(edges_seen(&rig, action), taps(presses[action as usize]));
        }
    }

    #[test]
    fn every_press_that_a_step_sees_gets_one_release(frames in vec(wild_frame(), 0..40)) {
        let mut rig = TestDriver::default();
        for frame in frames.iter().chain([&FrameInput::new(200)]) {
            rig.update(frame);
        }
        for &action in Action::ALL {
            let edges = edges_seen(&rig, action);
            prop_assert_eq!(&edges, &taps(edges.len() / 2));
        }
    }

    #[test]
    fn a_record_replays_to_the_same_hashes(script in frames_and_rewinds()) {
        let mut driver = TickDriver::new().recording(TickRecord::new(0));
        let mut hashes: Vec<(u64, StateHash)> = Vec::new();
        for (frame, back) in script {
            let mut sim = Chain(hashes.last().map(|&(_, hash)| hash));
            hashes.extend(driver.update(&mut sim, &frame));
            driver.rewind_and_forget(driver.steps().saturating_sub(back));
            hashes.truncate(driver.steps() as usize);
        }
        let saved = ron::to_string(driver.record().unwrap()).unwrap();
        let record: TickRecord = ron::from_str(&saved).unwrap();
        prop_assert_eq!(record.replay(&mut Chain::default()), hashes);
    }

    #[test]
    fn each_step_hands_on_its_events_exactly_once(script in frames_and_rewinds()) {
        let mut driver = TickDriver::new();
        let (mut handed, mut furthest) = (Vec::new(), 0);
        for (frame, back) in script {
            let events = driver.update(&mut Chain::default(), &frame);
            handed.extend(events.into_iter().map(|(step, _)| step));
            furthest = driver.steps().max(furthest);
            driver.rewind_to(driver.steps().saturating_sub(back));
        }
        prop_assert_eq!(handed, (1..=furthest).collect::<Vec<_>>());
    }

    #[test]
    fn cutting_a_countdowns_advance_changes_nothing(
        length in count(), left in count(), total in count(), cut in count(),
    ) {
        let [mut whole, mut pieces] = [Countdown { length, left }; 2];
        let cut = cut.min(total);
        let firings = u32::from(pieces.advance(cut)) + u32::from(pieces.advance(total - cut));
        prop_assert_eq!((u32::from(whole.advance(total)), whole), (firings, pieces));
        prop_assert!(whole.elapsed() <= length && whole.remaining() <= left);
    }

    #[test]
    fn cutting_an_everys_advance_changes_nothing(
        period in count(), since in count(), total in count(), cut in count(),
    ) {
        let [mut whole, mut pieces] = [Every { period, since }; 2];
        prop_assert!((1..=whole.period()).contains(&whole.until_next()));
        let cut = cut.min(total);
        let firings = pieces.advance(cut).saturating_add(pieces.advance(total - cut));
        prop_assert_eq!((whole.advance(total), whole), (firings, pieces));
    }

    #[test]
    fn steps_survive_a_trip_through_milliseconds(steps in 0..=257_698_037_u32) {
        prop_assert_eq!(steps_from_ms(u32::try_from(ms_from_steps(steps)).unwrap()), steps);
    }

    #[test]
    fn the_exact_clock_accounts_for_every_nanosecond(
        rate in 1..1000_u32, frames in vec(0..200_000_000_u64, 0..100),
    ) {
        let mut clock = StepClock::new(nonzero(rate));
        let due = frames.iter().map(|&nanos| clock.advance(Duration::from_nanos(nanos)));
        let counted: u64 = due.map(|due| u64::from(due.steps) + due.dropped).sum();
        prop_assert_eq!(counted, frames.iter().sum::<u64>() * u64::from(rate) / 1_000_000_000);
    }
}
