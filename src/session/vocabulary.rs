//! The names that expressions can use in the open run.

use std::sync::{Arc, Mutex, PoisonError};

use tickscope_run::{branch::StateId, evaluate::vocabulary_of, expression::Vocabulary};

use super::context::SessionContext;

/// Builds the vocabulary when it is asked for, and keeps it until the run changes. When the cursor
/// moves, only the cursor's state is replaced.
#[derive(Default)]
pub struct VocabularyCache(Mutex<Option<Cached>>);

struct Cached {
    vocabulary: Arc<Vocabulary>,
    /// The states at the end of the branch and at the cursor.
    tip: StateId,
    cursor: Option<StateId>,
    /// How many of its states are not the cursor's.
    states_of_run: usize,
}

impl VocabularyCache {
    pub fn get(&self, cx: &SessionContext) -> Arc<Vocabulary> {
        let (branch, cursor) = (cx.document.branch(), cx.state.id());
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        cached.take_if(|it| it.tip != branch.tip_id());
        let cached = cached.get_or_insert_with(|| {
            let vocabulary = Arc::new(vocabulary_of(branch));
            let states_of_run = vocabulary.states.len();
            Cached { vocabulary, tip: branch.tip_id(), cursor: None, states_of_run }
        });
        if std::mem::replace(&mut cached.cursor, cursor) != cursor {
            let states = &mut Arc::make_mut(&mut cached.vocabulary).states;
            states.truncate(cached.states_of_run);
            states.extend(cx.state.pair().and_then(|pair| pair.current.tree().ok()));
        }
        cached.vocabulary.clone()
    }
}
