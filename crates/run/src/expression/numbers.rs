//! Arithmetic on values that are known to be numbers or timers. Integers stay exact while they
//! can, and everything else is computed as `f64`.

use std::cmp::Ordering;

use tickscope_format::tree::Value;

use super::syntax::Arithmetic;

fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Int(value) => Some(*value),
        Value::Timer(timer) => Some(timer.steps_to_go().into()),
        _ => None,
    }
}

pub fn float(value: &Value) -> f64 {
    value.number().unwrap_or(f64::NAN)
}

#[inline(always)]
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::BigInt(a), Value::BigInt(b)) => Some(a.cmp(b)),
        (Value::Int(_), Value::BigInt(_)) => Some(Ordering::Less),
        (Value::BigInt(_), Value::Int(_)) => Some(Ordering::Greater),
        _ => float(left).partial_cmp(&float(right)),
    }
}

impl Arithmetic {
    pub fn apply(self, left: &Value, right: &Value) -> Value {
        let exact = integer(left).zip(integer(right)).and_then(|(a, b)| match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => None,
            Self::Remainder => a.checked_rem(b),
        });
        let (a, b) = (float(left), float(right));
        exact.map(Value::Int).unwrap_or_else(|| {
            Value::F64(match self {
                Self::Add => a + b,
                Self::Subtract => a - b,
                Self::Multiply => a * b,
                Self::Divide => a / b,
                Self::Remainder => a % b,
            })
        })
    }
}

pub fn negated(value: &Value) -> Value {
    match value {
        Value::F32(value) => Value::F32(-value),
        _ => {
            integer(value).and_then(i128::checked_neg).map_or(Value::F64(-float(value)), Value::Int)
        }
    }
}

pub fn absolute(value: &Value) -> Value {
    if float(value).is_sign_negative() { negated(value) } else { value.clone() }
}

/// The lower or the higher of two. A NaN wins, so that it is not hidden.
pub fn extreme<'a>(side: Ordering, left: &'a Value, right: &'a Value) -> &'a Value {
    if order(right, left) == Some(side) || float(right).is_nan() { right } else { left }
}
