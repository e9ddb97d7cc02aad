//! Gives the game the mouse while it is over the scene. With Ctrl held, the view gets it instead.

use egui::{Event, MouseWheelUnit, Response};

use crate::ui::{
    context::PanelContext,
    controls::{InputBinding, MouseEvent, WheelDirection},
    widgets::ScenePainter,
};

/// A trackpad reports points rather than notches.
const POINTS_PER_NOTCH: f32 = 40.0;

/// Whether the game takes this input now. If so, it must not move the view.
pub fn game_takes(picture: &Response, cx: &PanelContext<'_>, input: InputBinding) -> bool {
    let has_ctrl = picture.ctx.input(|input| input.modifiers.command);
    // An external game takes the mouse in its own window.
    !cx.session.game().is_external()
        && cx.keyboard.controls.map.binds(input)
        && (!has_ctrl || cx.keyboard.game_holds_ctrl())
}

pub fn game_takes_wheel(picture: &Response, cx: &PanelContext<'_>) -> bool {
    let mut directions = WheelDirection::BY_AXIS.into_iter().flatten();
    directions.any(|direction| game_takes(picture, cx, InputBinding::Wheel(direction)))
}

pub fn send_to_game(picture: &Response, cx: &mut PanelContext<'_>, painter: &ScenePainter) {
    let controls = &cx.keyboard.controls;
    let Some(at) = picture.hover_pos().or(picture.interact_pointer_pos()) else { return };
    let point = painter.point_at(at);
    let is_wanted =
        [0, 1].map(InputBinding::Pointer).into_iter().any(|part| controls.map.binds(part));
    let has_moved = point.iter().all(|value| value.is_finite()) && point != controls.pointer;
    cx.out.send_if(is_wanted && has_moved, MouseEvent::Point(point));

    for event in picture.ctx.input(|input| input.events.clone()) {
        match event {
            Event::PointerButton { button, pressed: true, .. } => {
                let is_taken = game_takes(picture, cx, InputBinding::Mouse(button));
                cx.out.send_if(is_taken, MouseEvent::Click(button));
            }
            Event::MouseWheel { unit, delta, .. } if game_takes_wheel(picture, cx) => {
                let per_notch = if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                cx.out.send(MouseEvent::Wheel(delta / per_notch));
            }
            _ => {}
        }
    }
}
