use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use proptest::prelude::*;
use tempfile::TempDir;
use tickscope_analysis::{
    scenario::{Overrides, Scenario, write_scenario},
    testing::assert_replays,
};
use tickscope_engine::{SeatInput, StateHash, sim::Restore, state_hash};
use tickscope_fixtures::{
    self,
    turret::{Action, Config, Turret},
};
use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::Branch, cursor::Cursor, event_outcome::EventOutcome, job::Progress, recording::open,
    replay::Halt, source::Sources, stored::StoredTrees,
};

use super::*;

const CONFIG: Config = Config { speed: 1.0 };

struct Loop {
    recorder: Recorder<Turret>,
    game: Turret,
    path: PathBuf,
    folder: TempDir,
}

impl Loop {
    fn new() -> Self {
        let (folder, game) = (tempfile::tempdir().unwrap(), Turret::start(&CONFIG, 0));
        let path = folder.path().join("run.tick");
        Self { recorder: Recorder::create(&path, &game, &CONFIG, 0).unwrap(), game, path, folder }
    }

    fn finish(self) -> Branch {
        self.recorder.finish().unwrap();
        assert_replays::<Turret>(&self.path);
        let opened = open(&self.path, &Progress::default()).unwrap();
        assert_eq!(opened.warning, None);
        drop(self.folder);
        opened.run.branch().clone()
    }
}

#[derive(Clone, Debug)]
enum Call {
    Update {
        ticks: u32,
        seat: usize,
        edges: Vec<bool>,
        held: bool,
        resumed: bool,
        axis: (usize, i16),
    },
    Step {
        seat: usize,
        presses: bool,
        level: i16,
    },
    Clear,
    Rewind {
        by: u64,
        forgets: bool,
    },
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let edges = prop::collection::vec(any::<bool>(), 0..4);
    let axis = (0..5_usize, prop_oneof![Just(i16::MIN), any::<i16>()]);
    let update = (0..7_u32, 0..4_usize, edges, any::<bool>(), prop::bool::weighted(0.1), axis);
    let call = prop_oneof![
        6 => update.prop_map(|(ticks, seat, edges, held, resumed, axis)| {
            Call::Update { ticks, seat, edges, held, resumed, axis }
        }),
        2 => (0..4_usize, any::<bool>(), any::<i16>())
            .prop_map(|(seat, presses, level)| Call::Step { seat, presses, level }),
        1 => Just(Call::Clear),
        1 => (0..9_u64, any::<bool>()).prop_map(|(by, forgets)| Call::Rewind { by, forgets }),
    ];
    prop::collection::vec(call, 0..60)
}

impl Call {
    fn make(self, Loop { recorder, game, .. }: &mut Loop) {
        match self {
            Self::Update { ticks, seat, edges, held, resumed, axis } => {
                let frame = FrameInput::new(ticks).with_resumed(resumed).with_dt(0.02);
                let player = edges.into_iter().fold(frame.clone(), |player, is_press| {
                    if is_press {
                        player.with_press(Action::Fire)
                    } else {
                        player.with_release(Action::Fire)
                    }
                });
                let player =
                    player.with_held(&[Action::Fire][..held.into()]).with_axis(axis.0, axis.1);
                recorder
                    .update(game, &if seat == 0 { player } else { frame.with_seat(seat, &player) });
            }
            Self::Step { seat, presses, level } => {
                let player = SeatInput::default().with_axis(0, level).with_release(Action::Shield);
                let player = if presses {
                    player.with_press(Action::Fire).with_held(&[Action::Fire])
                } else {
                    player
                };
                recorder.step(game, &TickInput::default().with_seat(seat, player));
            }
            Self::Clear => recorder.clear(),
            Self::Rewind { by, forgets } => {
                let to = recorder.driver().steps().saturating_sub(by);
                if forgets {
                    recorder.rewind_and_forget(to)
                } else {
                    recorder.rewind_to(to)
                }
                *game = Turret::start(&CONFIG, 0);
                recorder.driver().record().unwrap().replay(game);
            }
        }
    }
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(60))]

    #[test]
    fn whatever_a_loop_does_replays_and_can_be_saved_as_a_scenario(calls in calls()) {
        let mut own = Loop::new();
        own.recorder.driver = TickDriver::new().recording(tickscope_engine::TickRecord::new(0));
        calls.into_iter().for_each(|call| call.make(&mut own));
        let (hash, handed) = (state_hash(&own.game).unwrap(), own.recorder.driver().handed());
        let recorded = own.finish();
        prop_assert_eq!(recorded.results.hash(recorded.lanes.tip()), hash);
        prop_assert_eq!(recorded.lanes.handed(), handed);

        let text = write_scenario(&recorded, 0, Cursor::at_end(&recorded), "loop").unwrap();
        let (mut replayer, mut played) = tickscope_fixtures::begin(tickscope_fixtures::turret(), 0);
        let scenario = Scenario::parse(&text).unwrap();
        let outcome = scenario.play(&mut replayer, &mut played, Overrides::default(), &Progress::default());
        prop_assert_eq!(outcome.unwrap().failures, [""; 0]);
        let inputs = |branch: &Branch| {
            let execs = (0..branch.lanes.execs.len()).map(Exec::at);
            execs.map(|exec| branch.lanes.exec(exec).input.clone()).collect::<Vec<_>>()
        };
        prop_assert_eq!(inputs(&played), inputs(&recorded));
    }
}

#[test]
fn results_that_were_written_in_chunks_equal_those_of_a_replay() {
    let mut own = Loop::new();
    for frame in 0..1500 {
        let input = FrameInput::new(1).with_alpha(0.25).with_dropped(u64::from(frame == 3));
        let input = if frame % 6 == 0 { input.with_press(Action::Fire) } else { input };
        own.recorder.update(&mut own.game, &input);
        assert!(frame != 700 || own.recorder.reconfigure(&mut own.game, &Config { speed: 3.0 }));
    }
    let recorded = own.finish();
    assert_eq!((recorded.lanes.dropped, recorded.frame(9).unwrap().alpha), (1, 0.25));

    let (mut replayer, mut again) = tickscope_fixtures::begin(tickscope_fixtures::turret(), 0);
    recorded.log.iter().for_each(|entry| replayer.play_entry(&mut again, entry).unwrap());
    replayer.store_last_tree(&mut again, &Progress::default());
    let (ours, theirs) = (&recorded.results, &again.results);
    assert!(
        ours.events.iter().eq(theirs.events.iter()) && ours.trees.iter().eq(theirs.trees.iter())
    );
    for exec in (0..=1500).map(Exec::at) {
        assert_eq!(ours.channel(exec, 0), theirs.channel(exec, 0));
        for path in ["smoke", "beat"] {
            let [ours, theirs] = [ours, theirs].map(|it| it.timers.get(path).unwrap().at(exec));
            assert_eq!(ours, theirs, "{path} at {exec:?}");
        }
    }
}

#[test]
fn events_that_the_driver_held_back_have_their_outcomes() {
    let mut own = Loop::new();
    let (start, fire) = (own.game.clone(), SeatInput::default().with_press(Action::Fire));
    let guess = TickInput::default().with_seat(0, fire.clone());
    assert_eq!(own.recorder.step(&mut own.game, &guess).len(), 1);
    own.game = start;
    own.recorder.rewind_to(0);
    assert_eq!(own.recorder.step(&mut own.game, &guess.with_seat(1, fire)), []);

    let branch = own.finish();
    let outcomes = [0, 1, 2].map(|event| branch.event_outcome(event));
    assert_eq!(outcomes, [EventOutcome::Delivered, EventOutcome::Repeat, EventOutcome::Lost]);
}

#[test]
fn a_panic_leaves_a_whole_file_whose_next_step_panics_again() {
    let Loop { mut recorder, mut game, path, folder: _folder } = Loop::new();
    let crash = catch_unwind(AssertUnwindSafe(move || {
        recorder.update(&mut game, &FrameInput::new(5));
        recorder.update(
            &mut game,
            &FrameInput::new(2).with_press(Action::Fire).with_held(&[Action::Shield]),
        );
    }));
    let opened = open(&path, &Progress::default()).unwrap();
    let mut branch = opened.run.branch().clone();
    assert!(crash.is_err() && opened.warning.is_none() && branch.lanes.steps() == 5);

    let (mut replayer, _) = tickscope_fixtures::begin(tickscope_fixtures::turret(), 0);
    let next = tickscope_run::play::NextFrame { dt_ns: 16_666_667, ..Default::default() };
    assert!(matches!(replayer.play_frame(&mut branch, next), Err(Halt::Fault { step: 6, .. })));
}

#[test]
fn a_path_that_cannot_be_written_is_refused_at_once() {
    let (folder, game) = (tempfile::tempdir().unwrap(), Turret::start(&CONFIG, 0));
    for (path, cause) in [
        (folder.path().join("none/run.tick"), "no such file or folder"),
        (folder.path().to_owned(), "a folder, not a file"),
    ] {
        let error = Recorder::create(&path, &game, &CONFIG, 0).err().unwrap();
        assert_eq!(error.to_string(), format!("{}: {cause}", path.display()));
    }
}

#[test]
fn a_state_that_stops_serializing_ends_the_file_and_not_the_game() {
    use tickscope_fixtures::crowd::Crowd;
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("run.tick"), Crowd::config(3, Some(4)));
    let mut game = Crowd::start(&config, 0);
    let mut recorder = Recorder::create(&path, &game, &config, 0).unwrap();
    (0..9).for_each(|_| drop(recorder.update(&mut game, &FrameInput::new(1))));
    assert_eq!(recorder.driver().steps(), 9);
    assert!(recorder.finish().unwrap_err().to_string().contains("state.socket"));
    assert_eq!(open(&path, &Progress::default()).unwrap().run.branch().lanes.steps(), 3);

    let before = fs::read(&path).unwrap();
    assert!(Recorder::create(&path, &game, &config, 0).is_err());
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn trees_that_would_not_fit_one_chunk_together_are_all_kept() {
    #[derive(Clone, serde::Serialize)]
    struct Novel(String);
    impl TickSim for Novel {
        type Event = ();
        fn step(&mut self, _: &TickInput) -> Vec<()> {
            Vec::new()
        }
    }
    impl Game for Novel {
        type Action = Action;
        type Config = ();
        const NAME: &'static str = "novel";
        fn start(_: &(), _: u64) -> Self {
            Self("x".repeat(7 << 20))
        }
    }
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Novel::start(&(), 0));
    let path = folder.path().join("run.tick");
    let mut recorder = Recorder::create(&path, &game, &(), 0).unwrap();
    recorder.update(&mut game, &FrameInput::new(16));
    recorder.finish().unwrap();
    let run = open(&path, &Progress::default()).unwrap().run;
    assert_eq!((run.branch().lanes.steps(), run.branch().results.trees.len()), (16, 6));
}

/// It has 1,024 channels, so a frame holds about 7,600 steps. Each step sends `self.0` bytes.
#[derive(Clone, serde::Serialize)]
struct Wide(usize);

impl TickSim for Wide {
    type Event = String;
    fn step(&mut self, _: &TickInput) -> Vec<String> {
        vec!["x".repeat(100); self.0 / 100]
    }
}

impl Game for Wide {
    type Action = Action;
    type Config = ();
    const NAME: &'static str = "wide";
    fn start(_: &(), event_bytes: u64) -> Self {
        Self(event_bytes as usize)
    }
    fn channels() -> Vec<tickscope_engine::sim::Channel<Self>> {
        vec![tickscope_engine::sim::Channel::new("zero", "", |_| 0.0); 1024]
    }
}

#[test]
fn a_frame_that_is_too_large_to_save_is_refused_and_the_frames_before_it_are_kept() {
    use tickscope_format::limits::Limit;
    use tickscope_run::host::Host;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    // The first is refused for its steps, and the second only once its events are known.
    for (steps, event_bytes) in [(8000, 0), (7600, 100)] {
        let mut game = Wide::start(&(), event_bytes);
        let mut recorder = Recorder::create(&path, &game, &(), event_bytes).unwrap();
        recorder.update(&mut game, &FrameInput::new(20));
        recorder.update(&mut game, &FrameInput::new(steps));
        assert!(recorder.error().unwrap().to_string().contains("one frame holds at most"));
        drop(recorder);
        let opened = open(&path, &Progress::default()).unwrap();
        assert_eq!((opened.run.branch().lanes.steps(), opened.warning), (20, None));

        let (mut replayer, _) = tickscope_fixtures::begin(Host::of::<Wide>(), event_bytes);
        let mut branch = opened.run.branch().clone();
        let frame = Entry::Frame(Frame { steps, ..branch.frame(1).unwrap() });
        assert_eq!(replayer.play_entry(&mut branch, frame), Err(Halt::Limit(Limit::FrameSize)));
        assert_eq!((branch.lanes.steps(), branch.results.len()), (20, 21));
    }
}

#[test]
fn a_write_protected_file_is_not_recorded_over() {
    let Loop { recorder, game, path, folder: _folder } = Loop::new();
    recorder.finish().unwrap();
    let (before, mut permissions) =
        (fs::read(&path).unwrap(), path.metadata().unwrap().permissions());
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let error = Recorder::create(&path, &game, &CONFIG, 1).err().unwrap();
    assert!(error.to_string().ends_with("the file is write-protected"));
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn on_request_every_state_and_scene_is_stored() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Turret::start(&CONFIG, 0));
    let path = folder.path().join("run.tick");
    let mut recorder = Recorder::create_with_states(&path, &game, &CONFIG, 0).unwrap();
    for frame in 0..300 {
        recorder.update(&mut game, &FrameInput::new(frame % 4).with_press(Action::Fire));
    }
    recorder.finish().unwrap();
    let (run, progress) = (open(&path, &Progress::default()).unwrap().run, Progress::default());
    let branch = run.branch();
    let mut sources =
        [&[tickscope_fixtures::turret()][..], &[]].map(|it| Sources::new(it, 0, branch, 1 << 20));
    for exec in (0..=450).map(Exec) {
        let [replayed, stored] = sources
            .each_mut()
            .map(|it| it.of(branch).unwrap().pair(branch, exec, &progress).unwrap());
        assert_eq!(stored.current.tree(), replayed.current.tree());
        assert_eq!(stored.scene(None), replayed.scene(None));
    }
}

/// With `RESTORES`, it sets `RESTORE`. Its view is ten times its count.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Counter<const RESTORES: bool>(u32);

impl<const RESTORES: bool> TickSim for Counter<RESTORES> {
    type Event = ();
    fn step(&mut self, _: &TickInput) -> Vec<()> {
        self.0 += 1;
        Vec::new()
    }
}

impl<const RESTORES: bool> Game for Counter<RESTORES> {
    type Action = Action;
    type Config = ();
    const NAME: &'static str = "counter";
    const RESTORE: Option<Restore<Self>> =
        if RESTORES { Some(Restore::new(|saved, ()| saved)) } else { None };
    fn start(_: &(), _: u64) -> Self {
        Self(0)
    }
    fn view(&self) -> Option<impl serde::Serialize> {
        Some(10 * self.0)
    }
}

/// Records three steps, and returns the tree and hash of the last.
fn record_counter<const RESTORES: bool>(mut game: Counter<RESTORES>) -> (String, StateHash) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    let mut recorder = Recorder::create(&path, &game, &(), 0).unwrap();
    recorder.update(&mut game, &FrameInput::new(3));
    recorder.finish().unwrap();
    assert_replays::<Counter<RESTORES>>(&path);
    let results = open(&path, &Progress::default()).unwrap().run.branch().results.clone();
    (results.stored_tree(Exec(3)).unwrap().to_string(), results.hash(Exec(3)))
}

#[test]
fn a_recording_that_starts_from_a_loaded_save_replays() {
    assert_eq!(record_counter(Counter::<true>(50)).0, "53");
}

#[test]
fn a_view_is_the_tree_while_the_state_is_hashed() {
    let hash = state_hash(&Counter::<false>(3)).unwrap();
    assert_eq!(record_counter(Counter::<false>(0)), ("30".into(), hash));
}
