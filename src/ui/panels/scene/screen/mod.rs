//! The scene of a game that draws its own pixels: its screen, and the ghost's beside it or over it.

mod picking;
mod scrolling;
mod things;

use std::sync::Arc;

use egui::{
    Color32, ColorImage, Rect, Response, Stroke, StrokeKind, TextureFilter, TextureHandle,
    TextureOptions, Ui, Vec2, emath::GuiRounding, pos2, vec2,
};
use tickscope_format::words::grouped;
use tickscope_run::{branch::Branch, picture::Picture};

use self::picking::Picking;
use super::captions;
use crate::{
    session::{PictureFeed, Shortfall, ShownPicture},
    ui::{
        compare,
        context::PanelContext,
        theme::Palette,
        widgets::{empty, pixels, shortened},
    },
};

const GAP: f32 = 8.0;
/// Enough for the usual caption.
const CAPTION_ROOM: Vec2 = vec2(170.0, 40.0);
/// Kept free above the pictures for the ghost's name, since games draw their score at the top.
const NAME_ROOM: f32 = 20.0;

#[derive(Default)]
pub struct Screen {
    own: Texture,
    ghost: Texture,
    picking: Picking,
}

/// Where the game's screen is in the window.
#[derive(Clone, Copy)]
struct Placement {
    rect: Rect,
    /// The part of the panel that it is cut to.
    area: Rect,
    /// Pixels of the display for each of the game's.
    scale: f32,
}

/// It is uploaded again only when what it is made from changes.
#[derive(Default)]
struct Texture(Option<(TextureHandle, Vec<Arc<Picture>>, Look)>);

/// Its filter, and the colour that it was tinted with.
type Look = (TextureOptions, Color32);

impl Screen {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        response: &Response,
        (zoom, pan): (f32, Vec2),
    ) {
        let (session, palette, whole) = (cx.session, Palette::of(ui), ui.max_rect());
        let (pictures, [_, colour]) = (&session.pictures, compare::run_colours(cx, palette));
        let Some(own) = &pictures.own.shown else {
            return empty(ui, &describe(&pictures.own, session.branch()).join(". "));
        };
        let (is_over, screen) = (cx.settings.is_ghost_over, screen_of(own));
        let is_beside = session.ghost_branch().is_some() && !is_over;
        let [own_area, ghost_area] = if is_beside { halves(whole, screen) } else { [whole; 2] };
        let followed = self.picking.followed(cx, own);
        let room = if session.ghost_branch().is_some() { NAME_ROOM } else { 0.0 };
        let place = |area: Rect, screen| {
            let area = area.with_min_y((area.top() + room).min(area.bottom()));
            let mut it = Placement::new(area, screen, ui.pixels_per_point(), zoom, pan);
            if let Some(point) = followed {
                let shift = area.center() - it.on_display(screen, Rect::from_pos(point)).min;
                it.rect = it.rect.translate(shift.round_to_pixels(ui.pixels_per_point()));
            }
            it
        };
        let at = place(own_area, screen);
        self.own.paint_picture(ui, at, own, palette.rule);

        match &pictures.ghost.shown {
            Some(ghost) if is_over => {
                let are_exact = own.is_exact && ghost.is_exact;
                let overlay =
                    || pixels::ghost_overlay(&own.picture, &ghost.picture, are_exact, colour);
                let look = (filter(at.scale, are_exact), colour);
                self.ghost.paint(ui, at, &[&own.picture, &ghost.picture], look, overlay);
            }
            Some(ghost) => {
                self.ghost.paint_picture(ui, place(ghost_area, screen_of(ghost)), ghost, colour)
            }
            None => self.ghost = Texture::default(),
        }
        let about_selection = self.picking.show(ui, cx, response, at, own);

        let lines = describe(&pictures.own, session.branch());
        let is_of_cursor = Some(own.exec) == pictures.own.exec;
        // In motion, that would flicker.
        let stands_out = !is_of_cursor && !session.transport.is_moving();
        let own_colour = if stands_out { palette.cursor } else { palette.text };
        let below = captions::stack(ui, at.caption_area(room), lines, own_colour);
        if let Some(ghost) = session.ghost_branch() {
            let mut lines = vec![format!("Ghost: {}", shortened(&ghost.name, 40))];
            if let Some(shown) = pictures.ghost.shown.as_ref().filter(|_| session.preview.is_some())
            {
                lines.push(format!("Step {}", grouped(ghost.branch.lanes.number_at(shown.exec))));
            } else {
                // The run's own caption gives the reason, or else the ghost is from other code.
                lines.extend(describe(&pictures.ghost, &ghost.branch).into_iter().take(1));
            }
            let area = if is_over { below } else { place(ghost_area, screen).caption_area(room) };
            captions::stack(ui, area, lines, colour);
        }
        captions::paint_warnings(ui, &Default::default(), about_selection);
    }
}

/// Says what the picture is, and why, unless it is the exact one of its cursor's step.
fn describe(feed: &PictureFeed, branch: &Branch) -> Vec<String> {
    if feed.exec.is_none() {
        return vec!["It has no picture of this step".into()];
    }
    let Some(shortfall) = &feed.shortfall else { return Vec::new() };
    let what = match &feed.shown {
        None => "No picture is stored for this step".into(),
        Some(shown) => {
            let kind = if shown.is_exact { "Picture" } else { "Stored picture" };
            format!("{kind} of step {}", grouped(branch.lanes.number_at(shown.exec)))
        }
    };
    let why = match shortfall {
        Shortfall::Coming | Shortfall::Live | Shortfall::Replaying => None,
        Shortfall::NewCode => return vec!["The new code's picture. Its states follow".into()],
        Shortfall::NoGame => Some("Exact pictures need the game".into()),
        Shortfall::Differs => Some("The game does not replay to here".into()),
        Shortfall::Blank => Some("The game has no picture at this step".into()),
        Shortfall::Failed(cause) => {
            Some(format!("No exact picture: {}", cause.lines().next().unwrap_or_default()))
        }
    };
    [what].into_iter().chain(why).collect()
}

fn screen_of(shown: &ShownPicture) -> Vec2 {
    Vec2::from(shown.picture.screen.map(|side| side.max(1) as f32))
}

/// Cuts `area` in two, whichever way leaves the pictures larger.
fn halves(area: Rect, screen: Vec2) -> [Rect; 2] {
    let fit = |size: Vec2| (size / screen).min_elem();
    let (wide, tall) = (area.size() * vec2(0.5, 1.0), area.size() * vec2(1.0, 0.5));
    let step = if fit(wide) >= fit(tall) { Vec2::X } else { Vec2::Y };
    let size = area.size() - (area.size() + Vec2::splat(GAP)) * step / 2.0;
    [Rect::from_min_size(area.min, size), Rect::from_min_max(area.max - size, area.max)]
}

/// Each of the game's pixels is a sharp square, unless the picture must shrink or is a small copy.
fn filter(scale: f32, is_exact: bool) -> TextureOptions {
    match scale {
        1.0.. if is_exact => TextureOptions::NEAREST,
        ..0.5 => TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear)),
        _ => TextureOptions::LINEAR,
    }
}

impl Placement {
    fn new(area: Rect, screen: Vec2, pixels_per_point: f32, zoom: f32, pan: Vec2) -> Self {
        let fit = (area.size() * pixels_per_point / screen).min_elem();
        let scale = if fit >= 1.0 { fit.floor() } else { fit.max(0.0) } * zoom;
        let size = screen * scale / pixels_per_point;
        let corner = (area.center() + pan * zoom - size / 2.0).round_to_pixels(pixels_per_point);
        Self { rect: Rect::from_min_size(corner, size), area, scale }
    }

    /// It begins beside the picture or above it if there is room, and otherwise in its corner.
    /// `room` was kept free above its area.
    fn caption_area(&self, room: f32) -> Rect {
        let (rect, area) = (self.rect, self.area.with_min_y(self.area.top() - room));
        if rect.top() - area.top() >= CAPTION_ROOM.y {
            let corner = rect.min - vec2(4.0, CAPTION_ROOM.y);
            Rect::from_min_max(corner.max(area.min), area.max)
        } else if rect.left() - area.left() >= CAPTION_ROOM.x {
            area
        } else {
            area.with_min_x(rect.left().max(area.left()))
        }
    }

    /// Converts from the pixels of a game's screen.
    fn on_display(&self, screen: Vec2, rect: Rect) -> Rect {
        (rect * (self.rect.width() / screen.x)).translate(self.rect.min.to_vec2())
    }
}

impl Texture {
    fn paint_picture(&mut self, ui: &Ui, at: Placement, shown: &ShownPicture, frame: Color32) {
        let look = (filter(at.scale, shown.is_exact), Color32::WHITE);
        self.paint(ui, at, &[&shown.picture], look, || pixels::image_of(&shown.picture));
        let painter = ui.painter().with_clip_rect(at.area.expand(1.0));
        painter.rect_stroke(at.rect, 0.0, Stroke::new(1.0, frame), StrokeKind::Outside);
    }

    fn paint(
        &mut self,
        ui: &Ui,
        at: Placement,
        from: &[&Arc<Picture>],
        look: Look,
        image: impl FnOnce() -> ColorImage,
    ) {
        self.0.take_if(|(_, known, known_look)| {
            let is_same = known.iter().map(Arc::as_ptr).eq(from.iter().copied().map(Arc::as_ptr));
            !is_same || *known_look != look
        });
        let (texture, ..) = self.0.get_or_insert_with(|| {
            let (mut image, most) = (image(), ui.input(|input| input.max_texture_side));
            if image.size.iter().any(|&side| side > most) {
                image = pixels::resized(from[0], image.size.map(|side| side.min(most)));
            }
            let texture = ui.ctx().load_texture("screen", image, look.0);
            (texture, from.iter().copied().cloned().collect(), look)
        });
        let all = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.painter().with_clip_rect(at.area).image(texture.id(), at.rect, all, Color32::WHITE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_screen_that_fits_is_a_whole_multiple_on_the_displays_pixels() {
        let check = |area: [f32; 2], pixels_per_point: f32, expected: [f32; 2]| {
            let area = Rect::from_min_size(pos2(10.3, 7.7), area.into());
            let at = Placement::new(area, vec2(320.0, 240.0), pixels_per_point, 1.0, Vec2::ZERO);
            let in_pixels = at.rect * pixels_per_point;
            assert!((in_pixels.size() - Vec2::from(expected)).length() < 0.01, "{in_pixels}");
            assert!(in_pixels.min.distance(in_pixels.min.round()) < 0.01, "{in_pixels}");
        };
        check([900.0, 700.0], 1.0, [640.0, 480.0]);
        check([900.0, 700.0], 1.25, [960.0, 720.0]);
        check([300.0, 200.0], 1.5, [320.0, 240.0]);
        check([300.0, 120.0], 1.0, [160.0, 120.0]);
    }
}
