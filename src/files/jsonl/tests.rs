use std::{fs, io::Write, sync::Arc, thread, time::Duration};

use crate::{
    files::{
        kind::FileKind,
        recording::{
            self, OpenedRecording,
            test_files::{bytes_of, open_bytes, open_log},
        },
    },
    history::{branch::Branch, job::Progress, rows::Exec, source::Sources},
    sim::{Paint, Scene, host::ActionIndex},
};

const SNAKE: &str = r##"{"tickscope": 1, "name": "snake", "steps_per_second": 30}
{"step": 0, "state": {"head": {"x": 4, "y": 2}, "mode": "idle"}}
Loading the level
{"step": 1, "state": {"mode": "läuft", "head": {"y": 2, "x": 5}}, "input": {"Right": true, "Steer": -0.5}, "events": ["Turned"], "log": ["turning"], "frame_ms": 33.4, "timers": {"grow": [2, 5]}, "scene": [{"circle": [5, 2, 0.5], "color": "#55a8ff", "of": "head"}]}
Traceback"##;

fn opened(text: &str) -> OpenedRecording {
    open_log(text.as_bytes()).unwrap()
}

/// The state of each step of the line, as text, or `-` for a missing one.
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
        assert_eq!((&*info.name, info.steps_per_second, info.is_captured), ("snake", 30, true));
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
        let mut reader = super::LogReader::default();
        file.chunks(7).for_each(|piece| reader.read(piece).unwrap());
        assert_eq!(states(reader.run().unwrap().unwrap().branch()), expected);
    }
}

#[test]
fn steps_are_numbered_rolled_back_and_missing_as_the_lines_say() {
    for (lines, expected) in [
        (r#"{"x":1} {"x":2}"#, &["(x: 1)", "(x: 2)"][..]),
        (r#"{"tick":1} {"frame":3.0}"#, &["-", "(tick: 1)", "-", "(frame: 3.0)"]),
        (r#"{"state":1} {"state":2} {"state":3} {"step":1,"state":4}"#, &["1", "4"]),
        (r#"{"state":1} {"state":2} {"step":0,"state":3} {"state":4}"#, &["3", "4"]),
        (r#"{"step":2,"state":1} {"step":1,"state":2}"#, &["-", "2"]),
        (r#"{"state":"idle","x":1}"#, &[r#"(state: "idle", x: 1)"#]),
    ] {
        assert_eq!(states(opened(&lines.replace(' ', "\n")).run.branch()), expected, "{lines}");
    }
}

#[test]
fn an_event_with_data_is_named_by_its_key() {
    let run =
        opened(r#"{"state": 1, "events": [{"Hurt": {"hp": 2}}, {"Coin": 3}, {"a": 1, "b": 2}]}"#)
            .run;
    let names: Vec<_> = run.branch().events_in(0..=0).map(|(_, name)| name).collect();
    assert_eq!(names, ["Hurt(hp: 2)", "Coin(3)", "(a: 1, b: 2)"]);
}

#[test]
fn numbers_read_back_exactly() {
    let numbers = "18446744073709551615, -9223372036854775808, NaN, -Infinity, 0.1, 5e-324, -0.0";
    let run = opened(&format!(r#"{{"state": [{numbers}, null]}}"#)).run;
    let expected = format!("[{}, None]", numbers.replace("Infinity", "inf"));
    assert_eq!(states(run.branch()), [expected]);
}

#[test]
fn what_cannot_be_read_is_named_with_its_line_and_the_steps_before_it_are_kept() {
    let first = "{\"x\": 1}\n";
    for (rest, note) in [
        (r#"{"x": 2"#, "its last line, 2, is cut short"),
        ("{\"x\": }\n", "not valid JSON, which is now a log line (1 time, first on line 2)"),
        (r#"{"step": 0, "state": {"x": 1}, "scene": [{"circle": [1]}]}"#, "a shape of an unknown"),
    ] {
        let log = opened(&format!("{first}{rest}"));
        assert!(log.warning.is_none() && log.notes[0].contains(note), "{:?}", log.notes);
        assert_eq!(states(log.run.branch()), ["(x: 1)"]);
    }
    for (rest, cause) in [
        (r#"{"step": -1, "state": 1}"#.into(), "line 2: the step -1 is not a whole number"),
        (r#"{"step": 1e300, "state": 1}"#.into(), "line 2: a run holds at most 10 million steps"),
        (r#"{"tickscope": 2}"#.into(), "line 2: the log has version 2"),
        (format!("{{\"x\": {}\n", "[".repeat(300)), "line 2: it is nested more than 256 deep"),
        ("x".repeat(17 << 20), "line 2: it is longer than the limit of 16 MiB"),
    ] {
        let log = opened(&format!("{first}{rest}"));
        assert!(log.warning.as_ref().unwrap().starts_with(cause), "{:?}", log.warning);
        assert_eq!(states(log.run.branch()), ["(x: 1)"]);
    }
    // Python on Windows redirects its output in the local code page.
    let notes = open_log(b"{\"x\": 1}\n{\"x\": \"Zo\xeb\"}\n").unwrap().notes;
    assert!(notes[0].contains("not UTF-8 (1 time, first on line 2)"), "{notes:?}");
    assert!(open_log(b"only text\n").err().unwrap().to_string().contains("no line of this log"));
}

#[test]
fn a_log_is_known_by_its_lines_and_followed_until_it_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("output.txt");
    fs::write(&path, "Engine 4.2\n{\"x\": 1}\n{\"x\"").unwrap();
    assert!(matches!(FileKind::of(&path), Ok(FileKind::Recording)));
    let tail = recording::open(&path, &Progress::default()).unwrap().rest.unwrap();
    let follower = crate::files::watch::FileFollower::follow(&path, tail, Arc::new(|| {}));
    let next_growth = || {
        let mut polls = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(10)));
        polls.find_map(|_| follower.poll()).unwrap()
    };

    fs::File::options().append(true).open(&path).unwrap().write_all(b": 2}\n").unwrap();
    assert_eq!(states(&next_growth().branch), ["(x: 1)", "(x: 2)"]);
    fs::write(&path, "{\"x\": 7}\n".repeat(9)).unwrap();
    assert!(next_growth().ending.unwrap().unwrap_err().to_string().contains("another"));
}
