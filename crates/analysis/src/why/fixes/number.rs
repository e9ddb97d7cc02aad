//! A number of the config, and the values that it can move to.

use tickscope_format::tree::Value;
use tickscope_run::config::{Setting, SettingKind};

use super::NewValue;

/// A number is tried from 0 up to this many times its value.
const MAX_FACTOR: f64 = 8.0;

/// It moves in units of 1, or for a float, of its third digit.
#[derive(Clone)]
pub struct Number {
    pub path: String,
    is_whole: bool,
    value: f64,
    unit: f64,
}

impl Number {
    pub fn of(setting: Setting) -> Option<Self> {
        let value =
            setting.value.replace('_', "").parse().ok().filter(|it: &f64| it.abs() < 1e14)?;
        let unit = match setting.kind {
            SettingKind::Integer => 1.0,
            SettingKind::Float if value == 0.0 => 0.01,
            SettingKind::Float => 10f64.powf(value.abs().log10().floor() - 2.0),
            _ => return None,
        };
        let is_whole = matches!(setting.kind, SettingKind::Integer);
        Some(Self { path: setting.path, is_whole, value, unit })
    }

    /// A move that is neither slight nor extreme.
    pub fn fair_units(&self) -> i64 {
        ((self.value.abs() / self.unit / 2.0) as i64).max(8)
    }

    /// To a quarter of its value or to three times that, unless a fair move is more.
    pub fn large_units(&self, sign: i64) -> i64 {
        let share = if self.value * (sign as f64) < 0.0 { 0.75 } else { 2.0 };
        ((share * self.value.abs() / self.unit) as i64).max(self.fair_units())
    }

    /// It never changes its sign.
    pub fn max_units(&self, sign: i64) -> i64 {
        let to_zero = self.value.abs() / self.unit;
        match self.value * (sign as f64) < 0.0 {
            true => to_zero.round() as i64,
            false => {
                (to_zero * (MAX_FACTOR - 1.0)).max(1000.0 * f64::from(self.value == 0.0)) as i64
            }
        }
    }

    /// Evenly spaced moves. A whole number is often a time, and gets enough for each of its steps.
    pub fn evenly_up_to(&self, units: i64) -> impl Iterator<Item = i64> + use<> {
        let count = if self.is_whole { 400 } else { 32 };
        (1..=count).map(move |nth| units * nth / count)
    }

    pub fn relative_size(&self, units: i64) -> f64 {
        units.abs() as f64 * self.unit / self.value.abs().max(self.unit)
    }

    pub fn moved(&self, units: i64) -> NewValue {
        let value = ((self.value / self.unit).round() + units as f64) * self.unit;
        let [old, value] = match self.is_whole {
            true => [self.value, value].map(|it| Value::Int(it as i128)),
            false => [self.value, format!("{value:.6e}").parse().unwrap_or(value)].map(Value::F64),
        };
        NewValue { path: self.path.clone(), old, value, counter: None }
    }
}
