//! Making new frames as real time passes.

use std::time::Duration;

use super::{Handled, Session, mismatch_at, transport::Motion};
use crate::{
    history::{
        job::Progress,
        log::Entry,
        play::{InputSource, NextFrame},
        replay::Halt,
        schedule::Schedule,
    },
    sim::host::Fault,
    ui::notice::Notice,
    words::grouped,
};

/// A game that cannot keep up slows down, rather than owing ever more.
const MAX_OWED: Duration = Duration::from_millis(250);
const MEET_AGAIN: &str = "Save the run to keep it: a step forward from its end meets this again. \
    To go on without it, play from an earlier step.";

impl Session {
    pub(super) fn go_live(&mut self) -> Handled {
        self.take_over()?;
        self.deck.looped = None;
        self.deck.motion = Motion::Live { owed: Duration::ZERO };
        Ok(())
    }

    pub(super) fn roll_live(&mut self, dt: Duration, owed: Duration, speed: f64) -> Handled {
        if self.deck.schedule.is_none() {
            // More frames rather than longer ones, which the clock would cap.
            for _ in 0..speed.ceil() as u32 {
                if self.is_live() {
                    self.play_frame(dt.mul_f64(speed.min(1.0)).as_nanos() as u64)?;
                }
            }
            return Ok(());
        }
        let mut owed = owed + dt.min(MAX_OWED).mul_f64(speed);
        while self.is_live() {
            let dt_ns = self.next_frame_ns();
            self.deck.motion = Motion::Live { owed };
            let Some(rest) = owed.checked_sub(Duration::from_nanos(dt_ns)) else { break };
            owed = rest;
            self.play_frame(dt_ns)?;
        }
        Ok(())
    }

    pub(super) fn next_frame_ns(&self) -> u64 {
        let frame = self.lanes().frame_count() as u64;
        match &self.deck.schedule {
            Some(schedule) => schedule.frame_ns(frame),
            None => Schedule::rate(self.game().steps_per_second).frame_ns(frame),
        }
    }

    /// New frames on a state that went astray would pass for part of the recording.
    fn must_end_as_recorded(&mut self) -> Handled {
        let (replayer, branch) = self.game_and_branch()?;
        let (step, tip) = (branch.lanes.steps(), branch.lanes.tip());
        if let Ok(None) = replayer.recorded_state(branch, tip, &Progress::default()) {
            self.pause();
            self.mismatch.get_or_insert_with(|| mismatch_at(step));
            return self.must_replay();
        }
        Ok(())
    }

    pub(super) fn play_frame(&mut self, dt_ns: u64) -> Handled {
        self.must_end_as_recorded()?;
        let edges = std::mem::take(&mut self.deck.next_edges);
        let source = match self.deck.motion {
            _ if edges.iter().any(|read| read.swallowed.is_none()) => InputSource::Unchanged,
            _ if self.deck.pilot_plays => InputSource::Pilot,
            Motion::Live { .. } => InputSource::Players(self.deck.controls.map(|seat| seat.held)),
            _ => InputSource::Unchanged,
        };
        let (before, clock, axes) = (self.lanes().steps(), self.deck.clock, self.take_axes());
        let (replayer, branch) = self.game_and_branch()?;
        if branch.lanes.clock() != clock {
            branch.push(Entry::Clock(clock)).map_err(|limit| limit.to_string())?;
        }
        let next = NextFrame { dt_ns, edges, source, last_step: None };
        let result = replayer
            .plan_frame(branch, next)
            .and_then(|frame| replayer.play_entry(branch, Entry::Frame(frame.with_axes(axes))));
        self.note_play();
        self.deck.goes_on = true;
        result.map_err(|halt| self.stop_at(&halt))?;
        self.check_breakpoints(before + 1..=self.lanes().steps())
    }

    pub(super) fn stop_undrawn(&mut self, fault: &Fault) -> Handled {
        let input = self.branch().spell_input(&self.lanes().exec(self.cursor.exec).input);
        let step = grouped(self.step());
        Err(self.stop(format!(
            "Stopped at step {step}, which cannot be drawn: {fault}. Its input: {input}.\n\
             Save the run to keep it."
        )))
    }

    fn stop_at(&mut self, halt: &Halt) -> String {
        let last = self.lanes().steps();
        let why = match halt {
            Halt::Fault { step, fault } if *step > last => {
                // The pilot would add presses to those that wait.
                self.deck.pilot_plays = false;
                format!("Step {} cannot run: {fault}.\n{MEET_AGAIN}", grouped(*step))
            }
            Halt::Fault { fault, .. } => format!("No step can follow: {fault}.\n{MEET_AGAIN}"),
            other => format!("No step can follow: {other}."),
        };
        self.stop(format!("Stopped at step {}. {why}", grouped(last)))
    }

    fn stop(&mut self, text: String) -> String {
        self.pause();
        // As a notice too, so that it stays on show while a person looks around.
        self.notices.push(Notice::error(&text));
        text
    }
}
