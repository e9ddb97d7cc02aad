use std::{
    cell::Cell,
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use serde::Serialize;
use tickscope_engine::{
    Countdown, TickInput, TickSim,
    sim::{Channel, Game},
};
use tickscope_fixtures::{self, builds::Walker, piloted, scripted, toy};
use tickscope_format::{game::ActionIndex, tree::Value};
use tickscope_run::{
    host::Host,
    job::Progress,
    recipe::Recipe,
    recording::{self, test_files::open_log},
    run::Run,
};

use super::*;

const CORRECT: u8 = 0;
const MAP_ORDER: u8 = 1;
const SHARED_CLONE: u8 = 2;
const CHANGED_AT_21: u8 = 3;
const PANICS_AT_21: u8 = 4;
const LEAVES_A_VALUE: u8 = 5;
const LEAVES_A_COUNT: u8 = 6;
const LEAVES_A_PANIC: u8 = 7;

thread_local! {
    /// Step 200 writes it and step 100 reads it. Setting it to 0 stands for a new process.
    static LEFT_BEHIND: Cell<u32> = const { Cell::new(0) };
}

/// One game in several versions, most of them broken.
#[derive(Clone, Serialize)]
struct Lottery<const VERSION: u8> {
    steps: u32,
    draws: Vec<u32>,
    pot: f64,
    tickets: Arc<AtomicU32>,
    #[serde(skip)]
    timers: HashMap<usize, Countdown>,
}

impl<const VERSION: u8> TickSim for Lottery<VERSION> {
    type Event = ();

    fn step(&mut self, _: &TickInput) -> Vec<()> {
        self.steps += 1;
        let fired = self.timers.iter_mut().filter_map(|(&id, it)| it.advance(1).then_some(id));
        let mut fired: Vec<usize> = fired.collect();
        match VERSION {
            SHARED_CLONE => _ = self.tickets.fetch_add(1, Ordering::Relaxed),
            CHANGED_AT_21 if self.steps == 21 => self.pot = 0.1,
            PANICS_AT_21 => assert!(self.steps < 21, "out of luck"),
            LEAVES_A_VALUE | LEAVES_A_COUNT if self.steps == 100 => {
                self.pot = LEFT_BEHIND.get().into()
            }
            LEAVES_A_PANIC if self.steps == 100 => assert_eq!(LEFT_BEHIND.get(), 0),
            LEAVES_A_VALUE | LEAVES_A_PANIC if self.steps == 200 => LEFT_BEHIND.set(7),
            LEAVES_A_COUNT if self.steps == 200 => LEFT_BEHIND.set(LEFT_BEHIND.get() + 1),
            _ => {}
        }
        if VERSION != MAP_ORDER {
            fired.sort_unstable();
        }
        fired.into_iter().zip(1..).for_each(|(id, draw)| self.draws[id] = draw);
        Vec::new()
    }
}

impl<const VERSION: u8> Game for Lottery<VERSION> {
    type Action = ActionIndex;
    type Config = ();
    const NAME: &'static str = "lottery";

    fn start(_: &(), _: u64) -> Self {
        let timers = (0..32).map(|id| (id, Countdown::new(10))).collect();
        let pot = 0.091_443_385_120_928_87;
        Self { steps: 0, draws: vec![0; 32], pot, tickets: Arc::default(), timers }
    }

    fn channels() -> Vec<Channel<Self>> {
        vec![Channel::<Self>::new("pot size", "", |game| game.pot as f32)]
    }
}

fn lottery<const VERSION: u8>() -> Host {
    Host::of::<Lottery<VERSION>>()
}

fn run_of(host: Host, steps: u64) -> Run {
    Run::new(0, piloted(host, 0, steps, "60").1)
}

fn script(lines: &str) -> Run {
    Run::new(0, scripted(toy(), "60", lines).1)
}

fn failure(run: &Run, host: &Host) -> Option<Divergence> {
    verify(run, host, &Progress::default()).unwrap().failure.map(|(_, divergence)| divergence)
}

fn diffed(a: &Run, b: &Run, hosts: &[Host]) -> Diff {
    diff([a, b], hosts, &Default::default(), &Progress::default()).unwrap()
}

fn paths(divergence: &Divergence) -> Vec<&str> {
    divergence.fields.list.iter().map(|field| field.path.as_str()).collect()
}

#[test]
fn a_deterministic_game_passes() {
    for host in tickscope_fixtures::hosts().into_iter().chain([lottery::<CORRECT>()]) {
        assert!(failure(&run_of(host.clone(), 60), &host).is_none(), "{}", host.info.name);
    }
    let rewound = script(
        r#"Until(9), Tap("Hit"), Until(20), Rewind(5), Until(8), Rewind(5), Config("(speed: 3.0)"),
           Tap("Fuse"), Until(30), Rewind(0), Until(12), Rewind(7)"#,
    );
    assert!(failure(&rewound, &toy()).is_none());
}

#[test]
fn the_order_of_a_map_shows_in_a_newly_built_state() {
    let found = failure(&run_of(lottery::<MAP_ORDER>(), 30), &lottery::<MAP_ORDER>()).unwrap();
    assert_eq!((found.step, found.fields.step, &found.kind), (10, 10, &DivergenceKind::FreshStart));
    assert!(paths(&found)[0].starts_with("draws["));
}

#[test]
fn a_clone_that_shares_state_is_named() {
    let host = lottery::<SHARED_CLONE>();
    let found = failure(&run_of(host.clone(), 5), &host).unwrap();
    assert_eq!(
        (found.step, &found.kind, paths(&found)),
        (1, &DivergenceKind::SharedClone, vec!["tickets"])
    );
}

#[test]
fn a_static_that_a_later_step_writes_shows_in_a_second_replay() {
    // A count differs in every replay, so it shows even in the process that recorded the run.
    for (host, at_start) in [
        (lottery::<LEAVES_A_VALUE>(), 0),
        (lottery::<LEAVES_A_COUNT>(), 0),
        (lottery::<LEAVES_A_COUNT>(), 1),
    ] {
        LEFT_BEHIND.set(0);
        let run = run_of(host.clone(), 250);
        LEFT_BEHIND.set(at_start);
        let found = failure(&run, &host).unwrap();
        assert_eq!(
            (found.step, &found.kind, paths(&found)),
            (100, &DivergenceKind::SecondReplay, vec!["pot"])
        );
        assert!(found.explanation().unwrap().contains("Look for a static"));
    }
}

#[test]
fn a_panic_in_only_the_second_replay_points_to_a_static() {
    let host = lottery::<LEAVES_A_PANIC>();
    LEFT_BEHIND.set(0);
    let run = run_of(host.clone(), 250);
    LEFT_BEHIND.set(0);
    let found = failure(&run, &host).unwrap();
    assert!(found.step == 100 && found.explanation().unwrap().contains("look for a static"));
}

#[test]
fn a_changed_game_has_its_fields_named_from_a_later_tree_with_the_same_bits() {
    let found = failure(&run_of(lottery::<CORRECT>(), 40), &lottery::<CHANGED_AT_21>()).unwrap();
    assert_eq!((found.step, found.fields.step, &found.kind), (21, 32, &DivergenceKind::Replay));
    let values = [0.091_443_385_120_928_87, 0.1].map(|pot| Some(Value::F64(pot)));
    assert_eq!(found.fields.list, [Field { path: "pot".into(), values }]);
    assert!(found.caveat().unwrap().contains("step 32, a later one"));
}

#[test]
fn after_the_last_tree_channels_name_the_field_unless_the_end_was_stored() {
    let (mut replayer, branch) = piloted(lottery::<CORRECT>(), 0, 25, "60");
    let (mut run, changed) = (Run::new(0, branch), lottery::<CHANGED_AT_21>());
    assert_eq!(paths(&failure(&run, &changed).unwrap()), ["pot size"]);
    replayer.store_last_tree(run.branch_mut(), &Progress::default());
    assert_eq!(paths(&failure(&run, &changed).unwrap()), ["pot"]);
}

#[test]
fn a_panic_in_the_replay_fails_at_its_step() {
    let found = failure(&run_of(lottery::<CORRECT>(), 40), &lottery::<PANICS_AT_21>()).unwrap();
    assert_eq!(found.step, 21);
    assert!(found.explanation().unwrap().contains("out of luck"));
}

#[test]
fn a_hash_that_a_rewind_undid_is_no_divergence() {
    let rewound = script(r#"Until(17), Tap("Hit"), Until(19), Rewind(17), Until(25)"#);
    let result = diffed(&rewound, &script("Until(30)"), &[toy()]);
    assert!(result.divergence.is_none() && result.causes.is_empty());
}

#[test]
fn a_diff_names_the_input_and_needs_no_game() {
    let (a, b) = (script("Until(40)"), script(r#"Until(20), Tap("Hit"), Until(40)"#));
    for (hosts, fields_step) in [(vec![toy()], 21), (vec![], 32)] {
        let result = diffed(&a, &b, &hosts);
        assert_eq!(
            result.explanation(),
            ["The input differs first, at step 21: Hit is pressed only in B."]
        );
        let found = result.divergence.unwrap();
        assert_eq!((found.step, found.fields.step), (21, fields_step));
        assert!(paths(&found).contains(&"hits"));
    }
}

#[test]
fn a_cancelled_check_gives_no_result() {
    let already_late = Progress::within(Duration::ZERO);
    assert!(verify(&script("Until(200)"), &toy(), &already_late).is_err());
}

#[test]
fn a_diff_names_a_value_that_was_set() {
    let [a, b] = ["Until(40)", r#"Until(20), Set("y", "7"), Until(40)"#]
        .map(|lines| Run::new(0, scripted(Host::of::<Walker<false>>(), "60", lines).1));
    assert_eq!(
        diffed(&a, &b, &[]).explanation(),
        ["The state differs first, at step 21: only B sets y to 7."]
    );
    assert!(diffed(&b, &b, &[]).causes.is_empty());
}

#[test]
fn a_diff_matches_the_actions_of_two_builds_by_name() {
    let tapping = |action: &str| script(&format!("Until(20), Tap({action:?}), Until(40)"));
    let mut swapped = tapping("Trap");
    let actions = &mut Arc::make_mut(&mut swapped.branch_mut().info).actions;
    let [hit, trap] = ["Hit", "Trap"].map(|name| actions.iter().position(|it| it == name).unwrap());
    actions.swap(hit, trap);
    let with_hit = diffed(&tapping("Hit"), &swapped, &[]);
    assert!(with_hit.divergence.is_some() && with_hit.causes.is_empty());
    assert_eq!(
        diffed(&script("Until(40)"), &swapped, &[]).causes[0].detail,
        "Hit is pressed only in B"
    );
}

#[test]
fn a_diff_of_captures_claims_only_what_they_hold() {
    let log = |step: u64, x: u64| {
        open_log(format!(r#"{{"step": {step}, "state": {{"x": {x}}}}}"#).as_bytes()).unwrap().run
    };
    assert_eq!(diffed(&log(3, 0), &log(5, 0), &[]).shared.map(|[_, last]| last), None);
    let result = diffed(&log(3, 0), &log(3, 1), &[]);
    assert_eq!(result.shared.map(|[_, last]| last), Some(3));
    assert!(result.explanation()[0].ends_with("A capture holds no seed or config."));
}

#[test]
fn a_saved_branch_without_results_is_neither_opened_nor_called_verified() {
    let (mut run, progress) = (script("Until(40)"), Progress::default());
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let reopened = |run: &Run| {
        recording::save(run, &path, &progress).unwrap();
        recording::open(&path, &progress).unwrap()
    };
    let (branch, log) = (run.branch().clone(), run.branch().log.clone());
    run.fork("Tuned", branch);
    run.branches[1].recipe = Some(Recipe { log, pilot_again: false, is_dropped: false, steps: 40 });
    run.branches[1].drop_results();

    let opened = reopened(&run);
    assert_eq!((opened.run.current, &opened.warning), (0, &None));
    assert!(opened.notes[0].contains("“Tuned”") && opened.notes[0].contains("“Original”"));
    let verified = verify(&opened.run, &toy(), &progress).unwrap();
    assert!(verified.steps == 40 && verified.caveat.unwrap().contains("1 of 2 branches"));
    run.delete(0);
    assert!(reopened(&run).warning.unwrap().contains("dropped"));
}
