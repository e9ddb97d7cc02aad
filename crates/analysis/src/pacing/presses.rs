//! Follows each edge of the original into a trial, to check that all arrive, and in order.

use tickscope_engine::{EdgeKind, MAX_SEATS};
use tickscope_format::{
    entry::Control,
    exec::Exec,
    words::{counted, grouped},
};
use tickscope_run::{
    branch::Branch,
    rows::{EdgeOutcome, EdgeRow},
};

use super::timed::time_of_edges;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Presses {
    /// Presses that a step took.
    pub arrived: u64,
    /// Presses that a pause or a resume removed from the queue, as intended.
    pub cleared: u64,
    /// Presses that were still in the queue at the end.
    pub waiting: u64,
    /// Presses and releases that no step received in the right order, and that were not cleared.
    pub lost: u64,
    /// The presses that landed on another step than in the original, in the order they landed.
    pub moved: Vec<Moved>,
    /// The presses that a step took before an earlier press of another action.
    pub overtakes: Vec<Overtake>,
    /// From the key going down to the end of the frame whose step took it.
    pub longest_wait_ns: u64,
    total_wait_ns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moved {
    pub control: Control,
    pub from_step: u64,
    pub to_step: u64,
}

/// Each action has its own queue, so a press can pass one that waits in another queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overtake {
    /// The press that was read later and taken sooner.
    pub passing: TakenPress,
    pub passed: TakenPress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TakenPress {
    pub control: Control,
    pub exec: Exec,
}

impl Overtake {
    pub fn describe(&self, trial: &Branch) -> String {
        let [passing, passed] = [self.passing, self.passed].map(|press| {
            let step = grouped(trial.lanes.exec(press.exec).step);
            format!("{} (step {step})", trial.control_name(press.control))
        });
        format!("a press of {passing} overtook an earlier press of {passed}")
    }
}

impl Presses {
    pub(super) fn follow(original: &Branch, trial: &Branch) -> Self {
        let mut presses = Self { overtakes: overtakes(trial), ..Self::default() };
        for &control in original.lanes.edges.keys() {
            presses.follow_control(control, original, trial);
        }
        presses.moved.sort_by_key(|moved| moved.to_step);
        presses
    }

    pub fn mean_wait_ns(&self) -> u64 {
        self.total_wait_ns / self.arrived.max(1)
    }

    /// `57 arrived`, followed by the other counts that are not zero.
    pub fn summary(&self) -> String {
        if self.arrived + self.cleared + self.waiting + self.lost == 0 {
            return "none".into();
        }
        let mut text = format!("{} arrived", grouped(self.arrived));
        for (count, outcome) in [(self.cleared, "cleared"), (self.waiting, "still waiting")] {
            if count > 0 {
                text += &format!(", {} {outcome}", grouped(count));
            }
        }
        if self.lost > 0 {
            text += &format!(", {} lost", counted(self.lost, "edge"));
        }
        text
    }

    fn follow_control(&mut self, control: Control, original: &Branch, trial: &Branch) {
        let mut in_trial = edges_read(trial, control);
        let last_start_ns =
            trial.lanes.frames.at(trial.lanes.frame_count().saturating_sub(1)).end_ns;
        let (mut last_taken, mut was_cleared) = ((Exec::START, true), false);
        for sent in edges_read(original, control) {
            let sent_ns = time_of_edges(&original.lanes, sent.frame as usize);
            let Some(read) = in_trial.next() else {
                // A trial may end before it reads the last edges, or delay them behind a pause.
                let was_due = sent_ns <= last_start_ns && trial.lanes.marks.is_empty();
                self.lost += u64::from(was_due);
                continue;
            };
            let is_press = sent.kind == EdgeKind::Press;
            match read.outcome {
                EdgeOutcome::Taken(exec) => {
                    // Within a step, a release comes before a press.
                    let is_in_turn = read.kind == sent.kind && (exec, is_press) > last_taken;
                    last_taken = (exec, is_press);
                    if !is_in_turn || !step_saw(trial, exec, control, sent.kind) {
                        self.lost += 1;
                    } else if is_press {
                        self.note_arrival(trial, exec, sent_ns);
                        self.moved.extend(moved(control, original, sent, trial, exec));
                    }
                }
                EdgeOutcome::Cleared { .. } => self.cleared += u64::from(is_press),
                EdgeOutcome::Waiting => self.waiting += u64::from(is_press),
                EdgeOutcome::Ignored(_)
                    if was_cleared || matches!(sent.outcome, EdgeOutcome::Ignored(_)) => {}
                EdgeOutcome::Ignored(_) => self.lost += 1,
            }
            if !matches!(read.outcome, EdgeOutcome::Ignored(_)) {
                was_cleared = matches!(read.outcome, EdgeOutcome::Cleared { .. });
            }
        }
    }

    fn note_arrival(&mut self, trial: &Branch, exec: Exec, sent_ns: u64) {
        let taken_ns = trial.lanes.frames.at(trial.lanes.exec(exec).frame as usize).end_ns;
        let wait_ns = taken_ns.saturating_sub(sent_ns);
        self.arrived += 1;
        self.total_wait_ns = self.total_wait_ns.saturating_add(wait_ns);
        self.longest_wait_ns = self.longest_wait_ns.max(wait_ns);
    }
}

/// Seats are judged apart, because a frame does not say in which order two players pressed.
fn overtakes(trial: &Branch) -> Vec<Overtake> {
    let mut presses = Vec::new();
    for &control in trial.lanes.edges.keys() {
        for edge in edges_read(trial, control) {
            if let (EdgeKind::Press, EdgeOutcome::Taken(exec)) = (edge.kind, edge.outcome) {
                presses.push(((edge.frame, edge.place), TakenPress { control, exec }));
            }
        }
    }
    presses.sort_by_key(|&(read_at, _)| read_at);

    let (mut overtakes, mut taken_last) = (Vec::new(), [None::<TakenPress>; MAX_SEATS]);
    for (_, press) in presses {
        match &mut taken_last[usize::from(press.control.seat)] {
            &mut Some(passed) if press.exec < passed.exec => {
                overtakes.push(Overtake { passing: press, passed });
            }
            last => *last = Some(press),
        }
    }
    overtakes.sort_by_key(|overtake| overtake.passing.exec);
    overtakes
}

/// The edges that frames read. Releases that the driver supplied are left out, so that two plays of
/// one input have matching lists.
fn edges_read(branch: &Branch, control: Control) -> impl Iterator<Item = &EdgeRow> {
    let lane = branch.lanes.edges.get(&control);
    lane.into_iter().flat_map(|lane| lane.iter()).filter(|edge| !edge.implied)
}

/// Checks the step's own input, independently of what the driver reported.
fn step_saw(branch: &Branch, exec: Exec, control: Control, kind: EdgeKind) -> bool {
    let seat = branch.lanes.exec(exec).input.seat(control.seat.into());
    match kind {
        EdgeKind::Press => seat.pressed(control.action),
        EdgeKind::Release => seat.released(control.action),
    }
}

fn moved(
    control: Control,
    original: &Branch,
    sent: &EdgeRow,
    trial: &Branch,
    exec: Exec,
) -> Option<Moved> {
    let EdgeOutcome::Taken(first) = sent.outcome else { return None };
    let (from_step, to_step) =
        (original.lanes.exec(first).step.into(), trial.lanes.exec(exec).step.into());
    (from_step != to_step).then_some(Moved { control, from_step, to_step })
}
