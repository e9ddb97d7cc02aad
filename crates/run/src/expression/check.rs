//! Gives each name in an expression its meaning, and refuses what has no answer.

use std::{ops::Range, sync::Arc};

use tickscope_format::{
    game::ActionIndex,
    spelling::{nearest_name, unknown},
    tree::{Key, Member, Pattern, Value},
};

use super::{
    Expression, ExpressionError, Lookup, Reading, Vocabulary,
    checked::{Checked, Field, Meaning, Resolved, Wanted},
    compare::{keyword_value, name_of},
    evaluate::Evaluator,
    syntax::{Function, Name, Node, NodeKind, Operator, Reference},
    vocabulary::{Reach, event_kind, without_spaces},
};
use crate::misspelling::{is_misspelling, is_one_letter_off};

/// How many members of a collection have their types checked before evaluation.
const MEMBERS_CHECKED: usize = 16;

impl Vocabulary {
    /// Parses `text` and checks it.
    pub fn read(&self, text: &str, wanted: Wanted) -> Result<Checked, ExpressionError> {
        self.check(&text.parse()?, wanted)
    }

    pub fn check(
        &self,
        expression: &Expression,
        wanted: Wanted,
    ) -> Result<Checked, ExpressionError> {
        let mut resolver = Resolver::new(self, expression);
        resolver.visit(&expression.root)?;
        let Resolver { meanings, fields, warnings, .. } = resolver;
        let expression = expression.clone();
        let checked =
            Checked(Arc::new(Resolved { expression, wanted, meanings, fields, warnings }));
        self.check_types(&checked).map(|()| checked)
    }

    /// The parts of the state to look at in more steps, because `expression` has a path or a
    /// variant that the known states lack.
    pub fn doubts(&self, expression: &Expression) -> Vec<Pattern> {
        let mut resolver = Resolver::new(self, expression);
        _ = resolver.visit(&expression.root);
        resolver.doubts
    }

    /// Evaluates it on each known state. A field's type can depend on a variant, so one state that
    /// has all its fields and fits is enough.
    fn check_types(&self, checked: &Checked) -> Result<(), ExpressionError> {
        let mut first_error = None;
        let each_state = self.states.chunks(1);
        for states in each_state.chain([&self.states[..]]) {
            let examples = Examples::of(checked, states);
            match Evaluator::without_shortcuts(checked, &examples).answer(u32::MAX.into()) {
                Ok(_) if examples.has_all => return Ok(()),
                Ok(_) => {}
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map_or(Ok(()), Err)
    }
}

/// A value of the right type for each name.
struct Examples {
    readings: Vec<Reading>,
    has_all: bool,
}

impl Examples {
    fn of(checked: &Checked, states: &[Value]) -> Self {
        let mut has_all = true;
        let example = |pattern: &Pattern| {
            let mut reach = Reach::of(pattern, states);
            let is_whole = reach.is_whole(pattern);
            reach.values.retain(|value| is_whole && !value.is_empty_option());
            has_all &= !reach.values.is_empty();
            let mut values = reach.values.into_iter().cloned();
            if pattern.member_depth().is_none() {
                return Reading::One(values.next());
            }
            let members = (0..).zip(values.take(MEMBERS_CHECKED));
            Reading::Members(members.map(|(id, value)| Member { id, value: Some(value) }).collect())
        };
        Self { readings: checked.fields().map(example).collect(), has_all }
    }
}

impl Lookup for Examples {
    fn channel(&self, _: usize, _: u64) -> Option<Value> {
        Some(Value::F32(1.0))
    }

    fn field(&self, index: usize, _: u64) -> Option<&Reading> {
        self.readings.get(index)
    }
}

struct Resolver<'a> {
    vocabulary: &'a Vocabulary,
    names: &'a [Name],
    meanings: Vec<Meaning>,
    fields: Vec<Field>,
    warnings: Vec<String>,
    doubts: Vec<Pattern>,
}

impl<'a> Resolver<'a> {
    fn new(vocabulary: &'a Vocabulary, expression: &'a Expression) -> Self {
        let (names, (fields, warnings, doubts)) = (&expression.names[..], Default::default());
        let meanings = vec![Meaning::Word { nearest: None }; names.len()];
        Self { vocabulary, names, meanings, fields, warnings, doubts }
    }

    fn visit(&mut self, node: &Node) -> Result<(), ExpressionError> {
        match &node.kind {
            &NodeKind::Name(index) => {
                self.meanings[index] = self.resolve(&self.names[index])?;
                Ok(())
            }
            NodeKind::Binary(Operator::Compare(comparison), sides) if comparison.is_equality() => {
                let [left, right] = &**sides;
                let is_literal = matches!(right.kind, NodeKind::Number { .. } | NodeKind::Text(_))
                    || self.unknown_word(right).is_some();
                let (value, other) = match self.unknown_word(left) {
                    Some(word) if !is_literal && self.may_name(word, right) => (right, left),
                    _ => (left, right),
                };
                self.visit(value)?;
                match self.unknown_word(other) {
                    Some(index) => self.resolve_word(index, value),
                    None => self.visit(other),
                }
            }
            kind => kind.children().iter().try_for_each(|child| self.visit(child)),
        }
    }

    /// Few words name a number. Any other is a field that the state does not have yet.
    fn may_name(&self, word: usize, value: &Node) -> bool {
        let NodeKind::Name(index) = value.kind else { return true };
        let Reference::Path(pattern) = &self.names[index].reference else { return true };
        let reach = Reach::of(pattern, &self.vocabulary.states);
        let is_number = reach.is_whole(pattern)
            && reach
                .values
                .iter()
                .all(|it| matches!(it, Value::Int(_) | Value::F32(_) | Value::F64(_)));
        !is_number || self.names[word].word().and_then(keyword_value).is_some()
    }

    /// The index of the name, if `node` is a single word that names no field, channel or flag.
    fn unknown_word(&self, node: &Node) -> Option<usize> {
        let NodeKind::Name(index) = node.kind else { return None };
        let word = self.names[index].word()?;
        let key = Key::Field(word.to_owned().into());
        let is_field = self.vocabulary.states.iter().any(|state| state.child(&key).is_some());
        (!is_field && word != "step" && self.sampled(word).is_none()).then_some(index)
    }

    /// The name at `index` is a word that `value` is compared with.
    fn resolve_word(&mut self, index: usize, value: &Node) -> Result<(), ExpressionError> {
        let name = &self.names[index];
        let (Some(word), Reference::Path(pattern)) = (name.word(), &name.reference) else {
            return Ok(());
        };
        if keyword_value(word).is_some() || word == "ready" {
            return Ok(());
        }
        self.meanings[index] = Meaning::Word { nearest: self.vocabulary.nearest(pattern) };
        let Some(field) = self.field_shown_by(value) else { return Ok(()) };
        let reach = Reach::of(&field, &self.vocabulary.states);
        let values = reach.values.iter().filter(|_| reach.is_whole(&field));
        let seen: Vec<&str> = values.filter_map(|value| name_of(value)).collect();
        if seen.contains(&word) {
            return Ok(());
        }
        self.doubts.extend([field.clone(), pattern.clone()]);
        let is_complete = self.vocabulary.is_complete;
        let is_meant =
            |seen| is_misspelling(word, seen) || is_complete && is_one_letter_off(word, seen);
        if let Some(meant) = seen.iter().find(|seen| is_meant(seen)) {
            let message = format!("did you mean `{meant}`? If not, write \"{word}\" in quotes");
            return Err(ExpressionError::new(name.span.clone(), message));
        }
        if is_complete {
            self.warnings
                .push(format!("{field} is never {word}{}", suggestion(nearest_name(word, seen))));
        }
        Ok(())
    }

    /// The field whose values `node` has, at this step or an earlier one.
    fn field_shown_by(&self, node: &Node) -> Option<Pattern> {
        match &node.kind {
            &NodeKind::Name(index) if let Meaning::Field(field) = self.meanings[index] => {
                Some(self.fields[field].pattern.clone())
            }
            NodeKind::Call(Function::Prev, arguments) => self.field_shown_by(&arguments[0]),
            _ => None,
        }
    }

    fn resolve(&mut self, name: &Name) -> Result<Meaning, ExpressionError> {
        let Vocabulary { channels, flags, actions, axes, events, .. } = self.vocabulary;
        let unknown = |what: &str, typed: &str, known: &mut dyn Iterator<Item = &String>| {
            let known: Vec<&str> = known.map(String::as_str).collect();
            ExpressionError::new(
                name.span.clone(),
                unknown(format_args!("{what} `{typed}`"), typed, &known),
            )
        };
        match &name.reference {
            Reference::Path(pattern) => self.resolve_path(name, pattern),
            Reference::Channel(typed) => (self.sampled(typed))
                .ok_or_else(|| unknown("channel", typed, &mut channels.iter().chain(flags))),
            Reference::Input(test, typed) if self.vocabulary.exact_actions.contains(typed) => {
                Ok(Meaning::ExactInput(*test, typed.as_str().into()))
            }
            Reference::Axis(typed) if self.vocabulary.exact_axes.contains(typed) => {
                Ok(Meaning::ExactAxis(typed.as_str().into()))
            }
            Reference::Input(test, typed) => {
                match actions.iter().position(|action| action == typed) {
                    Some(index) => Ok(Meaning::Input(*test, ActionIndex(index as u8))),
                    None => Err(unknown("action", typed, &mut actions.iter())),
                }
            }
            Reference::Axis(typed) => (axes.iter().find(|axis| axis.name == *typed))
                .map(|axis| Meaning::Axis(axis.clone()))
                .ok_or_else(|| unknown("axis", typed, &mut axes.iter().map(|axis| &axis.name))),
            Reference::Event(typed) => {
                let (kind, sent) = (event_kind(typed.trim()), events.iter().map(String::as_str));
                if !kind.is_empty() && !sent.clone().any(|sent| sent.eq_ignore_ascii_case(kind)) {
                    let is_meant =
                        |sent: &&str| is_misspelling(kind, sent) || is_one_letter_off(kind, sent);
                    let meant = sent.clone().find(is_meant);
                    let advice = suggestion(meant.or_else(|| nearest_name(kind, sent)));
                    let message = format!("no step has sent `{kind}`{advice}");
                    if meant.is_some() {
                        return Err(ExpressionError::new(name.span.clone(), message));
                    }
                    self.warnings.push(message);
                }
                Ok(Meaning::Event(typed.clone()))
            }
        }
    }

    /// The channel or flag of this name.
    fn sampled(&self, typed: &str) -> Option<Meaning> {
        let find = |names: &[String]| {
            let exact = names.iter().position(|name| name == typed);
            exact.or_else(|| names.iter().position(|name| without_spaces(name) == typed))
        };
        let Vocabulary { channels, flags, .. } = self.vocabulary;
        find(channels).map(Meaning::Channel).or_else(|| find(flags).map(Meaning::Flag))
    }

    /// A field comes before a channel of the same name, since a channel has `channel("…")` too.
    fn resolve_path(&mut self, name: &Name, pattern: &Pattern) -> Result<Meaning, ExpressionError> {
        let reach = Reach::of(pattern, &self.vocabulary.states);
        if !reach.is_whole(pattern) {
            match (self.sampled(&pattern.to_string()), name.word()) {
                (Some(meaning), _) => return Ok(meaning),
                (_, Some("step")) => return Ok(Meaning::Step),
                (_, Some(word)) if keyword_value(word).is_some() => {
                    return Ok(Meaning::Word { nearest: None });
                }
                _ => self.check_unseen(name.span.clone(), pattern, &reach)?,
            }
        } else if let Some(depth) = reach.missing_member {
            let member = Pattern(pattern.0[..depth].to_vec());
            // A member may live only between the states that are known.
            if self.vocabulary.is_complete {
                self.warnings.push(format!("{member} is in no state of this run"));
            }
            self.doubts.push(member);
        }
        let known = self.fields.iter().position(|field| field.pattern == *pattern);
        Ok(Meaning::Field(known.unwrap_or_else(|| {
            self.fields.push(Field::new(pattern.clone()));
            self.fields.len() - 1
        })))
    }

    /// Accepts a path that no known state has only if the state may have it at another step.
    fn check_unseen(
        &mut self,
        span: Range<usize>,
        pattern: &Pattern,
        reach: &Reach<'_>,
    ) -> Result<(), ExpressionError> {
        self.doubts.push(Pattern(pattern.0.iter().take(reach.depth + 1).cloned().collect()));
        let (key, parts) =
            (pattern.0.get(reach.depth).and_then(Option::as_ref), reach.part_names());
        let typed = key.map(Key::text).unwrap_or_default();
        if reach.may_vary() || (self.vocabulary.may_gain_fields && !parts.is_empty()) {
            self.doubts
                .extend(reach.may_vary().then(|| Pattern(pattern.0[..reach.depth].to_vec())));
            let is_wrong = if self.vocabulary.is_complete {
                !parts.is_empty()
            } else {
                parts.iter().any(|part| is_misspelling(&typed, part))
            };
            if !is_wrong {
                let advice = suggestion(self.vocabulary.nearest(pattern).as_deref());
                self.warnings.push(format!("{pattern} has not been seen in the state{advice}"));
                return Ok(());
            }
        }
        let advice = match self.vocabulary.nearest(pattern) {
            _ if typed.contains('-') && !parts.iter().any(|part| part.contains('-')) => {
                "; to subtract, put spaces around `-`".into()
            }
            nearest => {
                suggestion(self.vocabulary.call_for(&pattern.to_string()).or(nearest).as_deref())
            }
        };
        let place = if self.vocabulary.states.is_empty() { "a channel" } else { "in the state" };
        Err(ExpressionError {
            span,
            message: format!("{pattern} is not {place}{advice}"),
            is_missing_path: true,
        })
    }
}

fn suggestion(name: Option<&str>) -> String {
    name.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}
