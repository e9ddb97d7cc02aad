//! Plays a scenario and checks its expectations.

mod expecting;

use std::fmt::Display;

use tickscope_engine::EdgeKind;
use tickscope_format::{
    clock::ClockChoice,
    entry::{Entry, Frame, RewindKind, StateChange},
    limits::Limit,
};
use tickscope_run::{
    branch::Branch,
    cursor::Cursor,
    event_outcome::EventOutcome,
    host::Host,
    job::Progress,
    play::{InputSource, NextFrame},
    replay::{Halt, Replayer},
    schedule::Schedule,
};

use super::{Line, Scenario, pending_input::PendingInput, size::ScriptSize};

/// Over eleven days. The limit exists because two of the clocks loop once for each step of a frame.
const MAX_FRAME_MS: f64 = 1e9;

/// Command-line options that override the scenario.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub schedule: Option<Schedule>,
    /// The run ends at this step. If the script ends sooner, the run continues with no further
    /// input.
    pub last_step: Option<u64>,
    /// The branch already has its clock, and the script's `Clock` items are skipped.
    pub keeps_clock: bool,
}

#[derive(Debug, Default)]
pub struct ScenarioOutcome {
    /// Where the script said `Here`.
    pub moment: Option<Cursor>,
    pub expectations_met: usize,
    /// A sentence for each expectation that was not met.
    pub failures: Vec<String>,
    /// The step of the first of them.
    pub failed_step: Option<u64>,
    /// Why the run ended before the script did.
    pub halt: Option<Halt>,
}

enum Stop {
    /// The script itself is wrong.
    Invalid(String),
    Halt(Halt),
}

impl<H: Into<Halt>> From<H> for Stop {
    fn from(halt: H) -> Self {
        Self::Halt(halt.into())
    }
}

fn invalid(cause: impl ToString) -> Stop {
    Stop::Invalid(cause.to_string())
}

fn check_length(frame_ms: f64) -> Result<(), Stop> {
    if (0.0..=MAX_FRAME_MS).contains(&frame_ms) {
        return Ok(());
    }
    Err(invalid(format!("a frame cannot last {frame_ms} ms; the limits are 0 and a billion")))
}

fn in_item(number: usize, cause: impl Display) -> String {
    format!("item {number} of the script: {cause}")
}

impl Scenario {
    /// Plays it from the start, with its own seed and config.
    pub fn play_anew(
        &self,
        host: &Host,
        keyframe_bytes: usize,
        progress: &Progress,
    ) -> Result<(Replayer, Branch, ScenarioOutcome), String> {
        let config = self.config.as_deref().unwrap_or(host.built_in_config);
        host.parse_config(config).map_err(|error| format!("its config: {error}"))?;
        let mut replayer = Replayer::new(self.prepare(host)?, self.seed, keyframe_bytes);
        let mut branch = replayer.begin(config.into()).map_err(|halt| halt.to_string())?;
        let outcome = self.play(&mut replayer, &mut branch, Overrides::default(), progress)?;
        Ok((replayer, branch, outcome))
    }

    /// Plays it from the end of `branch`. An error is a mistake in the scenario.
    pub fn play(
        &self,
        replayer: &mut Replayer,
        branch: &mut Branch,
        overrides: Overrides,
        progress: &Progress,
    ) -> Result<ScenarioOutcome, String> {
        let game = &branch.info;
        if let Some(sim) = self.sim.as_ref().filter(|sim| **sim != game.name && !game.is_external())
        {
            return Err(format!("this scenario is for {sim}, not {}", game.name));
        }
        let schedule = match (overrides.schedule, &self.frames) {
            (Some(schedule), _) => schedule,
            (None, Some(text)) => text.parse().map_err(|error| format!("frames: {error}"))?,
            (None, None) => Schedule::rate(game.steps_per_second),
        };
        if overrides.last_step.is_none() {
            let mut size = ScriptSize::new(game, &schedule);
            for (number, line) in (1..).zip(&self.script) {
                size.add(line).map_err(|limit| in_item(number, limit))?;
            }
        }
        let (last_step, outcome) = (overrides.last_step, ScenarioOutcome::default());
        let mut player = ScriptPlayer {
            scheduled: branch.lanes.frame_count() as u64,
            replayer,
            branch,
            schedule,
            last_step,
            keeps_clock: overrides.keeps_clock,
            progress,
            input: PendingInput::default(),
            outcome,
        };

        let ending = last_step.map(Line::Until);
        for (number, line) in (1..).zip(self.script.iter().chain(&ending)) {
            match player.play_item(line) {
                Ok(true) => {}
                Ok(false) => break,
                Err(Stop::Invalid(cause)) => return Err(in_item(number, cause)),
                Err(Stop::Halt(halt)) => {
                    return Ok(ScenarioOutcome { halt: Some(halt), ..player.outcome });
                }
            }
        }
        Ok(player.outcome)
    }
}

struct ScriptPlayer<'a> {
    replayer: &'a mut Replayer,
    branch: &'a mut Branch,
    schedule: Schedule,
    /// How many frames came from the schedule. Other frames do not count, or its rounding would
    /// shift and skip a step.
    scheduled: u64,
    last_step: Option<u64>,
    keeps_clock: bool,
    progress: &'a Progress,
    input: PendingInput,
    outcome: ScenarioOutcome,
}

impl ScriptPlayer<'_> {
    /// Returns false if `last_step` was reached before the item was finished.
    fn play_item(&mut self, line: &Line) -> Result<bool, Stop> {
        match line {
            Line::Press(action) => self.read(action, &[EdgeKind::Press])?,
            Line::Release(action) => self.read(action, &[EdgeKind::Release])?,
            Line::Tap(action) => self.read(action, &[EdgeKind::Press, EdgeKind::Release])?,
            Line::Held(actions) => self.input.hold(&self.branch.info, actions).map_err(invalid)?,
            Line::Axis(name, value) => {
                self.input.set_axis(&self.branch.info, name, *value).map_err(invalid)?
            }
            &Line::RawAxis(number, level) => {
                self.input.set_level(number, level).map_err(invalid)?
            }
            &Line::Seat(seat) => self.input.choose_seat(seat).map_err(invalid)?,
            &Line::Until(step) => return self.until(step, InputSource::Unchanged),
            &Line::PilotUntil(step) => return self.until(step, InputSource::Pilot),
            Line::WaitFor(condition, steps) => return self.wait_for(condition, *steps),
            &Line::Frames(count) => {
                Limit::check(0, count, 0).map_err(invalid)?;
                return self.frames((0..count).map(|_| None));
            }
            &Line::FrameMs(ms) => {
                check_length(ms)?;
                return self.frames([Some((ms * 1e6).round() as u64)]);
            }
            Line::FramesNs(lengths) => return self.frames(lengths.iter().copied().map(Some)),
            &Line::CutFrame { ns, step } => {
                return self.frame(Some(ns), InputSource::Unchanged, Some(step));
            }
            &Line::ExactFrame { ns, steps } => return self.exact_frame(ns, steps),
            Line::WholeStep if self.has_reached_last_step() => return Ok(false),
            Line::WholeStep => {
                self.progress.check()?;
                self.replayer
                    .play_entry(self.branch, Entry::Step(self.input.take_as_step().into()))?;
            }
            Line::Cover => self.branch.push(Entry::PauseGame)?,
            Line::Resume => self.branch.push(Entry::Resume)?,
            &Line::Rewind(to) => return self.rewind(to, RewindKind::HoldEvents),
            &Line::RewindAndResend(to) => return self.rewind(to, RewindKind::ResendEvents),
            Line::Config(text) => {
                let config = self.replayer.host.parse_config(text).map_err(invalid)?;
                self.branch.push(Entry::Config(config.text))?;
            }
            Line::Set(path, value) => {
                self.change(StateChange::Set { path: path.clone(), value: value.clone() })?
            }
            Line::Input(words) => self.change(StateChange::Input(words.clone()))?,
            Line::Clock { .. } if self.keeps_clock => {}
            &Line::Clock { kind, cap, backlog } => {
                self.branch.push(Entry::Clock(ClockChoice { kind, cap, backlog }))?;
            }
            Line::Here => self.outcome.moment = Some(Cursor::at_end(self.branch)),
            Line::Expect(condition) => self.expect(condition)?,
            Line::ExpectAlways(first, last, text) => self.expect_always(*first, *last, text)?,
            Line::ExpectEver(first, last, text) => self.expect_ever(*first, *last, text)?,
            Line::ExpectHash(wanted) => {
                let hash = self.branch.results.hash(self.branch.lanes.tip()).to_string();
                let failure = format!("expected the hash {wanted}, but it is {hash}");
                self.record_expectation(
                    hash.eq_ignore_ascii_case(wanted),
                    self.branch.lanes.steps(),
                    &failure,
                );
            }
            Line::ExpectEvent(step, name) => {
                self.expect_event(*step, name, "", |v| !v.is_empty())?
            }
            Line::ExpectNoEvent(step, name) => {
                self.expect_event(*step, name, "no ", <[_]>::is_empty)?
            }
            Line::ExpectNoEventIn(first, last, name) => {
                self.expect_no_event_in(*first, *last, name)?
            }
            Line::ExpectLost(step, name) => {
                self.expect_event(*step, name, "a lost ", |found| {
                    found.contains(&EventOutcome::Lost)
                })?;
            }
        }
        Ok(true)
    }

    fn change(&mut self, change: StateChange) -> Result<(), Stop> {
        let lanes = &self.branch.lanes;
        self.replayer.try_change(lanes, &change, self.progress).map_err(|halt| match halt {
            Halt::Fault { fault, .. } => invalid(fault),
            other => other.into(),
        })?;
        Ok(self.branch.push(Entry::State(change.into()))?)
    }

    fn read(&mut self, action: &str, kinds: &[EdgeKind]) -> Result<(), Stop> {
        self.input.read(&self.branch.info, action, kinds).map_err(invalid)
    }

    fn until(&mut self, step: u64, source: InputSource) -> Result<bool, Stop> {
        Limit::check(step, 0, self.branch.info.channels.len()).map_err(invalid)?;
        while self.branch.lanes.steps() < step {
            if self.branch.lanes.is_game_paused {
                return Err(invalid(
                    "no step runs while the game is paused; use Frames, or Resume first",
                ));
            }
            if !self.frame(None, source, None)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn frames(&mut self, lengths: impl IntoIterator<Item = Option<u64>>) -> Result<bool, Stop> {
        for dt_ns in lengths {
            if !self.frame(dt_ns, InputSource::Unchanged, None)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn frame(
        &mut self,
        dt_ns: Option<u64>,
        source: InputSource,
        cut: Option<u64>,
    ) -> Result<bool, Stop> {
        if self.has_reached_last_step() {
            return Ok(false);
        }
        self.progress.check()?;
        let lanes = &self.branch.lanes;
        let dt_ns = dt_ns.unwrap_or_else(|| {
            self.scheduled += 1;
            self.schedule.frame_ns(self.scheduled - 1)
        });
        check_length(dt_ns as f64 / 1e6)?;
        let due = lanes.steps() + u64::from(lanes.next_frame(dt_ns).0.steps);
        let last_step = cut.into_iter().chain(self.last_step).min();
        let frame = self.plan(dt_ns, source, last_step)?;
        self.replayer.play_entry(self.branch, Entry::Frame(frame))?;
        Ok(self.last_step.is_none_or(|last| cut.unwrap_or(due) <= last))
    }

    fn exact_frame(&mut self, dt_ns: u64, wanted: u32) -> Result<bool, Stop> {
        if self.has_reached_last_step() {
            return Ok(false);
        }
        check_length(dt_ns as f64 / 1e6)?;
        let steps_left = self.last_step.map_or(u64::MAX, |last| last - self.branch.lanes.steps());
        let steps = u64::from(wanted).min(steps_left) as u32;
        let frame = Frame { steps, dropped: 0, ..self.plan(dt_ns, InputSource::Unchanged, None)? };
        self.replayer.play_long_entry(self.branch, Entry::Frame(frame), self.progress)?;
        Ok(steps == wanted)
    }

    fn plan(
        &mut self,
        dt_ns: u64,
        source: InputSource,
        last_step: Option<u64>,
    ) -> Result<Frame, Halt> {
        let edges = std::mem::take(&mut self.input.edges);
        let mut frame =
            self.replayer.plan_frame(self.branch, NextFrame { dt_ns, edges, source, last_step })?;
        self.input.take_levels(&mut frame.levels);
        Ok(frame)
    }

    fn rewind(&mut self, to: u64, kind: RewindKind) -> Result<bool, Stop> {
        let continues = !self.has_reached_last_step();
        if continues {
            self.check_has_run(to)?;
            self.branch.push(Entry::Rewind { to, kind })?;
        }
        Ok(continues)
    }

    fn check_has_run(&self, step: u64) -> Result<(), Stop> {
        match self.branch.lanes.steps() {
            steps if step <= steps => Ok(()),
            steps => Err(invalid(format!("step {step} has not run yet; the run is at {steps}"))),
        }
    }

    fn has_reached_last_step(&self) -> bool {
        self.last_step.is_some_and(|last| self.branch.lanes.steps() >= last)
    }
}
