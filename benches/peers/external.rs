//! A minute of three packaged pygame games, beside the same games with no Tickscope.
//!
//! It needs Debian's `whichwayisup` and `solarwolf`, and the virtual environment that `.ci/run` makes.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use serde_json::json;
use tickscope::internals::{External, WhyCard};

use crate::{
    Outcome,
    report::{self, Goal, met, scaled, time},
    saves::peak_mib,
};

pub struct Game {
    pub path: &'static str,
    python: &'static str,
    pub steps_per_second: u64,
    pub constants: &'static [(&'static str, u32)],
    /// The taps that get past the menus: a key, its first and last step, and the steps between.
    menus: &'static [(&'static str, u64, u64, u64)],
    /// After those, each is held in turn.
    moves: &'static [&'static str],
    /// What a trial reads.
    pub player: &'static str,
}

pub const PYTHON: &str = "target/python/bin/python";
const SYSTEM_PYTHON: &str = "/usr/bin/python3";
pub const GAMES: [Game; 3] = [
    Game {
        path: "/usr/share/games/whichwayisup/run_game.py",
        python: SYSTEM_PYTHON,
        steps_per_second: 24,
        constants: &[],
        menus: &[("Enter", 10, 10, 1), ("Z", 20, 500, 6)],
        moves: &["Left", "Up", "Right", "Up"],
        player: "player.x",
    },
    Game {
        path: "/usr/games/solarwolf",
        python: SYSTEM_PYTHON,
        steps_per_second: 40,
        constants: &[],
        menus: &[("Enter", 60, 300, 60)],
        moves: &["Left", "Up", "Right", "Down"],
        player: "handler.player.rect.x",
    },
    ALIENS,
];

pub const ALIENS: Game = Game {
    path: "target/python/lib/python3.11/site-packages/pygame/examples/aliens.py",
    python: PYTHON,
    steps_per_second: 40,
    // The player must live for the whole run.
    constants: &[("BOMB_ODDS", 1_000_000_000), ("ALIEN_ODDS", 100), ("MAX_SHOTS", 30)],
    menus: &[],
    moves: &["Left", "Space", "Space", "Right", "Space", "Space"],
    player: "player.rect.x",
};

/// Each move takes this many steps, and its key is down for all but the last two.
const MOVE_STEPS: u64 = 8;

impl Game {
    pub fn keys_at(&self, step: u64) -> Vec<(&'static str, bool)> {
        let is_tap = |step: u64, &(_, first, last, gap): &(_, u64, u64, u64)| {
            (first..=last).contains(&step) && (step - first).is_multiple_of(gap)
        };
        let taps = [(step, true), (step - 1, false)].into_iter().flat_map(|(step, is_down)| {
            self.menus.iter().filter(move |it| is_tap(step, it)).map(move |it| (it.0, is_down))
        });
        let first_move = self.menus.last().map_or(1, |it| it.2 + 100);
        let moves = step.checked_sub(first_move).and_then(|since| {
            let key = self.moves[(since / MOVE_STEPS) as usize % self.moves.len()];
            [0, MOVE_STEPS - 2]
                .contains(&(since % MOVE_STEPS))
                .then_some((key, since % MOVE_STEPS == 0))
        });
        taps.chain(moves).collect()
    }

    pub fn config(&self) -> String {
        format!(
            "({})",
            String::from_iter(self.constants.iter().map(|(name, it)| format!("{name}: {it},")))
        )
    }

    pub fn bare_time(&self, python: &Path, steps: u64) -> Outcome<Duration> {
        let keys = (1..=steps).flat_map(|step| {
            self.keys_at(step).into_iter().map(move |(key, is_down)| json!([step, key, is_down]))
        });
        let constants = serde_json::Map::from_iter(
            self.constants.iter().map(|&(name, it)| (name.into(), it.into())),
        );
        let plan = json!({ "steps": steps, "constants": constants, "keys": Vec::from_iter(keys) });
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/bare_pygame.py");
        let output =
            Command::new(python).arg(script).args([self.path, &plan.to_string()]).output()?;
        let seconds =
            String::from_utf8(output.stdout)?.lines().last().and_then(|it| it.parse().ok());
        Ok(Duration::from_secs_f64(seconds.ok_or_else(|| String::from_utf8_lossy(&output.stderr))?))
    }
}

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    for game in GAMES.iter().filter(|game| is_installed(game)) {
        let python = unseen_python(game, folder.path())?;
        let (path, steps) = (Path::new(game.path), 60 * game.steps_per_second);
        println!("{}", game.path);
        let per_step = |time: Duration| time / steps as u32;
        let bare = per_step(game.bare_time(&python, steps)?);
        let (opened, mut span) = (External::open(path, &python)?, Span::default());
        let mut played = opened.play_live(&game.config(), steps, |step| {
            span.note();
            game.keys_at(step)
        })?;
        let added = per_step(span.take()).saturating_sub(bare);
        report::alone("    Added to a live frame", added, Duration::from_millis(2));

        played.play_as_trial(game.player, |_| span.note())?;
        report::row(
            "    A trial's step / the bare game's",
            per_step(span.take()),
            bare,
            Goal::AtMost(1.43),
        );

        // As the window has, by the time that someone asks.
        played.replay()?;
        let cards = (4..8).map(|nth| played.explain_press(steps - nth * MOVE_STEPS));
        let cards = cards.collect::<Result<Vec<_>, _>>()?;
        let worst =
            |part: fn(&WhyCard) -> Duration| cards.iter().map(part).max().unwrap_or_default();
        let (first_line, whole) = (worst(|it| it.first_line), worst(|it| it.whole));
        report::alone(
            "    Why's first line, worst of 4 presses",
            first_line,
            Duration::from_secs(1),
        );
        report::alone("    The whole Why card, worst of those", whole, Duration::from_secs(3));
        report::note(&format!(
            "its verdict comes after {:.2?}, and config values are confirmed after {:.2?}",
            worst(|it| it.verdict),
            worst(|it| it.confirmed)
        ));
        let picture = time(|| External::open(path, &python)?.draw_end_of(&played))?;
        report::alone(
            "    From a save of the source to the new picture",
            picture,
            Duration::from_secs(3),
        );

        let file = folder.path().join("minute.tick");
        played.save(&file)?;
        let megabytes = file.metadata()?.len() as f64 / 1e6;
        report::note(&format!(
            "the file takes {megabytes:.1} MB; goal 10: {}",
            met(megabytes <= 10.0)
        ));
    }
    Ok(())
}

/// Run it alone, since it reads this process's peak.
pub fn memory() -> Outcome {
    let folder = tempfile::tempdir()?;
    if !is_installed(&ALIENS) {
        return Ok(());
    }
    let game = External::open(ALIENS.path.as_ref(), &unseen_python(&ALIENS, folder.path())?)?;
    let (quarter, mut peaks) = (scaled(15 * 60 * ALIENS.steps_per_second), Vec::new());
    game.play_live(&ALIENS.config(), 4 * quarter, |step| {
        peaks.extend(step.is_multiple_of(quarter).then(peak_mib).and_then(Result::ok));
        ALIENS.keys_at(step)
    })?;
    report::note(&format!("An hour of aliens, live: {peaks:?} MiB at most, after each quarter"));
    Ok(())
}

/// From the first step to the last, which leaves out the start.
#[derive(Default)]
struct Span(Option<(Instant, Instant)>);

impl Span {
    fn note(&mut self) {
        let now = Instant::now();
        self.0.get_or_insert((now, now)).1 = now;
    }

    fn take(&mut self) -> Duration {
        self.0.take().map_or(Duration::ZERO, |(first, last)| last - first)
    }
}

pub fn is_installed(game: &Game) -> bool {
    let is_there = Path::new(game.path).exists();
    if !is_there {
        report::note(&format!("{} is not installed", game.path));
    }
    is_there
}

/// The game's Python with no screen and no speakers, and `home` as its home.
pub fn unseen_python(game: &Game, home: &Path) -> Outcome<PathBuf> {
    let python = home.join("python");
    let variables = format!("HOME={home:?} SDL_VIDEODRIVER=dummy SDL_AUDIODRIVER=dummy");
    let real = std::path::absolute(game.python)?;
    fs::write(&python, format!("#!/bin/sh\n{variables} exec {real:?} -B \"$@\""))?;
    Command::new("chmod").arg("+x").arg(&python).status()?;
    Ok(python)
}
