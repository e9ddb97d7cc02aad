//! Comparing two runs in the window.

use std::{fmt::Write, fs, path::PathBuf, sync::Arc};

use egui::{Color32, ColorImage, Key, Modifiers, ViewportCommand, pos2};
use egui_kittest::kittest::Queryable;
use tempfile::{TempDir, tempdir};

use super::window::{Window, launch};
use crate::{
    analysis::{
        compare::{
            Align, Comparison, Options, RunLabel, compare, test_laps::cornering, wording::signed,
        },
        telemetry::Telemetry,
    },
    files::recording,
    fixtures,
    history::{branch::Branch, cursor::Cursor, edit::Edit, job::Progress, log::Control, run::Run},
    session::{EditCommand, TransportCommand, compare::CompareCommand},
    sim::host::ActionIndex,
    ui::{
        command::{FileCommand, ViewCommand},
        layout::{Pane, Workspace},
    },
    words::grouped,
};

pub fn write(folder: &TempDir, name: &str, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    path
}

/// Laps of 1,000 m, each at one of `speeds`, with a throttle that opens from 0 to 100 over each.
pub fn lap_file(folder: &TempDir, name: &str, speeds: &[f64]) -> PathBuf {
    let mut text = "Lap,Time [s],Distance [m],Speed [m/s],Throttle [%]\n".to_owned();
    for (lap, speed) in (1..).zip(speeds) {
        for percent in (0..=100).map(f64::from) {
            let metres = 10.0 * percent;
            writeln!(text, "{lap},{},{metres},{speed},{percent}", metres / speed).unwrap();
        }
    }
    write(folder, name, &text)
}

/// B takes 25 s and A 20 s.
pub fn two_laps() -> (TempDir, Window) {
    let folder = tempdir().unwrap();
    let (a, b) = (lap_file(&folder, "a.csv", &[50.0]), lap_file(&folder, "b.csv", &[40.0]));
    (folder, Window::open(&[&a, &b]))
}

pub fn race(folder: &TempDir, seed: u64) -> (PathBuf, Branch) {
    race_of(folder, seed, 900)
}

fn race_of(folder: &TempDir, seed: u64, steps: u64) -> (PathBuf, Branch) {
    let (_, branch) = fixtures::piloted(fixtures::racer(), seed, steps, "60");
    let path = folder.path().join(format!("{seed}.tick"));
    recording::save(&Run::new(seed, branch.clone()), &path, &Progress::default()).unwrap();
    (path, branch)
}

fn compared(a: &Branch, b: &Branch) -> Comparison {
    let [a, b] = [a, b].map(|branch| Arc::new(Telemetry::of_branch(String::new(), branch)));
    compare(&a, &b, &Options::default()).unwrap()
}

/// An open racer that was made to brake after the start, with the run as it was for a baseline.
fn edited_race(folder: &TempDir) -> Window {
    let mut window = Window::open(&[&race(folder, 1).0]);
    let brake = window.session().game().actions.iter().position(|name| name == "Brake").unwrap();
    let control = Control::first_seat(ActionIndex(brake as u8));
    window.send(EditCommand::Apply(Edit::Add { control, frames: 30..=50 }));
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 120)));
    window
}

fn click_plots(window: &mut Window, share: f32, modifiers: Modifiers) {
    let plots = window.rect("Compared channels");
    window.click_at(pos2(plots.lerp_inside([share, 0.0]).x, plots.top() + 60.0), modifiers);
}

#[test]
fn two_lap_files_show_who_won_and_swapping_flips_the_sign() {
    let (_folder, mut window) = two_laps();
    window.assert_shows("A is 5.000 s faster.");
    window.assert_shows("+2.500 s at 500 m");
    window.assert_shows("Total; 20.000; 25.000; +5.000");
    window.click("Swap");
    window.assert_shows("B is 5.000 s faster.");
    window.assert_shows("-2.500 s at 500 m");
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
fn clicks_and_keys_move_the_cursors_and_drop_marks() {
    let (_folder, mut window) = two_laps();
    click_plots(&mut window, 0.25, Modifiers::NONE);
    window.assert_shows("s at 245 m");
    window.press(Key::Period);
    window.assert_shows("+1.250 s at 250 m");
    click_plots(&mut window, 0.5, Modifiers::SHIFT);
    window.assert_shows("250 m to the second cursor");

    window.press(Key::M);
    window.click("250 – 1,000; 15.000; 18.750; +3.750");
    window.assert_shows("A change +75  min 25  max 100  mean 62.5");
    window.press(Key::M);
    window.assert_shows("900 – 1,000");
}

#[test]
fn channels_show_as_differences_and_by_time() {
    let (_folder, mut window) = two_laps();
    window.click("Channels…");
    window.click("Speed");
    window.press(Key::Escape);
    window.click("Difference");
    window.assert_shows("B − A     -10");
    window.click("By time");
    // After 10 s, A is half way round and B has come 400 m.
    window.assert_shows("+2.500 s at 10.000 s");
    assert_eq!(window.harness.get_all_by_label("B      40").count(), 2, "speed and throttle");
    window.click("Stop comparing Throttle");
    assert!(!window.shows("Throttle, %"));
}

#[test]
fn one_file_opens_on_its_laps_with_the_best_two_compared() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&lap_file(&folder, "stint.csv", &[40.0, 50.0, 25.0])]);
    window.assert_shows("2; 20.000 s; best");
    window.assert_shows("+2.500 s at 500 m");
    window.click("Lap 3 of A as B");
    window.assert_shows("+10.000 s at 500 m");
}

#[test]
fn an_ambiguous_file_opens_the_column_dialog() {
    let folder = tempdir().unwrap();
    let rows = (0..=100).map(|row| format!("{row},{},{}\n", 300 * row, 10 * row));
    let text = format!("Time [s],Time [s],Distance [m]\n{}", rows.collect::<String>());
    let b = write(&folder, "b.csv", &text);
    let mut window = Window::open(&[&lap_file(&folder, "a.csv", &[50.0]), &b]);
    window.assert_shows("time could be any of");
    window.click("Time column");
    let choice = window.harness.get_by_role_and_label(egui::Role::Button, "Time [s] #2");
    choice.click();
    window.settle();
    window.enter("Time unit", "ms");
    window.click("Use these columns");
    window.assert_shows("A is 10.000 s faster.");

    window.click("Columns of B");
    window.enter("Time unit", "2000 Hz");
    window.click("Use these columns");
    window.assert_shows("B is 5.000 s faster.");
}

#[test]
fn a_bad_file_is_refused_before_the_window_opens_and_reported_after() {
    let (folder, mut window) = two_laps();
    let bad = write(&folder, "bad.csv", "nothing,here\n");
    let good = folder.path().join("a.csv");
    let refusal = launch(fixtures::hosts(), &[&good, &bad]).app(Arc::new(|| {})).err().unwrap();
    assert!(refusal.to_string().contains("bad.csv"), "{refusal}");

    window.send(FileCommand::Open(vec![bad]));
    window.assert_shows("bad.csv");
    window.assert_shows("A is 5.000 s faster.");
}

#[test]
fn the_comparison_is_exported_as_csv() {
    let (folder, mut window) = two_laps();
    let path = folder.path().join("out.csv");
    window.click("Export");
    window.click_containing("Export comparison…");
    window.enter("Path", &path.to_string_lossy());
    let text = fs::read_to_string(path).unwrap();
    assert!(text.starts_with("distance [m],time A [s],time B [s],delta [s],"), "{text}");
    assert!(text.contains("\n500,10,12.5,2.5,"), "{text}");
}

#[test]
fn one_click_opens_that_step_of_either_recording() {
    let folder = tempdir().unwrap();
    let [(path_a, a), (path_b, b)] = [1, 2].map(|seed| race(&folder, seed));
    let (mut window, comparison) = (Window::open(&[&path_a, &path_b]), compared(&a, &b));
    for (label, seed) in [(RunLabel::B, 2), (RunLabel::A, 1)] {
        window.send(CompareCommand::Seek(400.0));
        window.click(&format!("Debug {label} here"));
        let trace = &comparison.side(label).trace;
        assert_eq!(window.step(), trace.row_at_time(trace.time_at(400.0)) as u64);
        assert_eq!((window.app().workspace, window.session().run.seed), (Workspace::Debug, seed));
    }
    window.assert_shows("ahead of 2.tick");
}

#[test]
fn an_edit_is_measured_against_the_baseline_in_both_workspaces() {
    let folder = tempdir().unwrap();
    let mut window = edited_race(&folder);
    let session = window.session();
    let comparison = compared(&session.baseline.as_ref().unwrap().branch, session.branch());
    let delta_s = comparison.delta_at(comparison.b.trace.distance()[120]).unwrap();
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
fn debugging_the_baseline_leaves_the_comparison_as_it_was() {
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
    window.send(ViewCommand::Show(Pane::Ghost));
    window.send(CompareCommand::Seek(1500.0));
    let comparison = window.app().compare.view().unwrap().comparison.clone();
    let [a, b] = [comparison.a, comparison.b]
        .map(|side| grouped(side.trace.row_at_time(side.trace.time_at(1500.0))));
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

    window.click("Lap of A");
    window.click_containing("Lap 2");
    assert_eq!((shown(&window).a.lap, shown(&window).b.lap), (Some(2), None));
    window.assert_shows("one is a lap and the other a whole recording");
    window.click("Lap 2 for B too");
    assert_eq!((shown(&window).b.lap, shown(&window).delta_on_entry_s()), (Some(2), 0.0));

    window.click("Origin");
    window.click_containing("Auto:");
    window.click("Details");
    window.assert_shows("B is already");

    window.click("Lap of B");
    window.click("Lap 3 unfinished");
    window.assert_shows("1.tick: lap 3 is unfinished");
}

#[test]
fn the_comparison_is_exported_as_a_picture() {
    let (folder, mut window) = two_laps();
    let path = folder.path().join("out.png");
    window.click("Export");
    window.click_containing("Export comparison picture…");
    window.harness.get_by_label("Path").focus();
    window.press_with(Modifiers::COMMAND, Key::A);
    window.harness.event(egui::Event::Text(path.to_string_lossy().into()));
    window.harness.key_press(Key::Enter);

    // Stands in for the graphics card, which tests lack.
    let request = |window: &Window| {
        let mut commands =
            window.harness.output().viewport_output.values().flat_map(|it| &it.commands);
        commands.find_map(|command| match command {
            ViewportCommand::Screenshot(request) => Some(request.clone()),
            _ => None,
        })
    };
    window.wait_until(|window| request(window).is_some());
    assert!(!window.shows("Export a picture"), "the dialog would be in the picture");
    let picture = ColorImage::new([2, 1], vec![Color32::RED, Color32::BLUE]);
    request(&window).unwrap().complete(picture.into());
    window.settle();
    let saved = image::open(path).unwrap().into_rgba8();
    assert_eq!(
        (saved.dimensions(), saved.into_raw()),
        ((2, 1), vec![255, 0, 0, 255, 0, 0, 255, 255])
    );
}

/// B brakes 12 m earlier for the first of three corners, and its odometer reads 1% long.
fn laps_with_corners() -> (TempDir, Window) {
    let folder = tempdir().unwrap();
    let a = write(&folder, "a.csv", &cornering(300.0, 20.0, 440.0).csv());
    let b = cornering(288.0, 20.0, 440.0).with_odometer(|at| 1.01 * at);
    let b = write(&folder, "b.csv", &b.csv());
    (folder, Window::open(&[&a, &b]))
}

fn export(window: &mut Window, folder: &TempDir, item: &str) -> String {
    let path = folder.path().join("out.csv");
    window.click("Export");
    window.click_containing(item);
    window.enter("Path", &path.to_string_lossy());
    let text = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    text
}

#[test]
fn laps_with_coordinates_are_aligned_by_position_and_split_by_corner() {
    let (folder, mut window) = laps_with_corners();
    window.assert_shows("Aligned by position");
    window.assert_shows("A gains most in turn 1");
    window.send(CompareCommand::Seek(400.0));
    window.assert_shows("Turn 1: B loses 0.13 s. It brakes 13 m earlier.");
    window.assert_shows("Brakes at, m; 300; 287; -13");
    window.press(Key::CloseBracket);
    window.assert_shows("Turn 2: A and B take the same time.");
    assert_eq!(export(&mut window, &folder, "Export corners…").lines().count(), 4);

    window.click("Align by");
    window.click("Align by distance");
    assert_eq!(window.app().compare.view().unwrap().comparison.align, Align::Distance);
    window.assert_shows("The two distances drift apart");
}

#[test]
fn a_drag_on_the_map_moves_the_cursor_until_the_map_is_zoomed_in() {
    let (_folder, mut window) = laps_with_corners();
    let map = window.rect("Map of the course");
    let drag_to_start = |window: &mut Window| {
        window.send(CompareCommand::Seek(600.0));
        window.drag(map.center(), map.left_bottom() + egui::vec2(2.0, -2.0), Modifiers::NONE);
        window.app().compare.cursor
    };
    assert!(drag_to_start(&mut window) < 50.0);
    window.harness.get_by_label("Map of the course").focus();
    window.settle();
    window.press(Key::Plus);
    assert_eq!(drag_to_start(&mut window), 600.0);

    window.click("Colour by");
    window.harness.get_by_role_and_label(egui::Role::Button, "brake").click();
    window.settle();
    assert_eq!(window.harness.get_by_label("Colour by").value().as_deref(), Some("brake"));
}

#[test]
fn the_export_follows_the_plotted_channels_and_the_range() {
    let (folder, mut window) = two_laps();
    let distances = |text: &str| -> Vec<f64> {
        text.lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect()
    };
    window.send(ViewCommand::ZoomIn);
    let text = export(&mut window, &folder, "Export comparison…");
    assert!(text.contains("Throttle A") && !text.contains("Speed A"), "{text}");
    assert!(matches!(distances(&text)[..], [230.0..270.0, .., 730.0..770.0]), "{text}");

    window.send(CompareCommand::SeekSecond(480.0));
    assert_eq!(
        distances(&export(&mut window, &folder, "Export comparison…")),
        [480.0, 490.0, 500.0]
    );
}

#[test]
fn up_to_eight_runs_are_compared_with_a() {
    let folder = tempdir().unwrap();
    let speeds = [50.0, 40.0, 25.0, 20.0, 19.0, 18.0, 17.0, 16.0, 15.0, 14.0];
    let mut window = Window::open(&[&lap_file(&folder, "stint.csv", &speeds)]);
    window.click("Overlay lap 3 of A");
    window.assert_shows("C  lap 3, +20.000 s");
    window.assert_shows("C +10.000");
    window.assert_shows("C     50");
    for lap in 4..=10 {
        assert!(!window.shows("At most eight runs"));
        window.send(CompareCommand::ToggleOverlay { of: RunLabel::A, lap });
    }
    window.assert_shows("At most eight runs");
    window.click("Remove overlay C");
    window.assert_shows("C  lap 4, +30.000 s");

    let files =
        [50.0, 40.0, 25.0].map(|speed| lap_file(&folder, &format!("{speed}.csv"), &[speed]));
    window.send(FileCommand::Open(files.into()));
    window.assert_shows("A is 5.000 s faster.");
    window.assert_shows("C  25.csv, +20.000 s");
}

#[test]
fn a_file_of_one_lap_is_shown_alone_until_another_is_opened() {
    let folder = tempdir().unwrap();
    let mut window = Window::open(&[&lap_file(&folder, "a.csv", &[50.0])]);
    window.assert_shows("1; 20.000 s; best");
    window.assert_shows("Throttle, %");
    assert!(!window.shows("Delta, B − A"));
    window.send(FileCommand::Open(vec![lap_file(&folder, "b.csv", &[40.0])]));
    window.assert_shows("A is 5.000 s faster.");
}

#[test]
fn channels_are_found_by_search_and_time_is_not_offered_as_a_distance() {
    let folder = tempdir().unwrap();
    let rows = (0..=50).map(|s| format!("{s},{},{},{},{}\n", 10 * s, 900 + s, s % 7, s % 5));
    let header = "Lap time [s],Distance [m],Session time [s],Oil temp,Water temp";
    let path = write(&folder, "a.csv", &format!("{header}\n{}", rows.collect::<String>()));
    let mut window = Window::open(&[&path, &path]);
    assert!(!window.shows("Distance channel"));
    window.click("Stop comparing Water temp");
    window.click("Channels…");
    window.enter("Search channels", "temp wat");
    window.rect("Stop comparing Water temp");
    assert_eq!(window.harness.get_all_by_label("Oil temp").count(), 1, "only its plot's title");
}

#[test]
fn an_expression_is_plotted_as_a_channel() {
    let (_folder, mut window) = two_laps();
    window.click("Channels…");
    window.enter("Search channels", "Sped * 2");
    window.assert_shows("`Speed`");
    window.enter("Search channels", "Speed * Throttle / 10");
    window.assert_shows("A     250");
    window.assert_shows("B     200");
}

#[test]
fn a_guess_that_cannot_be_checked_is_asked_about() {
    let folder = tempdir().unwrap();
    let rows = (0..=20).map(|s| format!("{s},180\n"));
    let b = write(&folder, "b.csv", &format!("time,speed\n{}", rows.collect::<String>()));
    let mut window = Window::open(&[&lap_file(&folder, "a.csv", &[40.0]), &b]);
    window.assert_shows("\"speed\" has no known unit");
    window.click("Distance column");
    window.harness.get_by_role_and_label(egui::Role::Button, "speed").click();
    window.settle();
    window.enter("Distance unit", "km/h");
    window.click("Use these columns");
    window.assert_shows("B is 5.000 s faster.");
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
    let ghost = compare.ghosts.runs[1].as_ref().unwrap().state.pair().unwrap();
    let mut sources = window.app().factory.sources_of(&Run::new(2, b.clone()));
    let mut expected = crate::session::CursorState::Nothing;
    while expected.pair().is_none() {
        expected.update(&mut sources, &b, b.lanes.exec_of(300));
    }
    let shapes = |states: &crate::history::source::StatePair| {
        format!("{:?}", states.scene(None).unwrap().shapes)
    };
    assert_eq!(shapes(ghost), shapes(expected.pair().unwrap()));
}
