//! Edges, events and timers, as the lanes hold them.

use tickscope_engine::Countdown;
use tickscope_format::{
    entry::Control, exec::Exec, game::ActionIndex, results::EventRow, timers::STORED_TIMERS,
    tree::Timer,
};
use tickscope_run::{
    branch::Branch,
    rows::{ClearCause, EdgeOutcome},
    timer_event::TimerEvent,
};

use super::{played, steps_saw};

fn fates(branch: &Branch) -> Vec<EdgeOutcome> {
    branch.lanes.edges[&Control::first_seat(ActionIndex(0))]
        .iter()
        .map(|edge| edge.outcome)
        .collect()
}

fn outcomes(branch: &Branch) -> Vec<String> {
    let events = branch.results.events.iter().enumerate();
    let line = |(index, event): (usize, &EventRow)| {
        format!(
            "{} {} {}",
            branch.lanes.exec(event.exec).step,
            event.name,
            branch.event_outcome(index).label()
        )
    };
    events.map(line).collect()
}

fn happenings(branch: &Branch, path: &str) -> Vec<(u32, TimerEvent)> {
    let lane = branch.results.timers.get(path).unwrap();
    let execs = (0..).zip(branch.lanes.execs.iter());
    execs
        .filter_map(|(exec, row)| Some((row.step, branch.lanes.timer_event(lane, Exec(exec))?)))
        .collect()
}

#[test]
fn a_press_in_frames_of_no_step_is_taken_once() {
    let branch = played("60", r#"Press("Hit"), FrameMs(1.0), FrameMs(1.0), FrameMs(33.0)"#);
    assert_eq!(steps_saw(&branch), ["+Hit {Hit}", "{Hit}"]);
    assert_eq!(fates(&branch), [EdgeOutcome::Taken(Exec(1))]);
}

#[test]
fn edges_that_never_arrive_say_what_cleared_them() {
    let script = r#"Tap("Hit"), Frames(1), Cover, Tap("Hit"), Frames(2), Resume, Press("Hit"), FrameMs(1.0)"#;
    let cover = EdgeOutcome::Cleared { after_frame: 1, by: ClearCause::PauseGame };
    let resume = EdgeOutcome::Cleared { after_frame: 3, by: ClearCause::Resume };
    assert_eq!(fates(&played("120", script)), [cover, cover, resume, resume, EdgeOutcome::Waiting]);
}

#[test]
fn a_stall_shows_its_dropped_steps() {
    let branch = played("60", "Frames(1), FrameMs(10000.0), Frames(2)");
    let steps: Vec<u32> = branch.lanes.frames.iter().skip(1).map(|frame| frame.steps).collect();
    assert_eq!((steps, branch.lanes.dropped, branch.lanes.stalls[0]), (vec![1, 4, 1, 1], 596, 2));
}

const HIT_AT_5: &str = r#"Until(4), Tap("Hit"), Until(8)"#;

#[test]
fn an_event_that_happens_again_is_a_repeat() {
    let branch = played("60", &format!("{HIT_AT_5}, Rewind(3), {HIT_AT_5}, Until(10)"));
    assert_eq!(outcomes(&branch), ["5 Hit delivered", "5 Hit repeat"]);
}

#[test]
fn a_new_event_is_lost_and_the_old_one_is_no_longer_true() {
    let until_4 = format!("{HIT_AT_5}, Rewind(3), Until(4)");
    assert_eq!(
        outcomes(&played("60", &until_4)),
        ["5 Hit delivered"],
        "step 5 has not run again yet"
    );
    let lost = format!(r#"{until_4}, Until(5), Tap("Trap"), Until(10)"#);
    assert_eq!(outcomes(&played("60", &lost)), ["5 Hit no longer true", "6 Trap lost"]);
    let true_again = played("60", &format!("{lost}, Rewind(0), {HIT_AT_5}"));
    assert_eq!(outcomes(&true_again), ["5 Hit delivered", "6 Trap lost", "5 Hit repeat"]);
}

#[test]
fn the_other_rewind_loses_nothing_and_sends_twice() {
    let script = format!(
        r#"{HIT_AT_5}, RewindAndResend(3), Until(4), Tap("Hit"), Until(5), Tap("Trap"), Until(7)"#
    );
    let branch = played("60", &script);
    assert_eq!(outcomes(&branch), ["5 Hit delivered", "5 Hit delivered", "6 Trap delivered"]);
    assert_eq!(branch.lanes.handed(), 7);
}

#[test]
fn a_timer_in_a_map_comes_fires_once_and_goes() {
    let branch =
        played("60", r#"Until(1), Tap("Fuse"), Until(5), Cover, Frames(100), Resume, Until(9)"#);
    let lane = branch.results.timers.get("fuses[0]").unwrap();
    let fuse = |left| Some(Timer::Countdown(Countdown { length: 3, left }));
    let values: Vec<_> = (0..8).map(|exec| lane.at(Exec(exec))).collect();
    assert_eq!(values, [None, None, fuse(3), fuse(2), fuse(1), fuse(0), None, None]);
    assert_eq!(happenings(&branch, "fuses[0]"), [(5, TimerEvent::Fired)]);
}

#[test]
fn a_rewind_is_no_restart_and_a_steady_timer_is_stored_once() {
    let branch = played("60", "Until(7), Rewind(4), Until(9)");
    assert_eq!(happenings(&branch, "beat"), [(4, TimerEvent::Fired), (8, TimerEvent::Fired)]);
    assert_eq!(played("60", "Until(1000)").results.timers.get("beat").unwrap().changes.len(), 1);
}

#[test]
fn timers_past_the_limit_are_noted_as_left_out() {
    let mut branch = played("60", &r#"Tap("Fuse"), Frames(2),"#.repeat(70));
    let timers = &branch.results.timers;
    // `beat` has the first lane, so the 64th fuse finds none.
    assert_eq!((timers.lanes.len(), timers.first_left_out), (STORED_TIMERS, Some(Exec(127))));
    branch.truncate(10);
    assert_eq!(
        (branch.results.timers.lanes.len(), branch.results.timers.first_left_out),
        (6, None)
    );
}
