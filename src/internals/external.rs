//! An external game, as the window plays and replays it.

use std::path::Path;

use tickscope_engine::EdgeKind;
use tickscope_external::{ExternalGame, GameCommand, LiveGame};
use tickscope_format::{entry::Control, exec::Exec, tree::Pattern};
use tickscope_run::{
    host::host_for,
    job::Progress,
    keyframes::DEFAULT_BUDGET_BYTES,
    replay::{CONTINUE, Replayer},
    run::Run,
    runner::{Item, Origin, Prefix, Reads, Runner, Trial},
};

use super::played::{Outcome, Played};

/// A game that runs in processes of its own.
pub struct External(ExternalGame);

impl External {
    /// Starts it once, as after each save of its source.
    pub fn open(path: &Path, runtime: &Path) -> Outcome<Self> {
        let (path, runtime) = (path.into(), Some(runtime.into()));
        Ok(Self(ExternalGame::open(GameCommand { path, runtime, arguments: Vec::new() })?))
    }

    /// Plays in its window with no wait between frames. Before each step, `keys_at` names those
    /// that go down (true) or up.
    pub fn play_live<'a>(
        &self,
        config: &str,
        steps: u64,
        mut keys_at: impl FnMut(u64) -> Vec<(&'a str, bool)>,
    ) -> Outcome<Played> {
        let info = self.0.host().info;
        let (mut live, mut branch) = LiveGame::begin(&self.0, info.clone(), 0, config.into())?;
        let edge = |(key, is_down): (&str, bool)| {
            let action = info.slots().find(|&it| info.action_name(it) == key)?;
            let kind = if is_down { EdgeKind::Press } else { EdgeKind::Release };
            Some(Control::first_seat(action).edge(kind))
        };
        for step in 1..=steps {
            let edges = keys_at(step).into_iter().map(edge).collect::<Option<_>>();
            if live.play_frame(&mut branch, edges.ok_or("the game has no such key")?)?.has_ended {
                return Err(format!("the game quit in step {step}").into());
            }
        }
        let run = Run::new(0, branch);
        Ok(Played { replayer: self.replayer_for(&run)?, run })
    }

    /// Draws the last step of a run that other code has played.
    pub fn draw_end_of(&self, played: &Played) -> Outcome<()> {
        let (lanes, progress) = (&played.run.branch().lanes, Progress::default());
        let state = self.replayer_for(&played.run)?.state_at(lanes, lanes.tip(), &progress)?;
        Ok(state.picture(u32::MAX)?.map(drop).ok_or("it has no picture")?)
    }

    fn replayer_for(&self, run: &Run) -> Outcome<Replayer> {
        let host = host_for(&[self.0.host()], &run.branch().info)?;
        Ok(Replayer::new(host, run.seed, DEFAULT_BUDGET_BYTES))
    }
}

impl Played {
    /// Plays the run again as one trial, which reads `path` and then calls `on_step` after each step.
    pub fn play_as_trial(&self, path: &str, mut on_step: impl FnMut(u64)) -> Outcome<()> {
        let (lanes, pattern) = (&self.run.branch().lanes, path.parse::<Pattern>()?);
        let path = pattern.fixed_start();
        let trial = Trial {
            prefix: &Prefix::new(Origin::Recorded(lanes, Exec::START)),
            script: &mut (1..=lanes.steps()).map(|step| Item::step_of(lanes, lanes.exec_of(step))),
            reads: Reads { paths: &[pattern], ..Reads::default() },
        };
        Ok(self.replayer.with_own_cache().play(trial, &Progress::default(), &mut |report| {
            std::hint::black_box(report.state.value_at(&path)?);
            on_step(report.step);
            CONTINUE
        })?)
    }
}
