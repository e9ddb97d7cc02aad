//! Expressions whose values follow the cursor.

use tickscope_format::tree::Value;
use tickscope_run::{
    branch::StateId,
    evaluate::{EvaluationError, value_after},
    expression::{Checked, Wanted},
    job::Progress,
};

use super::{context::SessionContext, ghost::Ghost, vocabulary::VocabularyCache};

pub struct Watch {
    pub text: String,
    /// `None` while the text does not fit this run.
    pub expression: Option<Checked>,
    /// At the cursor. `Ok(None)` is absent.
    pub value: Result<Option<Value>, String>,
    /// The same in the ghost, if that has this step and the expression has an answer there.
    pub in_ghost: Option<Option<Value>>,
    /// The cursor's step changed the value.
    pub has_changed: bool,
}

#[derive(Default)]
pub struct Watches {
    pub list: Vec<Watch>,
    /// The state that the values are of, and the ghost's.
    at: Option<(StateId, Option<StateId>)>,
}

impl Watches {
    pub fn set(&mut self, texts: &[String]) {
        if !self.list.iter().map(|watch| &watch.text).eq(texts) {
            let watch = |text: &String| Watch {
                text: text.clone(),
                expression: None,
                value: Ok(None),
                in_ghost: None,
                has_changed: false,
            };
            *self = Self { list: texts.iter().map(watch).collect(), at: None };
        }
    }

    pub(super) fn update(
        &mut self,
        cx: &mut SessionContext,
        ghost: &mut Ghost,
        vocabulary: &VocabularyCache,
        is_moving: bool,
    ) {
        let shown = ghost.state.pair().filter(|_| cx.document.preview.is_none()).map(|it| it.id);
        let at = cx.state.id().map(|own| (own, shown));
        if at.is_none() || at == self.at {
            return;
        }
        // A vocabulary is too slow to build in every frame of play.
        let checks_again = std::mem::replace(&mut self.at, at).is_none() || !is_moving;
        for watch in &mut self.list {
            if watch.expression.is_none() && checks_again {
                match vocabulary.get(cx).read(&watch.text, Wanted::Anything) {
                    Ok(expression) => watch.expression = Some(expression),
                    Err(error) => watch.value = Err(error.message),
                }
            }
            let Some(expression) = &watch.expression else { continue };
            watch.in_ghost = shown.and(cx.document.chosen_ghost.as_ref()).and_then(|it| {
                let (exec, sources) = (it.branch.lanes.exec_of(ghost.step), &mut ghost.sources);
                value_after(expression, &it.branch, sources, exec, &Progress::default()).ok()
            });
            let (branch, exec) = (cx.document.branch(), cx.document.cursor.exec);
            let mut after =
                |exec| value_after(expression, branch, &mut cx.sources, exec, &Progress::default());
            let now = after(exec);
            watch.has_changed = now.is_ok() && now != after(branch.lanes.exec(exec).parent);
            watch.value = now.map_err(|error| match error {
                EvaluationError::Expression { error, .. } => error.message,
                EvaluationError::State(error) => error.to_string(),
            });
        }
    }
}
