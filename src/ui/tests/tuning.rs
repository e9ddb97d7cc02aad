//! Changing the config, in a file or in the panel.

use std::{path::PathBuf, sync::Arc};

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;
use tickscope_fixtures::{fresh_platformer_hashes, hosts, platformer, racer};
use tickscope_laps::compare::{Options, compare};
use tickscope_run::{
    job::Progress, play::InputSource, replay::Replayer, rows::MarkKind, schedule::Schedule,
    telemetry::Telemetry,
};

use super::window::{Window, launch};
use crate::{session::ConfigCommand, ui::Launch};

struct Tuned {
    window: Window,
    path: PathBuf,
    _folder: TempDir,
}

fn config_with(speed: &str) -> String {
    platformer().built_in_config.replace("speed: 8.0", &format!("speed: {speed}"))
}

impl Tuned {
    /// The demonstration, watching a config.
    fn start(speed: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.ron");
        std::fs::write(&path, config_with(speed)).unwrap();
        let window = Window::of(Launch { config: Some(path.clone()), ..launch(hosts(), &[]) });
        Self { window, path, _folder: folder }
    }

    fn save(&mut self, speed: &str) {
        let text = config_with(speed);
        std::fs::write(&self.path, &text).unwrap();
        self.window.wait_until(|window| **window.session().lanes().config() == text);
        self.window.settle();
    }

    #[track_caller]
    fn assert_true_to_its_entries(&self) {
        let (session, branch) = (self.window.session(), self.window.session().branch());
        let fresh = fresh_platformer_hashes(branch, 0);
        assert_eq!(
            session.state().pair().unwrap().current.hash().unwrap(),
            fresh[session.step() as usize]
        );
    }
}

#[test]
fn a_save_while_paused_replays_beside_the_old_run() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.assert_shows("config.ron is current");
    tuned.save("4.0");
    let session = tuned.window.session();
    assert_eq!(
        (session.step(), session.run.branches[1].name.as_str()),
        (37, "run.speed 8.0 → 4.0")
    );
    assert!(session.ghost.state.pair().is_some());
    // At 80 m/s², the fourth step is the first that would pass 4 m/s.
    assert_eq!(session.ghost.first_difference(), Some(4));
    tuned.assert_true_to_its_entries();
}

#[test]
fn a_save_during_live_play_applies_from_that_step() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.press(Key::End);
    tuned.window.press(Key::P);
    tuned.save("4.0");
    let session = tuned.window.session();
    assert!(session.transport.is_live() && session.run.branches.len() == 1);
    assert_eq!(session.lanes().marks.last().unwrap().kind, MarkKind::Config(1));
    tuned.assert_true_to_its_entries();
}

#[test]
fn a_broken_config_names_its_line_and_the_old_one_holds() {
    let mut tuned = Tuned::start("8.0,,");
    tuned.window.assert_shows("config.ron: line 6");
    assert_eq!(**tuned.window.session().lanes().config(), config_with("8.0"));
    tuned.save("7.0");
    assert!(!tuned.window.shows("line 6"));

    std::fs::write(&tuned.path, config_with("NaN")).unwrap();
    tuned.window.wait_until(|window| window.shows("line 6, run.speed"));
    assert_eq!(**tuned.window.session().lanes().config(), config_with("7.0"));
}

#[test]
fn the_panel_changes_resets_and_saves_one_value() {
    let mut tuned = Tuned::start("8.0");
    tuned.window.click("Config");
    let field = tuned.window.rect_of_field("run.speed").center();
    tuned.window.drag(field, field + vec2(40.0, 0.0), Modifiers::NONE);
    assert_eq!(tuned.window.session().run.branches.len(), 2, "one drag is one branch");
    tuned.assert_true_to_its_entries();
    tuned.window.click("Reset run.speed to 8.0");
    assert_eq!(**tuned.window.session().lanes().config(), config_with("8.0"));

    tuned.window.click_at(field, Modifiers::NONE);
    tuned.window.type_over("6.5");
    tuned.window.click("Save to config.ron");
    assert_eq!(std::fs::read_to_string(&tuned.path).unwrap(), config_with("6.5"));
    tuned.window.assert_shows("config.ron is current");
}

#[test]
fn the_built_in_config_is_written_out_and_watched() {
    let folder = tempfile::tempdir().unwrap();
    let mut tuned =
        Tuned { window: Window::open(&[]), path: folder.path().join("mine.ron"), _folder: folder };
    tuned.window.click("Config");
    tuned.window.choose("Options of the config", "Write it all to a file…");
    tuned.window.answer_with_path(&tuned.path);
    assert_eq!(std::fs::read_to_string(&tuned.path).unwrap(), config_with("8.0"));
    tuned.save("5.0");
    tuned.window.assert_shows("mine.ron is current");
}

#[test]
fn an_earlier_config_is_listed_with_its_result_and_restored() {
    let mut tuned = Tuned::start("8.0");
    let branch = tuned.window.session().branch();
    let distance = branch.results.channel(branch.lanes.tip(), 4);
    tuned.save("4.0");
    tuned.window.harness.set_size(vec2(1440.0, 1800.0));
    tuned.window.click("Config");
    tuned.window.click("Configs of this run (2)");
    tuned.window.harness.run_steps(20);
    tuned.window.assert_shows(&format!("final distance {distance:.1} m"));
    assert_eq!(tuned.window.focused().as_deref(), Some("Score of a config"));
    tuned.window.click("Restore The first config");
    assert_eq!(**tuned.window.session().lanes().config(), config_with("8.0"));
    tuned.window.assert_shows("Restore run.speed 8.0 → 4.0");
}

#[test]
fn a_config_whose_results_were_dropped_is_not_rated_by_its_first_step() {
    let mut tuned = Tuned::start("8.0");
    ["4.0", "5.0", "6.0"].into_iter().for_each(|speed| tuned.save(speed));
    tuned.window.harness.state_mut().session.context.document.drop_old_results(0);
    tuned.window.harness.set_size(vec2(1440.0, 1800.0));
    tuned.window.click("Config");
    tuned.window.click("Configs of this run (4)");
    tuned.window.harness.run_steps(20);
    tuned.window.assert_shows("its results were dropped");
    assert!(!tuned.window.shows("final distance 0"));
}

#[test]
fn a_value_from_a_range_is_adopted_with_the_result_that_it_promised() {
    let mut window = Window::open(&[]);
    window.click("Try values");
    window.click("Try");
    let trials = &window.session().sweeps.sweep.as_ref().unwrap().trials;
    assert_eq!(
        trials.iter().map(|trial| trial.value).collect::<Vec<_>>(),
        [4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0]
    );
    let (promised, trail) = (trials[1].results[0], trials[1].trail.clone());

    window.harness.get_by_label_contains("Adopt run.speed 5 ").click();
    window.settle();
    let branch = window.session().branch();
    assert_eq!(**branch.lanes.config(), config_with("5.0"));
    assert_eq!(Some(branch.results.channel(branch.lanes.tip(), 4).into()), promised);
    assert_eq!(branch.results.channel(branch.lanes.exec_of(900), 1), trail[900][0]);

    assert!(window.session().sweeps.sweep.is_some());
    window.send(ConfigCommand::Set { path: "jump.height".into(), value: "3.0".into(), drag: None });
    assert!(window.session().sweeps.sweep.is_none(), "its results were for another config");
}

#[test]
fn after_a_save_the_delta_to_the_ghost_is_that_of_two_fresh_runs() {
    let folder = tempfile::tempdir().unwrap();
    let (scenario, path) = (folder.path().join("lap.ron"), folder.path().join("config.ron"));
    let configs = ["26.0", "20.0"]
        .map(|grip| racer().built_in_config.replace("grip: 26.0", &format!("grip: {grip}")));
    std::fs::write(
        &scenario,
        "(sim: \"racer\", script: [PilotUntil(900), Here, PilotUntil(1500)])",
    )
    .unwrap();
    std::fs::write(&path, &configs[0]).unwrap();
    let mut window =
        Window::of(Launch { config: Some(path.clone()), ..launch(hosts(), &[&scenario]) });
    window.click("Config");
    window.choose("Options of the config", "Autoplay decides again");
    std::fs::write(&path, &configs[1]).unwrap();
    window.wait_until(|window| window.session().ghost.state.pair().is_some());
    window.settle();

    let [a, b] = configs.map(|config| {
        let mut replayer = Replayer::new(racer(), 0, 0);
        let mut branch = replayer.begin(config.into()).unwrap();
        replayer
            .play_until(
                &mut branch,
                1500,
                &Schedule::rate(60),
                InputSource::Pilot,
                &Progress::default(),
            )
            .unwrap();
        Arc::new(Telemetry::of_branch("fresh".into(), &branch))
    });
    let fresh = compare(&a, &b, &Options::default()).unwrap();
    let delta_s = fresh.delta_at(fresh.b.travel.distance_at_row(900).unwrap()).unwrap();
    assert!(delta_s > 0.2, "less grip should cost time, not {delta_s}");
    assert_eq!(window.step(), 900);
    assert_eq!(window.plotted_value("time lost to the ghost"), format!("{delta_s:.3} s"));
}

#[test]
fn the_config_is_searched_folded_and_narrowed_to_what_a_slider_changed() {
    let mut window = Window::open(&[]);
    window.click("Config");
    window.click("Group run");
    assert!(!window.shows("Slider of run.speed") && window.shows("Slider of jump.height"));
    window.enter("Search the config", "RUN spe");
    assert!(window.shows("Slider of run.speed") && !window.shows("Slider of jump.height"));

    // It goes from zero to twice the saved value.
    let slider = window.rect("Slider of run.speed");
    window.drag(slider.center(), slider.right_center() + vec2(9.0, 0.0), Modifiers::NONE);
    // The drag's last value may wait for the replay of the one before.
    window.wait_until(|it| **it.session().lanes().config() == config_with("16.0"));
    window.settle();
    let names = Vec::from_iter(window.session().run.branches.iter().map(|it| &it.name));
    assert_eq!(names, ["Original", "run.speed 8.0 → 16.0"]);
    assert_eq!(window.session().chosen_ghost.as_ref().unwrap().name, "Original");

    window.enter("Search the config", " ");
    window.click("Only changed (1)");
    assert!(window.shows("Slider of run.speed") && !window.shows("Slider of jump.height"));
}

#[test]
fn later_changes_keep_the_first_run_as_the_ghost_and_say_where_they_part() {
    let mut window = Window::open(&[]);
    for (speed, result) in [
        ("6.0", "The runs part at step 5."),
        ("8.0", "No step differs from the ghost."),
        ("4.0", "run.speed 8.0 → 4.0, replayed with the same input. The runs part at step 4."),
    ] {
        window.send(ConfigCommand::Set {
            path: "run.speed".into(),
            value: speed.into(),
            drag: None,
        });
        assert_eq!(window.session().chosen_ghost.as_ref().unwrap().name, "Original");
        window.assert_shows(result);
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuned.tick");
    tickscope_run::recording::save(&window.session().run, &path, &Progress::default()).unwrap();
    let mut window = Window::open(&[&path]);
    window.click("Config");
    window.assert_shows("Reset run.speed to 8.0");
}
