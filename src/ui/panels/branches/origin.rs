//! Where each branch parts from the earlier ones, and why. A run stores no parents, so this reads
//! them from what the branches share.

use std::cmp::Reverse;

use tickscope_format::{
    entry::{Control, StateChange},
    words::abridged,
};
use tickscope_run::{branch::Branch, run::NamedBranch};

use crate::session::SessionContext;

#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The index of the earlier branch that it has most in common with.
    pub parent: usize,
    /// The number of the last step that both have alike, or of the first if they have none.
    pub fork: u64,
    pub change: String,
}

impl Origin {
    /// `None` for the first branch.
    pub fn of(cx: &SessionContext, index: usize) -> Option<Self> {
        let branches = &cx.document.run.branches;
        let own = &branches[index];
        let shared = Vec::from_iter(
            branches[..index].iter().map(|it| shared_steps(&it.branch, &own.branch)),
        );
        let most = *shared.iter().max()?;
        let nearest = (0..index).filter(|&it| shared[it] == most);
        // Another config leaves no step in common with any. The name then tells what it was made from.
        let parent = nearest.min_by_key(|&it| {
            let configs = [&branches[it], own].map(|it| &it.branch.lanes.configs[0]);
            let count = cx.config_changes(configs[0], configs[1]).len();
            let is_named_after =
                count > 0 && own.name.starts_with(&cx.describe_change(configs[0], configs[1]));
            (Reverse(is_named_after), count)
        })?;
        let fork = own.branch.lanes.number_of(most.saturating_sub(1));
        Some(Self { parent, fork, change: describe(cx, &branches[parent], own, most) })
    }
}

/// How many steps from the start have the same input and states in both, with step 0.
fn shared_steps(a: &Branch, b: &Branch) -> u64 {
    // A state's id also covers steps that a rewind undid, which only one of them may have.
    let compares_states = a.lanes.is_straight() && b.lanes.is_straight();
    let is_shared = |step| match compares_states {
        true => a.state_id(a.lanes.exec_of(step)) == b.state_id(b.lanes.exec_of(step)),
        false => a.lanes.lineage_of(step) == b.lanes.lineage_of(step),
    };
    let (mut low, mut high) = (0, a.lanes.steps().min(b.lanes.steps()) + 1);
    while low < high {
        let middle = low.midpoint(high);
        if is_shared(middle) { low = middle + 1 } else { high = middle }
    }
    low
}

/// What is other in `step`, the first that the two do not share.
fn describe(cx: &SessionContext, parent: &NamedBranch, own: &NamedBranch, step: u64) -> String {
    let (old, new) = (&parent.branch, &own.branch);
    match [old, new].map(|it| step <= it.lanes.steps()) {
        _ if step > 0 && (parent.is_dropped() || own.is_dropped()) => {
            return "the same config".into();
        }
        [false, false] => return "no change".into(),
        [true, false] => return "ends there".into(),
        [false, true] => return "plays on".into(),
        [true, true] => {}
    }
    let [old_exec, new_exec] = [old, new].map(|it| it.lanes.exec_of(step));
    let (was, is) = (old.lanes.exec(old_exec), new.lanes.exec(new_exec));
    let configs = [&old.lanes.configs[was.config as usize], &new.lanes.configs[is.config as usize]];
    if !cx.config_changes(configs[0], configs[1]).is_empty() {
        return cx.describe_change(configs[0], configs[1]);
    }
    let is_new = |change: &&StateChange| old.lanes.changes_before(old_exec).all(|it| it != *change);
    match new.lanes.changes_before(new_exec).find(is_new) {
        Some(StateChange::Set { path, value }) => return abridged(&format!("{path} = {value}")),
        Some(StateChange::Load(_)) => return "a loaded state".into(),
        Some(StateChange::Input(_)) | None => {}
    }
    let seats = (0..).zip(was.input.seats.iter().zip(&is.input.seats));
    let mut controls = seats.flat_map(|(seat, inputs)| {
        new.info.slots().filter_map(move |action| {
            let [was, is] = [inputs.0, inputs.1]
                .map(|it| (it.pressed(action), it.released(action), it.held(action)));
            (was != is).then_some(Control { seat, action })
        })
    });
    match controls.next() {
        Some(control) => format!("other input of {}", new.control_name(control)),
        None if was.lineage == is.lineage => "same input, other states".into(),
        None if step == 0 => "the same config".into(),
        None => "other input".into(),
    }
}
