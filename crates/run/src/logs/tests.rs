use proptest::prelude::*;
use tickscope_engine::sim::{Paint, Scene};
use tickscope_fixtures::seeded_cases;
use tickscope_format::{
    exec::Exec,
    game::ActionIndex,
    limits::{Limit, MAX_FIELDS},
    tree::Value,
};

use super::{
    LogOptions, LogReader, Repeats, entities::Entities, has_more_values, json::Parser, number,
    record::Record,
};
use crate::{
    branch::Branch,
    job::Progress,
    recording::{
        OpenedRecording,
        test_files::{bytes_of, open_bytes, open_log, open_log_with},
    },
    source::Sources,
    stored::StoredTrees,
};

const SNAKE: &str = r##"{"tickscope": 1, "name": "snake", "steps_per_second": 30}
{"step": 0, "state": {"head": {"x": 4, "y": 2}, "mode": "idle"}}
Loading the level
{"step": 1, "state": {"mode": "läuft", "head": {"y": 2, "x": 5}}, "input": {"Right": true, "Steer": -0.5}, "events": ["Turned"], "log": ["turning"], "frame_ms": 33.4, "timers": {"grow": [2, 5]}, "scene": [{"circle": [5, 2, 0.5], "color": "#55a8ff", "of": "head"}]}
Traceback"##;

fn opened(text: &str) -> OpenedRecording {
    open_log(text.as_bytes()).unwrap()
}

/// The state of each step of the line, as text.
fn states(branch: &Branch) -> Vec<String> {
    let state = |step| branch.results.stored_tree(branch.lanes.exec_of(step));
    (0..=branch.lanes.steps())
        .map(|step| state(step).map_or("-".into(), |it| it.to_string()))
        .collect()
}

#[test]
fn a_log_gives_states_input_events_lines_and_scenes_also_after_a_save() {
    let OpenedRecording { run, warning, notes, .. } = opened(SNAKE);
    assert_eq!((warning, notes), (None, vec![]));
    for run in [open_bytes(&bytes_of(&run)).unwrap().run, run] {
        let branch @ Branch { info, lanes, results, .. } = run.branch();
        assert_eq!(
            (&*info.name, info.steps_per_second, info.has_reported_steps),
            ("snake", 30, true)
        );
        assert_eq!(states(branch)[1], r#"(head: (x: 5, y: 2), mode: "läuft")"#);
        let input = lanes.exec(Exec(1)).input.seat(0);
        assert!(info.actions == ["Right"] && input.pressed(ActionIndex(0)));
        assert_eq!(info.axes[0].value_of(input.axis(0)), -0.5);
        assert_eq!(
            (&*results.events[0].name, branch.frame(1).unwrap().dt_ns),
            ("Turned", 33_400_000)
        );
        let lines: Vec<_> = results.log.iter().map(|line| (line.exec.0, &*line.text)).collect();
        assert_eq!(lines, [(1, "Loading the level"), (1, "turning"), (1, "Traceback")]);
        assert_eq!(results.timers.get("grow").unwrap().at(Exec(1)).unwrap().steps_to_go(), 2);

        let (mut sources, mut scene) = (Sources::new(&[], 0, branch, 0), Scene::default());
        scene.of("head", |it| it.circle([5.0, 2.0], 0.5, Paint::Rgb(0x55, 0xa8, 0xff)));
        let pair = sources.of(branch).unwrap().pair(branch, Exec(1), &Progress::default());
        assert_eq!(pair.unwrap().scene(None), Ok(scene));
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_saved_or_arrives() {
    let windows = format!("\u{feff}{}\r\n\r\n", SNAKE.replace('\n', "\r\n\r\n"));
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 5] = [
        SNAKE.replace('\n', "\r").into(),
        windows.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(SNAKE, u16::to_le_bytes),
    ];
    let expected = states(opened(SNAKE).run.branch());
    for file in files {
        assert_eq!(states(open_log(&file).unwrap().run.branch()), expected);
        let mut reader = LogReader::new(LogOptions::default(), false);
        file.chunks(7).for_each(|piece| reader.read(piece).unwrap());
        assert_eq!(states(reader.run().unwrap().unwrap().branch()), expected);
    }
}

/// `lines` has a space between its lines. `expected` is each step as its number, `=` and its state.
#[track_caller]
fn check_steps(lines: &str, options: &LogOptions, expected: &str) {
    let run = open_log_with(lines.replace(' ', "\n").as_bytes(), options).unwrap().run;
    for run in [open_bytes(&bytes_of(&run)).unwrap().run, run] {
        let steps = (0..).zip(states(run.branch()));
        let steps =
            steps.map(|(step, state)| format!("{}={state}", run.branch().lanes.number_of(step)));
        assert_eq!(Vec::from_iter(steps).join("|").replace([' ', '"'], ""), expected, "{lines}");
    }
}

#[test]
fn steps_are_numbered_rolled_back_and_missing_as_the_lines_say() {
    for (lines, expected) in [
        (r#"{"x":1} {"x":2}"#, "0=(x:1)|1=(x:2)"),
        (r#"{"tick":1} {"tick":3.0} {"tick":"9"}"#, "1=(tick:1)|3=(tick:3)|9=(tick:9)"),
        (r#"{"Frame":1700000000000}"#, "1700000000000=(Frame:1700000000000)"),
        (r#"{"state":1} {"state":2} {"state":3} {"step":1,"state":4}"#, "0=1|1=4"),
        (r#"{"state":1} {"state":2} {"step":0,"state":3} {"state":4}"#, "0=3|1=4"),
        (r#"{"step":2,"state":1} {"step":1,"state":2}"#, "1=2"),
        (
            r#"{"step":2,"state":1} {"step":8,"state":2} {"step":5,"state":3} {"state":4}"#,
            "2=1|5=3|6=4",
        ),
        // A number that does not always rise is a field.
        (r#"{"frame":5} {"frame":6} {"frame":5}"#, "0=(frame:5)|1=(frame:6)|2=(frame:5)"),
        (r#"{"step":7,"frame":5} {"step":0,"frame":6}"#, "5=(frame:5,step:7)|6=(frame:6,step:0)"),
        (r#"{"frame":5,"state":{}} {"frame":5,"state":{}}"#, "0=(frame:5)|1=(frame:5)"),
        (r#"{"frame":5,"x":1} {"x":2}"#, "0=(frame:5,x:1)|1=(x:2)"),
        // Keys beside a state.
        (
            r#"{"state":"idle","x":1} {"state":{"a":2},"x":1}"#,
            "0=(state:idle,x:1)|1=(state:(a:2),x:1)",
        ),
        (
            r#"{"tick":4,"hp":3,"state":{"hp":2},"scene":"menu"}"#,
            "4=(_hp:3,hp:2,scene:menu,tick:4)",
        ),
        // Other lines between the steps.
        (r#"{"level":"info","msg":"a"} {"state":1} {"frame":0} {"state":2}"#, "0=1|1=2"),
        (r#"{"x":1} {"level":"info","msg":"a"} {"x":2}"#, "0=(x:1)|1=(x:2)"),
        (r#"{"seed":4} {"tick":7} {"tick":8}"#, "7=(tick:7)|8=(tick:8)"),
        (r#"sent:{"id":3} {"x":1} ...{"x":2}"#, "0=(x:1)|1=(x:2)"),
        (r#"12:00:{"x":1} 12:01:{"x":2}"#, "0=(x:1)|1=(x:2)"),
        (r#"{"x":1} {"x":oops} {"x":3}"#, "0=(x:1)|2=(x:3)"),
        (r#"{"t":0,"seed":4} {"t":1,"tick":7,"x":1} {"t":2,"end":1}"#, "7=(t:1,tick:7,x:1)"),
        (r#"{"state":{},"predicted":[1,2]}"#, "0=(predicted:[1,2])"),
        // Documents.
        (r#"{ "tick":[3,4], "x":[1,2], "map":[0,0,0,0] }"#, "3=(tick:3,x:1)|4=(tick:4,x:2)"),
        (r#"{ "walls":[{},{},{}], "frames":[{"x":1},{"x":2}] }"#, "0=(x:1)|1=(x:2)"),
        (r#"[ {"x":1}, {"x":2} ]"#, "0=(x:1)|1=(x:2)"),
        (r#"{ "x":1 } { "x":2 }"#, "0=(x:1)|1=(x:2)"),
        (r#"{ "who":[{}], "game":{"steps":[{"x":1},{"x":2}]} }"#, "0=(x:1)|1=(x:2)"),
        (
            r#"{ "tick":[3,4,5,6], "x":[1,1,1,2] }"#,
            "3=(tick:3,x:1)|4=(tick:4,x:1)|5=(tick:5,x:1)|6=(tick:6,x:2)",
        ),
    ] {
        check_steps(lines, &LogOptions::default(), expected);
    }
}

#[test]
fn options_say_what_a_repeated_number_means() {
    let repeats = |meaning| LogOptions { repeats: Some(meaning), ..LogOptions::default() };
    check_steps(
        r#"{"tick":1,"x":1} {"tick":1,"x":2}"#,
        &repeats(Repeats::Rollback),
        "1=(tick:1,x:2)",
    );
    let twice = r#"{"step":4,"state":{}} {"step":4,"state":{}}"#;
    check_steps(twice, &repeats(Repeats::Steps), "0=(step:4)|1=(step:4)");

    let line = |(tick, id)| format!(r#"{{"tick":{tick},"id":"{id}"}} "#);
    let step = |tick| format!("{tick}={{a:(id:a,tick:{tick}),b:(id:b,tick:{tick})}}");
    let by_entity = LogOptions { entity: Some("id".into()), ..LogOptions::default() };
    for order in
        [[(1, 'a'), (1, 'b'), (2, 'b'), (2, 'a')], [(1, 'a'), (2, 'a'), (1, 'b'), (2, 'b')]]
    {
        check_steps(&order.map(line).concat(), &by_entity, &[1, 2].map(step).join("|"));
    }
    let episodes = [(1, 'a'), (1, 'b'), (2, 'a'), (1, 'c'), (2, 'c')].map(line).concat();
    let expected = "0={a:(id:a,tick:1),b:(id:b,tick:1)}|1={a:(id:a,tick:2)}|2={c:(id:c,tick:1)}|3={c:(id:c,tick:2)}";
    check_steps(&episodes, &by_entity, expected);
}

#[test]
fn options_name_the_number_and_the_array() {
    let by_turn = LogOptions { step_field: Some("turn".into()), ..LogOptions::default() };
    check_steps(r#"{"turn":4,"frame":0}"#, &by_turn, "4=(frame:0,turn:4)");
    check_steps(r#"{"turn":4,"step":0,"state":{}}"#, &by_turn, "4=(step:0,turn:4)");
    let moves = LogOptions { step_array: Some("game.moves".into()), ..LogOptions::default() };
    check_steps(r#"{ "map":[{},{}], "game":{"moves":[{"x":1}]} }"#, &moves, "0=(x:1)");

    for (options, cause) in [(by_turn, "no field `turn`"), (moves, "no array at `game.moves`")] {
        let error = open_log_with(b"{\n\"x\":1}", &options).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// A link sends each line as it comes, so nothing can be judged from later lines.
#[test]
fn a_log_that_is_shown_line_by_line_ends_with_the_same_steps() {
    for lines in [
        r#"{"frame":5} {"frame":9} {"frame":5} {"frame":6}"#,
        r#"{"level":"info","msg":"a"} {"tick":4} {"tick":6}"#,
        r#"{"seed":4} {"step":0,"state":1} {"step":1,"state":2}"#,
    ] {
        let mut reader = LogReader::new(LogOptions::default(), false);
        for line in lines.split(' ') {
            reader.read(format!("{line}\n").as_bytes()).unwrap();
            reader.run().unwrap();
        }
        let whole = opened(&lines.replace(' ', "\n")).run;
        let [live, whole] = [reader.run().unwrap().unwrap().branch(), whole.branch()];
        assert_eq!(
            (states(live), live.lanes.last_number()),
            (states(whole), whole.lanes.last_number())
        );
    }
}

#[test]
fn a_log_of_every_second_step_packs_as_small_as_any_other() {
    let size = |stride: u64| {
        let line =
            |row| format!("{{\"step\": {}, \"state\": {}}}\n", 9_000_000 + row * stride, row % 97);
        bytes_of(&opened(&String::from_iter((0..5000).map(line))).run).len()
    };
    assert!(size(2) * 10 < size(1) * 11, "{} and {}", size(2), size(1));
}

#[test]
fn an_event_with_data_is_named_by_its_key() {
    let run =
        opened(r#"{"state": 1, "events": [{"Hurt": {"hp": 2}}, {"Coin": 3}, {"a": 1, "b": 2}, {"type": "Hit", "hp": 1}, {"name": "Won"}]}"#)
            .run;
    let names: Vec<_> = run.branch().events_in(0..=0).map(|(_, name)| name).collect();
    assert_eq!(names, ["Hurt(hp: 2)", "Coin(3)", "(a: 1, b: 2)", "Hit(hp: 1)", "Won"]);
}

#[test]
fn numbers_read_back_exactly() {
    let numbers = "18446744073709551615, -9223372036854775808, NaN, -Infinity, 0.1, 5e-324, -0.0";
    let run = opened(&format!(r#"{{"state": [{numbers}, null]}}"#)).run;
    let expected = format!("[{}, None]", numbers.replace("Infinity", "inf"));
    assert_eq!(states(run.branch()), [expected]);
}

#[test]
fn values_are_counted_without_parsing_them() {
    let text = r#"{"a,[": [1, [], {"b": "\",{"},], "c": {}} [1, 2, 3]"#;
    assert!(has_more_values(text, 5) && !has_more_values(text, 6));
}

#[test]
fn a_document_over_the_limit_is_refused_by_the_size_of_its_file() {
    let mut reader = LogReader::new(LogOptions::default(), true);
    reader.file_bytes = 2 << 30;
    let error = reader.read(format!("[{{{}", " ".repeat(17 << 20)).as_bytes()).unwrap_err();
    assert!(error.to_string().ends_with("larger than the limit of 1 GiB"), "{error}");
}

#[test]
fn what_cannot_be_read_is_named_with_its_line_and_the_steps_before_it_are_kept() {
    let first = "{\"x\": 1}\n";
    for (rest, loss) in [
        (r#"{"x": 2"#, "its last line, 2, is cut short"),
        ("{\"x\": }\n", "line 2: it is not valid JSON, so its step is missing"),
    ] {
        let log = opened(&format!("{first}{rest}"));
        assert_eq!(
            (log.warning.as_deref(), states(log.run.branch())),
            (Some(loss), vec!["(x: 1)".into()])
        );
    }
    let notes = opened(r#"{"state": {"x": 0, "x": 1}, "scene": [{"circle": [1]}]}"#).notes;
    assert!(
        notes[0].contains("a key twice") && notes[1].contains("a shape of an unknown"),
        "{notes:?}"
    );
    assert!(opened("[\n{\"x\": 1},\n{\"x\"").warning.unwrap().starts_with("item 2: from here on"));
    let first = "{\"state\": {\"x\": 1}}\n";
    for (rest, cause) in [
        (r#"{"step": -1, "state": 1}"#.into(), "line 2: the step -1 is not a whole number"),
        (r#"{"step": 1e300, "state": 1}"#.into(), "line 2: the step 1e300 is not a whole number"),
        (r#"{"tickscope": 2}"#.into(), "line 2: the log has version 2"),
        (format!("{{\"x\": {}\n", "[".repeat(300)), "line 2: it is nested more than 256 deep"),
        (
            format!("{{\"state\": [{}]}}", "0,".repeat(MAX_FIELDS)),
            "line 2: a stored state holds at most 4 million fields",
        ),
        ("x".repeat(17 << 20), "line 2: it is longer than the limit of 16 MiB"),
    ] {
        let log = opened(&format!("{first}{rest}"));
        assert!(log.warning.as_ref().unwrap().starts_with(cause), "{:?}", log.warning);
        assert_eq!(states(log.run.branch()), ["(x: 1)"]);
    }
    // Python on Windows redirects its output in the local code page.
    let loss = open_log(b"{\"x\": 1}\n{\"x\": \"Zo\xeb\"}\n").unwrap().warning;
    assert_eq!(loss.unwrap(), "line 2: left out characters that are not UTF-8");
    assert!(open_log(b"only text\n").err().unwrap().to_string().contains("no line of this log"));
}

#[test]
fn a_document_is_cut_into_steps_whatever_else_it_holds() {
    let text = r#"{"ticks": [9], "map": [[1], [2], [3]], "of": {"x": [5, 6], "y": [[7], null]}, "ticks": [3, 4,]}"#;
    for text in [text.into(), text.replacen('{', "{\n", 1), format!("[\n{text}\n]")] {
        let mut reader = LogReader::new(LogOptions::default(), true);
        reader.read(text.as_bytes()).and_then(|()| reader.read_last_line()).unwrap();
        let branch = reader.run().unwrap().unwrap().branch();
        let steps = ["(of: (x: 5, y: [7]), ticks: 3)", "(of: (x: 6, y: None), ticks: 4)"];
        assert_eq!(states(branch), steps);
        assert_eq!(&*branch.results.log[0].text, "(map: [[1], [2], [3]], of: ())");
    }
}

#[test]
fn a_document_on_one_long_line_opens_unless_it_is_cut_short() {
    let text =
        |mib: usize| format!(r#"{{"steps": [{{"x": 1}},{}{{"x": 2}}]}}"#, " ".repeat(mib << 20));
    let read = |text: &str| {
        let mut reader = LogReader::new(LogOptions::default(), true);
        reader.read(text.as_bytes()).and_then(|()| reader.read_last_line()).map(|()| reader)
    };
    for text in [text(5), text(5) + "\n", text(17)] {
        assert_eq!(
            states(read(&text).unwrap().run().unwrap().unwrap().branch()),
            ["(x: 1)", "(x: 2)"]
        );
    }
    let error = read(text(17).trim_end_matches(['}', ']'])).err().unwrap();
    assert_eq!(error.to_string(), "line 1: it is cut short, or not valid JSON");
}

#[test]
fn an_array_of_one_run_is_opened_but_one_step_is_not() {
    for (name, steps) in
        [("runs", &["(x: 1)", "(x: 2)"][..]), ("steps", &["(of: [(x: 1), (x: 2)])"])]
    {
        let mut reader = LogReader::new(LogOptions::default(), true);
        let text = format!("{{\n\"{name}\": [{}]}}", r#"{"of": [{"x": 1}, {"x": 2}]}"#);
        reader.read(text.as_bytes()).and_then(|()| reader.read_last_line()).unwrap();
        assert_eq!(states(reader.run().unwrap().unwrap().branch()), steps);
    }
}

#[test]
fn a_step_of_many_lines_is_refused_as_soon_as_it_has_too_many_fields() {
    let line =
        Record::parse(1, &format!("{{\"cells\": [{}]}}", "0,".repeat(MAX_FIELDS / 2))).unwrap().0;
    let mut entities = Entities::default();
    let mut add = |id| entities.add(0, &Value::Int(id), line.object.clone(), Vec::new()).map(drop);
    assert_eq!([add(0), add(1)], [Ok(()), Err(Limit::Fields)]);
    assert!(entities.take().is_empty());
}

/// Few keys, so that objects share some and repeat some.
fn any_object() -> impl Strategy<Value = String> {
    fn object(value: impl Strategy<Value = String>, most: usize) -> impl Strategy<Value = String> {
        let field = ("[a-c]|[1-3]?[0-9]", value).prop_map(|(key, it)| format!("\"{key}\": {it}"));
        prop::collection::vec(field, 0..most).prop_map(|it| format!("{{{}}}", it.join(",")))
    }
    let value = r#"null|true|[0-9]|0\.5|"[ab]{0,2}""#.prop_recursive(2, 24, 4, |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![list.prop_map(|it| format!("[{}]", it.join(","))), object(inner, 4)]
    });
    object(value, 40)
}

proptest! {
    #![proptest_config(seeded_cases(256))]

    #[test]
    fn the_line_before_leaves_no_trace(old in any_object(), new in any_object()) {
        let (fresh, parser) = Record::parse(1, &new).unwrap();
        for old in [&old, &new] {
            let old = Record::parse(1, old).unwrap().0.object;
            let (over, other) = Record::parse_over(old, 1, &new).unwrap();
            prop_assert_eq!((&over.object, other.has_dropped_key), (&fresh.object, parser.has_dropped_key));
        }
    }

    #[test]
    fn a_plain_number_is_what_the_standard_library_reads(text in r"-?[0-9]{1,15}(\.[0-9]{0,9})?|-?0(\.0*)?") {
        prop_assert_eq!(Parser::new(&text).value(1), Ok(number(text.parse().unwrap())));
    }
}
