//! Holds the parts of a session, gives each its commands, and updates them in order.

use std::{ops::Deref, sync::Arc, time::Duration};

use tickscope_run::expression::Vocabulary;

use super::{
    blame::Blaming,
    checks::Checks,
    command::SessionCommand,
    config::{ConfigEditor, ConfigTarget, first_config},
    constants::Constants,
    context::SessionContext,
    cursor_state::CursorState,
    document::Document,
    editing,
    error::CommandResult,
    file::RunFile,
    ghost::Ghost,
    hunting::Hunting,
    notices::Topic,
    pacing::Pacing,
    pictures::Pictures,
    plots::Plots,
    replay_check::ReplayCheck,
    resimulation::Resimulation,
    search::Search,
    selection,
    sweeps::Sweeps,
    transport::Transport,
    vocabulary::VocabularyCache,
    watches::Watches,
    why::Why,
};

/// One open run, and all that the window can do with it. It dereferences to its [`Document`].
pub struct Session {
    pub context: SessionContext,
    pub transport: Transport,
    pub config: ConfigEditor,
    pub ghost: Ghost,
    pub constants: Constants,
    pub pictures: Pictures,
    pub plots: Plots,
    pub checks: Checks,
    pub pacing: Pacing,
    pub sweeps: Sweeps,
    pub file: RunFile,
    pub(super) replay_check: ReplayCheck,
    resimulation: Resimulation,
    pub search: Search,
    pub watches: Watches,
    pub why: Why,
    pub blaming: Blaming,
    pub hunting: Hunting,
    vocabulary: VocabularyCache,
    seen_revision: u64,
}

impl Deref for Session {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.context.document
    }
}

impl Session {
    pub fn new(context: SessionContext) -> Self {
        let branch = context.document.branch();
        Self {
            transport: Transport::new(branch.lanes.clock(), context.has_pilot()),
            config: ConfigEditor::new(&context.document.run),
            ghost: Ghost::new(context.sources.clone()),
            constants: Constants::default(),
            pictures: Pictures::default(),
            plots: Plots::new(&branch.info),
            checks: Checks::default(),
            pacing: Pacing::default(),
            sweeps: Sweeps::default(),
            file: RunFile::default(),
            replay_check: ReplayCheck::default(),
            resimulation: Resimulation::default(),
            search: Search::default(),
            watches: Watches::default(),
            why: Why::default(),
            blaming: Blaming::default(),
            hunting: Hunting::default(),
            vocabulary: VocabularyCache::default(),
            seen_revision: 0,
            context,
        }
    }

    /// The game's state at the cursor.
    pub fn state(&self) -> &CursorState {
        &self.context.state
    }

    /// The names for expressions. It can be slow to build, so do not ask for it in every frame.
    pub fn vocabulary(&self) -> Arc<Vocabulary> {
        self.vocabulary.get(&self.context)
    }

    pub fn has_game(&self) -> bool {
        self.context.sources.game().is_ok()
    }

    pub fn apply(&mut self, command: impl Into<SessionCommand>) -> CommandResult {
        let command = command.into();
        self.why_not_yet(&command).map_or(Ok(()), Err)?;
        let Self { context: cx, transport, resimulation, config, .. } = self;
        let result = match command {
            SessionCommand::Transport(command) => self.file.apply_transport(cx, transport, command),
            SessionCommand::Edit(command) => editing::apply(cx, transport, resimulation, command),
            SessionCommand::Select(command) => {
                self.why.note_selection(&command);
                selection::apply(&mut cx.document, transport, command)
            }
            SessionCommand::Config(command) => {
                config.apply(&mut ConfigTarget { cx, transport, resimulation }, command)
            }
            SessionCommand::Sweep(command) => {
                self.sweeps.apply(cx, config.pilot_drives_again, command)
            }
            SessionCommand::Find(command) => self.search.apply(cx, transport, command),
            SessionCommand::Plot(command) => self.plots.apply(cx, command),
            SessionCommand::Check(command) => self.checks.apply(cx, command),
            SessionCommand::Pacing(command) => self.pacing.apply(cx, transport, command),
            SessionCommand::Why(command) => self.why.apply(cx, transport, resimulation, command),
            SessionCommand::Blame(command) => self.blaming.apply(cx, command),
            SessionCommand::Hunt(command) => self.hunting.apply(cx, transport, command),
            SessionCommand::External(command) => self.apply_external(command),
        };
        self.sync_parts();
        self.poll_playing();
        result.and(self.send_orders())
    }

    /// Takes in finished work, lets `dt` of real time pass, and reads the states at the cursor.
    pub fn update(&mut self, dt: Duration) {
        let now = Duration::ZERO;
        self.poll_loading(now);
        self.poll_external();
        self.poll(Topic::DamagedFile, |it| {
            it.file.poll_following(&mut it.context, &mut it.replay_check)
        });
        self.poll(
            Topic::Config,
            |Self { context: cx, transport, resimulation, config, .. }| {
                config.poll(&mut ConfigTarget { cx, transport, resimulation })
            },
        );
        self.poll(Topic::ScenarioFile, |it| {
            it.file.poll_scenario(&mut it.context, &mut it.resimulation)
        });
        self.poll(self.resimulation.topic(), |it| {
            it.resimulation.poll(&mut it.context.document, &mut it.transport, now)
        });
        self.poll(Topic::Run, |it| it.search.poll(&mut it.context, &mut it.transport, now));
        self.poll(Topic::Check, |it| it.checks.poll(&mut it.context));
        self.poll(Topic::Pacing, |it| it.pacing.poll(&mut it.context, &mut it.transport));
        // Frames played during a resimulation would be missing from the branch that it makes.
        self.poll(Topic::Run, |it| {
            it.transport.advance(&mut it.context, dt, it.resimulation.is_running())
        });
        self.poll(Topic::Check, |it| {
            it.replay_check.poll_check(
                &it.context,
                &mut it.transport,
                &mut it.checks,
                it.file.is_following(),
            )
        });
        self.poll(Topic::Link, Self::send_orders);
        self.poll(Topic::Check, |it| it.poll_replay(now));
        self.poll(Topic::Config, |it| {
            it.sweeps.poll(&it.context, it.config.text(), it.transport.is_moving())
        });
        self.why.update(&mut self.context, &mut self.transport, &self.resimulation);
        self.poll(Topic::Run, |it| it.blaming.update(&it.context));
        self.hunting.update(&self.context);

        let SessionContext { document, sources, state, link, .. } = &mut self.context;
        if !self.file.is_awaiting_step() {
            state.update(sources, document.branch(), document.cursor.exec);
        }
        self.ghost.update(document, dt, self.transport.is_moving());
        self.ghost.known_difference =
            self.replay_check.first_difference(document).or(link.peer_difference(document));
        self.config.report_replay(
            &mut self.context,
            &self.resimulation,
            self.ghost.first_difference(),
        );
        self.watches.update(
            &mut self.context,
            &mut self.ghost,
            &self.vocabulary,
            self.transport.is_moving(),
        );
        self.poll(Topic::Plot, |it| it.plots.update(&mut it.context, &mut it.ghost.sources));
        self.poll(Topic::Run, |it| it.pictures.update(&it.context, &it.transport, &it.ghost));
        self.replay_check.early_picture().inspect(|it| self.pictures.own.show_new_code(it));
        self.poll(Topic::Plot, |it| it.constants.update(&it.context, it.transport.is_moving()));
        self.replay_check.update_banners(&mut self.context);
        self.note_replacing();
    }

    /// Whether work in the background is about to change the run.
    pub fn is_changing(&self) -> bool {
        self.is_loading
            || self.resimulation.is_running()
            || self.replay_check.is_replaying()
            || self.context.external.opening.is_replacing()
    }

    /// Plays the current branch's input under this build, and waits for the result.
    pub fn replay_under_this_build(&mut self) -> CommandResult {
        self.replay_check.start_replay(&self.context)?;
        let result = self.poll_replay(Duration::MAX);
        self.sync_parts();
        result
    }

    /// Drops the work of code that is no longer on disk.
    pub(super) fn forget_old_game(&mut self) {
        self.resimulation = Resimulation::default();
        self.why.restart_later();
        self.hunting.note_new_code();
        self.sweeps.clear();
        self.checks.job.cancel();
        self.replay_check.cancel();
    }

    pub(super) fn poll_replay(&mut self, wait: Duration) -> CommandResult {
        let (before, switches) = (self.branch().info.clone(), self.switches());
        let Self { context: cx, transport, checks, .. } = self;
        let result = self.replay_check.poll_replay(cx, transport, checks, wait);
        if switches != self.switches() {
            // The recorded branch may not even start under this build.
            self.transport.has_pilot = self.context.has_pilot();
        }
        if before != self.branch().info {
            // The new build has added actions or channels.
            self.ghost = Ghost::new(self.context.sources.clone());
            self.plots.flags.resize_with(self.game().flags.len(), Default::default);
            self.file.saved = None;
        }
        result
    }

    /// Blocks until the whole recording has been read.
    pub fn finish_loading(&mut self) {
        while self.is_loading {
            self.poll_loading(Duration::from_millis(100));
        }
    }

    fn poll_loading(&mut self, wait: Duration) {
        if self.is_loading {
            self.poll(Topic::DamagedFile, |it| {
                it.file.poll_loading(&mut it.context, &mut it.replay_check, wait)
            });
            self.file.poll_awaited(&mut self.context.document, &mut self.transport);
            self.config.saved = first_config(&self.run);
            self.transport.clock = self.lanes().clock();
        }
    }

    /// Runs one part's background step, and shows its error under `topic`.
    pub(super) fn poll(&mut self, topic: Topic, step: impl FnOnce(&mut Self) -> CommandResult) {
        let result = step(self);
        self.sync_parts();
        self.context.notices.report(topic, result);
    }

    /// Lets each part drop what belonged to an earlier version of the current branch.
    fn sync_parts(&mut self) {
        let document = &self.context.document;
        self.transport.sync(document);
        self.search.sync(document);
        self.resimulation.sync(document);
        self.config.sync(document.branch(), &self.resimulation);
        if std::mem::replace(&mut self.seen_revision, document.revision()) != document.revision() {
            self.context.notices.clear(Topic::GameStopped);
            self.context.drop_unused_keyframes();
        }
    }
}
