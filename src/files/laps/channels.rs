//! The columns that are neither time nor distance: channels, flags and position.

use std::collections::HashMap;

use super::{field::Field, heading::Tag, names::is_coordinate};
use crate::{
    analysis::{
        telemetry::{ChannelSamples, FlagSamples, Gps, name_key},
        units::Quantity,
    },
    files::table::Format,
    sim::Role,
};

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

pub fn gps(fields: &[Field]) -> Option<Gps> {
    let degrees = |nouns: &[&str], limit: f64| {
        fields.iter().filter(|field| is_coordinate(&field.heading.name, nouns)).find_map(|field| {
            let size = match field.unit() {
                Some(unit) => (unit.quantity == Quantity::Angle).then_some(unit.size)?,
                None => 1.0,
            };
            // A receiver without a fix writes zeros.
            let fix = |value: &f64| {
                Some(value * size).filter(|value| *value != 0.0 && value.abs() <= limit)
            };
            let values: Vec<f64> =
                field.numbers.values.iter().map(|value| fix(value).unwrap_or(f64::NAN)).collect();
            values.iter().any(|value| value.is_finite()).then_some(values)
        })
    };
    Some(Gps {
        latitude: degrees(&["latitude", "lat"], 90.0)?,
        longitude: degrees(&["longitude", "long", "lon", "lng"], 180.0)?,
    })
}

/// Gives position roles to x and to whichever of y and z is wider: games differ on which is up.
pub fn find_position(channels: &mut [ChannelSamples]) {
    if channels.iter().any(|channel| channel.role == Some(Role::PositionX)) {
        return;
    }
    let named =
        |letter| channels.iter().position(|channel| is_coordinate(&channel.name, &[letter]));
    let extent = |&index: &usize| {
        let values = || channels[index].values.iter().copied();
        values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min)
    };
    let across = [named("z"), named("y")]
        .into_iter()
        .flatten()
        .max_by(|a, b| extent(a).total_cmp(&extent(b)));
    if let (Some(x), Some(y)) = (named("x"), across) {
        channels[x].role = Some(Role::PositionX);
        channels[y].role = Some(Role::PositionY);
    }
}
