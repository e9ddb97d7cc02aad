//! Files that a release wrote. Every later version must open them whole, so they are never remade.

use std::{collections::HashMap, path::PathBuf};

use super::window::{Window, launch};
use crate::{
    analysis::check::verify,
    files::recording::{OpenedRecording, open},
    fixtures::hosts,
    history::{branch::Branch, event_outcome::EventOutcome, job::Progress, rows::Exec},
    sim::{host::host_for, tree::Value},
    ui::{Launch, app::SETTINGS_KEY, settings::Settings},
};

fn stored(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/stored/1", name].iter().collect()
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
        lanes.steps(),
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
        let OpenedRecording { run, warning, .. } = opened(&format!("{name}.tick"));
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
    let expected = std::fs::read_to_string(stored("inventory.txt")).unwrap();
    assert!(found.lines().eq(expected.lines()), "found:\n{found}");
}

#[test]
fn each_sample_replays_to_its_stored_hashes() {
    for name in ["platformer.tick", "racer.tick", "swarm.tick", "recovery.tick"] {
        let run = opened(name).run;
        let host = host_for(&hosts(), &run.branch().info).unwrap();
        let failure = verify(&run, &host, &Progress::default()).unwrap().failure;
        assert!(failure.is_none(), "{name}: {failure:?}");
    }
}

#[test]
fn a_recording_of_another_game_shows_its_ledger() {
    let window = Window::open(&[&stored("duel.tick")]);
    let branch = window.session().branch();
    let verdicts: Vec<_> =
        (0..branch.results.events.len()).map(|it| branch.event_outcome(it)).collect();
    assert!(EventOutcome::ALL.iter().all(|verdict| verdicts.contains(verdict)));
    assert_eq!(window.app().error(), None);
}

#[test]
fn a_scenario_a_config_and_a_key_map_are_taken() {
    let (config, keys) = (Some(stored("config.ron")), Some(stored("keys.ron")));
    let window = Window::of(Launch { config, keys, ..launch(hosts(), &[&stored("scenario.ron")]) });
    let (app, session) = (window.app(), window.session());
    assert_eq!(app.error(), None);
    assert!(session.config.file_error.is_none() && app.key_file.as_ref().unwrap().error.is_none());
    window.assert_shows("Jump, seat 1");

    let recorded = opened("platformer.tick").run;
    let [played, recorded] = [&session.run, &recorded].map(|run| &run.branches[0].branch);
    assert!(played.log.iter().eq(recorded.log.iter()));
}

#[test]
fn settings_are_taken() {
    let text = std::fs::read_to_string(stored("settings.ron")).unwrap();
    let store: HashMap<String, String> = ron::from_str(&text).unwrap();
    let settings: Settings = ron::from_str(&store[SETTINGS_KEY]).unwrap();
    assert!(!settings.is_dark);
    assert_eq!(settings.recent_files, [PathBuf::from("runs/platformer.tick")]);
    let layouts = ron::to_string(&settings.layouts).unwrap();
    assert_eq!(layouts.matches("Pane(").count(), text.matches("Pane(").count());
}
