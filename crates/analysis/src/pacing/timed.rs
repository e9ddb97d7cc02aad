//! A run's input with timestamps, independent of the frames that read it.

use std::sync::Arc;

use tickscope_format::{
    clock::ClockChoice,
    entry::{CaptureEntry, Entry, Frame},
};
use tickscope_run::{
    branch::Branch, job::Progress, lanes::Lanes, replay::Halt, schedule::Schedule,
};

/// The settings that all schedules share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub clock: ClockChoice,
    /// The time that one step takes to compute. A frame lasts at least as long as the previous
    /// frame's steps took, which is how a stall turns into a spiral.
    pub step_cost_ns: u64,
}

/// When the edges of a frame happened. An entry has no exact time, so this takes the middle of the
/// frame. It rounds up, so that under the same schedule the same frame reads them.
pub fn time_of_edges(lanes: &Lanes, frame: usize) -> u64 {
    let (start, end) = (lanes.frames.at(frame - 1).end_ns, lanes.frames.at(frame).end_ns);
    start + (end - start).div_ceil(2)
}

/// The frames that read input and the entries between frames, each with its time in nanoseconds.
pub struct TimedInput {
    /// What step 0 depends on, which must come before the clock.
    start: Vec<Entry>,
    timed: Vec<(u64, Entry)>,
}

impl TimedInput {
    /// `None` if the branch has steps that bypassed the input queues, because those have no time.
    pub fn of(branch: &Branch) -> Option<Self> {
        let (mut timed, mut frames, mut levels) = (Vec::new(), 0, Arc::default());
        let mut entries = branch.log.iter();
        let start = entries.by_ref().take(branch.lanes.start_entries()).collect();
        for entry in entries {
            match &entry {
                Entry::Step(_) => return None,
                // A capture's rollback replaces input, and nobody pressed anything for that.
                Entry::Rewind { .. } | Entry::Capture(CaptureEntry::Start { .. })
                    if branch.info.has_reported_steps =>
                {
                    return None;
                }
                Entry::Clock(_) => {}
                Entry::Frame(frame) => {
                    frames += 1;
                    if !frame.edges.is_empty() || frame.levels != levels {
                        timed.push((time_of_edges(&branch.lanes, frames), entry.clone()));
                        levels = frame.levels.clone();
                    }
                }
                _ => timed.push((branch.lanes.frames.at(frames).end_ns, entry.clone())),
            }
        }
        Some(Self { start, timed })
    }

    /// Writes the entries of an empty branch. Only the clock and the driver run.
    pub fn play(
        &self,
        branch: &mut Branch,
        schedule: &Schedule,
        conditions: Conditions,
        rate_length_ns: u64,
        progress: &Progress,
    ) -> Result<(), Halt> {
        let (length_ns, max_frames) = match schedule.capture() {
            Some(capture) => (capture.length_ns(), capture.frames_ns.len() as u64),
            None => (rate_length_ns, u64::MAX),
        };
        self.start.iter().try_for_each(|entry| branch.push(entry.clone()))?;
        if conditions.clock != ClockChoice::default() {
            branch.push(Entry::Clock(conditions.clock))?;
        }

        let mut input = self.timed.iter().peekable();
        let (mut now_ns, mut busy_ns) = (0_u64, 0);
        for number in 0..max_frames {
            let dt_ns = schedule.frame_ns(number).max(busy_ns);
            if now_ns >= length_ns && dt_ns > 0 {
                break;
            }
            progress.check()?;
            let is_frame = |entry: &Entry| matches!(entry, Entry::Frame(_));
            while let Some((_, entry)) = input.next_if(|(at, it)| *at <= now_ns && !is_frame(it)) {
                branch.push(entry.clone())?;
            }
            now_ns = now_ns.saturating_add(dt_ns);
            let (mut edges, mut levels) = (Vec::new(), branch.lanes.levels.clone());
            while let Some((_, Entry::Frame(read))) =
                input.next_if(|(at, it)| *at <= now_ns && is_frame(it))
            {
                edges.extend_from_slice(&read.edges);
                levels = read.levels.clone();
            }
            let (due, alpha) = branch.lanes.next_frame(dt_ns);
            let (steps, dropped) = (due.steps, due.dropped);
            let frame = Frame { dt_ns, steps, dropped, alpha, by_pilot: false, edges, levels };
            branch.push(Entry::Frame(frame))?;
            busy_ns = conditions.step_cost_ns.saturating_mul(steps.into());
        }
        Ok(())
    }
}
