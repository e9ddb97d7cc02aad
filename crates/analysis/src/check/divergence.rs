//! The result of a failed check, and the words that explain it.

use tickscope_format::{exec::Exec, game::Fault, words::grouped};

use super::fields::Fields;

#[derive(Clone, Debug)]
pub struct Divergence {
    /// The number of the first step that differs.
    pub step: u64,
    /// The execution of that step. For two runs, it belongs to the first.
    pub exec: Exec,
    pub kind: DivergenceKind,
    pub fields: Fields,
}

/// Which two things differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DivergenceKind {
    /// The recording and its replay.
    Replay,
    /// Two whole replays, one after the other in the same process.
    SecondReplay,
    /// Two replays in lockstep, each from a newly built state.
    FreshStart,
    /// The run of an external game, and new processes that agree with each other.
    NewProcess,
    /// Two new processes of an external game.
    Processes {
        likely_cause: &'static str,
    },
    /// Some steps, and the same steps from a state that was saved before them.
    Rerun {
        from: u64,
    },
    /// A captured step, and the same step after the game itself rolled back.
    RolledBack {
        from: u64,
        has_input: bool,
    },
    /// Some steps, and the same steps from a state that was serialized and restored before them.
    SaveAndLoad {
        from: u64,
    },
    /// A state, before and after a clone of it took a step.
    SharedClone,
    /// The game could not run the step at all.
    Fault(Fault),
    TwoRuns,
}

impl DivergenceKind {
    /// The names of the two sides.
    pub fn sides(&self) -> [&'static str; 2] {
        match self {
            Self::Replay | Self::NewProcess | Self::Fault(_) => ["recorded", "replayed"],
            Self::Processes { .. } => ["one process", "another"],
            Self::SecondReplay => ["first replay", "second replay"],
            Self::FreshStart => ["one replay", "another"],
            Self::Rerun { .. } | Self::RolledBack { .. } => ["first time", "second time"],
            Self::SaveAndLoad { .. } => ["played through", "after loading"],
            Self::SharedClone => ["before", "after"],
            Self::TwoRuns => ["A", "B"],
        }
    }
}

impl Divergence {
    pub(super) fn of_fault(step: u64, exec: Exec, fault: Fault) -> Self {
        let fields = Fields { step, ..Fields::default() };
        Self { step, exec, kind: DivergenceKind::Fault(fault), fields }
    }

    pub fn headline(&self) -> String {
        let step = grouped(self.step);
        match &self.kind {
            DivergenceKind::Replay | DivergenceKind::NewProcess => {
                format!("Step {step} does not replay as it was recorded")
            }
            DivergenceKind::Fault(_) => format!("Step {step} no longer runs"),
            DivergenceKind::SaveAndLoad { .. } => {
                format!("Step {step} differs after a save and a load")
            }
            DivergenceKind::TwoRuns => format!("The runs diverge at step {step}"),
            _ => format!("Step {step} is not deterministic"),
        }
    }

    /// What was seen, and where to look for the cause.
    pub fn explanation(&self) -> Option<String> {
        Some(match &self.kind {
            DivergenceKind::Replay => {
                "Replays agree with each other, so the game has changed, or it reads something \
                 that has: a file, the date, the platform, or a static that an earlier run in this \
                 process wrote. `replay` plays its input under this build."
                    .into()
            }
            DivergenceKind::NewProcess => {
                "New processes agree with each other, so the game has changed, or it read something \
                 that only the first run had: the network, a device or a file. `replay` plays its \
                 input under today's code."
                    .into()
            }
            DivergenceKind::Processes { likely_cause } => format!(
                "Two processes differ on the same input. The likely cause is {likely_cause}. A field \
                 that does not affect play can be ignored."
            ),
            DivergenceKind::SecondReplay => {
                "A second replay in the same process differs from the first, so a run leaves \
                 state behind outside the game. Look for a static, a thread-local or a file that \
                 this step reads and a later step writes."
                    .into()
            }
            DivergenceKind::FreshStart => {
                "Two replays from a newly built state differ. Look for a HashMap \
                 or HashSet, or randomness that is not from the seed."
                    .into()
            }
            DivergenceKind::Rerun { from } => format!(
                "It came out differently when run again from a copy of step {}. Look for a \
                 static, a clock or the order of a HashMap.",
                grouped(*from)
            ),
            DivergenceKind::RolledBack { from, has_input } => format!(
                "It ran twice from the same state of step {}{}. Look for something that affects \
                 play, and that a rollback does not restore.",
                grouped(*from),
                if *has_input {
                    " and the same input"
                } else {
                    ", though its input was not captured"
                }
            ),
            DivergenceKind::SaveAndLoad { from } => format!(
                "It came out differently from step {} once that was serialized and restored. Look \
                 for a #[serde(skip)] field that affects play and that Game::RESTORE does not rebuild.",
                grouped(*from)
            ),
            DivergenceKind::SharedClone => {
                "A step of a clone changed the original. Look for an Arc around \
                 something mutable."
                    .into()
            }
            DivergenceKind::Fault(fault) => format!("The replay stopped, since {fault}."),
            DivergenceKind::TwoRuns => return None,
        })
    }

    /// Says if the fields are incomplete or come from a later step.
    pub fn caveat(&self) -> Option<String> {
        let Fields { step, list, trees, .. } = &self.fields;
        if matches!(self.kind, DivergenceKind::Fault(_)) {
            None
        } else if *step != self.step {
            Some(format!(
                "The fields are from step {}, a later one: no state was stored nearer to the \
                 first bad hash.",
                grouped(*step)
            ))
        } else if list.is_empty() {
            Some("No field can be named: only the hashes were stored here.".into())
        } else {
            trees.is_none().then(|| "Only channels and timers were stored from here on.".into())
        }
    }
}
