//! The tools that ask about a run. Most are a command, on a run that is open instead of a file.

use std::path::PathBuf;

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use tickscope_format::{files::error::FileError, tree::Value};
use tickscope_run::{evaluate::value_at, expression::Wanted};

use super::{
    Workbench,
    folder::SCENARIO_EXTENSION,
    outline::{changes, events, outline, printed},
    tools::Tool,
};
use crate::{
    cli::{
        args, blame,
        evaluate::{self, Questions, parse_all},
        hunt,
        listener::Listener,
        meter::metered,
        open::OpenRun,
        output::{Failure, Output, print},
        shrink, test, why,
    },
    ui::Clip,
};

/// Of each list in the answer of `play`.
const BRIEF_LINES: usize = 16;
const PICTURE_WIDTH: usize = 640;

/// The step with this number, or the last.
pub fn step_in(open: &OpenRun, number: Option<u64>) -> Result<u64, FileError> {
    let lanes = &open.run.branch().lanes;
    let step = lanes.step_asked_for(number.unwrap_or(lanes.last_number()));
    step.map_err(|cause| FileError::new(&open.path, cause))
}

/// What `show` and `play` say of a run.
#[derive(Default)]
pub struct View {
    pub step: Option<u64>,
    pub since: Option<u64>,
    pub paths: Vec<String>,
    pub is_brief: bool,
}

impl View {
    pub fn print(&self, open: &OpenRun) -> Result<(), Failure> {
        let (branch, step, mut questions) =
            (open.run.branch(), step_in(open, self.step)?, Questions::new(open));
        let since =
            self.since.map(|it| step_in(open, Some(it))).transpose()?.map(|it| it.min(step));
        let (lanes, number) = (&branch.lanes, branch.lanes.number_of(step));
        let mut lines =
            vec![format!("{}, step {number} of {}", open.path.display(), lanes.last_number())];
        let held = lanes.exec(lanes.exec_of(step)).input;
        let held = Vec::from_iter(
            branch.info.slots().filter(|&it| held.held(it)).map(|it| branch.info.action_name(it)),
        );
        lines.extend((!held.is_empty()).then(|| format!("Held: {}", held.join(" "))));
        let steps = since.map_or(step, |it| it + 1)..=step;
        lines.extend(self.list("Events", events(branch, steps.clone())));
        lines.extend(self.list("Printed", printed(branch, steps)));
        print(&lines)?;

        for expression in parse_all(&self.paths)? {
            let value =
                questions.ask(&expression, Wanted::Anything, |checked, sources, progress| {
                    value_at(checked, branch, sources, step, progress)
                })?;
            let name = expression.to_string();
            print(&value.map_or_else(
                || vec![format!("{name} is absent")],
                |it| outline(&name, &it, None),
            ))?;
        }
        if !self.paths.is_empty() {
            return Ok(());
        }
        let mut tree_at = |step| -> Result<Value, FileError> {
            metered("Reading", |progress| {
                questions.sources.of(branch)?.tree(branch, step, progress)
            })
            .map_err(|error| FileError::new(&open.path, error))
        };
        let (before, now) = (tree_at(since.unwrap_or(step.saturating_sub(1))), tree_at(step)?);
        print(&match since {
            Some(_) if before.as_ref() == Ok(&now) => vec!["No field changed.".into()],
            Some(_) => self.list("Changed", changes(&before?, &now)),
            None => outline("State", &now, before.ok().as_ref()),
        })
    }

    fn list(&self, title: &str, mut lines: Vec<String>) -> Vec<String> {
        if self.is_brief && lines.len() > BRIEF_LINES {
            let (more, since) = (lines.drain(BRIEF_LINES..).count(), self.since.unwrap_or(0));
            lines.push(format!("and {more} more, which `show` lists with since: {since}"));
        }
        let title = (!lines.is_empty()).then(|| format!("{title}:"));
        title.into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
    }
}

/// Outlines the state at a step, or gives the values of paths and expressions. A large value is
/// outlined one level deep: ask for a longer path to see more.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// By default, the run that was used last.
    run: Option<String>,
    /// By default, the last.
    step: Option<u64>,
    /// Paths or expressions, such as "player" or "count(enemies)".
    #[serde(default)]
    paths: Vec<String>,
    /// An earlier step. Lists what was sent, printed and changed since then.
    since: Option<u64>,
}

impl Tool for Show {
    const IS_READ_ONLY: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let Self { run, step, paths, since } = self;
        View { step, since, paths, is_brief: false }.print(&bench.runs.get(run.as_deref())?.open)
    }
}

/// The game's screen at a step, as an image.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    /// By default, the run that was used last.
    run: Option<String>,
    /// By default, the last.
    step: Option<u64>,
    /// A wider screen is made smaller. 640 pixels by default.
    width: Option<usize>,
}

impl Tool for Picture {
    const IS_READ_ONLY: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let open = &bench.runs.playable(self.run.as_deref())?.open;
        let (branch, step) = (open.run.branch(), step_in(open, self.step)?);
        let (clip, exec) =
            (Clip::exact(branch.clone(), open.sources.clone()), branch.lanes.exec_of(step));
        let png =
            metered("Drawing", |done| clip.png(exec, self.width.unwrap_or(PICTURE_WIDTH), done));
        let png = png.map_err(|cause| FileError::new(&open.path, cause))?;
        Listener::current().expect("the server listens").heard().png = Some(png);
        print(&[format!("{}, step {}", open.path.display(), branch.lanes.number_of(step))])
    }
}

/// Lists the steps of a run at which an expression is true.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Find {
    /// By default, the run that was used last.
    run: Option<String>,
    /// Such as `lives < prev(lives)` or `pressed("Space") && !event("jump.ogg")`.
    expression: String,
}

impl Tool for Find {
    const IS_READ_ONLY: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let kept = bench.runs.get(self.run.as_deref())?;
        let (file, expression) = (kept.open.path.clone(), self.expression);
        let args = args::Find { file, expression, log: Default::default() };
        evaluate::find(kept.scope(), &args, Output::default())
    }
}

/// Explains by experiment. With `press`: what stood in its way, which timing, state or config makes
/// it work, and the line of code that decided. With `avoid`: what would have kept something from
/// happening. With only `want`: which presses led to it. It plays hundreds of trials, which may take
/// half a minute.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    /// By default, the run that was used last.
    run: Option<String>,
    /// An action and the step that took its press, such as "Space@43".
    press: Option<String>,
    /// What the press should make true. Give it unless such a press has worked elsewhere in the run.
    want: Option<String>,
    /// What should not have become true.
    avoid: Option<String>,
    /// Without `press`, the step to explain. By default, the first at which the condition is true.
    step: Option<u64>,
}

impl Tool for Why {
    const IS_READ_ONLY: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let Self { run, press, want, avoid, step } = self;
        match (&press, &want, &avoid, step) {
            (None, None, None, _) => return Err(Failure::input("give `press`, `want` or `avoid`")),
            (_, Some(_), Some(_), _) => {
                return Err(Failure::input("give `want` or `avoid`, but not both"));
            }
            (Some(_), .., Some(_)) => {
                return Err(Failure::input("`press` names its own step; leave out `step`"));
            }
            _ => {}
        }
        let kept = bench.runs.playable(run.as_deref())?;
        let args = args::Why { file: kept.open.path.clone(), press, want, avoid, step };
        why::why(kept.scope(), &args, Output::default())
    }
}

/// Names the step that last changed a value and, in a Python or Lua game, the line and its callers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blame {
    /// By default, the run that was used last.
    run: Option<String>,
    /// One value of the state, such as "player.rect.x".
    path: String,
    /// Look back from this step. By default, the last.
    step: Option<u64>,
}

impl Tool for Blame {
    const IS_READ_ONLY: bool = true;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let Self { run, path, step } = self;
        let kept = bench.runs.playable(run.as_deref())?;
        let args =
            args::Blame { file: kept.open.path.clone(), path, step, log: Default::default() };
        blame::blame(kept.scope(), &args, Output::default())
    }
}

/// Cuts a run that fails down to the least input that fails in the same way, and saves that as a
/// scenario, which `open` and `test` take.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shrink {
    /// By default, the run that was used last.
    run: Option<String>,
    /// The condition that must still come true. By default, an error in the game.
    until: Option<String>,
    /// A .ron file below the server's folder.
    out: PathBuf,
}

impl Tool for Shrink {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let Self { run, until, out } = self;
        let kept = bench.runs.playable(run.as_deref())?;
        bench.folder.prepare(&out, &[SCENARIO_EXTENSION])?;
        let args = args::Shrink { file: kept.open.path.clone(), until, out };
        shrink::shrink(kept.scope(), &args, Output::default())
    }
}

/// Searches for input that makes a condition true, or makes the game fail, and saves it as a
/// scenario, which `open` and `test` take. It may take minutes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hunt {
    /// It goes on from this run. By default, the run that was used last.
    run: Option<String>,
    /// The step to go on from. By default, the last. It is faster once the menus are behind.
    step: Option<u64>,
    /// A number to raise on the way, such as "player.x".
    toward: Option<String>,
    /// The condition to make true. By default, an error in the game.
    until: Option<String>,
    /// How many steps it may simulate.
    budget: Option<u64>,
    /// A .ron file below the server's folder.
    out: PathBuf,
}

impl Tool for Hunt {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        let Self { run, step, toward, until, budget, out } = self;
        let kept = bench.runs.playable(run.as_deref())?;
        bench.folder.prepare(&out, &[SCENARIO_EXTENSION])?;
        let (sim, from) = (kept.open.run.branch().info.name.clone(), Some(kept.open.path.clone()));
        let (all, seed, furthest) = Default::default();
        let args = args::Hunt { sim, until, toward, from, step, all, budget, seed, out, furthest };
        hunt::hunt(kept.scope(), &args, Output::default())
    }
}

/// Plays scenarios and recordings as tests, under the game's source as it is now, and says which fail
/// and why.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Test {
    /// Files, and folders to search.
    paths: Vec<PathBuf>,
    /// One of the server's games. Not needed if it has only one.
    game: Option<String>,
}

impl Tool for Test {
    const IS_READ_ONLY: bool = false;

    fn call(self, bench: &mut Workbench) -> Result<(), Failure> {
        if self.paths.is_empty() {
            return Err(Failure::input("give `paths`, such as [\"tests\"]"));
        }
        let failures = PathBuf::from(args::FAILURES_FOLDER);
        bench.folder.check(&failures)?;
        let (build, lenient) = (bench.games.build(self.game.as_deref(), true)?, Default::default());
        let args = args::Test { paths: self.paths, accept: false, junit: None, failures, lenient };
        test::test(&build.hosts, build.command.as_ref(), &args, Output::default())
    }
}
