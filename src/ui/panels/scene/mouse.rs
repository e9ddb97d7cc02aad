//! Gives the game the mouse while it is over the picture. With Ctrl held, the view keeps it.

use egui::{Event, PointerButton, Response};

use super::stage::Stage;
use crate::ui::{
    context::PanelContext,
    controls::{DeviceEvent, InputBinding},
};

/// Whether this button is the game's now, and so must not move the view.
pub fn is_taken(picture: &Response, cx: &PanelContext<'_>, button: PointerButton) -> bool {
    cx.keyboard.controls.map.binds(InputBinding::Mouse(button))
        && !picture.ctx.input(|input| input.modifiers.command)
}

pub fn pass_on(picture: &Response, cx: &mut PanelContext<'_>, stage: &Stage) {
    let controls = &cx.keyboard.controls;
    let Some(at) = picture.hover_pos().or(picture.interact_pointer_pos()) else { return };
    let point = stage.point_at(at);
    let is_wanted =
        [0, 1].map(InputBinding::Pointer).into_iter().any(|part| controls.map.binds(part));
    let is_news = point.iter().all(|value| value.is_finite()) && point != controls.pointer;
    cx.out.send_if(is_wanted && is_news, DeviceEvent::Point(point));

    for event in picture.ctx.input(|input| input.events.clone()) {
        if let Event::PointerButton { button, pressed: true, .. } = event {
            cx.out.send_if(is_taken(picture, cx, button), DeviceEvent::Click(button));
        }
    }
}
