//! The rows of the timeline: plots, folding, log lines and step cost.

use egui::{Key, Modifiers, Shape, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

use super::window::{Window, launch};
use crate::{
    session::{PlotCommand, Plotted, TransportCommand},
    ui::{
        Launch,
        command::{FileCommand, ViewCommand},
        layout::Pane,
    },
};

/// The first screen, tall enough for every row.
fn first_screen() -> Window {
    let hosts = tickscope_fixtures::hosts();
    Window::of(Launch {
        hosts: hosts.clone(),
        window_size: Some([1600.0, 1400.0]),
        ..launch(hosts, &[])
    })
}

fn rows(window: &Window) -> Vec<String> {
    let session = window.session();
    let names = |row: &[crate::session::Plot]| {
        row.iter().map(|it| it.what.name(session.game())).collect::<Vec<_>>()
    };
    session.plots.rows().map(|row| names(row).join(" + ")).collect()
}

fn paints(window: &Window, text: &str) -> bool {
    let mut shapes = window.harness.output().shapes.iter();
    shapes.any(|it| matches!(&it.shape, Shape::Text(it) if it.galley.text() == text))
}

#[test]
fn the_first_screen_shows_a_late_jump_that_one_click_mends() {
    let mut window = first_screen();
    window.assert_story("Step 43 sent no event.");
    assert!(
        window.session().lanes().marks.is_empty() && window.session().lanes().stalls.is_empty()
    );
    assert!(window.steps_of("Hurt")[0] < 66);
    window.click("Earlier");
    assert!(window.steps_of("Hurt").iter().all(|&step| step > 120));
    assert_eq!(window.steps_of("Jumped")[0], 42);
    assert!(!window.shows("level with") && !window.shows("time lost"));
}

#[test]
fn idle_rows_fold_away_and_a_collection_is_one_row_until_it_is_opened() {
    let mut window = first_screen();
    assert!(window.shows("player.coyote lane") && window.shows("Jump lane"));
    assert!(!window.shows("player.dash lane") && !window.shows("Dash lane"));
    window.click_containing("idle rows of Input");
    assert!(!window.shows("player.dash lane") && window.shows("Dash lane"));
    window.click_containing("idle rows of Timers");
    assert!(window.shows("player.dash lane") && window.shows("Dash lane"));

    assert!(!window.shows("] lane"));
    window.click_containing("coins[*]");
    window.assert_shows("] lane");
}

#[test]
fn a_folded_group_names_its_rows_and_stays_folded_for_the_next_run() {
    let mut window = first_screen();
    window.click("Fold Input");
    assert!(!window.shows("Jump lane") && paints(&window, "Left, Jump"));
    window.click("Fold Plots");
    assert!(!window.shows("velocity.y row"));
    window.enter("Add a row", "player.facing");
    window.assert_shows("velocity.y row");
    window.send(FileCommand::NewRun(0));
    assert!(!window.shows("Jump lane"));
    window.click("Unfold Input");
    window.assert_shows("Jump lane");
}

#[test]
fn with_too_many_rows_the_plots_stay_whole_and_the_events_stay_put() {
    let mut window = Window::small(&[]);
    let events = window.rect("Events lane");
    for group in ["Timers", "Input", "Steps"] {
        window.click_containing(&format!("idle rows of {group}"));
    }
    window.assert_shows("Jump lane");
    window.click_containing("Lanes: ");
    window.harness.run();
    assert!(!window.shows("Jump lane"));
    assert_eq!(window.rect("Events lane"), events);
    let room = window.rect("Fold Plots").bottom()..=window.rect("Whole run").top();
    for plot in ["velocity.y", "position.x"] {
        assert!(room.contains(&window.rect(&format!("Resize {plot}")).top()), "{plot}");
    }
}

#[test]
fn a_timer_shows_its_value_at_the_cursor() {
    let mut window = first_screen();
    for (step, value) in [(36, "6/6"), (38, "4/6"), (43, "0/6")] {
        window.send(TransportCommand::ToStep(step));
        let lane = window.harness.get_by_label("player.coyote lane").accesskit_node();
        assert_eq!(lane.description().as_deref(), Some(value));
        assert!(paints(&window, value));
    }
}

fn step_numbers(window: &Window) -> Vec<u64> {
    let ys = window.rect("Fold Steps").y_range();
    let texts = window.harness.output().shapes.iter().filter_map(|it| match &it.shape {
        Shape::Text(it) if ys.contains(it.pos.y) => it.galley.text().parse().ok(),
        _ => None,
    });
    texts.collect()
}

#[test]
fn steps_are_numbered_although_most_were_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"(sim: "platformer", frames: "1", script: [Until(400)])"#;
    let mut window = Window::small(&[&super::comparing::write(&folder, "slow.ron", text)]);
    window.send(ViewCommand::ZoomToFit);
    assert!(window.session().lanes().dropped > 4000);
    assert!(step_numbers(&window).len() >= 4, "{:?}", step_numbers(&window));
}

#[test]
fn step_numbers_thin_out_as_the_view_widens() {
    let mut window = Window::small(&[]);
    let mut intervals = Vec::new();
    for _ in 0..6 {
        let numbers = step_numbers(&window);
        assert!(numbers.len() >= 4, "{numbers:?}");
        intervals.push(numbers[2] - numbers[1]);
        window.send(ViewCommand::ZoomOut);
    }
    assert!(intervals[0] == 1 && intervals.is_sorted() && intervals[5] > 10, "{intervals:?}");
}

#[test]
fn a_rewind_leaves_the_cursor_where_it_is_on_the_screen() {
    let mut window = Window::small(&[]);
    window.send(TransportCommand::ToStep(39));
    let before = window.app().panels.timeline.span();
    window.press(Key::R);
    let after = window.app().panels.timeline.span();
    assert_eq!((window.step(), window.session().lanes().steps()), (39, 39));
    assert!(after.len == before.len && (after.start..after.end()).contains(&39.0), "{after:?}");
    // What the rewind undid brings no row into view.
    assert!(window.shows("Left lane") && window.shows("player.coyote lane"));
    assert!(!window.shows("Right lane") && !window.shows("jump_buffer lane"));
    window.press(Key::Period);
    assert!(window.app().panels.timeline.span().end() < 60.0);
}

#[test]
fn rows_are_added_moved_overlaid_resized_removed_and_remembered() {
    let mut window = first_screen();
    window.enter("Add a row", "hypot(player.velocity)");
    assert_eq!(rows(&window), ["hypot(player.velocity)", "velocity.y", "position.x", "position.y"]);

    let name = |window: &Window, name: &str| window.rect(&format!("{name} row"));
    let middle_of_x = name(&window, "position.x")
        .center_top()
        .lerp(name(&window, "position.y").center_top(), 0.5);
    window.drag(name(&window, "position.y").center(), middle_of_x, Modifiers::NONE);
    let facing = window.harness.get_by_label_contains("player.facing: ").rect().center();
    window.drag(facing, name(&window, "velocity.y").center_top(), Modifiers::NONE);
    assert_eq!(
        rows(&window),
        ["hypot(player.velocity)", "player.facing", "velocity.y", "position.x + position.y"]
    );

    window.harness.get_by_label("velocity.y row").click_secondary();
    window.settle();
    window.click("Move up");
    window.harness.get_by_label("player.facing row").click_secondary();
    window.settle();
    window.click("Remove this plot");
    let (top, edge) =
        (name(&window, "velocity.y").top() - 3.0, window.rect("Resize velocity.y").center());
    window.drag(edge, edge + vec2(0.0, 30.0), Modifiers::NONE);

    window.send(FileCommand::NewRun(1));
    assert!(!rows(&window).contains(&"hypot(player.velocity)".to_owned()));
    window.send(FileCommand::NewRun(0));
    assert_eq!(rows(&window), ["hypot(player.velocity)", "velocity.y", "position.x + position.y"]);
    assert!(window.session().plots.shown[1].height.unwrap() > edge.y - top + 10.0);
}

#[test]
fn a_bool_is_drawn_as_labelled_spans() {
    let mut window = first_screen();
    window.send(ViewCommand::Show(Pane::Events));
    assert!(!paints(&window, "true"));
    window.send(PlotCommand::Toggle(Plotted::field(&"player.grounded".parse().unwrap())));
    let steps = &window.session().plots.shown[0].current.steps;
    let label_at = |step: usize| &steps.labels[steps.series.values()[step] as usize];
    assert_eq!([label_at(35), label_at(36)], ["true", "false"]);
    assert!(paints(&window, "true"));
}

#[test]
fn the_plots_panel_shares_the_timelines_view() {
    let mut window = first_screen();
    window.click("Plots");
    let (before, plots) = (window.app().panels.timeline.span(), window.rect("Plotted channels"));
    window.drag(plots.center(), plots.center() - vec2(plots.width() / 4.0, 0.0), Modifiers::NONE);
    let moved = window.app().panels.timeline.span().start - before.start;
    assert!((moved - before.len / 4.0).abs() < 0.1, "{moved}");
}

#[test]
fn log_lines_come_from_replay_and_follow_an_edit() {
    let mut window = first_screen();
    window.click("Log");
    // The panel asks for the replay when it is first drawn.
    window.settle();
    window.assert_shows("Step 36: walked off ledge 1, 6 steps left to jump");
    window.assert_shows("Step 43: Jump pressed in the air");
    window.assert_shows("Log lane");
    window.click("Earlier");
    assert!(window.shows("Step 36: walked off") && !window.shows("Step 43: Jump"));
    window.press_with(Modifiers::COMMAND, Key::Z);

    window.enter("Filter log", "IN THE AIR");
    assert!(!window.shows("Step 36: "));
    window.press(Key::Escape);
    window.press(Key::End);
    window.press(Key::Home);
    window.click_containing("Step 43: Jump");
    assert_eq!(window.step(), 43);
}

#[test]
fn step_cost_has_a_value_for_every_step() {
    let mut window = first_screen();
    window.choose("View", "Step cost");
    window.assert_shows("step cost row");
    let costs = window.session().plots.log.replayed.cost_us.series.values();
    assert!(costs.len() == 1801 && costs[1..].iter().all(|cost| cost.is_finite()));
}

#[test]
fn a_captured_log_shows_its_lines_without_a_game() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("snake.jsonl");
    let lines = [
        r#"{"step": 0, "state": {"x": 1}}"#,
        r#"{"step": 1, "state": {"x": 2}, "log": ["turning"]}"#,
    ];
    std::fs::write(&path, lines.join("\n") + "\n").unwrap();
    let mut window = Window::open(&[&path]);
    window.assert_shows("Log lane");
    window.click("Log");
    window.assert_shows("Step 1: turning");
}
