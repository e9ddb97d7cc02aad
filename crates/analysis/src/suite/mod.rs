//! Scenarios and recordings as tests. `docs/how-to/testing.md` has the rules.

mod files;
mod other_game;

use std::{fmt::Display, ops::ControlFlow, path::Path};

use tickscope_format::{exec::Exec, files::error::FileError};
use tickscope_run::{
    branch::Branch,
    file_kind::FileKind,
    host::{Host, host_for},
    job::Progress,
    recording,
    replay::{CONTINUE, Halt, Replayer},
    run::{NamedBranch, Run},
    runner::{Reads, Runner},
    source::Sources,
};

pub use self::files::{CACHE_MARK, find_tests};
use self::other_game::ChosenGame;
use crate::{
    check::{self, Divergence, Leniency},
    scenario::{Line, Scenario, ScenarioOutcome},
};

/// Rewinds use keyframes, and so does a look back at a failure.
const KEYFRAME_BYTES: usize = 32 << 20;
/// What an external game sends when it quits. Later steps do nothing.
const EXIT: &str = "exit";

pub enum Verdict {
    Passed {
        steps: u64,
    },
    /// A scenario that expects nothing has reached its end.
    Played {
        steps: u64,
    },
    Failed(Box<FailedTest>),
}

pub struct FailedTest {
    /// What is wrong, each with its step.
    pub sentences: Vec<String>,
    /// Where a recording first plays differently.
    pub divergence: Option<Divergence>,
    /// The step to look at.
    pub step: u64,
    /// Its current branch is the play that failed. A recording's own play is the branch before it.
    pub run: Run,
    pub sources: Sources,
    /// The recording with the new play in place of the old, if that ran to its end.
    changed: Option<Run>,
}

impl FailedTest {
    pub fn can_be_accepted(&self) -> bool {
        self.changed.is_some()
    }

    /// What should replace a recording whose change is wanted. The error says why nothing can.
    pub fn accepted(&self, progress: &Progress) -> Result<Run, String> {
        let mut run = self.changed.clone().ok_or("only a recording that has changed can be")?;
        let game = self.sources.game().map_err(text_of)?;
        if !has_same_hashes(&*game.with_own_cache(), run.branch(), progress) {
            return Err("the new play does not replay either; `verify` names the cause".into());
        }
        self.sources.clone().store_for_saving(run.branch_mut(), progress);
        Ok(run)
    }
}

/// The error says why the file could not be played, which is neither a pass nor a fault of the game.
/// `game_folder` is that of the external game among `hosts`.
pub fn run_test(
    path: &Path,
    hosts: &[Host],
    game_folder: Option<&Path>,
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Verdict, String> {
    let cause = |error: FileError| error.cause;
    let chosen = ChosenGame::among(hosts, game_folder, path);
    match FileKind::of(path).map_err(cause)? {
        FileKind::Scenario(text) => {
            let scenario = Scenario::parse(&text).map_err(text_of)?;
            let host = match chosen {
                Some(chosen) => chosen.for_scenario(&scenario)?,
                None => scenario.host_among(hosts)?,
            };
            test_scenario(&scenario, host, progress)
        }
        FileKind::Recording => {
            let opened = recording::open(path, &progress.part(0, 4)).map_err(cause)?;
            if let Some(damage) = opened.warning {
                return Err(format!("it is incomplete: {damage}"));
            }
            let other_game = chosen.and_then(|it| it.refusal_of(&opened.run.branch().info));
            // A recording that still plays the same is of this game, whatever that is called now.
            match (test_recording(opened.run, hosts, leniency, &progress.rest(1, 4)), other_game) {
                (Ok(Verdict::Failed(_)) | Err(_), Some(refusal)) => Err(refusal),
                (verdict, _) => verdict,
            }
        }
        _ => Err("it is not a recording, nor a scenario with a whole `script`".into()),
    }
}

fn test_scenario(scenario: &Scenario, host: &Host, progress: &Progress) -> Result<Verdict, String> {
    let play = |host: &Host| {
        let (game, branch, outcome) = scenario.play_anew(host, KEYFRAME_BYTES, progress)?;
        progress.check().map_err(|_| Halt::Cancelled.to_string())?;
        Ok::<_, String>((faults_of(scenario, &branch, outcome), game, branch))
    };
    let needs_hashes = scenario.script.iter().any(|line| matches!(line, Line::ExpectHash(_)));
    let unread = host.unread().filter(|_| !needs_hashes);
    let (mut faults, mut game, mut branch) = play(unread.as_ref().unwrap_or(host))?;
    if faults.is_empty() && scenario.expectations() == 0 {
        return Ok(Verdict::Played { steps: branch.lanes.steps() });
    } else if faults.is_empty() {
        return passed(&branch);
    } else if unread.is_some() {
        // The recording of the failure needs every state.
        let again;
        (again, game, branch) = play(host)?;
        if again.is_empty() {
            faults.push((0, "It passed when it was played again, so the game varies.".into()));
        } else {
            faults = again;
        }
    }
    Ok(Verdict::Failed(Box::new(FailedTest {
        step: faults[0].0.min(branch.lanes.steps()),
        sentences: faults.into_iter().map(|(_, sentence)| sentence).collect(),
        divergence: None,
        run: Run::new(scenario.seed, branch),
        sources: game.into(),
        changed: None,
    })))
}

/// Each with its step.
fn faults_of(scenario: &Scenario, branch: &Branch, outcome: ScenarioOutcome) -> Vec<(u64, String)> {
    let (last, first_failed) = (branch.lanes.steps(), outcome.failed_step.unwrap_or_default());
    let expects_exit = |line: &Line| match line {
        Line::ExpectEvent(_, name) => name == EXIT,
        Line::ExpectEver(.., text) | Line::WaitFor(text, _) => text.contains(EXIT),
        _ => false,
    };
    let exit = branch.events_in(0..=last.saturating_sub(1)).find(|(_, event)| *event == EXIT);
    let exit = exit
        .filter(|_| branch.info.is_external() && !scenario.script.iter().any(expects_exit))
        .map(|(step, _)| (step, format!("step {step}: the game quit before the script's end")));
    let failures = outcome.failures.into_iter().map(|sentence| (first_failed, sentence));
    failures.chain(exit).chain(outcome.halt.map(|halt| (last, halt.to_string()))).collect()
}

fn test_recording(
    mut run: Run,
    hosts: &[Host],
    leniency: &Leniency,
    progress: &Progress,
) -> Result<Verdict, String> {
    let remembered = hosts.iter().fold(leniency.clone(), |all, it| all.with_ignored_of(&it.info));
    let ignored = Vec::from_iter(remembered.ignored.into_iter().map(|field| field.0));
    run.ignore_fields(&ignored, progress).map_err(text_of)?;
    let (old, host) = (run.branch(), host_for(hosts, &run.branch().info)?);
    if has_same_hashes(&Replayer::new(host.clone(), run.seed, KEYFRAME_BYTES), old, progress) {
        return passed(old);
    }
    let game = Replayer::new(host.extended(), run.seed, KEYFRAME_BYTES);
    let (new, report) = check::replay(old, &game, None, leniency, progress).map_err(text_of)?;
    if report.is_unchanged() {
        return passed(&new);
    }

    run.branches.iter_mut().for_each(|named| named.branch.extend_game(&new.info));
    let mut both =
        Run { bookmarks: run.bookmarks.clone(), ..Run::new(run.seed, run.branch().clone()) };
    both.fork("New code", new.clone());
    let step = report.divergence.as_ref().map_or(0, |it| it.step).min(new.lanes.steps());
    let headline = match report.divergence {
        Some(_) => format!("{}.", report.headline()),
        None => "Not all of the recording could be compared.".into(),
    };
    run.branches[run.current] = NamedBranch::new(run.current().name.clone(), new);
    Ok(Verdict::Failed(Box::new(FailedTest {
        sentences: [headline].into_iter().chain(report.notes()).collect(),
        changed: report.halt.is_none().then_some(run),
        divergence: report.divergence,
        step,
        run: both,
        sources: game.into(),
    })))
}

fn has_same_hashes(game: &dyn Runner, branch: &Branch, progress: &Progress) -> bool {
    let (mut execs, mut same) = ((0..branch.results.len()).map(Exec::at), 0);
    let reads = Reads { hash: true, ..Reads::default() };
    // A fault leaves the count short.
    _ = game.walk(&branch.lanes, &mut execs, reads, progress, &mut |exec, state, _| {
        if state.digest()?.hash != branch.results.hash(exec) {
            return Ok(ControlFlow::Break(()));
        }
        same += 1;
        CONTINUE
    });
    same == branch.results.len()
}

fn passed(branch: &Branch) -> Result<Verdict, String> {
    Ok(Verdict::Passed { steps: branch.lanes.steps() })
}

fn text_of(cause: impl Display) -> String {
    cause.to_string()
}
