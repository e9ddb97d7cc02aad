//! Time, speed, distance and position describe one motion, so each can show a unit that another
//! leaves out, or show that a column is not what its name says.

use std::cmp::Reverse;

use tickscope_run::units::Unit;

use super::{field::Field, time::ClockUnit};

/// Two measures of one distance agree if they differ by at most this fraction.
const TOLERANCE: f64 = 0.15;
/// Stricter for a speed without a unit, because knots and miles per hour are only 15% apart.
const SPEED_TOLERANCE: f64 = 0.07;
/// Stricter again where nothing is known, since one of so many units could agree by chance.
const BLIND_TOLERANCE: f64 = 0.03;
/// Measures are compared over about this many stretches, of at most so many rows.
const STRETCHES: usize = 24;
const LONGEST_STRETCH: usize = 100;

/// The indices of the three measures of distance.
const SPEED: usize = 0;
const DISTANCE: usize = 1;
const PATH: usize = 2;
/// The units that each may have if it names none. The first is the usual one.
const UNITS: [&[&str]; 3] =
    [&["m/s", "km/h", "mph", "kn"], &["m", "km", "ft", "mi"], &["m", "dm", "cm", "ft"]];
const PAIRS: [[usize; 2]; 3] = [[SPEED, DISTANCE], [SPEED, PATH], [DISTANCE, PATH]];

/// How far the run has come at each row, by one source and in that source's own unit.
#[derive(Clone, Copy)]
pub struct Measure<'a> {
    pub values: &'a [f64],
    /// As the file gives it. It may be empty.
    pub unit: &'a str,
}

/// A unit for the clock and for each measure.
#[derive(Clone, Copy)]
pub struct Reading {
    pub time: ClockUnit,
    /// `None` where the file gives no unit and nothing shows one.
    pub speed: Option<Unit>,
    pub distance: Option<Unit>,
    pub path: Option<Unit>,
    /// For each of [`PAIRS`], the first over the second, if both have a unit.
    factors: [Option<f64>; 3],
    agrees: [bool; 3],
    /// How many of the units are neither written nor the usual one.
    assumptions: usize,
}

/// What some columns say about each other.
pub struct Motion {
    /// The reading under which most agrees, and least is assumed.
    pub reading: Reading,
    /// One that is just as good, and gives other times or distances.
    pub rival: Option<Reading>,
    ratios: [Option<Ratio>; 3],
    has_written_unit: bool,
}

#[derive(Clone, Copy)]
struct Ratio {
    median: f64,
    /// Whether it is the same in most stretches.
    is_steady: bool,
}

impl Motion {
    /// `clock_units` must not be empty.
    pub fn of(
        clock: &[f64],
        clock_units: &[ClockUnit],
        speed: Option<&Field>,
        distance: Option<&Field>,
        path: Option<Measure<'_>>,
    ) -> Self {
        let integral = speed.map(|speed| integrate(&speed.numbers.values, clock));
        let measures = [
            speed
                .zip(integral.as_ref())
                .map(|(it, values)| Measure { values, unit: &it.heading.unit }),
            distance.map(|it| Measure { values: &it.numbers.values, unit: &it.heading.unit }),
            path,
        ];
        let ratios = PAIRS.map(|[a, b]| ratio(measures[a]?.values, measures[b]?.values));
        let is_guessed = measures.map(|measure| measure.is_some_and(|it| it.unit.is_empty()));
        let has_written_unit = measures.iter().flatten().any(|it| Unit::parse(it.unit).is_some());
        // Each unit that a measure may have, and whether to take it is an assumption.
        let [speeds, distances, paths] = [SPEED, DISTANCE, PATH].map(|index| {
            let written = measures[index].and_then(|measure| Unit::parse(measure.unit));
            let guesses = UNITS[index].iter().enumerate().filter(|_| is_guessed[index]);
            let guesses = guesses.map(|(rank, symbol)| (Unit::parse(symbol), rank > 0));
            [(written, false)].into_iter().chain(guesses).collect::<Vec<_>>()
        });

        let mut readings = Vec::new();
        for &time in clock_units {
            for &speed in &speeds {
                for &distance in &distances {
                    let reading =
                        |&path| Reading::new(time, [speed, distance, path], ratios, is_guessed);
                    readings.extend(paths.iter().map(reading));
                }
            }
        }
        // Two lengths without a unit may be in any proportion, so that alone shows nothing.
        readings.retain(|it| has_written_unit || it.checks_clock() || it.agreements() == 0);
        let rank = |reading: &Reading| (Reverse(reading.agreements()), reading.assumptions);
        readings.sort_by_key(rank);
        let mut reading = readings[0];
        let mut equals = readings.iter().take_while(|other| rank(other) == rank(&reading));
        let differs =
            |it: &&Reading| it.time.name != reading.time.name || it.distance != reading.distance;
        let rival = equals.find(differs).filter(|_| reading.checks_clock()).copied();
        // A game's own units agree with each other just as metres and metres a second do.
        let units = [reading.speed, reading.distance, reading.path];
        if !has_written_unit && units.iter().flatten().all(|unit| unit.size == 1.0) {
            (reading.speed, reading.distance, reading.path) = (None, None, None);
        }
        Self { reading, rival, ratios, has_written_unit }
    }

    /// Greater is better. Where nothing agrees, nothing shows which column is the wrong one.
    pub fn score(&self) -> (usize, Reverse<usize>) {
        let Reading { factors, agrees, .. } = self.reading;
        let conflicts = factors.iter().zip(agrees).filter(|(it, agrees)| it.is_some() && !agrees);
        let agreements = self.reading.agreements();
        (agreements, Reverse(if agreements > 0 { conflicts.count() } else { 0 }))
    }

    /// Whether all that could be compared agrees.
    pub fn is_consistent(&self) -> bool {
        let agreements = self.reading.agreements();
        agreements > 0 && agreements == self.ratios.iter().flatten().count()
    }

    /// Whether a wrong column or unit would have shown.
    pub fn confirms_guesses(&self) -> bool {
        self.has_written_unit && self.reading.checks_clock() && self.rival.is_none()
    }

    /// Whether the clock keeps time so well that it needs no name.
    pub fn proves_clock(&self, counts_rows: bool) -> bool {
        // Any count of rows would pass for seconds beside a speed for each frame, or in knots at 2 Hz.
        let is_plain = match counts_rows {
            true => self.has_written_unit && self.reading.assumptions == 0,
            false => self.reading.assumptions <= 1,
        };
        let is_exact = |pair: usize| {
            self.ratios[pair].is_some_and(|ratio| ratio.is_steady)
                && self.reading.factors[pair].is_some_and(|it| (it - 1.0).abs() <= BLIND_TOLERANCE)
        };
        is_plain && (is_exact(0) || is_exact(1))
    }

    /// The distance that the speed gives over the written one, if those two disagree.
    pub fn speed_over_distance(&self) -> Option<f64> {
        self.reading.factors[0].filter(|_| !self.reading.agrees[0])
    }

    /// If the positions refute the speed's unit: the unit that they show, or "" if none fits.
    pub fn corrected_speed_unit(&self) -> Option<&'static str> {
        let (factor, written) = self.reading.factors[1].zip(self.reading.speed)?;
        self.path_overrules_speed().then_some(())?;
        let fits = |symbol: &&str| {
            let size = Unit::parse(symbol).map_or(0.0, |unit| unit.size);
            (factor * size / written.size - 1.0).abs() <= SPEED_TOLERANCE
        };
        UNITS[SPEED].iter().copied().find(fits).or(self.ratios[1]?.is_steady.then_some(""))
    }

    /// Whether the path is in a known unit, and the speed is near it but agrees in none. A path that
    /// is further off is more likely to be a receiver's noise.
    pub fn path_overrules_speed(&self) -> bool {
        let Reading { time, speed, path, .. } = self.reading;
        let factor = self.ratios[1].zip(path).map(|(ratio, path)| {
            ratio.median * time.seconds * speed.map_or(1.0, |unit| unit.size) / path.size
        });
        !self.reading.checks_clock() && factor.is_some_and(|factor| (0.2..5.0).contains(&factor))
    }
}

impl Reading {
    fn new(
        time: ClockUnit,
        units: [(Option<Unit>, bool); 3],
        ratios: [Option<Ratio>; 3],
        is_guessed: [bool; 3],
    ) -> Self {
        let metres = |index: usize| {
            Some(units[index].0?.size * if index == SPEED { time.seconds } else { 1.0 })
        };
        let factors = [0, 1, 2].map(|pair| {
            let [a, b] = PAIRS[pair];
            Some(ratios[pair]?.median * metres(a)? / metres(b)?)
        });
        let agrees = [0, 1, 2].map(|pair| {
            let tolerance = match PAIRS[pair] {
                [a, b] if is_guessed[a] && is_guessed[b] => BLIND_TOLERANCE,
                [SPEED, _] if is_guessed[SPEED] => SPEED_TOLERANCE,
                _ => TOLERANCE,
            };
            factors[pair].is_some_and(|factor| (factor - 1.0).abs() <= tolerance)
        });
        let assumptions =
            time.assumptions + units.iter().filter(|(_, is_assumed)| *is_assumed).count();
        let [speed, distance, path] = units.map(|(unit, _)| unit);
        Self { time, speed, distance, path, factors, agrees, assumptions }
    }

    fn agreements(&self) -> usize {
        self.agrees.iter().filter(|&&agrees| agrees).count()
    }

    /// Only the speed ties the clock to a length.
    pub fn checks_clock(&self) -> bool {
        self.agrees[0] || self.agrees[1]
    }
}

/// How much `a` rises for each unit of `b`. It is the median over many stretches, so spikes, pauses
/// and new laps do not change it.
fn ratio(a: &[f64], b: &[f64]) -> Option<Ratio> {
    let rows = || a.iter().zip(b).filter(|(a, b)| (*a + *b).is_finite()).map(|(&a, &b)| [a, b]);
    let stretch_rows = (rows().take(STRETCHES * LONGEST_STRETCH).count() / STRETCHES).max(1);
    let (mut stretches, mut sums, mut count) = (Vec::new(), [0.0; 2], 0);
    let mut before = rows().next()?;
    for row in rows().skip(1) {
        let rises = [row[0] - before[0], row[1] - before[1]];
        before = row;
        if rises[0] >= 0.0 && rises[1] >= 0.0 {
            (sums, count) = ([sums[0] + rises[0], sums[1] + rises[1]], count + 1);
        }
        // A stretch ends where both rise, so that a coarse column is not cut between its steps.
        if count >= stretch_rows && rises[0] > 0.0 && rises[1] > 0.0 {
            stretches.push(std::mem::take(&mut sums));
            count = 0;
        }
    }
    // The stretches of a run that stands still are only noise.
    stretches.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let long = stretches.get(stretches.len().checked_sub(1)? * 9 / 10)?[1];
    let moving = stretches.iter().filter(|[_, b]| *b >= long / 4.0);
    let mut ratios: Vec<f64> = moving.map(|[a, b]| a / b).collect();
    ratios.sort_by(f64::total_cmp);
    let [low, median, high] = [1, 2, 3].map(|quarters| ratios.get(ratios.len() * quarters / 4));
    Some(Ratio { median: *median?, is_steady: high? / low? <= 1.0 + SPEED_TOLERANCE })
}

/// Integrates by trapezoids. A row without a speed or a time has NaN.
pub fn integrate(speeds: &[f64], time: &[f64]) -> Vec<f64> {
    let mut distance = vec![f64::NAN; time.len()];
    let mut previous: Option<usize> = None;
    for row in (0..time.len()).filter(|&row| (speeds[row] + time[row]).is_finite()) {
        distance[row] = previous.map_or(0.0, |before| {
            distance[before]
                + speeds[before].midpoint(speeds[row]) * (time[row] - time[before]).max(0.0)
        });
        previous = Some(row);
    }
    distance
}
