//! Find all, watches, the filter, tables, scores and going to a place.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tickscope_analysis::sweep::ValueRange;

use super::window::Window;
use crate::{
    session::{SweepCommand, TransportCommand},
    ui::{
        command::{FileCommand, ViewCommand},
        layout::Pane,
    },
};

/// Jumps in steps 11 and 601, in a run of 1,200 steps.
fn two_jumps() -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let (path, script) = (
        folder.path().join("jumps.ron"),
        r#"Until(10), Press("Jump"), Until(60), Release("Jump"), Until(600), Tap("Jump"), Until(1200)"#,
    );
    std::fs::write(&path, format!(r#"(sim: "platformer", script: [{script}])"#)).unwrap();
    (Window::open(&[&path]), folder)
}

#[test]
fn find_all_lists_hits_and_goes_to_the_moment_before_one() {
    let (mut window, _folder) = two_jumps();
    window.send(ViewCommand::ZoomToFit);
    window.press_with(Modifiers::COMMAND, Key::F);
    window.type_over("jumped");
    assert_eq!(window.session().search.hits(), [11..=11, 601..=601]);
    window.assert_shows("2 hits");
    window.click("Hit at step 601");
    let span = window.app().panels.timeline.span();
    assert!(window.step() == 600 && span.len <= 180.0 && span.start < 600.0 && span.end() > 601.0);

    window.enter("Find text", r#"held("Jump") && player.position.x < 99"#);
    assert_eq!(window.session().search.hits()[0], 11..=60);
    window.send(FileCommand::Restart);
    assert!(window.session().search.all.is_none());
}

#[test]
fn tab_completes_a_name_and_keeps_the_keyboard_in_the_field() {
    let mut window = Window::open(&[]);
    window.press_with(Modifiers::COMMAND, Key::F);
    for text in ["!player.gr", " && pressed(\"J"] {
        window.harness.event(Event::Text(text.into()));
        window.settle();
        window.press(Key::Tab);
    }
    let field = window.harness.get_by_label("Find text");
    assert_eq!(field.value().unwrap(), r#"!player.grounded && pressed("Jump")"#);
    assert!(field.is_focused());
}

#[test]
fn a_watch_follows_the_cursor_can_be_plotted_and_belongs_to_its_game() {
    let (mut window, _folder) = two_jumps();
    window.enter("Filter or watch", "step * 2 + count(coins) * 0");
    window.send(TransportCommand::Seek(tickscope_run::cursor::Cursor::on_step(
        window.session().lanes(),
        21,
    )));
    window.click("Watch step * 2 + count(coins) * 0: 42");
    assert_eq!(window.session().plots.shown[0].current.steps.series.values()[500], 1000.0);

    window.send(FileCommand::NewRun(1));
    assert!(window.session().watches.list.is_empty());
    window.send(FileCommand::NewRun(0));
    window.click("Unpin step * 2 + count(coins) * 0");
    assert!(window.app().settings.watches_of("platformer").is_empty());
}

#[test]
fn the_palette_goes_to_a_step_a_time_or_a_field() {
    let (mut window, _folder) = two_jumps();
    for (text, step) in [
        ("1,100", 1100),
        ("step 7", 7),
        ("2.5s", 150),
        ("0:10", 600),
        ("500 ms", 30),
        ("99999", 1200),
    ] {
        window.press_with(Modifiers::COMMAND, Key::K);
        window.type_over(text);
        assert_eq!(window.step(), step, "{text}");
    }
    window.press_with(Modifiers::COMMAND, Key::K);
    window.type_over("player.coyote");
    assert_eq!(window.session().selected_part.as_ref().unwrap().to_string(), "player.coyote");
}

#[test]
fn the_filter_lists_only_the_fields_that_match() {
    let mut window = Window::open(&[&"platformer"]);
    window.enter("Filter or watch", "COYO");
    assert!(window.shows("player.coyote: ") && !window.shows("player.grounded: "));
    assert!(!window.shows("is not in the state"));
    window.enter("Filter or watch", "player.coyte");
    window.assert_shows("did you mean `player.coyote`?");
}

#[test]
fn a_filter_shows_its_first_match_wherever_the_tree_was_scrolled() {
    let mut window = Window::open(&[&"swarm"]);
    window.send(crate::session::SelectCommand::Part(Some("bodies[200]".parse().unwrap())));
    window.enter("Filter or watch", "fright");
    window.assert_shows("bodies[0].fright: ");
}

#[test]
fn a_collection_is_sorted_as_a_table_and_a_row_selects_its_member() {
    let mut window = Window::open(&[&"swarm"]);
    window.harness.get_by_label_contains("bodies: ").click_secondary();
    window.settle();
    window.click("Show as a table");
    window.click("Sort by position.x");
    window.click("Sort by position.x");
    window.click_containing("Row 1: ");
    let member = window.session().selected_part.clone().unwrap();
    window.click("Back to the tree");
    window.enter("Filter or watch", &format!("{member}.position.x == max(bodies[*].position.x)"));
    window.assert_shows("max(bodies[*].position.x): true");
}

#[test]
fn an_expression_scores_the_trials_of_a_range_and_the_configs() {
    let (mut window, _folder) = two_jumps();
    window.send(ViewCommand::Show(Pane::Sweep));
    let range =
        ValueRange { path: "jump.height".into(), from: 1.0, to: 2.0, count: 2, is_whole: false };
    window.send(SweepCommand::Try(Some(range)));
    window.enter("Score of a trial", "player.position.y");
    let trials = &window.session().sweeps.sweep.as_ref().unwrap().trials;
    let gain = trials[1].results[0].unwrap() - trials[0].results[0].unwrap();
    assert!((gain - 1.0).abs() < 0.1, "{gain}");

    window.send(ViewCommand::Show(Pane::Config));
    window.harness.set_size(egui::vec2(1440.0, 1800.0));
    window.settle();
    window.harness.get_by_label_contains("Configs of this run").click();
    window.harness.run_steps(30);
    window.assert_shows("highest player.position.y: 5.");
}

#[test]
fn a_saved_test_asserts_what_was_chosen_and_survives_other_tuning() {
    let (mut window, folder) = two_jumps();
    window.enter("Filter or watch", "player.grounded");
    window.press_with(Modifiers::COMMAND, Key::K);
    window.type_over("598");
    window.click("File");
    window.click("Save as a test…");
    window.enter("Another condition", "respawns == 0");
    window.harness.get_by_label_contains("sends Landed").click();
    window.settle();
    window.click("a copy of this run's");
    window.assert_shows("No change to the game's config can make it fail.");
    window.click("Save…");
    let path = folder.path().join("test.ron");
    window.answer_with_path(&path);

    let text = std::fs::read_to_string(&path).unwrap();
    let expectations: Vec<&str> =
        text.lines().map(str::trim).filter(|it| it.starts_with("Expect")).collect();
    assert_eq!(
        expectations,
        [
            r#"Expect("player.grounded"),"#,
            r#"Expect("respawns == 0"),"#,
            r#"ExpectEvent(601, "Jumped"),"#
        ]
    );
    assert!(text.contains("height: 2.6"));
    std::fs::write(&path, text.replace("height: 2.6", "height: 2.0")).unwrap();
    assert_eq!(Window::open(&[&path]).app().error(), None);
}
