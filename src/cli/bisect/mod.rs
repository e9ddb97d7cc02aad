//! `bisect`: the first commit at which a test fails.
//!
//! Each commit is tried by another process, since a hosted game is in the program itself.

mod git;
mod worktree;

use std::{
    env,
    ffi::OsStr,
    path::{self, PathBuf},
    process::Command,
};

use serde::Serialize;
use serde_json::{Value, json};
use tickscope_external::GameCommand;
use tickscope_format::{
    files::error::FileError,
    words::{counted, grouped},
};
use tickscope_run::file_kind::FileKind;

use self::{
    git::Checkout,
    worktree::{Finished, Worktree},
};
use super::{
    args, interrupt,
    output::{Failure, Output, with_margin},
    test::{Results, Status},
};

/// How much of a failed build's output is kept.
const LAST_LINES: usize = 12;
const MAX_FIELDS: usize = 8;
const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Good,
    Bad,
    Skipped,
}

#[derive(Clone, Serialize)]
struct Tried {
    commit: String,
    title: String,
    outcome: Outcome,
    /// Why it fails, or was skipped.
    why: Vec<String>,
}

struct Search<'a> {
    origin: &'a Checkout,
    worktree: Worktree<'a>,
    args: &'a args::Bisect,
    file: PathBuf,
    /// This program, or for a hosted game the one that each commit builds.
    program: PathBuf,
    game: Option<GameCommand>,
    lenient_flags: Vec<String>,
    tried: Vec<Tried>,
    output: Output,
}

pub fn bisect(
    game: Option<GameCommand>,
    args: &args::Bisect,
    output: Output,
) -> Result<(), Failure> {
    FileKind::of(&args.file)?;
    let file = path::absolute(&args.file).map_err(|it| FileError::from_io(&args.file, &it))?;
    let this_program = env::current_exe().map_err(Failure::input)?;
    if game.is_none() && args.build.is_none() {
        return Err(Failure::input(
            "name the game with --game. For a sim in this program, give --build, as in --build 'cargo build'",
        ));
    }
    let (origin, place) = Checkout::around(game.as_ref().map_or(&this_program, |it| &it.path))?;
    let (good, bad) =
        (origin.commit_named("--good", &args.good)?, origin.commit_named("--bad", &args.bad)?);
    if good == bad || !origin.is_ancestor(&good, &bad) {
        return Err(Failure::input(format!(
            "--good {} must come before --bad {}",
            args.good, args.bad
        )));
    }
    let remembered = game.as_ref().map(GameCommand::ignored).transpose()?.unwrap_or_default();
    let ignored = remembered.iter().chain(args.lenient.ignore.iter().map(|it| &it.0));
    let tolerance = args.lenient.tolerance.map(|it| format!("--tolerance={}", it.0));
    let lenient_flags = ignored.map(|it| format!("--ignore={it}")).chain(tolerance).collect();

    interrupt::after_cleaning_up(|progress| {
        let worktree = Worktree::of(&origin, &bad, progress).map_err(Failure::Input)?;
        let copy = worktree.checkout.0.join(place).components().collect();
        let (program, game) = match game {
            Some(game) => (this_program, Some(game.copied_to(copy))),
            None => (copy, None),
        };
        let (origin, tried) = (&origin, Vec::new());
        Search { origin, worktree, args, file, program, game, lenient_flags, tried, output }
            .run(good, bad)
    })
}

impl Search<'_> {
    fn run(mut self, good: String, mut bad: String) -> Result<(), Failure> {
        self.check_end(&bad, Outcome::Bad, &format!("--bad {}", self.args.bad))?;
        self.check_end(&good, Outcome::Good, &format!("--good {}", self.args.good))?;
        let (mut good, mut skips_in_a_row) = (vec![good], 0);
        let suspects = loop {
            let suspects = self.origin.suspects(&bad, &good).map_err(Failure::Input)?;
            let untried = Vec::from_iter(suspects.iter().filter(|it| self.result_of(it).is_none()));
            // Commits that do not build come in rows, so each skip leads further from the middle.
            let rank = (1_usize << skips_in_a_row.min(20)) - 1;
            let Some(&next) = untried.get(rank % untried.len().max(1)) else { break suspects };
            let outcome = self.try_commit(next)?.outcome;
            skips_in_a_row = if outcome == Outcome::Skipped { skips_in_a_row + 1 } else { 0 };
            match outcome {
                Outcome::Good => good.push(next.clone()),
                Outcome::Bad => bad.clone_from(next),
                Outcome::Skipped => {}
            }
        };
        let change = self.change_between(good.last().expect("one was given"), &bad)?;
        self.report(&bad, &suspects, &change)
    }

    /// A search between two ends that are not what they are said to be would name the wrong commit.
    fn check_end(&mut self, commit: &str, wanted: Outcome, flag: &str) -> Result<(), Failure> {
        let Tried { outcome, why, .. } = self.try_commit(commit)?;
        let problem = match outcome {
            _ if outcome == wanted => return Ok(()),
            Outcome::Good => "the test passes there. Changes that are not committed are not tried",
            Outcome::Bad => "the test fails there too",
            Outcome::Skipped => "it cannot be tried",
        };
        Err(Failure::input([vec![format!("{flag}: {problem}")], why].concat().join("\n")))
    }

    fn result_of(&self, commit: &str) -> Option<&Tried> {
        self.tried.iter().find(|it| it.commit == commit)
    }

    fn try_commit(&mut self, commit: &str) -> Result<Tried, Failure> {
        let failures = self.worktree.scratch("failures");
        let arguments =
            ["test".as_ref(), self.file.as_os_str(), "--failures".as_ref(), failures.as_os_str()];
        let answer = self.ask(commit, &arguments, true)?.and_then(|json| {
            let results: Option<Results> = serde_json::from_value(json).ok();
            results.and_then(|mut it| it.tests.pop()).ok_or("the program gave no result".into())
        });
        let (outcome, why) = match answer {
            Err(why) => (Outcome::Skipped, vec![why]),
            Ok(result) => match result.status {
                Status::Passed | Status::Played | Status::Accepted => (Outcome::Good, Vec::new()),
                Status::Failed => (Outcome::Bad, result.failures),
                Status::Error => (Outcome::Skipped, result.failures),
            },
        };
        let title = self.origin.title_of(commit).map_err(Failure::Input)?;
        let line = match outcome {
            Outcome::Good => format!("good     {title}"),
            Outcome::Bad => format!("bad      {title}"),
            Outcome::Skipped => {
                let cause = why.iter().flat_map(|it| it.lines()).next().unwrap_or_default();
                format!("skipped  {title} ({})", cause.trim_end_matches(':'))
            }
        };
        self.output.print_early(&[line])?;
        let tried = Tried { commit: commit.into(), title, outcome, why };
        self.tried.push(tried.clone());
        Ok(tried)
    }

    /// The answer of `replay` at `bad`, for what was played at `good`.
    fn change_between(&self, good: &str, bad: &str) -> Result<Result<Value, String>, Failure> {
        let played = self.worktree.scratch("good.tick");
        let pack = ["pack".as_ref(), self.file.as_os_str(), "--out".as_ref(), played.as_os_str()];
        match self.ask(good, &pack, false)? {
            Ok(_) => self.ask(bad, &["replay".as_ref(), played.as_os_str()], true),
            error => Ok(error),
        }
    }

    /// Builds `commit`, and runs a subcommand on its game. The inner error says why that gave no JSON.
    fn ask(
        &self,
        commit: &str,
        arguments: &[&OsStr],
        is_lenient: bool,
    ) -> Result<Result<Value, String>, Failure> {
        let (worktree, build) = (&self.worktree, self.args.build.as_ref());
        worktree.check_out(commit, build.is_some()).map_err(Failure::Input)?;
        if let Some(build) = build {
            let mut shell = Command::new(SHELL[0]);
            shell.args([SHELL[1], build]);
            let built = worktree.run(shell).flatten().map_err(Failure::Input)?;
            if !built.status.success() {
                return Ok(Err(format!("it does not build:\n{}", last_words(&built))));
            }
        }
        let mut tickscope = Command::new(&self.program);
        tickscope.args(arguments).arg("--json");
        tickscope.args(self.lenient_flags.iter().filter(|_| is_lenient));
        tickscope.args(self.game.iter().flat_map(GameCommand::flags));
        let finished = worktree.run(tickscope).map_err(Failure::Input)?;
        let json = finished.and_then(|finished| {
            // A hosted game may print too.
            let last = finished.stdout.lines().last().unwrap_or_default();
            serde_json::from_str(last).map_err(|_| last_words(&finished))
        });
        let top = format!("{}{}", worktree.checkout.0.display(), path::MAIN_SEPARATOR);
        Ok(json.map_err(|cause| format!("it does not start:\n{}", cause.replace(&top, ""))))
    }

    fn report(
        &self,
        bad: &str,
        suspects: &[String],
        change: &Result<Value, String>,
    ) -> Result<(), Failure> {
        let (first, is_certain) = (self.result_of(bad).expect("it was tried"), suspects.len() == 1);
        let skipped = self.tried.iter().filter(|it| it.outcome == Outcome::Skipped).count();
        let json = json!({
            "commit": is_certain.then_some(bad),
            "candidates": suspects,
            "tried": self.tried.len(),
            "skipped": skipped,
            "commits": self.tried,
            "failures": first.why,
            "divergence": change.as_ref().ok().map(|it| &it["divergence"]),
        });
        self.output.print_lines(&json, || {
            let tried =
                format!("{} tried, {skipped} skipped.", counted(self.tried.len(), "commit"));
            let mut lines = vec![String::new(), tried];
            if is_certain {
                lines.push(format!("The first bad commit is {}", first.title));
            } else {
                lines.push("The first bad commit is one of these:".into());
                let suspects = suspects.iter().filter_map(|it| self.result_of(it));
                lines.extend(suspects.map(|it| format!("  {}", it.title)));
                lines.push(format!("At {}", first.title));
            }
            let is_scenario = matches!(FileKind::of(&self.file), Ok(FileKind::Scenario(_)));
            let mut details = first.why.clone();
            // A recording's failure already says what changed.
            details.extend(is_scenario.then(|| sentences_of(change)).into_iter().flatten());
            lines.extend(details.iter().flat_map(|it| with_margin(it)).map(|it| format!("  {it}")));
            lines
        })?;
        match is_certain {
            true => Ok(()),
            false => Err(Failure::Check("commits that were skipped hide the first bad one".into())),
        }
    }
}

fn sentences_of(change: &Result<Value, String>) -> Vec<String> {
    let divergence = match change {
        Err(why) => return vec![format!("The play could not be compared, since {why}")],
        Ok(replayed) => &replayed["divergence"],
    };
    let Some(message) = divergence["message"].as_str() else {
        return vec!["The fields that both commits have play the same.".into()];
    };
    let fields = divergence["fields"].as_array().map_or(&[][..], Vec::as_slice);
    let rest = (fields.len() > MAX_FIELDS)
        .then(|| format!("  and {} more", grouped(fields.len() - MAX_FIELDS)));
    let lines = fields.iter().take(MAX_FIELDS).map(|field| {
        format!(
            "  {} was {}, and is {}",
            field["path"].as_str().unwrap_or_default(),
            field["a"],
            field["b"]
        )
    });
    [message.into()].into_iter().chain(lines).chain(rest).collect()
}

fn last_words(Finished { stdout, stderr, status }: &Finished) -> String {
    let lines = Vec::from_iter(stdout.lines().chain(stderr.lines()));
    match &lines[lines.len().saturating_sub(LAST_LINES)..] {
        [] => status.to_string(),
        last => last.join("\n"),
    }
}
