//! Eight channels of a million points, while the view pans.

use egui::{Id, Rect, Ui, vec2};
use egui_plot::{Line, Plot, PlotPoint};
use tickscope::internals::Channel;

use crate::{
    Outcome,
    bodies::scattered,
    report::{self, Goal, cpu_time, medians},
    screen::Screen,
};

const CHANNELS: u64 = 8;
const POINTS: u64 = 1_000_000;
const IN_VIEW: usize = 900_000;
const PAN_PER_FRAME: usize = 1_237;

pub fn run() -> Outcome {
    let values: Vec<Vec<f64>> = (0..CHANNELS).map(signal).collect();
    let channels: Vec<Channel> = values.iter().map(|values| Channel::new(values)).collect();
    let point = |(step, &value): (usize, &f64)| PlotPoint::new(step as f64, value);
    let points: Vec<Vec<PlotPoint>> =
        values.iter().map(|values| values.iter().enumerate().map(point).collect()).collect();

    let (mut our_screen, mut their_screen) = (Screen::default(), Screen::default());
    let [ours, theirs] = medians(61, |frame| {
        let (start, mut peaks) = (frame * PAN_PER_FRAME, Vec::new());
        let ours = cpu_time(|| our_screen.frame(|ui| peaks = plot_thinned(ui, &channels, start)));
        for (values, peak) in values.iter().zip(peaks) {
            if values[start..start + IN_VIEW].iter().any(|&value| value > peak) {
                return Err("a peak was lost".into());
            }
        }
        Ok([ours, cpu_time(|| their_screen.frame(|ui| plot_every_point(ui, &points, start)))])
    })?;
    report::row(
        "Plot 8 × 1M points / egui_plot, every point",
        ours,
        theirs,
        Goal::TimesFaster(100.0),
    );
    Ok(())
}

/// A noisy wave with rare spikes of one sample.
fn signal(channel: u64) -> Vec<f64> {
    let sample = |step: u64| {
        let noise = f64::from(scattered(step * CHANNELS + channel));
        let spike = if noise > 0.99999 { 5.0 + (step % 97) as f64 / 10.0 } else { 0.0 };
        (step as f64 / (3_000 + 900 * channel) as f64).sin() + 0.2 * noise + spike
    };
    (0..POINTS).map(sample).collect()
}

fn plot_thinned(ui: &mut Ui, channels: &[Channel], start: usize) -> Vec<f64> {
    let size = vec2(ui.max_rect().width(), ui.max_rect().height() / CHANNELS as f32);
    let rows = (0_u8..).zip(channels).map(|(row, channel)| {
        let rect = Rect::from_min_size([0.0, size.y * f32::from(row)].into(), size);
        channel.plot(ui, Id::unique(row), rect, start, IN_VIEW)
    });
    rows.collect()
}

fn plot_every_point(ui: &mut Ui, channels: &[Vec<PlotPoint>], start: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = ui.max_rect().height() / CHANNELS as f32;
    for (row, points) in channels.iter().enumerate() {
        let plot = Plot::new(Id::unique(row)).height(height).show_axes(false).show_grid(false);
        plot.show(ui, |plot| {
            plot.set_plot_bounds_x(start as f64..=(start + IN_VIEW) as f64);
            plot.set_plot_bounds_y(-2.0..=16.0);
            plot.line(Line::new("", points.as_slice()));
        });
    }
}
