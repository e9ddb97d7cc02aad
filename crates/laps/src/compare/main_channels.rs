//! Recognises the speed and the driver's controls among a run's channels.

use tickscope_run::{
    telemetry::{ChannelSamples, name_words},
    units::{Quantity, Unit},
};

/// The channels that a driver looks at first, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MainChannel {
    Speed,
    Throttle,
    Brake,
    Steering,
    Rpm,
    Gear,
}

/// The words that loggers use for each.
#[rustfmt::skip]
const WORDS: [(MainChannel, &[&str]); 6] = [
    (MainChannel::Speed, &["speed", "velocity", "spd"]),
    (MainChannel::Throttle, &["throttle", "tps", "accelerator", "accelerate", "gas"]),
    (MainChannel::Brake, &["brake", "brakes", "braking"]),
    (MainChannel::Steering, &["steer", "steering"]),
    (MainChannel::Rpm, &["rpm", "rpms", "revs"]),
    (MainChannel::Gear, &["gear"]),
];

/// A name with a word that starts with one of these is not a main channel, as in `brake temp`.
const DETAIL_WORDS: &[&str] = &[
    "temp", "bias", "wind", "limit", "wear", "time", "dist", "index", "max", "vertical", "angular",
    "hand", "torque",
];

impl MainChannel {
    /// The kind that a word of the name stands for. The name may also be an action's.
    pub fn named(name: &str) -> Option<Self> {
        let words = name_words(name);
        let is_named = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        WORDS.into_iter().rfind(|(_, names)| is_named(names)).map(|(kind, _)| kind)
    }

    pub fn of(channel: &ChannelSamples) -> Option<Self> {
        let kind = Self::named(&channel.name)?;
        let is_engine = name_words(&channel.name).iter().any(|word| word == "engine");
        match (kind, Unit::parse(&channel.unit).map(|unit| unit.quantity)) {
            _ if is_detail(channel) => None,
            (Self::Speed, Some(Quantity::Rotation)) if is_engine => Some(Self::Rpm),
            (Self::Speed, Some(quantity)) if quantity != Quantity::Speed => None,
            _ => Some(kind),
        }
    }
}

/// Whether the channel is bookkeeping, or a detail of the car.
pub fn is_detail(channel: &ChannelSamples) -> bool {
    let is_detail = |word: &String| DETAIL_WORDS.iter().any(|detail| word.starts_with(detail));
    channel.role.is_some() || name_words(&channel.name).iter().any(is_detail)
}
