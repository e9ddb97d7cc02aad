//! Finds where two runs of one game diverge, and whether their seed, config or input explains it.

use std::sync::Arc;

use super::{
    divergence::{Divergence, DivergenceKind},
    fields::{Fields, StoredValues, stored_tree},
};
use crate::{
    engine::{MAX_AXES, MAX_SEATS, SeatInput, TickInput},
    history::{
        branch::Branch,
        job::{Cancelled, Progress},
        log::Control,
        replay::Halt,
        rows::ExecRow,
        run::Run,
        source::{Sources, StateError},
    },
    sim::{
        config::changed_fields,
        host::{ActionIndex, AxisInfo, GameInfo, Host},
        tree::Value,
    },
    words::grouped,
};

const MAX_STEPS_TRIED: usize = 16;
const MAX_CHANGES_NAMED: usize = 4;

#[derive(Clone, Debug)]
pub struct Diff {
    /// The length of each run. Only the steps that both have are compared.
    pub steps: [u64; 2],
    pub divergence: Option<Divergence>,
    /// The differences up to the divergence, earliest first.
    pub causes: Vec<Cause>,
}

/// A difference in what the two runs were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// `seed`, `config` or `input`.
    pub what: &'static str,
    pub step: u64,
    pub detail: String,
}

impl Diff {
    /// A sentence for each cause, or one that says that there is none.
    pub fn explanation(&self) -> Vec<String> {
        if self.causes.is_empty() && self.divergence.is_some() {
            let reason = "the game has changed, or is not deterministic";
            return vec![format!("Seed, config and input are the same up to there, so {reason}.")];
        }
        let sentence = |(index, Cause { what, step, detail }): (usize, &Cause)| {
            let order = if index == 0 { "first" } else { "too" };
            format!("The {what} differs {order}, at step {}: {detail}.", grouped(*step))
        };
        self.causes.iter().enumerate().map(sentence).collect()
    }
}

/// Compares the current branches. If `hosts` has the game, fields come from the exact step.
pub fn diff(runs: [&Run; 2], hosts: &[Host], progress: &Progress) -> Result<Diff, Cancelled> {
    let branches = runs.map(Run::branch);
    let steps = branches.map(|branch| branch.lanes.steps());
    let last = steps[0].min(steps[1]);
    let differs = |&step: &u64| branches[0].hash_at(step) != branches[1].hash_at(step);
    let first_difference = shared_steps(branches, last).find(differs);
    let divergence = first_difference.map(|step| {
        let fields = fields_from(step, last, runs.map(|run| Side::new(run, hosts)), progress)?;
        let exec = branches[0].lanes.exec_of(step);
        Ok(Divergence { step, exec, kind: DivergenceKind::TwoRuns, fields })
    });
    let causes = causes(runs, first_difference.unwrap_or(last));
    Ok(Diff { steps, divergence: divergence.transpose()?, causes })
}

/// The steps up to `last` that neither run left out.
fn shared_steps(branches: [&Branch; 2], last: u64) -> impl Iterator<Item = u64> {
    (0..=last).filter(move |&step| branches.iter().all(|branch| branch.has_step(step)))
}

fn fields_from(
    step: u64,
    last: u64,
    mut sides: [Side<'_>; 2],
    progress: &Progress,
) -> Result<Fields, Cancelled> {
    let stored = sides.iter().flat_map(|side| side.stored_steps().filter(|&it| it > step));
    let mut candidates: Vec<u64> = stored.filter(|&it| it <= last).chain([step]).collect();
    candidates.sort_unstable();
    candidates.dedup();
    for candidate in candidates.into_iter().take(MAX_STEPS_TRIED) {
        let [a, b] = sides.each_mut().map(|side| side.tree(candidate, progress));
        let fields = a?.zip(b?).map(|(a, b)| Fields::of_trees(candidate, [a, b]));
        if let Some(fields) = fields.filter(|fields| !fields.list.is_empty()) {
            return Ok(fields);
        }
    }
    let [a, b] =
        sides.map(|side| StoredValues::recorded(side.branch, side.branch.lanes.exec_of(step)));
    Ok(Fields::of_stored_values(step, a, &b))
}

struct Side<'a> {
    branch: &'a Branch,
    /// This becomes `None` once it has failed to give a state.
    sources: Option<Sources>,
}

impl<'a> Side<'a> {
    fn new(run: &'a Run, hosts: &[Host]) -> Self {
        let (branch, no_keyframes) = (run.branch(), 0);
        Self { branch, sources: Some(Sources::new(hosts, run.seed, branch, no_keyframes)) }
    }

    fn stored_steps(&self) -> impl Iterator<Item = u64> {
        let Branch { lanes, results, .. } = self.branch;
        let on_line = results.trees.iter().filter(|(exec, _)| lanes.is_on_line(*exec));
        on_line.map(|(exec, _)| lanes.exec(*exec).step.into())
    }

    /// The state as it was recorded, if it is stored or can be replayed.
    fn tree(&mut self, step: u64, progress: &Progress) -> Result<Option<Value>, Cancelled> {
        let exec = self.branch.lanes.exec_of(step);
        let stored = stored_tree(self.branch, exec);
        let (None, Some(sources)) = (&stored, &mut self.sources) else { return Ok(stored) };
        match sources.of(self.branch).and_then(|source| source.tree(self.branch, step, progress)) {
            Ok(tree) => Ok(Some(tree)),
            Err(StateError::Halt(Halt::Cancelled)) => Err(Cancelled),
            Err(_) => {
                self.sources = None;
                Ok(None)
            }
        }
    }
}

fn causes(runs: [&Run; 2], last: u64) -> Vec<Cause> {
    let branches = runs.map(Run::branch);
    let rows = |step: u64| branches.map(|branch| branch.lanes.exec(branch.lanes.exec_of(step)));
    let configs = |step: u64| rows(step).map(|row| row.config as usize);

    let [a, b] = runs.map(|run| run.seed);
    let seed = (a != b).then(|| Cause { what: "seed", step: 0, detail: format!("{a} and {b}") });
    let mut reloads = (0..=last).filter(|&step| step == 0 || configs(step) != configs(step - 1));
    let config = reloads.find_map(|step| {
        let [a, b] = [0, 1].map(|side| &branches[side].lanes.configs[configs(step)[side]]);
        let changes = changed_fields(a, b).into_iter().take(MAX_CHANGES_NAMED);
        let named = changes.map(|(path, a, b)| format!("{path} is {a} in A and {b} in B"));
        Some(Cause { what: "config", step, detail: named.reduce(|all, it| all + ", " + &it)? })
    });
    let input = shared_steps(branches, last).filter(|&step| step > 0).find_map(|step| {
        let detail = if branches.iter().any(|branch| branch.info.is_captured) {
            captured_input_difference(branches, rows(step))?
        } else {
            let [a, b] = rows(step);
            (a.input != b.input).then(|| input_difference(branches[0], [a, b]))?
        };
        Some(Cause { what: "input", step, detail })
    });

    let mut causes: Vec<Cause> = [seed, config, input].into_iter().flatten().collect();
    causes.sort_by_key(|cause| cause.step);
    causes
}

/// Each capture numbers its actions and axes as it met them, so they are matched by name. Presses
/// are left out, since they depend on what a rollback undid.
fn captured_input_difference(
    branches: [&Branch; 2],
    rows: [ExecRow<&Arc<TickInput>>; 2],
) -> Option<String> {
    (0..MAX_SEATS).find_map(|seat| {
        let sides = [0, 1].map(|side| (&*branches[side].info, rows[side].input.seat(seat)));
        let is_held = |(info, input): (&GameInfo, &SeatInput), name: &str| {
            info.slots().any(|action| input.held(action) && info.action_name(action) == name)
        };
        let of_seat = if seat == 0 { String::new() } else { format!(" of seat {seat}") };
        for name in sides.iter().flat_map(|(info, _)| &info.actions) {
            let [a, b] = sides.map(|side| is_held(side, name));
            if a != b {
                return Some(format!(
                    "{name}{of_seat} is held only in {}",
                    if a { "A" } else { "B" }
                ));
            }
        }
        sides.iter().flat_map(|(info, _)| &info.axes).find_map(|AxisInfo { name, .. }| {
            let axes = sides.map(|(info, _)| info.axes.iter().find(|axis| axis.name == *name));
            let [a, b] = [0, 1].map(|side| {
                axes[side].map_or(0.0, |axis| axis.value_of(sides[side].1.axis(axis.number)))
            });
            // The run with the wider reach has rounded its values more.
            let one_level = axes.iter().flatten().map(|axis| axis.value_of(1)).fold(0.0, f32::max);
            ((a - b).abs() >= one_level * 0.99)
                .then(|| format!("{name}{of_seat} is {a} in A and {b} in B"))
        })
    })
}

fn input_difference(branch: &Branch, rows: [ExecRow<&Arc<TickInput>>; 2]) -> String {
    type Query = fn(&SeatInput, ActionIndex) -> bool;
    let queries: [(&str, Query); 3] = [
        ("pressed", SeatInput::pressed),
        ("released", SeatInput::released),
        ("held", SeatInput::held),
    ];
    for seat in 0..MAX_SEATS {
        let [a, b] = rows.map(|row| row.input.seat(seat));
        for (word, query) in queries {
            if let Some(action) = branch.info.slots().find(|&it| query(a, it) != query(b, it)) {
                let name = branch.control_name(Control { seat: seat as u8, action });
                let side = if query(a, action) { "A" } else { "B" };
                return format!("{name} is {word} only in {side}");
            }
        }
        if let Some(axis) = (0..MAX_AXES).find(|&axis| a.axis(axis) != b.axis(axis)) {
            let (a, b) = (a.axis(axis), b.axis(axis));
            return format!("axis {axis} of seat {seat} is {a} in A and {b} in B");
        }
    }
    "the presses come in another order".into()
}
