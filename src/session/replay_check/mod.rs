//! Checks that this build reproduces a newly opened branch. If the code has changed, it plays the
//! branch's input again as a new one.

mod replaying;

use std::{sync::Arc, time::Duration};

use tickscope_analysis::check::{self, DivergenceKind};
use tickscope_format::{exec::Exec, words::grouped};
use tickscope_run::{
    branch::StateId,
    cursor::Cursor,
    job::Progress,
    picture::Picture,
    replay::{Halt, Replayer},
    run::Run,
    source::{Mismatch, Sources},
};

use self::replaying::{Replayed, Replaying};
use super::{
    checks::{CheckCommand, Checks},
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    reproduced::Reproduced,
    transport::Transport,
};

enum CheckOutcome {
    AsRecorded,
    /// It is as recorded, and the step after its end fails.
    UpToFault(Halt),
    CodeChanged,
    NotDeterministic,
}

/// The last replay under this build, for as long as its two branches are the current one and the ghost.
struct OldAndNew {
    old_end: StateId,
    new_end: (Exec, StateId),
    first_difference: Option<u64>,
    is_cut_short: bool,
    /// The cursor's step, if the new branch does not reach it.
    lost_step: Option<u64>,
}

#[derive(Default)]
pub struct ReplayCheck {
    checking: JobSlot<Result<CheckOutcome, Halt>>,
    replaying: Replaying,
    old_and_new: Option<OldAndNew>,
    /// The mismatch that the banner was last raised for.
    shown: Option<Mismatch>,
}

impl ReplayCheck {
    /// The check also builds the keyframes.
    pub fn start(&mut self, cx: &SessionContext) {
        let Ok(game) = cx.game() else { return };
        let (sources, run) =
            (cx.sources.clone(), Run::new(cx.document.run.seed, cx.document.branch().clone()));
        let reproduced = cx.reproduced.clone();
        self.checking.start(&cx.jobs, "Checking the recording", move |progress| {
            check(game, sources, &reproduced, &run, progress)
        });
    }

    pub fn is_replaying(&self) -> bool {
        self.replaying.is_running()
    }

    pub fn cancel(&mut self) {
        (self.checking, self.replaying) = Default::default();
    }

    /// While an external game replays, what its new code shows after that execution.
    pub fn early_picture(&self) -> Option<&(Exec, Arc<Picture>)> {
        self.replaying.picture.as_ref()
    }

    /// Plays the current branch's input under this build, or the ghost's if only that has all of it.
    pub fn start_replay(&mut self, cx: &SessionContext) -> CommandResult {
        let (mut game, document) = (cx.game()?, &cx.document);
        let whole = document.chosen_ghost.as_ref().filter(|_| self.is_cut_short(document));
        let old = whole.map_or(document.branch(), |ghost| &ghost.branch).clone();
        let host = game.host.extended();
        if host.info != old.info {
            let keyframe_bytes = game.keyframes().budget_bytes;
            game = Replayer::new(host, cx.document.run.seed, keyframe_bytes);
        }
        self.checking.cancel();
        self.replaying = Replaying::start(&cx.jobs, game, old, self.wanted_step(document));
        Ok(())
    }

    /// A file that is still growing is replayed only once it is finished.
    pub fn poll_check(
        &mut self,
        cx: &SessionContext,
        transport: &mut Transport,
        checks: &mut Checks,
        is_growing: bool,
    ) -> CommandResult {
        match self.checking.poll(Duration::ZERO)?.transpose()? {
            None | Some(CheckOutcome::AsRecorded) => Ok(()),
            Some(CheckOutcome::CodeChanged)
                if !is_growing && cx.sources.mismatch(cx.document.branch()).is_some() =>
            {
                self.start_replay(cx)
            }
            // The Check panel then names the fields.
            Some(CheckOutcome::CodeChanged | CheckOutcome::NotDeterministic) => {
                checks.apply(cx, CheckCommand::Verify)
            }
            Some(CheckOutcome::UpToFault(halt)) => {
                // The pilot would add presses to those that the failed step is waiting with.
                transport.pilot_plays &= transport.is_live();
                Err(SessionError::ends_before(&halt))
            }
        }
    }

    /// Makes a finished replay the current branch, with the recorded one as its ghost.
    pub fn poll_replay(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        checks: &mut Checks,
        wait: Duration,
    ) -> CommandResult {
        let Some(Replayed { game, old_end, branch, report, is_part, differs_from, last_fault }) =
            self.replaying.poll(wait)?
        else {
            return Ok(());
        };
        // It said to wait for this.
        cx.notices.clear(Topic::Refusal);
        log::debug!("the new code has played {} steps", branch.lanes.steps());
        cx.replays += 1;
        let (is_external, document) = (cx.is_external(), &mut cx.document);
        let replaces = self.is_cut_short(document)
            && self.old_and_new.as_ref().is_some_and(|it| it.old_end == old_end);
        // The person has gone on to another branch meanwhile.
        if !replaces && document.branch().tip_id() != old_end {
            return Ok(());
        }
        let (is_same_game, step) =
            (branch.info == document.branch().info, self.wanted_step(document));
        let is_same_play = !replaces && branch.continues(document.branch());
        if !is_same_game {
            document.extend_game(&branch.info);
            cx.sources.replace_game(game);
        }
        if is_same_play && (is_same_game || is_external) {
            if is_external {
                // Its pictures and printed lines may be new.
                *document.run.branch_mut() = branch;
                cx.notices.clear(Topic::GameStopped);
            }
            let lead = if is_external { "The saved code is in use. " } else { "" };
            cx.notices.say(format!("{lead}{}.", report.headline()));
            return last_fault.map_or(Ok(()), |fault| report_last_fault(cx, fault));
        }
        self.old_and_new = Some(OldAndNew {
            old_end,
            new_end: (branch.lanes.tip(), branch.tip_id()),
            first_difference: report.divergence.as_ref().map(|it| it.step),
            is_cut_short: is_part || report.halt.is_some(),
            lost_step: Some(step).filter(|&step| step > branch.lanes.steps()),
        });
        // Opening the file again would make the same branch, so there is nothing new to save.
        let (was_unsaved, selected) = (document.is_unsaved, document.selected);
        match replaces {
            true => document.change_branch(|run| *run.branch_mut() = branch),
            false => document.fork("New code", branch),
        }
        if let (Some(exec), Some(old), true) = (differs_from, &document.chosen_ghost, is_external) {
            cx.sources.note_mismatch(&old.branch, exec, None);
        }
        if document.step() != step {
            document.cursor = Cursor::on_step(document.lanes(), step);
        }
        document.is_unsaved = was_unsaved;
        document.selected = selected.filter(|edge| edge.get(document.branch()).is_some());

        let stop = report.halt.clone().filter(|_| is_external);
        let so_far = if is_part && report.divergence.is_none() { " so far" } else { "" };
        let lines = [format!("The code has changed. {}{so_far}.", report.headline())];
        let notes = report.notes().into_iter().skip(stop.iter().len());
        let lines = lines.into_iter().chain(report.fields_sentence()).chain(notes);
        cx.notices.raise(Topic::CodeChanged, lines.collect::<Vec<_>>().join(" "));
        cx.notices.say("This is the recorded input under the new code. The old run is the ghost.");
        checks.show_replay(cx.document.branch(), report);
        match stop {
            Some(halt) => {
                return Err(SessionError::GameStopped(format!("The new code stops at {halt}")));
            }
            None if is_external => transport.continue_on(&mut cx.document),
            None => {}
        }
        last_fault.map_or(Ok(()), |fault| report_last_fault(cx, fault))
    }

    /// Where the current branch first differs from its ghost, if they are from two builds. Their
    /// hashes would also differ over a field that only one of them has.
    pub fn first_difference(&self, document: &Document) -> Option<Option<u64>> {
        self.old_and_new_in(document).map(|it| it.first_difference)
    }

    /// Whether this build stopped before the end of the input, so that only the ghost has all of it.
    pub fn is_cut_short(&self, document: &Document) -> bool {
        self.old_and_new_in(document)
            .is_some_and(|it| it.is_cut_short && document.branch().tip_id() == it.new_end.1)
    }

    /// Each banner shows while the current branch is the one that it is about.
    pub fn update_banners(&mut self, cx: &mut SessionContext) {
        if self.old_and_new_in(&cx.document).is_none() {
            cx.notices.clear(Topic::CodeChanged);
        }
        let is_working = self.checking.is_running()
            || self.replaying.is_running()
            || cx.external.opening.is_unsettled();
        let mismatch = cx.sources.mismatch(cx.document.branch()).filter(|_| !is_working);
        if mismatch != self.shown {
            match &mismatch {
                Some(mismatch) => cx.notices.raise(Topic::Mismatch, describe(mismatch)),
                None => cx.notices.clear(Topic::Mismatch),
            }
            self.shown = mismatch;
        }
    }

    /// The cursor's step, or the one that it was on before a replay stopped short of it.
    fn wanted_step(&self, document: &Document) -> u64 {
        let last = self.old_and_new_in(document).filter(|it| it.new_end.0 == document.cursor.exec);
        last.and_then(|it| it.lost_step).unwrap_or(document.step())
    }

    fn old_and_new_in(&self, document: &Document) -> Option<&OldAndNew> {
        let ghost = &document.chosen_ghost.as_ref()?.branch;
        self.old_and_new.as_ref().filter(|it| {
            ghost.tip_id() == it.old_end && document.branch().has_state(it.new_end.0, it.new_end.1)
        })
    }
}

/// Says whether the new code mends the step that the run stopped at.
fn report_last_fault(cx: &mut SessionContext, fault: Option<Halt>) -> CommandResult {
    let step = grouped(cx.document.lanes().steps() + 1);
    fault.map_or(Ok(()), |halt| Err(SessionError::ends_before(&halt)))?;
    cx.notices.say(format!("Step {step}, which failed, now runs."));
    Ok(())
}

fn check(
    mut game: Replayer,
    mut sources: Sources,
    reproduced: &Reproduced,
    run: &Run,
    progress: &Progress,
) -> Result<CheckOutcome, Halt> {
    let branch = run.branch();
    reproduced.check(&mut sources, branch, branch.lanes.last_exec(), progress)?;
    if sources.mismatch(branch).is_none() {
        let fault = match branch.ends_in_failure() {
            // It may have been in the drawing.
            true => game.next_fault(branch),
            false => game.next_fault_undrawn(branch),
        };
        return Ok(fault.map_or(CheckOutcome::AsRecorded, CheckOutcome::UpToFault));
    }
    // A game that disagrees with itself would also differ from any recording.
    Ok(match check::verify(run, &game.host, progress)?.failure.map(|(_, found)| found.kind) {
        Some(DivergenceKind::Replay | DivergenceKind::NewProcess | DivergenceKind::Fault(_)) => {
            CheckOutcome::CodeChanged
        }
        _ => CheckOutcome::NotDeterministic,
    })
}

fn describe(mismatch: &Mismatch) -> String {
    let why = match &mismatch.halt {
        Some(halt) => format!("This branch no longer replays: {}.", first_line(&halt.to_string())),
        None => format!(
            "This branch does not replay: step {} differs from what was recorded. The game has \
             changed, or is not deterministic.",
            grouped(mismatch.step)
        ),
    };
    format!("{why} The panels show what was recorded.")
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
