//! One move of a trial's script.

use std::{collections::VecDeque, ops::RangeInclusive, sync::Arc};

use tickscope_engine::TickInput;
use tickscope_format::{entry::StateChange, exec::Exec};

use crate::lanes::Lanes;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Step(Arc<TickInput>),
    /// The config for the steps that follow.
    Config(Arc<str>),
    Change(Arc<StateChange>),
    /// Reports the state without a step. Later trials may start here. A whole look has
    /// [`Reads::STATE`](super::Reads::STATE), whatever the trial reads.
    Look {
        is_whole: bool,
    },
}

impl Item {
    /// The config and the changes of state that the log has just before `exec`.
    pub fn before(lanes: &Lanes, exec: Exec) -> impl Iterator<Item = Self> {
        let row = lanes.exec(exec);
        let config = (row.config != lanes.exec(row.parent).config)
            .then(|| Self::Config(lanes.configs[row.config as usize].clone()));
        let changes = lanes.changes_before(exec).map(|it| Self::Change(it.clone().into()));
        config.into_iter().chain(changes)
    }

    /// What `step_of` gives for each of `steps` on the line, after what the log has before it.
    pub fn along(
        lanes: &Lanes,
        mut steps: RangeInclusive<u64>,
        mut step_of: impl FnMut(u64) -> Self,
    ) -> impl Iterator<Item = Self> {
        let has_only_steps = lanes.configs.len() == 1 && lanes.changes.is_empty();
        let mut waiting = VecDeque::new();
        std::iter::from_fn(move || {
            if waiting.is_empty() {
                let step = steps.next()?;
                if has_only_steps {
                    return Some(step_of(step));
                }
                waiting.extend(Self::before(lanes, lanes.exec_of(step)));
                waiting.push_back(step_of(step));
            }
            waiting.pop_front()
        })
    }

    pub fn step_of(lanes: &Lanes, exec: Exec) -> Self {
        Self::Step(lanes.exec(exec).input.clone())
    }
}
