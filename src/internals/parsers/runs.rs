//! The parsers that give a run: recordings, logs and scenarios.

use tickscope_analysis::{
    check::diff,
    pacing::{Conditions, PacingTest},
    scenario::{Line, Overrides, Scenario, write_scenario},
    story::EdgeRef,
};
use tickscope_format::{entry::Entry, exec::Exec, tree::Value};
use tickscope_run::{
    branch::Branch,
    cursor::{Cursor, TimeAxis},
    fields::positions,
    host::Host,
    job::Progress,
    recipe::Recipe,
    recording::test_files,
    replay::Replayer,
    run::Run,
    schedule::Schedule,
    stored::{DecodedBlock, StoredTrees},
    telemetry::Telemetry,
};

use super::tables::check_telemetry;

/// Long runs are as valid as short ones, but would slow the fuzzer down.
const LAST_STEP: u64 = 40;
const PACED_NS: u64 = 400_000_000;
const KEYFRAME_BYTES: usize = 1 << 20;

/// The first byte of a recording's input says what the rest is.
const WHOLE_FILE: u8 = 0;
const PLAIN_CHUNKS: u8 = 1;
const CHUNKS_TO_FIT: u8 = 2;

pub fn scenario_seeds(host: &Host) -> Vec<String> {
    let (action, config) = (&host.info.actions[0], host.built_in_config);
    let scripts = [
        format!(
            r#"Tap("{action}"), Until(3), Press("{action}"), FrameMs(95.0), Cover, Frames(2), Resume,
            Until(9), Rewind(4), Release("{action}"), PilotUntil(7), RewindAndResend(6), Here,
            ExpectEvent(1, "A"), ExpectNoEvent(2, "B"), ExpectLost(5, "C")"#
        ),
        format!(
            r#"Seat(1), Held(["{action}"]), RawAxis(2, -9), WholeStep, FramesNs([0, 40000000]),
            Clock(kind: Float, cap: 2, backlog: true), CutFrame(ns: 90000000, step: 4),
            Clock(kind: Loop, cap: None), ExactFrame(ns: 5, steps: 2), Frames(2),
            Expect("player.position.x < 3"), ExpectHash("00"), WaitFor("step > 9", 2),
            ExpectAlways(0, 3, "player.grounded"), ExpectEver(1, 2, "prev(step) > 0")"#
        ),
        format!("Until(1), Config({config:?}), Until(2)"),
    ];
    let schedules = ["60", "47,jitter=3ms", "120,stall=95ms/0.2s,seed=3"];
    let scenario = |(script, frames)| format!("(seed: 1, frames: {frames:?}, script: [{script}])");
    scripts.into_iter().zip(schedules).map(scenario).collect()
}

fn play(host: &Host, scenario: &Scenario, last_step: Option<u64>) -> Option<Branch> {
    let mut replayer = Replayer::new(host.clone(), scenario.seed, KEYFRAME_BYTES);
    let config = scenario.config.as_deref().unwrap_or(host.built_in_config);
    let mut branch = replayer.begin(config.into()).ok()?;
    let overrides = Overrides { last_step, ..Overrides::default() };
    scenario.play(&mut replayer, &mut branch, overrides, &Progress::default()).ok()?;
    Some(branch)
}

pub fn check_scenario(host: &Host, text: &str) -> Option<()> {
    let mut scenario = Scenario::parse(text).ok()?;
    let written = ron::to_string(&scenario).expect("a scenario can be written");
    // As text, since NaN equals nothing.
    assert_eq!(format!("{:?}", Scenario::parse(&written)), format!("{:?}", Ok::<_, ()>(&scenario)));

    for line in &mut scenario.script {
        // While the game is paused, frames go on without ever reaching the last step.
        if let Line::Frames(count) = line {
            *count %= LAST_STEP;
        }
    }
    let branch = play(host, &scenario, Some(LAST_STEP))?;
    check_branch(&branch);

    let text =
        write_scenario(&branch, scenario.seed, Cursor::at_end(&branch), "").expect("it is written");
    let captured = Scenario::parse(&text).expect("a captured scenario reads back");
    let again = play(host, &captured, None).expect("a captured scenario plays");
    assert!(again.results.hashes.iter().eq(branch.results.hashes.iter()), "{text}");
    check_saving(&Run::new(scenario.seed, branch));
    Some(())
}

pub fn recording_seeds(host: &Host) -> Vec<Vec<u8>> {
    let (mut runs, mut seeds) = (Vec::new(), Vec::new());
    // The last scenario is mostly config text, which the reader does not look into.
    for text in &scenario_seeds(host)[..2] {
        let scenario = Scenario::parse(text).expect("a seed is valid");
        let mut branch = play(host, &scenario, None).expect("a seed plays");
        branch.lanes.configs[0] = "()".into();
        branch.results.trees.truncate(1);
        let mut run = Run::new(1, branch.clone());
        branch.truncate(3);
        branch.lanes.configs[0] = "()".into();
        branch.push(Entry::PauseGame).expect("it is short");
        run.fork("fork", branch);
        run.bookmark(2, "note".into());
        let log = run.branch().log.clone();
        run.branches[1].recipe =
            Some(Recipe { log, pilot_again: false, is_dropped: true, steps: 9 });

        runs.push(run);
    }
    let logs = log_seeds().into_iter().map(|log| test_files::open_log(log.as_bytes()));
    runs.extend(logs.map(|opened| opened.expect("a seed is valid").run));
    let external = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/3/external.tick");
    for file in runs.iter().map(test_files::bytes_of).chain(std::fs::read(external)) {
        let plain = test_files::plain_chunks(&file);
        let kinds = [(WHOLE_FILE, &file), (PLAIN_CHUNKS, &plain), (CHUNKS_TO_FIT, &plain)];
        seeds.extend(kinds.map(|(kind, bytes)| [&[kind], &bytes[..]].concat()));
    }
    seeds
}

pub fn check_recording(input: &[u8]) -> Option<()> {
    let (kind, bytes) = input.split_first()?;
    let is_format_1 = kind / 3 % 2 == 1;
    let file = match kind % 3 {
        WHOLE_FILE => bytes.to_vec(),
        kind => test_files::file_of_plain_chunks(bytes, kind == CHUNKS_TO_FIT, is_format_1),
    };
    check_run(test_files::open_in_little_memory(&file).ok()?.run);
    Some(())
}

pub fn log_seeds() -> Vec<String> {
    let full = r##"{"tickscope": 1, "name": "snake", "steps_per_second": 30}
{"step": 1, "state": {"head": {"x": 4, "y": 2e0}, "tail": [null, true, "\u00e9"]}}
text
{"step": 3, "state": {"head": {"x": NaN}}, "input": {"Go": true, "Aim": -0.5}, "events": ["A", 1], "frame_ms": 9}
{"step": 2, "state": 1, "input": {"Aim": 40}, "predicted": true, "log": "a", "timers": {"t": [1, 2]}}
{"step": 0, "state": [], "scene": [{"line": [1, 2, 3, 4], "color": "#55a8ff", "of": "head"}, {"caption": 1}]}"##;
    vec![full.into(), "{\"tick\": 2, \"id\": 18446744073709551615}\n{\"x\": -1.5}\n".into()]
}

pub fn check_log(input: &[u8]) -> Option<()> {
    let run = test_files::open_log(input).ok()?.run;
    let branch = run.branch();
    for step in (0..=branch.lanes.steps()).filter(|&step| branch.has_step(step)) {
        assert!(branch.results.stored_tree(branch.lanes.exec_of(step)).is_some());
    }
    check_run(run);
    Some(())
}

pub fn check_run(run: Run) {
    assert!(run.current < run.branches.len());
    assert!(run.bookmarks.is_sorted_by(|a, b| a.step < b.step));
    run.branches.iter().for_each(|named| check_branch(&named.branch));
    check_telemetry(Telemetry::of_branch(String::new(), run.branch()));
    let scenario = write_scenario(run.branch(), run.seed, Cursor::at_end(run.branch()), "");
    assert!(scenario.is_ok() || !run.branch().info.is_replayable);
    check_saving(&run);

    let progress = Progress::default();
    assert!(
        diff([&run, &run], &[], &Default::default(), &progress)
            .expect("it is not cancelled")
            .divergence
            .is_none()
    );
    let (original, conditions) = (run.branch(), Conditions::default());
    let test =
        PacingTest { original, game: None, conditions, length_ns: PACED_NS, keeps_results: false };
    let trials = test.run(&[Schedule::rate(50)], &progress).unwrap_or_default();
    assert!(trials.iter().all(|trial| trial.presses.lost == 0));
}

/// Runs the queries that the panels run.
fn check_branch(branch: &Branch) {
    let Branch { lanes, results, .. } = branch;
    assert_eq!(results.len(), lanes.execs.len());
    for exec in (0..results.len()).map(Exec::at) {
        let (row, cursor) = (lanes.exec(exec), Cursor::on_exec(lanes, exec));
        // A capture's step 0 can run again.
        let is_first = row.step == 0 && row.parent == Exec::START;
        assert!(is_first || lanes.exec(row.parent).step + 1 == row.step);
        assert!(TimeAxis::Frames.cursor_x(lanes, cursor).is_finite());
        cursor.step_forward(lanes);
        cursor.frame_back(branch);
        for (_, lane) in &results.timers.lanes {
            lanes.timer_event(lane, exec);
        }
    }
    branch.event_outcomes(0..results.events.len()).for_each(drop);
    for (&control, lane) in &lanes.edges {
        for row in (0..lane.len()).take(LAST_STEP as usize) {
            EdgeRef { control, row }.story(branch);
        }
    }
    for span in results.states.spans() {
        let Ok(block) = DecodedBlock::of(&span.block) else { continue };
        for row in span.execs.clone().map(|exec| span.row_of(exec)) {
            _ = (block.tree(row).map(|tree| positions(&tree)), block.scene(row));
        }
    }
    for tree in results.trees.iter().filter_map(|(_, bytes)| Value::from_bytes(bytes)) {
        let back = Value::from_bytes(&tree.to_bytes()).expect("a tree reads back");
        assert_eq!((back.to_string(), &back), (tree.to_string(), &tree));
    }
}

/// Whatever is in memory can be saved, and opens again whole and the same.
fn check_saving(run: &Run) {
    let back = test_files::open_bytes(&test_files::bytes_of(run)).expect("a saved run opens");
    assert_eq!(back.warning, None);
    assert_eq!((back.run.current, &back.run.bookmarks), (run.current, &run.bookmarks));
    assert_eq!(back.run.branches.len(), run.branches.len());
    for (a, b) in run.branches.iter().zip(&back.run.branches) {
        assert_eq!(a.name, b.name);
        assert!(a.branch.log.iter().eq(b.branch.log.iter()));
        assert!(a.branch.results.hashes.iter().eq(b.branch.results.hashes.iter()));
    }
}
