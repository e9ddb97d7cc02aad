//! Picks the clock, the distance and the speed together: the best named that agree with each other.

use super::{
    columns::{self, Candidate},
    field::Field,
    late_clock,
    motion::{Measure, Motion, Reading},
    position::{self, MapPath},
    question::{ColumnChoice, LapFileProblem, RequiredColumn},
    time::{self, ClockUnit},
    warnings::Warnings,
};
use crate::stats::typical_rise;

/// Only the best named columns of each kind are tried against each other.
const MAX_TRIED: usize = 4;

/// Where distance comes from, as an index into the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DistanceColumn {
    Written(usize),
    FromSpeed(usize),
    FromPath,
}

impl DistanceColumn {
    pub fn written(self) -> Option<usize> {
        if let Self::Written(index) = self { Some(index) } else { None }
    }
}

/// What is known of the file before its columns are chosen.
pub struct Context {
    /// The rate of a known logger that writes no clock.
    pub row_rate: Option<&'static str>,
    pub lap_column: Option<usize>,
    pub has_beacons: bool,
}

pub struct Chosen {
    pub time: usize,
    pub time_unit: ClockUnit,
    /// Where the time came from.
    pub time_phrase: String,
    pub distance: DistanceColumn,
}

#[derive(Clone, Copy)]
struct Trial {
    time: Candidate,
    distance: Option<Candidate>,
    speed: Option<usize>,
}

struct Search<'a> {
    fields: &'a [Field],
    path: Option<Measure<'a>>,
    distances: Vec<Candidate>,
    speeds: Vec<usize>,
    is_distance_asked: bool,
}

/// Also gives the chosen columns the units that the others show.
pub fn columns(
    fields: &mut Vec<Field>,
    choice: &ColumnChoice,
    context: Context,
    warnings: &mut Warnings,
) -> Result<Chosen, LapFileProblem> {
    use RequiredColumn::{Distance, Time};
    let asked_time = choice.time.as_ref().map(|it| columns::asked_time(fields, it)).transpose()?;
    let asked =
        choice.distance.as_ref().map(|it| columns::asked_distance(fields, it)).transpose()?;
    let (distances, speeds) = match asked {
        Some(index) if columns::is_speed(&fields[index]) => (Vec::new(), vec![index]),
        Some(index) => (vec![Candidate::given(index)], columns::speeds(fields)),
        None => (columns::candidates(fields, Distance, |_| false), columns::speeds(fields)),
    };
    let [written, numbers] = [distances.first().map(|it| it.index), context.lap_column]
        .map(|index| Some(fields[index?].numbers.values.as_slice()));
    let misses_line = |clock: &Field| {
        context.has_beacons || late_clock::is_late(&clock.numbers.values, written, numbers)
    };
    let mut clocks = match asked_time {
        Some(index) => vec![Candidate::given(index)],
        None => columns::candidates(fields, Time, misses_line),
    };
    if let Some(rate) = context.row_rate.filter(|_| clocks.is_empty()) {
        clocks.push(Candidate::given(columns::add_row_numbers(fields, rate)));
    }

    // There is no clock yet, so no repeated fix counts as standing still.
    let path = MapPath::of(fields, position::gps(fields).as_ref())
        .map(|path| (path.lengths(&vec![0.0; path.points.len()]), path.unit));
    let path = path.as_ref().map(|(values, unit)| Measure { values, unit });
    let search = Search { fields, path, distances, speeds, is_distance_asked: asked.is_some() };
    let mut best = search.best(&clocks)?;
    // A speed may be in units for each frame, so a sound clock is not dropped for disagreeing.
    let is_doubtful = |(trial, motion): &(Trial, Motion)| {
        let is_weak = trial.time.is_loosely_named() || counts_rows(&fields[trial.time.index]);
        is_weak && !motion.reading.checks_clock()
    };
    if asked_time.is_none()
        && best.as_ref().is_none_or(is_doubtful)
        && let Some(unnamed) = search.unnamed_clock(warnings)?
    {
        (clocks, best) = (Vec::new(), Some(unnamed));
    }
    let (trial, motion) = best.ok_or_else(|| columns::missing(fields, Time))?;
    search.check_rivals(Time, &clocks, (trial, &motion), warnings)?;
    search.check_rivals(Distance, &search.distances, (trial, &motion), warnings)?;

    let distance = match (trial.distance, trial.speed) {
        (Some(written), _) => DistanceColumn::Written(written.index),
        (None, Some(speed)) if asked.is_none() && motion.path_overrules_speed() => {
            warnings.push(disagrees(&fields[speed], "the positions"));
            DistanceColumn::FromPath
        }
        (None, Some(speed)) => DistanceColumn::FromSpeed(speed),
        (None, None) if path.is_some() => DistanceColumn::FromPath,
        (None, None) => return Err(columns::missing(fields, Distance)),
    };
    search.report(trial, &motion, warnings);
    if let DistanceColumn::Written(index) | DistanceColumn::FromSpeed(index) = distance {
        warnings.all.extend(fields[index].unreadable_warning());
    }

    let corrected = search.corrected_speed_units(trial, asked)?;
    let reading = motion.reading;
    for (index, unit) in [(trial.speed, reading.speed), (distance.written(), reading.distance)] {
        if let Some((index, unit)) = index.zip(unit) {
            fields[index].complete_unit(unit.symbol);
        }
    }
    for (index, unit) in corrected {
        let Field { label, heading, .. } = &mut fields[index];
        let shown = if unit.is_empty() { "without a unit".into() } else { format!("in {unit}") };
        warnings.push(format!(
            "the positions show that \"{label}\" is not in {}, so it is shown {shown}",
            heading.unit
        ));
        unit.clone_into(&mut heading.unit);
    }
    if let Some(unit) = reading.path {
        position::complete_unit(fields, unit.symbol);
    }
    let clock = &fields[trial.time.index];
    let unit = if reading.time.name.is_empty() { &clock.heading.unit } else { reading.time.name };
    let time_phrase = format!("time from \"{}\" in {unit}", clock.label);
    Ok(Chosen { time: clock.index, time_unit: reading.time, time_phrase, distance })
}

impl Search<'_> {
    fn motion(&self, trial: Trial) -> Result<Motion, LapFileProblem> {
        let clock = &self.fields[trial.time.index];
        let [speed, distance] = [trial.speed, trial.distance.map(|it| it.index)]
            .map(|index| Some(&self.fields[index?]));
        Ok(Motion::of(&time::ticks(clock), &time::units(clock)?, speed, distance, self.path))
    }

    /// The first trial that is consistent, or else the first of those in which most agrees.
    fn best(&self, clocks: &[Candidate]) -> Result<Option<(Trial, Motion)>, LapFileProblem> {
        let mut distances: Vec<_> =
            self.distances.iter().take(MAX_TRIED).copied().map(Some).collect();
        if distances.is_empty() || !self.is_distance_asked {
            distances.push(None);
        }
        let mut speeds: Vec<_> = self.speeds.iter().take(MAX_TRIED).copied().map(Some).collect();
        if speeds.is_empty() {
            speeds.push(None);
        }
        let mut best: Option<(Trial, Motion)> = None;
        for &time in clocks.iter().take(MAX_TRIED) {
            for &distance in &distances {
                for &speed in &speeds {
                    let trial = Trial { time, distance, speed };
                    let motion = self.motion(trial)?;
                    if best.as_ref().is_none_or(|(_, best)| motion.score() > best.score()) {
                        if motion.is_consistent() {
                            return Ok(Some((trial, motion)));
                        }
                        best = Some((trial, motion));
                    }
                }
            }
        }
        Ok(best)
    }

    /// The speeds whose written unit the positions refute, with the unit that each has instead.
    fn corrected_speed_units(
        &self,
        trial: Trial,
        asked: Option<usize>,
    ) -> Result<Vec<(usize, &'static str)>, LapFileProblem> {
        let mut corrected = Vec::new();
        for &index in self.speeds.iter().take(MAX_TRIED) {
            if self.path.is_some() && Some(index) != asked && self.fields[index].unit().is_some() {
                let motion = self.motion(Trial { speed: Some(index), ..trial })?;
                corrected.extend(motion.corrected_speed_unit().map(|unit| (index, unit)));
            }
        }
        Ok(corrected)
    }

    /// The column that rises as the speed and the distance say that time does, whatever its name.
    fn unnamed_clock(
        &self,
        warnings: &mut Warnings,
    ) -> Result<Option<(Trial, Motion)>, LapFileProblem> {
        if self.speeds.is_empty() {
            return Ok(None);
        }
        let mut found = Vec::new();
        for field in columns::unnamed_clocks(self.fields) {
            let best = self.best(&[Candidate::given(field.index)])?;
            found.extend(best.filter(|(_, motion)| motion.proves_clock(counts_rows(field))));
        }
        let clocks: Vec<Candidate> = found.iter().map(|(trial, _)| trial.time).collect();
        let Some((trial, motion)) = found.into_iter().next() else { return Ok(None) };
        self.check_rivals(RequiredColumn::Time, &clocks, (trial, &motion), warnings)?;
        warnings.push_guess(format!(
            "took \"{}\" for time, since it agrees with the speed; if it is not, use --time",
            self.fields[trial.time.index].label
        ));
        Ok(Some((trial, motion)))
    }

    /// Fails if another of `candidates` is as well named, agrees as well, and gives another answer.
    fn check_rivals(
        &self,
        axis: RequiredColumn,
        candidates: &[Candidate],
        (trial, motion): (Trial, &Motion),
        warnings: &mut Warnings,
    ) -> Result<(), LapFileProblem> {
        let is_time = axis == RequiredColumn::Time;
        let Some(chosen) = (if is_time { Some(trial.time) } else { trial.distance }) else {
            return Ok(());
        };
        let mut labels = vec![self.fields[chosen.index].label.clone()];
        for &other in candidates
            .iter()
            .filter(|it| it.index != chosen.index && chosen.contests(**it, self.fields))
        {
            let rival = if is_time {
                Trial { time: other, ..trial }
            } else {
                Trial { distance: Some(other), ..trial }
            };
            if self.motion(rival)?.score() >= motion.score() {
                labels.push(self.fields[other.index].label.clone());
            }
        }
        if labels.len() > 1 {
            return Err(LapFileProblem::Ambiguous { axis, candidates: labels });
        }
        if chosen.is_loosely_named() {
            warnings.push_guess(format!(
                "took \"{}\" for {axis}; if it is not, use --{axis}",
                labels[0]
            ));
        }
        Ok(())
    }

    /// Says what was guessed, and what does not agree.
    fn report(&self, trial: Trial, motion: &Motion, warnings: &mut Warnings) {
        let (clock, reading) = (&self.fields[trial.time.index], motion.reading);
        let distance = trial.distance.map(|it| &self.fields[it.index]);
        warnings.all.extend(clock.unreadable_warning());
        if let Some(rival) = motion.rival {
            let source = distance.or(trial.speed.map(|speed| &self.fields[speed]));
            let [taken, other] =
                [[reading, rival], [rival, reading]].map(|pair| flags(clock, source, pair));
            warnings.push_guess(format!(
                "its columns agree in two sets of units; it is read as with {taken}, and the other is {other}"
            ));
        } else if reading.time.is_doubtful {
            let (label, unit) = (&clock.label, reading.time.name);
            let other = if unit == "s" { "ms" } else { "s" };
            warnings.push_guess(format!(
                "\"{label}\" has no known unit and is read as {unit}; if that is wrong, use --time \"{label} [{other}]\""
            ));
        }
        if motion.confirms_guesses() {
            warnings.confirm_guesses();
        }
        if clock.trend().rises * 2 < clock.samples().count() - 1 {
            warnings.push(format!(
                "most rows repeat the time in \"{}\", so splits are coarse",
                clock.label
            ));
        }

        let best_named = self.distances.first().map(|it| it.index).or(self.speeds.first().copied());
        if let Some(index) =
            best_named.filter(|&it| Some(it) != distance.map(|it| it.index).or(trial.speed))
        {
            warnings.push(disagrees(&self.fields[index], "the other columns"));
        }
        let Some(distance) = distance else { return };
        let label = &distance.label;
        if let Some(unit) =
            reading.distance.filter(|it| distance.unit().is_none() && it.size != 1.0)
        {
            let symbol = unit.symbol;
            warnings.push(format!(
                "\"{label}\" has no unit, and the other columns show it to be {symbol}"
            ));
        }
        if let Some((factor, speed)) = motion.speed_over_distance().zip(trial.speed) {
            warnings.push(format!(
                "\"{}\" gives {factor:.3} times the distance in \"{label}\"; if a unit is wrong, give it with --time or --distance",
                self.fields[speed].label
            ));
        }
    }
}

fn counts_rows(field: &Field) -> bool {
    field.heading.unit.is_empty() && typical_rise(&field.numbers.values) == Some(1.0)
}

fn disagrees(field: &Field, witness: &str) -> String {
    format!(
        "\"{}\" does not agree with {witness} and is passed over; --distance uses it anyway",
        field.label
    )
}

/// The flags that choose `reading` over `other`. `source` is the distance, or else the speed.
fn flags(clock: &Field, source: Option<&Field>, [reading, other]: [Reading; 2]) -> String {
    let time = (reading.time.name != other.time.name)
        .then(|| format!("--time \"{} [{}]\"", clock.label, reading.time.name));
    let distance = (source.zip(reading.distance.or(reading.speed)))
        .map(|(source, unit)| format!("--distance \"{} [{}]\"", source.label, unit.symbol));
    Vec::from_iter(time.into_iter().chain(distance)).join(" ")
}
