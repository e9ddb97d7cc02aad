//! Finds differences in what two runs were given, which may explain why their states differ.

use tickscope_engine::{MAX_AXES, MAX_SEATS, SeatInput, TickInput};
use tickscope_format::{
    entry::StateChange,
    exact_inputs::InputName,
    exec::Exec,
    game::{ActionIndex, AxisInfo, GameInfo},
    words::abridged,
};
use tickscope_run::{branch::Branch, config::changed_fields, run::Run};

use crate::difference::shared_steps;

const MAX_CHANGES_NAMED: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// `seed`, `config`, `state` or `input`, or for an output `events` or `log lines`.
    pub what: &'static str,
    /// Its number.
    pub step: u64,
    pub detail: String,
}

/// The first difference of each kind up to the step with the number `last`, earliest first.
pub fn causes(runs: [&Run; 2], last: u64) -> Vec<Cause> {
    let branches = runs.map(Run::branch);
    let execs = || {
        let steps = shared_steps(branches, 0..=last);
        steps.map(|steps| [0, 1].map(|side| branches[side].lanes.exec_of(steps[side])))
    };
    let rows = |execs: [Exec; 2]| [0, 1].map(|side| branches[side].lanes.exec(execs[side]));
    let cause = |what, [exec, _]: [Exec; 2], detail| Cause {
        what,
        step: branches[0].lanes.number_at(exec),
        detail,
    };

    let [a, b] = runs.map(|run| run.seed);
    let seed = (a != b).then(|| Cause { what: "seed", step: 0, detail: format!("{a} and {b}") });
    let mut previous = None;
    let config = execs().find_map(|execs| {
        let configs = rows(execs).map(|row| row.config as usize);
        (previous.replace(configs) != Some(configs)).then_some(())?;
        let [a, b] = [0, 1].map(|side| &branches[side].lanes.configs[configs[side]]);
        let changes = changed_fields(a, b).into_iter().take(MAX_CHANGES_NAMED);
        let named = changes.map(|(path, a, b)| {
            // An external game's config holds only what was changed.
            let [a, b] = [&a, &b].map(|it| if it.is_empty() { "the default" } else { it });
            format!("{path} is {a} in A and {b} in B")
        });
        Some(cause("config", execs, named.reduce(|all, it| all + ", " + &it)?))
    });
    let state =
        execs().find_map(|it| Some(cause("state", it, state_change_difference(branches, it)?)));

    // Input seldom changes, and comparing it by name is slow.
    let mut previous = None;
    let mut certain =
        execs().filter(|it| !(0..2).any(|side| is_predicted(branches[side], it[side])));
    let input = certain.find_map(|execs| {
        let inputs = rows(execs).map(|row| &**row.input);
        let is_new = previous.replace(inputs) != Some(inputs);
        let of_lanes = || is_new.then(|| input_difference(branches, inputs)).flatten();
        Some(cause("input", execs, exact_input_difference(branches, execs).or_else(of_lanes)?))
    });

    let mut causes: Vec<Cause> = [seed, config, state, input].into_iter().flatten().collect();
    causes.sort_by_key(|cause| cause.step);
    causes
}

/// The first difference in two captures' events, and in their log lines, before the step with the
/// number `end`. A hosted game's follow from its state and input. `passed_over` has the numbers, in
/// order, of the steps whose states are not known to be the same.
pub fn differing_outputs(branches: [&Branch; 2], end: u64, passed_over: &[u64]) -> Vec<Cause> {
    type Read = fn(&Branch, u64) -> Vec<&str>;
    let events: Read = |branch, step| branch.events_in(step..=step).map(|it| it.1).collect();
    let log_lines: Read = |Branch { lanes, results, .. }, step| {
        let exec = lanes.exec_of(step).index();
        results.log.range(results.log_in(exec..exec + 1)).map(|line| &*line.text).collect()
    };
    let outputs = [("events", events), ("log lines", log_lines)];
    let has_any = |it: &&Branch| it.results.events.len() + it.results.log.len() > 0;
    if branches.iter().any(|it| it.info.is_replayable) || !branches.iter().any(has_any) {
        return Vec::new();
    }
    let quoted = |text: &str| format!("\"{}\"", abridged(text));
    let first = |(what, read): (&'static str, Read)| {
        let mut steps = shared_steps(branches, 0..=end.checked_sub(1)?);
        steps.find_map(|steps| {
            let step = branches[0].lanes.number_of(steps[0]);
            passed_over.binary_search(&step).err()?;
            let [a, b] = [0, 1].map(|side| read(branches[side], steps[side]));
            let index = (0..a.len().max(b.len())).find(|&it| a.get(it) != b.get(it))?;
            let [a, b] = [a, b].map(|it| it.get(index).map_or("nothing".into(), |it| quoted(it)));
            Some(Cause { what, step, detail: format!("A has {a}, and B {b}") })
        })
    };
    outputs.into_iter().filter_map(first).collect()
}

pub(super) fn is_predicted(Branch { info, results, .. }: &Branch, exec: Exec) -> bool {
    let flag = info.flags.iter().position(|name| name == "predicted");
    flag.is_some_and(|bit| info.has_reported_steps && results.flags(exec) >> bit & 1 == 1)
}

/// A value that only one run sets, or a state that only one loads, just before these executions.
fn state_change_difference(branches: [&Branch; 2], execs: [Exec; 2]) -> Option<String> {
    let changes = |side: usize| branches[side].lanes.changes_before(execs[side]);
    ["A", "B"].into_iter().enumerate().find_map(|(side, name)| {
        Some(match changes(side).find(|&own| changes(1 - side).all(|other| other != own))? {
            StateChange::Set { path, value } => format!("only {name} sets {path} to {value}"),
            StateChange::Load(_) => format!("{name} loads a saved state that the other does not"),
            StateChange::Input(words) => format!("only {name} has the input `{words}`"),
        })
    })
}

/// Of the inputs that either capture stores by name.
pub(super) fn exact_input_difference(branches: [&Branch; 2], execs: [Exec; 2]) -> Option<String> {
    branches.iter().flat_map(|branch| branch.results.inputs.names()).find_map(|input| {
        let InputName { seat, is_axis, name } = input;
        let [a, b] = [0, 1].map(|side| branches[side].results.inputs.value(input, execs[side]));
        // Where one has it only in a lane, an axis is rounded, and the lanes are compared instead.
        let [a, b] = [(a, 0), (b, 1)].map(|(exact, side)| {
            let Branch { info, lanes, .. } = branches[side];
            let lane = info.slots().find(|&it| !is_axis && info.action_name(it) == &**name);
            let held = lane.map(|it| lanes.exec(execs[side]).input.seat((*seat).into()).held(it));
            let is_rounded = *is_axis && info.axes.iter().any(|axis| axis.name == **name);
            exact.or((!is_rounded).then(|| u8::from(held == Some(true)).into()))
        });
        let (a, b) = a.zip(b).filter(|(a, b)| a.total_cmp(b).is_ne() && a != b)?;
        let name = format!("{name}{}", of_seat((*seat).into()));
        Some(match is_axis {
            true => format!("{name} is {a} in A and {b} in B"),
            false => format!("{name} is held only in {}", if a > b { "A" } else { "B" }),
        })
    })
}

fn of_seat(seat: usize) -> String {
    if seat == 0 { String::new() } else { format!(" of seat {seat}") }
}

/// Actions and axes are matched by name, since two builds or two captures may number them
/// differently. A capture's presses are left out, since they depend on which steps it has.
fn input_difference(branches: [&Branch; 2], inputs: [&TickInput; 2]) -> Option<String> {
    type Test = fn(&SeatInput, ActionIndex) -> bool;
    let tests: [(&str, Test); 3] = [
        ("pressed", SeatInput::pressed),
        ("released", SeatInput::released),
        ("held", SeatInput::held),
    ];
    let games @ [game_a, game_b] = branches.map(|branch| &*branch.info);
    let has_capture = game_a.has_reported_steps || game_b.has_reported_steps;
    let has_same_numbers =
        !has_capture && game_a.actions == game_b.actions && game_a.axes == game_b.axes;
    if has_same_numbers && inputs[0] == inputs[1] {
        return None;
    }
    let is_exact = |name: &String| {
        branches
            .iter()
            .flat_map(|it| it.results.inputs.names())
            .any(|it| !it.is_axis && *it.name == **name)
    };
    let of_seats = (0..MAX_SEATS).find_map(|seat| {
        let sides = [0, 1].map(|side| (games[side], inputs[side].seat(seat)));
        let of_seat = of_seat(seat);
        for (word, test) in tests.into_iter().filter(|(word, _)| !has_capture || *word == "held") {
            for name in games.iter().flat_map(|game| &game.actions) {
                let [a, b] = sides.map(|(game, input)| {
                    game.slots().any(|it| test(input, it) && game.action_name(it) == name)
                });
                if a != b && !is_exact(name) {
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
