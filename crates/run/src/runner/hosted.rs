//! The runner of any [`Host`](crate::host::Host). A snapshot is a clone, and a report reads the
//! state only when it is asked to.

use std::{any::Any, sync::Arc};

use tickscope_engine::{Digest, TickInput};
use tickscope_format::{
    config::RonError,
    entry::{Entry, StateChange},
    exec::Exec,
    game::{Fault, GameInfo, ReadableState, TimerVisit},
    picture::Picture,
    tree::{Member, Path, Pattern, Value},
};

use super::{
    Abilities, Flow, Item, LinesRun, LinesWanted, Origin, Prefix, Reads, Report, Runner, Snapshot,
    Trial,
};
use crate::{
    branch::Branch,
    config::Setting,
    host::{Config, State},
    job::Progress,
    lanes::Lanes,
    replay::{Halt, Replayer, WalkVisit},
};

/// A run that is played once looks back only for its own rewinds.
const OWN_CACHE_BYTES: usize = 16 << 20;

/// Its methods work on clones of the replayer, which share its keyframes.
impl Runner for Replayer {
    fn info(&self) -> &Arc<GameInfo> {
        &self.host.info
    }

    fn declared(&self) -> &GameInfo {
        &self.host.declared
    }

    fn abilities(&self) -> Abilities {
        self.host.abilities(self.seed())
    }

    fn built_in_config(&self) -> Arc<str> {
        self.host.built_in_config.into()
    }

    fn check_config(&self, text: &str) -> Result<(), RonError> {
        self.host.parse_config(text).map(drop)
    }

    fn settings(&self, config: &str) -> Result<Vec<Setting>, RonError> {
        self.host.settings(config)
    }

    fn set_in_config(&self, config: &str, path: &str, value: &str) -> Result<String, RonError> {
        self.host.set_in_config(config, path, value)
    }

    fn with_own_cache(&self) -> Box<dyn Runner> {
        Box::new(self.with_own_keyframes(OWN_CACHE_BYTES))
    }

    fn play(
        &self,
        Trial { prefix, script, reads }: Trial<'_>,
        progress: &Progress,
        visit: &mut dyn FnMut(&Report<'_>) -> Flow,
    ) -> Result<(), Halt> {
        let mut game = RunningGame::after(self, prefix, progress)?;
        game.state.set_drawn(reads.pictures);
        game.state.begin_trials(progress)?;
        for item in script {
            progress.check()?;
            let events = game.play(self, &item)?;
            let (input, reads) = match &item {
                Item::Step(input) => (Some(&**input), reads),
                Item::Look { is_whole } => (None, if *is_whole { Reads::STATE } else { reads }),
                Item::Config(_) | Item::Change(_) => continue,
            };
            let report = Report {
                step: game.step,
                input,
                events: &events,
                has_quit: game.state.0.has_quit(),
                state: &Limited { state: &*game.state, reads },
                snapshot: &|| Ok(Some(Arc::new(game.try_clone()?))),
            };
            if visit(&report).map_err(Halt::at(game.step))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn settings_read(
        &self,
        trial: Trial<'_>,
        progress: &Progress,
    ) -> Result<Option<Vec<String>>, Halt> {
        if !self.host.info.is_external() {
            return Ok(None);
        }
        let before = RunningGame::after(self, trial.prefix, progress)?;
        let mut after =
            RunningGame::after(self, &trial.prefix.then(trial.script.collect(), None), progress)?;
        after.state.set_drawn(false);
        after.state.0.settings_read_since(&*before.state.0, progress)
    }

    fn lines(
        &self,
        prefix: &Prefix<'_>,
        step: &TickInput,
        wanted: LinesWanted<'_>,
        progress: &Progress,
    ) -> Result<Option<LinesRun>, Halt> {
        let mut game = RunningGame::after(self, prefix, progress)?;
        game.state.set_drawn(false);
        game.state.begin_trials(progress)?;
        game.state.0.lines_of_step(step, wanted, progress)
    }

    /// This leaves keyframes, so that the branch is quick to seek in.
    fn walk(
        &self,
        lanes: &Lanes,
        execs: &mut dyn ExactSizeIterator<Item = Exec>,
        reads: Reads<'_>,
        progress: &Progress,
        visit: &mut WalkVisit<'_>,
    ) -> Result<(), Halt> {
        let mut own = self.clone();
        own.draws = reads.pictures;
        Replayer::walk(&mut own, lanes, execs, progress, &mut |exec, state, events| {
            visit(exec, &Limited { state: &**state, reads }, events)
        })
    }

    fn play_log(
        &self,
        branch: Branch,
        entries: &mut dyn Iterator<Item = Entry>,
        count: usize,
        pilot_again: bool,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        Replayer::play_log(&mut self.clone(), branch, entries, count, pilot_again, progress)
    }
}

struct RunningGame {
    state: State,
    config: Config,
    step: u64,
}

impl Snapshot for RunningGame {
    fn bytes(&self) -> Result<usize, Fault> {
        self.state.estimated_bytes()
    }
}

impl RunningGame {
    fn after(replayer: &Replayer, prefix: &Prefix<'_>, progress: &Progress) -> Result<Self, Halt> {
        let halt = Halt::at(prefix.step);
        let snapshot = prefix.snapshot.as_deref().and_then(|it| (it as &dyn Any).downcast_ref());
        if let Some(game) = snapshot {
            return Self::try_clone(game).map_err(halt);
        }
        let mut own = replayer.clone();
        let mut game = match prefix.origin {
            Origin::Start(ref text) => {
                let config = own.parsed(text).map_err(halt)?;
                Self { state: own.host.start(&config, own.seed()).map_err(halt)?, config, step: 0 }
            }
            Origin::Recorded(lanes, exec) => {
                let row = lanes.exec(exec);
                let state = own.state_at(lanes, exec, progress)?.try_clone().map_err(halt)?;
                let config = own.parsed(&lanes.configs[row.config as usize]).map_err(halt)?;
                Self { state, config, step: row.step.into() }
            }
        };
        for item in prefix.items() {
            progress.check()?;
            if let Item::Step(input) = item {
                game.step += 1;
                game.state.skip(input).map_err(Halt::at(game.step))?;
            } else {
                game.play(replayer, item)?;
            }
        }
        Ok(game)
    }

    fn try_clone(&self) -> Result<Self, Fault> {
        Ok(Self { state: self.state.try_clone()?, config: self.config.clone(), step: self.step })
    }

    /// Returns the events. A config or a change that fails is a fault of the step that follows it.
    fn play(&mut self, replayer: &Replayer, item: &Item) -> Result<Vec<Arc<str>>, Halt> {
        let halt = Halt::at(self.step + 1);
        match item {
            Item::Step(input) => {
                self.step += 1;
                return self.state.step(input).map_err(halt);
            }
            Item::Config(text) => {
                self.config = replayer.clone().parsed(text).map_err(halt)?;
                self.state.reconfigure(&self.config).map_err(halt)?;
            }
            Item::Change(change) => {
                let changed = match &**change {
                    StateChange::Set { path, value } => {
                        replayer.host.set_value(&self.state, path, value, &self.config)
                    }
                    other => replayer.clone().change_state(&self.state, other, &self.config.text),
                };
                self.state = changed.map_err(halt)?;
            }
            Item::Look { .. } => {}
        }
        Ok(Vec::new())
    }
}

/// Anything could be read here. But an experiment that reads more than it asked for would fail on a
/// game in another process, so that is a bug everywhere.
struct Limited<'a> {
    state: &'a dyn ReadableState,
    reads: Reads<'a>,
}

impl Limited<'_> {
    #[track_caller]
    fn asked(&self, was_asked_for: bool) -> &dyn ReadableState {
        assert!(was_asked_for, "a trial read more than it asked for");
        self.state
    }
}

impl ReadableState for Limited<'_> {
    fn digest(&self) -> Result<Digest, Fault> {
        self.asked(self.reads.hash).digest()
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        self.asked(self.reads.channels).sample(values)
    }

    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault> {
        self.asked(self.reads.tree).for_each_timer(visit)
    }

    fn has_too_many_fields(&self) -> Result<bool, Fault> {
        self.asked(self.reads.tree).has_too_many_fields()
    }

    fn tree(&self) -> Result<Value, Fault> {
        self.asked(self.reads.tree).tree()
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        self.asked(self.reads.tree || !self.reads.paths.is_empty()).value_at(path)
    }

    fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, Fault> {
        self.asked(self.reads.tree || !self.reads.paths.is_empty()).members_at(pattern)
    }

    fn shared_tree(&self) -> Result<Arc<Value>, Fault> {
        self.asked(self.reads.tree).shared_tree()
    }

    fn printed(&self) -> Result<Vec<Arc<str>>, Fault> {
        self.state.printed()
    }

    fn picture(&self, max_width: u32) -> Result<Option<Picture>, Fault> {
        self.asked(self.reads.pictures).picture(max_width)
    }
}
