//! Input from step 0 on, in a form that stays valid when parts are removed or added.

use std::sync::Arc;

use tickscope_engine::{EdgeKind, Levels, MAX_SEATS, TickInput, indices_in};
use tickscope_format::{
    entry::{Control, Entry, Frame},
    exec::Exec,
    game::{ActionIndex, GameInfo},
    limits::Limit,
};
use tickscope_run::{branch::Branch, runner::Item, schedule::Schedule};

use super::{ExperimentError, Target};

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
    pub before: Vec<Item>,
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

    pub fn first_frame(&self, before: &[Levels; MAX_SEATS]) -> Frame {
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
            let before: Vec<Item> = Item::before(&lanes, exec).collect();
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
            for item in segment.before.iter().cloned() {
                match item {
                    Item::Config(text) => branch.push(Entry::Config(text))?,
                    Item::Change(change) => branch.push(Entry::State(change))?,
                    Item::Step(_) | Item::Look { .. } => unreachable!("these come before no step"),
                }
            }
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
