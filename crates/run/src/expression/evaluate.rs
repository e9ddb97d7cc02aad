//! Computes the value of an expression at one step.

use std::{
    borrow::Cow,
    cmp::Ordering,
    collections::{HashMap, HashSet},
};

use tickscope_format::tree::{Member, Value};

use super::{
    Checked, ExpressionError, InputTest, Lookup, Reading, Wanted,
    checked::{Meaning, Resolved},
    compare::{Type, Word, keyword_value},
    numbers::{absolute, extreme, float, negated, order},
    syntax::{Aggregate, Arithmetic, Function, Node, NodeKind, Operator, Relation},
};

/// The error is boxed, so that each node's result stays small.
type Answer<T> = Result<T, Box<ExpressionError>>;

static ABSENT: Reading = Reading::One(None);
static NO_MEMBERS: Reading = Reading::Members(Vec::new());

impl Checked {
    /// Its value at `step`, or `None` where it is absent. A condition is never absent. It can still
    /// fail here, if a field has a type that the known states did not show.
    #[inline]
    pub fn evaluate(
        &self,
        step: u64,
        lookup: &dyn Lookup,
    ) -> Result<Option<Value>, ExpressionError> {
        Evaluator { resolved: &self.0, lookup, takes_shortcuts: true }.answer(step)
    }

    /// As `evaluate` for a condition, but quicker. `None` if that would fail.
    #[inline]
    pub(crate) fn holds(&self, step: u64, lookup: &dyn Lookup) -> Option<bool> {
        let evaluator = Evaluator { resolved: &self.0, lookup, takes_shortcuts: true };
        evaluator.holds(&self.0.expression.root, step).ok()
    }

    /// A number that a search should raise: its value, or for a condition how near that is to true.
    /// It is never NaN, and is lowest where there is no value.
    pub fn merit(&self, step: u64, lookup: &dyn Lookup) -> f64 {
        let evaluator = Evaluator { resolved: &self.0, lookup, takes_shortcuts: true };
        match evaluator.answer(step) {
            Ok(Some(Value::Bool(_))) => -evaluator.shortfall(&self.0.expression.root, true, step),
            Ok(Some(value)) => value.number().filter(|it| it.is_finite()).unwrap_or(f64::MIN),
            _ => f64::MIN,
        }
    }

    /// Says what its names and calls are at `step`: "x is 2.0 and count(coins) is 1".
    pub fn explain(&self, step: u64, lookup: &dyn Lookup) -> String {
        let evaluator = Evaluator { resolved: &self.0, lookup, takes_shortcuts: true };
        let (mut inputs, mut nodes) = (Vec::new(), vec![&self.0.expression.root]);
        while let Some(node) = nodes.pop() {
            let text = self.0.expression.text_of(node);
            let is_input = match node.kind {
                NodeKind::Name(index) => !matches!(self.0.meanings[index], Meaning::Word { .. }),
                NodeKind::Call(function, _) => {
                    !matches!(function, Function::Not | Function::Negate)
                }
                _ => false,
            };
            if !is_input {
                nodes.extend(node.kind.children().iter().rev());
            } else if let Ok(Reading::One(value)) = evaluator.read(node, Some(step)).as_deref() {
                let input = match (value, &node.kind) {
                    (Some(value), _) => format!("{text} is {value}"),
                    (None, NodeKind::Name(_)) => format!("{text} is not in the state"),
                    (None, _) => format!("{text} is absent"),
                };
                if !inputs.contains(&input) {
                    inputs.push(input);
                }
            }
        }
        if inputs.is_empty() { "it is not so".into() } else { inputs.join(" and ") }
    }
}

impl Reading {
    fn single(&self) -> Option<&Value> {
        match self {
            Self::One(value) => value.as_ref(),
            Self::Members(_) => unreachable!("the parser refuses `[*]` outside an aggregate"),
        }
    }

    fn map(&self, mut f: impl FnMut(Option<&Value>) -> Answer<Option<Value>>) -> Answer<Self> {
        match self {
            Self::One(value) => f(value.as_ref()).map(Self::One),
            Self::Members(members) => {
                // Collecting results would grow the list bit by bit.
                let mut mapped = Vec::with_capacity(members.len());
                for member in members {
                    mapped.push(Member { id: member.id, value: f(member.value.as_ref())? });
                }
                Ok(Self::Members(mapped))
            }
        }
    }

    /// Combines two readings. Members are paired by their keys, and those of `self` are kept.
    fn zip(
        &self,
        other: &Self,
        mut f: impl FnMut(Option<&Value>, Option<&Value>) -> Answer<Option<Value>>,
    ) -> Answer<Self> {
        let (ours, theirs) = match (self, other) {
            (_, Self::One(right)) => return self.map(|left| f(left, right.as_ref())),
            (Self::One(left), _) => return other.map(|right| f(left.as_ref(), right)),
            (Self::Members(ours), Self::Members(theirs)) => (ours, theirs),
        };
        let mut by_id: Option<HashMap<u64, &Member>> = None;
        let pair = |(index, member): (usize, &Member)| {
            let partner = theirs.get(index).filter(|it| it.id == member.id).or_else(|| {
                let all =
                    by_id.get_or_insert_with(|| theirs.iter().map(|it| (it.id, it)).collect());
                all.get(&member.id).copied()
            });
            let value = f(member.value.as_ref(), partner.and_then(|it| it.value.as_ref()))?;
            Ok(Member { id: member.id, value })
        };
        ours.iter().enumerate().map(pair).collect::<Answer<_>>().map(Self::Members)
    }

    /// Adds the members that only `earlier` has, as absent ones.
    fn with_vanished<'r>(&'r self, earlier: &Self) -> Cow<'r, Self> {
        let (Self::Members(now), Self::Members(then)) = (self, earlier) else {
            return Cow::Borrowed(self);
        };
        if now.iter().map(|it| it.id).eq(then.iter().map(|it| it.id)) {
            return Cow::Borrowed(self);
        }
        let ids: HashSet<u64> = now.iter().map(|member| member.id).collect();
        let vanished = then.iter().filter(|member| !ids.contains(&member.id));
        let vanished = vanished.map(|member| Member { id: member.id, value: None });
        Cow::Owned(Self::Members(now.iter().cloned().chain(vanished).collect()))
    }
}

fn yes_or_no(answer: bool) -> Option<Value> {
    Some(Value::Bool(answer))
}

pub(super) struct Evaluator<'a> {
    resolved: &'a Resolved,
    lookup: &'a dyn Lookup,
    /// `&&` and `||` skip their right side when the left one decides.
    takes_shortcuts: bool,
}

impl<'a> Evaluator<'a> {
    pub fn without_shortcuts(checked: &'a Checked, lookup: &'a dyn Lookup) -> Self {
        Self { resolved: &checked.0, lookup, takes_shortcuts: false }
    }

    #[inline]
    pub fn answer(&self, step: u64) -> Result<Option<Value>, ExpressionError> {
        let root = &self.resolved.expression.root;
        if self.resolved.wanted == Wanted::Condition {
            return self.holds(root, step).map(yes_or_no).map_err(|error| *error);
        }
        let reading = self.read(root, Some(step)).map_err(|error| *error)?;
        let answer = match (self.resolved.wanted, reading.single().cloned()) {
            (_, Some(Value::Timer(timer))) => Ok(Some(Value::Int(timer.steps_to_go().into()))),
            (Wanted::Anything, value) | (_, value @ Some(Value::Bool(_))) => Ok(value),
            (_, value) => self.number(root, value.as_ref()).map(|it| it.map(Cow::into_owned)),
        };
        answer.map_err(|error| *error)
    }

    /// A search asks this at every step, so it builds no `Reading` for a result or a written number.
    fn holds(&self, node: &Node, step: u64) -> Answer<bool> {
        match &node.kind {
            NodeKind::Binary(Operator::And, sides) if self.takes_shortcuts => {
                Ok(self.holds(&sides[0], step)? && self.holds(&sides[1], step)?)
            }
            NodeKind::Binary(Operator::Or, sides) if self.takes_shortcuts => {
                Ok(self.holds(&sides[0], step)? || self.holds(&sides[1], step)?)
            }
            &NodeKind::Binary(Operator::Compare(comparison), ref sides)
                if let (&NodeKind::Name(index), NodeKind::Number { value, .. }) =
                    (&sides[0].kind, &sides[1].kind)
                    && !matches!(self.resolved.meanings[index], Meaning::Word { .. }) =>
            {
                match self.name(&sides[0], index, Some(step)).single() {
                    Some(left @ (Value::Int(_) | Value::F64(_))) => {
                        Ok(comparison.accepts(order(left, value)))
                    }
                    left => self.relate(comparison, sides, left, Some(value)),
                }
            }
            _ => self.truth(node, self.read(node, Some(step))?.single()),
        }
    }

    /// How far `node` is from being `wanted`. Each comparison that is not adds 1 to 2, and 3 if it
    /// lacks a side.
    fn shortfall(&self, node: &Node, wanted: bool, step: u64) -> f64 {
        if self.holds(node, step).is_ok_and(|it| it == wanted) {
            return 0.0;
        }
        match &node.kind {
            NodeKind::Call(Function::Not, inner) => self.shortfall(&inner[0], !wanted, step),
            NodeKind::Binary(operator @ (Operator::And | Operator::Or), sides) => {
                let [a, b] = sides.each_ref().map(|side| self.shortfall(side, wanted, step));
                if (*operator == Operator::And) == wanted { a + b } else { a.min(b) }
            }
            NodeKind::Binary(Operator::Compare(_), sides) => {
                let number = |side| self.read(side, Some(step)).ok()?.single()?.number();
                let gap = number(&sides[0]).zip(number(&sides[1])).map(|(a, b)| (a - b).abs());
                gap.filter(|it| it.is_finite()).map_or(3.0, |gap| 2.0 - 1.0 / (1.0 + gap))
            }
            _ => 1.0,
        }
    }

    /// `step` is `None` before the first one, where every name is absent.
    fn read(&self, node: &Node, step: Option<u64>) -> Answer<Cow<'a, Reading>> {
        Ok(Cow::Owned(match &node.kind {
            NodeKind::Number { value, .. } => Reading::One(Some(value.clone())),
            NodeKind::Text(text) => Reading::One(Some(Value::Text(text.clone()))),
            &NodeKind::Name(index) => return Ok(self.name(node, index, step)),
            NodeKind::Binary(Operator::And, sides) => self.logic(false, sides, step)?,
            NodeKind::Binary(Operator::Or, sides) => self.logic(true, sides, step)?,
            NodeKind::Binary(Operator::Compare(comparison), sides) => {
                self.compare(*comparison, sides, step)?
            }
            NodeKind::Binary(Operator::Arithmetic(operator), sides) => {
                self.fold_numbers(&**sides, step, |a, b| operator.apply(a, b))?
            }
            NodeKind::Call(Function::Prev, arguments) => {
                return self.read(&arguments[0], self.before(step));
            }
            NodeKind::Call(function, arguments) => self.call(*function, arguments, step)?,
        }))
    }

    #[inline(always)]
    fn name(&self, node: &Node, index: usize, step: Option<u64>) -> Cow<'a, Reading> {
        let (lookup, absent) =
            (self.lookup, if node.is_per_member { &NO_MEMBERS } else { &ABSENT });
        Cow::Owned(Reading::One(match (&self.resolved.meanings[index], step) {
            (Meaning::Word { .. }, _) => {
                self.resolved.expression.names[index].word().and_then(keyword_value)
            }
            (_, None) => return Cow::Borrowed(absent),
            (&Meaning::Field(field), Some(step)) => {
                return Cow::Borrowed(lookup.field(field, step).unwrap_or(absent));
            }
            (&Meaning::Channel(channel), Some(step)) => lookup.channel(channel, step),
            (&Meaning::Flag(flag), Some(step)) => yes_or_no(lookup.flag(flag, step)),
            (Meaning::Axis(axis), Some(step)) => {
                Some(Value::F32(axis.value_of(lookup.axis(axis.number, step))))
            }
            (Meaning::Step, Some(step)) => Some(Value::Int(lookup.number(step).into())),
            (Meaning::ExactAxis(name), Some(step)) => {
                Some(Value::F64(lookup.exact_input(name, true, step).unwrap_or(0.0)))
            }
            (Meaning::ExactInput(test, name), Some(step)) => {
                let is_held = |step| lookup.exact_input(name, false, step) == Some(1.0);
                let (now, then) = (is_held(step), step.checked_sub(1).is_some_and(is_held));
                yes_or_no(match test {
                    InputTest::Pressed => now && !then,
                    InputTest::Released => then && !now,
                    InputTest::Held => now,
                })
            }
            (Meaning::Event(name), Some(step)) => yes_or_no(lookup.sent(name, step)),
            (&Meaning::Input(test, action), Some(step)) => {
                yes_or_no(lookup.input(test, action, step))
            }
        }))
    }

    /// `decisive` is the value of one side that decides the result: true for `||`.
    fn logic(
        &self,
        decisive: bool,
        [left, right]: &[Node; 2],
        step: Option<u64>,
    ) -> Answer<Reading> {
        let first = self.read(left, step)?;
        if let Reading::One(value) = &*first
            && self.takes_shortcuts
            && !right.is_per_member
            && self.truth(left, value.as_ref())? == decisive
        {
            return Ok(Reading::One(yes_or_no(decisive)));
        }
        first.zip(&*self.read(right, step)?, |a, b| {
            let (a, b) = (self.truth(left, a)?, self.truth(right, b)?);
            Ok(yes_or_no(if a == decisive { a } else { b }))
        })
    }

    fn compare(
        &self,
        comparison: Relation,
        sides: &[Node; 2],
        step: Option<u64>,
    ) -> Answer<Reading> {
        let [left, right] = sides;
        let equality = |is_equal| yes_or_no(is_equal == (comparison == Relation::Equal));
        for (subject, other) in [(left, right), (right, left)] {
            if comparison.is_equality()
                && let Some(word) = self.word(other)
            {
                return self.read(subject, step)?.map(|value| match value {
                    None => Ok(yes_or_no(false)),
                    Some(value) => (word.names(value, self.text_of(subject)).map(equality))
                        .map_err(|message| error_at(other, message)),
                });
            }
        }
        let relate = |a: Option<&Value>, b: Option<&Value>| self.relate(comparison, sides, a, b);
        self.read(left, step)?.zip(&*self.read(right, step)?, |a, b| relate(a, b).map(yes_or_no))
    }

    /// `a` and `b` are the values of the two sides.
    #[inline]
    fn relate(
        &self,
        comparison: Relation,
        [left, right]: &[Node; 2],
        a: Option<&Value>,
        b: Option<&Value>,
    ) -> Answer<bool> {
        let (Some(a), Some(b)) = (a, b) else { return Ok(false) };
        let answer = match (&left.kind, a, &right.kind, b) {
            (_, Value::F32(a), NodeKind::Number { single: b, .. }, _)
            | (NodeKind::Number { single: a, .. }, _, _, Value::F32(b)) => {
                Some(comparison.accepts(a.partial_cmp(b)))
            }
            _ => comparison.of_values(a, b),
        };
        if let Some(answer) = answer {
            return Ok(answer);
        }
        // In `mode == idle`, the word can be a variant although a field has that name too.
        if let NodeKind::Name(index) = right.kind
            && let Some(text) = self.resolved.expression.names[index].word()
            && (matches!(a, Value::Text(_))
                || Type::of(a).words().contains(&text)
                || a.variant() == Some(text))
            && comparison.is_equality()
            && let Ok(is_equal) = (Word { text, is_quoted: true, nearest: None }).names(a, "")
        {
            return Ok(is_equal == (comparison == Relation::Equal));
        }
        if !comparison.is_equality() && Type::of(a) == Type::of(b) {
            return Err(self.wrong_type(left, a, "a number"));
        }
        let is_literal = matches!(left.kind, NodeKind::Number { .. });
        let (subject, value) = if is_literal { (right, b) } else { (left, a) };
        let message = match value.variant().filter(|name| name.contains(' ')) {
            // No variant has such a name. It says why a game could not read the value.
            Some(why) => format!("{} cannot be read: {why}", self.text_of(subject)),
            None => Type::of(value).mismatch(self.text_of(subject)),
        };
        Err(Box::new(ExpressionError::new(left.span.start..right.span.end, message)))
    }

    fn word<'n>(&'n self, node: &'n Node) -> Option<Word<'n>> {
        match &node.kind {
            NodeKind::Text(text) => Some(Word { text, is_quoted: true, nearest: None }),
            &NodeKind::Name(index)
                if let Meaning::Word { nearest } = &self.resolved.meanings[index] =>
            {
                let text = self.resolved.expression.names[index].word()?;
                Some(Word { text, is_quoted: false, nearest: nearest.as_deref() })
            }
            _ => None,
        }
    }

    fn call(&self, function: Function, arguments: &[Node], step: Option<u64>) -> Answer<Reading> {
        let first = &arguments[0];
        let of_number = |f: fn(&Value) -> Value| {
            self.read(first, step)?.map(|value| Ok(self.number(first, value)?.as_deref().map(f)))
        };
        let extreme_of =
            |side| self.fold_numbers(arguments, step, |a, b| extreme(side, a, b).clone());
        match function {
            Function::Not => {
                self.read(first, step)?.map(|value| Ok(yes_or_no(!self.truth(first, value)?)))
            }
            Function::Negate => of_number(negated),
            Function::Abs => of_number(absolute),
            Function::Sqrt => of_number(|value| Value::F64(float(value).sqrt())),
            Function::Min => extreme_of(Ordering::Less),
            Function::Max => extreme_of(Ordering::Greater),
            Function::Hypot if arguments.len() == 1 => {
                self.read(first, step)?.map(|vector| self.length(first, vector))
            }
            Function::Hypot => {
                self.fold_numbers(arguments, step, |a, b| Value::F64(float(a).hypot(float(b))))
            }
            Function::Prev => self.read(first, self.before(step)).map(Cow::into_owned),
            Function::Changed => {
                let earlier = self.before(step);
                let compare = |now: Option<&Value>, then: Option<&Value>| {
                    let is_same = now.zip(then).map_or(now == then, |(a, b)| a.is_same_as(b));
                    Ok(yes_or_no(earlier.is_some() && !is_same))
                };
                let then = self.read(first, earlier)?;
                self.read(first, step)?.with_vanished(&then).zip(&then, compare)
            }
            Function::Aggregate(aggregate) => {
                self.aggregate(aggregate, first, &*self.read(first, step)?).map(Reading::One)
            }
        }
    }

    /// Combines two or more numbers from left to right. The result is absent if any of them is.
    fn fold_numbers(
        &self,
        nodes: &[Node],
        step: Option<u64>,
        combine: impl Fn(&Value, &Value) -> Value,
    ) -> Answer<Reading> {
        let mut result = self.read(&nodes[0], step)?;
        for node in &nodes[1..] {
            result = Cow::Owned(result.zip(&*self.read(node, step)?, |a, b| {
                Ok(self
                    .number(&nodes[0], a)?
                    .zip(self.number(node, b)?)
                    .map(|(a, b)| combine(&a, &b)))
            })?);
        }
        Ok(result.into_owned())
    }

    fn length(&self, node: &Node, vector: Option<&Value>) -> Answer<Option<Value>> {
        let Some(vector) = vector.filter(|vector| !vector.is_empty_option()) else {
            return Ok(None);
        };
        let parts = vector.children().iter().map(|(_, part)| part);
        let is_number =
            |part: &Value| part.as_number().is_some_and(|it| Type::of(&it) == Type::Number);
        if parts.len() == 0 || !parts.clone().all(is_number) {
            return Err(self.wrong_type(node, vector, "a vector of numbers"));
        }
        Ok(Some(Value::F64(parts.map(float).fold(0.0, f64::hypot))))
    }

    fn aggregate(
        &self,
        aggregate: Aggregate,
        node: &Node,
        reading: &Reading,
    ) -> Answer<Option<Value>> {
        let (members, children) = match reading {
            Reading::Members(members) => (&members[..], &[][..]),
            Reading::One(None) => return Ok(None),
            Reading::One(Some(value)) if value.is_empty_option() => return Ok(None),
            Reading::One(Some(Value::Group(group))) if aggregate == Aggregate::Count => {
                return Ok(Some(Value::Int(group.children.len() as i128)));
            }
            Reading::One(Some(Value::Group(group))) => (&[][..], &group.children[..]),
            Reading::One(Some(value)) => return Err(self.wrong_type(node, value, "a collection")),
        };
        let members = (members.iter().map(|member| member.value.as_ref()))
            .chain(children.iter().map(|(_, child)| Some(child)));
        let truths =
            || members.clone().map(|value| self.truth(node, value)).collect::<Answer<Vec<_>>>();
        let numbers = || {
            members
                .clone()
                .filter_map(|value| self.number(node, value).transpose())
                .collect::<Answer<Vec<_>>>()
        };
        let sum = |numbers: &[Cow<'_, Value>]| {
            numbers.iter().fold(Value::Int(0), |sum, it| Arithmetic::Add.apply(&sum, it))
        };
        let extreme_of = |side| {
            Ok(numbers()?.iter().map(|it| &**it).reduce(|a, b| extreme(side, a, b)).cloned())
        };
        match aggregate {
            Aggregate::Any => Ok(yes_or_no(truths()?.contains(&true))),
            Aggregate::All => Ok(yes_or_no(!truths()?.contains(&false))),
            Aggregate::Count => {
                let counts = |value: &&Value| {
                    !matches!(value, Value::Bool(false)) && !value.is_empty_option()
                };
                Ok(Some(Value::Int(members.clone().flatten().filter(counts).count() as i128)))
            }
            Aggregate::Sum => Ok(Some(sum(&numbers()?))),
            Aggregate::Mean => {
                let numbers = numbers()?;
                Ok((!numbers.is_empty())
                    .then(|| Value::F64(float(&sum(&numbers)) / numbers.len() as f64)))
            }
            Aggregate::Min => extreme_of(Ordering::Less),
            Aggregate::Max => extreme_of(Ordering::Greater),
        }
    }

    /// What is absent is not true.
    fn truth(&self, node: &Node, value: Option<&Value>) -> Answer<bool> {
        match value {
            Some(Value::Bool(value)) => Ok(*value),
            Some(value) if !value.is_empty_option() => {
                Err(self.wrong_type(node, value, "true or false"))
            }
            _ => Ok(false),
        }
    }

    /// An empty `Option` is absent.
    fn number<'v>(&self, node: &Node, value: Option<&'v Value>) -> Answer<Option<Cow<'v, Value>>> {
        match value {
            Some(value) if let Some(number) = value.as_number() => Ok(Some(number)),
            Some(value) if !value.is_empty_option() => {
                Err(self.wrong_type(node, value, "a number"))
            }
            _ => Ok(None),
        }
    }

    fn wrong_type(&self, node: &Node, value: &Value, wanted: &str) -> Box<ExpressionError> {
        error_at(
            node,
            format!("{} is {}, not {wanted}", self.text_of(node), Type::of(value).noun()),
        )
    }

    fn before(&self, step: Option<u64>) -> Option<u64> {
        self.lookup.before(step?)
    }

    fn text_of(&self, node: &Node) -> &'a str {
        self.resolved.expression.text_of(node)
    }
}

fn error_at(node: &Node, message: String) -> Box<ExpressionError> {
    Box::new(ExpressionError::new(node.span.clone(), message))
}
