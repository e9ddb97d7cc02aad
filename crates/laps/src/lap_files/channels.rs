//! The columns that are neither time nor distance, as channels and flags.

use std::collections::HashMap;

use tickscope_run::telemetry::{ChannelSamples, FlagSamples, name_key};

use super::{field::Field, heading::Tag};
use crate::table::Format;

pub fn channels_and_flags(fields: Vec<Field>) -> (Vec<ChannelSamples>, Vec<FlagSamples>) {
    let (mut channels, mut flags) = (Vec::new(), Vec::new());
    let mut seen: HashMap<String, usize> = HashMap::new();
    for Field { heading, numbers, .. } in fields {
        // A column without a name is a row index, or a stray cell.
        if heading.name.is_empty() || numbers.values.is_empty() {
            continue;
        }
        let same_name = seen.entry(format!("{} {}", heading.name, heading.unit)).or_default();
        *same_name += 1;
        let name = match *same_name {
            1 => heading.name,
            nth => format!("{} #{nth}", heading.name),
        };

        let is_boolean =
            numbers.format == Format::Boolean && numbers.values.iter().any(|value| !value.is_nan());
        if heading.tag == Some(Tag::Flag) || is_boolean {
            flags.push(FlagSamples { name: name.clone(), on: held_on(&numbers.values) });
        }
        // A brake that is only on or off is still the channel that a driver looks for.
        if heading.tag != Some(Tag::Flag) && (!is_boolean || name_key(&name) == "brake") {
            let role = if let Some(Tag::Role(role)) = heading.tag { Some(role) } else { None };
            let values = numbers.values.iter().map(|&value| value as f32).collect();
            channels.push(ChannelSamples { name, unit: heading.unit, role, values });
        }
    }
    (channels, flags)
}

/// An empty cell leaves a flag as it was.
fn held_on(values: &[f64]) -> Vec<bool> {
    let mut on = false;
    let step = |value: &f64| {
        on = if value.is_nan() { on } else { *value != 0.0 };
        on
    };
    values.iter().map(step).collect()
}
