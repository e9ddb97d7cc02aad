//! Writes a run as a scenario, so that a bug becomes a test.

use ron::{extensions::Extensions, ser::PrettyConfig};

use super::{Line, Scenario, input_items::InputItemWriter};
use crate::history::{
    branch::Branch,
    clock::ClockChoice,
    cursor::Cursor,
    lanes::Lanes,
    log::{Entry, Frame, RewindKind, StateChange},
    schedule::Schedule,
};

const LENGTHS_PER_LINE: usize = 8;

/// The text of a scenario that plays `branch` up to `cursor` and expects what happened there.
pub fn capture(branch: &Branch, seed: u64, cursor: Cursor, name: &str) -> Result<String, String> {
    let branch = cursor.branch_so_far(branch);
    let schedule = likely_schedule(&branch);
    let mut script = script_of(&branch, &schedule)?;

    let (step, exec) = (branch.lanes.steps(), branch.lanes.tip());
    let events = branch.results.events.range(branch.results.events_of(exec));
    script.push(Line::Here);
    script.extend(events.map(|event| Line::ExpectEvent(step, event.name.to_string())));
    script.push(Line::ExpectHash(branch.results.hash(exec).to_string()));

    let scenario = Scenario {
        sim: Some(branch.info.name.clone()),
        name: name.into(),
        about: format!("A run up to step {step}."),
        seed,
        frames: Some(schedule.to_string()),
        config: Some(branch.lanes.configs[0].to_string()),
        script,
    };
    text_of(&scenario)
}

pub(super) fn text_of(scenario: &Scenario) -> Result<String, String> {
    let style = PrettyConfig::new().depth_limit(2).escape_strings(false);
    ron::ser::to_string_pretty(scenario, style.extensions(Extensions::IMPLICIT_SOME))
        .map_err(|error| error.to_string())
}

/// Guesses the frame rate from the first frame. Frames that do not match it are listed one by one.
fn likely_schedule(branch: &Branch) -> Schedule {
    let hz = branch.frame(1).map(|frame| (1e9 / frame.dt_ns as f64).round());
    let hz = hz.filter(|hz| (1.0..=1000.0).contains(hz));
    Schedule::rate(hz.map_or(branch.info.steps_per_second, |hz| hz as u32))
}

pub(super) fn script_of(branch: &Branch, schedule: &Schedule) -> Result<Vec<Line>, String> {
    let (mut script, mut scheduled, mut input_writer) =
        (Vec::new(), 0, InputItemWriter::new(&branch.info));
    let mut lanes = Lanes::new(branch.info.steps_per_second, branch.lanes.configs[0].clone());
    for entry in branch.log.iter() {
        match entry {
            Entry::Frame(frame) => {
                script.extend(input_writer.frame(frame, &lanes));
                let scheduled_ns = schedule.frame_ns(scheduled);
                add_frame(&mut script, frame, &lanes, scheduled_ns);
                scheduled += u64::from(matches!(script.last(), Some(Line::Frames(_))));
            }
            Entry::Step(input) => script.extend(input_writer.step(input)),
            Entry::PauseGame => script.push(Line::Cover),
            Entry::Resume => script.push(Line::Resume),
            &Entry::Rewind { to, kind } => {
                // The driver ignores a rewind to the future, but a script may not have one.
                let to = to.min(lanes.steps());
                let holds_events = kind == RewindKind::HoldEvents;
                script.push(if holds_events {
                    Line::Rewind(to)
                } else {
                    Line::RewindAndResend(to)
                });
            }
            Entry::State(change) => match &**change {
                StateChange::Set { path, value } => {
                    script.push(Line::Set(path.clone(), value.clone()))
                }
                StateChange::Load(_) => {
                    return Err(
                        "this branch loads a saved state, which only a recording can hold".into()
                    );
                }
            },
            Entry::Config(text) => script.push(Line::Config(text.to_string())),
            &Entry::Clock(ClockChoice { kind, cap, backlog }) => {
                script.push(Line::Clock { kind, cap, backlog })
            }
        }
        lanes.push(entry);
    }
    Ok(script)
}

fn add_frame(script: &mut Vec<Line>, frame: &Frame, before: &Lanes, scheduled_ns: u64) {
    let ns = frame.dt_ns;
    let due = before.next_frame(ns).0.steps;
    let is_scheduled = ns == scheduled_ns;
    match script.last_mut() {
        _ if frame.steps > due => script.push(Line::ExactFrame { ns, steps: frame.steps }),
        _ if frame.steps < due => {
            script.push(Line::CutFrame { ns, step: before.steps() + u64::from(frame.steps) })
        }
        Some(Line::Frames(count)) if is_scheduled => *count += 1,
        _ if is_scheduled => script.push(Line::Frames(1)),
        Some(Line::FramesNs(lengths)) if lengths.len() < LENGTHS_PER_LINE => lengths.push(ns),
        _ => script.push(Line::FramesNs(vec![ns])),
    }
}
