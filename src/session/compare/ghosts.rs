//! The game's states of both runs at the cursor.

use super::{state::CompareState, view::ComparisonView};
use crate::{
    analysis::compare::RunLabel,
    history::source::Sources,
    session::{CursorState, Session, SessionFactory},
};

#[derive(Default)]
pub struct Ghosts {
    /// Otherwise B is shown at A's time.
    pub at_same_distance: bool,
    /// A lap file has none.
    pub actors: [Option<Actor>; 2],
}

pub struct Actor {
    pub sight: CursorState,
    /// The game and seed, all of whose branches one replayer serves.
    cast_for: (String, u64),
    sources: Sources,
}

impl Ghosts {
    pub fn is_seeking(&self) -> bool {
        self.actors.iter().flatten().any(|actor| matches!(actor.sight, CursorState::Seeking))
    }

    /// Stops replaying, and keeps the keyframes.
    pub fn rest(&mut self) {
        self.actors.iter_mut().flatten().for_each(|actor| actor.sight = CursorState::Nothing);
    }

    /// The time on a runner's clock at which it is shown.
    pub fn time_s(&self, study: &ComparisonView, runner: RunLabel, cursor: f64) -> f64 {
        if runner == RunLabel::B && self.at_same_distance {
            study.comparison.b.trace.time_at(study.distance_at(cursor))
        } else {
            study.time_at(RunLabel::A, cursor)
        }
    }
}

impl CompareState {
    pub(super) fn update_ghosts(&mut self, session: &Session, factory: &SessionFactory) {
        let study = self.study().ok().cloned();
        for runner in RunLabel::BOTH {
            let old = self.ghosts.actors[runner.index()].take();
            let Some(study) = &study else { continue };
            let Some(played) = study.entrants[runner.index()].as_played() else { continue };
            let branch = played.run.branch();
            let cast_for = (branch.info.name.clone(), played.run.seed);
            let mut actor = old.filter(|actor| actor.cast_for == cast_for).unwrap_or_else(|| {
                // The open run's replayer has keyframes already.
                let is_open =
                    *session.game() == *branch.info && session.run.seed == played.run.seed;
                let sources = if is_open {
                    session.context.sources.clone()
                } else {
                    factory.sources_of(&played.run)
                };
                Actor { sight: CursorState::Nothing, cast_for, sources }
            });
            let time_s = self.ghosts.time_s(study, runner, self.cursor);
            let step = study.comparison.side(runner).trace.row_at_time(time_s) as u64;
            actor.sight.update(&mut actor.sources, branch, branch.lanes.exec_of(step));
            self.ghosts.actors[runner.index()] = Some(actor);
        }
    }
}
