//! The game as it draws itself, with trails, the step before, and the ghost of another branch.

mod fan;
mod mouse;
pub mod stage;

use egui::{
    Align, Align2, Button, Key, Label, Layout, PointerButton, Rect, Response, RichText, Sense, Ui,
    UiBuilder, Vec2, WidgetInfo, vec2,
};

use self::stage::{Look, Stage};
use super::next_frame;
use crate::{
    history::{branch::Branch, rows::Exec},
    sim::{
        Scene,
        host::{Fault, GameInfo},
    },
    ui::{
        command::Viewing,
        compare,
        desk::Desk,
        focus,
        session::{Moment, Session, Sight, Transport},
        theme::{self, Palette},
        verbs::Verb,
        widgets::{empty, named, shortened},
    },
};

const STRIP_HEIGHT: f32 = 30.0;
const ZOOM_PER_KEY: f32 = 1.25;
const POINTS_PER_ARROW: f32 = 40.0;
/// Of the trail each way, in seconds.
const TRAIL_SECONDS: f64 = 1.5;

pub struct ScenePanel {
    zoom: f32,
    pan: Vec2,
}

impl Default for ScenePanel {
    fn default() -> Self {
        Self { zoom: 1.0, pan: Vec2::ZERO }
    }
}

pub fn header(ui: &mut Ui, desk: &mut Desk<'_>, is_large: bool) {
    let deck = &desk.session.deck;
    desk.button(ui, if is_large { "Small" } else { "Large" }, Viewing::ToggleLargeScene);
    desk.button(ui, "Trails", Viewing::ToggleTrails);
    desk.button(ui, "Blend by alpha", Viewing::ToggleBlend);
    if deck.has_pilot {
        let button =
            named(ui.add(Button::new("Pilot plays").selected(deck.pilot_plays)), "Pilot plays");
        desk.bind(button, Verb::of(Transport::TogglePilot));
    }
}

impl ScenePanel {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>) {
        let session = desk.session;
        let (picture, strip) =
            ui.max_rect().split_top_bottom_at_y(ui.max_rect().bottom() - STRIP_HEIGHT);
        if session.replayer.is_ok() {
            next_frame::show(
                &mut ui.new_child(UiBuilder::new().max_rect(strip.shrink2(vec2(8.0, 4.0)))),
                desk,
            );
        }
        let mut ui = ui.new_child(UiBuilder::new().max_rect(picture.shrink(1.0)));
        match &session.sight {
            Sight::Ready(moment) => {
                if let Err(fault) = self.show_moment(&mut ui, desk, moment) {
                    empty(&mut ui, &format!("Nothing to show: {fault}"));
                    desk.out.send_if(session.is_live(), Transport::StopUndrawn(fault));
                }
            }
            Sight::Missing { why, .. } => empty(&mut ui, why),
            Sight::Seeking | Sight::Nothing => empty(&mut ui, "Replaying to the cursor…"),
        }
    }

    fn show_moment(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk<'_>,
        moment: &Moment,
    ) -> Result<(), Fault> {
        let (session, palette) = (desk.session, Palette::of(ui));
        let alpha = session.cursor.alpha.filter(|_| desk.settings.blends);
        let scene = draw(moment, alpha)?;
        if scene.shapes.is_empty() {
            empty(ui, "This game draws nothing. Implement Game::draw to see it here.");
            return Ok(());
        }
        let picture = self.navigate(ui, desk);
        let stage = Stage::new(ui, ui.max_rect(), &scene, self.zoom, self.pan);
        mouse::pass_on(&picture, desk, &stage);
        stage.paint(&scene, Look::Scenery);

        fan::show(&stage, &picture, palette, desk);
        if desk.settings.shows_trails {
            if let Some(baseline) = &session.baseline {
                let branch = &baseline.branch;
                paint_trail(
                    &stage,
                    branch,
                    branch.lanes.exec_of(session.step()),
                    [palette.run_a, palette.run_a.gamma_multiply(0.5)],
                );
            }
            paint_trail(
                &stage,
                session.branch(),
                session.cursor.exec,
                [palette.accent, palette.weak],
            );
        }
        if let Some(ghost) = session.ghost.moment() {
            stage.paint(&draw(ghost, alpha)?, Look::Ghost(palette.run_a));
        }
        if !session.is_moving() {
            stage.paint(&moment.previous.draw(&moment.previous, 1.0)?, Look::Outline(palette.weak));
        }
        stage.paint(&scene, Look::Player);
        paint_captions(ui, session, &scene, alpha);
        compare::running_delta(ui, desk);
        Ok(())
    }

    /// The wheel, plus and minus zoom, a drag and the arrows pan, and a double click or 0 gives the
    /// view back to the game.
    fn navigate(&mut self, ui: &Ui, desk: &Desk<'_>) -> Response {
        let response =
            ui.interact(ui.max_rect(), ui.scope_id().with("picture"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "The game"));
        let is_free = |button| !mouse::is_taken(&response, desk, button);
        let buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
        if buttons.into_iter().any(|button| response.dragged_by(button) && is_free(button)) {
            self.pan += response.drag_delta() / self.zoom;
        }
        if response.hovered() {
            let factor =
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
            self.zoom *= factor;
        }
        let (ctx, id) = (ui.ctx(), response.id);
        let closer = focus::net_presses(ctx, id, [Key::Minus, Key::Plus])
            + focus::presses(ctx, id, Key::Equals) as isize;
        self.zoom = (self.zoom * ZOOM_PER_KEY.powi(closer as i32)).clamp(0.05, 40.0);
        self.pan -= POINTS_PER_ARROW * focus::arrows(ctx, id) / self.zoom;
        let is_reset = focus::presses(ctx, id, Key::Num0) > 0;
        if is_reset || (response.double_clicked() && is_free(PointerButton::Primary)) {
            *self = Self::default();
        }
        response
    }
}

/// Without an alpha, the step itself.
pub fn draw(moment: &Moment, alpha: Option<f32>) -> Result<Scene, Fault> {
    match alpha {
        Some(alpha) => moment.current.draw(&moment.previous, alpha),
        None => moment.current.draw(&moment.current, 1.0),
    }
}

fn trail_steps(game: &GameInfo) -> usize {
    (TRAIL_SECONDS * f64::from(game.steps_per_second)).min(1000.0) as usize
}

/// A dot for each step: where the player was, and where the recording takes them.
fn paint_trail(stage: &Stage, branch: &Branch, exec: Exec, [past, future]: [egui::Color32; 2]) {
    let Branch { info, lanes, evidence, .. } = branch;
    let Some(position) = info.position_channels() else {
        return;
    };
    let dot = |exec: Exec, colour: egui::Color32| {
        stage.dot(position.map(|channel| evidence.channel(exec, channel)), colour)
    };
    let length = trail_steps(info);

    let before = std::iter::successors(Some(exec), |&exec| {
        (exec != Exec::START).then(|| lanes.exec(exec).parent)
    });
    before.take(length).for_each(|exec| dot(exec, past));
    let after = std::iter::successors(Some(exec), |&exec| {
        let step = u64::from(lanes.exec(exec).step);
        let next = if lanes.is_on_line(exec) { lanes.exec_of(step + 1) } else { Exec(exec.0 + 1) };
        lanes.execs.get(next.index()).filter(|row| row.parent == exec && next != exec).map(|_| next)
    });
    after.skip(1).take(length).for_each(|exec| dot(exec, future));
}

fn paint_captions(ui: &mut Ui, session: &Session, scene: &Scene, alpha: Option<f32>) {
    let (palette, area) = (Palette::of(ui), ui.max_rect().shrink(8.0));
    if let Some(text) = stage::not_finite(scene) {
        let corner = Layout::bottom_up(Align::Max);
        let text = RichText::new(text).color(palette.bad).background_color(palette.panel);
        ui.new_child(UiBuilder::new().max_rect(area).layout(corner)).add(Label::new(text).wrap());
    }
    let write = |at: egui::Pos2,
                 align: Align2,
                 text: String,
                 font: egui::FontId,
                 colour: egui::Color32|
     -> Rect {
        let galley = ui.painter().layout(text, font, colour, area.width());
        let rect = align.anchor_size(at, galley.size());
        ui.painter().rect_filled(
            rect.expand2(vec2(4.0, 2.0)),
            theme::ROUNDING,
            palette.panel.gamma_multiply(0.8),
        );
        ui.painter().galley(rect.min, galley, colour);
        rect
    };
    if !scene.captions.is_empty() {
        write(
            area.left_top(),
            Align2::LEFT_TOP,
            scene.captions.join("\n"),
            theme::mono(),
            palette.text,
        );
    }
    let (state, colour) = match alpha {
        _ if session.is_covered() => ("covered".into(), palette.warning),
        Some(alpha) => (format!("alpha {alpha:.2}"), palette.alpha),
        None => ("on the step".into(), palette.weak),
    };
    let below =
        write(area.right_top(), Align2::RIGHT_TOP, state, theme::mono(), colour).right_bottom();
    if let Some(baseline) = &session.baseline {
        let name = shortened(&baseline.name, 24);
        write(
            below + vec2(0.0, 4.0),
            Align2::RIGHT_TOP,
            format!("ghost: {name}"),
            theme::mono(),
            palette.run_a,
        );
    }
}
