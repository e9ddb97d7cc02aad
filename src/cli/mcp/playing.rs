//! The tools that make, extend and save runs.

use std::path::PathBuf;

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use tickscope_analysis::scenario::{
    Expectation, Line, Overrides, Scenario, TestConfig, write_expecting,
};
use tickscope_format::{
    config,
    files::{atomic, error::FileError},
    words::counted,
};
use tickscope_run::{cursor::Cursor, recording, replay::Replayer, run::Run};

use super::{
    Workbench,
    folder::SCENARIO_EXTENSION,
    questions::{View, step_in},
    runs::KeptRun,
    tools::Tool,
};
use crate::cli::{
    args,
    evaluate::parse_all,
    meter::metered,
    open::{Coverage, OpenRun, Scope},
    output::{Failure, Output, print, with_margin},
    replay::replay,
    run::{KEYFRAME_BYTES, config_of},
    test::command_to_open,
};

/// How long `until` waits by default.
const SECONDS_TO_WAIT: u64 = 30;
const MAX_SETTINGS: usize = 20;

/// Starts a new run of a game at step 0, or opens a file. Says which actions and config values the
/// game has, and outlines its state.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Open {
    /// One of the server's games. Not needed if it has only one.
    game: Option<String>,
    /// A recording (.tick), a scenario (.ron) or a log, instead of a new run.
    file: Option<PathBuf>,
    /// For a new run. 0 by default.
    seed: Option<u64>,
    /// Config values for a new run, such as "GRAVITY=0.4".
    #[serde(default)]
    set: Vec<String>,
}

impl Tool for Open {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        if self.file.is_some() && (self.seed.is_some() || !self.set.is_empty()) {
            return Err(Failure::input(
                "a file has its own seed and config; leave out `seed` and `set`",
            ));
        }
        let build = bench.games.build(self.game.as_deref(), self.file.is_some())?;
        let open = match &self.file {
            Some(file) if file.as_os_str() == "-" => {
                return Err(Failure::input("`file` must be a path"));
            }
            Some(file) => Scope::of(&build.hosts).open(file, &Default::default())?,
            None => {
                let (host, seed) = (build.host(), self.seed.unwrap_or(0));
                let config = config_of(host, None, &self.set, None)?;
                let own = Scenario::default().prepare(host).map_err(Failure::Input)?;
                let mut game = Replayer::new(own, seed, KEYFRAME_BYTES);
                let branch =
                    metered("Starting", |_| game.begin(config.into())).map_err(Failure::input)?;
                let (run, coverage) = (Run::new(seed, branch), Coverage::WHOLE);
                OpenRun { path: PathBuf::new(), run, coverage, sources: game.into() }
            }
        };
        let kept = bench.runs.add(open, build);
        print(&introduction(kept))?;
        View::default().print(&kept.open)
    }
}

fn introduction(kept: &KeptRun) -> Vec<String> {
    let (branch, game) = (kept.open.run.branch(), kept.open.sources.game());
    let info = &branch.info;
    let mut lines =
        vec![format!("Opened {}, {} steps a second.", info.name, info.steps_per_second)];
    let read = info.external.iter().flat_map(|it| &it.inputs_read);
    lines.push(match Vec::from_iter(read.filter(|it| info.actions.contains(it)).cloned()) {
        read if read.is_empty() => format!("Actions: {}", info.actions.join(" ")),
        read => format!("Actions: {}. Other keys work too.", read.join(" ")),
    });
    let axes = Vec::from_iter(info.axes.iter().map(|axis| &*axis.name));
    lines.extend((!axes.is_empty()).then(|| format!("Axes: {}", axes.join(" "))));
    let settings =
        game.ok().and_then(|it| it.host.settings(branch.lanes.config()).ok()).unwrap_or_default();
    let named = Vec::from_iter(
        settings.iter().take(MAX_SETTINGS).map(|it| format!("{}={}", it.path, it.value)),
    );
    lines.extend(match settings.len() - named.len() {
        _ if named.is_empty() => None,
        0 => Some(format!("Config: {}", named.join(" "))),
        more => Some(format!("Config: {} and {more} more", named.join(" "))),
    });
    lines
}

/// Plays on: first `script`, and then for `steps` or `until` a condition is true. With none of them,
/// it plays one step. A key that is pressed stays down until it is released, also between calls.
/// Says where it stopped, and what was sent, printed and changed on the way.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Play {
    /// By default, the run that was used last.
    run: Option<String>,
    /// Go back to this step first. What followed it is kept as a branch of the recording.
    from: Option<u64>,
    /// Scenario items, such as `Press("Right"), Frames(30), Press("Space"), Frames(2), Release("Space")`.
    /// Frames(n) plays n steps, and Until(n) plays up to step n. There are also WaitFor("condition",
    /// max_steps), Set("player.x", "12"), Axis("name", 0.5) and Expect("condition"). Tap("Space") goes
    /// down and up within one step, so a game that only polls its keys misses it.
    script: Option<String>,
    /// How many more steps to play. With `until`, the most that it may take: 30 seconds by default.
    steps: Option<u64>,
    /// Stop at the first step in which this expression is true.
    until: Option<String>,
    /// Expressions to give the values of at the end, in place of the fields that changed.
    #[serde(default)]
    show: Vec<String>,
}

impl Play {
    fn script(&self, rate: u64) -> Result<Vec<Line>, Failure> {
        let items = self.script.as_deref().unwrap_or_default().trim();
        let list = if items.starts_with('[') { items.into() } else { format!("[{items}\n]") };
        let mut script: Vec<Line> =
            config::parse(&list).map_err(|error| Failure::input(format!("`script`: {error}")))?;
        let is_open_ended = script.last().is_none_or(Line::waits_for_step);
        script.extend(match (&self.until, self.steps) {
            (Some(until), steps) => {
                Some(Line::WaitFor(until.clone(), steps.unwrap_or(SECONDS_TO_WAIT * rate)))
            }
            (None, Some(steps @ 1..)) => Some(Line::Frames(steps)),
            (None, None) => is_open_ended.then_some(Line::Frames(1)),
            (None, Some(0)) => None,
        });
        // A frame reads the edges before it. With none, they would be lost.
        let unread = script.iter().rev().take_while(|it| it.waits_for_step() || it.is_only_check());
        match unread.into_iter().any(Line::waits_for_step) {
            true => Err(Failure::input(
                "no step follows the script's last input; add Frames(1) after it",
            )),
            false => Ok(script),
        }
    }
}

impl Tool for Play {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        parse_all(&self.show)?;
        let open = &mut bench.runs.playable(self.run.as_deref())?.open;
        let (first, whole) = (step_in(open, self.from)?, open.run.branch());
        let scenario = Scenario {
            script: self.script(whole.info.steps_per_second.into())?,
            ..Scenario::default()
        };
        let goes_back = first < whole.lanes.steps();
        let mut branch = match goes_back {
            true => Cursor::on_step(&whole.lanes, first).branch_so_far(whole),
            false => whole.clone(),
        };
        let (sources, tip) = (&mut open.sources, branch.lanes.tip());
        let played = metered("Playing", |progress| {
            sources.check(&branch, tip);
            let game = sources.simulator(&branch, tip).map_err(|why| match why {
                tickscope_run::source::CannotSimulate::Mismatch => {
                    format!("{why} `replay` plays its input under this code.")
                }
                other => other.to_string(),
            })?;
            let outcome = scenario.play(game, &mut branch, Overrides::default(), progress)?;
            progress.check().map(|()| outcome).map_err(|_| "cancelled".to_owned())
        });
        let outcome =
            played.map_err(|cause| Failure::input(format!("nothing was played: {cause}")))?;
        match goes_back {
            true => open.run.fork(&format!("From step {first}"), branch),
            false => *open.run.branch_mut() = branch,
        }
        let mut lines =
            Vec::from_iter(outcome.halt.iter().map(|halt| format!("The game failed at {halt}")));
        lines.extend(outcome.failures.iter().map(|failure| format!("Not met: {failure}")));
        print(&Vec::from_iter(lines.iter().flat_map(|it| with_margin(it))))?;
        View { step: None, since: Some(first), paths: self.show, is_brief: true }.print(open)
    }
}

/// Plays a run's input under the game's source as it is now, and says where the play first differs.
/// The result is a new run, and the old one stays open.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    /// By default, the run that was used last.
    run: Option<String>,
}

impl Tool for Replay {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let old = bench.runs.get(self.run.as_deref())?;
        let build = bench.games.build(Some(&old.build.name), false)?;
        let (file, lenient) = (old.open.path.clone(), args::Lenient::default());
        let args = args::Replay { file, config: None, out: None, lenient };
        let new = replay(Scope { hosts: &build.hosts, ..old.scope() }, &args, Output::default())?;
        print(&[format!("The new run is {}.", bench.runs.add(new, build).name())])
    }
}

/// Saves a run. A .tick file is a recording, which a person opens in Tickscope's window. A .ron file
/// is a test: the input up to `step`, and what `expect` says. `test` plays either.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Save {
    /// By default, the run that was used last.
    run: Option<String>,
    /// A path below the server's folder, such as "tests/late_jump.ron".
    file: PathBuf,
    /// For a test: conditions that must be true at `step`. To keep a bug, give what should be true.
    #[serde(default)]
    expect: Vec<String>,
    /// For a test: its last step. By default, the run's.
    step: Option<u64>,
}

impl Tool for Save {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let (KeptRun { open, build }, file) = (bench.runs.get(self.run.as_deref())?, &self.file);
        let (step, is_test) = (
            step_in(open, self.step)?,
            file.extension().is_some_and(|it| it == SCENARIO_EXTENSION),
        );
        parse_all(&self.expect)?;
        if is_test == self.expect.is_empty() || (!is_test && self.step.is_some()) {
            return Err(Failure::input(
                "a test (.ron) needs `expect`, and a recording (.tick) takes neither that nor `step`",
            ));
        }
        bench.folder.prepare(file, &[recording::EXTENSION, SCENARIO_EXTENSION])?;
        if is_test {
            let (branch, name) =
                (open.run.branch(), file.file_stem().unwrap_or_default().to_string_lossy());
            let expectations = Vec::from_iter(self.expect.into_iter().map(Expectation::Condition));
            let is_tuned = open
                .sources
                .game()
                .is_ok_and(|it| *it.host.built_in_config != *branch.lanes.configs[0]);
            let config = if is_tuned { TestConfig::Copied } else { TestConfig::BuiltIn };
            let text = write_expecting(
                branch,
                open.run.seed,
                Cursor::on_step(&branch.lanes, step),
                &name,
                &expectations,
                config,
            );
            let text = text.map_err(|cause| FileError::new(file, cause))?;
            atomic::replace(file, |out| writeln!(out, "{text}"))?;
        } else {
            metered("Saving", |progress| {
                open.sources.store_for_saving(open.run.branch_mut(), progress);
                recording::save(&open.run, file, progress)
            })?;
        }
        let game = build.command.as_ref().filter(|_| open.run.branch().info.is_external());
        print(&[
            format!("Saved {} in {}.", counted(step, "step"), file.display()),
            format!("A person opens it with: {}", command_to_open(file, step, game)),
        ])
    }
}
