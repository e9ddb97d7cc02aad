//! The channels of one whole run, whether it was recorded here or read from a file.

use std::ops::Range;

use super::units::convert_to_metres;
use crate::sim::Role;

/// A channel, with one value a row. NaN means that the row has no sample.
#[derive(Clone, Debug, PartialEq)]
pub struct ChannelSamples {
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
    pub values: Vec<f32>,
}

/// A flag, with one value a row.
#[derive(Clone, Debug, PartialEq)]
pub struct FlagSamples {
    pub name: String,
    pub on: Vec<bool>,
}

/// The distance channel as written, with its dips, spikes and gaps.
#[derive(Clone, Debug)]
pub struct Distance {
    pub name: String,
    /// "m" if the file had any unit of length, because the values are converted.
    pub unit: String,
    pub values: Vec<f64>,
}

/// The rows of one lap. Time never falls within them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lap {
    pub number: i64,
    pub rows: Range<usize>,
}

/// Latitude and longitude in degrees. `f32` would round them by almost a metre.
#[derive(Clone, Debug)]
pub struct Gps {
    pub latitude: Vec<f64>,
    pub longitude: Vec<f64>,
}

/// Where the rows came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TelemetryOrigin {
    /// A recording or its export. Row n is step n, and it is compared whole by default.
    Recording,
    /// A logger's file, of which one lap is compared. It has at least one.
    Log {
        /// The columns and units that were read, as a phrase.
        columns: String,
        /// The value of `--distance`, if one was given.
        distance_choice: Option<String>,
    },
}

/// One whole run or file. Every series in it has one value a row.
#[derive(Clone, Debug)]
pub struct Telemetry {
    pub name: String,
    pub source: TelemetryOrigin,
    /// Always finite. In a log it may start again with each lap.
    pub time_s: Vec<f64>,
    pub distance: Option<Distance>,
    pub laps: Vec<Lap>,
    pub channels: Vec<ChannelSamples>,
    pub flags: Vec<FlagSamples>,
    pub gps: Option<Gps>,
    /// What was guessed or skipped in reading it.
    pub warnings: Vec<String>,
}

impl Telemetry {
    /// A recording, with row n at step n. Distance, laps, checkpoints and position come from roles.
    pub fn from_steps(
        name: String,
        steps_per_second: u32,
        channels: Vec<ChannelSamples>,
        flags: Vec<FlagSamples>,
    ) -> Self {
        let lengths = channels.iter().map(|channel| channel.values.len());
        let rows = lengths.chain(flags.iter().map(|flag| flag.on.len())).max().unwrap_or(0);
        let rate = f64::from(steps_per_second.max(1));
        Self::from_timed_steps(
            name,
            (0..rows).map(|step| step as f64 / rate).collect(),
            channels,
            flags,
        )
    }

    /// Like [`from_steps`](Self::from_steps), given each step's time, which must never fall.
    pub fn from_timed_steps(
        name: String,
        time_s: Vec<f64>,
        mut channels: Vec<ChannelSamples>,
        mut flags: Vec<FlagSamples>,
    ) -> Self {
        channels.iter_mut().for_each(|channel| channel.values.resize(time_s.len(), f32::NAN));
        flags.iter_mut().for_each(|flag| flag.on.resize(time_s.len(), false));
        let with_role = |role| channels.iter().find(|channel| channel.role == Some(role));
        Self {
            name,
            source: TelemetryOrigin::Recording,
            time_s,
            distance: with_role(Role::Distance).map(ChannelSamples::as_distance),
            laps: with_role(Role::Lap)
                .map_or_else(Vec::new, |channel| recorded_laps(&channel.values)),
            channels,
            flags,
            gps: None,
            warnings: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.time_s.len()
    }

    pub fn is_recording(&self) -> bool {
        self.source == TelemetryOrigin::Recording
    }

    pub fn channel_with_role(&self, role: Role) -> Option<&ChannelSamples> {
        self.channels.iter().find(|channel| channel.role == Some(role))
    }

    /// The channels that could serve as distance: they rise, and within a lap they never fall.
    pub fn rising_channels(&self) -> impl Iterator<Item = &ChannelSamples> {
        // A lap or checkpoint count also rises, but it is too coarse to be a distance.
        let is_count =
            |channel: &&ChannelSamples| matches!(channel.role, Some(Role::Lap | Role::Checkpoint));
        self.channels.iter().filter(move |channel| !is_count(channel)).filter(|channel| match self
            .source
        {
            TelemetryOrigin::Recording => only_rises(&channel.values),
            TelemetryOrigin::Log { .. } => {
                self.laps.iter().all(|lap| only_rises(&channel.values[lap.rows.clone()]))
            }
        })
    }
}

impl ChannelSamples {
    pub fn as_distance(&self) -> Distance {
        let mut values: Vec<f64> = self.values.iter().copied().map(f64::from).collect();
        let unit = convert_to_metres(&mut values, &self.unit);
        Distance { name: self.name.clone(), unit, values }
    }
}

/// A name without its letter case, spaces and punctuation: `Lap_Time` and `lap time` are one name.
pub fn name_key(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn only_rises(values: &[f32]) -> bool {
    let samples = || values.iter().filter(|value| value.is_finite());
    samples().is_sorted() && samples().next() < samples().next_back()
}

/// A lap ends on the step that begins the next, so that the lap times add up to the run.
fn recorded_laps(numbers: &[f32]) -> Vec<Lap> {
    let mut laps: Vec<Lap> = Vec::new();
    for (step, number) in numbers.iter().enumerate().filter(|(_, number)| number.is_finite()) {
        let number = *number as i64;
        // Backing over the line and crossing it again starts no lap.
        if laps.last().is_none_or(|lap| number > lap.number) {
            if let Some(lap) = laps.last_mut() {
                lap.rows.end = step + 1;
            }
            laps.push(Lap { number, rows: step..numbers.len() });
        }
    }
    laps
}
