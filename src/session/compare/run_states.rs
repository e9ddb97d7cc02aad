//! The game's states of the compared runs, for drawing them in a scene.

use tickscope_laps::compare::RunLabel;
use tickscope_run::source::Sources;

use super::view::ComparisonView;
use crate::session::{CursorState, Session, SessionFactory};

#[derive(Default)]
pub struct RunStates {
    /// Otherwise B is shown at A's time.
    pub at_same_distance: bool,
    /// A lap file has none.
    pub runs: [Option<RunState>; 2],
}

pub struct RunState {
    pub state: CursorState,
    /// The game and seed, all of whose branches one replayer serves.
    game_and_seed: (String, u64),
    sources: Sources,
}

impl RunStates {
    pub fn is_seeking(&self) -> bool {
        self.runs.iter().flatten().any(|shown| matches!(shown.state, CursorState::Seeking))
    }

    /// The steps at which A and B are shown.
    pub fn steps_at(&self, view: &ComparisonView, cursor: f64) -> [u64; 2] {
        RunLabel::BOTH.map(|label| {
            view.comparison.side(label).travel.row_at_time(self.time_s(view, label, cursor)) as u64
        })
    }

    /// The time on a run's clock at which it is shown.
    pub fn time_s(&self, view: &ComparisonView, label: RunLabel, cursor: f64) -> f64 {
        if label == RunLabel::B && self.at_same_distance {
            view.comparison.b.travel.time_at(view.distance_at(cursor))
        } else {
            view.time_at(RunLabel::A, cursor)
        }
    }

    /// A run without a step stops replaying, and keeps its keyframes.
    pub(super) fn update(
        &mut self,
        view: Option<&ComparisonView>,
        steps: [Option<u64>; 2],
        session: &Session,
        factory: &SessionFactory,
    ) {
        for label in RunLabel::BOTH {
            let Some(step) = steps[label.index()] else {
                self.runs[label.index()].iter_mut().for_each(|it| it.state = CursorState::Nothing);
                continue;
            };
            let old = self.runs[label.index()].take();
            let Some(view) = view else { continue };
            let Some(recorded) = view.runs[label.index()].as_recorded() else { continue };
            let branch = recorded.run.branch();
            let game_and_seed = (branch.info.name.clone(), recorded.run.seed);
            let mut shown =
                old.filter(|shown| shown.game_and_seed == game_and_seed).unwrap_or_else(|| {
                    // The open run's replayer has keyframes already.
                    let is_open =
                        *session.game() == *branch.info && session.run.seed == recorded.run.seed;
                    let sources = if is_open {
                        session.context.sources.clone()
                    } else {
                        factory.sources_of(&recorded.run)
                    };
                    RunState { state: CursorState::Nothing, game_and_seed, sources }
                });

            shown.state.update(&mut shown.sources, branch, branch.lanes.exec_of(step));
            self.runs[label.index()] = Some(shown);
        }
    }
}
