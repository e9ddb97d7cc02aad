//! Generated frame times: a steady rate, optionally with seeded jitter, noise and stalls.

use std::{
    fmt::{self, Display},
    ops::RangeInclusive,
    str::FromStr,
};

use tickscope_engine::NANOS_PER_SECOND;
use twox_hash::XxHash3_64;

const MICROHERTZ_PER_HERTZ: u64 = 1_000_000;
const RATES_MICROHERTZ: RangeInclusive<u64> = 100_000..=10_000 * MICROHERTZ_PER_HERTZ;
pub(super) const MAX_TIME_NS: u64 = 3600 * NANOS_PER_SECOND;
/// Keeps the random numbers of noise apart from those of jitter.
const NOISE_STREAM: u64 = 1 << 63;
const UNITS_NS: [(&str, u64); 4] =
    [("ns", 1), ("us", 1000), ("ms", 1_000_000), ("s", 1_000_000_000)];

/// The length of every frame, written as `59.94`, `60,noise=0.2ms` or `120,stall=95ms/2s,seed=3`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rate {
    microhertz: u64,
    /// A frame starts late by at most this much.
    /// Makes frames only late. Stored scenarios have it, and noise has replaced it.
    jitter_ns: u64,
    /// A frame starts early or late by at most this much, as it does under real vsync.
    noise_ns: u64,
    stall: Option<Stall>,
    seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stall {
    length_ns: u64,
    every_ns: u64,
}

/// Why a schedule could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ScheduleError {
    #[error("`{0}` is not a frame rate from 0.1 to 10000 with at most 6 decimals")]
    Rate(String),
    #[error("`{0}` is not a time of at most 3600s with its unit, such as 500us, 2ms or 1.5s")]
    Time(String),
    #[error("`{0}` is not a seed, which is a whole number from 0")]
    Seed(String),
    #[error("`{0}` is not like noise=0.2ms, stall=95ms/2s or seed=3")]
    Part(String),
    #[error("{0} is given twice")]
    Repeated(String),
    #[error("jitter must be less than a frame, which lasts {}", time_text(*.frame_ns))]
    JitterTooLong { frame_ns: u64 },
    #[error("twice the noise, plus any jitter, must be less than a frame, which lasts {}", time_text(*.frame_ns))]
    NoiseTooLong { frame_ns: u64 },
    #[error("a stall must be longer than a frame and shorter than the time between stalls")]
    StallLength,
}

impl Rate {
    pub fn whole(hz: u32) -> Self {
        Self::steady(u64::from(hz).clamp(1, NANOS_PER_SECOND) * MICROHERTZ_PER_HERTZ)
    }

    fn steady(microhertz: u64) -> Self {
        Self { microhertz, jitter_ns: 0, noise_ns: 0, stall: None, seed: 0 }
    }

    pub fn label(&self) -> String {
        let jitter = if self.jitter_ns > 0 { " + jitter" } else { "" };
        let noise = if self.noise_ns > 0 { " + noise" } else { "" };
        let stalls = if self.stall.is_some() { " + stalls" } else { "" };
        format!("{} Hz{jitter}{noise}{stalls}", decimal_text(self.microhertz, MICROHERTZ_PER_HERTZ))
    }

    /// The length of frame number `frame`, counting from 0. It is never 0.
    pub fn frame_ns(&self, frame: u64) -> u64 {
        match self.stall {
            Some(stall) if self.is_stalled(frame, stall) => stall.length_ns,
            _ => (self.start_ns(u128::from(frame) + 1) - self.start_ns(frame.into())) as u64,
        }
    }

    /// When a frame starts, ignoring stalls.
    ///
    /// It rounds up, so that the first frame at the step rate has a whole step in it. Jitter and
    /// noise move the starts rather than the lengths, so they never add up to a drift.
    fn start_ns(&self, frame: u128) -> u128 {
        if frame == 0 {
            return 0;
        }
        let scale = u128::from(NANOS_PER_SECOND * MICROHERTZ_PER_HERTZ);
        let earliest_ns =
            (frame * scale).div_ceil(self.microhertz.into()) - u128::from(self.noise_ns);
        let jitter_ns = self.random(frame as u64, self.jitter_ns + 1);
        let noise_ns = self.random(frame as u64 ^ NOISE_STREAM, 2 * self.noise_ns + 1);
        earliest_ns + u128::from(jitter_ns + noise_ns)
    }

    fn shortest_steady_frame_ns(&self) -> u64 {
        NANOS_PER_SECOND * MICROHERTZ_PER_HERTZ / self.microhertz
    }

    /// Time is divided into rounds of `every_ns`. Each has one stall, somewhere in its middle half.
    fn is_stalled(&self, frame: u64, stall: Stall) -> bool {
        let smooth_frames = (stall.every_ns - stall.length_ns) / self.shortest_steady_frame_ns();
        let round = smooth_frames.max(1) + 1;
        frame % round == round / 4 + self.random(!(frame / round), round / 2)
    }

    /// A number below `bound` that depends only on the seed and `index`.
    fn random(&self, index: u64, bound: u64) -> u64 {
        if bound == 1 {
            return 0;
        }
        XxHash3_64::oneshot_with_seed(self.seed, &index.to_le_bytes()) % bound
    }

    fn check(self) -> Result<Self, ScheduleError> {
        let frame_ns = self.shortest_steady_frame_ns();
        if self.jitter_ns >= frame_ns {
            return Err(ScheduleError::JitterTooLong { frame_ns });
        }
        if self.jitter_ns + 2 * self.noise_ns >= frame_ns {
            return Err(ScheduleError::NoiseTooLong { frame_ns });
        }
        match self.stall {
            Some(Stall { length_ns, every_ns })
                if length_ns <= frame_ns || length_ns >= every_ns =>
            {
                Err(ScheduleError::StallLength)
            }
            _ => Ok(self),
        }
    }
}

impl FromStr for Rate {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Self, ScheduleError> {
        let mut parts = text.split(',').map(str::trim);
        let rate = parts.next().unwrap_or_default();
        let mut schedule = parse_decimal(rate, MICROHERTZ_PER_HERTZ)
            .filter(|microhertz| RATES_MICROHERTZ.contains(microhertz))
            .map(Self::steady)
            .ok_or_else(|| ScheduleError::Rate(rate.into()))?;

        let mut seen = Vec::new();
        for part in parts {
            let unknown = || ScheduleError::Part(part.into());
            let (name, value) = part.split_once('=').ok_or_else(unknown)?;
            let (name, value) = (name.trim(), value.trim());
            match name {
                _ if seen.contains(&name) => return Err(ScheduleError::Repeated(name.into())),
                "jitter" => schedule.jitter_ns = parse_time(value)?,
                "noise" => schedule.noise_ns = parse_time(value)?,
                "stall" => {
                    let (length, every) = value.split_once('/').ok_or_else(unknown)?;
                    let (length_ns, every_ns) = (parse_time(length)?, parse_time(every)?);
                    schedule.stall = Some(Stall { length_ns, every_ns });
                }
                "seed" => {
                    schedule.seed = value.parse().map_err(|_| ScheduleError::Seed(value.into()))?;
                }
                _ => return Err(unknown()),
            }
            seen.push(name);
        }
        schedule.check()
    }
}

impl Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&decimal_text(self.microhertz, MICROHERTZ_PER_HERTZ))?;
        if self.jitter_ns > 0 {
            write!(f, ",jitter={}", time_text(self.jitter_ns))?;
        }
        if self.noise_ns > 0 {
            write!(f, ",noise={}", time_text(self.noise_ns))?;
        }
        if let Some(Stall { length_ns, every_ns }) = self.stall {
            write!(f, ",stall={}/{}", time_text(length_ns), time_text(every_ns))?;
        }
        if self.seed != 0 {
            write!(f, ",seed={}", self.seed)?;
        }
        Ok(())
    }
}

/// `text` times `scale`, a power of ten, if that is a whole number. No float is involved.
fn parse_decimal(text: &str, scale: u64) -> Option<u64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let fraction = fraction.trim_end_matches('0');
    let places = scale.ilog10() as usize;
    let is_plain = text.contains(|c: char| c.is_ascii_digit()) && !text.contains('+');
    if !is_plain || fraction.len() > places {
        return None;
    }
    format!("{whole}{fraction:0<places$}").parse().ok()
}

fn decimal_text(scaled: u64, scale: u64) -> String {
    let places = scale.ilog10() as usize;
    let text = format!("{}.{:0places$}", scaled / scale, scaled % scale);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn parse_time(text: &str) -> Result<u64, ScheduleError> {
    let text = text.trim();
    UNITS_NS
        .into_iter()
        .find_map(|(unit, unit_ns)| parse_decimal(text.strip_suffix(unit)?.trim_end(), unit_ns))
        .filter(|&ns| ns <= MAX_TIME_NS)
        .ok_or_else(|| ScheduleError::Time(text.into()))
}

/// Formats a time in the largest unit that gives a number of at least 1.
fn time_text(ns: u64) -> String {
    let largest = UNITS_NS.into_iter().rfind(|&(_, unit_ns)| ns >= unit_ns);
    let (unit, unit_ns) = largest.unwrap_or(UNITS_NS[0]);
    format!("{}{unit}", decimal_text(ns, unit_ns))
}
