//! The names that expressions can use in the open run.

use std::sync::{Arc, Mutex, PoisonError};

use tickscope_run::{branch::StateId, evaluate::vocabulary_of, expression::Vocabulary};

use super::context::SessionContext;

/// Builds the vocabulary when it is asked for, and keeps it until the run or the cursor moves.
#[derive(Default)]
pub struct VocabularyCache(Mutex<Option<(Version, Arc<Vocabulary>)>>);

/// The states at the end of the branch and at the cursor.
type Version = (StateId, Option<StateId>);

impl VocabularyCache {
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
