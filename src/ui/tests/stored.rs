//! Files that a release wrote. Every later version must open them whole, so they are never remade.

use std::{collections::HashMap, path::PathBuf};

use tickscope_analysis::check::verify;
use tickscope_fixtures::hosts;
use tickscope_format::{exec::Exec, tree::Value};
use tickscope_run::{
    branch::Branch,
    event_outcome::EventOutcome,
    host::host_for,
    job::Progress,
    recording::{OpenedRecording, open},
    run::NamedBranch,
    source::Sources,
};

use super::window::{Window, launch};
use crate::ui::{
    Launch,
    settings::{SETTINGS_KEY, Settings},
};

fn stored(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored", name].iter().collect()
}

fn opened(name: &str) -> OpenedRecording {
    open(&stored(name), &Progress::default()).unwrap()
}

/// How much there is of each thing, with sums where a count would miss a wrong value.
fn inventory(branch: &Branch) -> String {
    let Branch { lanes, results, .. } = branch;
    let execs = || (0..results.len()).map(Exec::at);
    let samples = execs().flat_map(|exec| (0..results.channels()).map(move |it| (exec, it)));
    let bits = samples.map(|(exec, channel)| results.channel(exec, channel).to_bits());
    let timers = results.timers.lanes.iter().map(|(_, lane)| lane.changes.len());
    format!(
        "step {} {}; {} runs, {} frames, {} ns, {} dropped, {} edges, {} marks, {} events, \
         {} timer changes, {} trees; channels {:08x}, flags {}",
        lanes.last_number(),
        results.hash(lanes.tip()),
        results.len() - 1,
        lanes.frame_count(),
        lanes.frames.at(lanes.frame_count()).end_ns,
        lanes.dropped,
        lanes.edges.values().map(|lane| lane.len()).sum::<usize>(),
        lanes.marks.len(),
        results.events.len(),
        timers.sum::<usize>(),
        results.trees.iter().filter_map(|(_, bytes)| Value::from_bytes(bytes)).count(),
        bits.fold(0, u32::wrapping_add),
        execs().map(|exec| u32::from(results.flags(exec))).sum::<u32>(),
    )
}

#[test]
fn each_recording_holds_all_that_it_did() {
    let mut found = String::new();
    for name in ["platformer", "racer", "swarm", "duel", "recovery"] {
        let OpenedRecording { run, warning, .. } = opened(&format!("1/{name}.tick"));
        // A recovery file has no end.
        assert_eq!(warning.is_some(), name == "recovery");
        let bookmarks: Vec<u64> = run.bookmarks.iter().map(|mark| mark.step).collect();
        found += &format!(
            "{name}: seed {}, branch {}, bookmarks {bookmarks:?}\n",
            run.seed, run.current
        );
        for named in &run.branches {
            found += &format!("    {}: {}\n", named.name, inventory(&named.branch));
        }
    }
    let expected = std::fs::read_to_string(stored("1/inventory.txt")).unwrap();
    assert!(found.lines().eq(expected.lines()), "found:\n{found}");
}

/// The states and scenes that can be read without the game.
fn stored_inventory(branch: &Branch) -> String {
    fn add_leaves(value: &Value, (count, bits): (usize, u64)) -> (usize, u64) {
        let own = (count + 1, bits.wrapping_add(value.number().map_or(0, f64::to_bits)));
        value.children().iter().fold(own, |sums, (_, child)| add_leaves(child, sums))
    }
    let mut sources = Sources::new(&[], 0, branch, 0);
    let (mut states, mut shapes, mut sums) = (0, 0, (0, 0));
    for exec in (0..branch.results.len()).map(Exec::at) {
        let state = sources.of(branch).and_then(|it| it.state(branch, exec, &Progress::default()));
        let Ok(state) = state else { continue };
        (states, sums) = (states + 1, add_leaves(&state.tree().unwrap(), sums));
        shapes += state.scene(&*state, 1.0).unwrap().shapes.len();
    }
    let ((nodes, bits), lines) = (sums, branch.results.log.len());
    format!("{states} states, {nodes} nodes {bits:016x}, {shapes} shapes, {lines} log lines")
}

#[track_caller]
fn check_inventory(format: u8, names: &[&str]) {
    let mut found = String::new();
    for &name in names {
        let OpenedRecording { run, warning, .. } = opened(&format!("{format}/{name}"));
        assert_eq!(warning.is_some(), name == "recovery.tick");
        found += &format!("{name}: branch {}, {} bookmarks\n", run.current, run.bookmarks.len());
        for NamedBranch { name, branch, recipe } in &run.branches {
            found += &format!("    {name}: {}\n", inventory(branch));
            let recipe = recipe.as_ref().map_or(0, |recipe| recipe.log.len());
            found += &format!("        {}, {recipe} entries of recipe\n", stored_inventory(branch));
        }
    }
    let expected = std::fs::read_to_string(stored(&format!("{format}/inventory.txt"))).unwrap();
    assert!(found.lines().eq(expected.lines()), "found:\n{found}");
}

#[test]
fn each_file_of_format_2_holds_all_that_it_did() {
    check_inventory(
        2,
        &["platformer.tick", "slice.tick", "recovery.tick", "capture.tick", "log.jsonl"],
    );
}

#[test]
fn each_file_of_format_3_holds_all_that_it_did() {
    check_inventory(3, &["platformer.tick", "numbered.tick", "trace.tick", "external.tick"]);
    let run = opened("3/numbered.tick").run;
    let Branch { lanes, results, .. } = run.branch();
    let numbers = Vec::from_iter((0..=lanes.steps()).map(|step| lanes.number_of(step)));
    assert_eq!(numbers, [12_000_000, 12_000_002, 12_000_010]);
    let aim = results.inputs.names().find(|input| &*input.name == "aim").unwrap();
    assert_eq!(results.inputs.value(aim, lanes.tip()), Some(0.001));
}

#[test]
fn a_run_of_an_external_game_keeps_its_saves_pictures_and_links() {
    let run = opened("3/external.tick").run;
    let (branch, external) = (run.branch(), run.branch().info.external.as_ref().unwrap());
    assert_eq!((&*external.arguments[0], &*external.ignored[0].to_string()), ("-easy", "stamp"));
    assert_eq!(*external.saves.list()[0].contents, *b"7");
    assert_eq!(branch.results.pictures.len(), 5);
    let mut sources = Sources::new(&[], 0, branch, 0);
    let state = sources.of(branch).unwrap().state(branch, Exec(8), &Progress::default()).unwrap();
    let values = ["all[0].x", "level[2][19]", "level[25][0]"];
    let values = values.map(|path| state.value_at(&path.parse().unwrap()).unwrap());
    assert_eq!(values, [8, 2, 1].map(|it| Some(Value::Int(it))));
}

#[test]
fn a_scenario_with_expressions_and_an_edit_is_taken() {
    let window = Window::open(&[&stored("2/scenario.ron")]);
    assert_eq!(window.app().error(), None);
    let recorded = opened("2/platformer.tick").run;
    assert!(window.session().branch().log.iter().eq(recorded.branches[0].branch.log.iter()));
}

#[test]
fn each_sample_replays_to_its_stored_hashes() {
    let first = ["1/platformer.tick", "1/racer.tick", "1/swarm.tick", "1/recovery.tick"];
    for name in first.into_iter().chain([
        "2/platformer.tick",
        "2/slice.tick",
        "2/recovery.tick",
        "3/platformer.tick",
    ]) {
        let run = opened(name).run;
        let host = host_for(&hosts(), &run.branch().info).unwrap();
        let failure = verify(&run, &host, &Progress::default()).unwrap().failure;
        assert!(failure.is_none(), "{name}: {failure:?}");
    }
}

#[test]
fn a_recording_of_another_game_shows_its_ledger() {
    let window = Window::open(&[&stored("1/duel.tick")]);
    let branch = window.session().branch();
    let verdicts: Vec<_> =
        (0..branch.results.events.len()).map(|it| branch.event_outcome(it)).collect();
    assert!(EventOutcome::ALL.iter().all(|verdict| verdicts.contains(verdict)));
    assert_eq!(window.app().error(), None);
}

#[test]
fn a_scenario_a_config_and_a_key_map_are_taken() {
    let (config, keys) = (Some(stored("1/config.ron")), Some(stored("1/keys.ron")));
    let window =
        Window::of(Launch { config, keys, ..launch(hosts(), &[&stored("1/scenario.ron")]) });
    let (app, session) = (window.app(), window.session());
    assert_eq!(app.error(), None);
    assert!(session.config.file_error.is_none() && app.key_file.as_ref().unwrap().error.is_none());
    window.assert_shows("Jump, seat 1");

    let recorded = opened("1/platformer.tick").run;
    let [played, recorded] = [&session.run, &recorded].map(|run| &run.branches[0].branch);
    assert!(played.log.iter().eq(recorded.log.iter()));
}

/// Checks that every panel is kept.
fn settings_in(name: &str) -> Settings {
    let text = std::fs::read_to_string(stored(name)).unwrap();
    let store: HashMap<String, String> = ron::from_str(&text).unwrap();
    let settings: Settings = ron::from_str(&store[SETTINGS_KEY]).unwrap();
    let layouts = ron::to_string(&settings.layouts).unwrap();
    assert_eq!(layouts.matches("Pane(").count(), text.matches("Pane(").count());
    settings
}

#[test]
fn settings_are_taken() {
    let settings = settings_in("1/settings.ron");
    assert!(!settings.is_dark);
    assert_eq!(settings.recent_files, [PathBuf::from("runs/platformer.tick")]);

    let settings = settings_in("2/settings.ron");
    assert_eq!(settings.watches_of("platformer"), ["player.position.y > 3"]);
    let rows = ron::to_string(&settings.rows["platformer"]).unwrap();
    assert!(rows.contains("hypot(player.velocity)"), "{rows}");
}
