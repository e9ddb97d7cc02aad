//! Plays a recorded branch's input under this build, and says what has changed.

use std::{collections::BTreeSet, sync::Arc};

use tickscope_format::{
    entry::Entry,
    exec::Exec,
    game::Fault,
    tree::{GroupKind, Key, Value},
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    config::{self, ConfigRepairs},
    job::Progress,
    replay::{CONTINUE, Halt},
    runner::{Reads, Runner},
    stored::StoredTrees,
    tree_diff::Difference,
};

use super::{
    divergence::{Divergence, DivergenceKind},
    fields::{Fields, StoredValues},
    first_steps::for_all_members,
    leniency::Leniency,
};
use crate::difference::differing_steps;

/// How many names of one kind a sentence lists.
const MAX_NAMED: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct ReplayReport {
    /// The first step that is known to differ in a field that both builds have, or that fails.
    pub divergence: Option<Divergence>,
    /// The first step that may differ. It is before the divergence if few old states were stored.
    pub earliest_step: u64,
    /// The last step whose old state could be compared whole.
    compared_to: u64,
    pub fields_added: BTreeSet<String>,
    pub fields_removed: BTreeSet<String>,
    /// Recorded actions and axes that this build lacks, so that their input is ignored.
    pub input_removed: Vec<String>,
    pub config: ConfigRepairs,
    /// Why the new branch is shorter than the old one.
    pub halt: Option<Halt>,
    steps: u64,
}

/// Plays the entries of `old` as a new branch. `first_config` replaces the one that it started with.
pub fn replay(
    old: &Branch,
    game: &dyn Runner,
    first_config: Option<&str>,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<(Branch, ReplayReport), Halt> {
    replay_from(old, None, game, first_config, leniency, progress)
}

/// As [`replay`], where `start` is what that made of the first entries of `old`.
pub fn replay_rest(
    old: &Branch,
    start: Branch,
    game: &dyn Runner,
    progress: &Progress,
) -> Result<(Branch, ReplayReport), Halt> {
    replay_from(old, Some(start), game, None, &Leniency::default(), progress)
}

fn replay_from(
    old: &Branch,
    start: Option<Branch>,
    game: &dyn Runner,
    first_config: Option<&str>,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<(Branch, ReplayReport), Halt> {
    let (built_in, mut report) = (game.built_in_config(), ReplayReport::default());
    let mut upgrade = |text: &str| {
        let upgraded =
            config::upgrade(text, &built_in, &mut report.config, |it| game.check_config(it))
                .map(Arc::<str>::from);
        upgraded.map_err(|error| Fault(format!("this build refuses the run's config: {error}")))
    };
    let first = upgrade(first_config.unwrap_or(&old.lanes.configs[0]));
    let first = first.map_err(Halt::at(0_u64))?;
    let start = start.map_or_else(|| game.new_branch(first, progress), Ok)?;
    let rest = start.log.len()..old.log.len();
    let mut entries = old.log.range(rest.clone()).map(|entry| match entry {
        // One that cannot be repaired stops the replay at its own step.
        Entry::Config(text) => Entry::Config(upgrade(&text).unwrap_or(text)),
        other => other,
    });
    let (new, halt) =
        game.play_log(start, &mut entries, rest.len(), false, &progress.part(0, 2))?;
    if halt == Some(Halt::Cancelled) {
        return Err(Halt::Cancelled);
    }

    let (recorded, build) = (&old.info, game.declared());
    let actions = recorded.actions.iter().filter(|name| !build.actions.contains(name));
    let axes = recorded.axes.iter().map(|axis| &axis.name);
    let axes = axes.filter(|name| build.axes.iter().all(|axis| axis.name != **name));
    // An external game takes any input by its name.
    report.input_removed = actions.chain(axes).filter(|_| !build.is_external()).cloned().collect();
    let leniency = &leniency.with_ignored_of(game.info());
    report.compare(old, &new, game, leniency, &progress.part(1, 2))?;
    if let (None, Some(Halt::Fault { step, fault })) = (&report.divergence, &halt) {
        report.divergence = Some(Divergence::of_fault(*step, new.lanes.tip(), fault.clone()));
        report.earliest_step = *step;
    }
    report.halt = halt;
    Ok((new, report))
}

impl ReplayReport {
    /// Hashes decide while both builds have the same fields. Otherwise only stored states can, and
    /// between those, the channels and timers.
    fn compare(
        &mut self,
        old: &Branch,
        new: &Branch,
        game: &dyn Runner,
        leniency: &Leniency,
        progress: &Progress,
    ) -> Result<(), Halt> {
        self.steps = old.lanes.steps().min(new.lanes.steps());
        let (mut first_other_hash, mut are_hashes_comparable) = (None, leniency.is_strict());
        let (mut in_values, mut in_trees) = (None::<Fields>, None);
        // The play is the same below `same_below`. No hash differs from `next` up to `step`.
        let (mut same_below, mut next) = (0, 0);
        for [step, _] in differing_steps([old, new], 0..=self.steps) {
            progress.report(step as usize, self.steps as usize)?;
            first_other_hash.get_or_insert(step);
            if next < step && in_values.is_none() {
                same_below = step;
            }
            next = step + 1;
            let execs = [old, new].map(|branch| branch.lanes.exec_of(step));
            let Some(old_tree) = old.results.stored_tree(execs[0]) else {
                in_values = in_values.or_else(|| {
                    let [old, new] = [(old, execs[0]), (new, execs[1])]
                        .map(|(it, exec)| StoredValues::recorded(it, exec).without_gaps());
                    Some(Fields::of_stored_values(step, old, &new))
                        .filter(|it| !it.list.is_empty() && leniency.is_strict())
                });
                continue;
            };
            let trees = [old_tree, tree_at(game, new, execs[1], progress)?];
            let shared = self.shared_differences(leniency.differences(&trees));
            if !shared.is_empty() {
                in_trees = Some(Fields::of_differences(step, shared, trees));
                break;
            }
            are_hashes_comparable = false;
            if in_values.is_none() {
                same_below = next;
            }
        }
        let seen_step = in_values.as_ref().or(in_trees.as_ref()).map(|fields| fields.step);
        if next <= self.steps && seen_step.is_none() {
            same_below = self.steps + 1;
        }
        self.compared_to = same_below.saturating_sub(1);

        are_hashes_comparable &= self.fields_added.is_empty() && self.fields_removed.is_empty();
        let exact_step = first_other_hash.filter(|_| are_hashes_comparable);
        self.earliest_step = exact_step.unwrap_or(same_below);
        self.divergence = exact_step.or(seen_step).map(|step| {
            let fields = in_trees.or(in_values).unwrap_or(Fields { step, ..Fields::default() });
            Divergence { step, exec: new.lanes.exec_of(step), kind: DivergenceKind::Replay, fields }
        });
        Ok(())
    }

    /// Notes the fields that only one tree has, and returns the other differences.
    fn shared_differences(&mut self, mut found: Vec<Difference>) -> Vec<Difference> {
        found.retain(|Difference { path, a, b }| match (a, b, path.0.last()) {
            (None, _, Some(Key::Field(_))) => {
                self.fields_added.insert(for_all_members(path).to_string());
                false
            }
            (_, None, Some(Key::Field(_))) => {
                self.fields_removed.insert(for_all_members(path).to_string());
                false
            }
            // Only the order of the fields differs.
            (Some(Value::Group(a)), Some(Value::Group(b)), _) if a.kind == GroupKind::Struct => {
                a.kind != b.kind || a.variant != b.variant
            }
            // Only the type of a number may differ.
            (Some(Value::F32(a)), Some(Value::F64(b)), _)
            | (Some(Value::F64(b)), Some(Value::F32(a)), _) => f64::from(*a) != *b,
            _ => true,
        });
        found
    }

    /// Whether each field that was recorded could be compared to the end, and is the same.
    pub fn is_unchanged(&self) -> bool {
        self.divergence.is_none()
            && self.halt.is_none()
            && self.compared_to >= self.steps
            && self.fields_removed.is_empty()
    }

    /// A sentence that says whether and where the play differs.
    pub fn headline(&self) -> String {
        let Some(Divergence { step, kind, .. }) = &self.divergence else {
            return "The play is the same as before".into();
        };
        let (earliest, step) = (grouped(self.earliest_step), grouped(*step));
        match kind {
            DivergenceKind::Fault(_) => {
                format!("The play is the same until step {step}")
            }
            _ if earliest == step => format!("The play first differs at step {step}"),
            _ => format!("The play first differs between steps {earliest} and {step}"),
        }
    }

    /// A sentence for each other thing that has changed, or that could not be compared.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> =
            self.halt.iter().map(|halt| format!("It stops at {halt}.")).collect();
        match &self.divergence {
            Some(divergence) if self.earliest_step < divergence.step => {
                notes.push("The old states between those steps were not stored.".into());
                notes.extend(divergence.caveat());
            }
            Some(divergence) => notes.extend(divergence.caveat()),
            None if self.compared_to < self.steps => notes.push(format!(
                "After step {}, only channels and timers could be compared.",
                grouped(self.compared_to)
            )),
            None => {}
        }
        let lists: [(&str, Vec<&String>); 6] = [
            ("New in the state", self.fields_added.iter().collect()),
            ("No longer in the state", self.fields_removed.iter().collect()),
            ("New in the config, with built-in values", self.config.added.iter().collect()),
            ("Dropped from the config", self.config.dropped.iter().collect()),
            (
                "Refused in the config, and reset to built-in values",
                self.config.reset.iter().collect(),
            ),
            ("Input that the game no longer has", self.input_removed.iter().collect()),
        ];
        notes.extend(lists.into_iter().filter_map(|(what, names)| sentence(what, names)));
        notes
    }

    /// A sentence that names the fields that differ.
    pub fn fields_sentence(&self) -> Option<String> {
        let fields = self.divergence.iter().flat_map(|it| &it.fields.list);
        sentence("Fields", fields.map(|field| &field.path).collect())
    }
}

fn tree_at(
    game: &dyn Runner,
    branch: &Branch,
    exec: Exec,
    progress: &Progress,
) -> Result<Value, Halt> {
    if let Some(stored) = branch.results.stored_tree(exec) {
        return Ok(stored);
    }
    let mut tree = None;
    game.walk(&branch.lanes, &mut [exec].into_iter(), Reads::ALL, progress, &mut |_, state, _| {
        tree = Some(state.tree()?);
        CONTINUE
    })?;
    Ok(tree.expect("the walk visited it"))
}

fn sentence(what: &str, names: Vec<&String>) -> Option<String> {
    let listed: Vec<&str> = names.iter().take(MAX_NAMED).map(|name| name.as_str()).collect();
    let more = if names.len() > MAX_NAMED { " and more" } else { "" };
    (!names.is_empty()).then(|| format!("{what}: {}{more}.", listed.join(", ")))
}
