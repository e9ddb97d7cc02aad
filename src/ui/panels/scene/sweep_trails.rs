//! A trail for each value tried in the Try values panel. A click on a trail applies its value.

use egui::{CursorIcon, Response, Stroke};

use crate::{
    session::{ConfigCommand, SweepCommand, trail_steps},
    ui::{context::PanelContext, theme::Palette, widgets::ScenePainter},
};

const HIT_RADIUS: f32 = 6.0;

pub fn show(
    painter: &ScenePainter,
    picture: &Response,
    palette: &Palette,
    cx: &mut PanelContext<'_>,
) {
    let (session, sweeps) = (cx.session, &cx.session.sweeps);
    let Some(sweep) = &sweeps.sweep else { return };
    let step = session.step() as usize;
    let reach = trail_steps(session.game());

    let mut nearest = (HIT_RADIUS, None);
    for (index, trial) in sweep.trials.iter().enumerate() {
        let colour = palette.trial(index, sweep.trials.len());
        let end = (step + reach).min(trial.trail.len());
        let width = if sweeps.pointed == Some(index) { 2.5 } else { 1.0 };
        let points = painter.path(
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
        picture.hovered() && nearest.1 != sweeps.pointed,
        SweepCommand::PointAt(nearest.1),
    );
    if let Some(trial) = nearest.1.map(|index| &sweep.trials[index]) {
        let tip = format!("{} {}\nClick to use this value", sweep.path, trial.value);
        picture.clone().on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(tip);
        cx.out.send_if(picture.clicked(), ConfigCommand::Restore(trial.config.clone()));
    }
}
