//! The least that a runner can be, as for a game in another process. It starts the game anew for
//! every trial, cannot set values or change the config, and plays a batch before it reports any of it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use tickscope_engine::{Digest, TickInput};
use tickscope_format::{
    config::RonError,
    exec::Exec,
    game::{Fault, GameInfo, ReadableState, TimerVisit},
    tree::{Path, Pattern, Timer, Value},
};
use tickscope_run::{
    config::Setting,
    host::{Host, State},
    job::Progress,
    replay::Halt,
    runner::{Abilities, Flow, Item, Origin, Prefix, Reads, Report, Runner, Trial},
};

const BATCH: usize = 32;

#[derive(Clone)]
pub struct Restarting {
    host: Host,
    pub steps_played: Arc<AtomicU64>,
}

impl Restarting {
    pub fn new(host: Host) -> Self {
        Self { host, steps_played: Arc::default() }
    }

    fn start(&self, config: &str) -> Result<State, Fault> {
        self.host.start(&self.host.parse_config(config).map_err(|it| Fault(it.to_string()))?, 0)
    }

    fn play_item(
        &self,
        state: &mut State,
        step: &mut u64,
        item: &Item,
    ) -> Result<Vec<Arc<str>>, Halt> {
        match item {
            Item::Step(input) => {
                *step += 1;
                self.steps_played.fetch_add(1, Ordering::Relaxed);
                state.step(input).map_err(Halt::at(*step))
            }
            Item::Look { .. } => Ok(Vec::new()),
            Item::Config(_) | Item::Change(_) => panic!("it said that it cannot play {item:?}"),
        }
    }
}

/// The first config, and all that follows it.
fn from_step_0(prefix: &Prefix<'_>) -> (Arc<str>, Vec<Item>) {
    let (config, recorded) = match prefix.origin {
        Origin::Start(ref config) => (config, Vec::new()),
        Origin::Recorded(lanes, last) => {
            let execs = std::iter::successors(Some(last), |&exec| Some(lanes.exec(exec).parent));
            let line = Vec::from_iter(execs.take_while(|&exec| exec != Exec::START));
            let items = |exec| Item::before(lanes, exec).chain([Item::step_of(lanes, exec)]);
            (&lanes.configs[0], line.into_iter().rev().flat_map(items).collect())
        }
    };
    (config.clone(), recorded.into_iter().chain(prefix.items().cloned()).collect())
}

impl Runner for Restarting {
    fn info(&self) -> &Arc<GameInfo> {
        &self.host.info
    }

    fn declared(&self) -> &GameInfo {
        &self.host.declared
    }

    fn abilities(&self) -> Abilities {
        Abilities::default()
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
        Box::new(self.clone())
    }

    fn play(
        &self,
        Trial { prefix, script, reads }: Trial<'_>,
        progress: &Progress,
        visit: &mut dyn FnMut(&Report<'_>) -> Flow,
    ) -> Result<(), Halt> {
        let (config, earlier) = from_step_0(prefix);
        let (mut state, mut step) = (self.start(&config).map_err(Halt::at(0_u64))?, 0);
        for item in &earlier {
            self.play_item(&mut state, &mut step, item)?;
        }
        assert_eq!(step, prefix.step);
        loop {
            progress.check()?;
            let mut batch = Vec::new();
            let played = (&mut *script).take(BATCH).try_for_each(|item| {
                let events = self.play_item(&mut state, &mut step, &item)?;
                let reads =
                    if item == (Item::Look { is_whole: true }) { Reads::ALL } else { reads };
                let input = if let Item::Step(input) = item { Some(input) } else { None };
                batch.push(Sent::of(&*state, step, input, events, reads).map_err(Halt::at(step))?);
                Ok(())
            });
            for sent @ Sent { step, input, events, .. } in &batch {
                let (input, snapshot) = (input.as_deref(), &|| Ok(None));
                let report =
                    Report { step: *step, input, events, has_quit: false, state: sent, snapshot };
                if visit(&report).map_err(Halt::at(*step))?.is_break() {
                    return Ok(());
                }
            }
            if batch.len() < BATCH {
                return played;
            }
        }
    }
}

/// Only what the trial asked for. Reading anything else fails the test.
#[derive(Default)]
struct Sent {
    step: u64,
    input: Option<Arc<TickInput>>,
    events: Vec<Arc<str>>,
    digest: Option<Digest>,
    channels: Option<(Vec<f32>, u8)>,
    tree: Option<(Value, Vec<(String, Timer)>)>,
    paths: Vec<(Path, Option<Value>)>,
}

impl Sent {
    fn of(
        state: &dyn ReadableState,
        step: u64,
        input: Option<Arc<TickInput>>,
        events: Vec<Arc<str>>,
        reads: Reads<'_>,
    ) -> Result<Self, Fault> {
        let mut sent = Self { step, input, events, ..Self::default() };
        sent.digest = reads.hash.then(|| state.digest()).transpose()?;
        if reads.channels {
            let (values, flags) = sent.channels.insert(Default::default());
            *flags = state.sample(values)?;
        }
        if reads.tree {
            let (_, timers) = sent.tree.insert((state.tree()?, Vec::new()));
            state.for_each_timer(&mut |path, timer| {
                timers.push((path.into(), timer));
                std::ops::ControlFlow::Continue(())
            })?;
        }
        for path in reads.paths.iter().map(Pattern::fixed_start) {
            let value = state.value_at(&path)?;
            sent.paths.push((path, value));
        }
        Ok(sent)
    }
}

impl ReadableState for Sent {
    fn digest(&self) -> Result<Digest, Fault> {
        Ok(self.digest.unwrap())
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        let (sent, flags) = self.channels.as_ref().unwrap();
        values.clone_from(sent);
        Ok(*flags)
    }

    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault> {
        let (_, timers) = self.tree.as_ref().unwrap();
        _ = timers.iter().try_for_each(|(path, timer)| visit(path, *timer));
        Ok(())
    }

    fn tree(&self) -> Result<Value, Fault> {
        Ok(self.tree.as_ref().unwrap().0.clone())
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        if let Some((tree, _)) = &self.tree {
            return Ok(tree.at(path));
        }
        Ok(self.paths.iter().find(|(sent, _)| sent == path).unwrap().1.clone())
    }
}
