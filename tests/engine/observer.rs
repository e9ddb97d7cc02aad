//! What the driver reports.

use tickscope::engine::{
    Edge, EdgeId, EdgeKind, FrameInput, InputCollector, Observer, Report, TickInput,
};

use crate::support::{Action, TestDriver, frame};

/// Reports as text. Edges are numbered in the order they were queued.
#[derive(Default)]
struct Log {
    lines: Vec<String>,
    queued: Vec<EdgeId>,
}

impl Log {
    fn of(rig: &mut TestDriver, frames: &[FrameInput<Action>]) -> Vec<String> {
        let mut log = Self::default();
        for frame in frames {
            rig.driver.update_observed(&mut rig.sim, frame, &mut log);
        }
        log.lines
    }

    fn number(&self, id: EdgeId) -> usize {
        self.queued.binary_search(&id).expect("ids rise, and each is queued first")
    }
}

impl Observer<Action, Action> for Log {
    fn report(&mut self, report: Report<'_, Action, Action>) {
        let fate = |handed_on| if handed_on { "handed on" } else { "held back" };
        let line = match report {
            Report::Queued { id, edge, implied } => {
                self.queued.push(id);
                let verb = if implied { "implied" } else { "queued" };
                format!("{verb} {} #{}", show(edge), self.number(id))
            }
            Report::Ignored { edge, reason } => format!("ignored {}: {reason:?}", show(edge)),
            Report::Taken { id, edge, step } => {
                format!("step {step} took {} #{}", show(edge), self.number(id))
            }
            Report::Cleared { id, edge } => format!("cleared {} #{}", show(edge), self.number(id)),
            Report::Stepped { step, handed_on, .. } => format!("step {step} {}", fate(handed_on)),
            Report::Event { step, event, handed_on } => {
                format!("event {event:?} of step {step} {}", fate(handed_on))
            }
            unknown => panic!("{unknown:?}"),
        };
        self.lines.push(line);
    }
}

fn show(Edge { seat, action, kind }: Edge<Action>) -> String {
    let sign = if kind == EdgeKind::Press { '+' } else { '-' };
    if seat == 0 { format!("{sign}{action:?}") } else { format!("{sign}{action:?}@{seat}") }
}

#[test]
fn a_tap_is_followed_from_the_queue_to_its_event() {
    let expected = [
        "queued +A #0",
        "queued -A #1",
        "step 1 took +A #0",
        "step 1 handed on",
        "event A of step 1 handed on",
        "step 2 took -A #1",
        "step 2 handed on",
    ];
    assert_eq!(Log::of(&mut TestDriver::default(), &["0: +A -A", "2:"].map(frame)), expected);
}

#[test]
fn ignored_and_implied_edges_say_so() {
    let expected =
        ["queued +A #0", "ignored +A: AlreadyDown", "ignored -B: NoPress", "implied -A #1"];
    assert_eq!(Log::of(&mut TestDriver::default(), &[frame("0: +A +A -B")]), expected);
}

#[test]
fn what_the_collector_dropped_is_reported_too() {
    let mut keys = InputCollector::new([('a', Action::A), ('z', Action::A)]);
    for key in ['a', 'a', 'z'] {
        keys.key_down(key);
    }
    let expected = ["queued +A #0", "ignored +A: KeyRepeat", "ignored +A: OtherKey"];
    assert_eq!(Log::of(&mut TestDriver::default(), &[keys.frame(0)]), expected);
}

#[test]
fn a_resumed_frame_reports_what_it_clears_in_every_seat() {
    let frames = [frame("0: +A {A}").with_seat(2, &frame("0: +B {B}")), frame("0: resumed")];
    let expected = ["queued +A #0", "queued +B@2 #1", "cleared +A #0", "cleared +B@2 #1"];
    assert_eq!(Log::of(&mut TestDriver::default(), &frames), expected);
}

#[test]
fn a_closure_hears_a_clear() {
    let (mut rig, mut cleared) = (TestDriver::default(), 0);
    rig.play("1: +A -A +A -A");
    rig.driver.clear_observed(&mut |report: Report<'_, Action, ()>| {
        cleared += u32::from(matches!(report, Report::Cleared { .. }));
    });
    assert_eq!(cleared, 3);
}

#[test]
fn a_whole_step_is_reported_without_edges() {
    let (mut rig, mut log) = (TestDriver::default(), Log::default());
    rig.driver.step_observed(&mut rig.sim, &TickInput::default(), &mut log);
    assert_eq!(log.lines, ["step 1 handed on"]);
}

/// The reports of events when `frames` follow an A in step 5, a run to 8 and a rewind to 3.
fn events_after_rewind(frames: [&str; 2]) -> Vec<String> {
    let mut rig = TestDriver::default();
    assert_eq!(rig.play("4: | 4: +A -A"), [(5, Action::A)]);
    rig.driver.rewind_to(3);
    let mut lines = Log::of(&mut rig, &frames.map(frame));
    assert_eq!(rig.driver.steps(), 10);
    lines.retain(|line| line.starts_with("event"));
    lines
}

#[test]
fn a_sound_that_would_play_twice_is_held_back() {
    assert_eq!(events_after_rewind(["1:", "6: +A -A"]), ["event A of step 5 held back"]);
}

#[test]
fn a_new_sound_that_is_lost_is_still_reported() {
    assert_eq!(events_after_rewind(["2:", "5: +B -B"]), ["event B of step 6 held back"]);
}
