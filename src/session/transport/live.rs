//! Making new frames as real time passes, until a breakpoint or a failure of the game.

use std::{ops::RangeInclusive, time::Duration};

use tickscope_analysis::search::Direction;
use tickscope_format::{entry::Entry, game::Fault, words::grouped};
use tickscope_run::{
    job::Progress,
    play::{InputSource, NextFrame},
    replay::Halt,
    schedule::Schedule,
};

use super::{Motion, Transport};
use crate::session::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
};

/// A game that cannot keep up slows down, instead of falling further and further behind.
const MAX_OWED: Duration = Duration::from_millis(250);
const HOW_TO_REPEAT: &str = "Save the run to keep it: a step forward from its end repeats this. \
    To avoid it, play from an earlier step.";

impl Transport {
    pub(super) fn go_live(&mut self, cx: &mut SessionContext) -> CommandResult {
        cx.control().prepare_to_play(cx, self)?;
        (self.looped, self.motion) = (None, Motion::Live { owed: Duration::ZERO });
        Ok(())
    }

    pub(super) fn advance_live(&mut self, cx: &mut SessionContext, dt: Duration) -> CommandResult {
        let Motion::Live { owed } = self.motion else { return Ok(()) };
        let speed = f64::from(self.speed).exp2();
        if self.schedule.is_none() {
            // Speed makes more frames rather than longer ones, which the clock would cap.
            for _ in 0..speed.ceil() as u32 {
                if self.is_live() {
                    self.play_frame(cx, dt.mul_f64(speed.min(1.0)).as_nanos() as u64)?;
                }
            }
            return Ok(());
        }
        let mut owed = owed + dt.min(MAX_OWED).mul_f64(speed);
        while self.is_live() {
            let dt_ns = self.next_frame_ns(&cx.document);
            self.motion = Motion::Live { owed };
            let Some(rest) = owed.checked_sub(Duration::from_nanos(dt_ns)) else { break };
            owed = rest;
            self.play_frame(cx, dt_ns)?;
        }
        Ok(())
    }

    pub(super) fn next_frame_ns(&self, document: &Document) -> u64 {
        let frame = document.lanes().frame_count() as u64;
        match &self.schedule {
            Some(schedule) => schedule.frame_ns(frame),
            None => Schedule::rate(document.game().steps_per_second).frame_ns(frame),
        }
    }

    pub(super) fn play_frame(&mut self, cx: &mut SessionContext, dt_ns: u64) -> CommandResult {
        let SessionContext { document, sources, .. } = cx;
        let (first_new_step, tip) = (document.lanes().steps() + 1, document.lanes().tip());
        // The background check may not have reached the end yet.
        sources.check(document.branch(), tip);
        let replayer = sources.simulator(document.branch(), tip).inspect_err(|_| self.pause())?;

        let edges = std::mem::take(&mut self.next_edges);
        let source = match self.motion {
            _ if edges.iter().any(|read| read.swallowed.is_none()) => InputSource::Unchanged,
            _ if self.pilot_plays => InputSource::Pilot,
            Motion::Live { .. } => InputSource::Players(self.levels.map(|seat| seat.held)),
            _ => InputSource::Unchanged,
        };
        let (axes, branch) = (self.take_axes(), document.run.branch_mut());
        if branch.lanes.clock() != self.clock {
            branch.push(Entry::Clock(self.clock))?;
        }
        let result = replayer
            .plan_frame(branch, NextFrame { dt_ns, edges, source, last_step: None })
            .and_then(|frame| replayer.play_entry(branch, Entry::Frame(frame.with_axes(axes))));
        document.note_played();
        self.continues_live = true;
        let last_step = document.lanes().steps();
        result.map_err(|halt| self.stop_on_halt(last_step, &halt))?;
        self.check_breakpoints(cx, first_new_step..=last_step).map(drop)
    }

    /// Pauses on the first of `steps` that matches a breakpoint, and returns the words that say so.
    pub fn check_breakpoints(
        &mut self,
        cx: &mut SessionContext,
        steps: RangeInclusive<u64>,
    ) -> CommandResult<Option<String>> {
        let (branch, mut hits) = (cx.document.branch(), Vec::new());
        for query in &self.breakpoints {
            let (steps, progress) = (steps.clone(), Progress::default());
            match query.find(branch, &mut cx.sources, steps, Direction::Forward, &progress) {
                Ok(found) => hits.extend(found.map(|step| (step, query.to_string()))),
                Err(error) => {
                    let message = format!("The breakpoint on {query} failed at {error}");
                    self.pause();
                    return Err(message.into());
                }
            }
        }
        let Some((step, cause)) = hits.into_iter().min() else { return Ok(None) };
        self.seek_step(&mut cx.document, step);
        cx.notices.say(format!("Paused on {cause} in step {}.", grouped(cx.document.number())));
        Ok(Some(cx.notices.status.clone()))
    }

    pub(super) fn stop_undrawn(&mut self, document: &Document, fault: &Fault) -> SessionError {
        self.pause();
        let input =
            document.branch().spell_input(document.lanes().exec(document.cursor.exec).input);
        let step = grouped(document.step());
        SessionError::GameStopped(format!(
            "Stopped at step {step}, which cannot be drawn: {fault}. Its input: {input}. \
             Save the run to keep it."
        ))
    }

    pub fn stop_on_halt(&mut self, last_step: u64, halt: &Halt) -> SessionError {
        self.pause();
        let stopped = format!("Stopped at step {}.", grouped(last_step));
        let why = match halt {
            Halt::Fault { step, fault } if *step > last_step => {
                // The pilot would add presses to those that the failed step is waiting with.
                self.pilot_plays = false;
                format!("Step {} cannot run: {fault}", grouped(*step))
            }
            Halt::Fault { fault, .. } => format!("No step can follow: {fault}"),
            other => {
                return SessionError::GameStopped(format!(
                    "{stopped} No step can follow: {other}."
                ));
            }
        };
        SessionError::stopped(&format!("{stopped} {why}"), HOW_TO_REPEAT)
    }
}
