//! What two recorded runs did not have in common: their config, seed, build and input.

use std::{ops::Range, sync::Arc};

use tickscope_format::{entry::StateChange, sorted::first_where, words::grouped};
use tickscope_run::{branch::Branch, config::changed_fields, run::Run};

use super::comparison::Comparison;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    Game([String; 2]),
    Config(ConfigDifference),
    Seed([u64; 2]),
    /// What an external game was started with.
    Arguments([String; 2]),
    /// A recording names no build. This is the first step at which the same play gave other states.
    Build(u64),
    /// The number of the first step whose input differs.
    Input(u64),
    EditedState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigDifference {
    pub path: String,
    /// Of A and B, as RON. `None` where the config leaves it to the game.
    pub values: [Option<String>; 2],
    /// It began within the compared steps, since a run changed its config as it went.
    pub is_on_the_way: bool,
}

impl Difference {
    pub fn subject(&self) -> &str {
        match self {
            Self::Game(_) => "game",
            Self::Config(config) => &config.path,
            Self::Seed(_) => "seed",
            Self::Arguments(_) => "arguments",
            Self::Build(_) => "build",
            Self::Input(_) => "input",
            Self::EditedState => "edits of the state",
        }
    }

    /// Of A and B.
    pub fn values(&self) -> Option<[String; 2]> {
        match self {
            Self::Game(values) | Self::Arguments(values) => Some(values.clone()),
            Self::Config(config) => {
                Some(config.values.clone().map(|value| value.unwrap_or("default".into())))
            }
            Self::Seed(seeds) => Some(seeds.map(|seed| seed.to_string())),
            Self::Build(_) | Self::Input(_) | Self::EditedState => None,
        }
    }

    pub fn remark(&self) -> Option<String> {
        match self {
            Self::Config(config) => config.is_on_the_way.then(|| "changed on the way".into()),
            Self::Build(step) => {
                Some(format!("the same input gives other states from step {}", grouped(*step)))
            }
            Self::Input(step) => Some(format!("from step {}", grouped(*step))),
            _ => None,
        }
    }

    /// Such as `grip 26.0 → 20.0`, with A's value first.
    pub fn phrase(&self) -> String {
        let values = self.values().map(|[a, b]| format!(" {a} → {b}")).unwrap_or_default();
        let remark = self.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
        format!("{}{values}{remark}", self.subject())
    }
}

impl Comparison {
    /// `runs` are A and B. The config is that of the compared steps, so two laps of a run may differ.
    pub fn differences(&self, runs: [&Run; 2]) -> Vec<Difference> {
        let branches @ [a, b] = runs.map(Run::branch);
        // A log says nothing of how it came about, and takes its name from its file.
        if !a.info.is_replayable || !b.info.is_replayable {
            return Vec::new();
        }
        if a.info.name != b.info.name {
            return vec![Difference::Game(branches.map(|it| it.info.name.clone()))];
        }
        let rows = [&self.a, &self.b].map(|side| side.travel.rows());
        let mut found = Vec::from_iter(configs(branches, rows).map(Difference::Config));
        let seeds = runs.map(|run| run.seed);
        found.extend((seeds[0] != seeds[1]).then_some(Difference::Seed(seeds)));
        let arguments = branches.map(|it| {
            let given = it.info.external.as_ref().filter(|it| !it.arguments.is_empty());
            given.map_or("none".into(), |it| it.arguments.join(" "))
        });
        let start_alike = seeds[0] == seeds[1] && arguments[0] == arguments[1];
        found.extend((arguments[0] != arguments[1]).then_some(Difference::Arguments(arguments)));
        if start_alike {
            found.extend(first_unexplained_step(a, b).map(Difference::Build));
        }
        let input = |it: &Branch, step| Arc::clone(it.lanes.exec(it.lanes.exec_of(step)).input);
        let other_input = (1..=last_shared(a, b)).find(|&step| input(a, step) != input(b, step));
        found.extend(other_input.map(Difference::Input));
        found.extend(edits(a).ne(edits(b)).then_some(Difference::EditedState));
        found
    }
}

/// The first step at which two branches have other states, or that only one of them has.
pub fn parting_step(a: &Branch, b: &Branch) -> usize {
    let id = |it: &Branch, step: usize| it.state_id(it.lanes.exec_of(step as u64));
    first_where(0..last_shared(a, b) as usize + 1, |step| id(a, step) != id(b, step))
}

fn last_shared(a: &Branch, b: &Branch) -> u64 {
    a.lanes.steps().min(b.lanes.steps())
}

/// The step at which they part, if no config, input or edit accounts for that.
fn first_unexplained_step(a: &Branch, b: &Branch) -> Option<u64> {
    // Other saves give other states, and other ignored fields other hashes.
    let [setup_a, setup_b] =
        [a, b].map(|it| it.info.external.as_ref().map(|it| (&it.ignored, it.saves.list())));
    let step = parting_step(a, b) as u64;
    let is_same_play = || a.lanes.lineage_of(step) == b.lanes.lineage_of(step);
    (setup_a == setup_b && step <= last_shared(a, b) && is_same_play()).then_some(step)
}

/// Each field that differs between the first rows, or between A's and B's at any later change.
fn configs(
    branches: [&Branch; 2],
    rows: [Range<usize>; 2],
) -> impl Iterator<Item = ConfigDifference> {
    let [a, b] = [0, 1].map(|run| configs_in(branches[run], rows[run].clone()));
    let mut found: Vec<ConfigDifference> = Vec::new();
    for change in 0..a.len().max(b.len()) {
        let [a, b] = [&a, &b].map(|configs| configs[change.min(configs.len() - 1)]);
        for (path, a, b) in changed_fields(a, b) {
            let values = [a, b].map(|value| Some(value).filter(|it| !it.is_empty()));
            let is_on_the_way = change > 0;
            match found.iter_mut().find(|known| known.path == path) {
                Some(known) if known.values == values => {}
                Some(known) => (known.values, known.is_on_the_way) = (values, true),
                None => found.push(ConfigDifference { path, values, is_on_the_way }),
            }
        }
    }
    found.into_iter()
}

/// The configs under which these steps ran, in order. There is at least one.
fn configs_in(branch: &Branch, steps: Range<usize>) -> Vec<&str> {
    let lanes = &branch.lanes;
    let config_of = |step: usize| lanes.exec(lanes.exec_of(step as u64)).config;
    let mut indices = vec![config_of(steps.start)];
    for index in steps.map(config_of) {
        indices.extend((indices.last() != Some(&index)).then_some(index));
    }
    indices.into_iter().map(|index| &*lanes.configs[index as usize]).collect()
}

fn edits(branch: &Branch) -> impl Iterator<Item = &StateChange> {
    let changes = branch.lanes.changes.iter().map(|(_, change)| &**change);
    changes.filter(|change| !matches!(change, StateChange::Input(_)))
}
