//! Runs the game over a branch's inputs. All simulation, live or not, goes through here.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tickscope_format::{
    entry::StateChange,
    exec::Exec,
    game::{Fault, ReadableState},
    limits::Limit,
    tree::Value,
};

use crate::{
    branch::Branch,
    host::{Config, Host, State},
    job::{Cancelled, Progress},
    keyframes::{Keyframes, SPACING},
    lanes::Lanes,
    rows::Lineage,
};

/// Enough that stepping backwards replays each step once, from one keyframe to the next.
const RECENT_STATES: usize = SPACING as usize + 2;

/// Why simulation stopped early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    #[error("cancelled")]
    Cancelled,
    #[error("step {step}: {fault}")]
    Fault { step: u64, fault: Fault },
    #[error(transparent)]
    Limit(#[from] Limit),
}

impl From<Cancelled> for Halt {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Halt {
    pub fn at(step: impl Into<u64>) -> impl Fn(Fault) -> Self + Copy {
        let step = step.into();
        move |fault| Self::Fault { step, fault }
    }
}

/// Sees each state that is computed, with the events of its step, and may end the walk.
pub type Visit<'a> = dyn FnMut(Exec, &State, Vec<Arc<str>>) -> Result<ControlFlow<()>, Fault> + 'a;

/// Sees each new state once its results are taken down.
pub(crate) type Watch<'a> = dyn FnMut(Exec, &State) + 'a;

pub const CONTINUE: Result<ControlFlow<()>, Fault> = Ok(ControlFlow::Continue(()));

/// As [`Visit`], for a state that can only be read.
pub type WalkVisit<'a> =
    dyn FnMut(Exec, &dyn ReadableState, Vec<Arc<str>>) -> Result<ControlFlow<()>, Fault> + 'a;

impl Branch {
    /// Gives `walk` the steps that have no results yet, and takes down what it visits.
    pub fn catch_up_by(
        &mut self,
        walk: impl FnOnce(
            &Lanes,
            &mut dyn ExactSizeIterator<Item = Exec>,
            &mut WalkVisit<'_>,
        ) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let Self { info, lanes, results, store, .. } = self;
        let mut execs = (results.len()..lanes.execs.len()).map(Exec::at);
        let mut result = walk(lanes, &mut execs, &mut |exec, state, events| {
            if let Some(store) = store {
                store.add(results, info, lanes.exec(exec).step, state)?;
            }
            results.observe(state, events).and(CONTINUE)
        });
        if let Err(Halt::Fault { step, fault }) = &mut result {
            self.end_at_fault(*step, fault);
        }
        result
    }
}

/// A clone shares its keyframes, so what a worker replays is quick to seek to afterwards.
#[derive(Clone)]
pub struct Replayer {
    pub host: Host,
    /// Whether its walks are asked for pictures.
    pub(crate) draws: bool,
    seed: u64,
    keyframes: Arc<Mutex<Keyframes>>,
    recent: VecDeque<(Lineage, Arc<State>)>,
    /// The config that was parsed last.
    config: Option<Config>,
}

impl Replayer {
    pub fn new(host: Host, seed: u64, budget_bytes: usize) -> Self {
        let keyframes = Arc::new(Mutex::new(Keyframes::new(budget_bytes)));
        Self { host, draws: true, seed, keyframes, recent: VecDeque::new(), config: None }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn keyframes(&self) -> MutexGuard<'_, Keyframes> {
        self.keyframes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state after `exec`. When it is cancelled, the next call goes on from where it got to.
    pub fn state_at(
        &mut self,
        lanes: &Lanes,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Arc<State>, Halt> {
        let mut missing = Vec::new();
        let mut ancestor = exec;
        loop {
            match self.cached(lanes, ancestor) {
                Some(state) if missing.is_empty() => return Ok(state),
                Some(_) => break,
                None => missing.push(ancestor),
            }
            if ancestor == lanes.last_load(ancestor) {
                break;
            }
            ancestor = lanes.exec(ancestor).parent;
        }
        self.run(lanes, missing.into_iter().rev(), progress, None)?;
        Ok(self.cached(lanes, exec).expect("a walk remembers its last state"))
    }

    /// As `state_at`, but `None` if that is not the recorded state, so that no other is shown as it.
    pub fn recorded_state(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Option<Arc<State>>, Halt> {
        let state = self.state_at(&branch.lanes, exec, progress)?;
        state.reach(progress)?;
        let hash = state.hash().map_err(Halt::at(branch.lanes.exec(exec).step))?;
        Ok((hash == branch.results.hash(exec)).then_some(state))
    }

    /// Runs each of `execs` in turn, whether or not its state is cached.
    pub fn walk(
        &mut self,
        lanes: &Lanes,
        execs: impl ExactSizeIterator<Item = Exec>,
        progress: &Progress,
        visit: &mut Visit<'_>,
    ) -> Result<(), Halt> {
        self.run(lanes, execs, progress, Some(visit))
    }

    /// With nobody to visit them, an external game puts off its steps until a state is read.
    fn run(
        &mut self,
        lanes: &Lanes,
        execs: impl ExactSizeIterator<Item = Exec>,
        progress: &Progress,
        mut visit: Option<&mut Visit<'_>>,
    ) -> Result<(), Halt> {
        let total = execs.len();
        let mut working: Option<(Exec, State)> = None;
        for (done, exec) in (1..).zip(execs) {
            let row = lanes.exec(exec);
            let halt = Halt::at(row.step);
            let (state, events) = if exec == Exec::START {
                let mut state = self.start(lanes).map_err(halt)?;
                state.set_drawn(self.draws);
                (state, Vec::new())
            } else {
                let mut state = match working.take() {
                    Some((last, state)) if last == row.parent => state,
                    // The load discards this state, and the real parent may not replay any more.
                    _ if exec == lanes.last_load(exec) => {
                        self.start_under(&lanes.configs[row.config as usize]).map_err(halt)?
                    }
                    _ => {
                        let parent = self.state_at(lanes, row.parent, progress)?;
                        let mut state = parent.try_clone().map_err(halt)?;
                        state.set_drawn(self.draws);
                        visit.as_ref().map_or(Ok(()), |_| state.reach(progress))?;
                        state
                    }
                };
                self.before_step(lanes, exec, &mut state).map_err(halt)?;
                let events = match visit {
                    Some(_) => state.step(row.input),
                    None => state.skip(row.input).map(|()| Vec::new()),
                };
                (state, events.map_err(halt)?)
            };
            let flow = visit.as_mut().map_or(CONTINUE, |visit| visit(exec, &state, events));
            if flow.map_err(halt)?.is_break() || done == total {
                return self.remember(lanes, exec, state).map_err(halt);
            }
            if progress.report(done, total).is_err() {
                self.remember(lanes, exec, state).map_err(halt)?;
                return Err(Halt::Cancelled);
            }
            if total - done < RECENT_STATES || row.step.is_multiple_of(SPACING) {
                self.remember(lanes, exec, state.try_clone().map_err(halt)?).map_err(halt)?;
            }
            working = Some((exec, state));
        }
        Ok(())
    }

    /// Runs the steps that have no results yet. After a fault, the branch ends at the last good one.
    pub fn catch_up(&mut self, branch: &mut Branch, progress: &Progress) -> Result<(), Halt> {
        self.catch_up_watched(branch, progress, &mut |_, _| {})
    }

    pub(crate) fn catch_up_watched(
        &mut self,
        branch: &mut Branch,
        progress: &Progress,
        watch: &mut Watch<'_>,
    ) -> Result<(), Halt> {
        branch.catch_up_by(|lanes, execs, visit| {
            self.walk(lanes, execs, progress, &mut |exec, state, sent| {
                visit(exec, &**state, sent).inspect(|_| watch(exec, state))
            })
        })
    }

    /// A branch at step 0.
    pub fn begin(&mut self, config: Arc<str>) -> Result<Branch, Halt> {
        let mut branch = Branch::new(self.host.info.clone(), config);
        branch.store.take_if(|_| !self.host.is_read);
        self.catch_up(&mut branch, &Progress::default())?;
        Ok(branch)
    }

    /// Stores the tree of the last state, so that a recording can name fields however late a replay
    /// parts from it. A state that is no longer to be had is left out.
    pub fn store_last_tree(&mut self, branch: &mut Branch, progress: &Progress) {
        let results = &branch.results;
        let last = Exec::at(results.len() - 1);
        if !branch.info.is_external()
            && results.trees_before(last.index()) == results.trees.len()
            && let Ok(Some(state)) = self.recorded_state(branch, last, progress)
        {
            _ = branch.results.add_tree(last, &**state);
        }
    }

    /// Builds step 0 anew, whatever is cached.
    pub fn start(&mut self, lanes: &Lanes) -> Result<State, Fault> {
        let mut state = self.start_under(&lanes.configs[0])?;
        self.apply_changes(lanes, Exec::START, &mut state).map(|()| state)
    }

    /// Runs `exec` on `state`, which is its parent's. Nothing is cached.
    pub fn step(
        &mut self,
        lanes: &Lanes,
        exec: Exec,
        state: &mut State,
    ) -> Result<Vec<Arc<str>>, Fault> {
        self.before_step(lanes, exec, state)?;
        state.step(lanes.exec(exec).input)
    }

    /// Applies the config and the changes of state that the log has just before `exec`.
    fn before_step(&mut self, lanes: &Lanes, exec: Exec, state: &mut State) -> Result<(), Fault> {
        let row = lanes.exec(exec);
        if row.config != lanes.exec(row.parent).config {
            state.reconfigure(&self.parsed(&lanes.configs[row.config as usize])?)?;
        }
        self.apply_changes(lanes, exec, state)
    }

    /// The same game, with empty caches that it shares with no other.
    pub fn with_own_keyframes(&self, budget_bytes: usize) -> Self {
        Self::new(self.host.clone(), self.seed, budget_bytes)
    }

    /// Whether the state after `exec` can be reached by running at most `steps`.
    pub fn has_state_within(&self, lanes: &Lanes, exec: Exec, steps: u32) -> bool {
        let ancestors = std::iter::successors(Some(exec), |&it| Some(lanes.exec(it).parent));
        let is_at_hand = |it: Exec| it == lanes.last_load(it) || self.cached(lanes, it).is_some();
        ancestors.take(steps as usize + 1).any(is_at_hand)
    }

    /// Takes `tree` as the state after `exec`, so that later steps are replayed from there.
    pub fn continue_from(&mut self, lanes: &Lanes, exec: Exec, tree: Value) -> Result<(), Fault> {
        let state = self.restore(tree, &lanes.configs[lanes.exec(exec).config as usize])?;
        self.remember(lanes, exec, state)
    }

    /// Rebuilds a state from a tree, which an older build may have made.
    pub fn restore(&mut self, mut tree: Value, config: &Arc<str>) -> Result<State, Fault> {
        let config = self.parsed(config)?;
        self.host.restore(&tree, &config).or_else(|_| {
            tree.add_missing_fields(&self.host.start(&config, self.seed)?.tree()?);
            self.host.restore(&tree, &config)
        })
    }

    /// Checks that the game would accept `change` at the end of a branch.
    pub fn try_change(
        &mut self,
        lanes: &Lanes,
        change: &StateChange,
        progress: &Progress,
    ) -> Result<(), Halt> {
        let mut state = self.state_at(lanes, lanes.tip(), progress)?;
        for change in lanes.changes_before(Exec::at(lanes.execs.len())).chain([change]) {
            state = self
                .change_state(&state, change, lanes.config())
                .map_err(Halt::at(lanes.steps()))?
                .into();
        }
        state.reach(progress)
    }

    pub fn change_state(
        &mut self,
        state: &State,
        change: &StateChange,
        config: &Arc<str>,
    ) -> Result<State, Fault> {
        match change {
            StateChange::Set { path, value } => {
                let config = self.parsed(config)?;
                self.host.set_value(state, path, value, &config)
            }
            StateChange::Input(words) => state.with_input(words),
            StateChange::Load(bytes) => {
                let tree = Value::from_bytes(bytes).ok_or_else(|| Fault("it is damaged".into()));
                let loaded = tree.and_then(|tree| self.restore(tree, config));
                loaded.map_err(|fault| Fault(format!("the saved state cannot be loaded: {fault}")))
            }
        }
    }

    fn apply_changes(&mut self, lanes: &Lanes, exec: Exec, state: &mut State) -> Result<(), Fault> {
        for change in lanes.changes_before(exec) {
            *state =
                self.change_state(state, change, &lanes.configs[lanes.exec(exec).config as usize])?;
        }
        Ok(())
    }

    fn start_under(&mut self, config: &Arc<str>) -> Result<State, Fault> {
        let config = self.parsed(config)?;
        self.host.start(&config, self.seed)
    }

    pub fn parsed(&mut self, text: &Arc<str>) -> Result<Config, Fault> {
        let config = match self.config.take().filter(|config| config.text == *text) {
            Some(config) => config,
            None => self.host.parse_config(text).map_err(|error| {
                Fault(format!("this build of the game refuses the run's config: {error}"))
            })?,
        };
        Ok(self.config.insert(config).clone())
    }

    pub(crate) fn cached(&self, lanes: &Lanes, exec: Exec) -> Option<Arc<State>> {
        let row = lanes.exec(exec);
        match self.recent.iter().rev().find(|(lineage, _)| *lineage == row.lineage) {
            Some((_, state)) => Some(state.clone()),
            None if row.step.is_multiple_of(SPACING) => self.keyframes().get(row.lineage),
            None => None,
        }
    }

    fn remember(&mut self, lanes: &Lanes, exec: Exec, mut state: State) -> Result<(), Fault> {
        state.set_drawn(true);
        let (row, state) = (lanes.exec(exec), Arc::new(state));
        // The first state that was seen stays: for a game that is not deterministic, it is the one
        // that the results came from.
        if row.step.is_multiple_of(SPACING) && self.keyframes().get(row.lineage).is_none() {
            let bytes = state.estimated_bytes()?;
            self.keyframes().insert(lanes, exec, state.clone(), bytes);
        }
        if self.recent.len() == RECENT_STATES {
            self.recent.pop_front();
        }
        self.recent.push_back((row.lineage, state));
        Ok(())
    }
}
