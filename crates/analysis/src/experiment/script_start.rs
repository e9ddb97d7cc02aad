//! Plays the segments of a script as a trial, and tests for a target after each step.

use std::{ops::ControlFlow, sync::Arc};

use tickscope_engine::{FrameInput, Levels, MAX_SEATS, TickDriver, TickInput, TickSim};
use tickscope_format::{
    game::{ActionIndex, Fault},
    picture::Picture,
    tree::Path,
};
use tickscope_run::{
    job::Progress,
    replay::Halt,
    runner::{Item, Reads, Report, Runner},
};

use super::{
    ExperimentError, Finding, Kept, Monitor, Script, Segment, Start, Target, target::not_finite,
};

/// Sees the whole state after a segment, and may end the trial.
pub type Look<'a> = dyn FnMut(&Report<'_>, Option<&Monitor>) -> Result<ControlFlow<()>, Halt> + 'a;

/// A place between two segments, from which any others can be tried.
#[derive(Clone)]
pub struct ScriptStart<'a> {
    start: Start<'a>,
    controls: Controls,
    /// A number that starts out infinite is meant to be.
    not_finite_at_start: Arc<[Path]>,
    target: &'a Target,
    /// Looking at every number would take longer than an external game's step. It also has objects
    /// that start out infinite in the middle of a run.
    checks_numbers: bool,
}

impl<'a> ScriptStart<'a> {
    /// Step 0 of `script`.
    pub fn new(
        runner: &'a dyn Runner,
        script: &Script,
        target: &'a Target,
        progress: &'a Progress,
    ) -> Result<Self, ExperimentError> {
        let start = Start::new(runner, script.config.clone(), target.condition(), progress)?;
        let checks_numbers = !runner.info().is_external();
        let first = checks_numbers.then(|| start.tree_after(std::iter::empty())).transpose()?;
        let not_finite_at_start = first.as_ref().map(not_finite).unwrap_or_default().into();
        let driver = (!script.is_whole_steps).then(TickDriver::new);
        let controls = Controls { driver, levels: Default::default() };
        Ok(Self { start, controls, not_finite_at_start, target, checks_numbers })
    }

    pub fn step(&self) -> u64 {
        self.start.step()
    }

    pub fn levels(&self) -> &[Levels; MAX_SEATS] {
        &self.controls.levels
    }

    /// The first step of `segments` that meets the target or panics.
    pub fn find(
        &self,
        segments: &[Segment],
        mut look: Option<&mut Look<'_>>,
    ) -> Result<Option<(u64, Finding)>, ExperimentError> {
        let (mut controls, mut found) = (self.controls.clone(), None);
        let mut looked = Ok(ControlFlow::Continue(()));
        let is_crash = *self.target == Target::Crash && self.checks_numbers;
        let reads = Reads { channels: is_crash, tree: is_crash, ..Reads::default() };
        let (script, mut channels) = (controls.items(segments, look.is_some()), Vec::new());
        let played = self.start.play(script, reads, |report, monitor| {
            let finding = match (report.input, &mut look, monitor) {
                (None, Some(look), _) => {
                    looked = look(report, monitor);
                    None
                }
                (_, _, Some(monitor)) => {
                    monitor.holds(report.step)?.then(|| Finding::Holds(monitor.condition.clone()))
                }
                _ if !is_crash => None,
                _ => self.crash_in(report, &mut channels).map_err(Halt::at(report.step))?,
            };
            found = finding.map(|finding| (report.step, finding));
            let is_over = found.is_some() || looked != Ok(ControlFlow::Continue(()));
            Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        // No script would repeat a panic that only a look meets, so that is no finding.
        _ = looked?;
        match played {
            Err(ExperimentError::Halt(Halt::Fault { step, fault })) => {
                Ok(Some((step, Finding::Panic(fault))))
            }
            played => played.map(|()| found),
        }
    }

    /// Reads the state here.
    pub fn look<T>(
        &self,
        mut read: impl FnMut(&Report<'_>) -> Result<T, Fault>,
    ) -> Result<T, ExperimentError> {
        let (mut result, look) = (None, Item::Look { is_whole: true });
        self.start.play([look].into_iter(), Reads::default(), |report, _| {
            result = Some(read(report).map_err(Halt::at(report.step))?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(result.expect("a look is reported"))
    }

    /// The game's screen here, if it draws one.
    pub fn picture(&self, max_width: u32) -> Result<Option<Picture>, ExperimentError> {
        let (mut picture, reads) = (None, Reads { pictures: true, ..Reads::default() });
        self.start.play([Item::Look { is_whole: false }].into_iter(), reads, |report, _| {
            picture = report.state.picture(max_width).map_err(Halt::at(report.step))?;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(picture)
    }

    fn crash_in(&self, it: &Report<'_>, channels: &mut Vec<f32>) -> Result<Option<Finding>, Fault> {
        // A replay reads the channels too, and they can panic.
        it.state.sample(channels)?;
        let mut paths = not_finite(&it.state.tree()?).into_iter();
        Ok(paths.find(|path| !self.not_finite_at_start.contains(path)).map(Finding::NotFinite))
    }

    /// The place after `segments`. They are played, unless a look after them was `kept`.
    pub fn after(&self, segments: &[Segment], kept: Option<Kept>) -> Result<Self, ExperimentError> {
        let mut controls = self.controls.clone();
        let items = controls.items(segments, false).collect();
        let start = match kept {
            Some(kept) => self.start.then(items, kept),
            None => self.start.after(items, |_| {})?,
        };
        Ok(Self { start, controls, not_finite_at_start: self.not_finite_at_start.clone(), ..*self })
    }
}

/// Turns segments into the input of each step. That needs no game.
#[derive(Clone)]
struct Controls {
    /// `None` for whole steps.
    driver: Option<TickDriver<ActionIndex>>,
    levels: [Levels; MAX_SEATS],
}

impl Controls {
    /// Made one at a time, since most trials end early.
    fn items(&mut self, mut segments: &[Segment], has_looks: bool) -> impl Iterator<Item = Item> {
        let (mut changes, mut steps) = (0, 0);
        let (mut frame, mut input) = (FrameInput::new(1), LastInput::default());
        std::iter::from_fn(move || {
            while steps == segments.first()?.steps {
                (segments, changes, steps) = (&segments[1..], 0, 0);
                if has_looks {
                    return Some(Item::Look { is_whole: true });
                }
            }
            let segment = &segments[0];
            if changes < segment.before.len() {
                changes += 1;
                return Some(segment.before[changes - 1].clone());
            }
            if steps == 0 {
                frame = segment.first_frame(&self.levels).input(false);
                self.levels = segment.levels();
            }
            match &mut self.driver {
                // A step that took no edge left every queue empty, so the next has the same input.
                _ if steps > 0 && !input.has_edges => {}
                Some(driver) => _ = driver.update(&mut input, &frame),
                None if steps == 0 => _ = input.step(&segment.input),
                None => _ = input.step(&segment.input_without_edges()),
            }
            frame.edges.clear();
            steps += 1;
            Some(Item::Step(input.input.clone()))
        })
    }
}

/// Keeps the input that the driver gives to a step.
#[derive(Default)]
struct LastInput {
    input: Arc<TickInput>,
    has_edges: bool,
}

impl TickSim for LastInput {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.has_edges = input.seats.iter().any(|it| !it.presses.is_empty() || it.released != 0);
        self.input = input.clone().into();
        Vec::new()
    }
}
