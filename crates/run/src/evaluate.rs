//! Checks expressions against a branch, and evaluates them over its steps.

use std::{
    collections::HashSet,
    mem::{Discriminant, discriminant},
    ops::{ControlFlow, RangeInclusive},
    sync::Arc,
};

use tickscope_engine::StateHash;
use tickscope_format::{
    exact_inputs::InputName,
    exec::Exec,
    game::{ActionIndex, ReadableState},
    tree::Value,
    words::grouped,
};

use crate::{
    branch::Branch,
    expression::{
        Checked, Expression, ExpressionError, FieldHistory, InputTest, Lookup, Reading, Vocabulary,
        Wanted, event_kind, is_event,
    },
    job::{Cancelled, Progress},
    replay::{CONTINUE, Halt},
    source::{Sources, StateError, StoredSource},
};

/// An external game has a tree only of its first state, so its vocabulary has this many more.
const EXTERNAL_STATES: usize = 4;
/// A vocabulary starts with at most this many stored trees, and fewer if they are large.
const MAX_STORED_TREES: usize = 16;
const MAX_STORED_BYTES: usize = 256 << 10;
/// The search for a doubtful name gives up after it has added this many states.
const MAX_ADDED_STATES: usize = 64;

/// Why an expression has no value at a step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvaluationError {
    /// `step` is its number.
    #[error("step {}: {error}", grouped(*.step))]
    Expression { step: u64, error: ExpressionError },
    #[error(transparent)]
    State(#[from] StateError),
}

impl From<Halt> for EvaluationError {
    fn from(halt: Halt) -> Self {
        Self::State(halt.into())
    }
}

impl From<Cancelled> for EvaluationError {
    fn from(cancelled: Cancelled) -> Self {
        Self::State(cancelled.into())
    }
}

/// The value at one step. `None` is absent.
pub type Evaluated = Result<Option<Value>, EvaluationError>;

/// The names of a branch, from what it stores. It reads no state from a source.
pub fn vocabulary_of(branch: &Branch) -> Vocabulary {
    let mut vocabulary = declared_and_sent(branch);
    let trees = &branch.results.trees;
    let tree_bytes = trees.last().map_or(0, |(_, bytes)| bytes.len());
    let count = (MAX_STORED_BYTES / tree_bytes.max(1)).clamp(2, MAX_STORED_TREES).min(trees.len());
    let spread = (0..count).map(|nth| nth * (trees.len() - 1) / (count - 1).max(1));
    vocabulary.states.extend(spread.filter_map(|index| Value::from_bytes(&trees[index].1)));
    if branch.info.is_external() {
        let (mut source, last) = (StoredSource::default(), branch.results.len().saturating_sub(1));
        let execs = (1..=EXTERNAL_STATES).map(|nth| Exec::at(nth * last / EXTERNAL_STATES));
        let trees = execs.filter_map(|exec| source.state(branch, exec).ok()??.tree().ok());
        vocabulary.states.extend(trees);
    }
    vocabulary
}

/// As `vocabulary_of`, with no states.
pub fn declared_and_sent(branch: &Branch) -> Vocabulary {
    let kinds: HashSet<&str> =
        branch.results.events.iter().map(|it| event_kind(&it.name)).collect();
    let events = kinds.into_iter().map(String::from).collect();
    let [exact_actions, exact_axes] = [false, true].map(|is_axis| {
        let names =
            branch.results.inputs.names().filter(|it| (it.seat, it.is_axis) == (0, is_axis));
        names.map(|it| it.name.to_string()).collect()
    });
    Vocabulary { events, exact_actions, exact_axes, ..Vocabulary::of_game(&branch.info) }
}

/// Checks `expression` against every step. The states are scanned only while it has a path or a
/// variant that has not been seen.
pub fn check_against_run(
    expression: &Expression,
    wanted: Wanted,
    branch: &Branch,
    sources: &mut Sources,
    progress: &Progress,
) -> Result<Checked, ExpressionError> {
    let mut vocabulary = vocabulary_of(branch);
    if let Ok(source) = sources.of(branch) {
        if vocabulary.states.is_empty() {
            vocabulary.states.extend(source.tree(branch, branch.lanes.steps(), progress));
        }
        let (mut doubts, mut shapes) = (vocabulary.doubts(expression), HashSet::new());
        let mut is_complete = true;
        let steps = if doubts.is_empty() { 0 } else { branch.lanes.steps() as usize + 1 };
        let mut execs = (0..steps).map(|step| branch.lanes.exec_of(step as u64));
        let scanned = source.scan(branch, &mut execs, progress, &mut |_, state| {
            let Some(state) = state else { return CONTINUE };
            let mut is_new = false;
            for doubt in &doubts {
                for value in state.members_at(doubt)?.into_iter().filter_map(|member| member.value)
                {
                    is_new |= shapes.insert((doubt.clone(), ValueShape::of(&value)));
                }
            }
            if is_new {
                vocabulary.states.push(state.tree()?);
                doubts = vocabulary.doubts(expression);
                is_complete = vocabulary.states.len() < MAX_STORED_TREES + MAX_ADDED_STATES;
            }
            if is_complete && !doubts.is_empty() { CONTINUE } else { Ok(ControlFlow::Break(())) }
        });
        vocabulary.is_complete = is_complete && scanned.is_ok();
    }
    vocabulary.check(expression, wanted)
}

/// Two values of the same shape show the same names.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ValueShape {
    kind: Discriminant<Value>,
    is_empty: bool,
    name: Option<String>,
}

impl ValueShape {
    pub fn of(value: &Value) -> Self {
        let (kind, is_empty, name) = Self::parts_of(value);
        Self { kind, is_empty, name: name.map(String::from) }
    }

    #[inline]
    pub fn fits(&self, value: &Value) -> bool {
        (self.kind, self.is_empty, self.name.as_deref()) == Self::parts_of(value)
    }

    #[inline]
    fn parts_of(value: &Value) -> (Discriminant<Value>, bool, Option<&str>) {
        let name = if let Value::Text(text) = value { Some(&**text) } else { value.variant() };
        (discriminant(value), value.children().is_empty(), name)
    }
}

/// Evaluates one expression at steps of a branch's line, from states that the caller supplies.
pub struct BranchEvaluator<'a> {
    expression: &'a Checked,
    branch: &'a Branch,
    fields: FieldHistory,
    /// Set to evaluate a step that a rewind undid, with the steps that led to it.
    undone: Option<Exec>,
    /// It reads the state, and only the stored ones can be had.
    needs_stored_state: bool,
}

impl<'a> BranchEvaluator<'a> {
    pub fn new(expression: &'a Checked, branch: &'a Branch) -> Self {
        let fields = FieldHistory::new(expression);
        Self { expression, branch, fields, undone: None, needs_stored_state: false }
    }

    fn reading(expression: &'a Checked, branch: &'a Branch, sources: &Sources) -> Self {
        let needs_stored_state = expression.reads_state() && sources.game().is_err();
        Self { needs_stored_state, ..Self::new(expression, branch) }
    }

    /// A step that cannot be read has no value, and `prev` looks past it.
    fn can_read(&self, step: u64) -> bool {
        let Branch { results, info, .. } = self.branch;
        if self.needs_stored_state {
            return results.states.has(self.exec_of(step));
        }
        !info.has_reported_steps || results.hash(self.exec_of(step)) != StateHash::MISSING
    }

    /// The earliest step that the value at `step` depends on.
    fn first_needed(&self, step: u64) -> u64 {
        let earlier = std::iter::successors(Some(step), |&step| self.before(step));
        earlier.take(self.expression.steps_back() as usize + 1).last().unwrap_or(step)
    }

    fn exec_of(&self, step: u64) -> Exec {
        let lanes = &self.branch.lanes;
        let Some(mut exec) = self.undone else { return lanes.exec_of(step) };
        while u64::from(lanes.exec(exec).step) > step {
            exec = lanes.exec(exec).parent;
        }
        exec
    }

    /// Takes what the expression needs from the state after `step`. Give the steps in order.
    pub fn read(&mut self, step: u64, state: &dyn ReadableState) -> Result<(), Halt> {
        self.fields.read(step, state).map_err(Halt::at(step))
    }

    /// Reads every state that the value at `step` depends on.
    fn read_around(
        &mut self,
        step: u64,
        sources: &mut Sources,
        progress: &Progress,
    ) -> Result<(), StateError> {
        if self.expression.reads_state() {
            let source = sources.of(self.branch)?;
            for step in self.first_needed(step)..=step {
                if self.can_read(step) {
                    self.read(step, &**source.state(self.branch, self.exec_of(step), progress)?)?;
                }
            }
        }
        Ok(())
    }

    /// The value at `step`, which must be the last one read.
    #[inline]
    pub fn value(&self, step: u64) -> Evaluated {
        if !self.can_read(step) {
            return Ok(None);
        }
        let value = self.expression.evaluate(step, self);
        value.map_err(|error| EvaluationError::Expression { step: self.number(step), error })
    }
}

impl Lookup for BranchEvaluator<'_> {
    fn channel(&self, index: usize, step: u64) -> Option<Value> {
        let results = &self.branch.results;
        (index < results.channels()).then(|| Value::F32(results.channel(self.exec_of(step), index)))
    }

    fn before(&self, step: u64) -> Option<u64> {
        (0..step).rfind(|&earlier| self.can_read(earlier))
    }

    fn number(&self, step: u64) -> u64 {
        self.branch.lanes.number_at(self.exec_of(step))
    }

    fn exact_input(&self, name: &Arc<str>, is_axis: bool, step: u64) -> Option<f64> {
        let name = InputName { seat: 0, is_axis, name: name.clone() };
        self.branch.results.inputs.value(&name, self.exec_of(step))
    }

    fn flag(&self, index: usize, step: u64) -> bool {
        self.branch.results.flags(self.exec_of(step)) >> index & 1 == 1
    }

    fn field(&self, index: usize, step: u64) -> Option<&Reading> {
        self.fields.get(index, step)
    }

    fn sent(&self, name: &str, step: u64) -> bool {
        let results = &self.branch.results;
        let mut events = results.events.range(results.events_of(self.exec_of(step)));
        events.any(|event| is_event(&event.name, name))
    }

    fn axis(&self, number: usize, step: u64) -> i16 {
        self.branch.lanes.exec(self.exec_of(step)).input.seat(0).axis(number)
    }

    fn input(&self, test: InputTest, action: ActionIndex, step: u64) -> bool {
        let input = self.branch.lanes.exec(self.exec_of(step)).input;
        match test {
            InputTest::Pressed => input.pressed(action),
            InputTest::Released => input.released(action),
            InputTest::Held => input.held(action),
        }
    }
}

/// The value at one step. Cached states are used, so this suits the newest steps of live play.
pub fn value_at(
    expression: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    step: u64,
    progress: &Progress,
) -> Evaluated {
    value_after(expression, branch, sources, branch.lanes.exec_of(step), progress)
}

/// As `value_at`, for any execution, even one that a rewind undid.
pub fn value_after(
    expression: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    exec: Exec,
    progress: &Progress,
) -> Evaluated {
    let (step, undone) = (
        branch.lanes.exec(exec).step.into(),
        Some(exec).filter(|&it| !branch.lanes.is_on_line(it)),
    );
    let mut evaluator =
        BranchEvaluator { undone, ..BranchEvaluator::reading(expression, branch, sources) };
    evaluator.read_around(step, sources, progress)?;
    evaluator.value(step)
}

/// What the names in `expression` are at `step`, as in "x is 2.0 and count(coins) is 1".
pub fn explain_at(
    expression: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    step: u64,
    progress: &Progress,
) -> Result<String, EvaluationError> {
    let mut evaluator = BranchEvaluator::reading(expression, branch, sources);
    evaluator.read_around(step, sources, progress)?;
    Ok(expression.explain(step, &evaluator))
}

/// How many steps of the line `expression` has no value at, because their states are not stored.
pub fn unread_steps(expression: &Checked, branch: &Branch, sources: &Sources) -> usize {
    let evaluator = BranchEvaluator::reading(expression, branch, sources);
    (0..=branch.lanes.steps()).filter(|&it| branch.has_step(it) && !evaluator.can_read(it)).count()
}

/// Calls `visit` with the value at each of `steps` in order, until it breaks or fails. It decides
/// whether a step with no value ends the scan. Steps after the last one are left out.
pub fn scan(
    expression: &Checked,
    branch: &Branch,
    sources: &mut Sources,
    steps: RangeInclusive<u64>,
    progress: &Progress,
    mut visit: impl FnMut(u64, Evaluated) -> Result<ControlFlow<()>, EvaluationError>,
) -> Result<(), EvaluationError> {
    let (first, end) = (*steps.start(), branch.lanes.steps().min(*steps.end()) + 1);
    let mut evaluator = BranchEvaluator::reading(expression, branch, sources);
    if !expression.reads_state() {
        for step in first..end {
            progress.report((step - first) as usize, (end - first) as usize)?;
            if visit(step, evaluator.value(step))?.is_break() {
                break;
            }
        }
        return Ok(());
    }
    let steps_back = expression.steps_back();
    let read = evaluator.first_needed(first) as usize..end as usize;
    let mut execs = read.clone().map(|step| branch.lanes.exec_of(step as u64));
    let (mut result, mut last_unreadable, mut next_step) = (Ok(()), None, read.start as u64);
    sources.of(branch)?.scan(branch, &mut execs, progress, &mut |_, state| {
        let step = next_step;
        next_step += 1;
        match state {
            _ if !evaluator.can_read(step) => {}
            Some(state) => evaluator.fields.read(step, &**state)?,
            None => last_unreadable = Some(step),
        }
        let value = match last_unreadable {
            _ if step < first => return CONTINUE,
            Some(unreadable) if step - unreadable <= steps_back => {
                Err(StateError::Differs { step: unreadable }.into())
            }
            _ => evaluator.value(step),
        };
        Ok(visit(step, value).unwrap_or_else(|error| {
            result = Err(error);
            ControlFlow::Break(())
        }))
    })?;
    result
}
