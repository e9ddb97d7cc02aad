//! Whole frames of the window, driven by its keys.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use eframe::App;
use egui::{Id, Key};
use tempfile::TempDir;
use tickscope::{
    internals::{self, External, Played},
    sim::Game,
};

use crate::{
    HOUR, MINUTE, Outcome,
    external::{self, GAMES, is_installed, unseen_python},
    racer::Racer,
    report::{self, Goal, cpu_time, medians, percentile, scaled},
    screen::Screen,
};

/// Half of a 120 Hz frame.
const BUDGET: Duration = Duration::from_nanos(4_166_667);
const REAL_GAME_BUDGET: Duration = Duration::from_millis(4);
/// The window's top speed.
const FAST: u64 = 16;
/// The rows of plots on the timeline, and how many of them a run opens with.
const ROWS: usize = 20;
const DEFAULT_ROWS: usize = 3;

struct Window {
    screen: Screen,
    app: Box<dyn App>,
    _recovery_dir: TempDir,
}

impl Window {
    fn open(target: &Path) -> Outcome<Self> {
        let (screen, recovery_dir) = (Screen::default(), tempfile::tempdir()?);
        let app = Box::new(internals::window::<Racer>(
            &screen.ctx,
            target,
            None,
            recovery_dir.path(),
            Arc::new(|| {}),
        )?);
        Ok(Self { screen, app, _recovery_dir: recovery_dir })
    }

    fn at(target: &Path, step: u64) -> Outcome<Self> {
        let (screen, folder) = (Screen::default(), tempfile::tempdir()?);
        let app =
            Box::new(internals::window_at::<Racer>(&screen.ctx, target, step, folder.path())?);
        Ok(Self { screen, app, _recovery_dir: folder })
    }

    fn frame(&mut self) -> Duration {
        self.screen.frame(|ui| self.app.ui(ui, &mut eframe::Frame::_new_kittest()))
    }

    fn tap(&mut self, key: Key) -> Duration {
        self.screen.tap(key);
        self.frame()
    }

    /// Types an expression into the timeline's field.
    fn add_row(&mut self, expression: String) -> Outcome {
        self.type_into("Add a row", expression)?;
        self.tap(Key::Enter);
        self.settle();
        Ok(())
    }

    fn type_into(&mut self, name: &str, text: String) -> Outcome {
        let field = Id::unique(("field", name));
        self.screen.ctx.memory_mut(|memory| memory.request_focus(field));
        self.frame();
        self.screen.type_text(text);
        self.frame();
        if !self.screen.ctx.memory(|memory| memory.has_focus(field)) {
            return Err(format!("the field “{name}” did not take the text").into());
        }
        Ok(())
    }

    /// Draws until the work in the background is done, and returns the worst frame.
    fn settle(&mut self) -> Duration {
        let mut worst = self.frame();
        while self.screen.wants_repaint {
            std::thread::sleep(Duration::from_millis(16));
            worst = worst.max(self.frame());
        }
        worst
    }
}

/// Returns the time until the first frame at `step`, once the work in the background is done too.
pub fn open_and_settle(target: &Path, step: u64) -> Outcome<Duration> {
    let start = Instant::now();
    let mut window = Window::at(target, step)?;
    window.frame();
    let opening = start.elapsed();
    window.tap(Key::F8);
    window.settle();
    Ok(opening)
}

pub fn run() -> Outcome {
    GAMES.iter().filter(|game| is_installed(game)).try_for_each(real_game)?;
    zoomed_out()
}

/// A minute of a packaged game, with its screen, its filmstrip, a plot and a full State panel.
fn real_game(game: &external::Game) -> Outcome {
    let (folder, steps) = (tempfile::tempdir()?, 60 * game.steps_per_second);
    let (path, python) = (folder.path().join("minute.tick"), unseen_python(game, folder.path())?);
    let opened = External::open(game.path.as_ref(), &python)?;
    opened.play_live(&game.config(), steps, |step| game.keys_at(step))?.save(&path)?;
    drop(opened);

    let mut window = Window::at(&path, steps / 2)?;
    window.settle();
    window.add_row(game.player.into())?;
    // The tree opens folded. Nearly every path has this letter.
    window.type_into("Filter or watch", "e".into())?;
    window.screen.ctx.memory_mut(|memory| memory.stop_text_input());
    window.settle();
    println!("{}", game.path);
    for (work, keys) in [
        ("A frame that steps forward", [Key::Period; 2]),
        ("A frame that steps back", [Key::Comma; 2]),
        ("A frame that zooms the filmstrip", [Key::F9, Key::F10]),
    ] {
        let mut frames = Vec::from_iter((0..300).map(|round| {
            // As in a window, work in the background has until the next frame.
            std::thread::sleep(Duration::from_millis(16));
            cpu_time(|| window.tap(keys[round % 2]))
        }));
        let [median, rare] = [50, 99].map(|percent| percentile(&mut frames, percent));
        report::alone(&format!("    {work}, 99th percentile"), rare, REAL_GAME_BUDGET);
        report::note(&format!("the median is {median:.2?}"));
    }
    Ok(())
}

/// The cursor moves in every frame, so each has a new state to show.
fn zoomed_out() -> Outcome {
    let folder = tempfile::tempdir()?;
    let open = |steps: u64| -> Outcome<(Window, [Duration; 3])> {
        let path = folder.path().join(format!("{steps}.tick"));
        Played::by_pilot::<Racer>(Racer::CONFIG, steps)?.save(&path)?;
        let start = Instant::now();
        let mut window = Window::open(&path)?;
        let first_frame = window.frame();
        let opening = [start.elapsed(), window.settle().max(first_frame), start.elapsed()];
        window.tap(Key::F8);
        Ok((window, opening))
    };
    let ((mut short, _), (mut long, [first, worst, all])) =
        (open(MINUTE)?, open(scaled(10 * HOUR))?);
    for window in [&mut long, &mut short] {
        (DEFAULT_ROWS..ROWS)
            .try_for_each(|row| window.add_row(format!("position.x + {row} * position.y")))?;
    }
    for axis in ["frame", "step"] {
        let [long_frame, short_frame] = medians(600, |_| {
            Ok([&mut long, &mut short].map(|window| cpu_time(|| window.tap(Key::Period))))
        })?;
        let work = format!("A frame, {ROWS} plots, ten hours in view, by {axis} / one minute");
        report::row(&work, long_frame, short_frame, Goal::AtMost(1.5));
        report::alone("    against half of a 120 Hz frame", long_frame, BUDGET);
        let [long_frame, short_frame] = medians(200, |round| {
            let key = [Key::F9, Key::F8][round % 2];
            Ok([&mut long, &mut short].map(|window| cpu_time(|| window.tap(key))))
        })?;
        report::row(
            "    when the view changes in every frame",
            long_frame,
            short_frame,
            Goal::AtMost(1.5),
        );
        for window in [&mut long, &mut short] {
            window.tap(Key::T);
            window.tap(Key::F8);
        }
    }
    report::note(&format!(
        "ten hours show after {first:.0?}, and are read and replayed after {all:.2?}; the worst \
         frame meanwhile is {worst:.2?}"
    ));
    Ok(())
}

/// At top speed, so each frame of the window also does the work of sixteen of the game's.
pub fn live() -> Outcome {
    let mut window = Window::open(Path::new(Racer::NAME))?;
    for _ in 0..FAST.ilog2() {
        window.tap(Key::PageUp);
    }
    window.settle();
    window.tap(Key::P);
    let mut frames: Vec<Duration> = (0..scaled(HOUR) / FAST).map(|_| window.frame()).collect();
    if !window.screen.wants_repaint {
        return Err("play stopped before the hour was over".into());
    }
    let [median, rare, worst] = [50, 99, 100].map(|percent| percentile(&mut frames, percent));
    report::alone("Worst frame of an hour of live play", worst, Duration::from_secs(1) / 60);
    report::note(&format!("the median is {median:.2?}, and the 99th percentile {rare:.2?}"));
    Ok(())
}
