//! Finds where two runs of one game diverge, and when each field first differs.

use std::ops::ControlFlow;

use tickscope_format::{
    tree::{Pattern, Value},
    words::{counted, grouped},
};
use tickscope_run::{
    branch::Branch,
    host::Host,
    job::{Cancelled, Progress},
    replay::{CONTINUE, Halt},
    run::Run,
    source::{Sources, StateError, StateSource, TreeCursor},
    stored::StoredTrees,
};

use super::{
    causes::{Cause, causes, differing_outputs, is_predicted},
    divergence::{Divergence, DivergenceKind},
    fields::{Fields, StoredValues},
    first_steps::{FirstSteps, HowItDiffers},
    leniency::Leniency,
};
use crate::difference::{differing_steps, shared_steps};

const MAX_STEPS_TRIED: usize = 16;
/// No rollback reaches this far, so predictions that differ for longer have really diverged.
const MAX_WRONG_PREDICTIONS: u64 = 120;

/// Steps are given by their numbers.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// The last step of each run. Only the steps that both have are compared.
    pub steps: [u64; 2],
    /// The first and last of those. Two captures may have none.
    pub shared: Option<[u64; 2]>,
    /// How many steps after step 0 were the same, before any divergence.
    pub steps_checked: u64,
    /// Steps that differ, but that one run only predicted.
    pub wrong_predictions: u64,
    /// Steps whose hashes differ, and whose states could not be read to see if that may pass.
    pub unread: u64,
    pub divergence: Option<Divergence>,
    pub first_steps: FirstSteps,
    /// The differences up to the divergence, earliest first.
    pub causes: Vec<Cause>,
    /// Events and log lines that differ while the states are still the same.
    pub outputs: Vec<Cause>,
    /// How many steps only A has, and only B.
    pub unshared: [u64; 2],
    has_capture: bool,
}

impl Diff {
    pub fn headline(&self) -> String {
        let [first, last] = self.shared.unwrap_or_default();
        let is_unbroken = self.steps_checked == last - first.max(1).min(last) + 1 || last == 0;
        match &self.divergence {
            Some(divergence) => divergence.headline(),
            None if first == 0 && is_unbroken => {
                format!("The states are the same up to step {}", grouped(last))
            }
            None => format!(
                "The states are the same in the {} that could be compared, from step {} to {}",
                counted(self.steps_checked + u64::from(first == 0), "step"),
                grouped(first),
                grouped(last)
            ),
        }
    }

    /// A sentence for each cause or one that says that there is none, and for what was passed over.
    pub fn explanation(&self) -> Vec<String> {
        let sentence = |(index, Cause { what, step, detail }): (usize, &Cause)| {
            let order = if index == 0 { "first" } else { "too" };
            format!("The {what} differs {order}, at step {}: {detail}.", grouped(*step))
        };
        let mut sentences: Vec<String> = self.causes.iter().enumerate().map(sentence).collect();
        if let Some(divergence) = &self.divergence {
            let mut there =
                self.first_steps.list.iter().filter(|it| it.step == divergence.step).peekable();
            let sentence = match there.peek().map(|it| it.how) {
                Some(HowItDiffers::Order) if there.all(|it| it.how == HowItDiffers::Order) => {
                    "Only the order of a list differs there, as that of a HashSet may. Sort it, or ignore it."
                }
                _ if !self.causes.is_empty() => "",
                _ if self.has_capture => {
                    "No input that was captured differs up to there. A capture holds no seed or config."
                }
                _ => {
                    "Seed, config and input are the same up to there, so the game has changed, or is \
                     not deterministic."
                }
            };
            sentences.extend((!sentence.is_empty()).then(|| sentence.into()));
        }
        sentences.extend(self.outputs.iter().map(|Cause { what, step, detail }| {
            format!("The same states have other {what} at step {}: {detail}.", grouped(*step))
        }));
        for (name, count) in ["A", "B"].into_iter().zip(self.unshared).filter(|it| it.1 > 0) {
            sentences
                .push(format!("Not compared: {} that only {name} has.", counted(count, "step")));
        }
        if self.wrong_predictions > 0 {
            let steps = counted(self.wrong_predictions, "step");
            sentences.push(format!("Passed over: {steps} that one run only predicted."));
        }
        if self.unread > 0 {
            let steps = counted(self.unread, "step");
            sentences.push(format!(
                "Not compared: {steps} whose hashes differ and whose states are not stored."
            ));
        }
        sentences
    }
}

/// Compares the current branches. If `hosts` has the game, fields come from the exact step.
pub fn diff(
    runs: [&Run; 2],
    hosts: &[Host],
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Diff, Cancelled> {
    let branches @ [a, b] = runs.map(Run::branch);
    let has_capture = a.info.has_reported_steps || b.info.has_reported_steps;
    let mut diff =
        Diff { steps: branches.map(|it| it.lanes.last_number()), has_capture, ..Diff::default() };
    let mut sides = runs.map(|run| Side::new(run, hosts));
    let (mut in_one_run, mut passed_over, mut wrong_in_a_row) = (None, Vec::new(), (0, 0));
    for steps in differing_steps(branches, 0..=u64::MAX) {
        progress.report(steps[0] as usize, a.lanes.steps() as usize)?;
        let execs = [0, 1].map(|side| branches[side].lanes.exec_of(steps[side]));
        let step = a.lanes.number_at(execs[0]);
        let diverges =
            |fields| Divergence { step, exec: execs[0], kind: DivergenceKind::TwoRuns, fields };
        if !go_to(&mut sides, steps, progress)? {
            if !leniency.is_strict() {
                diff.unread += 1;
                passed_over.push(step);
                continue;
            }
            if diff.divergence.is_none() {
                let fields = later_fields(&mut sides, steps, progress)?;
                fields.list.iter().for_each(|it| {
                    diff.first_steps.note(it.path.clone(), fields.step, HowItDiffers::Value)
                });
                diff.divergence = Some(diverges(fields));
            }
            break;
        }
        let trees = sides.each_ref().map(Side::tree);
        let found = match diff.divergence.is_some() && !diff.first_steps.is_full() {
            true => leniency.differences_where(trees, &mut diff.first_steps.news_in(trees)),
            false => leniency.differences_where(trees, &mut |_, _| true),
        };
        if found.is_empty() {
            // A game's hash also covers types, and what its view leaves out.
            let has_types = branches.iter().all(|it| !it.info.has_undeclared_fields);
            if has_types && leniency.is_strict() && diff.divergence.is_none() {
                diff.divergence = Some(diverges(later_fields(&mut sides, steps, progress)?));
            }
            continue;
        }
        if diff.divergence.is_none() && (0..2).any(|side| is_predicted(branches[side], execs[side]))
        {
            let (count, last) = wrong_in_a_row;
            let follows = shared_steps(branches, last..=step).nth(2).is_none();
            wrong_in_a_row = (if follows { count + 1 } else { 1 }, step);
            if wrong_in_a_row.0 <= MAX_WRONG_PREDICTIONS {
                diff.wrong_predictions += 1;
                passed_over.push(step);
                continue;
            }
        }
        let [a, b] = &mut sides;
        let (trees, mut scans) =
            ([a.cursor.tree(), b.cursor.tree()], [&mut a.states, &mut b.states]);
        let ever_has = |side: usize, pattern: &Pattern| scans[side].ever_has(pattern, progress);
        let shared = diff.first_steps.add(step, trees, &found, ever_has)?;
        let fields = |list| Fields::of_differences(step, list, trees.map(Value::clone));
        if shared.is_empty() {
            in_one_run.get_or_insert_with(|| diverges(fields(found)));
        } else if diff.divergence.is_none() {
            diff.divergence = Some(diverges(fields(shared)));
        } else if diff.first_steps.is_full() {
            break;
        }
    }
    diff.divergence = diff.divergence.take().or(in_one_run);

    let end = diff.divergence.as_ref().map(|it| it.step);
    diff.unshared =
        branches.map(|it| (0..=it.lanes.steps()).filter(|&step| it.has_step(step)).count() as u64);
    for [step, _] in shared_steps(branches, 0..=u64::MAX) {
        diff.unshared = diff.unshared.map(|count| count - 1);
        let number = a.lanes.number_of(step);
        if passed_over.binary_search(&number).is_err() {
            diff.shared = Some([diff.shared.map_or(number, |[first, _]| first), number]);
            diff.steps_checked += u64::from(number > 0 && end.is_none_or(|end| number < end));
        }
    }
    diff.causes = causes(runs, end.unwrap_or(u64::MAX));
    diff.outputs = differing_outputs(branches, end.unwrap_or(u64::MAX), &passed_over);
    Ok(diff)
}

/// Whether both sides have a tree at their step.
fn go_to(
    [a, b]: &mut [Side<'_>; 2],
    steps: [u64; 2],
    progress: &Progress,
) -> Result<bool, Cancelled> {
    Ok(a.go_to(steps[0], progress)? & b.go_to(steps[1], progress)?)
}

/// For steps whose own states name no field: the fields of the next stored states that do, or else
/// the channels and timers.
fn later_fields(
    sides: &mut [Side<'_>; 2],
    steps: [u64; 2],
    progress: &Progress,
) -> Result<Fields, Cancelled> {
    let branches = sides.each_ref().map(|side| side.states.branch);
    let number = branches[0].lanes.number_of(steps[0]);
    let mut later: Vec<u64> =
        sides.iter().flat_map(Side::stored_numbers).filter(|&it| it > number).collect();
    later.sort_unstable();
    later.dedup();
    for number in later.into_iter().take(MAX_STEPS_TRIED) {
        let Some(steps) = shared_steps(branches, number..=number).next() else { continue };
        let trees = go_to(sides, steps, progress)?.then(|| sides.each_ref().map(Side::tree));
        let fields = trees.map(|trees| Fields::of_trees(number, trees.map(Value::clone)));
        if let Some(fields) = fields.filter(|fields| !fields.list.is_empty()) {
            return Ok(fields);
        }
    }
    let [a, b] = [0, 1].map(|side| {
        StoredValues::recorded(branches[side], branches[side].lanes.exec_of(steps[side]))
    });
    Ok(Fields::of_stored_values(number, a, &b))
}

struct Side<'a> {
    cursor: TreeCursor,
    states: States<'a>,
}

struct States<'a> {
    branch: &'a Branch,
    stored: Sources,
    /// This becomes `None` once it has failed to give a state.
    replayed: Option<Sources>,
}

impl<'a> Side<'a> {
    fn new(run: &'a Run, hosts: &[Host]) -> Self {
        let (branch, no_keyframes) = (run.branch(), 0);
        let sources = |hosts| Sources::new(hosts, run.seed, branch, no_keyframes);
        let states = States { branch, stored: sources(&[]), replayed: Some(sources(hosts)) };
        Self { cursor: TreeCursor::default(), states }
    }

    fn stored_numbers(&self) -> impl Iterator<Item = u64> {
        let Branch { lanes, results, .. } = self.states.branch;
        let on_line = results.trees.iter().filter(|(exec, _)| lanes.is_on_line(*exec));
        on_line.map(|(exec, _)| lanes.number_at(*exec))
    }

    fn tree(&self) -> &Value {
        self.cursor.tree()
    }

    /// Makes its tree the state as it was recorded. False unless that is stored or can be replayed.
    fn go_to(&mut self, step: u64, progress: &Progress) -> Result<bool, Cancelled> {
        let branch = self.states.branch;
        match self.cursor.go_to(branch, branch.lanes.exec_of(step)) {
            Ok(false) => {}
            stored => return Ok(stored.is_ok()),
        }
        Ok(self.states.tree(step, progress)?.map(|tree| self.cursor.set(tree)).is_some())
    }
}

impl States<'_> {
    /// For a step that is in no block of states.
    fn tree(&mut self, step: u64, progress: &Progress) -> Result<Option<Value>, Cancelled> {
        let stored = self.branch.results.stored_tree(self.branch.lanes.exec_of(step));
        let (None, Some(sources)) = (&stored, &mut self.replayed) else { return Ok(stored) };
        match sources.tree(self.branch, step, progress) {
            Ok(tree) => Ok(Some(tree)),
            Err(StateError::Halt(Halt::Cancelled)) => Err(Cancelled),
            Err(_) => {
                self.replayed = None;
                Ok(None)
            }
        }
    }

    /// Whether any state that can be read has something at `pattern`.
    fn ever_has(&mut self, pattern: &Pattern, progress: &Progress) -> Result<bool, Cancelled> {
        let (lanes, mut has) = (&self.branch.lanes, false);
        let mut execs = (0..lanes.steps() as usize + 1).map(|step| lanes.exec_of(step as u64));
        let is_stored = !self.branch.results.states.is_empty();
        let sources = self.replayed.as_mut().filter(|_| !is_stored).unwrap_or(&mut self.stored);
        let scanned =
            sources.scan(self.branch, &mut execs, &progress.part(0, 1), &mut |_, state| {
                let members = state.map(|state| state.members_at(pattern)).transpose()?;
                has = members.into_iter().flatten().any(|member| member.value.is_some());
                if has { Ok(ControlFlow::Break(())) } else { CONTINUE }
            });
        if scanned == Err(Halt::Cancelled) { Err(Cancelled) } else { Ok(has) }
    }
}
