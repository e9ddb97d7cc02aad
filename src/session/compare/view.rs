//! A comparison with everything that the panels show of it. It is computed on a worker.

use std::{
    collections::BTreeMap,
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use tickscope_laps::compare::{
    Align, CompareError, Comparison, Corner, Curve, Difference, Options, Press, RunLabel, Sector,
    Splitting, Summary, XAxis, compare, nearest, wording,
};
use tickscope_run::telemetry::Telemetry;

use super::{
    lap_choice::LapChoice,
    plots::{self, Band, ChannelPlot},
    runs::{ComparedRun, OverlayChoice},
};

/// All that a person has chosen, apart from the runs.
#[derive(Clone, Default, PartialEq)]
pub struct Setup {
    pub options: Options,
    pub laps: LapChoice,
    pub overlays: Vec<OverlayChoice>,
    pub along: XAxis,
    pub shows_difference: bool,
    /// `None` is the default, here and for the splitting.
    pub channels: Option<Vec<String>>,
    pub splitting: Option<Splitting>,
    /// The texts of the computed channels.
    pub expressions: Vec<String>,
    /// The unit that channels are shown in, by their own.
    pub units: BTreeMap<String, String>,
}

pub struct ComparisonView {
    pub runs: [Arc<ComparedRun>; 2],
    pub comparison: Comparison,
    /// There is no B yet, so A's lap is compared with itself.
    pub is_one_lap: bool,
    pub overlays: Vec<Overlay>,
    pub along: XAxis,
    pub delta: Curve,
    pub plots: Vec<ChannelPlot>,
    pub bands: Vec<Band>,
    /// The presses of all actions in order of distance, each with the index of its band.
    pub presses: Vec<(usize, Press)>,
    pub splitting: Splitting,
    pub has_checkpoints: bool,
    pub sectors: Vec<Sector>,
    pub summary: Summary,
    /// Empty unless both are recordings.
    pub differences: Vec<Difference>,
    pub corners: Vec<Corner>,
    /// The parts of the distance that the map shows one at a time. Empty if there is no map.
    pub lap_ranges: Vec<RangeInclusive<f64>>,
    /// The other channels of both runs that could serve as distance.
    pub rising: Vec<String>,
}

/// A further run, compared with A.
pub struct Overlay {
    pub comparison: Result<Comparison, CompareError>,
    /// On the main comparison's axis.
    pub delta: Curve,
}

impl ComparisonView {
    pub fn new(runs: [Arc<ComparedRun>; 2], setup: Setup) -> Result<Self, CompareError> {
        let [a, b] = runs.each_ref().map(|run| run.telemetry());
        let (mut options, along) = (setup.options.clone(), setup.along);
        let is_one_lap = setup.laps.apply(&runs, &mut options)?;
        let comparison = compared([a, b], &options, &setup)?;
        let overlays: Vec<Overlay> = setup
            .overlays
            .iter()
            .map(|choice| Overlay::new(&comparison, choice, &options, &setup))
            .collect();

        let (corners, usual) = (comparison.corners(), comparison.default_splitting());
        let has_checkpoints = usual == Splitting::Checkpoints;
        let splitting = match setup.splitting.clone() {
            Some(Splitting::Corners) if corners.is_empty() => usual,
            Some(chosen) => chosen,
            None if corners.len() > 1 => Splitting::Corners,
            None => usual,
        };
        let (sectors, summary) = if splitting == Splitting::Corners {
            (corners.iter().map(|it| it.sector).collect(), comparison.summary_by_corner(&corners))
        } else {
            let sectors = comparison.sectors(&splitting);
            let summary = comparison.summary(&sectors);
            (sectors, summary)
        };

        let bands = plots::bands(&comparison, along);
        let mut presses: Vec<(usize, Press)> = (bands.iter().enumerate())
            .flat_map(|(index, band)| band.presses.iter().map(move |&press| (index, press)))
            .collect();
        presses.sort_by(|(_, one), (_, other)| one.distance().total_cmp(&other.distance()));
        let others: Vec<_> = overlays.iter().map(|it| it.comparison.as_ref().ok()).collect();
        let plots = (plots::shown_channels(&comparison, setup.channels.as_deref()).into_iter())
            .map(|pair| ChannelPlot::new(&comparison, &others, pair, along, setup.shows_difference))
            .collect();
        let recorded = runs[0].as_recorded().zip(runs[1].as_recorded());
        let differences = recorded.map(|(a, b)| comparison.differences([&a.run, &b.run]));
        Ok(Self {
            differences: differences.unwrap_or_default(),
            delta: comparison.delta_along(along),
            lap_ranges: comparison.course().map(|course| course.lap_ranges()).unwrap_or_default(),
            rising: other_distances([a, b]),
            runs,
            comparison,
            is_one_lap,
            overlays,
            along,
            plots,
            bands,
            presses,
            splitting,
            has_checkpoints,
            sectors,
            summary,
            corners,
        })
    }

    /// A and B, or only A if it is shown alone.
    pub fn labels(&self) -> &'static [RunLabel] {
        &RunLabel::BOTH[..if self.is_one_lap { 1 } else { 2 }]
    }

    /// The range of x that has data.
    pub fn extent(&self) -> Range<f64> {
        let Comparison { a, b, common, .. } = &self.comparison;
        let (a_s, b_s) = (a.travel.times_s(), b.travel.times_s());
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
        self.along.distance_at(&self.comparison.a.travel, x)
    }

    pub fn x_of(&self, distance: f64) -> f64 {
        self.along.x_at_distance(&self.comparison.a.travel, distance)
    }

    pub fn time_at(&self, label: RunLabel, x: f64) -> f64 {
        self.along.time_at(&self.comparison.side(label).travel, x)
    }

    /// In a recording, the step.
    pub fn row_at(&self, label: RunLabel, x: f64) -> usize {
        self.comparison.side(label).travel.row_at_time(self.time_at(label, x))
    }

    pub fn x_of_row(&self, label: RunLabel, row: usize) -> Option<f64> {
        let travel = &self.comparison.side(label).travel;
        self.along.xs(travel).get(row.checked_sub(travel.rows().start)?).copied()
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
    pub fn press_near(&self, band: &Band, x: f64) -> Option<String> {
        let press = band.presses[nearest(&band.presses, self.distance_at(x), |p| p.distance())?];
        let unit = self.comparison.unit();
        let place = wording::distance(press.distance(), unit);
        Some(format!("{}, at {place}", press.sentence(&band.name, unit)))
    }
}

impl Overlay {
    fn new(main: &Comparison, choice: &OverlayChoice, options: &Options, setup: &Setup) -> Self {
        let runs = [&main.a.telemetry, choice.run.telemetry()];
        let with = |align| {
            let options = Options {
                align: Some(align),
                lap_a: main.a.lap,
                lap_b: choice.lap,
                ..options.clone()
            };
            compared(runs, &options, setup)
        };
        // This run may have no positions, though A and B do.
        let comparison = with(main.align).or_else(|_| with(Align::Distance));
        let delta = comparison
            .as_ref()
            .map(|own| plots::on_axis_of(main, own, setup.along, own.delta_along(setup.along)));
        Self { delta: delta.unwrap_or_default(), comparison }
    }
}

/// Compares two runs, and adds the computed channels.
fn compared(
    [a, b]: [&Arc<Telemetry>; 2],
    options: &Options,
    setup: &Setup,
) -> Result<Comparison, CompareError> {
    let mut comparison = compare(a, b, options)?;
    // An expression that was written for other runs may name a channel that these lack.
    setup.expressions.iter().for_each(|text| _ = comparison.add_expression(text));
    // Only now, so that an expression means the same whatever is shown.
    comparison.show_in(&setup.units);
    Ok(comparison)
}

fn other_distances([a, b]: [&Arc<Telemetry>; 2]) -> Vec<String> {
    let in_b: Vec<&String> = b.rising_channels().map(|channel| &channel.name).collect();
    let is_own = |name: &String| {
        [a, b].iter().all(|run| run.distance.as_ref().is_some_and(|own| own.name == *name))
    };
    (a.rising_channels().filter(|channel| !channel.is_clock()))
        .map(|channel| channel.name.clone())
        .filter(|name| in_b.contains(&name) && !is_own(name))
        .collect()
}
