//! Somebody's own game: its keys, its mouse, its states and its own loop.

use std::{fs, path::Path};

use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use tickscope_analysis::testing::assert_scenario;
use tickscope_engine::{FrameInput, sim::Game, state_hash};
use tickscope_fixtures::{
    self,
    crowd::Crowd,
    turret::{Action, Config, Turret},
};
use tickscope_format::{entry::RewindKind, game::GameInfo};
use tickscope_record::Recorder;
use tickscope_run::{host::Host, job::Progress, recording, run::Run};

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, TransportCommand},
    ui::{
        Launch,
        command::{FileCommand, ViewCommand},
        layout::Pane,
    },
};

fn turret(targets: &[&dyn AsRef<Path>]) -> Launch {
    launch(vec![tickscope_fixtures::turret()], targets)
}

fn crowd() -> Window {
    Window::of(launch(vec![Host::of::<Crowd>()], &[]))
}

fn field(window: &Window, path: &str) -> String {
    let state = &window.session().state().pair().unwrap().current;
    state.value_at(&path.parse().unwrap()).unwrap().unwrap().to_string()
}

fn number(window: &Window, path: &str) -> f32 {
    field(window, path).parse().unwrap()
}

/// Whether a tap of `key` fires seat 0's turret.
fn fires(window: &mut Window, key: Key) -> bool {
    let before = number(window, "shots[0]");
    window.press(key);
    window.click("Step forward");
    window.click("Step forward");
    number(window, "shots[0]") > before
}

#[test]
fn a_key_map_is_taken_at_each_save_and_a_bad_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.ron");
    let save =
        |key: &str| fs::write(&path, format!("(key_map: [\n{{\"Fire\": [{key:?}]}},\n])")).unwrap();
    save("X");
    let mut window = Window::of(Launch { keys: Some(path.clone()), ..turret(&[]) });
    assert!(fires(&mut window, Key::X));

    save("Spcae");
    window.wait_until(|window| window.shows("keys.ron: line 2, key_map[0][Fire][0]: unknown key"));
    assert!(fires(&mut window, Key::X));

    save("Y");
    window.wait_until(|window| !window.shows("unknown key"));
    assert!(!fires(&mut window, Key::X) && fires(&mut window, Key::Y));

    window.send(FileCommand::Restart);
    window.click("Discard");
    assert!(window.step() == 0 && fires(&mut window, Key::Y));
}

#[test]
fn a_key_map_can_be_written_from_the_menu_and_is_known_when_opened() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    let mut window = Window::of(turret(&[]));
    window.click("File");
    window.click("Write key map to a file…");
    window.answer_with_path(&path);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("MouseLeft", "X")).unwrap();

    let mut window = Window::of(turret(&[]));
    assert!(!fires(&mut window, Key::X));
    window.send(FileCommand::Open(vec![path]));
    assert!(fires(&mut window, Key::X));
}

#[test]
fn a_run_from_before_the_game_had_axes_keeps_the_keys_working() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.tick");
    let old = GameInfo { axes: Vec::new(), ..(*tickscope_fixtures::turret().info).clone() };
    let (_, branch) =
        tickscope_fixtures::begin(tickscope_fixtures::turret().matching(&old.into()), 0);
    recording::save(&Run::new(0, branch), &path, &Progress::default()).unwrap();

    let mut window = Window::of(turret(&[&path]));
    window.press(Key::M);
    window.press(Key::Period);
    assert_eq!((number(&window, "shots[3]"), &window.app().error()), (1.0, &None));
}

#[test]
fn seats_and_axes_play_live_and_the_run_saves_as_a_scenario() {
    let mut window = Window::of(turret(&[]));
    window.press(Key::P);
    for key in [Key::A, Key::ArrowRight, Key::M] {
        window.harness.key_down(key);
    }
    window.harness.run_steps(10);
    window.harness.event(Event::WindowFocused(false));
    window.harness.input_mut().focused = false;
    window.harness.run_steps(3);
    let places = field(&window, "places");
    window.harness.run_steps(5);
    assert_eq!(field(&window, "places"), places, "an axis is stuck");
    assert!(number(&window, "places[0]") < -5.0 && number(&window, "places[1]") > 5.0);
    assert_eq!(field(&window, "shots"), "[0, 0, 0, 1]");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("play.ron");
    window.send(TransportCommand::TogglePlay);
    window.send(FileCommand::SaveScenario(path.clone()));
    assert!(fs::read_to_string(&path).unwrap().contains(r#"Axis("Slide", -1.0)"#));
    assert_scenario::<Turret>(&path);
}

#[test]
fn the_game_gets_the_mouse_and_the_view_moves_only_with_ctrl() {
    let mut window = Window::of(turret(&[]));
    let (middle, aside) = (window.rect("The game").center(), vec2(60.0, 0.0));
    let shoot_middle = |window: &mut Window| {
        window.click_at(middle, Modifiers::NONE);
        (0..4).for_each(|_| window.press(Key::Period));
        ["aim[0]", "aim[1]", "shots[0]"].map(|path| number(window, path).round())
    };
    assert_eq!(shoot_middle(&mut window), [20.0, 10.0, 1.0]);

    window.drag(middle, middle + aside, Modifiers::NONE);
    assert_eq!(shoot_middle(&mut window), [20.0, 10.0, 3.0]);

    window.drag(middle, middle + aside, Modifiers::COMMAND);
    window.click_at(window.rect("Step forward").center() - vec2(0.0, 14.0), Modifiers::NONE);
    let [x, y, shots] = shoot_middle(&mut window);
    assert!(x < 19.0 && y == 10.0 && shots == 4.0, "{x} {y} {shots}");
}

#[test]
fn a_growing_recording_is_followed_with_or_without_its_game() {
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("live.tick"), Config { speed: 1.0 });
    let mut game = Turret::start(&config, 0);
    let mut recorder = Recorder::create(&path, &game, &config, 0).unwrap();
    let (mut stock, mut own) = (Window::open(&[&path]), Window::of(turret(&[&path])));
    stock.assert_shows("this build does not have the game turret");

    recorder.update(&mut game, &FrameInput::new(30).with_press(Action::Fire));
    stock.wait_until(|window| window.step() == 30);
    stock.send(ViewCommand::Show(Pane::Events));
    stock.assert_shows("Shot(seat: 0)");
    stock.assert_shows("following");
    stock.press(Key::Comma);

    recorder.update(&mut game, &FrameInput::new(10));
    recorder.finish().unwrap();
    stock.wait_until(|window| !window.session().file.is_following());
    assert_eq!(
        (stock.step(), stock.session().lanes().steps(), &stock.app().error()),
        (29, 40, &None)
    );

    own.wait_until(|window| !window.session().file.is_following());
    own.settle();
    assert_eq!(own.session().state().pair().unwrap().current.hash().ok(), state_hash(&game).ok());
    own.press(Key::Comma);
    own.send(TransportCommand::Rewind(RewindKind::HoldEvents));
    assert_eq!(field(&own, "distance"), "39.0");
}

#[test]
fn a_followed_file_that_is_replaced_does_not_take_the_run_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("live.tick"), Config { speed: 1.0 });
    let mut game = Turret::start(&config, 0);
    let mut recorder = Recorder::create(&path, &game, &config, 0).unwrap();
    let mut window = Window::open(&[&path]);
    recorder.update(&mut game, &FrameInput::new(7));
    window.wait_until(|window| window.step() == 7);

    let other = folder.path().join("other.tick");
    let mut second = Recorder::create(&other, &game, &config, 1).unwrap();
    second.update(&mut game, &FrameInput::new(500));
    second.finish().unwrap();
    tickscope_format::files::atomic::rename(&other, &path).unwrap();
    window.wait_until(|window| window.shows("now holds another recording"));
    assert!(window.step() == 7 && window.session().is_unsaved);
}

#[test]
fn the_window_opens_at_the_step_that_is_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("short.ron");
    fs::write(&path, "(script: [Until(30)])").unwrap();
    assert_eq!(Window::of(Launch { step: Some(12), ..turret(&[&path]) }).step(), 12);

    let refusal =
        Launch { step: Some(31), ..turret(&[&path]) }.app(std::sync::Arc::new(|| {})).err();
    assert_eq!(refusal.unwrap().to_string(), "--step 31: there is no step 31; the last is 30");
}

#[test]
fn ordinary_states_show_differ_and_plot_with_no_drawing() {
    let mut window = crowd();
    window.assert_shows("This game draws nothing");
    (0..3).for_each(|_| window.press(Key::Period));
    window.click("Press Shove");
    window.press(Key::Period);
    window.assert_shows("step 4  frame 4  0.200 s");
    window.assert_shows("mood: Shoved");
    assert_eq!(field(&window, "bodies[9999][0]"), "10000.0");
    assert!(window.session().branch().results.timers.get("mood.fades").is_some());
    assert!(!window.shows("bodies[9000]"), "rows out of view are drawn");

    let random = field(&window, "random.state");
    window.press(Key::Comma);
    window.assert_shows("mood: Calm");
    assert_ne!(field(&window, "random.state"), random);
    window.press(Key::Period);
    assert_eq!(field(&window, "random.state"), random);

    for row in ["tiles[(-1, 2)]: 6 → 8", "wind: (", "wind[0]: "] {
        window.harness.get_by_label_contains(row).click();
        window.settle();
    }
    let plots = window.session().plots.shown.iter();
    let plots: Vec<_> =
        plots.map(|plot| plot.current.steps.series.values()[1..].to_vec()).collect();
    assert_eq!(plots, [[0.5, 1.0, 1.5, 2.0], [2.0, 4.0, 6.0, 8.0]]);
}

#[test]
fn a_state_that_cannot_be_serialized_stops_play_and_names_its_path() {
    let mut window = crowd();
    window.send(ConfigCommand::Set {
        path: "connects_at".into(),
        value: "Some(3)".into(),
        drag: None,
    });
    (0..3).for_each(|_| window.press(Key::Period));
    window.assert_shows("cannot serialize state.socket: it is open");
    assert_eq!(window.step(), 2);
}
