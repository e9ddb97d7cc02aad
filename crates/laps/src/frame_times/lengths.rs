//! Works out the length of each frame from the columns of a capture.

use std::ops::RangeBounds;

use tickscope_format::words::{grouped, milliseconds};

use super::{
    afterburner,
    columns::{Columns, NamedColumn},
    generated::MixedRows,
    period::Period,
};
use crate::stats::{differences, mean, median, rises};

/// Each unit's name and size in seconds, and the typical frame below which it is assumed.
const UNITS: [(&str, f64, f64); 4] = [
    ("seconds", 1.0, 0.2),
    ("milliseconds", 1e-3, 1e3 + 1.0),
    ("microseconds", 1e-6, 1e6),
    ("nanoseconds", 1e-9, f64::INFINITY),
];
/// Fewer lengths than this may rise by chance.
const MIN_ROWS_OF_CLOCK: usize = 8;
/// How far a complete log's frames may be from adding up to the time that passed.
const SAMPLING_TOLERANCE: f64 = 0.1;
/// A log of rates is sampled if a typical row covers more frames than this.
const MAX_FRAMES_PER_ROW: f64 = 1.5;
/// A log of rates gives at most this many frames, which is 46 hours at 60 fps.
const MAX_FRAMES_FROM_RATES: u64 = 10_000_000;

pub struct FrameTimes {
    /// NaN for a row that has none.
    pub seconds: Vec<f64>,
    pub origin: String,
    /// A warning, if the rows are samples and not every frame.
    pub sampling: Option<String>,
}

impl FrameTimes {
    pub fn find(
        columns: &Columns<'_>,
        rows: &[usize],
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        if let Some(values) = columns.single_line() {
            let unit = guess_unit(&values, None, .., warnings);
            return Ok(Self::in_unit(values, unit, "the list".into()));
        }
        if columns.is_from_afterburner {
            let (periods, usual_s) = afterburner::periods(columns, rows)?;
            let missing = "so only the slowest frame in each such time is known, and the others are played evenly";
            return Self::from_rates(
                &periods,
                usual_s,
                "the frame rate that Afterburner sampled".into(),
                missing,
            );
        }
        let mixed = MixedRows::find(columns, rows);
        warnings.extend(mixed.as_ref().map(|mixed| mixed.warning.clone()));
        let rows = mixed.as_ref().map_or(rows, |mixed| &mixed.own);

        // This column ignores generated frames, unlike the time between `Present` calls.
        let app_lengths = columns.numeric(&["msbetweenappstart"]).filter(|_| mixed.is_some());
        let lengths = app_lengths.or_else(|| columns.lengths());
        if let (None, Some([busy, wait])) = (lengths, columns.busy_and_wait()) {
            let sums = busy.values(rows).into_iter().zip(wait.values(rows)).map(|(a, b)| a + b);
            let origin = format!("the sum of {} and {}", busy.name(), wait.name());
            return Ok(Self::in_unit(sums.collect(), 1e-3, origin));
        }
        let times = columns.times(rows).filter(|_| lengths.is_none());
        let column = lengths.or(times).or_else(|| columns.unnamed(rows));
        let column = column.ok_or_else(|| columns.why_no_frame_times())?;
        if let Some(cell) = column.numbers().and_then(|numbers| numbers.unreadable.as_ref()) {
            let (text, line) = (&cell.first_text, cell.first_line);
            warnings.push(format!("`{text}` on line {line} is not a number"));
        }
        let origin = match column.name() {
            "" => "the list".to_owned(),
            name => format!("the column {name}"),
        };
        let values = match (&mixed, lengths) {
            (Some(mixed), Some(_)) if app_lengths.is_none() => mixed.own_lengths(columns, column),
            _ => column.values(rows),
        };

        let rates = columns.fps().map(|fps| fps.values(rows));
        let fps = median(rates.iter().flatten().copied());
        // Lengths can rise too, but they do not grow many times over.
        let grows_many_times = values.len() >= MIN_ROWS_OF_CLOCK
            && values[values.len() - 1] > values[0] * MIN_ROWS_OF_CLOCK as f64;
        if !rises(&values) || times.is_none() && !grows_many_times {
            let unit = column.unit_seconds;
            let unit = unit.unwrap_or_else(|| guess_unit(&values, fps, 0.5..2.0, warnings));
            let times = Self::in_unit(values, unit, origin);
            let sampling = lengths.and_then(|_| times.sampling(columns.clock(rows)?, rows, fps));
            return Ok(Self { sampling, ..times });
        }

        let gaps = differences(&values);
        let unit = column.unit_seconds.unwrap_or_else(|| guess_unit(&gaps, fps, 0.5.., warnings));
        match (median(gaps.iter().copied()).map(|gap| gap * unit), rates.zip(fps)) {
            (Some(gap), Some((rates, fps))) if gap * fps > MAX_FRAMES_PER_ROW => {
                let period = |(row, &fps): (usize, &f64)| {
                    let seconds = values.get(row + 1).map(|next| (next - values[row]) * unit);
                    let seconds = seconds.filter(|&seconds| seconds >= 0.0).unwrap_or(gap);
                    Period { seconds, fps, slowest_s: f64::NAN }
                };
                let periods: Vec<Period> = rates.iter().enumerate().map(period).collect();
                let missing =
                    "so its frames are played evenly at that rate and short stalls are missing";
                Self::from_rates(
                    &periods,
                    gap,
                    format!("the frame rate at each time in {origin}"),
                    missing,
                )
            }
            _ => Ok(Self::in_unit(gaps, unit, format!("the gaps in {origin}"))),
        }
    }

    fn in_unit(values: Vec<f64>, unit: f64, origin: String) -> Self {
        let seconds = values.into_iter().map(|value| value * unit).collect();
        Self { seconds, origin, sampling: None }
    }

    /// Fills each period with its slowest frame, and even frames that make up its rate.
    fn from_rates(
        periods: &[Period],
        usual_s: f64,
        origin: String,
        missing: &str,
    ) -> Result<Self, String> {
        let (mut seconds, mut unfilled) = (Vec::new(), 0.0);
        for &Period { seconds: period_s, fps, slowest_s } in periods {
            if !fps.is_finite() || fps < 0.0 {
                seconds.push(f64::NAN);
                continue;
            }
            unfilled += period_s;
            if unfilled <= 0.0 {
                continue;
            }
            // At 0 fps, one frame lasted all that time.
            let mut length = fps.abs().recip().min(unfilled);
            let mut frames = (unfilled / length).round();
            unfilled -= frames * length;
            if frames > 1.0 && (length..frames * length).contains(&slowest_s) {
                seconds.push(slowest_s);
                (length, frames) = ((frames * length - slowest_s) / (frames - 1.0), frames - 1.0);
            }
            if seconds.len() as f64 + frames > MAX_FRAMES_FROM_RATES as f64 {
                let limit = grouped(MAX_FRAMES_FROM_RATES);
                return Err(format!("its frame rates make more frames than the limit of {limit}"));
            }
            seconds.extend(std::iter::repeat_n(length, frames as usize));
        }
        let sampling = format!("it holds only a frame rate{}, {missing}", every(usual_s));
        Ok(Self { seconds, origin, sampling: Some(sampling) })
    }

    /// A warning if the frames do not add up to the time that passed on `clock`.
    fn sampling(
        &self,
        clock: &NamedColumn<'_>,
        rows: &[usize],
        fps: Option<f64>,
    ) -> Option<String> {
        let (gaps, frames) = (differences(&clock.values(rows)), self.seconds.get(1..)?);
        let gap = median(gaps.iter().copied())?;
        // A pause distorts the means, and a clock of whole milliseconds distorts the medians.
        let ratios = [gap / median(frames.iter().copied())?, mean(&gaps) / mean(frames)];
        let agrees =
            |unit: f64| ratios.iter().any(|it| (it * unit - 1.0).abs() < SAMPLING_TOLERANCE);
        // MangoHud counts in nanoseconds and does not say so. Old versions counted microseconds.
        let is_mangohud = clock.key == "elapsed" && fps.is_some();
        let interval = match clock.unit_seconds.or((is_mangohud && gap > 2e6).then_some(1e-9)) {
            Some(unit) => (!agrees(unit)).then(|| every(gap * unit)),
            None => (!UNITS.iter().any(|&(_, unit, _)| agrees(unit))).then(String::new),
        }?;
        Some(format!(
            "it is sampled{interval} and does not hold every frame, so stalls may be missing; \
             MangoHud logs them all with log_interval=0"
        ))
    }
}

fn every(seconds: f64) -> String {
    format!(" every {} ms", milliseconds((seconds * 1e9) as u64))
}

/// The size in seconds of the unit of `values`. With a frame rate, it is the smallest unit in which
/// a typical value lasts a number of frames in the range `frames`. Otherwise the values' size decides.
fn guess_unit(
    values: &[f64],
    fps: Option<f64>,
    frames: impl RangeBounds<f64>,
    warnings: &mut Vec<String>,
) -> f64 {
    let typical = median(values.iter().copied()).filter(|&typical| typical > 0.0).unwrap_or(1.0);
    let by_rate = fps.and_then(|fps| {
        UNITS.into_iter().rfind(|&(_, size, _)| frames.contains(&(typical * size * fps)))
    });
    let by_size = || UNITS.into_iter().find(|&(_, _, below)| typical < below);
    let (name, size, _) = by_rate.or_else(by_size).expect("the last unit takes any number");
    if name != "milliseconds" {
        let reason = if by_rate.is_some() { "its frame rate" } else { "their size" };
        warnings.push(format!("its times have no unit; by {reason} they are {name}"));
    }
    size
}
