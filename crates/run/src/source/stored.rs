//! The source that decodes the states that a branch has stored.

use std::{collections::VecDeque, mem, ops::Deref, sync::Arc};

use tickscope_engine::{Digest, sim::Scene};
use tickscope_format::{
    exec::Exec,
    game::{Fault, ReadableState, TimerVisit},
    stored::{StateBlock, visit_timers},
    tree::{Member, Path, Pattern, ThroughLinks, Value},
};

use super::state::StepState;
use crate::{
    branch::Branch,
    stored::{DecodedBlock, Route},
};

/// Enough to step to and fro over the end of a block.
const CACHED_BLOCKS: usize = 3;

#[derive(Clone, Default)]
pub struct StoredSource {
    recent: VecDeque<(Arc<StateBlock>, Arc<DecodedBlock>)>,
}

impl StoredSource {
    /// `None` if the branch has no state stored for `exec`.
    pub fn state(&mut self, branch: &Branch, exec: Exec) -> Result<Option<StoredState>, Fault> {
        let state = |place| StoredState(StoredRow { place, ..StoredState::empty(branch, exec).0 });
        Ok(self.place(branch, exec)?.map(state))
    }

    fn place(&mut self, branch: &Branch, exec: Exec) -> Result<Option<Place>, Fault> {
        let Some(span) = branch.results.states.span_of(exec) else { return Ok(None) };
        let row = span.row_of(exec.index());
        Ok(Some(match branch.store.as_ref().and_then(|it| it.recent_tree(&span.block, row)) {
            Some(tree) => Place::Tree(tree),
            None => Place::Row(self.decoded(&span.block)?, row),
        }))
    }

    fn decoded(&mut self, block: &Arc<StateBlock>) -> Result<Arc<DecodedBlock>, Fault> {
        if let Some((_, decoded)) = self.recent.iter().find(|(it, _)| Arc::ptr_eq(it, block)) {
            return Ok(decoded.clone());
        }
        let decoded = Arc::new(DecodedBlock::of(block)?);
        self.recent.truncate(CACHED_BLOCKS - 1);
        self.recent.push_front((block.clone(), decoded.clone()));
        Ok(decoded)
    }
}

/// One tree that goes from step to step. Within a block, only what has changed is built anew.
pub struct TreeCursor {
    source: StoredSource,
    /// Where the tree came from.
    place: Place,
    tree: Value,
}

impl Default for TreeCursor {
    fn default() -> Self {
        Self { source: StoredSource::default(), place: Place::Nowhere, tree: Value::Unit }
    }
}

impl TreeCursor {
    pub fn tree(&self) -> &Value {
        &self.tree
    }

    pub fn set(&mut self, tree: Value) {
        (self.place, self.tree) = (Place::Nowhere, tree);
    }

    /// False if the branch has no state stored for `exec`.
    pub fn go_to(&mut self, branch: &Branch, exec: Exec) -> Result<bool, Fault> {
        let Some(place) = self.source.place(branch, exec)? else { return Ok(false) };
        match (mem::replace(&mut self.place, Place::Nowhere), &place) {
            (Place::Row(old, from), Place::Row(block, to)) if Arc::ptr_eq(&old, block) => {
                block.update_tree(&mut self.tree, from, *to)?;
            }
            _ => self.tree = place.tree()?,
        }
        self.place = place;
        Ok(true)
    }
}

/// Reads the numbers at the same paths in step after step.
pub struct FieldReader<'a> {
    source: StoredSource,
    paths: &'a [Path],
    /// The block that was read last, and the route of each path in it.
    block: Option<Arc<DecodedBlock>>,
    routes: Vec<Route>,
}

impl<'a> FieldReader<'a> {
    pub fn new(paths: &'a [Path]) -> Self {
        let routes = vec![Route::default(); paths.len()];
        Self { source: StoredSource::default(), paths, block: None, routes }
    }

    /// Calls `visit` with the index and number of each path. A step that is not stored has none.
    pub fn read(
        &mut self,
        branch: &Branch,
        exec: Exec,
        mut visit: impl FnMut(usize, Option<f64>),
    ) -> Result<(), Fault> {
        let place = self.source.place(branch, exec)?.unwrap_or(Place::Nowhere);
        if let Place::Row(block, _) = &place
            && !self.block.as_ref().is_some_and(|last| Arc::ptr_eq(last, block))
        {
            self.block = Some(block.clone());
            self.routes.fill(Route::default());
        }
        for (index, (path, route)) in self.paths.iter().zip(&mut self.routes).enumerate() {
            let value_at = |path: &Path| place.value_at(path);
            let number = match &place {
                _ if branch.info.is_external() => {
                    ThroughLinks(value_at).value_at(path)?.and_then(|it| it.number())
                }
                Place::Row(block, row) => block.number_at(route, *row, path)?,
                _ => value_at(path)?.and_then(|it| it.number()),
            };
            visit(index, number);
        }
        Ok(())
    }
}

pub struct StoredState(StoredRow);

impl StoredState {
    /// It has the step's recorded hash and channels, and no fields.
    pub fn empty(Branch { info, results, .. }: &Branch, exec: Exec) -> Self {
        Self(StoredRow {
            place: Place::Nowhere,
            has_links: info.is_external(),
            digest: Digest::of_unknown_size(results.hash(exec)),
            channels: (0..results.channels()).map(|index| results.channel(exec, index)).collect(),
            flags: results.flags(exec),
        })
    }
}

struct StoredRow {
    place: Place,
    has_links: bool,
    digest: Digest,
    channels: Vec<f32>,
    flags: u8,
}

enum Place {
    Nowhere,
    Row(Arc<DecodedBlock>, usize),
    /// Its block is still growing.
    Tree(Arc<Value>),
}

impl Place {
    fn tree(&self) -> Result<Value, Fault> {
        match self {
            Self::Nowhere => Ok(Value::Unit),
            Self::Row(block, row) => block.tree(*row),
            Self::Tree(tree) => Ok(Value::clone(tree)),
        }
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        match self {
            Self::Nowhere => Ok(None),
            Self::Row(block, row) => block.value_at(*row, path),
            Self::Tree(tree) => Ok(tree.at(path)),
        }
    }
}

impl Deref for StoredState {
    type Target = dyn ReadableState;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl StepState for StoredState {
    /// Only the game can draw between two steps, so this is always the end of the step.
    fn scene(&self, _previous: &dyn StepState, _alpha: f32) -> Result<Scene, Fault> {
        match &self.0.place {
            Place::Row(block, row) => block.scene(*row),
            Place::Nowhere | Place::Tree(_) => Ok(Scene::default()),
        }
    }
}

impl ReadableState for StoredRow {
    fn digest(&self) -> Result<Digest, Fault> {
        Ok(self.digest)
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        values.clone_from(&self.channels);
        Ok(self.flags)
    }

    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault> {
        _ = visit_timers(&self.tree()?, &mut Path::default(), visit);
        Ok(())
    }

    fn tree(&self) -> Result<Value, Fault> {
        self.place.tree()
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        match self.has_links {
            true => ThroughLinks(|path: &Path| self.place.value_at(path)).value_at(path),
            false => self.place.value_at(path),
        }
    }

    fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, Fault> {
        if self.has_links {
            return ThroughLinks(|path: &Path| self.place.value_at(path)).members_at(pattern);
        }
        let collection = self.place.value_at(&pattern.fixed_start())?;
        Ok(collection.map_or(Vec::new(), |collection| pattern.members_in(&collection)))
    }
}
