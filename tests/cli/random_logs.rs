//! Compares the commands with a naive reader, on seeded logs with gaps, repeats, nulls and members
//! that come and go.

use std::collections::BTreeMap;

use rand_pcg::{Pcg32, rand_core::Rng};
use serde_json::{Value, json};

use crate::support::Scratch;

const SEEDS: u64 = 24;

#[derive(Clone)]
struct Line {
    number: u64,
    state: Value,
    jumps: bool,
}

#[derive(Clone)]
struct Log {
    lines: Vec<Line>,
    has_state_key: bool,
}

impl Log {
    fn random(seed: u64) -> Self {
        let mut random = Pcg32::new(seed, 0);
        let mut below = |end: u64| random.next_u64() % end;
        let (has_state_key, has_repeats) = (seed.is_multiple_of(2), !seed.is_multiple_of(3));
        let mut number = [0, 5, 12_000_000, 1_700_000_000_000][below(4) as usize];
        let mut lines = Vec::new();
        for _ in 0..1 + below(300) {
            let hp = [json!(null), json!(1), json!(2), json!(2.0), json!(2.5)][below(5) as usize]
                .clone();
            let members =
                [0, 1, 2].map(|id| (id, below(8) > 0, below(9) / 8)).into_iter().filter(|it| it.1);
            let members = members.map(|(id, _, x)| (id.to_string(), json!({ "x": x })));
            let state = json!({ "hp": hp, "e": Value::from_iter(members) });
            lines.push(Line { number, state, jumps: below(3) == 0 });
            number = match below(10) {
                0 if has_repeats => number.saturating_sub(below(6)),
                1 => number + 2 + below(1000),
                _ => number + 1,
            };
        }
        Self { lines, has_state_key }
    }

    fn text(&self) -> String {
        let line = |Line { number, state, jumps }: &Line| match self.has_state_key {
            true => json!({ "step": number, "state": state, "input": { "Jump": jumps } }),
            false => json!({ "tick": number, "hp": state["hp"], "e": state["e"] }),
        };
        self.lines.iter().map(|it| format!("{}\n", line(it))).collect()
    }

    /// The naive reader.
    fn steps(&self) -> BTreeMap<u64, &Line> {
        let always_rises = self.lines.is_sorted_by(|a, b| a.number < b.number);
        let mut steps = BTreeMap::new();
        for (row, line) in (0..).zip(&self.lines) {
            let number = if self.has_state_key || always_rises { line.number } else { row };
            steps.retain(|&earlier, _| earlier < number);
            steps.insert(number, line);
        }
        steps
    }
}

fn hp(line: &Line) -> Option<f64> {
    line.state["hp"].as_f64()
}

/// Runs of neighbouring steps at which `holds` of the step and the one before it.
fn runs_where(log: &Log, holds: impl Fn(&Line, Option<&Line>) -> bool) -> Value {
    let (mut runs, mut before, mut held) = (Vec::<Value>::new(), None, false);
    for (number, line) in log.steps() {
        let has_held = std::mem::replace(&mut held, holds(line, before.replace(line)));
        match runs.last_mut() {
            Some(run) if held && has_held => run["to"] = json!(number),
            _ if held => runs.push(json!({ "from": number, "to": number })),
            _ => {}
        }
    }
    runs.into()
}

#[test]
fn find_show_diff_and_export_agree_with_a_naive_reader() {
    type Condition = fn(&Line, Option<&Line>) -> bool;
    let conditions: [(&str, Condition); 5] = [
        ("hp==null", |now, _| hp(now).is_none()),
        ("hp<prev(hp)", |now, then| hp(now).zip(then.and_then(hp)).is_some_and(|(a, b)| a < b)),
        ("changed(hp)", |now, then| then.is_some_and(|then| hp(now) != hp(then))),
        ("any(changed(e[*].x))", |now, then| {
            then.is_some_and(|then| now.state["e"] != then.state["e"])
        }),
        (r#"pressed("Jump")"#, |now, then| now.jumps && !then.is_some_and(|then| then.jumps)),
    ];
    for seed in 0..SEEDS {
        let (log, scratch) = (Log::random(seed), Scratch::new());
        let steps = log.steps();
        scratch.write("a.jsonl", log.text());
        scratch.text("pack a.jsonl --out a.tick");
        let file = if seed % 4 < 2 { "a.jsonl" } else { "a.tick" };

        for (expression, holds) in &conditions[..4 + usize::from(log.has_state_key)] {
            let found = scratch.json(&format!("find {file} {expression}"));
            assert_eq!(found["matches"], runs_where(&log, holds), "seed {seed}: {expression}");
            assert_eq!(found["replaced"], log.lines.len() - steps.len(), "seed {seed}");
        }

        let (&number, &line) = steps.iter().nth(steps.len() * 2 / 3).unwrap();
        let shown = scratch.json(&format!("show {file} --step {number}"));
        assert_eq!(
            (shown["state"]["hp"].as_f64(), &shown["state"]["e"]),
            (hp(line), &line.state["e"])
        );

        scratch.text(&format!("export {file} --out a.csv"));
        let mut table = csv::Reader::from_path(scratch.path("a.csv")).unwrap();
        let rows: Vec<BTreeMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
        assert_eq!(rows.len(), steps.len(), "seed {seed}");
        for (row, (number, line)) in rows.iter().zip(&steps) {
            let cell = |name: &str| row.get(name).and_then(|cell| cell.parse::<f64>().ok());
            assert_eq!((&row["step"], cell("hp")), (&number.to_string(), hp(line)), "seed {seed}");
            for id in ["0", "1", "2"] {
                assert_eq!(
                    cell(&format!("e.{id}.x")),
                    line.state["e"][id]["x"].as_f64(),
                    "seed {seed}"
                );
            }
        }

        // The line that is changed may be one that a rollback replaces.
        let mut other = log.clone();
        other.lines[log.lines.len() / 2].state["hp"] = json!(7);
        scratch.write("b.jsonl", other.text());
        let first = other.steps().into_iter().find(|(number, line)| hp(line) != hp(steps[number]));
        let output = scratch.exits(first.is_some().into(), &format!("diff {file} b.jsonl --json"));
        let diff: Value = serde_json::from_slice(&output.stdout).unwrap();
        let expected = first.iter().map(|(step, _)| json!({ "path": "hp", "step": step }));
        assert_eq!(diff["first_steps"], Value::from_iter(expected), "seed {seed}");
    }
}
