//! Writes a run as a scenario, so that a bug becomes a test.

use ron::{extensions::Extensions, ser::PrettyConfig};
use tickscope_format::{
    clock::ClockChoice,
    entry::{Entry, Frame, RewindKind, StateChange},
};
use tickscope_run::{branch::Branch, cursor::Cursor, lanes::Lanes, schedule::Schedule};

use super::{Expectation, ExternalSetup, Line, Scenario, input_items::InputItemWriter};

const LENGTHS_PER_LINE: usize = 8;

/// The text of a scenario that plays `branch` up to `cursor` and expects what happened there.
pub fn write_scenario(
    branch: &Branch,
    seed: u64,
    cursor: Cursor,
    name: &str,
) -> Result<String, String> {
    let (step, results) = (cursor.step(&branch.lanes), &branch.results);
    let events = results.events.range(results.events_of(cursor.exec));
    let events = events.map(|event| Expectation::Event(step, event.name.to_string()));
    let expectations: Vec<_> = events.chain([Expectation::Hash]).collect();
    write_expecting(branch, seed, cursor, name, &expectations, TestConfig::Copied)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestConfig {
    /// The scenario holds the config that the run started with.
    Copied,
    /// It plays under whatever config the game is built with.
    BuiltIn,
}

/// As `write_scenario`, with these expectations. It plays on after the cursor if one is of a later step.
pub fn write_expecting(
    whole: &Branch,
    seed: u64,
    cursor: Cursor,
    name: &str,
    expectations: &[Expectation],
    config: TestConfig,
) -> Result<String, String> {
    let here = cursor.step(&whole.lanes);
    let step = expectations.iter().filter_map(Expectation::step).fold(here, u64::max);
    let end = if step > here { Cursor::on_step(&whole.lanes, step) } else { cursor };
    let branch = end.branch_so_far(whole);
    let schedule = likely_schedule(&branch);

    // A script cannot stop inside a frame and then go on, so it looks back from the frame's end.
    let entries = if step > here { branch.entries_through(cursor.frame) } else { branch.log.len() };
    let at_cursor = |lanes: &Lanes| {
        let steps_back = lanes.steps().saturating_sub(here) as usize;
        let lines = expectations.iter().filter_map(|expectation| match expectation {
            Expectation::Condition(text) => Some(Line::Expect(format!(
                "{}{text}{}",
                "prev(".repeat(steps_back),
                ")".repeat(steps_back)
            ))),
            Expectation::Hash => {
                Some(Line::ExpectHash(branch.results.hash(lanes.tip()).to_string()))
            }
            Expectation::Event(..) | Expectation::NoEvent(..) => None,
        });
        [Line::Here].into_iter().chain(lines).collect()
    };
    let mut script = script_with(&branch, &schedule, entries, at_cursor)?;
    script.extend(expectations.iter().filter_map(|expectation| match expectation.clone() {
        Expectation::Event(step, name) => Some(Line::ExpectEvent(step, name)),
        Expectation::NoEvent(steps, name) => {
            Some(Line::ExpectNoEventIn(*steps.start(), *steps.end(), name))
        }
        Expectation::Condition(_) | Expectation::Hash => None,
    }));

    let scenario = Scenario {
        sim: Some(branch.info.name.clone()),
        name: name.into(),
        about: format!("A run up to step {step}."),
        seed,
        frames: Some(schedule.to_string()),
        config: (config == TestConfig::Copied).then(|| branch.lanes.configs[0].to_string()),
        external: ExternalSetup::of(&branch.info),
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
    script_with(branch, schedule, 0, |_| Vec::new())
}

/// The items of `inserted` come after the first `entries` of the branch.
fn script_with(
    branch: &Branch,
    schedule: &Schedule,
    entries: usize,
    inserted: impl Fn(&Lanes) -> Vec<Line>,
) -> Result<Vec<Line>, String> {
    let (mut script, mut scheduled, mut input_writer) =
        (Vec::new(), 0, InputItemWriter::new(&branch.info));
    let mut lanes = Lanes::new(&branch.info, branch.lanes.configs[0].clone());
    for (index, entry) in branch.log.iter().enumerate() {
        if index == entries {
            script.extend(inserted(&lanes));
        }
        match &entry {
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
                StateChange::Input(words) => script.push(Line::Input(words.clone())),
                StateChange::Load(_) => {
                    return Err(
                        "this branch loads a saved state, which only a recording can hold".into()
                    );
                }
            },
            Entry::Capture(_) => return Err("a capture cannot be played as a scenario".into()),
            Entry::Config(text) => script.push(Line::Config(text.to_string())),
            &Entry::Clock(ClockChoice { kind, cap, backlog }) => {
                script.push(Line::Clock { kind, cap, backlog })
            }
        }
        lanes.push(&entry);
    }
    if entries == branch.log.len() {
        script.extend(inserted(&lanes));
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
