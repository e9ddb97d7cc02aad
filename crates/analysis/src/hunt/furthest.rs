//! Shows how far a hunt has come.

use std::sync::Arc;

use tickscope_format::{picture::Picture, tree::Value, words::abridged};

use super::{Route, player::Coordinate, search::Search};
use crate::experiment::{ExperimentError, Script, unless_panic};

/// It is looked for anew after this many steps, in a slow game and in any other.
const SLOW_STEPS: u64 = 500;
const STEPS: u64 = 10_000;
const SHOWN_FIELDS: usize = 3;
const PICTURE_WIDTH: u32 = 480;

/// The state in which a hunt has come furthest.
#[derive(Clone)]
pub struct Furthest {
    route: Route,
    pub step: u64,
    /// The fields that show how far that is, such as `room is 3`.
    values: Vec<String>,
    pub picture: Option<Arc<Picture>>,
}

impl Furthest {
    pub fn script(&self) -> Script {
        self.route.script()
    }

    /// `room is 3, player.x is 120`.
    pub fn ending(&self) -> String {
        if self.values.is_empty() {
            "no player has been found".into()
        } else {
            self.values.join(", ")
        }
    }
}

impl Search<'_> {
    pub(super) fn note_furthest(&mut self) -> Result<(), ExperimentError> {
        let (steps, is_slow) = (self.status.steps_simulated, self.hunt.runner.abilities().is_slow);
        let wait = if is_slow { SLOW_STEPS } else { STEPS };
        if !self.is_done() && self.shown.as_ref().is_some_and(|(_, then)| steps < then + wait) {
            return Ok(());
        }
        let saved = self.archive.furthest().clone();
        if self.shown.replace((saved.clone(), steps)).is_some_and(|it| Arc::ptr_eq(&it.0, &saved)) {
            return Ok(());
        }
        let mut paths = self.fields.paths_of_progress(&saved.view.facts);
        paths.truncate(SHOWN_FIELDS);
        let player = saved.view.place.iter().flat_map(|it| &self.players[it.player].0.coordinates);
        let values = saved.start.look(|report| {
            let (mut values, mut channels) = (Vec::new(), Vec::new());
            report.state.sample(&mut channels)?;
            for field in paths.iter().cloned().map(Coordinate::Field).chain(player.clone().cloned())
            {
                let (name, value) = match field {
                    Coordinate::Field(path) => (path.to_string(), report.state.value_at(&path)?),
                    Coordinate::Channel(index) => (
                        self.game().channels[index].name.clone(),
                        Some(Value::F32(channels[index])),
                    ),
                };
                values.extend(value.map(|it| format!("{name} is {}", rounded(&it))));
            }
            Ok(values)
        })?;
        // A game that fails to draw can still be searched.
        let picture =
            self.hunt.takes_pictures.then(|| unless_panic(saved.start.picture(PICTURE_WIDTH)));
        let picture = picture.transpose()?.flatten().flatten().map(Arc::new);
        self.status.furthest =
            Some(Furthest { route: saved.route.clone(), step: saved.view.step, values, picture });
        Ok(())
    }
}

fn rounded(value: &Value) -> String {
    match (value, value.number()) {
        (Value::F32(_) | Value::F64(_), Some(number)) => {
            ((number * 10.0).round() / 10.0).to_string()
        }
        _ => abridged(&value.to_string()).to_string(),
    }
}
