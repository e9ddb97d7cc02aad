//! The game as it draws itself, with trails, the step before, and the ghost of another branch.

pub mod captions;
pub mod dots;
mod hunted;
mod mouse;
mod screen;
mod selection;
mod sweep_trails;
mod trail;

use egui::{Button, PointerButton, Response, Sense, Ui, UiBuilder, Vec2, WidgetInfo, vec2};
use tickscope_engine::sim::Scene;
use tickscope_format::game::Fault;
use tickscope_run::source::StatePair;

use self::{dots::Dots, screen::Screen, trail::paint_trail};
use super::next_frame;
use crate::{
    session::{CursorState, Session, TransportCommand},
    ui::{
        command::ViewCommand,
        command_table::CommandInfo,
        compare,
        context::PanelContext,
        controls::InputBinding,
        focus,
        theme::Palette,
        widgets::{SceneLayer, ScenePainter, empty, named, wheel_zoom},
    },
};

const STRIP_HEIGHT: f32 = 30.0;
const NO_SHAPES: &str = "This game draws nothing. Implement Game::draw to see it here.";
const NO_POSITIONS: &str = "This step has no shapes, and nothing in its state has a position.";

pub struct ScenePanel {
    zoom: f32,
    pan: Vec2,
    dots: Dots,
    screen: Screen,
}

impl Default for ScenePanel {
    fn default() -> Self {
        Self { zoom: 1.0, pan: Vec2::ZERO, dots: Dots::default(), screen: Screen::default() }
    }
}

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>, is_large: bool) {
    let deck = &cx.session.transport;
    cx.button(ui, if is_large { "Small" } else { "Large" }, ViewCommand::ToggleLargeScene);
    if cx.session.branch().results.pictures.is_empty() {
        cx.button(ui, "Trails", ViewCommand::ToggleTrails);
    } else if cx.session.ghost_branch().is_some() {
        cx.button(ui, "Ghost over", ViewCommand::ToggleGhostOver);
    }
    if cx.session.pictures.own.shown.as_ref().is_some_and(|it| !it.picture.things.is_empty()) {
        cx.button(ui, "Outlines", ViewCommand::ToggleOutlines);
    }
    if cx.session.selected_part.is_some() {
        cx.button(ui, "Follow", ViewCommand::ToggleFollow);
    }
    if deck.has_pilot {
        let button = named(ui.add(Button::new("Autoplay").selected(deck.pilot_plays)), "Autoplay");
        cx.bind(button, CommandInfo::of(TransportCommand::TogglePilot));
    }
}

fn how_to_start(session: &Session) -> Option<String> {
    let is_empty = session.lanes().steps() == 0 && !session.transport.is_moving();
    let can_play = || session.context.control().why_no_play(&session.context).is_none();
    (is_empty && can_play()).then(|| "Nothing has been played yet. Press Play to start.".into())
}

impl ScenePanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        let (picture, strip) =
            ui.max_rect().split_top_bottom_at_y(ui.max_rect().bottom() - STRIP_HEIGHT);
        let takes_input = session.context.control().takes_input(&session.context);
        let has_strip = takes_input || session.context.external.game.is_some();
        if has_strip {
            next_frame::show(
                &mut ui.new_child(UiBuilder::new().max_rect(strip.shrink2(vec2(8.0, 4.0)))),
                cx,
            );
        }
        let has_screen = session.pictures.own.exec.is_some() && !session.file.is_awaiting_step();
        let picture = if has_screen && !has_strip { ui.max_rect() } else { picture };
        let mut ui = ui.new_child(UiBuilder::new().max_rect(picture.shrink(1.0)));
        if has_screen {
            let response = self.navigate(&ui, cx);
            return self.screen.show(&mut ui, cx, &response, (self.zoom, self.pan));
        }
        match session.state() {
            CursorState::Ready(moment) => {
                if let Err(fault) = self.show_scene(&mut ui, cx, moment) {
                    empty(&mut ui, &format!("Nothing to show: {fault}"));
                    cx.out
                        .send_if(session.transport.is_live(), TransportCommand::StopUndrawn(fault));
                }
            }
            CursorState::Awaited { note, stored: Some((_, scene)) } if !scene.shapes.is_empty() => {
                let painter = ScenePainter::new(&ui, ui.max_rect(), scene, self.zoom, self.pan);
                painter.paint(scene, SceneLayer::Scenery);
                painter.paint(scene, SceneLayer::Player);
                captions::paint_warnings(&mut ui, scene, Some(note.clone()));
            }
            CursorState::Missing { why, .. } | CursorState::Awaited { note: why, .. } => {
                empty(&mut ui, why)
            }
            CursorState::Seeking | CursorState::Nothing => {
                empty(&mut ui, "Replaying to the cursor…")
            }
        }
    }

    fn show_scene(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        moment: &StatePair,
    ) -> Result<(), Fault> {
        let (session, palette) = (cx.session, Palette::of(ui));
        let alpha = session.cursor.alpha.filter(|_| cx.settings.blends);
        let (mut scene, has_undeclared_fields) =
            (moment.scene(alpha)?, session.game().has_undeclared_fields);
        let has_dots = has_undeclared_fields && scene.shapes.is_empty();
        if has_dots {
            let state = moment.tree().map_err(Fault::clone)?;
            let dots = self.dots.scene(session.branch(), state, cx.settings);
            scene = Scene { captions: scene.captions, ..dots };
        }
        if scene.shapes.is_empty() {
            empty(ui, if has_undeclared_fields { NO_POSITIONS } else { NO_SHAPES });
            return Ok(());
        }
        let picture = self.navigate(ui, cx);
        let mut painter = ScenePainter::new(ui, ui.max_rect(), &scene, self.zoom, self.pan);
        let followed = session.selected_part.as_ref().filter(|_| cx.settings.follows_selection);
        if let Some(point) = followed.and_then(|path| scene.position_of(&path.to_string())) {
            painter.put(point, ui.max_rect().center());
        }
        mouse::send_to_game(&picture, cx, &painter);
        painter.paint(&scene, SceneLayer::Scenery);

        let [own_colour, ghost_colour] = compare::run_colours(cx, palette);
        sweep_trails::show(&painter, &picture, palette, cx);
        hunted::paint(&painter, palette, session);
        if cx.settings.shows_trails {
            if let Some(ghost) = session.ghost_branch() {
                let branch = &ghost.branch;
                paint_trail(
                    &painter,
                    branch,
                    branch.lanes.exec_of(session.ghost.step),
                    [ghost_colour, ghost_colour.gamma_multiply(0.5)],
                );
            }
            if !selection::paint_trail(&painter, session, palette) {
                paint_trail(
                    &painter,
                    session.branch(),
                    session.cursor.exec,
                    [own_colour, palette.weak],
                );
            }
        }
        if let Some(ghost) = session.ghost.state.pair() {
            let scene = match has_dots {
                true => self.dots.ghost_scene(ghost.tree().map_err(Fault::clone)?),
                false => ghost.scene(alpha)?,
            };
            painter.paint(&scene, SceneLayer::Ghost(ghost_colour));
        }
        if !session.transport.is_moving() {
            painter.paint(&moment.previous_scene()?, SceneLayer::Outline(palette.weak));
        }
        painter.paint(&scene, SceneLayer::Player);
        compare::paint_compared_runs(&painter, cx, palette, &scene, alpha)?;
        if has_dots {
            dots::paint_labels(ui, &painter, &scene);
        }
        selection::show(ui, cx, &picture, &painter, &scene);
        captions::paint(
            ui,
            session,
            &scene,
            alpha,
            ghost_colour,
            selection::why_not_shown(session, moment, &scene).or_else(|| how_to_start(session)),
        );
        compare::running_delta(ui, cx);
        if has_dots {
            self.dots.buttons(ui, cx);
        }
        Ok(())
    }

    /// The wheel, plus and minus zoom, a drag and the arrows pan, and a double click or 0 resets
    /// the view.
    fn navigate(&mut self, ui: &Ui, cx: &PanelContext<'_>) -> Response {
        let response =
            ui.interact(ui.max_rect(), ui.scope_id().with("picture"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "The game"));
        let is_free = |button| !mouse::game_takes(&response, cx, InputBinding::Mouse(button));
        let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
        if buttons.into_iter().any(|button| response.dragged_by(button) && is_free(button)) {
            self.pan += response.drag_delta() / self.zoom;
        }
        if response.hovered() && !mouse::game_takes_wheel(&response, cx) {
            self.zoom *= wheel_zoom(ui.ctx());
        }
        let by_keys = focus::zoom(&response);
        self.zoom = (self.zoom * by_keys.unwrap_or(1.0)).clamp(0.05, 40.0);
        self.pan -= focus::POINTS_PER_ARROW * focus::arrows(ui.ctx(), response.id) / self.zoom;
        if by_keys.is_none() || (response.double_clicked() && is_free(PointerButton::Primary)) {
            (self.zoom, self.pan) = (1.0, Vec2::ZERO);
        }
        response
    }
}
