//! A comparison with everything that the panels show of it. It is computed on a worker.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::runs::ComparedRun;
use crate::analysis::compare::{
    ChannelPair, CompareError, Comparison, Curve, LapTable, Options, Origin, Press, RunLabel,
    Sector, Side, Splitting, Summary, XAxis, compare, nearest, wording,
};

const DEFAULT_CHANNELS: usize = 3;

/// All that a person has chosen, apart from the runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub options: Options,
    /// Overrides the origin in `options`. `None` chooses it automatically.
    pub origin: Option<Origin>,
    /// Takes A's two best laps in place of those in `options`.
    pub two_laps: bool,
    pub along: XAxis,
    pub shows_difference: bool,
    /// `None` is the default, here and for the splitting.
    pub channels: Option<Vec<String>>,
    pub splitting: Option<Splitting>,
}

pub struct ComparisonView {
    pub runs: [Arc<ComparedRun>; 2],
    pub comparison: Comparison,
    pub origin: Origin,
    pub along: XAxis,
    pub delta: Curve,
    pub plots: Vec<ChannelPlot>,
    pub lanes: Vec<Lane>,
    /// The presses of all actions in order of distance, each with the index of its lane.
    pub presses: Vec<(usize, Press)>,
    pub splitting: Splitting,
    pub has_checkpoints: bool,
    pub sectors: Vec<Sector>,
    pub summary: Summary,
    pub laps: [LapTable; 2],
    /// The parts of the distance that the map shows one at a time. Empty if there is no map.
    pub lap_ranges: Vec<RangeInclusive<f64>>,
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
    pub ranges: [Vec<Range<f64>>; 2],
    /// Empty for a flag.
    pub presses: Vec<Press>,
}

impl ComparisonView {
    pub fn new(runs: [Arc<ComparedRun>; 2], setup: Setup) -> Result<Self, CompareError> {
        let [a, b] = runs.each_ref().map(|run| run.telemetry());
        let mut options = setup.options.clone();
        if setup.two_laps {
            let laps = Side::new(a, None, &options)?.laps.clone().two_best();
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
        let lanes = lanes(&comparison, setup.along);
        let mut presses: Vec<(usize, Press)> = (lanes.iter().enumerate())
            .flat_map(|(index, lane)| lane.presses.iter().map(move |&press| (index, press)))
            .collect();
        presses.sort_by(|(_, one), (_, other)| one.distance().total_cmp(&other.distance()));
        let mut rising: Vec<String> = a.rising_channels().map(|track| track.name.clone()).collect();
        let rising_in_b: Vec<&String> = b.rising_channels().map(|track| &track.name).collect();
        let is_own = |name: &String| {
            [a, b].iter().all(|run| run.distance.as_ref().is_some_and(|own| own.name == *name))
        };
        rising.retain(|name| rising_in_b.contains(&name) && !is_own(name));
        Ok(Self {
            origin: options.origin,
            along: setup.along,
            delta: comparison.delta_along(setup.along),
            plots: plots(&comparison, &setup),
            summary: comparison.summary(&sectors),
            laps: RunLabel::BOTH.map(|label| comparison.side(label).laps.clone()),
            lap_ranges: comparison.course().map(|course| course.lap_ranges()).unwrap_or_default(),
            runs,
            comparison,
            lanes,
            presses,
            splitting,
            has_checkpoints,
            sectors,
            rising,
        })
    }

    /// The range of x that has data.
    pub fn extent(&self) -> Range<f64> {
        let Comparison { a, b, common, .. } = &self.comparison;
        let (a_s, b_s) = (a.trace.times_s(), b.trace.times_s());
        match self.along {
            XAxis::Distance => *common.start()..*common.end(),
            XAxis::Time => a_s.start().min(*b_s.start())..a_s.end().max(*b_s.end()),
        }
    }

    pub fn has_any_of(&self, channels: &[String]) -> bool {
        self.comparison.channels.iter().any(|pair| channels.contains(&pair.name))
    }

    /// A's distance at a value of x.
    pub fn distance_at(&self, x: f64) -> f64 {
        self.along.distance_at(&self.comparison.a.trace, x)
    }

    pub fn x_of(&self, distance: f64) -> f64 {
        self.along.x_at_distance(&self.comparison.a.trace, distance)
    }

    pub fn time_at(&self, label: RunLabel, x: f64) -> f64 {
        self.along.time_at(&self.comparison.side(label).trace, x)
    }

    /// In a recording, the step.
    pub fn row_at(&self, label: RunLabel, x: f64) -> usize {
        self.comparison.side(label).trace.row_at_time(self.time_at(label, x))
    }

    pub fn x_of_row(&self, label: RunLabel, row: usize) -> Option<f64> {
        let trace = &self.comparison.side(label).trace;
        self.along.xs(trace).get(row.checked_sub(trace.rows().start)?).copied()
    }

    pub fn axis_unit(&self) -> &str {
        if self.along == XAxis::Time { "s" } else { self.comparison.unit() }
    }

    /// Formats a value of x, or a difference between two.
    pub fn format_x(&self, x: f64) -> String {
        match self.along {
            XAxis::Distance => wording::distance(x, self.comparison.unit()),
            XAxis::Time => format!("{x:.3} s"),
        }
    }

    /// Describes the press of one action that is nearest to `x`.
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
        None => pairs.filter(|pair| pair.varies).take(DEFAULT_CHANNELS).collect(),
    };
    let plot = |pair: &ChannelPair| {
        let curves = RunLabel::BOTH.map(|label| comparison.channel_along(pair, label, setup.along));
        let difference = setup
            .shows_difference
            .then(|| comparison.difference_along(curves.each_ref(), setup.along));
        ChannelPlot { pair: pair.clone(), curves, difference }
    };
    shown.into_iter().map(plot).collect()
}

fn lanes(comparison: &Comparison, along: XAxis) -> Vec<Lane> {
    // A range lasts until the row that ends it.
    let placed = |label: RunLabel, rows: &[Range<usize>]| {
        let trace = &comparison.side(label).trace;
        let (own, places) = (trace.rows(), along.xs(trace));
        let place = |row: usize| places[row.clamp(own.start, own.end - 1) - own.start];
        (rows.iter().filter(|rows| rows.start < own.end && own.start < rows.end))
            .map(|rows| place(rows.start)..place(rows.end))
            .collect::<Vec<_>>()
    };
    let flags = comparison.flags.iter().map(|flag| Lane {
        name: flag.name.clone(),
        ranges: RunLabel::BOTH.map(|label| placed(label, &comparison.rows_with(flag, label))),
        presses: Vec::new(),
    });
    let holds = comparison.holds();
    let actions = holds.iter().map(|holds| Lane {
        name: holds.action.clone(),
        ranges: RunLabel::BOTH.map(|label| placed(label, &holds.steps[label.index()])),
        presses: comparison.presses(holds),
    });
    flags.chain(actions).filter(|lane| lane.ranges.iter().any(|on| !on.is_empty())).collect()
}
