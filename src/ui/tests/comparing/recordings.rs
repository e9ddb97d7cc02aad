//! Comparing recordings and branches, and going from there to the debugger.

use tickscope_format::exec::Exec;
use tickscope_laps::compare::Difference;

use super::*;
use crate::session::{Reload, compare::command::Pick};

fn compared(a: &Branch, b: &Branch) -> Comparison {
    let [a, b] = [a, b].map(|branch| Arc::new(Telemetry::of_branch(String::new(), branch)));
    compare(&a, &b, &Options::default()).unwrap()
}

fn shown_laps(window: &Window) -> [Option<i64>; 2] {
    let comparison = &window.app().compare.view().unwrap().comparison;
    [comparison.a.lap, comparison.b.lap]
}

#[track_caller]
fn assert_toolbar_times(window: &Window) {
    let times_s = window.app().compare.view().unwrap().comparison.compared_s();
    for (label, time_s) in RunLabel::BOTH.into_iter().zip(times_s) {
        let shown = window.harness.get_by_label(&format!("Run {label}")).value().unwrap();
        assert!(shown.contains(&lap_time(time_s)), "{shown}");
    }
}

/// An open racer that was made to brake after the start, with the run as it was for a ghost.
fn edited_race(folder: &TempDir) -> Window {
    let mut window = Window::open(&[&race(folder, 1).0]);
    let brake = window.session().game().actions.iter().position(|name| name == "Brake").unwrap();
    let control = Control::first_seat(ActionIndex(brake as u8));
    window.send(EditCommand::Apply(Edit::Add { control, frames: 30..=50 }));
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 120)));
    window
}

#[test]
fn a_recording_against_itself_is_level() {
    let folder = tempdir().unwrap();
    let (path, _) = race(&folder, 1);
    let mut window = Window::open(&[&path, &path]);
    window.assert_shows("A and B take the same time.");
    window.assert_shows("0.000 s at ");
    window.send(ViewCommand::Show(Pane::Presses));
    window.assert_shows("Both pressed");
    assert!(!window.shows("B pressed") && !window.shows("Only "));
}

#[test]
fn the_delta_of_two_recordings_is_the_one_that_compare_gives() {
    let folder = tempdir().unwrap();
    let [(path_a, a), (path_b, b)] = [1, 2].map(|seed| race(&folder, seed));
    let mut window = Window::open(&[&path_a, &path_b]);
    window.send(CompareCommand::Seek(400.0));
    let delta_s = compared(&a, &b).delta_at(400.0).unwrap();
    assert!(delta_s.abs() > 0.01);
    window.assert_shows(&format!("{} s at 400 m", signed(delta_s)));
}

#[test]
fn one_click_opens_that_step_of_either_recording() {
    let folder = tempdir().unwrap();
    let [(path_a, a), (path_b, b)] = [1, 2].map(|seed| race(&folder, seed));
    let (mut window, comparison) = (Window::open(&[&path_a, &path_b]), compared(&a, &b));
    for (label, seed) in [(RunLabel::B, 2), (RunLabel::A, 1)] {
        window.send(CompareCommand::Seek(400.0));
        window.click(&format!("Debug {label} here"));
        let travel = &comparison.side(label).travel;
        assert_eq!(window.step(), travel.row_at_time(travel.time_at(400.0)) as u64);
        assert_eq!((window.app().workspace, window.session().run.seed), (Workspace::Debug, seed));
    }
    window.assert_shows("ahead of 2.tick");
}

#[test]
fn an_edit_is_measured_against_the_ghost_in_both_workspaces() {
    let folder = tempdir().unwrap();
    let mut window = edited_race(&folder);
    let session = window.session();
    let comparison = compared(&session.chosen_ghost.as_ref().unwrap().branch, session.branch());
    let delta_s = comparison.delta_at(comparison.b.travel.distance()[120]).unwrap();
    assert!(delta_s > 0.1);
    assert_eq!(window.plotted_value("time lost to the ghost"), format!("{delta_s:.3} s"));
    window.assert_shows("behind Original");
    // The running delta, which has a label to itself.
    window.rect(&format!("{} s", signed(delta_s)));

    window.click("Compare view");
    window.assert_shows(&format!("{} s at ", signed(delta_s)));
    window.press_with(Modifiers::COMMAND, Key::Z);
    window.assert_shows("See where one run lost time to another");
}

#[test]
fn debugging_the_ghost_leaves_the_comparison_as_it_was() {
    let folder = tempdir().unwrap();
    let mut window = edited_race(&folder);
    window.click("Compare view");
    let total_s = |window: &Window| window.app().compare.view().unwrap().comparison.total_s();
    let before_s = total_s(&window);
    window.click("Debug A here");
    assert_eq!(window.session().run.current, 0);
    window.click("Compare view");
    assert_eq!(total_s(&window), before_s);
}

#[test]
fn the_demonstration_has_a_ghost_at_the_same_time_or_distance() {
    let mut window = Window::open(&[]);
    window.click("Compare view");
    window.click("Show a demonstration");
    window.choose("Lap of A", "Both whole runs");
    window.send(ViewCommand::Show(Pane::Ghost));
    window.send(CompareCommand::Seek(1500.0));
    let comparison = window.app().compare.view().unwrap().comparison.clone();
    let [a, b] = [comparison.a, comparison.b]
        .map(|side| grouped(side.travel.row_at_time(side.travel.time_at(1500.0))));
    assert_ne!(a, b);
    window.assert_shows(&format!("B at step {a}"));
    window.click("Same distance");
    window.assert_shows(&format!("B at step {b}"));
}

#[test]
fn a_branch_is_compared_from_its_card_in_place_of_files() {
    let folder = tempdir().unwrap();
    let mut window = edited_race(&folder);
    let files = ["a.csv", "b.csv"].map(|name| lap_file(&folder, name, &[50.0]));
    window.send(FileCommand::Open(files.into()));
    window.assert_shows("A and B take the same time.");
    window.send(ViewCommand::Show(Pane::Branches));
    window.click("Compare with Original");
    let branches = &window.session().run.branches;
    let total_s = compared(&branches[0].branch, &branches[1].branch).total_s();
    window.assert_shows(&format!("A is {total_s:.3} s faster"));
}

#[test]
fn live_play_has_a_running_delta_to_the_chosen_run() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&"racer"]);
    window.send(FileCommand::Open(vec![lap_file(&folder, "rocket.csv", &[500.0])]));
    window.send(CompareCommand::PlayAgainstA);
    window.click("Play");
    window.wait_until(|window| window.step() >= 60);
    window.assert_shows("behind rocket.csv");
}

#[test]
fn laps_of_two_recordings_are_chosen_apart_and_start_level() {
    let folder = tempdir().unwrap();
    let [a, b] = [0, 1].map(|seed| race_of(&folder, seed, 3600).0);
    let mut window = Window::open(&[&a, &b]);
    let shown = |window: &Window| window.app().compare.view().unwrap().comparison.clone();
    assert!(!window.shows("Distance channel"), "the count of laps is no distance");

    window.choose("Lap of A", "Both whole runs");
    assert_eq!((shown(&window).a.lap, shown(&window).b.lap), (None, None));
    let [a_s, b_s] = shown(&window).compared_s();
    assert!((b_s - a_s).abs() > 0.1, "both recordings are a minute long");
    assert!(window.harness.get_by_label("Run B").value().unwrap().ends_with("(part)"));
    assert_toolbar_times(&window);

    window.click("Lap of A");
    window.click_containing("Lap 2");
    assert_eq!((shown(&window).a.lap, shown(&window).b.lap), (Some(2), None));
    window.assert_shows("one is a lap and the other a whole recording");
    window.click("Lap 2 for B too");
    assert_eq!((shown(&window).b.lap, shown(&window).delta_on_entry_s()), (Some(2), 0.0));

    window.click("Origin");
    window.click_containing("Absolute:");
    window.click("Details");
    window.assert_shows("B is already");
    window.press(Key::Escape);
    window.click("Origin");
    window.click_containing("Auto:");

    window.click("Lap of B");
    window.click("Lap 3 unfinished");
    window.assert_shows("1.tick: lap 3 is unfinished");
}

#[test]
fn debugging_a_keeps_b_as_the_ghost_at_the_same_time() {
    let folder = tempdir().unwrap();
    let [(path_a, _), (path_b, b)] = [1, 2].map(|seed| race(&folder, seed));
    let mut window = Window::open(&[&path_a, &path_b]);
    window.click("Debug A here");
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 300)));
    let compare = &window.app().compare;
    assert_eq!(compare.debugged(window.session()), Some(RunLabel::A));
    let ghost = compare.run_states.runs[1].as_ref().unwrap().state.pair().unwrap();
    let mut sources = window.app().factory.sources_of(&Run::new(2, b.clone()));
    let mut expected = crate::session::CursorState::Nothing;
    while expected.pair().is_none() {
        expected.update(&mut sources, &b, b.lanes.exec_of(300));
    }
    let shapes = |states: &tickscope_run::source::StatePair| {
        format!("{:?}", states.scene(None).unwrap().shapes)
    };
    assert_eq!(shapes(ghost), shapes(expected.pair().unwrap()));
}

#[test]
fn logs_are_read_with_the_windows_flags_and_keep_their_step_numbers() {
    let folder = tempdir().unwrap();
    // Each line comes twice, as after a rollback. B takes twice as long, and logs every 4th step.
    let [a, b] = [("a.jsonl", 12_000_000, 1, 1), ("b.jsonl", 500, 4, 2)].map(
        |(name, first, every, pace)| {
            let line = |step: u32| {
                let (tick, m) = (first + step, step / pace);
                format!("{{\"tick\": {tick}, \"distance\": {m}, \"x\": {m}, \"y\": 0}}\n").repeat(2)
            };
            write(&folder, name, &(0..=120 * pace).step_by(every).map(line).collect::<String>())
        },
    );
    let mut launch = launch(tickscope_fixtures::hosts(), &[&a, &b]);
    launch.log_options.repeats = Some(tickscope_run::logs::Repeats::Rollback);
    let mut window = Window::of(launch);
    window.assert_shows("A is 2.000 s faster.");
    window.send(ViewCommand::Show(Pane::Ghost));
    window.assert_shows("A at step 12,000,060");
    window.assert_shows("B at step 560");
    window.send(CompareCommand::Debug(RunLabel::A));
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 80)));
    assert_eq!(window.app().compare.debugger_ghost_steps(window.session()), [None, Some(20)]);
}

#[test]
fn two_clicks_show_where_the_second_best_lap_of_the_open_run_lost_time() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&race_of(&folder, 0, 3900).0]);
    window.click("Compare view");
    assert_eq!(shown_laps(&window), [Some(2), Some(1)], "the first lap has a standing start");
    assert!(!window.shows("What differs"));
    window.click_containing("B loses most in turn");
    let compare = &window.app().compare;
    let delta_at = |x| compare.view().unwrap().comparison.delta_at(x).unwrap();
    let lost_s = delta_at(compare.second_cursor.unwrap()) - delta_at(compare.cursor);
    assert!(lost_s > 0.5, "{lost_s}");
    window.assert_shows("Turn 1: B loses");
}

#[test]
fn recordings_open_on_their_best_laps_under_what_differed() {
    let folder = tempdir().unwrap();
    let [a, b] = [0, 1].map(|seed| race_of(&folder, seed, 3900).0);
    let window = Window::open(&[&a, &b]);
    assert_eq!(shown_laps(&window), [Some(2); 2]);
    assert_toolbar_times(&window);
    let view = window.app().compare.view().unwrap();
    assert_eq!(view.comparison.compared_s().map(lap_time)[0], lap_time(view.comparison.a.time_s()));
    assert_eq!(view.differences[0].phrase(), "seed 0 → 1");
    assert!(
        window.rect("seed").bottom()
            <= window.harness.get_by_label_contains("s faster.").rect().top()
    );
}

#[test]
fn a_lap_that_two_branches_share_is_not_taken_for_their_best() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&race_of(&folder, 0, 3900).0]);
    let brake = window.session().game().action_named("Brake").unwrap();
    let control = Control::first_seat(brake);
    window.send(EditCommand::Apply(Edit::Add { control, frames: 3800..=3850 }));
    window.click("Compare view");
    assert_eq!(shown_laps(&window), [None; 2]);
    window.assert_shows("A is 0.");
    window.assert_shows("from step 3,80");
}

#[test]
fn a_changed_config_and_another_build_are_named() {
    let phrases = |window: &Window| {
        let differences = &window.app().compare.view().unwrap().differences;
        Vec::from_iter(differences.iter().map(|it| it.phrase()))
    };
    let folder = tempdir().unwrap();
    let (path, branch) = race(&folder, 1);
    for (reload, phrase) in [
        (Reload::FromStart, "grip 26.0 → 20.0"),
        (Reload::FromThisStep, "grip 26.0 → 20.0 (changed on the way)"),
    ] {
        let mut window = Window::open(&[&path]);
        window.send(TransportCommand::ToEnd);
        window.send(ConfigCommand::SetReload(reload));
        window.send(ConfigCommand::Set { path: "grip".into(), value: "20.0".into(), drag: None });
        window.press(Key::Period);
        if reload == Reload::FromThisStep {
            window.send(FileCommand::Open(vec![path.clone(), path.clone()]));
            window.send(CompareCommand::Choose(RunLabel::B, Pick::Live));
        }
        window.click("Compare view");
        assert_eq!(phrases(&window), [phrase]);
        window.assert_shows("20.0");
    }

    let mut rebuilt = branch.clone();
    rebuilt.results.truncate(500);
    for exec in (500..branch.results.len()).map(Exec::at) {
        let channels = (0..branch.results.channels()).map(|it| branch.results.channel(exec, it));
        rebuilt.results.push_row(branch.hash_at(1), &Vec::from_iter(channels), 0);
    }
    let comparison = compared(&branch, &rebuilt);
    let [a, b] = [branch, rebuilt].map(|branch| Run::new(1, branch));
    assert_eq!(comparison.differences([&a, &b]), [Difference::Build(500)]);
    assert_eq!(comparison.differences([&a, &a]), []);
}

#[test]
fn the_scene_and_the_plot_give_one_delta_while_the_car_stands() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&race(&folder, 1).0]);
    let brake = window.session().game().actions.iter().position(|name| name == "Brake").unwrap();
    let control = Control::first_seat(ActionIndex(brake as u8));
    window.send(EditCommand::Apply(Edit::Add { control, frames: 30..=300 }));
    let (reference, branch) = (&window.app().compare.reference, window.session().branch());
    let (side, plotted) =
        (reference.side.as_ref().unwrap(), reference.delta_by_step.as_ref().unwrap());
    for step in 0..=300 {
        assert_eq!(plotted.get(step), side.running_delta_s(branch, step as u64), "{step}");
    }
    assert!(plotted.at(200) + 1.0 < plotted.at(300));
}

#[test]
fn two_laps_agree_with_their_headline_and_table_and_keep_their_second_cursor_to_themselves() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&race_of(&folder, 0, 5400).0]);
    window.click("Compare view");
    let view = window.app().compare.view().unwrap().clone();
    let end_s = view.delta.value_at(*view.comparison.common.end()).unwrap();
    assert!((end_s - view.comparison.total_s()).abs() < 1e-9, "{end_s}");
    let corners = view.comparison.corners();
    let worst = corners.iter().max_by(|a, b| a.sector.change_s().total_cmp(&b.sector.change_s()));
    let (name, lost_s) = worst.map(|it| (it.name().to_lowercase(), it.sector.change_s())).unwrap();
    window.click_containing(&format!("B loses most in {name}: {lost_s:.3} s"));

    assert!(window.app().compare.second_cursor.is_some());
    let (path, value) = ("grip".into(), "25.0".into());
    window.send(crate::session::ConfigCommand::Set { path, value, drag: None });
    window.assert_shows("What differs");
    assert_eq!(window.app().compare.second_cursor, None);
}
