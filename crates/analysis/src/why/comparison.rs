//! Plays a press beside the same steps without it.

use std::{ops::ControlFlow, sync::Arc};

use tickscope_engine::StateHash;
use tickscope_format::tree::Pattern;
use tickscope_run::{
    branch::Branch,
    ignoring::digest_of,
    replay::Halt,
    runner::{Item, Reads, Report},
};

use super::PressTrials;
use crate::experiment::{ExperimentError, Start};

/// An event, with the step that sent it.
pub type Sent = (u64, Arc<str>);

/// How a trial with the press differs from the same trial without it.
#[derive(Clone, Default)]
pub struct Comparison {
    /// The step that took the press.
    pub step: u64,
    /// The first step after which the states or the events differ.
    pub first_change: Option<u64>,
    /// The events that are sent only with the press.
    pub added: Vec<Sent>,
    /// The events that are sent only without it.
    pub removed: Vec<Sent>,
    /// The first step at which the condition is true only with the press.
    pub first_wanted: Option<u64>,
    /// The step and hash of the last state with the press that was hashed.
    last_hash: Option<(u64, StateHash)>,
}

impl Comparison {
    /// Fails unless the press where it is gave the recorded states, as far as it was compared.
    pub fn check_replays(&self, branch: &Branch) -> Result<(), ExperimentError> {
        match self.last_hash {
            Some((step, hash)) if hash != branch.hash_at(step) => {
                Err(ExperimentError::Differs(step))
            }
            _ => Ok(()),
        }
    }

    /// Plays the press where it is, and `steps` more. `before` is the step before it.
    pub fn of_own(
        trials: &PressTrials<'_>,
        before: &Start<'_>,
        steps: u64,
        has_hashes: bool,
    ) -> Result<Self, ExperimentError> {
        let (at, last) = (trials.step(), trials.step() + steps);
        let without = Without::play(trials, before, last, has_hashes)?;
        without.compare(before, trials.script(at..=last, trials.own()), at, |_| false)
    }
}

/// A trial without the press. One serves all the trials that move it.
pub struct Without {
    first_step: u64,
    steps: Vec<StepWithout>,
    /// The panic in the step after those.
    fault: Option<Halt>,
    hashing: Hashing,
}

/// How two states are told apart.
enum Hashing {
    Never,
    Whole,
    Ignoring(Vec<Pattern>),
}

impl Hashing {
    fn of(trials: &PressTrials<'_>) -> Self {
        let ignored = trials.branch.info.external.iter().flat_map(|it| &it.ignored).cloned();
        match &trials.echoes[..] {
            [] => Self::Whole,
            echoes => Self::Ignoring(ignored.chain(echoes.iter().map(Pattern::from)).collect()),
        }
    }

    fn reads(&self) -> Reads<'static> {
        let (hash, tree) = (matches!(self, Self::Whole), matches!(self, Self::Ignoring(_)));
        Reads { hash, tree, ..Reads::default() }
    }

    fn hash(&self, it: &Report<'_>) -> Result<Option<StateHash>, Halt> {
        let hash = match self {
            Self::Never => return Ok(None),
            Self::Whole => it.state.hash(),
            Self::Ignoring(fields) => it.state.shared_tree().map(|it| digest_of(&it, fields).hash),
        };
        hash.map(Some).map_err(Halt::at(it.step))
    }
}

pub struct StepWithout {
    pub events: Vec<Arc<str>>,
    hash: Option<StateHash>,
    pub holds: bool,
}

impl Without {
    /// Plays up to step `last`. Without hashes, only events tell that the press changes something.
    pub fn play(
        trials: &PressTrials<'_>,
        start: &Start<'_>,
        last: u64,
        has_hashes: bool,
    ) -> Result<Self, ExperimentError> {
        let hashing = if has_hashes { Hashing::of(trials) } else { Hashing::Never };
        let (mut steps, reads) = (Vec::new(), hashing.reads());
        let first_step = start.step() + 1;
        let played = start.play(trials.script(first_step..=last, None), reads, |it, monitor| {
            let hash = hashing.hash(it)?;
            let holds = monitor.map_or(Ok(false), |monitor| monitor.holds(it.step))?;
            steps.push(StepWithout { events: it.events.to_vec(), hash, holds });
            Ok(ControlFlow::Continue(()))
        });
        let fault = match played {
            Err(ExperimentError::Halt(halt @ Halt::Fault { .. })) => Some(halt),
            played => played.map(|()| None)?,
        };
        Ok(Self { first_step, steps, fault, hashing })
    }

    pub fn steps(&self) -> impl Iterator<Item = (u64, &StepWithout)> {
        (self.first_step..).zip(&self.steps)
    }

    /// Plays `script`, which has the press in the step `at`, until it has found enough.
    pub fn compare(
        &self,
        start: &Start<'_>,
        script: impl Iterator<Item = Item>,
        at: u64,
        is_enough: impl Fn(&Comparison) -> bool,
    ) -> Result<Comparison, ExperimentError> {
        let mut found = Comparison { step: at, ..Comparison::default() };
        start.play(script, self.hashing.reads(), |with, monitor| {
            let step = with.step;
            if step < at {
                return Ok(ControlFlow::Continue(()));
            }
            let Some(without) = self.steps.get((step - self.first_step) as usize) else {
                return Err(self.fault.clone().expect("only a panic ends it early").into());
            };
            for (list, a, b) in [
                (&mut found.added, with.events, &without.events[..]),
                (&mut found.removed, &without.events, with.events),
            ] {
                list.extend(a.iter().filter(|it| !b.contains(it)).map(|it| (step, it.clone())));
            }
            if found.first_change.is_none() {
                let hash = self.hashing.hash(with)?;
                found.last_hash = hash.map(|hash| (step, hash));
                found.first_change =
                    Some(step).filter(|_| with.events != without.events || hash != without.hash);
            }
            if let (None, Some(monitor)) = (found.first_wanted, monitor)
                && monitor.holds(step)?
                && !without.holds
            {
                found.first_wanted = Some(step);
            }
            Ok(if is_enough(&found) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(found)
    }
}
