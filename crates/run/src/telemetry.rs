//! The channels of one whole run, whether it was recorded here or read from a file.

use std::ops::Range;

use tickscope_engine::sim::Role;

use crate::units::{Quantity, Unit, convert_to_metres};

/// In a lap file, empty cells are interpolated across gaps of at most this length.
pub const MAX_SAMPLE_GAP_S: f64 = 2.0;
const METRES_PER_DEGREE: f64 = 111_195.0;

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

/// The steps over which an action was held.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionSamples {
    pub name: String,
    pub holds: Vec<Range<usize>>,
}

/// The distance channel as written, with its dips, spikes and gaps.
#[derive(Clone, Debug)]
pub struct Distance {
    pub name: String,
    /// "m" if the file had any unit of length, because the values are converted.
    pub unit: String,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lap {
    pub number: i64,
    /// Time never falls within these rows, nor in the closing rows.
    pub rows: Range<usize>,
    /// How many rows after `rows` are needed to reach the line. Their distance may have reset.
    pub closing_rows: usize,
    /// The time from the line, if more is known than the times of the first and last row.
    pub time_s: Option<f64>,
    /// Whether the run was seen to cross the line at the end.
    pub reaches_line: bool,
    pub fault: Option<LapFault>,
}

/// Why the time of a lap in a lap file cannot be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LapFault {
    /// The log pauses, or skips a part of the course.
    Gap,
    /// The clock stands still while the run moves.
    FrozenClock,
}

/// Latitude and longitude in degrees. `f32` would round them by almost a metre.
#[derive(Clone, Debug)]
pub struct Gps {
    pub latitude: Vec<f64>,
    pub longitude: Vec<f64>,
}

/// A flat map that touches the Earth at one latitude and longitude.
#[derive(Clone, Copy, Debug)]
pub struct GpsPlane {
    origin: [f64; 2],
    metres_per_degree_east: f64,
}

/// Where the rows came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TelemetrySource {
    /// A recording or its export. Row n is step n, and it is compared whole by default.
    Recording,
    /// A logger's file, of which one lap is compared. It has at least one.
    LapFile {
        /// The columns and units that were read, as a phrase.
        columns: String,
        /// The value of `--distance`, if one was given.
        distance_choice: Option<String>,
        /// A guess about a column or a unit that nothing in the file confirms.
        unchecked_guess: Option<String>,
    },
}

/// One whole run or file. Every series in it has one value a row.
#[derive(Clone, Debug)]
pub struct Telemetry {
    pub name: String,
    pub source: TelemetrySource,
    /// Always finite. In a lap file it may start again with each lap.
    pub time_s: Vec<f64>,
    pub distance: Option<Distance>,
    pub laps: Vec<Lap>,
    pub channels: Vec<ChannelSamples>,
    pub flags: Vec<FlagSamples>,
    /// Only a recording has these.
    pub actions: Vec<ActionSamples>,
    pub gps: Option<Gps>,
    /// Whether its file could be read only in part.
    pub is_partial: bool,
    /// What was guessed or skipped in reading it.
    pub warnings: Vec<String>,
}

impl Telemetry {
    /// A recording, with row n at step n. Distance, laps, checkpoints and position come from roles.
    /// `time_s` must never fall.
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
            source: TelemetrySource::Recording,
            time_s,
            distance: with_role(Role::Distance).map(ChannelSamples::as_distance),
            laps: with_role(Role::Lap)
                .map_or_else(Vec::new, |channel| recorded_laps(&channel.values)),
            channels,
            flags,
            actions: Vec::new(),
            gps: None,
            is_partial: false,
            warnings: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.time_s.len()
    }

    pub fn is_recording(&self) -> bool {
        self.source == TelemetrySource::Recording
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
            TelemetrySource::Recording => {
                // A lap's last row is the first of the next, in which the channel may have restarted.
                let in_lap = |lap: &Lap| {
                    &channel.values[lap.rows.start..lap.rows.end - usize::from(lap.reaches_line)]
                };
                let is_rising = |lap: &Lap| in_lap(lap).len() < 2 || only_rises(in_lap(lap));
                only_rises(&channel.values)
                    || self.laps.len() > 1
                        && self.laps.iter().all(is_rising)
                        && only_rises(in_lap(&self.laps[0]))
            }
            TelemetrySource::LapFile { .. } => {
                self.laps.iter().all(|lap| only_rises(&channel.values[lap.rows.clone()]))
            }
        })
    }
}

impl Lap {
    pub fn new(number: i64, rows: Range<usize>) -> Self {
        Self { number, rows, closing_rows: 0, time_s: None, reaches_line: false, fault: None }
    }
}

impl Gps {
    /// Latitude and longitude.
    pub fn fix(&self, row: usize) -> [f64; 2] {
        [self.latitude[row], self.longitude[row]]
    }

    /// The plane at the first fix in `rows`.
    pub fn plane(&self, rows: Range<usize>) -> Option<GpsPlane> {
        let origin = rows.map(|row| self.fix(row)).find(|fix| (fix[0] + fix[1]).is_finite())?;
        let metres_per_degree_east = METRES_PER_DEGREE * origin[0].to_radians().cos();
        Some(GpsPlane { origin, metres_per_degree_east })
    }
}

impl GpsPlane {
    /// Metres east and north of the origin.
    pub fn metres(&self, [latitude, longitude]: [f64; 2]) -> [f64; 2] {
        let (north, east) = (latitude - self.origin[0], longitude - self.origin[1]);
        [east * self.metres_per_degree_east, north * METRES_PER_DEGREE]
    }
}

impl ChannelSamples {
    /// Whether it counts time or rows. Such a channel rises, but says nothing about the course.
    pub fn is_clock(&self) -> bool {
        #[rustfmt::skip]
        const WORDS: &[&str] = &[
            "time", "timestamp", "elapsed", "clock", "date", "utc", "epoch", "t", "frame", "tick",
            "ticks", "step", "row", "record", "sample", "index",
        ];
        match Unit::parse(&self.unit) {
            Some(unit) => unit.quantity == Quantity::Time,
            None => name_words(&self.name).iter().any(|word| WORDS.contains(&word.as_str())),
        }
    }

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

/// The words of a name, in lower case: `GPSSpeed_2` is `gps`, `speed` and `2`.
pub fn name_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| letters[index]);
        let is_before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let is_capital = letter.is_uppercase() && (before.is_lowercase() || is_before_lower);
        if is_capital || letter.is_numeric() != before.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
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
                (lap.rows.end, lap.reaches_line) = (step + 1, true);
            }
            laps.push(Lap::new(number, step..numbers.len()));
        }
    }
    laps
}
