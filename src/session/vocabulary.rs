//! The names that expressions can use in the open run.

use std::sync::{Arc, Mutex, PoisonError};

use super::{context::SessionContext, error::CommandResult};
use crate::{
    analysis::{evaluate::vocabulary_of, search::Query},
    history::branch::StateId,
    sim::expression::{Checked, Vocabulary, Wanted},
};

/// Builds the vocabulary when it is asked for, and keeps it until the run or the cursor moves.
#[derive(Default)]
pub struct VocabularyCache(Mutex<Option<(Version, Arc<Vocabulary>)>>);

/// The states at the end of the branch and at the cursor.
type Version = (StateId, Option<StateId>);

impl VocabularyCache {
    /// The condition that an experiment tests in place of `query`.
    pub fn condition_of(&self, cx: &SessionContext, query: Query) -> CommandResult<Checked> {
        if let Query::Condition(condition) = query {
            return Ok(condition);
        }
        let text = query.expression(cx.document.game());
        let text = text.ok_or("That needs an event, a condition, an edge or a change.")?;
        Ok(self.get(cx).read(&text, Wanted::Condition).map_err(|error| error.message)?)
    }

    pub fn get(&self, cx: &SessionContext) -> Arc<Vocabulary> {
        let branch = cx.document.branch();
        let version = (branch.tip_id(), cx.state.id());
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cached.take_if(|(built_for, _)| *built_for != version);
        let build = || {
            let mut vocabulary = vocabulary_of(branch);
            vocabulary.states.extend(cx.state.pair().and_then(|pair| pair.current.tree().ok()));
            (version, Arc::new(vocabulary))
        };
        cached.get_or_insert_with(build).1.clone()
    }
}
