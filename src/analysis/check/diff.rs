//! Finds where two runs of one game diverge, and whether what they were given explains it.

use super::{
    divergence::{Divergence, DivergenceKind},
    fields::{Fields, StoredValues},
};
use crate::{
    engine::{MAX_AXES, MAX_SEATS, SeatInput, TickInput},
    history::{
        branch::Branch,
        job::{Cancelled, Progress},
        log::StateChange,
        replay::Halt,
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
    /// The last of those. Two captures may have none.
    pub last_shared_step: Option<u64>,
    pub divergence: Option<Divergence>,
    /// The differences up to the divergence, earliest first.
    pub causes: Vec<Cause>,
    has_capture: bool,
}

/// A difference in what the two runs were given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// `seed`, `config`, `state` or `input`.
    pub what: &'static str,
    pub step: u64,
    pub detail: String,
}

impl Diff {
    /// A sentence for each cause, or one that says that there is none.
    pub fn explanation(&self) -> Vec<String> {
        if self.causes.is_empty() && self.divergence.is_some() {
            let sentence = if self.has_capture {
                "No input that was captured differs up to there. A capture holds no seed or config."
            } else {
                "Seed, config and input are the same up to there, so the game has changed, or is \
                 not deterministic."
            };
            return vec![sentence.into()];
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
    Ok(Diff {
        steps,
        last_shared_step: shared_steps(branches, last).next_back(),
        divergence: divergence.transpose()?,
        causes: causes(runs, first_difference.unwrap_or(last)),
        has_capture: branches.iter().any(|branch| branch.info.is_captured),
    })
}

/// The steps up to `last` that neither run left out.
fn shared_steps(branches: [&Branch; 2], last: u64) -> impl DoubleEndedIterator<Item = u64> {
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
        let stored = self.branch.results.stored_tree(exec);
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
    let state = (0..=last).find_map(|step| {
        Some(Cause { what: "state", step, detail: state_change_difference(branches, step)? })
    });

    // Input seldom changes, and comparing it by name is slow.
    let mut previous = None;
    let input = shared_steps(branches, last).filter(|&step| step > 0).find_map(|step| {
        let inputs = rows(step).map(|row| &**row.input);
        (previous.replace(inputs) != Some(inputs)).then_some(())?;
        Some(Cause { what: "input", step, detail: input_difference(branches, inputs)? })
    });

    let mut causes: Vec<Cause> = [seed, config, state, input].into_iter().flatten().collect();
    causes.sort_by_key(|cause| cause.step);
    causes
}

/// A value that only one run sets, or a state that only one loads, just before `step`.
fn state_change_difference(branches: [&Branch; 2], step: u64) -> Option<String> {
    let changes = |side: usize| {
        let lanes = &branches[side].lanes;
        lanes.changes_before(lanes.exec_of(step))
    };
    ["A", "B"].into_iter().enumerate().find_map(|(side, name)| {
        Some(match changes(side).find(|&own| changes(1 - side).all(|other| other != own))? {
            StateChange::Set { path, value } => format!("only {name} sets {path} to {value}"),
            StateChange::Load(_) => format!("{name} loads a saved state that the other does not"),
        })
    })
}

/// Actions and axes are matched by name, since two builds or two captures may number them
/// differently. A capture's presses are left out, since they depend on what a rollback undid.
fn input_difference(branches: [&Branch; 2], inputs: [&TickInput; 2]) -> Option<String> {
    type Test = fn(&SeatInput, ActionIndex) -> bool;
    let tests: [(&str, Test); 3] = [
        ("pressed", SeatInput::pressed),
        ("released", SeatInput::released),
        ("held", SeatInput::held),
    ];
    let games @ [game_a, game_b] = branches.map(|branch| &*branch.info);
    let has_capture = game_a.is_captured || game_b.is_captured;
    let has_same_numbers =
        !has_capture && game_a.actions == game_b.actions && game_a.axes == game_b.axes;
    if has_same_numbers && inputs[0] == inputs[1] {
        return None;
    }
    let of_seats = (0..MAX_SEATS).find_map(|seat| {
        let sides = [0, 1].map(|side| (games[side], inputs[side].seat(seat)));
        let of_seat = if seat == 0 { String::new() } else { format!(" of seat {seat}") };
        for (word, test) in tests.into_iter().filter(|(word, _)| !has_capture || *word == "held") {
            for name in games.iter().flat_map(|game| &game.actions) {
                let [a, b] = sides.map(|(game, input)| {
                    game.slots().any(|it| test(input, it) && game.action_name(it) == name)
                });
                if a != b {
                    let side = if a { "A" } else { "B" };
                    return Some(format!("{name}{of_seat} is {word} only in {side}"));
                }
            }
        }
        if !has_same_numbers {
            let (name, [a, b]) = named_axis_difference(sides)?;
            return Some(format!("{name}{of_seat} is {a} in A and {b} in B"));
        }
        (0..MAX_AXES).find_map(|axis| {
            let [a, b] = sides.map(|(_, input)| input.axis(axis));
            (a != b).then(|| format!("axis {axis} of seat {seat} is {a} in A and {b} in B"))
        })
    });
    of_seats.or_else(|| has_same_numbers.then(|| "the presses come in another order".into()))
}

/// The name and both values of the first axis that differs.
fn named_axis_difference<'a>(
    sides: [(&'a GameInfo, &SeatInput); 2],
) -> Option<(&'a str, [f32; 2])> {
    sides.map(|(game, _)| &game.axes).into_iter().flatten().find_map(|AxisInfo { name, .. }| {
        let axes = sides.map(|(game, _)| game.axes.iter().find(|axis| axis.name == *name));
        let [a, b] = [0, 1].map(|side| {
            axes[side].map_or(0.0, |axis| axis.value_of(sides[side].1.axis(axis.number)))
        });
        // The run with the wider reach has rounded its values more.
        let one_level = axes.iter().flatten().map(|axis| axis.value_of(1)).fold(0.0, f32::max);
        ((a - b).abs() >= one_level * 0.99).then_some((name.as_str(), [a, b]))
    })
}
