//! Verifies a capture, which cannot be replayed, by the steps that its game ran twice.

use std::collections::HashMap;

use tickscope_format::{exec::Exec, tree::Value, words::counted};
use tickscope_run::{
    branch::Branch,
    job::{Cancelled, Progress},
    run::Run,
    source::{Sources, StateSource},
};

use super::{
    causes::exact_input_difference,
    causes::is_predicted,
    divergence::{Divergence, DivergenceKind},
    fields::Fields,
    leniency::Leniency,
    verify::Verification,
};

pub const NOTHING_RAN_TWICE: &str = "a captured run cannot be replayed, and no step of it ran twice \
                                     from one state and input, so there is nothing to verify";
/// A step is compared with at most this many of its earlier runs.
const MAX_RUNS_TRIED: usize = 16;

/// Finds a step that ran twice from one state and input, with two results. `steps` counts those
/// that ran again and agreed.
pub fn verify_rollbacks(
    run: &Run,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Verification, Cancelled> {
    let (mut steps, mut unread) = (0, 0);
    for (index, named) in run.whole_branches() {
        let branch = &named.branch;
        let mut states = States { branch, leniency, sources: Sources::new(&[], 0, branch, 0) };
        let mut earlier_runs: HashMap<[u64; 2], Vec<Exec>> = HashMap::new();
        let execs = if branch.lanes.is_straight() { 0 } else { branch.results.len() };
        for exec in (0..execs).map(Exec::at).filter(|&exec| branch.lanes.exec(exec).step > 0) {
            progress.report(exec.index(), execs)?;
            let (parent, step) = (branch.lanes.exec(exec).parent, branch.lanes.number_at(exec));
            let from = branch.lanes.number_at(parent);
            let runs = earlier_runs.entry([from, step]).or_default();
            let recent = runs.iter().rev().take(MAX_RUNS_TRIED);
            let twin = recent.copied().find(|&first| states.began_alike([first, exec]));
            runs.push(exec);
            match twin.map(|first| states.compare([first, exec])) {
                None => {}
                Some(Compared::Same) => steps += 1,
                Some(Compared::Unread) => unread += 1,
                Some(Compared::Differ(fields)) => {
                    let kind = DivergenceKind::RolledBack { from, has_input: has_input(branch) };
                    let divergence =
                        Divergence { step, exec, kind, fields: Fields { step, ..fields } };
                    return Ok(Verification {
                        steps,
                        failure: Some((index, divergence)),
                        caveat: None,
                    });
                }
            }
        }
    }
    let caveat = (unread > 0)
        .then(|| format!("Not checked: {} with no stored state.", counted(unread, "step")));
    Ok(Verification { steps, failure: None, caveat })
}

enum Compared {
    Same,
    Differ(Fields),
    Unread,
}

struct States<'a> {
    branch: &'a Branch,
    leniency: &'a Leniency,
    sources: Sources,
}

impl States<'_> {
    fn began_alike(&mut self, execs: [Exec; 2]) -> bool {
        let branch = self.branch;
        let [a, b] = execs.map(|exec| branch.lanes.exec(exec));
        // With no input in the log, a wrong prediction of it would pass for a fault.
        let is_input_known = has_input(branch) || !execs.iter().any(|&it| is_predicted(branch, it));
        // Steps that were left out may have had other input.
        let follow_directly = branch.lanes.gap_before(execs[0]) == 0;
        is_input_known
            && follow_directly
            && a.config == b.config
            && a.input == b.input
            && exact_input_difference([branch; 2], execs).is_none()
            && matches!(self.compare([a.parent, b.parent]), Compared::Same)
    }

    fn compare(&mut self, execs: [Exec; 2]) -> Compared {
        if self.branch.results.hash(execs[0]) == self.branch.results.hash(execs[1]) {
            return Compared::Same;
        }
        let [Some(a), Some(b)] = execs.map(|exec| self.tree(exec)) else { return Compared::Unread };
        let trees = [a, b];
        match self.leniency.differences(&trees) {
            found if found.is_empty() => Compared::Same,
            found => Compared::Differ(Fields::of_differences(0, found, trees)),
        }
    }

    fn tree(&mut self, exec: Exec) -> Option<Value> {
        self.sources.state(self.branch, exec, &Progress::default()).ok()?.tree().ok()
    }
}

fn has_input(Branch { info, .. }: &Branch) -> bool {
    !info.actions.is_empty() || !info.axes.is_empty()
}
