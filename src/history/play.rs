//! Makes new frames at the end of a branch.

use std::sync::Arc;

use super::{
    branch::Branch,
    job::Progress,
    log::{Control, Entry, Frame},
    replay::{Halt, Replayer},
    schedule::Schedule,
};
use crate::{
    engine::{EdgeKind, ReadEdge, indices_in},
    sim::host::Slot,
};

/// Who decides what seat 0 holds once a frame's own edges have been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hands {
    /// Nobody: what is down stays down.
    #[default]
    Still,
    /// A person who holds these actions.
    Holding(u64),
    Pilot,
}

#[derive(Clone, Debug, Default)]
pub struct NextFrame {
    pub dt_ns: u64,
    pub edges: Vec<ReadEdge<Slot>>,
    pub hands: Hands,
    /// Stops at this step, in the middle of the frame if need be.
    pub last_step: Option<u64>,
}

impl Replayer {
    pub fn play_frame(&mut self, branch: &mut Branch, next: NextFrame) -> Result<(), Halt> {
        let NextFrame { dt_ns, mut edges, hands, last_step } = next;
        let mut levels = branch.lanes.levels.clone();
        for read in edges.iter().filter(|read| read.swallowed.is_none()) {
            Control::of(read.edge).set_held(&mut levels, read.edge.kind == EdgeKind::Press);
        }

        let wanted = match hands {
            Hands::Still => levels[0].held,
            Hands::Holding(held) => held,
            Hands::Pilot => self.pilot(branch)?.unwrap_or(0),
        };
        for action in indices_in(wanted ^ levels[0].held).map(Slot) {
            let (control, down) = (Control::first_seat(action), wanted & action.bit() != 0);
            edges.push(control.edge(if down { EdgeKind::Press } else { EdgeKind::Release }));
            control.set_held(&mut levels, down);
        }

        let (due, alpha) = branch.lanes.next_frame(dt_ns);
        let room = last_step.map_or(u64::MAX, |last| last.saturating_sub(branch.lanes.steps()));
        let steps = u64::from(due.steps).min(room) as u32;
        let by_pilot = hands == Hands::Pilot;
        let frame = Frame { dt_ns, steps, dropped: due.dropped, alpha, by_pilot, edges, levels };
        branch.push(Entry::Frame(frame))?;
        self.catch_up(branch, &Progress::default())
    }

    /// Plays on until `last_step`.
    pub fn play_until(
        &mut self,
        branch: &mut Branch,
        last_step: u64,
        schedule: &Schedule,
        hands: Hands,
        progress: &Progress,
    ) -> Result<(), Halt> {
        while branch.lanes.steps() < last_step && !branch.lanes.covered {
            progress.report(branch.lanes.steps() as usize, last_step as usize)?;
            let dt_ns = schedule.frame_ns(branch.lanes.frame_count() as u64);
            let next = NextFrame { dt_ns, hands, last_step: Some(last_step), ..Default::default() };
            self.play_frame(branch, next)?;
        }
        Ok(())
    }

    /// The same frames as `old`, from the start, under `config` alone. With `pilot_again`, the pilot
    /// drives afresh wherever it drove before. A fault ends the new branch early and comes with it.
    pub fn replay_under(
        &mut self,
        old: &Branch,
        config: Arc<str>,
        pilot_again: bool,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        let mut branch = self.begin(config)?;
        for (done, entry) in old.log.iter().enumerate() {
            progress.report(done, old.log.len())?;
            let result = match entry {
                Entry::Config(_) => Ok(()),
                Entry::Frame(frame) if pilot_again && frame.by_pilot => {
                    let last_step = Some(branch.lanes.steps() + u64::from(frame.steps));
                    let (dt_ns, hands) = (frame.dt_ns, Hands::Pilot);
                    self.play_frame(
                        &mut branch,
                        NextFrame { dt_ns, hands, last_step, edges: vec![] },
                    )
                }
                _ => {
                    branch.push(entry.clone())?;
                    self.catch_up(&mut branch, &Progress::default())
                }
            };
            if let Err(halt) = result {
                return Ok((branch, Some(halt)));
            }
        }
        Ok((branch, None))
    }

    /// What the pilot would hold at the end of the branch, if the game has one.
    pub fn pilot(&mut self, branch: &Branch) -> Result<Option<u64>, Halt> {
        let state = self.state_at(&branch.lanes, branch.lanes.tip(), &Progress::default())?;
        state.pilot().map_err(Halt::at(branch.lanes.steps()))
    }
}
