//! The colours of the road on the map, and their legend.

use egui::Color32;
use tickscope_laps::compare::{Comparison, CoursePoint, RunLabel, wording};

use crate::ui::{theme::Palette, widgets::short_number};

/// Gain is judged over this many equal parts of the course, since a shorter part is mostly noise.
const GAIN_PARTS: usize = 60;
/// A part is grey when it changes the delta by less than this fraction of the mean change.
const LEVEL: f64 = 0.35;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Gain,
    /// A plain road, with each run's own line on it.
    Lines,
    /// By A's value of the channel with this name.
    Channel(String),
}

/// Parts of the line with their colours, and the legend's entries.
#[derive(Default)]
pub struct Colours<'a> {
    pub parts: Vec<(&'a [CoursePoint], Color32)>,
    pub legend: Vec<(String, Color32)>,
}

impl Colouring {
    pub fn name(&self) -> &str {
        match self {
            Self::Gain => "Who gains",
            Self::Lines => "Both lines",
            Self::Channel(name) => name,
        }
    }

    pub fn colours<'a>(
        &self,
        comparison: &Comparison,
        line: &'a [CoursePoint],
        palette: &Palette,
    ) -> Colours<'a> {
        let legend_of_runs = |text: &str| {
            RunLabel::BOTH.map(|run| (format!("━ {run}{text}"), palette.runner(run))).to_vec()
        };
        match self {
            Self::Gain => {
                Colours { parts: by_gain(line, palette), legend: legend_of_runs(" gains") }
            }
            Self::Lines => Colours { parts: Vec::new(), legend: legend_of_runs("'s line") },
            Self::Channel(name) => by_channel(comparison, name, line, palette).unwrap_or_default(),
        }
    }
}

/// The parts of the line over which one run clearly gains.
fn by_gain<'a>(line: &'a [CoursePoint], palette: &Palette) -> Vec<(&'a [CoursePoint], Color32)> {
    let length = (line.len() / GAIN_PARTS).max(1);
    let parts = || {
        let starts = (0..line.len().saturating_sub(1)).step_by(length);
        starts.map(|start| &line[start..line.len().min(start + length + 1)])
    };
    let change_s = |part: &[CoursePoint]| part[part.len() - 1].delta_s - part[0].delta_s;
    let mean_s = parts().map(|part| change_s(part).abs()).sum::<f64>() / parts().len() as f64;
    parts()
        .filter(|part| change_s(part).abs() > (LEVEL * mean_s).max(1e-6))
        .map(|part| (part, if change_s(part) > 0.0 { palette.run_a } else { palette.run_b }))
        .collect()
}

fn by_channel<'a>(
    comparison: &Comparison,
    name: &str,
    line: &'a [CoursePoint],
    palette: &Palette,
) -> Option<Colours<'a>> {
    let pair = comparison.channels.iter().find(|pair| pair.name == name)?;
    let with_value = |part: &'a [CoursePoint]| {
        let time_s = comparison.a.travel.time_at(part[0].distance.midpoint(part[1].distance));
        let value = comparison.value_at_time(pair, RunLabel::A, time_s)?;
        value.is_finite().then_some((part, value))
    };
    let values: Vec<_> = line.windows(2).filter_map(with_value).collect();
    let low = values.iter().map(|(_, value)| *value).reduce(f32::min)?;
    let high = values.iter().map(|(_, value)| *value).reduce(f32::max)?;
    let ramp = |fraction: f32| match fraction {
        ..0.5 => palette.alpha.lerp_to_gamma(palette.good, 2.0 * fraction),
        _ => palette.good.lerp_to_gamma(palette.cursor, 2.0 * fraction - 1.0),
    };
    let range = (high - low).max(f32::MIN_POSITIVE);
    let parts =
        values.into_iter().map(|(part, value)| (part, ramp((value - low) / range))).collect();
    let entry = |fraction: f32| {
        let value = f64::from(low + fraction * (high - low));
        let text = if value.abs() >= 20.0 { format!("{value:.0}") } else { short_number(value) };
        (format!("━ {}", wording::with_unit(text, &pair.unit)), ramp(fraction))
    };
    Some(Colours { parts, legend: [0.0, 0.5, 1.0].map(entry).to_vec() })
}
