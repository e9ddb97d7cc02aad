//! The trails of a range of values. A click on one adopts it.

use egui::{CursorIcon, Response, Stroke};

use super::{stage::Stage, trail::trail_steps};
use crate::{
    session::{ConfigCommand, RangeCommand},
    ui::{context::PanelContext, panels::range::trial_colour, theme::Palette},
};

const REACH: f32 = 6.0;

pub fn show(stage: &Stage, picture: &Response, palette: &Palette, cx: &mut PanelContext<'_>) {
    let (session, sweeper) = (cx.session, &cx.session.range);
    let Some(sweep) = &sweeper.sweep else { return };
    let step = session.step() as usize;
    let reach = trail_steps(session.game());

    let mut nearest = (REACH, None);
    for (index, trial) in sweep.trials.iter().enumerate() {
        let colour = trial_colour(palette, index, sweep.trials.len());
        let end = (step + reach).min(trial.trail.len());
        let width = if sweeper.pointed == Some(index) { 2.5 } else { 1.0 };
        let points = stage.path(
            &trial.trail[step.saturating_sub(reach).min(end)..end],
            Stroke::new(width, colour),
        );
        let distance = picture.hover_pos().and_then(|pointer| {
            points.iter().map(|point| point.distance(pointer)).reduce(f32::min)
        });
        if let Some(distance) = distance.filter(|&distance| distance < nearest.0) {
            nearest = (distance, Some(index));
        }
    }
    cx.out.send_if(
        picture.hovered() && nearest.1 != sweeper.pointed,
        RangeCommand::PointAt(nearest.1),
    );
    if let Some(trial) = nearest.1.map(|index| &sweep.trials[index]) {
        let tip = format!("{} {}\nClick to adopt it", sweep.path, trial.value);
        picture.clone().on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(tip);
        cx.out.send_if(picture.clicked(), ConfigCommand::Restore(trial.config.clone()));
    }
}
