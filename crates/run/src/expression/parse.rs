//! The grammar.

use std::ops::Range;

use tickscope_format::{
    spelling::unknown,
    tree::{Pattern, SyntaxError, Value, is_name_char, split_quoted},
};
use winnow::{
    LocatingSlice, Parser, Stateful,
    ascii::{digit0, digit1},
    combinator::{Infix, alt, expression, fail, not, opt, preceded, separated, terminated},
    error::ParserError,
    stream::{Location, Stream},
    token::{one_of, take_while},
};

use super::{
    Expression, ExpressionError,
    syntax::{
        Aggregate, Arithmetic, CALLEES, Callee, Function, Name, Node, NodeKind, Operator,
        Reference, Relation,
    },
};

const MAX_BYTES: usize = 4096;
/// Parsing and evaluation recurse once for each level.
const MAX_LEVELS: usize = 64;

#[derive(Debug, Default)]
struct State {
    names: Vec<Name>,
    open_levels: usize,
}

type Input<'a> = Stateful<LocatingSlice<&'a str>, State>;

enum Stop {
    /// Another rule may match here.
    NoMatch,
    Error(Box<ExpressionError>),
}

impl<'a> ParserError<Input<'a>> for Stop {
    type Inner = Self;

    fn from_input(_: &Input<'a>) -> Self {
        Self::NoMatch
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::NoMatch)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

type Parsed<T> = Result<T, Stop>;

fn refuse<T>(span: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(Stop::Error(Box::new(ExpressionError::new(span, message))))
}

fn expected<T>(input: &Input<'_>, what: &str) -> Parsed<T> {
    refuse_here(input, SyntaxError::expected(what, input))
}

fn refuse_here<T>(input: &Input<'_>, error: SyntaxError) -> Parsed<T> {
    let start = input.current_token_start();
    let token = input.split_whitespace().next().unwrap_or_default();
    refuse(start..start + token.len(), error.to_string())
}

pub fn parse(text: &str) -> Result<Expression, ExpressionError> {
    if text.len() > MAX_BYTES {
        let message = format!("the expression is longer than the limit of {MAX_BYTES} bytes");
        return Err(ExpressionError::new(text.floor_char_boundary(MAX_BYTES)..text.len(), message));
    }
    let mut input = Input { input: LocatingSlice::new(text), state: State::default() };
    match whole(&mut input) {
        Ok(root) => Ok(Expression { text: text.into(), root, names: input.state.names }),
        Err(Stop::Error(error)) => Err(*error),
        Err(Stop::NoMatch) => unreachable!("a missing value is an error"),
    }
}

fn whole(input: &mut Input<'_>) -> Parsed<Node> {
    let root = operations(input)?;
    if !input.is_empty() {
        let doubled = ["==", "&&", "||"].into_iter().find(|pair| input.starts_with(&pair[..1]));
        return expected(input, &doubled.map_or("an operator".into(), |pair| format!("`{pair}`")));
    }
    if root.is_per_member {
        return refuse(
            root.span,
            "`[*]` gives a value for each member; put it inside any, all, count, sum, mean, min or max",
        );
    }
    Ok(root)
}

fn spaces(input: &mut Input<'_>) -> Parsed<()> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

fn operations(input: &mut Input<'_>) -> Parsed<Node> {
    expression(operand).infix(operator).parse_next(input)
}

fn operator<'a>(input: &mut Input<'a>) -> Parsed<Infix<Input<'a>, Node, Stop>> {
    use {Arithmetic::*, Relation::*};
    macro_rules! first_of {
        ($($symbol:literal, $power:literal, $operator:expr;)*) => {
            $(if opt($symbol).parse_next(input)?.is_some() {
                return Ok(Infix::Left($power, |_, left, right| {
                    let span = left.span.start..right.span.end;
                    node(span, NodeKind::Binary($operator, Box::new([left, right])))
                }));
            })*
        };
    }
    first_of! {
        "||", 1, Operator::Or;
        "&&", 3, Operator::And;
        "==", 5, Operator::Compare(Equal);
        "!=", 5, Operator::Compare(NotEqual);
        "<=", 5, Operator::Compare(AtMost);
        ">=", 5, Operator::Compare(AtLeast);
        "<", 5, Operator::Compare(Below);
        ">", 5, Operator::Compare(Above);
        "+", 7, Operator::Arithmetic(Add);
        "-", 7, Operator::Arithmetic(Subtract);
        "*", 9, Operator::Arithmetic(Multiply);
        "/", 9, Operator::Arithmetic(Divide);
        "%", 9, Operator::Arithmetic(Remainder);
    }
    fail(input)
}

/// A value with the spaces on both its sides.
fn operand(input: &mut Input<'_>) -> Parsed<Node> {
    spaces(input)?;
    input.state.open_levels += 1;
    if input.state.open_levels > MAX_LEVELS {
        let start = input.current_token_start();
        return too_deep(start..start + input.len());
    }
    let value = alt((number, text, prefixed, bracketed, call, path));
    let value = terminated(value, spaces).parse_next(input)?;
    input.state.open_levels -= 1;
    Ok(value)
}

fn too_deep<T>(span: Range<usize>) -> Parsed<T> {
    refuse(span, format!("the expression is nested deeper than the limit of {MAX_LEVELS} levels"))
}

fn node(span: Range<usize>, kind: NodeKind) -> Parsed<Node> {
    let children = kind.children();
    let height = children.iter().map(|child| child.height).max().unwrap_or(0) + 1;
    if height > MAX_LEVELS {
        return too_deep(span);
    }
    let is_per_member = children.iter().any(|child| child.is_per_member)
        && !matches!(kind, NodeKind::Call(Function::Aggregate(_), _));
    Ok(Node { span, kind, height, is_per_member })
}

fn number(input: &mut Input<'_>) -> Parsed<Node> {
    let sign = || opt(one_of(['+', '-']));
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let finite = (digits, opt((one_of(['e', 'E']), sign(), digit1))).void();
    // `2d` and `0.x` are paths.
    let end = not(one_of(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '[')));
    let written = terminated((sign(), alt((finite, "inf".void()))).take(), end);
    let (digits, span): (&str, _) = written.with_span().parse_next(input)?;
    let value = (digits.parse().map(Value::Int).ok())
        .or_else(|| digits.parse().map(Value::BigInt).ok())
        .or_else(|| digits.parse().map(Value::F64).ok());
    let (value, single) = value.zip(digits.parse().ok()).ok_or(Stop::NoMatch)?;
    node(span, NodeKind::Number { value, single })
}

/// Runs one of the readers that paths share with configs.
fn split_with<T>(
    input: &mut Input<'_>,
    split: fn(&str) -> Result<(T, &str), SyntaxError>,
) -> Parsed<(T, Range<usize>)> {
    let (value, rest) = split(input).or_else(|error| refuse_here(input, error))?;
    let (start, length) = (input.current_token_start(), input.len() - rest.len());
    input.next_slice(length);
    Ok((value, start..start + length))
}

fn text(input: &mut Input<'_>) -> Parsed<Node> {
    if !input.starts_with('"') {
        return fail(input);
    }
    let (text, span) = split_with(input, split_quoted)?;
    node(span, NodeKind::Text(text))
}

fn prefixed(input: &mut Input<'_>) -> Parsed<Node> {
    let start = input.current_token_start();
    let function = alt(('!'.value(Function::Not), '-'.value(Function::Negate)));
    let (function, value) = (function, operand).parse_next(input)?;
    node(start..value.span.end, NodeKind::Call(function, vec![value]))
}

fn closing_bracket(input: &mut Input<'_>) -> Parsed<()> {
    ')'.void().parse_next(input).or_else(|_: Stop| expected(input, "`)`"))
}

fn bracketed(input: &mut Input<'_>) -> Parsed<Node> {
    let inside = preceded('(', terminated(operations, closing_bracket));
    inside.with_span().map(|(inside, span)| Node { span, ..inside }).parse_next(input)
}

fn call(input: &mut Input<'_>) -> Parsed<Node> {
    let name = take_while(1.., is_name_char).with_span();
    let (name, name_span): (&str, _) = terminated(name, (spaces, '(')).parse_next(input)?;
    let Some(&(_, callee)) = CALLEES.iter().find(|(known, _)| *known == name) else {
        let known = CALLEES.map(|(known, _)| known);
        return refuse(name_span, unknown(format_args!("function `{name}`"), name, &known));
    };
    let arguments: Vec<Node> =
        terminated(separated(1.., operations, ','), closing_bracket).parse_next(input)?;
    let span = name_span.start..input.current_token_start();
    let function = match (callee, &arguments[..]) {
        (Callee::Reference(reference), [Node { kind: NodeKind::Text(text), span: inside, .. }]) => {
            return Ok(Node { span, ..named(input, inside.clone(), reference(text.clone()))? });
        }
        (Callee::Reference(_), _) => {
            return refuse(span, format!("`{name}` takes one name in quotes"));
        }
        (Callee::Function(Function::Min), [_]) => Function::Aggregate(Aggregate::Min),
        (Callee::Function(Function::Max), [_]) => Function::Aggregate(Aggregate::Max),
        (Callee::Function(function @ (Function::Min | Function::Max | Function::Hypot)), _)
        | (Callee::Function(function), [_]) => function,
        (Callee::Function(_), _) => return refuse(span, format!("`{name}` takes one value")),
    };
    node(span, NodeKind::Call(function, arguments))
}

fn path(input: &mut Input<'_>) -> Parsed<Node> {
    if !input.starts_with(|c| is_name_char(c) || c == '[') {
        return expected(input, "a value");
    }
    let (pattern, span) = split_with(input, Pattern::split_from)?;
    let is_per_member = pattern.member_depth().is_some();
    Ok(Node { is_per_member, ..named(input, span, Reference::Path(pattern))? })
}

fn named(input: &mut Input<'_>, span: Range<usize>, reference: Reference) -> Parsed<Node> {
    let names = &mut input.state.names;
    names.push(Name { span: span.clone(), reference });
    node(span, NodeKind::Name(names.len() - 1))
}
