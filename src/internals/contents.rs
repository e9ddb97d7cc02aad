//! What a recording holds, as plain values for the adapters' tests.

use std::{collections::BTreeMap, error::Error, path::Path};

use tickscope_engine::sim::Scene;
use tickscope_format::{exec::Exec, game::ActionIndex};
use tickscope_run::{
    branch::Branch, job::Progress, recording, source::Sources, stored::StoredTrees,
};

/// All that a file stores, read without its game.
pub struct Contents {
    /// The step rate.
    pub steps_per_second: u32,
    /// In the order that they ran, with those that a rollback undid.
    pub steps: Vec<StoredStep>,
    /// Each frame's length in nanoseconds, its number of steps and its alpha.
    pub frames: Vec<(u64, u32, f32)>,
}

/// One execution of a step.
pub struct StoredStep {
    /// The step's number.
    pub number: u64,
    /// Whether a rollback replaced it.
    pub is_undone: bool,
    /// The flags that are set.
    pub flags: Vec<String>,
    /// The actions that each of the first two seats holds.
    pub held: [Vec<String>; 2],
    /// The names of its events.
    pub events: Vec<String>,
    /// Its log lines.
    pub log: Vec<String>,
    /// The steps to go in each timer lane.
    pub timers: BTreeMap<String, u32>,
    /// The state after it.
    pub state: serde_json::Value,
    /// The picture after it.
    pub scene: Scene,
}

impl Contents {
    /// Fails unless the file is whole and stores every state.
    pub fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let opened = recording::open(path, &Progress::default())?;
        if let Some(warning) = opened.warning {
            return Err(warning.into());
        }
        let branch = opened.run.branch();
        let mut sources = Sources::new(&[], 0, branch, 0);
        let steps = (0..branch.results.len()).map(|at| step(branch, &mut sources, Exec::at(at)));
        let frames = (1..=branch.lanes.frame_count()).filter_map(|number| branch.frame(number));
        Ok(Self {
            steps_per_second: branch.info.steps_per_second,
            steps: steps.collect::<Result<_, _>>()?,
            frames: frames.map(|frame| (frame.dt_ns, frame.steps, frame.alpha)).collect(),
        })
    }
}

fn step(branch: &Branch, sources: &mut Sources, exec: Exec) -> Result<StoredStep, Box<dyn Error>> {
    let Branch { info, lanes, results, .. } = branch;
    let row = lanes.exec(exec);
    let names_where = |names: &[String], is_set: &dyn Fn(u8) -> bool| {
        (0..).zip(names).filter(|(index, _)| is_set(*index)).map(|(_, it)| it.clone()).collect()
    };
    let held = |seat| names_where(&info.actions, &|it| row.input.seat(seat).held(ActionIndex(it)));
    let log = results.log.range(results.log_in(exec.index()..exec.index() + 1));
    let timers = results.timers.lanes.iter();
    let timers =
        timers.filter_map(|(path, it)| Some((path.to_string(), it.at(exec)?.steps_to_go())));
    let pair = sources.of(branch)?.pair(branch, exec, &Progress::default())?;
    Ok(StoredStep {
        number: row.step.into(),
        is_undone: !lanes.is_on_line(exec),
        flags: names_where(&info.flags, &|flag| results.flags(exec) >> flag & 1 == 1),
        held: [0, 1].map(held),
        events: results
            .events
            .range(results.events_of(exec))
            .map(|it| it.name.to_string())
            .collect(),
        log: log.map(|line| line.text.to_string()).collect(),
        timers: timers.collect(),
        state: serde_json::to_value(results.stored_tree(exec).ok_or("a state is not stored")?)?,
        scene: pair.scene(None)?,
    })
}
