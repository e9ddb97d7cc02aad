//! The curves and bands that the plots draw.

use std::ops::Range;

use tickscope_laps::compare::{
    ChannelPair, Comparison, Curve, MainChannel, Press, RunLabel, XAxis,
};

/// If no channel is a speed or a control, this many of the others are shown.
const DEFAULT_CHANNELS: usize = 3;

pub struct ChannelPlot {
    pub pair: ChannelPair,
    /// Of A and B.
    pub curves: [Curve; 2],
    /// One for each overlay. It is empty if the overlay lacks this channel.
    pub overlays: Vec<Curve>,
    /// B minus A, and then each overlay minus A, if differences are shown.
    pub differences: Option<Vec<Curve>>,
}

/// A flag or an action, and the ranges of x where each run has it on.
pub struct Band {
    pub name: String,
    pub ranges: [Vec<Range<f64>>; 2],
    /// Empty for a flag.
    pub presses: Vec<Press>,
}

/// The channels in `names`. The default is the speed and the driver's controls.
pub fn shown_channels<'a>(
    comparison: &'a Comparison,
    names: Option<&[String]>,
) -> Vec<&'a ChannelPair> {
    let pairs = || comparison.channels.iter();
    let is_main = |pair: &&ChannelPair| pair.main.is_some_and(|kind| kind <= MainChannel::Steering);
    let is_telling = |pair: &&ChannelPair| pair.varies && !pair.is_detail;
    match names {
        Some(names) => pairs().filter(|pair| names.contains(&pair.name)).collect(),
        None if pairs().filter(is_main).count() > 1 => pairs().filter(is_main).collect(),
        None if pairs().any(|pair| is_telling(&pair)) => {
            pairs().filter(is_telling).take(DEFAULT_CHANNELS).collect()
        }
        None => pairs().filter(|pair| pair.varies).take(DEFAULT_CHANNELS).collect(),
    }
}

/// An overlay's curve, moved to where A is in the main comparison. The two comparisons may have
/// different origins.
pub fn on_axis_of(main: &Comparison, overlay: &Comparison, along: XAxis, curve: Curve) -> Curve {
    curve.shifted(along.xs(&main.a.travel)[0] - along.xs(&overlay.a.travel)[0])
}

impl ChannelPlot {
    pub fn new(
        main: &Comparison,
        overlays: &[Option<&Comparison>],
        pair: &ChannelPair,
        along: XAxis,
        shows_difference: bool,
    ) -> Self {
        let curves = RunLabel::BOTH.map(|label| main.channel_along(pair, label, along));
        let curve_of = |overlay: &Comparison| {
            let own = overlay.channels.iter().find(|own| own.name == pair.name)?;
            Some(on_axis_of(main, overlay, along, overlay.channel_along(own, RunLabel::B, along)))
        };
        let overlays: Vec<Curve> =
            overlays.iter().map(|overlay| overlay.and_then(curve_of).unwrap_or_default()).collect();
        let differences = shows_difference.then(|| {
            let others = std::iter::once(&curves[1]).chain(&overlays);
            others.map(|other| main.difference_along([&curves[0], other], along)).collect()
        });
        Self { pair: pair.clone(), curves, overlays, differences }
    }
}

pub fn bands(comparison: &Comparison, along: XAxis) -> Vec<Band> {
    // A range lasts until the row that ends it.
    let x_ranges = |label: RunLabel, rows: &[Range<usize>]| {
        let travel = &comparison.side(label).travel;
        let (own, xs) = (travel.rows(), along.xs(travel));
        let x_of = |row: usize| xs[row.clamp(own.start, own.end - 1) - own.start];
        (rows.iter().filter(|rows| rows.start < own.end && own.start < rows.end))
            .map(|rows| x_of(rows.start)..x_of(rows.end))
            .collect::<Vec<_>>()
    };
    let flags = comparison.flags.iter().map(|flag| Band {
        name: flag.name.clone(),
        ranges: RunLabel::BOTH.map(|label| x_ranges(label, &comparison.rows_with(flag, label))),
        presses: Vec::new(),
    });
    let actions = comparison.holds().into_iter().map(|holds| Band {
        ranges: RunLabel::BOTH.map(|label| x_ranges(label, &holds.steps[label.index()])),
        presses: comparison.presses(&holds),
        name: holds.action,
    });
    flags.chain(actions).filter(|band| band.ranges.iter().any(|on| !on.is_empty())).collect()
}
