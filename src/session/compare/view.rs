//! A comparison with all that the panels show of it, worked out away from the window's thread.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::runs::ComparedRun;
use crate::analysis::compare::{
    Along, ChannelPair, CompareError, Comparison, Curve, Holds, LapTable, Options, Origin, Press,
    RunLabel, Sector, Side, Splitting, Verdict, compare, nearest, wording,
};

const CHANNELS_AT_FIRST: usize = 3;

/// All that a person has chosen, apart from the runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub options: Options,
    /// Takes the place of the one in `options`. `None` leaves it to the study.
    pub origin: Option<Origin>,
    /// Takes A's two best laps in place of those in `options`.
    pub two_laps: bool,
    pub along: Along,
    pub shows_difference: bool,
    /// `None` leaves it to the comparison, as it does for the splitting.
    pub channels: Option<Vec<String>>,
    pub splitting: Option<Splitting>,
}

pub struct ComparisonView {
    pub entrants: [Arc<ComparedRun>; 2],
    pub comparison: Comparison,
    pub origin: Origin,
    pub along: Along,
    pub delta: Curve,
    pub plots: Vec<ChannelPlot>,
    pub lanes: Vec<Lane>,
    /// Of all actions in order of distance, each with the index of its lane.
    pub presses: Vec<(usize, Press)>,
    pub splitting: Splitting,
    pub has_checkpoints: bool,
    pub sectors: Vec<Sector>,
    pub verdict: Verdict,
    pub laps: [LapTable; 2],
    /// The parts of the distance that the map shows one at a time. Empty if there is no map.
    pub rounds: Vec<RangeInclusive<f64>>,
    /// The other channels of both runs that could serve as distance.
    pub rising: Vec<String>,
}

pub struct ChannelPlot {
    pub pair: ChannelPair,
    pub curves: [Curve; 2],
    pub difference: Option<Curve>,
}

/// A flag or an action, and where on the axis each run has it on.
pub struct Lane {
    pub name: String,
    pub stretches: [Vec<Range<f64>>; 2],
    /// Empty for a flag.
    pub presses: Vec<Press>,
}

impl ComparisonView {
    pub fn new(entrants: [Arc<ComparedRun>; 2], setup: Setup) -> Result<Self, CompareError> {
        let [a, b] = entrants.each_ref().map(|entrant| entrant.telemetry());
        let mut options = setup.options.clone();
        if setup.two_laps {
            let laps = Side::new(a, None, &options)?.lap_table().two_best();
            let laps = laps.ok_or_else(|| CompareError::OneLap { run: a.name.clone() })?;
            [options.lap_a, options.lap_b] = laps.map(Some);
        }
        // A recording's clock runs on from lap to lap, so `Auto` would keep the gap of earlier laps.
        let are_laps =
            a.is_recording() && b.is_recording() && options.lap_a.and(options.lap_b).is_some();
        options.origin =
            setup.origin.unwrap_or(if are_laps { Origin::Start } else { Origin::Auto });
        let comparison = compare(a, b, &options)?;

        let usual = comparison.default_splitting();
        let has_checkpoints = usual == Splitting::Checkpoints;
        let splitting = setup.splitting.clone().unwrap_or(usual);
        let sectors = comparison.sectors(&splitting);
        let lanes = lanes(&comparison, &entrants, setup.along);
        let mut presses: Vec<(usize, Press)> = (lanes.iter().enumerate())
            .flat_map(|(index, lane)| lane.presses.iter().map(move |&press| (index, press)))
            .collect();
        presses.sort_by(|(_, one), (_, other)| one.distance().total_cmp(&other.distance()));
        let mut rising: Vec<String> = a.rising_tracks().map(|track| track.name.clone()).collect();
        let rising_in_b: Vec<&String> = b.rising_tracks().map(|track| &track.name).collect();
        let is_own = |name: &String| {
            [a, b].iter().all(|run| run.distance.as_ref().is_some_and(|own| own.name == *name))
        };
        rising.retain(|name| rising_in_b.contains(&name) && !is_own(name));
        Ok(Self {
            origin: options.origin,
            along: setup.along,
            delta: comparison.delta_along(setup.along),
            plots: plots(&comparison, &setup),
            verdict: comparison.verdict(&sectors),
            laps: RunLabel::BOTH.map(|runner| comparison.side(runner).lap_table()),
            rounds: comparison.course().map(|course| course.rounds()).unwrap_or_default(),
            entrants,
            comparison,
            lanes,
            presses,
            splitting,
            has_checkpoints,
            sectors,
            rising,
        })
    }

    /// The part of the axis that there is anything to show on.
    pub fn extent(&self) -> Range<f64> {
        let Comparison { a, b, common, .. } = &self.comparison;
        let (a_s, b_s) = (a.trace.times_s(), b.trace.times_s());
        match self.along {
            Along::Distance => *common.start()..*common.end(),
            Along::Time => a_s.start().min(*b_s.start())..a_s.end().max(*b_s.end()),
        }
    }

    pub fn has_any_of(&self, channels: &[String]) -> bool {
        self.comparison.channels.iter().any(|pair| channels.contains(&pair.name))
    }

    /// How far A has come at a place on the axis.
    pub fn distance_at(&self, x: f64) -> f64 {
        self.along.distance_at(&self.comparison.a.trace, x)
    }

    pub fn place_of(&self, distance: f64) -> f64 {
        self.along.place_of_distance(&self.comparison.a.trace, distance)
    }

    pub fn time_at(&self, runner: RunLabel, x: f64) -> f64 {
        self.along.time_at(&self.comparison.side(runner).trace, x)
    }

    /// In a recording, the step.
    pub fn row_at(&self, runner: RunLabel, x: f64) -> usize {
        self.comparison.side(runner).trace.row_at_time(self.time_at(runner, x))
    }

    pub fn place_of_row(&self, runner: RunLabel, row: usize) -> Option<f64> {
        let trace = &self.comparison.side(runner).trace;
        self.along.places(trace).get(row.checked_sub(trace.rows().start)?).copied()
    }

    pub fn axis_unit(&self) -> &str {
        if self.along == Along::Time { "s" } else { self.comparison.unit() }
    }

    /// A place or a length on the axis, in words.
    pub fn spell(&self, x: f64) -> String {
        match self.along {
            Along::Distance => wording::distance(x, self.comparison.unit()),
            Along::Time => format!("{x:.3} s"),
        }
    }

    /// What the two runs did differently with one action, nearest to a place on the axis.
    pub fn press_near(&self, lane: &Lane, x: f64) -> Option<String> {
        let press = lane.presses[nearest(&lane.presses, self.distance_at(x), |p| p.distance())?];
        let unit = self.comparison.unit();
        let place = wording::distance(press.distance(), unit);
        Some(format!("{}, at {place}", press.sentence(&lane.name, unit)))
    }
}

fn plots(comparison: &Comparison, setup: &Setup) -> Vec<ChannelPlot> {
    let pairs = comparison.channels.iter();
    let shown: Vec<&ChannelPair> = match &setup.channels {
        Some(names) => pairs.filter(|pair| names.contains(&pair.name)).collect(),
        None => pairs.filter(|pair| pair.varies).take(CHANNELS_AT_FIRST).collect(),
    };
    let plot = |pair: &ChannelPair| {
        let curves =
            RunLabel::BOTH.map(|runner| comparison.channel_along(pair, runner, setup.along));
        let difference =
            setup.shows_difference.then(|| comparison.difference_along(&curves, setup.along));
        ChannelPlot { pair: pair.clone(), curves, difference }
    };
    shown.into_iter().map(plot).collect()
}

fn lanes(comparison: &Comparison, [a, b]: &[Arc<ComparedRun>; 2], along: Along) -> Vec<Lane> {
    // A stretch lasts until the row that ends it.
    let placed = |runner: RunLabel, rows: &[Range<usize>]| {
        let trace = &comparison.side(runner).trace;
        let (own, places) = (trace.rows(), along.places(trace));
        let place = |row: usize| places[row.clamp(own.start, own.end - 1) - own.start];
        (rows.iter().filter(|rows| rows.start < own.end && own.start < rows.end))
            .map(|rows| place(rows.start)..place(rows.end))
            .collect::<Vec<_>>()
    };
    let flags = comparison.flags.iter().map(|flag| Lane {
        name: flag.name.clone(),
        stretches: RunLabel::BOTH.map(|runner| placed(runner, &comparison.rows_with(flag, runner))),
        presses: Vec::new(),
    });
    let both = a.as_played().zip(b.as_played());
    let holds = both.map(|(a, b)| Holds::of([a.run.branch(), b.run.branch()])).unwrap_or_default();
    let actions = holds.iter().map(|holds| Lane {
        name: holds.action.clone(),
        stretches: RunLabel::BOTH.map(|runner| placed(runner, &holds.steps[runner.index()])),
        presses: comparison.presses(holds),
    });
    flags.chain(actions).filter(|lane| lane.stretches.iter().any(|on| !on.is_empty())).collect()
}
