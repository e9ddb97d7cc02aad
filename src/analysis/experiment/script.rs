//! Input from step 0 on, in a form that stays valid when parts are removed or added.

use std::sync::Arc;

use super::{ExperimentError, Finding, Target, Trial, target::not_finite};
use crate::{
    engine::{EdgeKind, FrameInput, Levels, MAX_SEATS, TickDriver, TickInput, TickSim, indices_in},
    history::{
        branch::{Branch, Limit},
        log::{Control, Entry, Frame, StateChange},
        replay::Replayer,
        rows::Exec,
        schedule::Schedule,
    },
    sim::{
        host::{ActionIndex, Config, Fault, GameInfo},
        tree::Path,
    },
};

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub config: Arc<str>,
    pub segments: Vec<Segment>,
    /// Each step gets its input whole, with no driver. Otherwise each frame runs one step.
    pub is_whole_steps: bool,
}

/// Steps during which the held actions and the axes stay the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    /// Configs and changes of state.
    pub before: Vec<Entry>,
    /// Only the first step gets its presses and releases.
    pub input: TickInput,
    pub steps: u64,
}

impl Segment {
    pub fn levels(&self) -> [Levels; MAX_SEATS] {
        self.input.seats.each_ref().map(|seat| Levels { held: seat.held, axes: seat.axes })
    }

    pub fn input_without_edges(&self) -> TickInput {
        let mut input = self.input.clone();
        input.seats.iter_mut().for_each(|seat| (seat.presses, seat.released) = (Vec::new(), 0));
        input
    }

    /// Its presses, and those of the actions that it holds and `before` does not.
    pub fn presses(&self, before: &[Levels; MAX_SEATS]) -> Vec<Control> {
        let mut presses = Vec::new();
        for ((seat, input), before) in (0..).zip(&self.input.seats).zip(before) {
            let newly_held =
                indices_in(input.held & !before.held).filter(|it| !input.presses.contains(it));
            let actions = input.presses.iter().copied().chain(newly_held).map(ActionIndex);
            presses.extend(actions.map(|action| Control { seat, action }));
        }
        presses
    }

    fn first_frame(&self, before: &[Levels; MAX_SEATS]) -> Frame {
        let (levels, presses) = (self.levels(), self.presses(before));
        let held_before = (0..).zip(before).flat_map(|(seat, levels)| {
            indices_in(levels.held).map(move |action| Control { seat, action: ActionIndex(action) })
        });
        let released = held_before.filter(|it| !it.is_held(&levels) || presses.contains(it));
        let mut edges: Vec<_> = released.map(|it| it.edge(EdgeKind::Release)).collect();
        for press in presses {
            edges.push(press.edge(EdgeKind::Press));
            edges.extend((!press.is_held(&levels)).then(|| press.edge(EdgeKind::Release)));
        }
        Frame {
            dt_ns: 0,
            steps: 1,
            dropped: 0,
            alpha: 0.0,
            by_pilot: false,
            edges,
            levels: levels.into(),
        }
    }
}

impl Script {
    /// The input of the branch's line of steps, and of one more step. A branch that panicked ends
    /// just before that step, with its edges waiting.
    pub fn of(branch: &Branch) -> Result<Self, ExperimentError> {
        let mut lanes = branch.lanes.clone();
        if lanes.last_load(lanes.tip()) != Exec::START || lanes.start_entries() > 0 {
            let why = "this branch loads a saved state, which a scenario cannot hold";
            return Err(ExperimentError::Refused(why.into()));
        }
        let empty = Segment::default().first_frame(&Default::default());
        lanes.push(&Entry::Frame(Frame { levels: lanes.levels.clone(), ..empty }));

        let mut segments: Vec<Segment> = Vec::new();
        for exec in (1..=lanes.steps()).map(|step| lanes.exec_of(step)) {
            let row = lanes.exec(exec);
            let config = (row.config != lanes.exec(row.parent).config)
                .then(|| Entry::Config(lanes.configs[row.config as usize].clone()));
            let changes = lanes.changes_before(exec).map(|it| Entry::State(it.clone().into()));
            let before: Vec<Entry> = config.into_iter().chain(changes).collect();
            match segments.last_mut() {
                Some(last) if before.is_empty() && last.input_without_edges() == **row.input => {
                    last.steps += 1
                }
                _ => segments.push(Segment { before, input: (**row.input).clone(), steps: 1 }),
            }
        }
        Ok(Self { config: lanes.configs[0].clone(), segments, is_whole_steps: true })
    }

    /// The input in which to look for `target`. Only a crash can be in the step after the last.
    pub fn for_target(branch: &Branch, target: &Target) -> Result<Self, ExperimentError> {
        let mut script = Self::of(branch)?;
        if *target != Target::Crash {
            script.truncate(branch.lanes.steps());
        }
        Ok(script)
    }

    pub fn steps(&self) -> u64 {
        self.segments.iter().map(|segment| segment.steps).sum()
    }

    pub fn presses(&self) -> usize {
        let mut levels = Default::default();
        let count = |segment: &Segment| match self.is_whole_steps {
            true => segment.input.seats.iter().map(|seat| seat.presses.len()).sum(),
            false => segment.presses(&std::mem::replace(&mut levels, segment.levels())).len(),
        };
        self.segments.iter().map(count).sum()
    }

    /// Ends it with step `last`.
    pub fn truncate(&mut self, last: u64) {
        let mut left = last;
        self.segments.retain_mut(|segment| {
            segment.steps = segment.steps.min(left);
            left -= segment.steps;
            segment.steps > 0
        });
    }

    /// A branch with this input. The game has not run on it yet.
    pub fn to_branch(&self, info: &Arc<GameInfo>) -> Result<Branch, Limit> {
        let mut branch = Branch::new(info.clone(), self.config.clone());
        let schedule = Schedule::rate(info.steps_per_second);
        for segment in &self.segments {
            segment.before.iter().try_for_each(|entry| branch.push(entry.clone()))?;
            let (mut frame, mut input) =
                (segment.first_frame(&branch.lanes.levels), segment.input.clone());
            for _ in 0..segment.steps {
                frame.dt_ns = schedule.frame_ns(branch.lanes.steps());
                branch.push(match self.is_whole_steps {
                    true => Entry::Step(
                        std::mem::replace(&mut input, segment.input_without_edges()).into(),
                    ),
                    false => Entry::Frame(frame.clone()),
                })?;
                frame.edges.clear();
            }
        }
        Ok(branch)
    }
}

/// A trial that plays segments, and tests for a target after each step.
pub struct ScriptTrial<'a> {
    pub trial: Trial,
    pub levels: [Levels; MAX_SEATS],
    replayer: &'a Replayer,
    target: &'a Target,
    config: Config,
    /// `None` for whole steps.
    driver: Option<TickDriver<ActionIndex>>,
    /// A number that starts out infinite is meant to be.
    not_finite_at_start: Arc<[Path]>,
}

impl<'a> ScriptTrial<'a> {
    /// Step 0 of `script`.
    pub fn start(
        replayer: &'a Replayer,
        script: &Script,
        target: &'a Target,
    ) -> Result<Self, Fault> {
        let config =
            replayer.host.parse_config(&script.config).map_err(|it| Fault(it.to_string()))?;
        let state = replayer.host.start(&config, replayer.seed())?;
        Ok(Self {
            not_finite_at_start: not_finite(&state)?.into(),
            trial: Trial::new(state, 0, target.condition())?,
            levels: Default::default(),
            driver: (!script.is_whole_steps).then(TickDriver::new),
            replayer,
            target,
            config,
        })
    }

    pub fn try_clone(&self) -> Result<Self, Fault> {
        Ok(Self {
            trial: self.trial.try_clone()?,
            config: self.config.clone(),
            driver: self.driver.clone(),
            not_finite_at_start: self.not_finite_at_start.clone(),
            ..*self
        })
    }

    /// Stops at the first step that meets the target or panics. It cannot go on after that.
    pub fn play(&mut self, segment: &Segment) -> Option<Finding> {
        self.try_play(segment).unwrap_or_else(|fault| Some(Finding::Panic(fault)))
    }

    fn try_play(&mut self, segment: &Segment) -> Result<Option<Finding>, Fault> {
        segment.before.iter().try_for_each(|entry| self.apply(entry))?;
        let mut frame: FrameInput<ActionIndex> = segment.first_frame(&self.levels).input(false);
        let mut input = LastInput(segment.input.clone());
        self.levels = segment.levels();
        for done in 0..segment.steps {
            match &mut self.driver {
                Some(driver) => _ = driver.update(&mut input, &frame),
                None if done == 1 => input.0 = segment.input_without_edges(),
                None => {}
            }
            frame.edges.clear();
            self.trial.advance(&input.0)?;
            if let Some(finding) = self.target.test(&self.trial, &self.not_finite_at_start)? {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }

    fn apply(&mut self, entry: &Entry) -> Result<(), Fault> {
        let (host, state) = (&self.replayer.host, &mut self.trial.state);
        if let Entry::Config(text) = entry {
            self.config = host.parse_config(text).map_err(|error| Fault(error.to_string()))?;
            state.reconfigure(&self.config)?;
        } else if let Entry::State(change) = entry
            && let StateChange::Set { path, value } = &**change
        {
            *state = host.set_value(state, path, value, &self.config)?;
        }
        Ok(())
    }
}

/// Keeps the input that the driver gives to a step.
struct LastInput(TickInput);

impl TickSim for LastInput {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.0.clone_from(input);
        Vec::new()
    }
}
