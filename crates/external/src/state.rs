//! A state of an external game. It is only the way there, and borrows a worker to step or be read.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use tickscope_engine::{Digest, Levels, MAX_SEATS, StateHash, TickInput};
use tickscope_format::{
    game::{Fault, GameInfo, ReadableState, TimerVisit},
    hashing::hash_of,
    picture::Picture,
    stored::visit_timers,
    tree::{Member, Path, Pattern, ThroughLinks, Value},
};
use tickscope_run::{
    host::{Config, GameState, State},
    job::Progress,
    replay::Halt,
    runner::{LinesRun, LinesWanted},
};

use crate::{
    config::ChangedValues,
    game::Description,
    inputs::words_for,
    pool::Pool,
    position::Position,
    worker::{Worker, keys_of},
};

/// What the states of one run share.
pub struct Workers {
    pub game: Arc<Description>,
    pub info: Arc<GameInfo>,
    pub pool: Pool,
    /// For a game that is faster if it need not draw.
    pub undrawn: Option<Pool>,
    /// If not, a state's hash is that of the way there, which costs the game nothing.
    pub is_read: bool,
}

#[derive(Clone)]
pub struct ExternalState {
    workers: Arc<Workers>,
    position: Position,
    /// The input as the game has it.
    levels: [Levels; MAX_SEATS],
    /// Words for the next step, each after a space.
    waiting: String,
    digest: OnceLock<Digest>,
    is_drawn: bool,
    has_quit: bool,
}

impl ExternalState {
    pub fn new(workers: Arc<Workers>, position: Position) -> Self {
        let (levels, waiting, digest) = Default::default();
        Self { workers, position, levels, waiting, digest, is_drawn: true, has_quit: false }
    }

    fn pool(&self) -> &Pool {
        let Workers { pool, undrawn, is_read, .. } = &*self.workers;
        undrawn.as_ref().filter(|_| !self.is_drawn || !is_read).unwrap_or(pool)
    }

    pub fn with_worker<T>(
        &self,
        read: impl FnOnce(&mut Worker) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.pool().read(&self.position, read)
    }

    /// A worker's refusal is a fault of whatever next needs this state.
    pub fn with_value(&self, path: &Path, value: serde_json::Value) -> Self {
        let mut changed = self.clone();
        changed.put_off(&format!("set {}", serde_json::json!([keys_of(path), value])));
        changed
    }

    fn put_off(&mut self, request: &str) {
        (self.position, self.digest) = (self.position.then(request), OnceLock::new());
    }

    fn step_request(&mut self, input: &TickInput) -> String {
        let words = words_for(&self.workers.info, &mut self.levels, input);
        format!("step{words}{}", std::mem::take(&mut self.waiting))
    }

    fn ignored(&self) -> &[Pattern] {
        self.workers.info.external.as_ref().map_or(&[], |it| &it.ignored)
    }

    fn read(&self) -> Result<(Arc<Value>, Digest), Fault> {
        self.with_worker(|worker| worker.state(self.ignored()))
            .inspect(|(_, it)| _ = self.digest.set(*it))
    }
}

impl ReadableState for ExternalState {
    fn digest(&self) -> Result<Digest, Fault> {
        if !self.workers.is_read {
            let hash = StateHash(hash_of(&self.position.id()));
            return Ok(Digest { hash, data_bytes: usize::MAX, collections: 0, timers: 0 });
        }
        self.digest.get().map_or_else(|| self.read().map(|(_, digest)| digest), |it| Ok(*it))
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        values.clear();
        values.resize(self.workers.info.channels.len(), f32::NAN);
        Ok(0)
    }

    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault> {
        _ = visit_timers(&*self.shared_tree()?, &mut Path::default(), visit);
        Ok(())
    }

    fn tree(&self) -> Result<Value, Fault> {
        self.shared_tree().map(|tree| Value::clone(&tree))
    }

    fn shared_tree(&self) -> Result<Arc<Value>, Fault> {
        self.read().map(|(tree, _)| tree)
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        let get =
            |worker: &mut Worker| if worker.has_state() { Ok(None) } else { worker.get(path) };
        if self.workers.game.can("get")
            && let Some(found) = self.with_worker(get)?
        {
            return Ok(found);
        }
        let tree = self.shared_tree()?;
        ThroughLinks(|path: &Path| Ok(tree.at(path))).value_at(path)
    }

    fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, Fault> {
        let tree = self.shared_tree()?;
        ThroughLinks(|path: &Path| Ok(tree.at(path))).members_at(pattern)
    }

    fn printed(&self) -> Result<Vec<Arc<str>>, Fault> {
        self.with_worker(|worker| Ok(worker.last_answer.log.clone()))
    }

    fn picture(&self, max_width: u32) -> Result<Option<Picture>, Fault> {
        match self.workers.game.can("picture") {
            true => self.workers.pool.read(&self.position, |worker| worker.picture(max_width)),
            false => Ok(None),
        }
    }
}

impl GameState for ExternalState {
    fn boxed_clone(&self) -> Box<dyn GameState> {
        Box::new(self.clone())
    }

    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        let request = self.step_request(input);
        let (position, answer) =
            self.pool().advance(&self.position, &request, |it| it.last_answer.clone())?;
        (self.position, self.digest) = (position, OnceLock::new());
        self.has_quit = answer.is_true("ended");
        Ok(answer.events())
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }

    fn skip(&mut self, input: &TickInput) -> Result<(), Fault> {
        let request = self.step_request(input);
        self.put_off(&request);
        Ok(())
    }

    fn set_drawn(&mut self, is_drawn: bool) {
        self.is_drawn = is_drawn;
    }

    fn reach(&self, begins_trials: bool, progress: &Progress) -> Result<(), Halt> {
        self.pool().reach(&self.position, begins_trials, progress)
    }

    fn expect_trials(&self, progress: &Progress) -> Result<(), Halt> {
        let Workers { pool, undrawn, .. } = &*self.workers;
        undrawn.as_ref().unwrap_or(pool).keep_waiting(&self.position, progress)
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        let (ChangedValues(words), is_able) = (config.parsed(), self.workers.game.can("config"));
        if is_able {
            self.put_off(format!("config {words}").trim_end());
        }
        is_able
    }

    fn with_input(&self, words: &str) -> Result<State, Fault> {
        let mut state = self.clone();
        state.waiting.extend(words.split_whitespace().flat_map(|word| [" ", word]));
        Ok(State(Box::new(state)))
    }

    fn settings_read_since(
        &self,
        earlier: &dyn GameState,
        progress: &Progress,
    ) -> Result<Option<Vec<String>>, Halt> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Self>();
        let Some(earlier) = earlier.filter(|_| self.workers.game.can("reads")) else {
            return Ok(None);
        };
        // It is slower from now on, so it does not go back to the pool.
        let mut worker = self.pool().take(&earlier.position, progress)?;
        let mut requests =
            ["reads"].into_iter().chain(self.position.requests_after(&earlier.position));
        let played = requests.try_for_each(|request| worker.ask(request).map(drop));
        let answer = played.and_then(|()| worker.ask("reads")).ok();
        Ok(answer.map(|answer| answer.texts("reads").map(String::from).collect()))
    }

    fn lines_of_step(
        &mut self,
        input: &TickInput,
        wanted: LinesWanted<'_>,
        progress: &Progress,
    ) -> Result<Option<LinesRun>, Halt> {
        if !["lines", "systems"].into_iter().any(|it| self.workers.game.can(it)) {
            return Ok(None);
        }
        // It is slower from now on, so it does not go back to the pool.
        let (mut worker, step) =
            (self.pool().take(&self.position, progress)?, self.step_request(input));
        worker.lines(&step, wanted, self.ignored()).map_err(Halt::at(self.position.step() + 1))
    }

    fn estimated_bytes(&self) -> Result<usize, Fault> {
        Ok(size_of::<Self>())
    }
}
