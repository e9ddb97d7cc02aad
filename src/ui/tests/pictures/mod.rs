//! A game that draws its own pixels: its screen, its ghost, the things on it, and exports.

mod game;

use std::{sync::Mutex, thread::ThreadId};

use egui::{Modifiers, Pos2, Rect, Shape, vec2};
use tickscope_analysis::scenario::Scenario;
use tickscope_format::{exec::Exec, game::ReadableState};
use tickscope_run::{
    branch::Branch,
    cursor::Cursor,
    job::Progress,
    run::{NamedBranch, Run},
    source::Sources,
};

use self::game::{HERO, Runner, SCREEN};
use super::window::Window;
use crate::{
    session::{TransportCommand, stored_picture_for},
    ui::{
        Clip,
        command::{FileCommand, ViewCommand},
        layout::Pane,
    },
};

fn played(game: Runner) -> Branch {
    let scenario = Scenario::parse("(script: [Until(100)])").unwrap();
    scenario.play_anew(&game.host(), 1 << 20, &Progress::default()).unwrap().1
}

/// Opens a run of `recorded` at step 45, in a window that has `game`.
fn open(recorded: Runner, game: Option<Runner>) -> Window {
    let mut window = Window::open(&[]);
    let app = window.harness.state_mut();
    app.factory.hosts.extend(game.map(Runner::host));
    app.replace_session(app.factory.unchecked(Run::new(0, played(recorded)), "runner".into()));
    seek(&mut window, 45);
    window
}

pub fn with_its_game() -> Window {
    open(Runner::USUAL, Some(Runner::USUAL))
}

fn seek(window: &mut Window, step: u64) {
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), step)));
}

/// The textured rectangles within `area`.
fn images(window: &Window, area: Rect) -> Vec<Rect> {
    let shapes = window.harness.output().shapes.iter();
    let images = shapes.filter_map(|clipped| match &clipped.shape {
        Shape::Mesh(mesh) if mesh.texture_id != Default::default() => Some(mesh.calc_bounds()),
        _ => None,
    });
    images.filter(|rect| area.contains(rect.center())).collect()
}

fn on_screen(window: &Window, x: f32, y: f32) -> Pos2 {
    let screen = images(window, window.rect("The game"))[0];
    screen.min + vec2(x, y) * screen.width() / SCREEN[0] as f32
}

fn exact_pixels(step: i128) -> Vec<u8> {
    Runner { step, ..Runner::USUAL }.picture(u32::MAX).unwrap().unwrap().rgb
}

#[test]
fn the_exact_picture_follows_the_cursor_and_the_window_then_rests() {
    let mut window = open(Runner::USUAL, Some(Runner::USUAL));
    for step in [45, 46, 7, 100, 0] {
        seek(&mut window, step);
        let shown = window.session().pictures.own.shown.as_ref().unwrap();
        assert!(shown.picture.rgb == exact_pixels(step.into()), "step {step}");
        assert!(!window.shows("icture of "));
    }
    // It fails if the window keeps asking to be drawn.
    window.harness.run();
}

/// A game's process is kept for the thread that used it, and another thread would start a new one.
#[test]
fn one_thread_draws_every_picture_through_steps_and_jumps() {
    static THREADS: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
    let mut window =
        open(Runner::USUAL, Some(Runner { drawn_by: Some(&THREADS), ..Runner::USUAL }));
    for step in [46, 47, 7, 100] {
        seek(&mut window, step);
    }
    let threads = THREADS.lock().unwrap();
    assert!(threads.len() >= 5 && threads.iter().all(|it| *it == threads[0]), "{threads:?}");
}

/// The process that draws would be left at the end, and the next picture would need a new one.
#[test]
fn checking_a_recording_draws_no_step() {
    static STEPS: Mutex<Vec<(i128, bool)>> = Mutex::new(Vec::new());
    let game = Runner { steps_run: Some(&STEPS), ..Runner::USUAL };
    let mut window = open(Runner::USUAL, Some(game));
    let app = window.harness.state_mut();
    app.replace_session(app.factory.resume(Run::new(0, played(Runner::USUAL)), "checked".into()));
    seek(&mut window, 45);
    // The check also tries the step after the last.
    let steps = STEPS.lock().unwrap();
    assert!(steps.contains(&(101, false)) && !steps.contains(&(101, true)));
}

#[test]
fn a_step_that_ran_again_has_its_picture_and_none_that_was_undone() {
    let scenario = Scenario::parse("(script: [Until(25), Rewind(12), Until(18)])").unwrap();
    let host = Runner::USUAL.host();
    let branch = scenario.play_anew(&host, 1 << 20, &Progress::default()).unwrap().1;
    let stored = stored_picture_for(&branch, branch.lanes.tip()).unwrap();
    assert_eq!(branch.lanes.number_at(stored.exec), 10);

    let mut window = open(Runner::USUAL, Some(Runner::USUAL));
    let app = window.harness.state_mut();
    app.replace_session(app.factory.unchecked(Run::new(0, branch), "rewound".into()));
    for exec in [Exec(18), window.session().lanes().tip()] {
        window.send(TransportCommand::Seek(Cursor::on_exec(window.session().lanes(), exec)));
        let shown = window.session().pictures.own.shown.as_ref().unwrap();
        assert!(shown.exec == exec && shown.picture.rgb == exact_pixels(18));
    }
}

#[test]
fn any_other_picture_says_what_it_is() {
    let changed = Runner { speed: 4, ..Runner::USUAL };
    for (game, why) in
        [(None, "Exact pictures need the game"), (Some(changed), "does not replay to here")]
    {
        let mut window = open(Runner::USUAL, game);
        window.assert_shows("Stored picture of step 40");
        window.assert_shows(why);
        seek(&mut window, 50);
        window.assert_shows("Stored picture of step 50");
    }
}

#[test]
fn the_timeline_has_a_filmstrip_and_only_the_input_that_matters() {
    let mut window = open(Runner::USUAL, None);
    window.harness.run();
    let lane = window.rect("Pictures lane");
    assert!(images(&window, lane.with_max_x(f32::INFINITY)).len() > 5);
    assert!(
        window.shows("Jump lane") && !window.shows("Left lane") && !window.shows("Frames lane")
    );
}

#[test]
fn the_ghost_is_beside_the_picture_or_over_it() {
    let mut window = open(Runner::USUAL, Some(Runner::USUAL));
    let old = NamedBranch::new("old code".into(), played(Runner { speed: 4, ..Runner::USUAL }));
    window.harness.state_mut().session.context.document.chosen_ghost = Some(old);
    window.settle();
    window.assert_shows("Ghost: old code");
    window.assert_shows("Stored picture of step 40");
    let both = images(&window, window.rect("The game"));
    assert!(both.len() == 2 && !both[0].intersects(both[1]));
    window.click("Ghost over");
    let both = images(&window, window.rect("The game"));
    assert!(both.len() == 2 && both[0] == both[1]);
}

#[test]
fn a_click_offers_what_is_there_however_the_camera_counts() {
    // The stored picture is of step 40, and has the hero 10 pixels further left.
    for (camera_speed, has_game, x) in [(1, true, 207.0), (-1, true, 207.0), (1, false, 183.0)] {
        let game = Runner { camera_speed, ..Runner::USUAL };
        let mut window = open(game, has_game.then_some(game));
        window.click_at(on_screen(&window, x, 70.0), Modifiers::NONE);
        window.wait_until(|window| !window.shows("Finding how"));
        window.settle();
        window.click("Select hero");
        assert_eq!(window.session().selected_part.as_ref().unwrap().to_string(), "hero");
        // The hero's `x` is here, but the game has scrolled.
        window.click_at(on_screen(&window, 238.0, 70.0), Modifiers::NONE);
        assert!(!window.shows("Select hero") && window.session().selected_part.is_none());
    }
}

#[test]
fn a_camera_that_the_pictures_do_not_follow_places_nothing() {
    let mut window = open(Runner { camera_speed: 3, ..Runner::USUAL }, None);
    window.click_at(on_screen(&window, 190.0, 70.0), Modifiers::NONE);
    window.wait_until(|window| !window.shows("Finding how"));
    window.assert_shows("cannot be told: camera.x");
}

#[test]
fn a_games_own_outlines_need_no_camera() {
    let game = Runner { camera_speed: 3, has_outline: true, ..Runner::USUAL };
    let mut window = open(game, Some(game));
    window.wait_until(|window| window.shows("Outlines"));
    let top = on_screen(&window, 200.0, 60.0);
    let is_drawn = |window: &Window| {
        window.harness.output().shapes.iter().any(|it| match &it.shape {
            Shape::Path(path) => path.points.len() == 3 && path.points[1].distance(top) < 1.0,
            _ => false,
        })
    };
    assert!(!is_drawn(&window));
    window.click("Outlines");
    assert!(is_drawn(&window));
    window.click_at(on_screen(&window, 200.0, 70.0), Modifiers::NONE);
    assert!(!window.shows("Select hero"));
    assert_eq!(window.session().selected_part.as_ref().unwrap().to_string(), "hero");
}

#[test]
fn a_click_on_a_link_goes_to_its_object() {
    let mut window = open(Runner::USUAL, None);
    window.send(ViewCommand::Show(Pane::State));
    window.click("camera: ");
    window.click("camera.target: → hero");
    window.assert_shows("hero.rect: (235, 60) 20×20");
    assert_eq!(window.session().selected_part.as_ref().unwrap().to_string(), "hero");
}

#[test]
fn a_gif_has_exact_pictures_with_the_game_and_stored_ones_without() {
    for (game, lefts) in [(Some(Runner::USUAL), vec![172, 176, 180, 184]), (None, vec![160, 180])] {
        let (mut window, folder) = (open(Runner::USUAL, game), tempfile::tempdir().unwrap());
        let path = folder.path().join("run.gif");
        window.send(TransportCommand::Loop(Some(36..=42)));
        window.send(FileCommand::ExportGif(path.clone()));
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let frames = options.read_info(std::fs::File::open(&path).unwrap()).unwrap().into_iter();
        let frames: Vec<_> = frames.map(Result::unwrap).collect();
        let hero_left = |frame: &gif::Frame<'_>| {
            let row = usize::from(frame.height) - 50;
            frame.buffer.chunks(4).skip(row * 640).position(|it| it[0] > HERO[0] / 2).unwrap()
        };
        assert_eq!(Vec::from_iter(frames.iter().map(hero_left)), lefts);
        assert_eq!(frames.iter().map(|frame| frame.delay).sum::<u16>(), 13);
    }
}

#[test]
fn an_exact_picture_is_the_screen_itself_or_an_error() {
    let (branch, folder) = (played(Runner::USUAL), tempfile::tempdir().unwrap());
    let path = folder.path().join("step.png");
    let save = |game: Option<Runner>| {
        let sources = Sources::new(&Vec::from_iter(game.map(Runner::host)), 0, &branch, 1 << 20);
        let clip = Clip::exact(branch.clone(), sources);
        clip.save_png(branch.lanes.exec_of(40), &path, &Progress::default())
            .map_err(|it| it.to_string())
    };
    assert!(save(None).unwrap_err().contains("--game"));
    assert!(
        save(Some(Runner { speed: 4, ..Runner::USUAL })).unwrap_err().contains("no longer replays")
    );
    assert!(!path.exists());
    save(Some(Runner::USUAL)).unwrap();
    assert!(image::open(&path).unwrap().into_rgb8().into_raw() == exact_pixels(40));
}
