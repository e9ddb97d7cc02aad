use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    thread,
};

use tempfile::TempDir;
use tickscope_analysis::check::{Leniency, diff};
use tickscope_engine::{StateHash, sim::Paint};
use tickscope_fixtures::hosts;
use tickscope_format::{
    exec::Exec,
    game::ActionIndex,
    tree::{Value, tree_of},
};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    recording::{OpenedRecording, open},
    run::Run,
    source::Sources,
    stored::StoredTrees,
};

use super::*;

#[derive(Serialize)]
struct World {
    bodies: BTreeMap<u64, [f32; 2]>,
    fuse: Countdown,
}

fn world(step: u64) -> World {
    let bodies = (step..step + 3).map(|id| (id, [id as f32, step as f32 * 0.1])).collect();
    World { bodies, fuse: Countdown { length: 9000, left: 9000 - step as u32 % 9000 } }
}

fn place() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    (folder, path)
}

fn opened(path: &Path) -> OpenedRecording {
    open(path, &Progress::default()).unwrap()
}

/// It has the name of a game in this build, which must not be taken for it.
fn captured(play: impl FnOnce(&mut Capture)) -> Run {
    let (_folder, path) = place();
    let mut capture = Capture::create(&path, "racer", 50);
    play(&mut capture);
    capture.finish().unwrap();
    let opened = opened(&path);
    assert_eq!(opened.warning, None);
    opened.run
}

fn tree(branch: &Branch, number: u64) -> Option<Value> {
    let step = branch.lanes.step_numbered(number)?;
    let mut sources = Sources::new(&hosts(), 0, branch, 0);
    assert!(sources.game().is_err());
    sources.of(branch).unwrap().tree(branch, step, &Progress::default()).ok()
}

#[test]
fn every_step_reads_back_exactly_with_all_that_was_said_of_it() {
    #[derive(Serialize)]
    struct Input {
        jump: bool,
        aim: f32,
        keys: Vec<&'static str>,
    }
    let run = captured(|capture| {
        for step in 0..300 {
            let keys = if step == 200 { vec!["Tab"] } else { vec![] };
            let aim = if step < 150 { 0.5 } else { 640.0 };
            capture.input(&Input { jump: step % 100 == 7, aim, keys });
            capture.predicted(step == 9);
            capture.timer("dash", 300 - step as u32, 300);
            capture.scene().circle([step as f32, 0.0], 1.0, Paint::Player);
            if step == 130 {
                capture.event("Landed");
                capture.event(&Some([1, 2]));
                capture.log(format_args!("at {step}"));
            }
            capture.step(&world(step));
        }
    });
    let branch @ Branch { info, lanes, results, .. } = run.branch();
    assert_eq!((lanes.steps(), lanes.frame_count(), info.steps_per_second), (299, 299, 50));
    for step in [0, 1, 127, 128, 149, 150, 299] {
        assert_eq!(tree(branch, step), tree_of(&world(step)).ok());
    }
    assert_eq!(info.actions, ["jump", "keys.Tab"]);
    let seat = |step: u32| lanes.exec(Exec(step)).input.seat(0);
    let pressed = |action| (1..300).filter(move |&step| seat(step).pressed(ActionIndex(action)));
    assert!(pressed(0).eq([7, 107, 207]) && pressed(1).eq([200]));
    assert_eq!([149, 150].map(|step| info.axes[0].value_of(seat(step).axis(0))), [0.5, 640.0]);
    assert_eq!(
        (&info.flags[0][..], results.flags(Exec(9)), results.flags(Exec(10))),
        ("predicted", 1, 0)
    );

    let events: Vec<_> = results.events.iter().map(|it| (it.exec.0, &*it.name)).collect();
    assert_eq!(events, [(130, "Landed"), (130, "[1, 2]")]);
    assert_eq!((results.log[0].exec, &*results.log[0].text), (Exec(130), "at 130"));
    let left = |path| results.timers.get(path).unwrap().at(Exec(280)).unwrap().steps_to_go();
    assert_eq!([left("dash"), left("fuse")], [20, 8720]);

    let (mut sources, mut scene) = (Sources::new(&[], 0, branch, 0), Scene::default());
    scene.circle([200.0, 0.0], 1.0, Paint::Player);
    let pair = sources.of(branch).unwrap().pair(branch, Exec(200), &Progress::default());
    assert_eq!(pair.unwrap().scene(None), Ok(scene));
}

#[test]
fn frames_rollbacks_and_gaps_show_as_they_happened() {
    let run = captured(|capture| {
        for (ms, steps) in [(5, &[10, 11, 12][..]), (6, &[]), (7, &[11, 12, 13]), (8, &[20])] {
            capture.frame(Duration::from_millis(ms));
            steps.iter().for_each(|&step| capture.step_at(step, &(step, ms)));
            capture.alpha(0.25);
        }
    });
    let branch = run.branch();
    let frames = (1..=branch.lanes.frame_count()).map(|frame| branch.frame(frame).unwrap());
    let own = frames.filter(|it| it.alpha == 0.25).map(|it| (it.dt_ns / 1_000_000, it.steps));
    assert_eq!(own.collect::<Vec<_>>(), [(5, 2), (6, 0), (7, 3), (8, 1)]);
    let expected = [(9, None), (10, Some(5)), (11, Some(7)), (19, None), (20, Some(8))];
    for (step, ms) in expected {
        assert_eq!(tree(branch, step), ms.map(|ms| tree_of(&(step, ms)).unwrap()));
    }
    assert!(!branch.lanes.is_on_line(Exec(1)));
    assert_eq!(branch.results.stored_tree(Exec(1)), tree_of(&(11, 5)).ok());
}

#[test]
fn two_peers_differ_at_the_very_step_whatever_their_order_and_start() {
    let peer = |first: u64, glitch: Option<u64>| {
        captured(|capture| {
            for step in first..400 {
                let mut bodies: HashMap<u64, u64> = (0..20).map(|id| (id, id + step)).collect();
                bodies.entry(7).and_modify(|it| *it += u64::from(Some(step) == glitch));
                // Each peer finds the actions in another order.
                capture.input(&["Left", "Right"][(step % 2) as usize]);
                capture.step_at(step, &bodies);
            }
        })
    };
    let (a, strict, progress) = (peer(0, None), Leniency::default(), Progress::default());
    assert!(diff([&a, &peer(5, None)], &[], &strict, &progress).unwrap().divergence.is_none());
    let found = diff([&a, &peer(5, Some(333))], &[], &strict, &progress).unwrap();
    let divergence = found.divergence.unwrap();
    let paths: Vec<_> = divergence.fields.list.iter().map(|field| &*field.path).collect();
    assert_eq!((divergence.step, paths, found.causes), (333, vec!["[7]"], vec![]));
}

#[test]
fn the_file_grows_while_the_game_hangs() {
    let (_folder, path) = place();
    let mut capture = Capture::create(&path, "game", 60);
    for step in 0..10 {
        capture.frame(Duration::from_millis(16));
        capture.step(&step);
    }
    let has_all = |_: &u32| {
        thread::sleep(Duration::from_millis(50));
        open(&path, &Progress::default())
            .is_ok_and(|it| it.run.branch().results.states.has(Exec(9)))
    };
    assert!((0..600).find(has_all).is_some());
    assert!(opened(&path).rest.is_some());
}

#[test]
fn an_error_ends_the_capture_and_not_the_game() {
    struct Unserializable(bool);
    impl Serialize for Unserializable {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            assert!(self.0, "it broke");
            Err(serde::ser::Error::custom("it broke"))
        }
    }
    let (folder, path) = place();
    for is_error in [true, false] {
        let mut capture = Capture::create(&path, "game", 60);
        (0..3).for_each(|step| capture.step(&step));
        capture.step(&(1, Unserializable(is_error)));
        capture.step(&4);
        assert!(capture.finish().unwrap_err().to_string().contains("it broke"));
        assert_eq!((opened(&path).run.branch().lanes.steps(), opened(&path).warning), (2, None));
    }
    for (path, rate, step, cause) in [
        (folder.path().join("none/run.tick"), 60, 0, "no such file"),
        (path, 0, 0, "a step rate of 0"),
    ] {
        let mut capture = Capture::create(path, "game", rate);
        capture.step_at(step, &1);
        assert!(capture.save().is_err());
        assert!(capture.finish().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_flight_recorder_writes_the_last_seconds_on_request_and_on_a_panic() {
    let (_folder, path) = place();
    let mut capture = Capture::flight_recorder(&path, "game", 60, Duration::from_secs(5));
    for step in 0..2000 {
        capture.input(&(step % 2 == 0));
        capture.step(&world(step));
    }
    capture.save().unwrap();
    let OpenedRecording { run, warning, .. } = opened(&path);
    let branch = run.branch();
    let first = branch.lanes.number_of(1);
    assert_eq!((branch.hash_at(0), branch.lanes.steps()), (StateHash::MISSING, 2000 - first));
    assert!(warning.is_none() && (1400..=1700).contains(&first), "{first}");
    for step in [first, 1999] {
        assert_eq!(tree(branch, step), tree_of(&world(step)).ok());
    }
    assert!(
        branch.lanes.exec(branch.lanes.exec_of(1999 - first)).input.seat(0).pressed(ActionIndex(0))
    );

    capture.step_at(1990, &"rolled back");
    assert!(thread::spawn(|| panic!("another thread")).join().is_err());
    let run = opened(&path).run;
    assert_eq!(tree(run.branch(), 1990), Some(Value::Text("rolled back".into())));
}

#[test]
fn a_flight_recorder_takes_any_number_and_a_rollback_past_its_oldest_step() {
    const FIRST: u64 = 1 << 40;
    let (_folder, path) = place();
    let mut capture = Capture::flight_recorder(&path, "game", 60, Duration::from_secs(1));
    let numbers = (FIRST..FIRST + 1000).chain(FIRST + 10..FIRST + 20);
    numbers.for_each(|number| capture.step_at(number, &number));
    capture.save().unwrap();
    let run = opened(&path).run;
    let lanes = &run.branch().lanes;
    assert!((1..=lanes.steps()).map(|step| lanes.number_of(step)).eq(FIRST + 10..FIRST + 20));
    assert_eq!(tree(run.branch(), FIRST + 19), tree_of(&(FIRST + 19)).ok());
}

/// Comparing each event with all the others of its step would take minutes.
#[test]
fn a_step_of_many_events_that_runs_again_has_an_outcome_for_each() {
    let run = captured(|capture| {
        capture.step(&0);
        for hits in [30_000, 20_000] {
            (0..hits).for_each(|hit| capture.event(["Hit", "Miss"][hit % 2]));
            capture.step_at(1, &hits);
        }
    });
    let outcomes = run.branch().event_outcomes(0..50_000);
    let wrong = outcomes.filter(|(_, outcome)| outcome.label() != "delivered");
    assert!(wrong.map(|(index, _)| index).eq(20_000..30_000));
    let alone = [19_999, 20_000].map(|index| run.branch().event_outcome(index).label());
    assert_eq!(alone, ["delivered", "no longer true"]);
}

#[test]
fn starting_a_game_again_leaves_the_open_run_whole() {
    use tickscope_engine::sim::Game;
    use tickscope_fixtures::turret::{Config, Turret};
    use tickscope_run::recording::save;

    use crate::Recorder;
    let restarts: [fn(&Path); 2] = [
        |path| drop(Capture::create(path, "noise", 60)),
        |path| {
            let config = Config { speed: 1.0 };
            Recorder::create(path, &Turret::start(&config, 0), &config, 0).unwrap();
        },
    ];
    // Past 8 MiB, states stay in the file. Each of these takes 32 KiB, however it is compressed.
    let noise = |step: u64| {
        Vec::from_iter((0..4096).map(|it| tickscope_engine::state_hash(&(step, it)).unwrap().0))
    };
    let (folder, path) = place();
    let mut capture = Capture::create(&path, "noise", 60);
    (0..300).for_each(|step| capture.step(&noise(step)));
    capture.finish().unwrap();
    let bytes = std::fs::read(&path).unwrap();
    for restart in restarts {
        std::fs::write(&path, &bytes).unwrap();
        let run = opened(&path).run;
        restart(&path);
        assert!(tree(run.branch(), 299) == tree_of(&noise(299)).ok());
        save(&run, &folder.path().join("kept.tick"), &Progress::default()).unwrap();
    }
}
