//! Estimates a script's size, so that one over a limit is refused before it is played.

use tickscope_engine::NANOS_PER_SECOND;
use tickscope_format::{game::GameInfo, limits::Limit};
use tickscope_run::schedule::Schedule;

use super::Line;

/// A lower bound on the steps and frames of a script so far, for any clock.
pub struct ScriptSize {
    channels: usize,
    steps_per_frame: f64,
    step: u64,
    steps_run: u64,
    frames: u64,
    is_game_paused: bool,
}

impl ScriptSize {
    pub fn new(game: &GameInfo, schedule: &Schedule) -> Self {
        let step_ns = NANOS_PER_SECOND as f64 / f64::from(game.steps_per_second);
        let (channels, steps_per_frame) = (game.channels.len(), schedule.mean_frame_ns() / step_ns);
        Self { channels, steps_per_frame, step: 0, steps_run: 0, frames: 0, is_game_paused: false }
    }

    pub fn add(&mut self, line: &Line) -> Result<(), Limit> {
        let (mut steps, mut frames) = (0, 0);
        match *line {
            Line::Until(step) | Line::PilotUntil(step) => {
                steps = step.saturating_sub(self.step);
                frames = (steps as f64 / self.steps_per_frame) as u64;
            }
            Line::Frames(count) if self.is_game_paused => frames = count,
            // A cap may allow one step a frame and no more.
            Line::Frames(count) => {
                (steps, frames) = ((count as f64 * self.steps_per_frame.min(1.0)) as u64, count);
            }
            Line::ExactFrame { steps: count, .. } => steps = count.into(),
            Line::Rewind(step) | Line::RewindAndResend(step) => self.step = self.step.min(step),
            Line::Cover | Line::Resume => self.is_game_paused = *line == Line::Cover,
            _ => {}
        }
        self.step = self.step.saturating_add(steps);
        self.steps_run = self.steps_run.saturating_add(steps);
        self.frames = self.frames.saturating_add(frames);
        Limit::check(self.steps_run, self.frames, self.channels)?;
        match line {
            Line::ExactFrame { .. } => Limit::check_frame(steps, self.channels, 0),
            _ => Ok(()),
        }
    }
}
