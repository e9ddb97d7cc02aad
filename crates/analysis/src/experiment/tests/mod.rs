//! Every experiment, on the hosted runner and on one that can do nothing but play from step 0.

mod restarting;

use std::{fmt::Debug, sync::atomic::Ordering};

use tickscope_fixtures::{begin, platformer, scripted, toy, turret};
use tickscope_run::{
    branch::Branch,
    evaluate::vocabulary_of,
    expression::{Checked, Wanted},
    host::Host,
    runner::Runner,
};

use self::restarting::Restarting;
use super::*;
use crate::{
    check,
    hunt::{Hunt, read_target},
    pacing::{Conditions, PacingTest},
    score::{Reduction, Score},
    shrink::{FoundBy, shrink},
    sweep::ValueRange,
    why::{Fix, Press, explain, find_causes},
};

const LATE_JUMP: &str =
    r#"Press("Right"), Until(42), Press("Jump"), Until(60), Release("Jump"), Until(70)"#;
/// No state of a run without shots shows that `smoke` is a timer, and so no condition.
const NO_CONDITION: &str = "smoke";

/// Plays `script`, and asks `experiment` about it with each runner.
#[track_caller]
fn check<T: PartialEq<E> + Debug, E: Debug>(
    host: Host,
    script: &str,
    experiment: impl Fn(&dyn Runner, &Branch, &Progress) -> T,
    expected: E,
) {
    let (hosted, branch, _) = scripted(host.clone(), "60", script);
    let restarting = Restarting::new(host);
    assert_eq!(experiment(&hosted, &branch, &Progress::default()), expected, "hosted");
    assert_eq!(experiment(&restarting, &branch, &Progress::default()), expected, "restarting");
    assert!(restarting.steps_played.load(Ordering::Relaxed) > 0);
}

fn condition(branch: &Branch, text: &str) -> Checked {
    vocabulary_of(branch).read(text, Wanted::Condition).unwrap()
}

fn first_press(branch: &Branch, from: u64) -> Press {
    (from..).find_map(|step| Press::all_at(&branch.lanes, step).next()).unwrap()
}

/// What a hunt finds, after how many presses and steps of the shrunk script.
fn hunted(runner: &dyn Runner, until: Option<&str>, progress: &Progress) -> String {
    let target = read_target(runner, until).unwrap();
    let status = Hunt::new(runner, &target, 4_000, 0).run(progress, &|_| {}, &mut |_| Ok(()));
    let shrunk = status.and_then(|mut status| {
        let script = status.found.pop().map(|it| it.script);
        script.map(|it| shrink(runner, it, FoundBy::Hunt, &target, progress, &|_| {})).transpose()
    });
    match shrunk {
        Ok(Some(it)) => {
            let finding = it.finding.to_string();
            let finding = finding.rsplit(": ").next().unwrap();
            format!("{finding}, {}, {}", it.script.presses(), it.script.steps())
        }
        Ok(None) => "nothing".into(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn why_finds_the_step_and_the_config_and_sets_values_only_where_it_can() {
    let why = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
        let press = first_press(branch, 2);
        let found = explain(runner, branch, press, None, progress, &|_| {}).unwrap();
        let value_of = |fixes: &[Fix], path| {
            let mut values = fixes.iter().map(|fix| &fix.values[0]);
            values.find(|it| it.path == path).map(|it| it.value.to_string())
        };
        let coyote = value_of(&found.fixes.state, "player.coyote");
        assert_eq!(coyote.as_deref(), runner.abilities().set_value.then_some("1"));
        let working = found.timing.unwrap().steps.working.remove(0);
        (found.effects[0].0, working, value_of(&found.fixes.config, "jump.coyote_ms").unwrap())
    };
    check(platformer(), LATE_JUMP, why, (49, 1..=42, "101".to_string()));
}

#[test]
fn why_finds_the_presses_that_a_condition_needs() {
    let script = r#"Tap("Trap"), Until(3), Tap("Hit"), Until(6), Tap("Hit"), Until(20)"#;
    let causes = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
        let second_hit = condition(branch, "hits == 2 && prev(hits) == 1");
        let found = find_causes(runner, branch, &second_hit, 7, progress).unwrap();
        Vec::from_iter(found.presses.iter().map(|(press, _)| press.step))
    };
    check(toy(), script, causes, [4, 7]);
}

#[test]
fn a_shrink_keeps_what_its_target_needs() {
    let script = r#"Tap("Trap"), Until(9), Tap("Hit"), Until(20), Tap("Fuse"), Until(30),
        Tap("Hit"), Until(40), Tap("Panic"), Until(50)"#;
    for (until, expected) in
        [(None, "1, 1"), (Some("hits == 2"), "2, 2"), (Some("hits == 3"), "step 41")]
    {
        let shrunk = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
            let target = until.map_or(Target::Crash, |it| Target::Condition(condition(branch, it)));
            let script = Script::of(branch).unwrap();
            match shrink(runner, script, FoundBy::Play, &target, progress, &|_| {}) {
                Ok(it) => format!("{}, {}", it.script.presses(), it.script.steps()),
                Err(ExperimentError::Halt(Halt::Fault { step, .. })) => format!("step {step}"),
                Err(error) => error.to_string(),
            }
        };
        check(toy(), script, shrunk, expected);
    }
}

#[test]
fn a_hunt_reports_a_panic_whatever_it_looks_for() {
    for (host, until, expected) in [
        (turret(), None, "shot its own shield, 2, 1"),
        (turret(), Some("distance < 0"), "shot its own shield, 2, 1"),
        (toy(), Some("x < 0"), "boom, 1, 1"),
        (toy(), Some("x > 0"), "x > 0 is true, 0, 1"),
    ] {
        check(host, "", |runner, _, progress| hunted(runner, until, progress), expected);
    }
}

#[test]
fn a_hunt_takes_the_same_course_without_snapshots() {
    let course = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
        let target = Target::Condition(condition(branch, "prev(player.position.y) > 100"));
        let hunt = Hunt::new(runner, &target, 6_000, 0);
        let status = hunt.run(progress, &|_| {}, &mut |_| Ok(())).unwrap();
        (status.states_saved, status.places)
    };
    let (hosted, branch) = begin(platformer(), 0);
    let expected = course(&hosted, &branch, &Progress::default());
    assert!(expected.0 > 20 && expected.1.len() > 5);
    check(platformer(), "", course, expected);
}

#[test]
fn a_condition_that_has_no_value_is_an_error_in_every_experiment() {
    type Experiment = fn(&dyn Runner, &Branch, &Checked, &Progress) -> Option<ExperimentError>;
    let experiments: [Experiment; 4] = [
        |runner, branch, it, progress| {
            explain(runner, branch, first_press(branch, 1), Some(it), progress, &|_| {}).err()
        },
        |runner, branch, it, progress| find_causes(runner, branch, it, 9, progress).err(),
        |runner, branch, it, progress| {
            let (script, target) = (Script::of(branch).unwrap(), Target::Condition(it.clone()));
            shrink(runner, script, FoundBy::Play, &target, progress, &|_| {}).err()
        },
        |runner, _, it, progress| {
            let target = Target::Condition(it.clone());
            Hunt::new(runner, &target, 160 * 16, 0).run(progress, &|_| {}, &mut |_| Ok(())).err()
        },
    ];
    let checked = condition(&begin(turret(), 0).1, NO_CONDITION);
    for experiment in experiments {
        let error = |runner: &dyn Runner, branch: &Branch, progress: &Progress| match experiment(
            runner, branch, &checked, progress,
        ) {
            Some(ExperimentError::Condition { error, .. }) => error.message,
            other => format!("{other:?}"),
        };
        let script = r#"Until(3), Tap("Fire"), Until(20)"#;
        check(turret(), script, error, "smoke is a countdown, not true or false");
    }
}

#[test]
fn a_sweep_scores_each_value_or_says_why_it_cannot() {
    let no_condition = condition(&begin(turret(), 0).1, NO_CONDITION);
    for (text, expected) in [
        (Some("distance"), ["10", "20"]),
        (Some("places[0] - prev(places[0])"), ["0.5", "1"]),
        (None, ["step 4: smoke is a countdown, not true or false"; 2]),
    ] {
        let scores = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
            let read = |text| vocabulary_of(branch).read(text, Wanted::Number).unwrap();
            let expression = text.map_or(no_condition.clone(), read);
            let score = Score::new(Reduction::Highest, expression);
            let range =
                ValueRange { path: "speed".into(), from: 1.0, to: 2.0, count: 2, is_whole: false };
            let trials = range.sweep(runner, branch, false, Some(&score), progress).trials;
            let text = |it: crate::sweep::SweepTrial| {
                it.problem.unwrap_or_else(|| it.results[0].unwrap().to_string())
            };
            Vec::from_iter(trials.into_iter().map(text))
        };
        let script = r#"Axis("Slide", 0.5), Until(3), Tap("Fire"), Until(10)"#;
        check(turret(), script, scores, expected);
    }
}

#[test]
fn a_replay_follows_rewinds_and_names_what_another_config_changes() {
    let script = r#"Tap("Fuse"), Until(9), Rewind(4), Tap("Hit"), Until(12), Rewind(0), Until(6)"#;
    for (config, expected) in [
        (None, "The play is the same as before, None"),
        (Some("(speed: 2.0)"), r#"The play first differs at step 1, Some("Fields: x.")"#),
    ] {
        let replayed = |runner: &dyn Runner, old: &Branch, progress: &Progress| {
            let (new, report) =
                check::replay(old, runner, config, &Default::default(), progress).unwrap();
            assert!(new.results.events.iter().eq(old.results.events.iter()));
            assert_eq!(new.results.len(), old.results.len());
            format!("{}, {:?}", report.headline(), report.fields_sentence())
        };
        check(toy(), script, replayed, expected);
    }
}

#[test]
fn a_changed_run_ends_before_the_step_that_panics() {
    let script = r#"Tap("Hit"), Until(6), Tap("Panic"), Until(9)"#;
    let played = |runner: &dyn Runner, old: &Branch, progress: &Progress| {
        let mut longer = Script::of(old).unwrap().to_branch(runner.info()).unwrap();
        longer.results = old.results.clone();
        let change = Change::Config { text: "(speed: 2.0)".into(), pilot_again: false };
        let (new, halt) = change.play(runner, &longer, progress).unwrap();
        (new.lanes.steps(), matches!(halt, Some(Halt::Fault { step: 7, .. })))
    };
    check(toy(), script, played, (6, true));
}

#[test]
fn pacing_finds_the_step_that_a_slow_frame_changes() {
    let outcomes = |runner: &dyn Runner, original: &Branch, progress: &Progress| {
        let (conditions, length_ns) = (Conditions::default(), original.lanes.length_ns());
        let test =
            PacingTest { original, game: Some(runner), conditions, length_ns, keeps_results: true };
        let trials = test.run(&["60", "20"].map(|it| it.parse().unwrap()), progress).unwrap();
        Vec::from_iter(trials.iter().map(|trial| trial.outcome.label()))
    };
    let script = r#"Until(5), Tap("Hit"), Until(12)"#;
    check(toy(), script, outcomes, ["same", "differs at step 4, ends the same"]);
}

#[test]
fn no_experiment_answers_on_a_run_that_does_not_replay() {
    let why = |runner: &dyn Runner, branch: &Branch, progress: &Progress| {
        let change = Change::Config { text: "(speed: 2.0)".into(), pilot_again: false };
        let results = change.play(runner, branch, progress).unwrap().0.results;
        let mut other = branch.clone();
        other.results = results;
        explain(runner, &other, first_press(branch, 1), None, progress, &|_| {})
            .unwrap_err()
            .to_string()
    };
    let expected = "the game no longer replays to the recorded state of step 5";
    check(toy(), r#"Until(5), Tap("Hit"), Until(12)"#, why, expected);
}
