//! Gives the run its game, and opens that again whenever its source is saved.

use std::time::Duration;

use tickscope_external::{ExternalGame, GameCommand};
use tickscope_format::{game::Fault, tree::Pattern};
use tickscope_run::{
    host::host_for, keyframes::DEFAULT_BUDGET_BYTES, replay::Replayer, run::Run, source::Sources,
};

use super::{GAME_NOT_CHOSEN, playing::Playing, trust::Follower};
use crate::{
    session::{
        Session,
        error::{CommandResult, SessionError},
        ghost::Ghost,
        jobs::JobSlot,
        notices::Topic,
        reproduced::Reproduced,
    },
    watch::{SourceWatch, Versions},
};

/// What is done with the run once it has the game.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Check,
    Replay,
    /// The code is the same, so whatever still differs is drift.
    Follow,
}

#[derive(Default)]
pub struct Opening {
    /// The last that was chosen, whether or not it started.
    pub command: Option<GameCommand>,
    job: JobSlot<Result<ExternalGame, Fault>>,
    /// It waits until no more steps arrive, from play or from the file.
    opened: Option<(ExternalGame, Next)>,
    ignoring: JobSlot<CommandResult<(Run, ExternalGame, Next)>>,
    /// As they were just before the game was last opened.
    versions: Versions,
    watch: Option<SourceWatch>,
    /// The fields that are remembered as ignored for the game.
    ignored: Vec<Pattern>,
    /// The source has changed since the game in use was opened.
    is_stale: bool,
}

impl Opening {
    /// Whether a difference in a replay may be only for the moment.
    pub fn is_unsettled(&self) -> bool {
        self.is_stale || self.is_replacing()
    }

    pub fn is_replacing(&self) -> bool {
        self.opened.is_some() || self.ignoring.is_running()
    }

    pub fn is_running(&self) -> bool {
        self.job.is_running() || self.is_replacing()
    }
}

impl Session {
    /// For a run that `game` has just played, and whose sources are therefore its own.
    pub(in crate::session) fn adopt_game(&mut self, game: ExternalGame) -> CommandResult {
        let external = &mut self.context.external;
        external.opening.command = Some(game.command().clone());
        for field in game.ignored() {
            if !external.opening.ignored.contains(field) {
                external.opening.ignored.push(field.clone());
            }
        }
        external.opening.versions.add(game.sources().iter().cloned());
        external.game = Some(game);
        self.watch_sources()
    }

    /// For a run from a file, which is then checked against `game`.
    pub fn offer_game(&mut self, game: ExternalGame) -> CommandResult {
        if !self.context.is_external() {
            return Err(format!("{} is not a run of an external game", self.title).into());
        }
        host_for(&[game.host()], &self.branch().info)?;
        self.context.external.opening.opened = Some((game, Next::Check));
        self.poll_opening()
    }

    pub(super) fn open_game(&mut self, command: GameCommand) -> CommandResult {
        let opening = &mut self.context.external.opening;
        opening.versions = match opening.command.replace(command.clone()) {
            Some(old) if old == command => opening.versions.now(),
            _ => Versions::default(),
        };
        // An editor's temporary files would count as changes to a folder.
        opening.versions.add(Some(command.path.clone()).filter(|path| !path.is_dir()));
        (opening.opened, opening.is_stale, opening.ignored) = (None, true, Vec::new());
        opening.job.start(&self.context.jobs, "Opening the game", |_| ExternalGame::open(command));
        log::debug!("opening the game");
        self.context.notices.clear(Topic::NoGame);
        self.forget_old_game();
        self.watch_sources()
    }

    pub(super) fn ignore_fields(&mut self, fields: &[Pattern]) -> CommandResult {
        let external = &mut self.context.external;
        let game = external.game.clone().ok_or(GAME_NOT_CHOSEN)?;
        let all = [&external.opening.ignored, fields].concat();
        game.remember_ignored(&all)?;
        (external.opening.ignored, external.opening.opened) = (all, Some((game, Next::Follow)));
        let paths = Vec::from_iter(fields.iter().map(ToString::to_string));
        self.checks.result = None;
        self.context.notices.say(format!("Checks of this game now ignore {}.", paths.join(", ")));
        Ok(())
    }

    pub(super) fn poll_opening(&mut self) -> CommandResult {
        let opening = &mut self.context.external.opening;
        if opening.watch.as_ref().is_some_and(SourceWatch::has_seen_save)
            && let Some(command) = opening.command.clone()
        {
            return self.open_game(command);
        }
        let cx = &mut self.context;
        let (has_game, opening) = (cx.external.game.is_some(), &mut cx.external.opening);
        if let Some(opened) = opening.job.poll(Duration::ZERO)? {
            if let (Err(_), Some(command)) = (&opened, &opening.command) {
                opening.versions.add(command.files_with_errors());
                opening.watch = Some(SourceWatch::start(&opening.versions, cx.jobs.wake.clone())?);
            }
            let game = opened.map_err(|fault| match has_game {
                true => SessionError::CannotStart(format!("The run stays as it was. {fault}")),
                false => SessionError::cannot_start(fault),
            })?;
            opening.opened = Some((game, if has_game { Next::Replay } else { Next::Check }));
        }
        if let Some((run, game, next)) = opening.ignoring.poll(Duration::ZERO)?.transpose()? {
            cx.document.take_hashes(run);
            self.file.saved = None;
            self.replace_game(game)?;
            return self.go_on(next);
        }
        let is_ready = !(cx.external.playing.is_busy() || cx.document.is_loading);
        let Some((game, next)) = opening.opened.take_if(|_| is_ready) else { return Ok(()) };
        self.replace_game(game.clone())?;

        let ignored = self.context.external.opening.ignored.clone();
        if self.game().external.iter().all(|run| ignored.iter().all(|it| run.ignored.contains(it)))
        {
            return self.go_on(next);
        }
        let (mut run, cx) = (self.run.clone(), &mut self.context);
        cx.external.opening.ignoring.start(&cx.jobs, "Ignoring fields", move |progress| {
            run.ignore_fields(&ignored, progress)?;
            Ok((run, game, next))
        });
        Ok(())
    }

    /// Ends every process of the old game, and forgets all that they found.
    fn replace_game(&mut self, game: ExternalGame) -> CommandResult {
        let host = host_for(&[game.host()], &self.branch().info)
            .map_err(|why| SessionError::CannotStart(format!("The game does not fit: {why}.")))?;
        let cx = &mut self.context;
        cx.sources = Sources::from(Replayer::new(host, cx.document.run.seed, DEFAULT_BUDGET_BYTES));
        (cx.reproduced, cx.game_version) = (Reproduced::default(), cx.game_version + 1);
        (cx.external.playing, cx.external.follower) =
            (Playing::default(), Follower::new(&cx.document.run));
        cx.external.opening.is_stale = cx.external.opening.job.is_running();
        cx.notices.clear(Topic::Start);
        cx.notices.clear(Topic::NoGame);
        self.ghost = Ghost::new(cx.sources.clone());
        self.forget_old_game();
        self.adopt_game(game)
    }

    fn go_on(&mut self, next: Next) -> CommandResult {
        match next {
            Next::Check => self.replay_check.start(&self.context),
            Next::Follow => self.context.external.follower = Follower::default(),
            Next::Replay => self.replay_check.start_replay(&self.context)?,
        }
        self.transport.continue_on(&mut self.context.document);
        Ok(())
    }

    fn watch_sources(&mut self) -> CommandResult {
        let opening = &mut self.context.external.opening;
        opening.watch =
            Some(SourceWatch::start(&opening.versions, self.context.jobs.wake.clone())?);
        Ok(())
    }
}
