//! A game with pictures that needs no process: a red hero runs right, over a striped world that scrolls.

use std::{
    any::Any,
    sync::{Arc, Mutex},
    thread::{self, ThreadId},
};

use tickscope_engine::{Digest, StateHash, TickInput};
use tickscope_format::{
    config::RonError,
    game::{ExternalInfo, Fault, GameInfo, ReadableState, TimerVisit},
    hashing::hash_of,
    picture::Thing,
    tree::{Group, GroupKind, Key, Path, Value},
};
use tickscope_run::{
    config::Setting,
    host::{Config, GameFactory, GameState, Host, State},
    picture::Picture,
    runner::Abilities,
};

pub const SCREEN: [u32; 2] = [640, 120];
pub const HERO: [u8; 3] = [255, 0, 0];

#[derive(Clone, Copy)]
pub struct Runner {
    pub step: i128,
    pub speed: i128,
    /// What its `camera.x` grows by in a step. The picture always moves left by 1.
    pub camera_speed: i128,
    /// Whether its picture says where the hero is.
    pub has_outline: bool,
    /// Gets the thread of each exact picture.
    pub drawn_by: Option<&'static Mutex<Vec<ThreadId>>>,
    pub is_drawn: bool,
    /// Gets each step that runs, and whether that is for drawing.
    pub steps_run: Option<&'static Mutex<Vec<(i128, bool)>>>,
}

impl Runner {
    pub const USUAL: Self = Self {
        step: 0,
        speed: 3,
        camera_speed: 1,
        has_outline: false,
        drawn_by: None,
        is_drawn: true,
        steps_run: None,
    };

    pub fn host(self) -> Host {
        let mut info = GameInfo::clone(&tickscope_fixtures::hosts()[0].info);
        (info.name, info.channels, info.flags) = ("runner".into(), Vec::new(), Vec::new());
        let inputs_read = vec!["Jump".into()];
        info.mark_external(ExternalInfo { inputs_read, ..ExternalInfo::default() });
        Host::new(info.into(), Arc::new(self))
    }

    fn hero_x(self) -> i128 {
        100 + self.speed * self.step
    }
}

fn fields<const N: usize>(fields: [(&'static str, Value); N]) -> Value {
    let children = fields.map(|(name, value)| (Key::Field(name.into()), value)).into();
    Value::Group(Group { kind: GroupKind::Struct, variant: None, children })
}

impl ReadableState for Runner {
    fn digest(&self) -> Result<Digest, Fault> {
        Ok(Digest::of_unknown_size(StateHash(hash_of(&(self.step, self.hero_x())))))
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        values.clear();
        Ok(0)
    }

    fn for_each_timer(&self, _: &mut TimerVisit<'_>) -> Result<(), Fault> {
        Ok(())
    }

    fn tree(&self) -> Result<Value, Fault> {
        let [x, y, side] = [self.hero_x(), 60, 20].map(Value::Int);
        let rect = fields([("x", x), ("y", y), ("w", side.clone()), ("h", side)]);
        let target = Value::link_to(&"hero".parse().unwrap());
        let camera = fields([("x", Value::Int(self.camera_speed * self.step)), ("target", target)]);
        Ok(fields([("hero", fields([("rect", rect)])), ("camera", camera)]))
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        Ok(self.tree()?.at(path))
    }

    fn picture(&self, max_width: u32) -> Result<Option<Picture>, Fault> {
        if let Some(threads) = self.drawn_by.filter(|_| max_width == u32::MAX) {
            threads.lock().unwrap().push(thread::current().id());
        }
        let stride = SCREEN[0].div_ceil(max_width);
        let size = SCREEN.map(|side| side / stride);
        let colour = |index: u32| {
            let [x, y] = [index % size[0], index / size[0]].map(|it| i128::from(it * stride));
            let is_hero =
                (0..20).contains(&(x + self.step - self.hero_x())) && (60..80).contains(&y);
            if is_hero { HERO } else { [0, (x + self.step) as u8 % 64 * 3, 90] }
        };
        let rgb = (0..size[0] * size[1]).flat_map(colour).collect();
        let left = (self.hero_x() - self.step) as f32;
        let outline = vec![[left, 80.0], [left + 10.0, 60.0], [left + 20.0, 80.0]];
        let hero = self.has_outline.then(|| Thing { path: "hero".parse().unwrap(), outline });
        Ok(Some(Picture { size, screen: SCREEN, rgb, things: hero.into_iter().collect() }))
    }
}

impl GameState for Runner {
    fn boxed_clone(&self) -> Box<dyn GameState> {
        Box::new(*self)
    }

    fn step(&mut self, _: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        self.step += 1;
        if let Some(steps) = self.steps_run {
            steps.lock().unwrap().push((self.step, self.is_drawn));
        }
        Ok(Vec::new())
    }

    fn set_drawn(&mut self, is_drawn: bool) {
        self.is_drawn = is_drawn;
    }

    fn reconfigure(&mut self, _: &Config) -> bool {
        false
    }

    fn estimated_bytes(&self) -> Result<usize, Fault> {
        Ok(size_of::<Self>())
    }
}

impl GameFactory for Runner {
    fn abilities(&self) -> Abilities {
        Abilities::default()
    }

    fn parse(&self, _: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError> {
        Ok(Arc::new(()))
    }

    fn settings(&self, _: &str) -> Result<Vec<Setting>, RonError> {
        Ok(Vec::new())
    }

    fn path_as_written(&self, _: &str, path: &str) -> String {
        path.into()
    }

    fn start(&self, _: &Config, _: u64) -> State {
        State(Box::new(*self))
    }

    fn restore(&self, _: &Value, _: &Config) -> Result<State, Fault> {
        Err(Fault("it cannot be restored".into()))
    }

    fn set_value(&self, _: &State, _: &Path, _: &str, _: &Config) -> Result<State, Fault> {
        Err(Fault("it has no value to set".into()))
    }

    fn matching(&self, _: &Arc<GameInfo>, _: &GameInfo) -> Arc<dyn GameFactory> {
        Arc::new(*self)
    }
}
