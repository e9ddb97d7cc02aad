//! Makes new frames at the end of a branch.

use std::sync::Arc;

use tickscope_engine::{EdgeKind, MAX_SEATS, ReadEdge, indices_in};
use tickscope_format::{
    entry::{Control, Entry, Frame},
    game::ActionIndex,
    limits::Limit,
};

use crate::{
    branch::Branch,
    entries::Log,
    job::Progress,
    replay::{Halt, Replayer, Watch},
    schedule::Schedule,
};

/// Who decides what is held once a frame's own edges have been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputSource {
    /// Nobody: what is down stays down.
    #[default]
    Unchanged,
    /// People who hold these actions, seat by seat.
    Players([u64; MAX_SEATS]),
    /// The game's pilot, in seat 0.
    Pilot,
}

#[derive(Clone, Debug, Default)]
pub struct NextFrame {
    pub dt_ns: u64,
    pub edges: Vec<ReadEdge<ActionIndex>>,
    pub source: InputSource,
    /// Stops at this step, in the middle of the frame if need be.
    pub last_step: Option<u64>,
}

impl Replayer {
    pub fn play_frame(&mut self, branch: &mut Branch, next: NextFrame) -> Result<(), Halt> {
        let frame = self.plan_frame(branch, next)?;
        self.play_entry(branch, Entry::Frame(frame))
    }

    pub fn play_entry(&mut self, branch: &mut Branch, entry: Entry) -> Result<(), Halt> {
        self.play_long_entry(branch, entry, &Progress::default())
    }

    /// As `play_entry`, with progress. A frame that is too large to be saved is not added.
    pub fn play_long_entry(
        &mut self,
        branch: &mut Branch,
        entry: Entry,
        progress: &Progress,
    ) -> Result<(), Halt> {
        self.play_entry_watched(branch, entry, progress, &mut |_, _| {})
    }

    fn play_entry_watched(
        &mut self,
        branch: &mut Branch,
        entry: Entry,
        progress: &Progress,
        watch: &mut Watch<'_>,
    ) -> Result<(), Halt> {
        let (steps, entries_before) = (entry.steps(), branch.log.len());
        Limit::check_frame(steps.into(), branch.results.channels(), 0)?;
        branch.push(entry)?;
        if branch.log.len() == branch.lanes.start_entries() {
            // That entry has replaced step 0.
            branch.results.truncate(0);
        }
        self.catch_up_watched(branch, progress, watch)?;
        let checked = branch.results.check_last_frame(steps as usize);
        Ok(checked.inspect_err(|_| branch.truncate(entries_before))?)
    }

    /// The frame that would come next. Its axes stay where they were.
    pub fn plan_frame(&mut self, branch: &Branch, next: NextFrame) -> Result<Frame, Halt> {
        let NextFrame { dt_ns, mut edges, source, last_step } = next;
        let mut levels = branch.lanes.levels.clone();
        for read in edges.iter().filter(|read| read.swallowed.is_none()) {
            Control::of(read.edge).set_held(&mut levels, read.edge.kind == EdgeKind::Press);
        }

        let mut wanted = levels.map(|seat| seat.held);
        match source {
            InputSource::Unchanged => {}
            InputSource::Players(held) => wanted = held,
            InputSource::Pilot => wanted[0] = self.pilot(branch)?.unwrap_or(0),
        }
        for (seat, wanted) in (0..).zip(wanted) {
            for action in indices_in(wanted ^ levels[usize::from(seat)].held).map(ActionIndex) {
                let (control, down) = (Control { seat, action }, wanted & action.bit() != 0);
                edges.push(control.edge(if down { EdgeKind::Press } else { EdgeKind::Release }));
                control.set_held(&mut levels, down);
            }
        }

        let (due, alpha) = branch.lanes.next_frame(dt_ns);
        let room = last_step.map_or(u64::MAX, |last| last.saturating_sub(branch.lanes.steps()));
        let steps = u64::from(due.steps).min(room) as u32;
        let by_pilot = source == InputSource::Pilot;
        Ok(Frame { dt_ns, steps, dropped: due.dropped, alpha, by_pilot, edges, levels })
    }

    /// Plays on until `last_step`.
    pub fn play_until(
        &mut self,
        branch: &mut Branch,
        last_step: u64,
        schedule: &Schedule,
        source: InputSource,
        progress: &Progress,
    ) -> Result<(), Halt> {
        self.play_until_watched(branch, last_step, schedule, source, progress, &mut |_, _| {})
    }

    pub(crate) fn play_until_watched(
        &mut self,
        branch: &mut Branch,
        last_step: u64,
        schedule: &Schedule,
        source: InputSource,
        progress: &Progress,
        watch: &mut Watch<'_>,
    ) -> Result<(), Halt> {
        let unreported = Progress::default();
        while branch.lanes.steps() < last_step && !branch.lanes.is_game_paused {
            progress.report(branch.lanes.steps() as usize, last_step as usize)?;
            let dt_ns = schedule.frame_ns(branch.lanes.frame_count() as u64);
            let next =
                NextFrame { dt_ns, source, last_step: Some(last_step), ..Default::default() };
            let frame = Entry::Frame(self.plan_frame(branch, next)?);
            self.play_entry_watched(branch, frame, &unreported, watch)?;
        }
        Ok(())
    }

    /// Plays the frames of `log` from the start, under `config` alone. With `pilot_again`, the pilot
    /// drives afresh wherever it drove before. A fault ends the new branch early and comes with it.
    pub fn replay_under(
        &mut self,
        log: &Log,
        config: Arc<str>,
        pilot_again: bool,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        let entries = log.iter().filter(|entry| !matches!(entry, Entry::Config(_)));
        let branch = self.begin(config)?;
        self.play_log(branch, entries, log.len(), pilot_again, progress)
    }

    /// Appends about `count` entries to `branch`. A fault ends it early and is returned with it.
    pub fn play_log(
        &mut self,
        mut branch: Branch,
        entries: impl Iterator<Item = Entry>,
        count: usize,
        pilot_again: bool,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        for (done, entry) in entries.enumerate() {
            progress.report(done, count)?;
            let result = match entry {
                Entry::Frame(ref frame) if pilot_again && frame.by_pilot => {
                    let last_step = Some(branch.lanes.steps() + u64::from(frame.steps));
                    let (dt_ns, source) = (frame.dt_ns, InputSource::Pilot);
                    self.play_frame(
                        &mut branch,
                        NextFrame { dt_ns, source, last_step, edges: vec![] },
                    )
                }
                _ => self.play_entry(&mut branch, entry),
            };
            if let Err(halt) = result {
                // Without step 0 there is no branch to return.
                if branch.results.len() == 0 {
                    return Err(halt);
                }
                return Ok((branch, Some(halt)));
            }
        }
        Ok((branch, None))
    }

    /// What the pilot would hold at the end of the branch, if the game has one.
    pub fn pilot(&mut self, branch: &Branch) -> Result<Option<u64>, Halt> {
        let (lanes, tip) = (&branch.lanes, branch.lanes.tip());
        let state = match self.cached(lanes, tip) {
            Some(state) => state,
            None => self.state_at(lanes, tip, &Progress::default())?,
        };
        state.pilot().map_err(Halt::at(branch.lanes.steps()))
    }
}
