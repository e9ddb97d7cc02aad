//! Finds the line at which a press that fails parts from one that works.
//!
//! Two steps differ in many lines that have nothing to do with the press. So this first picks a line
//! that runs only where the press works, and not in that step without the press. From there it goes
//! back to the last line that the failing step also ran.

use std::{cmp::Reverse, collections::HashSet};

use tickscope_format::{hashing::hash_of, tree::Value, words::grouped};
use tickscope_run::runner::{Item, LineRun, LinesWanted, Stop};

use super::brief;
use crate::experiment::{ExperimentError, Start, unless_panic};

/// A game may note a press in one step, and act on it in the next.
const STEPS_COMPARED: u64 = 2;
/// How many runnings of the line are looked at, where it is in a loop.
const MAX_STOPS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The line, with its values in the step that fails.
    pub at: Stop,
    /// The step in which it goes the other way, and its values there.
    pub working_step: u64,
    pub working_values: Vec<(String, Value)>,
}

impl Decision {
    fn where_it_works(&self, name: &str, value: &Value) -> Option<String> {
        let other = self.working_values.iter().find(|(other, _)| other == name)?;
        (!other.1.is_same_as(value)).then(|| brief(&other.1))
    }

    /// Such as `air was 3`, if that is the only value that differs where the press works.
    pub fn cause(&self) -> Option<String> {
        let differs = |(name, value): &&(String, Value)| self.where_it_works(name, value).is_some();
        match Vec::from_iter(self.at.values.iter().filter(differs))[..] {
            [(name, value)] => Some(format!("{name} was {}", brief(value))),
            _ => None,
        }
    }

    /// Such as `air is 3 (0 in step 40)`. Those that differ where the press works are first.
    pub fn values(&self) -> Vec<String> {
        let mut values = Vec::from_iter(&self.at.values);
        values.sort_by_key(|(name, value)| self.where_it_works(name, value).is_none());
        let text = |(name, value): &(String, Value)| match self.where_it_works(name, value) {
            Some(other) => {
                format!(
                    "{name} is {} ({other} in step {})",
                    brief(value),
                    grouped(self.working_step)
                )
            }
            None => format!("{name} is {}", brief(value)),
        };
        values.into_iter().map(text).collect()
    }
}

/// The press fails in the step `failing`, and works in `working`. `script` gives the play from
/// `start` through a last step, with the press in some step or left out.
pub fn deciding_line(
    start: &Start<'_>,
    failing: u64,
    working: u64,
    script: impl Fn(u64, Option<u64>) -> Vec<Item>,
) -> Result<Option<Decision>, ExperimentError> {
    for later in 0..STEPS_COMPARED {
        let lines = |step: u64, has_press: bool, stops: &[usize]| {
            let script = script(step + later, has_press.then_some(step));
            let steps = script.iter().filter(|item| matches!(item, Item::Step(_))).count() as u64;
            if start.step() + steps < step + later {
                return Ok(None);
            }
            let run = start.lines(&script, LinesWanted { watched: &[], stops });
            unless_panic(run).map(Option::flatten)
        };
        let mut runs = Vec::new();
        for (step, has_press) in [(failing, true), (working, true), (working, false)] {
            let Some(run) = lines(step, has_press, &[])? else { return Ok(None) };
            runs.push(with_callers(&run.lines));
        }
        let Some((in_working, in_failing)) = parting(&runs[0], &runs[1], &runs[2]) else {
            continue;
        };
        let stops = lines(working, true, &[in_working])?.zip(lines(failing, true, &in_failing)?);
        let Some((mut worked, failed)) = stops else { return Ok(None) };
        let working_values = worked.stops.remove(0).values;
        // In a loop over events, the turn that has the press is the one most like the working one.
        let likeness =
            |it: &Stop| it.values.iter().filter(|it| working_values.contains(it)).count();
        let at = failed.stops.into_iter().min_by_key(|stop| Reverse(likeness(stop)));
        return Ok(at.map(|at| Decision { at, working_step: working + later, working_values }));
    }
    Ok(None)
}

/// Gives a line another number for each chain of calls that it is reached by, so that a helper which
/// both steps call from different places is not shared.
fn with_callers(lines: &[LineRun]) -> Vec<u64> {
    let mut stack: Vec<(u32, u64)> = Vec::new();
    let number = |line: &LineRun| {
        while stack.pop_if(|(depth, _)| *depth >= line.depth).is_some() {}
        let number = hash_of(&(stack.last().map(|(_, caller)| caller), line.id));
        stack.push((line.depth, number));
        number
    };
    lines.iter().map(number).collect()
}

/// The index of the last shared line in `working`, and those at which `failing` runs it.
fn parting(failing: &[u64], working: &[u64], unpressed: &[u64]) -> Option<(usize, Vec<usize>)> {
    let [has_failing, has_unpressed] = [failing, unpressed].map(HashSet::<&u64>::from_iter);
    let is_effect = |line| !has_failing.contains(line) && !has_unpressed.contains(line);
    let effect = working.iter().position(is_effect)?;
    let shared = working[..effect].iter().rposition(|line| has_failing.contains(line))?;

    let same_before = |at: usize| {
        let pairs = failing[..at].iter().rev().zip(working[..shared].iter().rev());
        pairs.take(100).take_while(|(a, b)| a == b).count()
    };
    let mut found = Vec::from_iter((0..failing.len()).filter(|&at| failing[at] == working[shared]));
    found.sort_by_cached_key(|&at| Reverse(same_before(at)));
    found.truncate(MAX_STOPS);
    found.sort_unstable();
    Some((shared, found))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter is a line, and brackets hold a call.
    fn run(text: &str) -> Vec<u64> {
        let mut depth = 0;
        let lines = text.bytes().filter_map(|letter| {
            depth = depth + u32::from(letter == b'(') - u32::from(letter == b')');
            letter.is_ascii_alphabetic().then_some(LineRun { id: letter.into(), depth })
        });
        with_callers(&Vec::from_iter(lines))
    }

    #[test]
    fn the_line_is_the_last_shared_one_before_what_the_press_does() {
        for (case, [failing, working, unpressed], expected) in [
            ("a condition", ["aIz", "aIJz", "aIz"], Some((1, vec![1]))),
            ("an enemy that turns first", ["aeIz", "afIJz", "afIz"], Some((2, vec![2]))),
            ("the press is asked for inside it", ["Gz", "GpJz", "Gpz"], Some((0, vec![0]))),
            ("a shared helper", ["a(h)Gz", "a(h)Gp(h)pJz", "a(h)Gp(h)pz"], Some((2, vec![2]))),
            ("a loop", ["eIeIez", "eIJez", "ez"], Some((1, vec![1, 3]))),
            ("the same lines", ["aIJe", "aIJf", "aIf"], None),
        ] {
            assert_eq!(parting(&run(failing), &run(working), &run(unpressed)), expected, "{case}");
        }
    }
}
