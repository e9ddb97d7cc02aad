//! Comparing lap files: laps, columns, channels, corners and the map.

use super::*;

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
    let refusal =
        launch(tickscope_fixtures::hosts(), &[&good, &bad]).app(Arc::new(|| {})).err().unwrap();
    assert!(refusal.to_string().contains("bad.csv"), "{refusal}");

    window.send(FileCommand::Open(vec![bad]));
    window.assert_shows("bad.csv");
    window.assert_shows("A is 5.000 s faster.");
}

#[test]
fn laps_with_coordinates_are_aligned_by_position_and_split_by_corner() {
    let (folder, mut window) = laps_with_corners();
    window.assert_shows("Aligned by position");
    window.assert_shows("B loses most in turn 1");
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
fn a_chosen_unit_holds_for_plots_corners_and_the_next_runs() {
    let (_folder, mut window) = laps_with_corners();
    let lowest = |window: &Window| {
        let view = window.app().compare.view().unwrap();
        (view.corners[0].driving[0].lowest_speed().unwrap(), view.plots[0].pair.name.clone())
    };
    let (_, name) = lowest(&window);
    window.choose(&format!("Unit of {name}"), "mph");
    assert!((lowest(&window).0 - 20.0 / 0.44704).abs() < 0.5, "{:?}", lowest(&window));
    window.assert_shows("Lowest, mph");

    let (folder, mut window) = two_laps();
    window.send(CompareCommand::ToggleChannel("Speed".into()));
    window.choose("Unit of Speed", "km/h");
    window.send(FileCommand::Open(["b.csv", "a.csv"].map(|it| folder.path().join(it)).into()));
    window.send(CompareCommand::ToggleChannel("Speed".into()));
    window.send(CompareCommand::AddExpression("Speed + 1".into()));
    let view = window.app().compare.view().unwrap();
    let values = |name: &str| {
        let plot = view.plots.iter().find(|plot| plot.pair.name == name).unwrap();
        plot.curves.each_ref().map(|curve| curve.value_at(500.0).unwrap().round())
    };
    assert_eq!([values("Speed"), values("Speed + 1")], [[144.0, 180.0], [41.0, 51.0]]);
}
