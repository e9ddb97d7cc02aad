//! Checks that this build reproduces a newly opened branch. If the code has changed, it plays the
//! branch's input again as a new one.

use std::time::Duration;

use tickscope_analysis::check::{self, DivergenceKind, ReplayReport};
use tickscope_format::{exec::Exec, words::grouped};
use tickscope_run::{
    branch::{Branch, StateId},
    job::Progress,
    replay::{Halt, Replayer},
    run::Run,
    runner::Runner,
    source::{Mismatch, Sources},
};

use super::{
    checks::{CheckCommand, Checks},
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    transport::Transport,
};

enum CheckOutcome {
    AsRecorded,
    /// It is as recorded, and the step after its end fails.
    UpToFault(Halt),
    CodeChanged,
    NotDeterministic,
}

struct FinishedReplay {
    /// The game, with whatever actions and channels this build has added.
    game: Replayer,
    old_end: StateId,
    branch: Branch,
    report: ReplayReport,
}

/// The last replay under this build, for as long as its two branches are the current one and the ghost.
struct OldAndNew {
    old_end: StateId,
    new_end: (Exec, StateId),
    first_difference: Option<u64>,
    is_cut_short: bool,
}

#[derive(Default)]
pub struct ReplayCheck {
    checking: JobSlot<Result<CheckOutcome, Halt>>,
    replaying: JobSlot<Result<FinishedReplay, Halt>>,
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
        self.checking.start(&cx.jobs, "Checking the recording", move |progress| {
            check(game, &sources, &run, progress)
        });
    }

    /// Plays the current branch's input under this build.
    pub fn start_replay(&mut self, cx: &SessionContext) -> CommandResult {
        let (mut game, old) = (cx.game()?, cx.document.branch().clone());
        let host = game.host.extended();
        if host.info != old.info {
            let keyframe_bytes = game.keyframes().budget_bytes;
            game = Replayer::new(host, cx.document.run.seed, keyframe_bytes);
        }
        self.checking.cancel();
        self.replaying.start(&cx.jobs, "Replaying under this build", move |progress| {
            let (branch, report) = check::replay(&old, &game, None, &Default::default(), progress)?;
            Ok(FinishedReplay { game, old_end: old.tip_id(), branch, report })
        });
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
        checks: &mut Checks,
        wait: Duration,
    ) -> CommandResult {
        let Some(replayed) = self.replaying.poll(wait)? else { return Ok(()) };
        let FinishedReplay { game, old_end, branch, report } =
            replayed.map_err(|halt| format!("This build cannot play the run's input: {halt}"))?;
        let document = &mut cx.document;
        // The person has gone on to another branch meanwhile.
        if document.branch().tip_id() != old_end {
            return Ok(());
        }
        let is_same_game = branch.info == document.branch().info;
        if is_same_game && branch.continues(document.branch()) {
            cx.notices.say(format!("{}.", report.headline()));
            return Ok(());
        }
        if !is_same_game {
            document.extend_game(&branch.info);
            cx.sources.replace_game(game);
        }
        self.old_and_new = Some(OldAndNew {
            old_end,
            new_end: (branch.lanes.tip(), branch.tip_id()),
            first_difference: report.divergence.as_ref().map(|it| it.step),
            is_cut_short: report.halt.is_some(),
        });
        // Opening the file again would make the same branch, so there is nothing new to save.
        let (was_unsaved, selected) = (document.is_unsaved, document.selected);
        document.fork("New code", branch);
        document.is_unsaved = was_unsaved;
        document.selected = selected.filter(|edge| edge.get(document.branch()).is_some());

        let lines = [format!("The code has changed. {}.", report.headline())];
        let lines = lines.into_iter().chain(report.fields_sentence()).chain(report.notes());
        cx.notices.raise(Topic::CodeChanged, lines.collect::<Vec<_>>().join(" "));
        cx.notices.say("This is the recorded input under the new code. The old run is the ghost.");
        checks.show_replay(cx.document.branch(), report);
        Ok(())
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
        let is_working = self.checking.is_running() || self.replaying.is_running();
        let mismatch = cx.sources.mismatch(cx.document.branch()).filter(|_| !is_working);
        if mismatch != self.shown {
            match &mismatch {
                Some(mismatch) => cx.notices.raise(Topic::Mismatch, describe(mismatch)),
                None => cx.notices.clear(Topic::Mismatch),
            }
            self.shown = mismatch;
        }
    }

    fn old_and_new_in(&self, document: &Document) -> Option<&OldAndNew> {
        let ghost = &document.chosen_ghost.as_ref()?.branch;
        self.old_and_new.as_ref().filter(|it| {
            ghost.tip_id() == it.old_end && document.branch().has_state(it.new_end.0, it.new_end.1)
        })
    }
}

fn check(
    mut game: Replayer,
    sources: &Sources,
    run: &Run,
    progress: &Progress,
) -> Result<CheckOutcome, Halt> {
    let branch = run.branch();
    match game.first_mismatch(branch, progress) {
        Ok(None) => {
            return Ok(game
                .next_fault(branch)
                .map_or(CheckOutcome::AsRecorded, CheckOutcome::UpToFault));
        }
        Ok(Some(exec)) => sources.note_mismatch(branch, exec, None),
        Err(halt @ Halt::Fault { step, .. }) => {
            sources.note_mismatch(branch, branch.lanes.exec_of(step), Some(halt))
        }
        Err(halt) => return Err(halt),
    }
    // A game that disagrees with itself would also differ from any recording.
    Ok(match check::verify(run, &game.host, progress)?.failure.map(|(_, found)| found.kind) {
        Some(DivergenceKind::Replay | DivergenceKind::Fault(_)) => CheckOutcome::CodeChanged,
        _ => CheckOutcome::NotDeterministic,
    })
}

fn describe(mismatch: &Mismatch) -> String {
    let why = match &mismatch.halt {
        Some(halt) => format!("This branch no longer replays: {halt}."),
        None => format!(
            "This branch does not replay: step {} differs from what was recorded. The game has \
             changed, or is not deterministic.",
            grouped(mismatch.step)
        ),
    };
    format!("{why} The panels show what was recorded.")
}
