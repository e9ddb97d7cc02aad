//! A game that runs in processes of its own, as a [`Host`].

use std::{any::Any, collections::BTreeSet, path::PathBuf, sync::Arc};

use tickscope_engine::NANOS_PER_SECOND;
use tickscope_format::{
    config::{self, RonError},
    files::error::FileError,
    game::{ExternalInfo, Fault, GameInfo, MAX_NAME_BYTES, Saves, fault},
    tree::{Path, Pattern, Value},
};
use tickscope_record::encoding::one_line;
use tickscope_run::{
    config::Setting,
    host::{Config, GameFactory, Host, State},
    runner::Abilities,
};

use crate::{
    command::GameCommand,
    config::{ChangedValues, Constants},
    ignored,
    inputs::{add_inputs, is_word},
    pool::Pool,
    position::{Position, Start},
    source_edit::{self, SourceEdit},
    state::{ExternalState, Workers},
    worker::{Launcher, Mode, Worker},
};

/// How many steps are played to learn a game's rate. The first few may be part of its start.
const STEPS_FOR_RATE: usize = 5;
const DEFAULT_RATE: u32 = 60;
const MAX_RATE: f64 = 1000.0;
const MAX_INPUTS: usize = 512;

/// A game as its code was when it was opened. A clone is the same game.
#[derive(Clone)]
pub struct ExternalGame(pub(crate) Arc<Description>);

pub(crate) struct Description {
    pub launcher: Arc<Launcher>,
    /// Its saves and ignored fields are those of no run.
    info: GameInfo,
    constants: Constants,
    abilities: BTreeSet<String>,
    sources: Vec<PathBuf>,
}

impl Description {
    pub fn can(&self, ability: &str) -> bool {
        self.abilities.contains(ability)
    }
}

impl ExternalGame {
    /// Starts it once, unseen, to hear what it is. The fault is in the game's own words.
    pub fn open(command: GameCommand) -> Result<Self, Fault> {
        let launcher = Arc::new(Launcher::new(command)?);
        let (command, saves) = (&launcher.command, launcher.folder_for(&Saves::default())?);
        let start = Start { seed: 0, config: String::new() };
        let mut worker = launcher.start(&start, &saves.into(), Mode::Undrawn)?;
        let first = worker.last_answer.clone();

        let name = one_line(first.text("name").unwrap_or(&command.default_name()));
        let rate = first.get("rate").and_then(Value::number).or_else(|| measured_rate(&mut worker));
        let rate = rate.filter(|it| (1.0..=MAX_RATE).contains(it)).map(|it| it.round() as u32);
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let mut info = GameInfo::bare(name, rate.unwrap_or(DEFAULT_RATE));
        let inputs_read = Vec::from_iter(first.texts("inputs").take(MAX_INPUTS).map(String::from));
        add_inputs(&mut info, &inputs_read);
        let (arguments, screen) = (command.arguments.clone(), first.size("screen"));
        let ignored = command.ignored().map_err(fault)?;
        let saves = Saves::default();
        info.mark_external(ExternalInfo { arguments, inputs_read, screen, ignored, saves });

        let constants = first.get("config").into_iter().flat_map(Value::children);
        let constants = constants.map(|(name, value)| (name.text().into_owned(), value.clone()));
        let is_constant = |(name, value): &(String, Value)| {
            is_word(name)
                && !matches!(value, Value::Text(_))
                && value.number().is_some_and(f64::is_finite)
        };
        let sources = first.texts("sources").map(|path| command.folder().join(path));
        let sources = sources.chain(launcher.built.iter().flat_map(|it| it.sources.clone()));
        let sources = BTreeSet::from_iter(sources.chain([command.path.clone()]));
        Ok(Self(Arc::new(Description {
            info,
            constants: Constants {
                values: constants.filter(is_constant).collect(),
                fixed: first.texts("fixed").map(String::from).collect(),
            },
            abilities: first.texts("abilities").map(String::from).collect(),
            sources: sources.into_iter().filter(|path| path.is_file()).collect(),
            launcher: launcher.clone(),
        })))
    }

    /// For a new run. It also stands for the game among the hosts that may open a recording.
    pub fn host(&self) -> Host {
        self.host_of(self.new_info(), Mode::Unseen)
    }

    /// With absolute paths.
    pub fn command(&self) -> &GameCommand {
        &self.0.launcher.command
    }

    pub fn sources(&self) -> &[PathBuf] {
        &self.0.sources
    }

    /// The edits of its source that would make `config` needless. It writes nothing.
    pub fn source_edits(&self, config: &str) -> Result<Vec<SourceEdit>, RonError> {
        let constants = &self.0.constants;
        Ok(source_edit::plan(constants, constants.changes_in(config)?, &self.0.sources))
    }

    /// Whether it answers this optional request.
    pub fn can(&self, ability: &str) -> bool {
        self.0.can(ability)
    }

    /// The fields that the person ignored in this game when it was opened.
    pub fn ignored(&self) -> &[Pattern] {
        self.0.info.external.as_ref().map_or(&[], |external| &external.ignored)
    }

    /// Replaces that list, for whenever the game is opened again.
    pub fn remember_ignored(&self, fields: &[Pattern]) -> Result<(), FileError> {
        ignored::remember_for(&self.command().path, fields)
    }

    pub(crate) fn new_info(&self) -> Arc<GameInfo> {
        let mut info = self.0.info.clone();
        info.external.iter_mut().for_each(|external| external.saves = Saves::default());
        info.into()
    }

    pub(crate) fn host_of(&self, info: Arc<GameInfo>, mode: Mode) -> Host {
        Host::new(info.clone(), ExternalFactory::new(&self.0, info, mode, true))
    }
}

/// `None` if it does not say how long its steps are. A step that fails is for a run to report.
fn measured_rate(worker: &mut Worker) -> Option<f64> {
    let lengths = (0..STEPS_FOR_RATE).map_while(|_| {
        worker.play(&["step"]).ok()?;
        worker.last_answer.get("ns")?.number()
    });
    let mut lengths = Vec::from_iter(lengths.filter(|&ns| ns > 0.0));
    lengths.sort_by(f64::total_cmp);
    lengths.get(lengths.len() / 2).map(|ns| NANOS_PER_SECOND as f64 / ns)
}

struct ExternalFactory(Arc<Workers>);

impl ExternalFactory {
    fn new(game: &Arc<Description>, info: Arc<GameInfo>, mode: Mode, is_read: bool) -> Arc<Self> {
        let saves = info.external.as_ref().map(|it| it.saves.clone()).unwrap_or_default();
        let can_fork = cfg!(unix) && mode == Mode::Unseen && game.can("fork");
        let pool = Pool::new(game.launcher.clone(), saves, mode, can_fork);
        let undrawn =
            (mode == Mode::Unseen && game.can("undrawn")).then(|| pool.in_mode(Mode::Undrawn));
        Arc::new(Self(Workers { game: game.clone(), info, pool, undrawn, is_read }.into()))
    }
}

pub(crate) fn external(state: &State) -> &ExternalState {
    (&*state.0 as &dyn Any).downcast_ref().expect("a state is only given to its own game")
}

impl GameFactory for ExternalFactory {
    fn abilities(&self) -> Abilities {
        let Workers { game, pool, .. } = &*self.0;
        let (set_value, snapshots) = (game.can("set"), pool.can_fork);
        Abilities {
            set_value,
            snapshots,
            is_slow: true,
            lines: game.can("lines"),
            systems: game.can("systems"),
            ..Abilities::default()
        }
    }

    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError> {
        Ok(Arc::new(self.0.game.constants.parse(text)?))
    }

    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        self.0.game.constants.settings(text)
    }

    fn path_as_written(&self, _: &str, path: &str) -> String {
        path.into()
    }

    fn start(&self, config: &Config, seed: u64) -> State {
        let ChangedValues(config) = config.parsed();
        let position = Position::at(Start { seed, config: config.clone() });
        State(Box::new(ExternalState::new(self.0.clone(), position)))
    }

    fn restore(&self, _: &Value, _: &Config) -> Result<State, Fault> {
        Err(fault("an external game cannot start from a saved state"))
    }

    fn set_value(&self, of: &State, path: &Path, text: &str, _: &Config) -> Result<State, Fault> {
        if !self.0.game.can("set") {
            return Err(fault("this game's values cannot be set"));
        }
        let value = match text.trim() {
            "None" => Ok(serde_json::Value::Null),
            _ => config::parse(text),
        };
        let value = value.ok().filter(|it| !it.is_array() && !it.is_object());
        let value = value
            .ok_or_else(|| fault("expected a number, true, false, None or a text in quotes"))?;
        Ok(State(Box::new(external(of).with_value(path, value))))
    }

    fn matching(&self, recorded: &Arc<GameInfo>, _: &GameInfo) -> Arc<dyn GameFactory> {
        Self::new(&self.0.game, recorded.clone(), Mode::Unseen, self.0.is_read)
    }

    fn unread(&self) -> Option<Arc<dyn GameFactory>> {
        Some(Self::new(&self.0.game, self.0.info.clone(), Mode::Unseen, false))
    }
}
