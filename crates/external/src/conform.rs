//! Tests whether a program keeps the worker protocol.

use std::sync::Arc;

use tickscope_format::{
    game::{Fault, Saves, fault},
    tree::{Path, Value},
};
use tickscope_run::{runner::LinesWanted, tree_diff::differences};

use crate::{
    game::ExternalGame,
    position::Start,
    worker::{Mode, SavesFolder, Worker, keys_of},
};

const SEED: u64 = 1;
const STEPS: usize = 60;
const MAX_PATHS: usize = 200;

pub struct Check {
    pub name: &'static str,
    /// What went wrong.
    pub failure: Option<String>,
}

type Test = fn(&Subject<'_>) -> Result<(), Fault>;

/// Each with the ability that it needs, if any.
const TESTS: [(&str, &str, Test); 13] = [
    ("steps", "", |it| it.played().map(drop)),
    ("replays", "", replays),
    ("reads change nothing", "", reads_change_nothing),
    ("ignores unknown words", "", ignores_unknown_words),
    ("exits when its input ends", "", |it| it.start("")?.exits_by_itself()),
    ("get", "get", gets),
    ("set", "set", sets),
    ("config", "config", configures),
    ("lines", "lines", lists_lines),
    ("systems", "systems", lists_lines),
    ("picture", "picture", draws),
    ("undrawn", "undrawn", plays_undrawn),
    ("fork", "fork", forks),
];

/// Of the abilities that the game names, and of what every game must do.
pub fn conform(game: &ExternalGame) -> Result<Vec<Check>, Fault> {
    let info = game.new_info();
    let actions =
        Vec::from_iter(info.actions.iter().filter(|it| info.reads_input(it) && *it != "Escape"));
    // Each action is held for three steps in turn.
    let request = |step: usize| match (actions.get(step / 5 % actions.len().max(1)), step % 5) {
        (Some(action), 1) => format!("step +{action}"),
        (Some(action), 4) => format!("step -{action}"),
        _ => "step".into(),
    };
    let saves = game.0.launcher.folder_for(&Saves::default())?.into();
    let subject = Subject { game, saves, requests: (0..STEPS).map(request).collect() };
    let tests = TESTS.into_iter().filter(|(_, ability, _)| ability.is_empty() || game.can(ability));
    Ok(tests
        .map(|(name, _, test)| Check { name, failure: test(&subject).err().map(|it| it.0) })
        .collect())
}

struct Subject<'a> {
    game: &'a ExternalGame,
    saves: Arc<SavesFolder>,
    requests: Vec<String>,
}

impl Subject<'_> {
    fn start(&self, config: &str) -> Result<Worker, Fault> {
        let start = Start { seed: SEED, config: config.into() };
        self.game.0.launcher.start(&start, &self.saves, Mode::Unseen)
    }

    /// Sends all the steps at once.
    fn play_on(&self, worker: &mut Worker) -> Result<Arc<Value>, Fault> {
        worker
            .play(&Vec::from_iter(self.requests.iter().map(String::as_str)))
            .map_err(|it| it.1)?;
        self.state(worker)
    }

    fn played(&self) -> Result<Worker, Fault> {
        let mut worker = self.start("")?;
        self.play_on(&mut worker).map(|_| worker)
    }

    fn state(&self, worker: &mut Worker) -> Result<Arc<Value>, Fault> {
        let mut tree = worker.state(&[])?.0;
        self.game.ignored().iter().for_each(|field| field.remove_from(Arc::make_mut(&mut tree)));
        Ok(tree)
    }

    fn must_agree(&self, [a, b]: [&mut Worker; 2], when: &str) -> Result<(), Fault> {
        match differences(&*self.state(a)?, &*self.state(b)?, 1).first() {
            Some(found) => Err(Fault(format!("{} differs {when}", found.path))),
            None => Ok(()),
        }
    }
}

fn replays(it: &Subject<'_>) -> Result<(), Fault> {
    it.must_agree([&mut it.played()?, &mut it.played()?], "between two processes")
}

fn reads_change_nothing(it: &Subject<'_>) -> Result<(), Fault> {
    let mut read = it.start("")?;
    for request in &it.requests {
        read.state(&[])?;
        it.game.can("picture").then(|| read.picture(64)).transpose()?;
        read.play(&[request]).map_err(|it| it.1)?;
    }
    it.must_agree([&mut read, &mut it.played()?], "if the game is read after each step")
}

fn ignores_unknown_words(it: &Subject<'_>) -> Result<(), Fault> {
    let [mut plain, mut wordy] = [it.start("")?, it.start("")?];
    plain
        .play(&["step"])
        .and(wordy.play(&["step +NoSuchKey unknown=1 -NoSuchKey"]))
        .map_err(|it| it.1)?;
    it.must_agree([&mut plain, &mut wordy], "after a step with unknown words")
}

fn gets(it: &Subject<'_>) -> Result<(), Fault> {
    let mut worker = it.played()?;
    let tree = worker.state(&[])?.0;
    let absent = ("no_such_field".parse().map_err(fault)?, None);
    let present = leaves_of(&tree).into_iter().map(|(path, value)| (path, Some(value)));
    present.chain([absent]).try_for_each(|(path, expected)| match worker.get(&path)? {
        Some(found) if found.as_ref() != expected => {
            Err(Fault(format!("{path} is not as in the state")))
        }
        _ => Ok(()),
    })
}

fn sets(it: &Subject<'_>) -> Result<(), Fault> {
    let mut worker = it.played()?;
    let tree = worker.state(&[])?.0;
    for (path, value) in leaves_of(&tree) {
        let &Value::Int(old) = value else { continue };
        let answer = worker.ask(&format!("set [{},{}]", keys_of(&path), old + 1))?;
        if answer.get("refused").is_none() {
            let is_set = worker.state(&[])?.0.at(&path) == Some(Value::Int(old + 1));
            return is_set.then_some(()).ok_or_else(|| Fault(format!("{path} was not set")));
        }
    }
    Err(fault("it sets no whole number of its state"))
}

fn configures(it: &Subject<'_>) -> Result<(), Fault> {
    let settings = it.game.host().settings("()").map_err(fault)?;
    let words =
        Vec::from_iter(settings.iter().take(20).map(|it| format!("{}={}", it.path, it.value)));
    let mut configured = it.start(&words.join(" "))?;
    configured.play(&[&format!("config {}", words.join(" ")), "config"]).map_err(|it| it.1)?;
    it.play_on(&mut configured)?;
    it.must_agree([&mut configured, &mut it.played()?], "when each constant is given its own value")
}

fn lists_lines(it: &Subject<'_>) -> Result<(), Fault> {
    let [mut traced, mut plain] = [it.played()?, it.played()?];
    let run = traced.lines("step", LinesWanted::default(), &[])?;
    run.ok_or_else(|| fault("it lists no lines"))?;
    plain.play(&["step"]).map_err(|it| it.1)?;
    it.must_agree([&mut traced, &mut plain], "after a step whose lines are listed")
}

fn draws(it: &Subject<'_>) -> Result<(), Fault> {
    let mut worker = it.played()?;
    let (whole, small) = (worker.picture(u32::MAX)?, worker.picture(16)?);
    match whole.zip(small).ok_or_else(|| fault("it has no picture"))? {
        (whole, small) if whole.size == whole.screen && small.screen == whole.screen => Ok(()),
        _ => Err(fault("`screen` is not the size of its whole picture")),
    }
}

fn plays_undrawn(it: &Subject<'_>) -> Result<(), Fault> {
    let start = Start { seed: SEED, config: String::new() };
    let mut undrawn = it.game.0.launcher.start(&start, &it.saves, Mode::Undrawn)?;
    it.play_on(&mut undrawn)?;
    it.must_agree([&mut undrawn, &mut it.played()?], "if the game does not draw")
}

fn forks(it: &Subject<'_>) -> Result<(), Fault> {
    let mut original = it.played()?;
    let mut copy = original.fork()?.ok_or_else(|| fault("it makes no copy"))?;
    it.play_on(&mut copy).and(it.play_on(&mut original))?;
    it.must_agree([&mut original, &mut copy], "between a fork and its original")
}

/// The numbers, bools and texts nearest to the root.
fn leaves_of(tree: &Value) -> Vec<(Path, &Value)> {
    let (mut found, mut next) = (vec![(Path::default(), tree)], 0);
    while let Some((path, value)) = found.get(next).cloned().filter(|_| found.len() < 4 * MAX_PATHS)
    {
        found.extend(value.children().iter().map(|(key, child)| (path.child(key.clone()), child)));
        next += 1;
    }
    found.into_iter().filter(|(_, it)| !matches!(it, Value::Group(_))).take(MAX_PATHS).collect()
}
