//! One seat's queues of presses and releases, and the rules that fill and drain them.

use std::collections::VecDeque;

use crate::{
    action::{ActionSet, Edge, EdgeKind, index_of, indices_in},
    report::{EdgeId, IgnoreReason, Observer, Report},
    tick_input::SeatInput,
};

/// The masks hold one bit for each action.
#[derive(Clone, Debug, Default)]
pub(super) struct SeatBuffer {
    seat: u8,
    /// By action index. Presses and releases alternate in each.
    queues: Vec<VecDeque<(EdgeId, EdgeKind)>>,
    /// The action's queue is not empty.
    waiting: u64,
    /// Held at the last frame's end or pressed since, and not released since.
    down: u64,
    /// An accepted press has no release queued yet.
    unreleased: u64,
    /// A step took the press, and no step has taken the release yet.
    delivered: u64,
    /// Reused, so that a step allocates nothing.
    press_order: Vec<(EdgeId, u8)>,
}

impl SeatBuffer {
    pub fn new(seat: usize) -> Self {
        Self { seat: seat as u8, ..Self::default() }
    }

    pub fn read<A: ActionSet, E>(
        &mut self,
        edge: Edge<A>,
        next_id: &mut EdgeId,
        observer: &mut impl Observer<A, E>,
    ) {
        let bit = 1 << index_of(edge.action);
        let (was_down, unreleased) = (self.down & bit != 0, self.unreleased & bit != 0);
        match edge.kind {
            EdgeKind::Press if was_down => {
                observer.report(Report::Ignored { edge, reason: IgnoreReason::AlreadyDown });
            }
            EdgeKind::Press => {
                if unreleased {
                    self.queue(Edge { kind: EdgeKind::Release, ..edge }, true, next_id, observer);
                }
                self.down |= bit;
                self.queue(edge, false, next_id, observer);
            }
            EdgeKind::Release => {
                self.down &= !bit;
                if unreleased {
                    self.queue(edge, false, next_id, observer);
                } else {
                    observer.report(Report::Ignored { edge, reason: IgnoreReason::NoPress });
                }
            }
        }
    }

    /// Releases what is no longer held, so that a missed key-up cannot leave an action stuck.
    pub fn end_frame<A: ActionSet, E>(
        &mut self,
        held: u64,
        next_id: &mut EdgeId,
        observer: &mut impl Observer<A, E>,
    ) {
        for index in indices_in(self.unreleased & !held) {
            self.queue(self.edge(index, EdgeKind::Release), true, next_id, observer);
        }
        self.down = held;
    }

    /// Gives `step` at most one release and then one press of each action.
    pub fn take<A: ActionSet, E>(
        &mut self,
        step: u64,
        input: &mut SeatInput,
        observer: &mut impl Observer<A, E>,
    ) {
        input.released = 0;
        self.press_order.clear();
        for index in indices_in(self.waiting) {
            let bit = 1 << index;
            if let Some(id) = self.pop(index, EdgeKind::Release) {
                input.released |= bit;
                self.delivered &= !bit;
                let edge = self.edge(index, EdgeKind::Release);
                observer.report(Report::Taken { id, edge, step });
            }
            if let Some(id) = self.pop(index, EdgeKind::Press) {
                self.press_order.push((id, index));
                self.delivered |= bit;
                let edge = self.edge(index, EdgeKind::Press);
                observer.report(Report::Taken { id, edge, step });
            }
        }
        self.press_order.sort_unstable();
        input.presses.clear();
        input.presses.extend(self.press_order.iter().map(|&(_, index)| index));
    }

    pub fn clear<A: ActionSet, E>(&mut self, observer: &mut impl Observer<A, E>) {
        for index in indices_in(self.waiting) {
            while let Some((id, kind)) = self.queues[usize::from(index)].pop_front() {
                observer.report(Report::Cleared { id, edge: self.edge(index, kind) });
            }
        }
        self.waiting = 0;
        self.down = 0;
        // A press that was already delivered still needs its release.
        self.unreleased = self.delivered;
    }

    fn queue<A: ActionSet, E>(
        &mut self,
        edge: Edge<A>,
        implied: bool,
        next_id: &mut EdgeId,
        observer: &mut impl Observer<A, E>,
    ) {
        let (id, index) = (*next_id, index_of(edge.action));
        next_id.0 += 1;
        if self.queues.len() <= usize::from(index) {
            self.queues.resize_with(usize::from(index) + 1, VecDeque::new);
        }
        self.queues[usize::from(index)].push_back((id, edge.kind));
        self.waiting |= 1 << index;
        match edge.kind {
            EdgeKind::Press => self.unreleased |= 1 << index,
            EdgeKind::Release => self.unreleased &= !(1 << index),
        }
        observer.report(Report::Queued { id, edge, implied });
    }

    fn pop(&mut self, index: u8, kind: EdgeKind) -> Option<EdgeId> {
        let queue = &mut self.queues[usize::from(index)];
        let (id, _) = queue.pop_front_if(|(_, front)| *front == kind)?;
        if queue.is_empty() {
            self.waiting &= !(1 << index);
        }
        Some(id)
    }

    fn edge<A: ActionSet>(&self, index: u8, kind: EdgeKind) -> Edge<A> {
        Edge { seat: self.seat, action: A::ALL[usize::from(index)], kind }
    }
}
