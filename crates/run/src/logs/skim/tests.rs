//! Compares each skim with what the whole log gives.

use proptest::{prelude::*, sample::select};
use tickscope_format::tree::Value;

use super::{Found, Question, skim_bytes};
use crate::{
    branch::Branch,
    evaluate::{check_against_run, scan},
    expression::{Expression, Wanted},
    job::Progress,
    logs::{LogOptions, Repeats},
    recording::{OpenedRecording, test_files::open_log_with},
    source::Sources,
    stored::StoredTrees,
};

const CONDITIONS: [&str; 16] = [
    "hp < 2",
    "hp == null",
    "hp < prev(hp)",
    "mode == run",
    "mode == fly || hp == 1",
    "changed(mode) && step > 3",
    "any(e[*].x > 1)",
    "sum(e[*].x) > prev(count(e))",
    "e[1].x == 2",
    "boss.hp > 1",
    "event(\"Hit\")",
    "tick > 4",
    "count(changed(e[*])) > 1",
    "sum(e[*].y[*].z) > 1",
    "count(e[*][*]) > 2",
    "state.hp == 1",
];
const HPS: [&str; 8] = ["1", "2", "2.0", "-0.5", "1e0", "null", "NaN", "\"3\""];
const MEMBERS: [&str; 8] = [
    "[]",
    "null",
    r#"[{"y":[{"z":1},{},{"z":2}]},{"x":3,"y":{"b":{"z":1},"a":2}}]"#,
    r#"[{"x":1},{"y":0,"x":2}]"#,
    r#"[ {"x" : 2.25}, 3, ]"#,
    r#"{"b":{"x":1e16},"1":{"x":2},"a":{"x":-1e16}}"#,
    r#"{"\u0031":{"x":2}}"#,
    r#"[{"x":0},{"x":0,"x":2}]"#,
];
/// No condition reads these. Some are not JSON.
const UNREAD: [&str; 24] = [
    "0",
    "-12345678901234567890.12345678901",
    "1.",
    "-.5",
    "1e-7",
    "-1.#INF",
    "-Infinity",
    r#""a\"\u00e4 ä}""#,
    r#"{"a\n":[[],{}],"b":true,}"#,
    "[false,\tnull]",
    "\u{c}[1]",
    "-",
    "1.2.3",
    "12a",
    "1e",
    "nulll",
    "tru",
    "[1 2]",
    "[1,,2]",
    "[1}",
    r#"{"a"}"#,
    r#"{a:1}"#,
    r#""\x""#,
    "\"a\tb\"",
];
const EXTRAS: [&str; 10] = [
    r#","events":["Hit"]"#,
    r#","events":{"Hit":2}"#,
    r#","events":null"#,
    r#","boss":{"hp":2}"#,
    r#","hp":1"#,
    r#","Tick":3"#,
    r#","step":null"#,
    r#","state":"idle""#,
    r#","state":{"hp":1}"#,
    r#","level":"info","msg":"a""#,
];
const OTHER_LINES: [&str; 5] =
    ["text", "", r#"{"seed":4}"#, r#"{"tickscope":1,"steps_per_second":2.5}"#, r#"{"hp":1"#];

/// Mostly `usual`.
fn rarely(usual: &'static str, others: &'static [&str]) -> impl Strategy<Value = &'static str> {
    prop_oneof![8 => Just(usual), 1 => select(others)]
}

fn logs() -> impl Strategy<Value = String> {
    let fields = (select(&HPS[..]), select(&["idle", "run"][..]), select(&MEMBERS[..]));
    let oddities = (rarely("0", &UNREAD), rarely("", &EXTRAS), rarely("", &OTHER_LINES));
    let ends = (rarely("", &["12:00 ", "\u{feff}"]), rarely("\n", &["\r\n", ",\n", "x\n", "}\n"]));
    let lines = prop::collection::vec((0..20_u64, fields, oddities, ends), 1..60);
    let forms = (select(&["step", "tick", "turn"][..]), any::<[bool; 3]>());
    (lines, forms).prop_map(|(lines, (key, [is_wrapped, has_repeats, is_settled]))| {
        // The layout of a bare log is judged from its first lines, which are all parsed.
        let head = if is_settled && !is_wrapped { 1024_u64 } else { 0 };
        let line = |number| format!("{{\"{key}\":{number},\"hp\":2,\"mode\":\"idle\",\"e\":[]}}\n");
        let (mut log, mut number) = (String::from_iter((0..head).map(line)), head);
        for (jump, (hp, mode, e), (unread, extra, other), (prefix, end)) in lines {
            number = match jump {
                0..3 if has_repeats => number.saturating_sub(2 * jump),
                3 => number + 5,
                _ => number + 1,
            };
            let fields = format!(r#""hp": {hp}, "mode": "{mode}", "u": {unread}, "e": {e}"#);
            let fields = if is_wrapped { format!(r#""state": {{{fields}}}"#) } else { fields };
            log += &format!("{prefix}{{\"{key}\": {number}, {fields}{extra}}}{end}{other}\n");
        }
        log
    })
}

fn options() -> impl Strategy<Value = LogOptions> {
    let repeats = select(&[None, None, Some(Repeats::Rollback), Some(Repeats::Steps)][..]);
    (repeats, rarely("", &["turn"])).prop_map(|(repeats, field)| LogOptions {
        repeats,
        step_field: (!field.is_empty()).then(|| field.into()),
        ..LogOptions::default()
    })
}

/// Also returns the warnings of the check.
fn find(branch: &Branch, condition: &Expression) -> Option<(Found, Vec<String>)> {
    let (mut sources, progress) = (Sources::new(&[], 0, branch, 0), Progress::default());
    let checked = check_against_run(condition, Wanted::Condition, branch, &mut sources, &progress);
    let (checked, mut matches, mut has_held) = (checked.ok()?, Vec::<[u64; 2]>::new(), false);
    let scanned = scan(&checked, branch, &mut sources, 0..=u64::MAX, &progress, |step, value| {
        let (holds, number) = (value? == Some(Value::Bool(true)), branch.lanes.number_of(step));
        match matches.last_mut() {
            Some([_, last]) if holds && has_held => *last = number,
            _ => matches.extend(holds.then_some([number; 2])),
        }
        has_held = holds;
        Ok(std::ops::ControlFlow::Continue(()))
    });
    let found = Found { steps: branch.lanes.steps() + 1, matches };
    scanned.ok().map(|()| (found, checked.warnings().to_vec()))
}

/// All that `show` prints of a step, and of the log.
fn show(log: &OpenedRecording, number: u64) -> impl PartialEq + std::fmt::Debug {
    let branch @ Branch { lanes, results, info, .. } = log.run.branch();
    let step = lanes.step_asked_for(number).map(|step| {
        let events = Vec::from_iter(branch.events_in(step..=step).map(|(_, name)| name));
        (branch.hash_at(step), results.stored_tree(lanes.exec_of(step)), events)
    });
    (step, &info.name, lanes.rate, lanes.last_number(), &log.warning, log.replaced)
}

/// Returns how many of the questions the skim has answered.
fn compare(log: &[u8], options: &LogOptions, conditions: &[&str], number: u64) -> usize {
    let skim = |question| skim_bytes(log, options, false, question);
    let Ok(whole) = open_log_with(log, options) else {
        assert!(skim(Question::Step(None)).is_none());
        return 0;
    };
    let number = whole.run.branch().lanes.last_number().saturating_sub(number);
    let shown = skim(Question::Step(Some(number)));
    shown.iter().for_each(|(excerpt, _)| assert_eq!(show(excerpt, number), show(&whole, number)));
    let conditions = Vec::from_iter(conditions.iter().map(|text| text.parse().unwrap()));
    let answered = conditions.iter().filter_map(|condition| {
        let (excerpt, found) = skim_bytes(log, options, false, Question::Find(condition))?;
        let (_, warnings) = find(excerpt.run.branch(), condition).unwrap();
        assert_eq!(Some((found, warnings)), find(whole.run.branch(), condition), "{condition}");
        assert_eq!((&excerpt.warning, excerpt.replaced), (&whole.warning, whole.replaced));
        Some(())
    });
    answered.count() + shown.iter().len()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..ProptestConfig::default() })]

    #[test]
    fn a_skim_answers_as_the_whole_log_does(
        log in logs(),
        options in options(),
        conditions in prop::array::uniform4(select(&CONDITIONS[..])),
        steps_before_end in 0..20_u64,
    ) {
        compare(log.as_bytes(), &options, &conditions, steps_before_end);
    }
}

#[test]
fn what_no_question_reads_is_still_checked() {
    let deep = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let line = |value: &str| format!("{{\"state\": {{\"hp\": 1, \"u\": {value}}}}}\n");
    for value in UNREAD.into_iter().chain([&*deep(255)]) {
        let log = ["0", value, "0"].map(line).concat();
        assert_eq!(compare(log.as_bytes(), &LogOptions::default(), &["hp == 1"], 0), 2, "{value}");
    }
    let too_deep = ["0", &deep(256)].map(line).concat();
    assert_eq!(compare(too_deep.as_bytes(), &LogOptions::default(), &["hp == 1"], 0), 0);
    let mut bad_byte = ["\"a\"", "\"b\""].map(line).concat().into_bytes();
    *bad_byte.iter_mut().find(|byte| **byte == b'b').unwrap() = 0xeb;
    assert_eq!(compare(&bad_byte, &LogOptions::default(), &["hp == 1"], 0), 2);
}

#[test]
fn keys_of_any_length_and_spelling_may_come_and_go_beside_the_one_that_is_read() {
    let long = "a_key_that_is_longer_than_one_window";
    let others = [
        format!(r#""{long}_1": 1"#),
        format!(r#""{long}_2": {{"x": 1}}"#),
        format!(r#""{long}_2": {{"\u0078": 1, "y": {{}}}}"#),
        format!(r#""{long}_2": {{"{long}": 1, "{long}s": 2}}"#),
        format!(r#""{long}_2":   [1], "mode": "run""#),
    ];
    let line = |row: usize| {
        format!("{{\"state\": {{{}, \"hp\": {}}}}}\n", others[row / 2 % others.len()], row % 3)
    };
    let log = String::from_iter((0..30).map(line));
    assert_eq!(compare(log.as_bytes(), &LogOptions::default(), &["hp < 2", "mode == run"], 3), 3);
}

#[test]
fn a_field_is_found_behind_any_space() {
    let line = |space| format!("{{\"state\": {{\"boss\":{space}{{\"hp\": 2}}}}}}\n");
    let log = ["", " ", "\t", "\u{c}", ""].map(line).concat();
    assert_eq!(compare(log.as_bytes(), &LogOptions::default(), &["boss.hp > 1"], 0), 2);
}

#[test]
fn members_of_lists_and_objects_are_those_of_the_whole_log() {
    let members = [2, 3, 2, 5, 0, 1, 2, 3, 5, 2].map(|index| MEMBERS[index]);
    let log = members.map(|members| format!("{{\"state\": {{\"e\": {members}}}}}\n")).concat();
    let conditions = Vec::from_iter(CONDITIONS.into_iter().filter(|it| it.contains("[*]")));
    assert_eq!(compare(log.as_bytes(), &LogOptions::default(), &conditions, 0), 6);
}

#[test]
fn a_usual_log_with_rollbacks_needs_no_whole_reading() {
    let line = |row: u64| {
        let (step, hp, mode) = (row - row / 10 * 3, row % 3, ["idle", "run"][row as usize % 2]);
        let boss = if row == 15 { r#","boss":{"hp":2},"events":["Hit"]"# } else { "" };
        let state = format!(r#"{{"hp":{hp},"mode":"{mode}","e":[{{"x":0}},{{"x":{hp}}}]}}"#);
        format!("{{\"step\":{step},\"state\":{state}{boss}}}\n")
    };
    let (log, conditions) = (String::from_iter((0..99).map(line)), &CONDITIONS[..11]);
    assert_eq!(compare(log.as_bytes(), &LogOptions::default(), conditions, 7), 12);
}
