//! Proposes goals for a press that causes no event, from what it changes at other times.

use std::cmp::{Ordering, Reverse};

use tickscope_format::tree::{Key, Path, Value};
use tickscope_run::{
    evaluate::declared_and_sent,
    expression::{Checked, Wanted},
    job::Progress,
    tree_diff::Difference,
};

use super::{PressTrials, differing, echoes::echo_above, reach};
use crate::experiment::{ExperimentError, map_in_batches, unless_panic};

const MAX_GOALS: usize = 4;
const MAX_FIELDS: usize = 256;
const EARLIER_PRESSES: [usize; 3] = [8, 2, 1];
/// Where else the press is tried, in tenths of a second.
const SHIFTS: [&[i64]; 3] = [&[-10, -6, -3, -1, 1, 3, 6, 10], &[-10, -3, -1, 3, 10], &[-3, -1, 6]];

/// Something that can be true of a field after a step.
#[derive(Clone, Debug, PartialEq)]
struct Claim {
    path: Path,
    form: Form,
}

/// The plainest is first.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Sign(Ordering),
    Is(Value),
    Grows,
    Moves(Ordering),
}

impl Claim {
    /// Those that might tell `a` from `b`.
    fn all_of(Difference { path, a, b }: &Difference) -> Vec<Self> {
        let sides = [Ordering::Less, Ordering::Greater].into_iter();
        let (path, forms) = match (a, path.0.split_last()) {
            (Some(_), Some((Key::Index(_) | Key::Entry(_), list))) if b.is_none() => {
                (list, vec![Form::Grows])
            }
            (Some(it @ (Value::Bool(_) | Value::Text(_))), _) => {
                (&path.0[..], vec![Form::Is(it.clone())])
            }
            (Some(it), _) if it.number().is_some() => {
                (&path.0[..], sides.flat_map(|it| [Form::Sign(it), Form::Moves(it)]).collect())
            }
            (Some(it), _)
                if it.variant().is_some() && it.children().is_empty() && it.link().is_none() =>
            {
                (&path.0[..], vec![Form::Is(it.clone())])
            }

            _ => return Vec::new(),
        };
        forms.into_iter().map(|form| Self { path: Path(path.to_vec()), form }).collect()
    }

    /// `trees` are the states before and after a step.
    fn holds(&self, trees: &[Value]) -> bool {
        let [before, after] = [0, 1].map(|index| trees[index].at(&self.path));
        let [from, to] = [&before, &after].map(|it| it.as_ref().and_then(Value::number));
        match &self.form {
            Form::Sign(side) => to.and_then(|it| it.partial_cmp(&0.0)) == Some(*side),
            Form::Is(value) => after.as_ref() == Some(value),
            Form::Grows => {
                before.zip(after).is_some_and(|(a, b)| b.children().len() > a.children().len())
            }
            Form::Moves(side) => to.zip(from).and_then(|(a, b)| a.partial_cmp(&b)) == Some(*side),
        }
    }

    fn text(&self) -> String {
        let (path, sign) = (&self.path, |side: &Ordering| if side.is_lt() { "<" } else { ">" });
        match &self.form {
            Form::Sign(side) => format!("{path} {} 0", sign(side)),
            Form::Is(Value::Bool(true)) => path.to_string(),
            Form::Is(Value::Bool(false)) => format!("!{path}"),
            Form::Is(value) => format!("{path} == {value}"),
            Form::Grows => format!("count({path}) > prev(count({path}))"),
            Form::Moves(side) => format!("{path} {} prev({path})", sign(side)),
        }
    }

    /// Lower for one that a person would sooner write.
    fn plainness(&self) -> impl Ord + use<> {
        let indices =
            self.path.0.iter().filter(|key| matches!(key, Key::Index(_) | Key::Entry(_))).count();
        let form = match self.form {
            Form::Sign(_) => 0,
            Form::Is(_) | Form::Grows => 1,
            Form::Moves(_) => 2,
        };
        (indices, form, self.path.0.len())
    }
}

/// What one press made true in its own step or the next.
struct Sample {
    claims: Vec<Claim>,
    /// How many fields those are about.
    size: usize,
    /// The states with the press, from the step before it.
    with: Vec<Value>,
}

impl Sample {
    fn of(trials: &PressTrials<'_>, at: u64, progress: &Progress) -> Result<Self, ExperimentError> {
        let with = trials.trees(at - 1..=at + 1, trials.moved(at), progress)?;
        let without = trials.trees(at - 1..=at + 1, None, progress)?;
        let (mut claims, mut size) = (Vec::<Claim>::new(), 0);
        for (with, without) in with.windows(2).zip(without.windows(2)) {
            let fields = differing(trials.branch, with[1].clone(), without[1].clone(), MAX_FIELDS);
            for field in fields.iter().filter(|it| echo_above(&it.path).is_none()) {
                for claim in Claim::all_of(field) {
                    if claim.holds(with) && !claim.holds(without) && !claims.contains(&claim) {
                        size += usize::from(claims.iter().all(|it| it.path != claim.path));
                        claims.push(claim);
                    }
                }
            }
        }
        Ok(Self { claims, size, with })
    }
}

/// Whether the press changes at least twice as many fields in the step `at` as where it is.
pub fn does_much_more_in(
    trials: &PressTrials<'_>,
    at: u64,
    progress: &Progress,
) -> Result<bool, ExperimentError> {
    let size = |at| {
        Ok::<_, ExperimentError>(unless_panic(Sample::of(trials, at, progress))?.map(|it| it.size))
    };
    Ok(size(trials.step())?.zip(size(at)?).is_some_and(|(own, other)| other >= (2 * own).max(1)))
}

/// The likeliest is first. If the press does much more at other times than here, that is something
/// that it fails to do here.
pub fn propose_goals(
    trials: &PressTrials<'_>,
    progress: &Progress,
) -> Result<Vec<Checked>, ExperimentError> {
    let (branch, press, reach) = (trials.branch, trials.placed.press, reach(trials.branch));
    let nearby = trials.nearby_steps(reach);
    let shifted = trials.pace.pick(SHIFTS).iter().map(|tenths| {
        let at = press.step.saturating_add_signed(tenths * reach as i64 / 10);
        (press, at.clamp(*nearby.start(), *nearby.end()))
    });
    let earlier = press.earlier(&branch.lanes, 1).take(trials.pace.pick(EARLIER_PRESSES));
    let mut times = Vec::from_iter(shifted.filter(|&(_, at)| at != press.step));
    times.dedup();
    times.extend(earlier.map(|it| (it, it.step)));
    let own = Sample::of(trials, press.step, progress);
    let Some(own) = unless_panic(own)? else { return Ok(Vec::new()) };
    let others = map_in_batches(times.into_iter(), progress, |&(press, at)| {
        let trials = PressTrials::new(trials.runner, branch, press, press.step + 2 * reach);
        unless_panic(Sample::of(&trials, at, progress))
    })?;
    let samples = Vec::from_iter(others.iter().flatten().chain([&own]));

    let mut claims: Vec<&Claim> = Vec::new();
    for claim in samples.iter().flat_map(|sample| &sample.claims) {
        let is_true_anyway = || own.with.windows(2).any(|trees| claim.holds(trees));
        if !claims.contains(&claim) && (own.claims.contains(claim) || !is_true_anyway()) {
            claims.push(claim);
        }
    }
    claims.sort_by_cached_key(|&claim| {
        let sizes = samples.iter().filter(|it| it.claims.contains(claim)).map(|it| it.size);
        let (count, total) = (sizes.clone().count(), sizes.sum::<usize>());
        let is_own = own.claims.contains(claim);
        let is_missed = !is_own && total >= 2 * own.size * count && (count > 1 || own.size < 2);
        (!is_missed, !is_own, Reverse(count), claim.plainness())
    });

    let (mut vocabulary, mut goals) = (declared_and_sent(branch), Vec::<(&Path, Checked)>::new());
    for claim in claims {
        let sample = samples.iter().find(|it| it.claims.contains(claim)).expect("it is from one");
        if goals.len() < MAX_GOALS && goals.iter().all(|(path, _)| **path != claim.path) {
            vocabulary.states.clone_from(&sample.with);
            let goal = vocabulary.read(&claim.text(), Wanted::Condition);
            goals.extend(goal.ok().map(|goal| (&claim.path, goal)));
        }
    }
    Ok(goals.into_iter().map(|(_, goal)| goal).collect())
}
