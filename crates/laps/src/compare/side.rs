//! One of the two runs in a comparison: the lap and distance chosen, and what was left out.

use std::{
    borrow::Cow,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use tickscope_engine::fraction_between;
use tickscope_format::words::counted;
use tickscope_run::telemetry::{
    Distance, Lap, MAX_SAMPLE_GAP_S, Telemetry, TelemetrySource, name_key,
};

use super::{
    error::CompareError,
    laps::{LapKind, LapTable},
    options::Options,
    restarts,
    travel::Travel,
    wording,
};

/// A dip of more than this share of the run's length is worth a warning.
const DEEP_DIP: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Side {
    pub telemetry: Arc<Telemetry>,
    /// The lap compared, or `None` for a whole recording.
    pub lap: Option<i64>,
    /// All the laps of the run.
    pub laps: LapTable,
    /// Its distance and time, on the comparison's axes.
    pub travel: Travel,
    /// The channel that serves as distance.
    pub distance_name: String,
    pub(super) unit: String,
    /// How often a recording's distance started again. The laps are added up.
    pub(super) restarts: usize,
    /// The metres east and north that are added to its GPS positions.
    pub(super) gps_correction: [f64; 2],
}

impl Side {
    /// Prepares one run, with its distance and time as written. The live delta also uses this.
    pub fn new(
        telemetry: &Arc<Telemetry>,
        lap: Option<i64>,
        options: &Options,
    ) -> Result<Self, CompareError> {
        let mut distance = distance_of(telemetry, options.distance_channel.as_deref())?;
        let restarts = restarts::find(telemetry, &distance.values);
        if !restarts.is_empty() {
            restarts::add_up(&mut distance.to_mut().values, &telemetry.time_s, &restarts);
        }
        let laps = LapTable::new(telemetry, &distance);
        let lap = choose_lap(telemetry, &laps, lap)?;
        let travel = match lap {
            Some(lap) => Travel::of_lap(telemetry, &distance, lap, options.keep_spikes),
            None => Travel::of_run(telemetry, &distance, options.keep_spikes),
        };
        let lap = lap.map(|lap| lap.number);
        let travel = travel.ok_or_else(|| CompareError::NeverMoves {
            run: label(telemetry, lap),
            warnings: telemetry.warnings.clone(),
        })?;
        Ok(Self {
            telemetry: Arc::clone(telemetry),
            lap,
            laps,
            travel,
            distance_name: distance.name.clone(),
            unit: distance.unit.clone(),
            restarts: restarts.len(),
            gps_correction: [0.0; 2],
        })
    }

    /// A lap's time from line to line, or else the time from the first row to the last.
    pub fn time_s(&self) -> f64 {
        self.own_lap().and_then(|lap| lap.time_s).unwrap_or(self.travel.duration_s())
    }

    pub(super) fn own_lap(&self) -> Option<&Lap> {
        self.telemetry.laps.iter().find(|lap| Some(lap.number) == self.lap)
    }

    pub(super) fn lap_kind(&self) -> Option<LapKind> {
        Some(self.laps.lap(self.lap?)?.kind)
    }

    /// False if another channel was chosen to serve as distance.
    pub(super) fn has_own_distance(&self) -> bool {
        self.telemetry.distance.as_ref().is_some_and(|own| own.name == self.distance_name)
    }

    /// The distances from the first to the last of some of its rows.
    pub(super) fn distances_of(&self, rows: &Range<usize>) -> RangeInclusive<f64> {
        let at = |row: usize| self.travel.distance()[row - self.travel.rows().start];
        at(rows.start)..=at(rows.end - 1)
    }

    /// Such as `0 to 120 m, 400 to 480 m`.
    pub fn spans_of(&self, rows: &[Range<usize>]) -> String {
        let span = |rows| wording::span(&self.distances_of(rows), &self.unit);
        wording::list(&rows.iter().map(span).collect::<Vec<_>>())
    }

    /// The run's name, with the lap if it has several.
    pub fn label(&self) -> String {
        label(&self.telemetry, self.lap)
    }

    /// The lap compared, if it is the unfinished last one of several.
    pub(super) fn unfinished_lap(&self) -> Option<i64> {
        let is_unfinished = self.lap_kind() == Some(LapKind::Unfinished);
        self.lap.filter(|_| is_unfinished && self.telemetry.laps.len() > 1)
    }

    /// A sentence on the lap, columns and units used, and the samples left out.
    pub fn description(&self) -> String {
        format!("{}: {}", self.label(), self.particulars())
    }

    /// The description without the run's name.
    pub fn particulars(&self) -> String {
        let telemetry = &self.telemetry;
        let added = if self.restarts > 0 { ", added up over the laps" } else { "" };
        let along = format!("distance from \"{}\"{added}", self.distance_name);

        let columns = match &telemetry.source {
            TelemetrySource::Recording => format!("time from steps, {along}"),
            TelemetrySource::LapFile { columns, .. } if self.has_own_distance() => columns.clone(),
            TelemetrySource::LapFile { columns, .. } => format!("{columns}, replaced by {along}"),
        };
        format!(
            "{} in {}; {columns}{}.",
            wording::distance(self.travel.length(), &self.unit),
            wording::lap_time(self.time_s()),
            self.repairs_phrase()
        )
    }

    fn repairs_phrase(&self) -> String {
        let repairs = &self.travel.repairs;
        [
            (repairs.spikes.len(), "left out for spiking"),
            (repairs.gaps, "without a distance"),
            (repairs.dips, "raised out of a dip"),
        ]
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("; {} {what}", counted(count, "sample")))
        .collect()
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let (telemetry, repairs) = (&self.telemetry, &self.travel.repairs);
        let mut warnings = telemetry.warnings.clone();
        if let Some(lap) = self.unfinished_lap() {
            let length = wording::distance(self.travel.length(), &self.unit);
            warnings.push(format!(
                "lap {lap} is unfinished, since the recording ends {length} into it"
            ));
        }
        for lap in &self.laps.laps {
            warnings.extend(lap.kind.warning().map(|what| format!("lap {} {what}", lap.number)));
        }
        if let Some(&(row, value)) = repairs.spikes.first() {
            warnings.push(format!(
                "left out {} in distance, starting with {} at {:.3} s",
                counted(repairs.spikes.len(), "spike"),
                format!("{} {}", value as f32, self.unit).trim_end(),
                telemetry.time_s[row]
            ));
        }
        if self.restarts == 1 && telemetry.laps.len() < 2 {
            warnings.push("distance starts again once, at speed, which counts as a new lap".into());
        }
        // Gaps are normal in a lap file, where a slow channel fills only some rows.
        if repairs.gaps > 0 && telemetry.is_recording() {
            let steps = counted(repairs.gaps, "step");
            warnings.push(format!("left out {steps} whose distance is NaN or infinite"));
        }
        if repairs.deepest_dip > DEEP_DIP * self.travel.length() {
            warnings.push(format!(
                "distance dips by up to {}, which counts as standing still",
                wording::distance(repairs.deepest_dip, &self.unit)
            ));
        }
        warnings.iter().map(|warning| format!("{}: {warning}.", telemetry.name)).collect()
    }

    /// Interpolates `sample` between the rows around `time_s`.
    pub(super) fn interpolate_at(&self, time_s: f64, sample: impl Fn(usize) -> f64) -> Option<f64> {
        let ([before, after], fraction) = self.samples_around(time_s, sample)?;
        Some(interpolate(before, after, fraction))
    }

    /// The samples before and after `time_s`, and how far it is between them. In a lap file it
    /// skips empty cells, because a slow channel fills only some rows.
    pub(super) fn samples_around(
        &self,
        time_s: f64,
        sample: impl Fn(usize) -> f64,
    ) -> Option<([f64; 2], f64)> {
        let (rows, row) = (self.travel.rows(), self.travel.row_at_time(time_s));
        let time_of = |row: usize| self.travel.time_s()[row - rows.start];
        let is_near = |row: &usize| (time_of(*row) - time_s).abs() <= MAX_SAMPLE_GAP_S;
        let is_sample = |row: &usize| self.telemetry.is_recording() || !sample(*row).is_nan();

        let earlier = (rows.start..row).rev().take_while(is_near);
        let before = std::iter::once(row).chain(earlier).find(is_sample)?;
        let later = (row + 2..rows.end).take_while(is_near);
        let after = (row + 1..rows.end).take(1).chain(later).find(is_sample).unwrap_or(before);
        Some((
            [before, after].map(&sample),
            fraction_between(time_s, time_of(before), time_of(after)),
        ))
    }
}

/// Keeps `before` if either value is not finite.
pub(super) fn interpolate(before: f64, after: f64, fraction: f64) -> f64 {
    if (after - before).is_finite() { before + (after - before) * fraction } else { before }
}

/// The default is a lap file's best lap, and no lap (the whole run) for a recording.
fn choose_lap<'a>(
    telemetry: &'a Telemetry,
    table: &LapTable,
    asked: Option<i64>,
) -> Result<Option<&'a Lap>, CompareError> {
    let numbered = |number| telemetry.laps.iter().find(|lap| lap.number == number);
    match asked {
        Some(lap) => numbered(lap).map(Some).ok_or_else(|| CompareError::NoSuchLap {
            run: telemetry.name.clone(),
            lap,
            laps: telemetry.laps.iter().map(|lap| lap.number).collect(),
        }),
        None if telemetry.is_recording() => Ok(None),
        None => Ok(table.best.and_then(numbered).or(telemetry.laps.first())),
    }
}

fn label(telemetry: &Telemetry, lap: Option<i64>) -> String {
    match lap {
        Some(lap) if telemetry.laps.len() > 1 => format!("{}, lap {lap}", telemetry.name),
        _ => telemetry.name.clone(),
    }
}

fn distance_of<'a>(
    telemetry: &'a Telemetry,
    channel: Option<&str>,
) -> Result<Cow<'a, Distance>, CompareError> {
    let run = telemetry.name.clone();
    let rising = || telemetry.rising_channels().map(|channel| channel.name.clone()).collect();
    let own = telemetry.distance.as_ref().map(Cow::Borrowed);
    let Some(channel) = channel else {
        return own.ok_or_else(|| CompareError::NoDistance { run, rising: rising() });
    };

    let is_asked_for = |name: &str| name_key(name) == name_key(channel);
    let was_read_so = matches!(
        &telemetry.source,
        TelemetrySource::LapFile { distance_choice: Some(choice), .. } if choice == channel
    );
    own.filter(|own| was_read_so || is_asked_for(&own.name))
        .or_else(|| {
            let found = telemetry.rising_channels().find(|it| is_asked_for(&it.name))?;
            Some(Cow::Owned(found.as_distance()))
        })
        .ok_or_else(|| CompareError::NotADistance {
            run,
            channel: channel.to_owned(),
            rising: rising(),
        })
}
