//! Changing the game's config, from a watched file or from the Config panel.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tickscope_external::{LineEdit, SourceEdit, write_lines};
use tickscope_format::{
    config::RonError,
    entry::Entry,
    files::{atomic, error::FileError},
    words::{counted, grouped},
};
use tickscope_run::{
    branch::Branch, config, file_kind::file_title, host::Config, job::Progress, recipe::Recipe,
    run::Run, runner::Runner, text::read_ron,
};

use super::{
    context::SessionContext,
    document::Document,
    error::CommandResult,
    jobs::SAME_FRAME_WAIT,
    notices::Topic,
    resimulation::{Plan, Resimulation, Series},
    transport::Transport,
};
use crate::watch::FileWatcher;

#[derive(Clone, Debug, PartialEq)]
pub enum ConfigCommand {
    /// Takes the config from this file, now and whenever it is saved.
    Watch(PathBuf),
    /// Writes the config in use to this file, and watches that.
    WriteTo(PathBuf),
    /// Writes the panel's changes to the watched file.
    Save,
    /// Writes changed values into an external game's source.
    WriteSource(Vec<LineEdit>),
    /// `drag` tells one drag of a number from the next.
    Set {
        path: String,
        value: String,
        drag: Option<u64>,
    },
    Restore(Arc<str>),
    SetReload(Reload),
    LetPilotDriveAgain(bool),
}

/// How a new config takes effect. Settings store these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reload {
    /// From this step during live play, and otherwise from the start.
    #[default]
    Auto,
    FromStart,
    FromThisStep,
}

/// The other parts that a new config acts on.
pub struct ConfigTarget<'a> {
    pub cx: &'a mut SessionContext,
    pub transport: &'a mut Transport,
    pub resimulation: &'a mut Resimulation,
}

pub struct ConfigEditor {
    /// Why the watched file is not in force.
    pub file_error: Option<FileError>,
    /// The last good text of the file, or the run's first config if there is no file.
    pub saved: Arc<str>,
    pub reload: Reload,
    pub pilot_drives_again: bool,
    watcher: Option<FileWatcher>,
    /// The config in force, or the one that is being simulated.
    wanted: Arc<str>,
    /// The branch's config when `wanted` was last taken from it. `None` while one is simulated.
    seen_in_branch: Option<Arc<str>>,
    /// The latest value of a drag, waiting for the result of the one before.
    queued: Option<(Config, Series)>,
    /// Values were written to the source of this version of the game. They leave the config once
    /// the next has them.
    written_at: Option<u64>,
    /// The change whose replay the status line has yet to report on.
    replayed_change: Option<String>,
}

impl ConfigEditor {
    pub fn new(run: &Run) -> Self {
        Self {
            file_error: None,
            saved: first_config(run),
            reload: Reload::default(),
            pilot_drives_again: false,
            watcher: None,
            wanted: run.branch().lanes.config().clone(),
            seen_in_branch: None,
            queued: None,
            written_at: None,
            replayed_change: None,
        }
    }

    /// The config that the panel shows.
    pub fn text(&self) -> &Arc<str> {
        self.queued.as_ref().map_or(&self.wanted, |(config, _)| &config.text)
    }

    pub fn path(&self) -> Option<&Path> {
        self.watcher.as_ref().map(FileWatcher::path)
    }

    /// Whether a new config is to take effect at the cursor, where the game can do that.
    pub fn applies_from_this_step(&self, transport: &Transport) -> bool {
        match self.reload {
            Reload::Auto => transport.is_live(),
            Reload::FromStart => false,
            Reload::FromThisStep => true,
        }
    }

    pub fn apply(
        &mut self,
        target: &mut ConfigTarget<'_>,
        command: ConfigCommand,
    ) -> CommandResult {
        match command {
            ConfigCommand::Watch(path) => self.watch(target, &path)?,
            ConfigCommand::WriteTo(path) => self.write_to(target.cx, &path)?,
            ConfigCommand::Save => self.save(target)?,
            ConfigCommand::WriteSource(lines) => {
                write_lines(&lines)?;
                self.written_at = Some(target.cx.game_version);
                target
                    .cx
                    .notices
                    .say(format!("Wrote {} of the source.", counted(lines.len(), "line")));
            }
            ConfigCommand::Set { path, value, drag } => {
                let text = target.cx.set_in_config(self.text(), &path, &value)?;
                let text = self.without_source_values(target.cx, &text).unwrap_or(text);
                self.edit(target, &text, drag.map(Series::Drag))?;
            }
            ConfigCommand::Restore(text) => self.edit(target, &text, None)?,
            ConfigCommand::SetReload(reload) => self.reload = reload,
            ConfigCommand::LetPilotDriveAgain(again) => self.pilot_drives_again = again,
        }
        Ok(())
    }

    /// Takes in a save of the watched file, and the queued value of a drag.
    pub fn poll(&mut self, target: &mut ConfigTarget<'_>) -> CommandResult {
        if let Some(text) = self.watcher.as_mut().and_then(FileWatcher::poll) {
            self.take_file(target, text)?;
        }
        let is_busy = target.cx.external.is_unsettled() || target.resimulation.is_running();
        if self.written_at.is_some_and(|version| version != target.cx.game_version) && !is_busy {
            self.drop_written_values(target)?;
        }
        match self.queued.take_if(|_| !target.resimulation.is_running()) {
            Some((config, series)) => self.take_config(target, config, Some(series)),
            None => Ok(()),
        }
    }

    /// Shows the branch's config again once that has changed, or a simulation has ended.
    pub fn sync(&mut self, branch: &Branch, resimulation: &Resimulation) {
        if resimulation.is_running() {
            return;
        }
        if self.seen_in_branch.as_ref() != Some(branch.lanes.config()) {
            self.wanted = self.seen_in_branch.insert(branch.lanes.config().clone()).clone();
        }
        // The simulation that it waited for was cancelled, or failed.
        self.queued.take_if(|_| !resimulation.made_current_branch());
    }

    /// Once a change has been replayed, says where it parts from the ghost: at `first_difference`.
    pub(super) fn report_replay(
        &mut self,
        cx: &mut SessionContext,
        resimulation: &Resimulation,
        first_difference: Option<u64>,
    ) {
        let Some(name) = self.replayed_change.take_if(|_| !resimulation.is_running()) else {
            return;
        };
        // The replay may have been cancelled, or have given way to another.
        if resimulation.made_current_branch() && cx.document.run.current().name.starts_with(&name) {
            let is_by_pilot = self.pilot_drives_again && cx.has_pilot();
            let how = if is_by_pilot { "from the start" } else { "with the same input" };
            let result = match first_difference.map(|step| cx.document.lanes().number_of(step)) {
                Some(number) => format!("The runs part at step {}", grouped(number)),
                None => "No step differs from the ghost".into(),
            };
            cx.notices.say(format!("{name}, replayed {how}. {result}."));
        } else if cx.notices.status == replaying(&name) {
            cx.notices.say("");
        }
    }

    fn watch(&mut self, target: &mut ConfigTarget<'_>, path: &Path) -> CommandResult {
        if !target.cx.link.takes_config {
            target.cx.sources.game()?;
        }
        // Watch before reading, so that no save is missed between the two.
        let watcher = target.cx.watch(path)?;
        let text = read_ron(path);
        if let (Err(error), false) = (&text, path.is_file()) {
            return Err(error.clone().into());
        }
        self.watcher = Some(watcher);
        self.take_file(target, text)
    }

    /// Watches the file that was watched when the run was last open. Looking at a run must not
    /// change it, so the file takes effect only when it is next saved.
    pub(super) fn watch_again(&mut self, cx: &mut SessionContext, path: &Path) -> CommandResult {
        let (mut watcher, text) = (cx.watch(path)?, read_ron(path)?);
        watcher.note_own_save(&text);
        if !config::changed_fields(self.text(), &text).is_empty() {
            let name = file_title(path);
            cx.notices
                .say(format!("{name} differs from this run's config. Its next change applies it."));
        }
        (self.watcher, self.saved) = (Some(watcher), text.into());
        Ok(())
    }

    fn write_to(&mut self, cx: &mut SessionContext, path: &Path) -> CommandResult {
        let text = self.text().clone();
        atomic::replace(path, |file| file.write_all(text.as_bytes()))?;
        (self.watcher, self.saved) = (Some(cx.watch(path)?), text);
        self.set_file_error(cx, None);
        let path = path.display();
        cx.notices.say(format!("Wrote {path}. Saving it in your editor changes the run."));
        Ok(())
    }

    /// Writes only the edited values, so that changes made in an editor meanwhile are kept.
    fn save(&mut self, target: &mut ConfigTarget<'_>) -> CommandResult {
        let path = self.path().ok_or("The config is not in a file yet.")?.to_owned();
        let mut text = read_ron(&path)?;
        for (field, _, value) in target.cx.config_changes(&self.saved, self.text()) {
            let changed = target.cx.set_in_config(&text, &field, &value);
            text = changed.map_err(|error| FileError::new(&path, error))?;
        }
        atomic::replace(&path, |file| file.write_all(text.as_bytes()))?;
        if let Some(watcher) = &mut self.watcher {
            watcher.note_own_save(&text);
        }
        target.cx.notices.say(format!("Saved {}.", file_title(&path)));
        self.take_file(target, Ok(text))
    }

    /// An external game's config without the values that its source has too, if it has any. They
    /// would hide the next edit of the source. A file stays as the person wrote it.
    fn without_source_values(&self, cx: &SessionContext, text: &str) -> Option<String> {
        let game = cx.sources.game().ok().filter(|_| cx.is_external() && self.path().is_none())?;
        game.host.parse_config(text).ok()?;
        let mut pruned = game.host.built_in_config.to_owned();
        for (path, _, value) in cx.config_changes(game.host.built_in_config, text) {
            pruned = cx.set_in_config(&pruned, &path, &value).ok()?;
        }
        (!config::changed_fields(text, &pruned).is_empty()).then_some(pruned)
    }

    fn drop_written_values(&mut self, target: &mut ConfigTarget<'_>) -> CommandResult {
        let pruned = self.without_source_values(target.cx, self.text());
        // Another reload would cancel this.
        self.written_at = pruned.as_ref().map(|_| target.cx.game_version);
        let Some(text) = pruned else { return Ok(()) };
        if target.cx.document.lanes().configs.len() > 1 {
            return self.edit(target, &text, None);
        }
        target.cx.document.note_unsaved();
        self.replay_in_place(target, text.into())
    }

    /// For a config that leaves the current branch's play as it is.
    fn replay_in_place(&mut self, target: &mut ConfigTarget<'_>, text: Arc<str>) -> CommandResult {
        let run = &target.cx.document.run;
        let recipe = Recipe {
            log: run.branch().log.clone(),
            pilot_again: false,
            is_dropped: false,
            steps: 0,
        };
        (self.wanted, self.seen_in_branch) = (text.clone(), None);
        let plan = Plan { rebuilds: Some(run.current), ..Plan::default() };
        target.resimulation.start_recipe(target.cx, plan, recipe, text)
    }

    /// A bad file does not fail the command. Its error shows until the file is fixed.
    fn take_file(
        &mut self,
        target: &mut ConfigTarget<'_>,
        text: Result<String, FileError>,
    ) -> CommandResult {
        if target.cx.link.takes_config {
            // Only the game can check it, and answers later.
            self.set_file_error(target.cx, text.as_ref().err().cloned());
            let Ok(text) = text else { return Ok(()) };
            self.saved = text.as_str().into();
            return target.cx.link.send_config(text);
        }
        let (host, path) = (&target.cx.sources.game()?.host, self.path().unwrap_or(Path::new("")));
        let parse =
            |text: String| host.parse_config(&text).map_err(|error| FileError::new(path, error));
        let parsed = text.and_then(parse);
        self.set_file_error(target.cx, parsed.as_ref().err().cloned());
        let Ok(config) = parsed else { return Ok(()) };
        self.saved = config.text.clone();
        target.cx.notices.clear(Topic::Config);
        self.take_config(target, config, None)
    }

    fn set_file_error(&mut self, cx: &mut SessionContext, error: Option<FileError>) {
        match &error {
            Some(error) => cx
                .notices
                .raise(Topic::ConfigFile, format!("{error}\nThe last good config stays in force.")),
            None => cx.notices.clear(Topic::ConfigFile),
        }
        self.file_error = error;
    }

    fn edit(
        &mut self,
        target: &mut ConfigTarget<'_>,
        text: &str,
        series: Option<Series>,
    ) -> CommandResult {
        let config = target.cx.sources.game()?.host.parse_config(text)?;
        match series {
            // Restarting at each move of the mouse would show no result until it stopped.
            Some(series) if target.resimulation.is_running() => {
                self.queued = Some((config, series))
            }
            _ => self.take_config(target, config, series)?,
        }
        Ok(())
    }

    fn take_config(
        &mut self,
        target: &mut ConfigTarget<'_>,
        config: Config,
        series: Option<Series>,
    ) -> CommandResult {
        self.queued = None;
        if config::changed_fields(&self.wanted, &config.text).is_empty() {
            self.wanted = config.text;
            return Ok(());
        }
        let cx = &mut *target.cx;
        if cx.document.branch().log.is_empty() && !cx.document.run.current().is_dropped() {
            if cx.is_external() {
                return self.replay_in_place(target, config.text);
            }
            *cx.document.run.branch_mut() = cx.game()?.begin(config.text)?;
            return Ok(());
        }
        if self.applies_from_this_step(target.transport) && can_reconfigure(cx, &config)? {
            apply_from_cursor(cx, target.transport, config.text)
        } else {
            self.replay_from_start(target, config.text, series)
        }
    }

    fn replay_from_start(
        &mut self,
        target: &mut ConfigTarget<'_>,
        text: Arc<str>,
        series: Option<Series>,
    ) -> CommandResult {
        let ConfigTarget { cx, transport, resimulation } = target;
        let keeps_ghost = is_try_beside_ghost(&cx.document);
        let before = match &cx.document.chosen_ghost {
            Some(ghost) if keeps_ghost || resimulation.continues(series) => &ghost.branch,
            _ => cx.document.branch(),
        };
        let name = cx.describe_change(before.lanes.config(), &text);
        cx.notices.say(replaying(&name));
        self.replayed_change = Some(name.clone());
        (self.wanted, self.seen_in_branch) = (text.clone(), None);
        let (pilot_again, current) = (self.pilot_drives_again, cx.document.run.current());
        let recipe = Recipe {
            log: current.log_to_replay(pilot_again).clone(),
            pilot_again,
            is_dropped: false,
            steps: 0,
        };
        let plan = Plan { name, series, keeps_ghost, ..Plan::default() };
        resimulation.start_recipe(cx, plan, recipe, text)?;
        resimulation.poll(&mut cx.document, transport, SAME_FRAME_WAIT)
    }
}

/// What a change is marked against, while no file is watched.
pub(super) fn first_config(run: &Run) -> Arc<str> {
    run.branches[0].branch.lanes.configs[0].clone()
}

fn replaying(change: &str) -> String {
    format!("{change}: replaying from the start…")
}

/// Whether the current branch is only a try of another config, and the ghost a run from before it.
fn is_try_beside_ghost(document: &Document) -> bool {
    let (run, Some(ghost)) = (&document.run, &document.chosen_ghost) else { return false };
    let (own, other) = (document.lanes(), &ghost.branch.lanes);
    // A run that was opened again has no recipes.
    let is_try = run.current().recipe.is_some()
        || (own.configs[0] != other.configs[0] && own.frame_count() == other.frame_count());
    is_try && run.branches[..run.current].iter().any(|it| it.name == ghost.name)
}

fn can_reconfigure(cx: &mut SessionContext, config: &Config) -> CommandResult<bool> {
    if cx.is_external() {
        let (game, changes) =
            (cx.sources.game()?, cx.config_changes(cx.document.lanes().config(), &config.text));
        let is_changed = |path: &String| changes.iter().any(|change| change.0 == *path);
        let restarts = game
            .host
            .settings(&config.text)?
            .iter()
            .any(|it| it.needs_restart && is_changed(&it.path));
        return Ok(game.abilities().reconfigure && !restarts);
    }
    cx.must_not_be_seeking()?;
    let (branch, exec) = (cx.document.branch(), cx.document.cursor.exec);
    let state =
        cx.sources.simulator(branch, exec)?.state_at(&branch.lanes, exec, &Progress::default())?;
    // A config that makes the game panic still enters the branch, so that the panic can be repeated.
    Ok(state.try_clone().and_then(|mut copy| copy.reconfigure(config)).unwrap_or(true))
}

fn apply_from_cursor(
    cx: &mut SessionContext,
    transport: &mut Transport,
    text: Arc<str>,
) -> CommandResult {
    transport.end_branch_at_cursor(cx)?;
    let change = cx.describe_change(cx.document.lanes().config(), &text);
    if let Some(text) = cx.external.playing.send_config(text) {
        cx.document.run.branch_mut().push(Entry::Config(text))?;
        cx.document.note_played();
    }
    cx.notices.say(format!("{change}, from step {} on.", grouped(cx.document.step() + 1)));
    Ok(())
}

impl SessionContext {
    /// The path, old value and new value of each change. An external game's config holds only what
    /// the person changed, so its source gives the other side.
    pub fn config_changes(&self, old: &str, new: &str) -> Vec<(String, String, String)> {
        let game = self.sources.game().ok().filter(|_| self.is_external() && old != new);
        let settings = |text| game?.host.settings(text).ok();
        let Some((before, after)) = settings(old).zip(settings(new)) else {
            return config::changed_fields(old, new);
        };
        let pairs = before.into_iter().zip(after);
        let changed = pairs.filter(|(old, new)| {
            old.value != new.value && !config::changed_fields(&old.value, &new.value).is_empty()
        });
        changed.map(|(old, new)| (new.path, old.value, new.value)).collect()
    }

    /// What would write `config` to an external game's source.
    pub fn source_edits(&self, config: &str) -> Option<Vec<SourceEdit>> {
        self.external.game.as_ref()?.source_edits(config).ok()
    }

    /// `jump.height 3 → 3.5`, for the first few fields that differ.
    pub fn describe_change(&self, old: &str, new: &str) -> String {
        const MAX_NAMED: usize = 2;
        let changes = self.config_changes(old, new);
        let named = changes.iter().take(MAX_NAMED).map(|(path, old, new)| {
            let [old, new] = [old, new].map(|it| if it.is_empty() { "default" } else { it });
            format!("{path} {old} → {new}")
        });
        let named = named.collect::<Vec<_>>().join(", ");
        match changes.len() {
            0 => "The same config".into(),
            1..=MAX_NAMED => named,
            count => format!("{named} and {} more", count - MAX_NAMED),
        }
    }

    fn set_in_config(&self, text: &str, path: &str, value: &str) -> Result<String, RonError> {
        match self.sources.game() {
            Ok(game) => game.host.set_in_config(text, path, value),
            Err(_) => config::set(text, path, value),
        }
    }
}
