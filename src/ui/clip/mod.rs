//! Saves the scene as a picture or as a GIF. It draws as the window does, but on any thread.

pub mod raster;
mod screen;

use std::{
    io::{self, Write},
    ops::RangeInclusive,
    path::Path,
};

use egui::{Align2, ColorImage, Context, Pos2, RawInput, Rect, Theme, Ui, Vec2, vec2};
use tickscope_engine::sim::Scene;
use tickscope_format::{
    exec::Exec,
    files::{atomic, error::FileError},
    tree::Value,
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    replay::Halt,
    source::{Sources, StateError},
};

use self::screen::{Reel, Shot};
use super::{
    panels::scene::{captions, dots},
    picture::{png_of, save_png},
    settings::Settings,
    theme::{self, Palette},
    widgets::{SceneLayer, ScenePainter, pixels, shortened},
};
use crate::session::Session;

const NO_SCREEN: &str = "The game drew no picture; it may need a display. Dots are positions.";
/// Of a scene of shapes.
const SIZE: [usize; 2] = [640, 360];
/// Room for the caption that gives the step.
const STEP_WIDTH: f32 = 88.0;
/// Browsers slow down a GIF whose pictures come much faster.
const MAX_PICTURES_PER_SECOND: u64 = 30;
const MAX_SECONDS: u64 = 60;
/// From 1, the best colours, to 30, the fastest.
const QUANTIZER_SPEED: i32 = 20;

pub struct Clip {
    own: Reel,
    /// With its name.
    ghost: Option<(Reel, String)>,
    settings: Settings,
    /// The path of the part that stays in the middle.
    followed: Option<String>,
    /// A stored picture may not stand in for the game's.
    must_be_exact: bool,
    dots: dots::Dots,
    /// That of each run's screen. A GIF keeps that of its first picture.
    screen_size: Option<[usize; 2]>,
    max_width: usize,
}

impl Clip {
    pub fn of(session: &Session, settings: &Settings) -> Self {
        let followed = session.selected_part.as_ref().filter(|_| settings.follows_selection);
        let (sources, ghost) = (&session.context.sources, session.chosen_ghost.as_ref());
        Self {
            ghost: ghost.map(|it| (Reel::new(it.branch.clone(), sources.clone()), it.name.clone())),
            settings: settings.clone(),
            followed: followed.map(ToString::to_string),
            must_be_exact: false,
            ..Self::exact(session.branch().clone(), sources.clone())
        }
    }

    /// One branch alone, which gives the picture of the very step or an error.
    pub fn exact(branch: Branch, sources: Sources) -> Self {
        let (ghost, settings, followed, dots, screen_size) = Default::default();
        let own = Reel::new(branch, sources);
        Self {
            own,
            ghost,
            settings,
            followed,
            must_be_exact: true,
            dots,
            screen_size,
            max_width: usize::MAX,
        }
    }

    pub fn save_png(
        mut self,
        exec: Exec,
        path: &Path,
        progress: &Progress,
    ) -> Result<(), FileError> {
        let image = self.image(&self.context(), exec, false, progress);
        save_png(&image.map_err(|cause| FileError::new(path, cause))?, path)
    }

    /// A game's own screen is made smaller if it is wider than `max_width`.
    pub fn png(mut self, exec: Exec, max_width: usize, progress: &Progress) -> io::Result<Vec<u8>> {
        self.max_width = max_width;
        png_of(&self.image(&self.context(), exec, false, progress)?)
    }

    pub fn save_gif(
        mut self,
        steps: RangeInclusive<u64>,
        path: &Path,
        progress: &Progress,
    ) -> Result<(), FileError> {
        if steps.end() - steps.start() > MAX_SECONDS * self.rate() {
            return Err(FileError::new(
                path,
                format!("a GIF holds at most {MAX_SECONDS} seconds. Set a shorter loop"),
            ));
        }
        atomic::replace(path, |file| self.write_gif(steps, file, progress))
    }

    fn rate(&self) -> u64 {
        self.own.branch.info.steps_per_second.into()
    }

    fn palette(&self) -> &'static Palette {
        if self.settings.is_dark { &theme::DARK } else { &theme::LIGHT }
    }

    fn context(&self) -> Context {
        let ctx = Context::default();
        theme::install(&ctx);
        raster::prepare(&ctx);
        ctx.set_theme(Theme::from_dark_mode(self.settings.is_dark));
        ctx
    }

    fn write_gif(
        &mut self,
        steps: RangeInclusive<u64>,
        file: &mut dyn Write,
        progress: &Progress,
    ) -> io::Result<()> {
        let (rate, stride) = (self.rate(), self.rate().div_ceil(MAX_PICTURES_PER_SECOND));
        let (ctx, first) = (self.context(), *steps.start());
        let steps: Vec<u64> = steps.step_by(stride as usize).collect();
        let lanes = self.own.branch.lanes.clone();
        let mut held =
            self.image(&ctx, lanes.exec_of(first), true, &progress.part(0, steps.len()))?;
        let [width, height] = held.size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        let mut write = |image: &ColorImage, from: u64, to: u64| {
            let mut rgba = image.as_raw().to_vec();
            let mut frame = gif::Frame::from_rgba_speed(width, height, &mut rgba, QUANTIZER_SPEED);
            // Delays are whole hundredths of a second. Rounding the times keeps their sum right.
            frame.delay = (100 * to / rate - 100 * from / rate) as u16;
            encoder.write_frame(&frame).map_err(io::Error::other)
        };
        let mut held_from = first;
        for (index, &step) in steps.iter().enumerate().skip(1) {
            let part = progress.part(index, steps.len());
            part.report(0, 1)?;
            let image = self.image(&ctx, lanes.exec_of(step), true, &part)?;
            // A stored picture stands for several steps.
            if image != held {
                write(&held, held_from, step)?;
                (held, held_from) = (image, step);
            }
        }
        write(&held, held_from, first + stride * steps.len() as u64)?;
        encoder.into_inner().map(drop).map_err(io::Error::other)
    }

    fn image(
        &mut self,
        ctx: &Context,
        exec: Exec,
        is_in_gif: bool,
        progress: &Progress,
    ) -> io::Result<ColorImage> {
        let lanes = &self.own.branch.lanes;
        let ghost_exec = self.ghost.as_ref().map(|it| &it.0.branch.lanes).and_then(|ghost| {
            Some(ghost.exec_of(ghost.step_matching(lanes, lanes.exec(exec).step.into())?))
        });
        let own = match (self.own.branch.results.pictures.is_empty(), self.must_be_exact) {
            (false, true) => Some(self.own.exact(exec, progress)?),
            (false, false) => Some(self.own.best(exec, progress)?),
            // A run that was made with no display has no stored pictures, but its game may draw now.
            _ if self.own.branch.info.is_external() => self.own.exact(exec, progress).ok(),
            _ => None,
        };
        let Some(own) = own else { return self.image_of_shapes(ctx, exec, ghost_exec, progress) };
        let size = *self.screen_size.get_or_insert_with(|| match is_in_gif {
            true => screen::gif_size(&own.picture),
            false => screen::size_within(&own.picture, self.max_width),
        });
        let mut image = pixels::resized(&own.picture, size);
        if own.is_exact && !is_in_gif && self.ghost.is_none() {
            return Ok(image);
        }
        let palette = self.palette();
        // As in the window, a ghost that cannot be read is left out.
        let ghost = self.ghost.as_mut().zip(ghost_exec);
        let ghost = ghost
            .and_then(|((reel, name), exec)| Some((reel.best(exec, progress).ok()?, name.clone())));
        let is_beside = self.ghost.is_some() && !self.settings.is_ghost_over;
        match &ghost {
            Some((ghost, _)) if is_beside => {
                image = screen::beside(&image, &pixels::resized(&ghost.picture, size))
            }
            None if is_beside => {
                image = screen::beside(&image, &ColorImage::filled(size, palette.panel))
            }
            Some((ghost, _)) => screen::lay_over(&mut image, &own, ghost, palette.run_a),
            None => {}
        }
        let step_of = |shot: &Shot| format!("step {}", grouped(shot.number));
        Ok(render(ctx, screen::with_strip(image, palette.panel), |ui| {
            captions::stack(ui, ui.max_rect(), vec![step_of(&own)], palette.text);
            if let Some((ghost, name)) = &ghost {
                let area =
                    ui.max_rect().with_min_x(if is_beside { size[0] as f32 } else { STEP_WIDTH });
                let text = format!("Ghost: {}, {}", shortened(name, 40), step_of(ghost));
                captions::stack(ui, area, vec![text], palette.run_a);
            }
        }))
    }

    fn image_of_shapes(
        &mut self,
        ctx: &Context,
        exec: Exec,
        ghost_exec: Option<Exec>,
        progress: &Progress,
    ) -> io::Result<ColorImage> {
        let (mut scene, state) =
            scene_at(&mut self.own, exec, progress).map_err(io::Error::other)?;
        if let Some(state) = &state {
            let dots = self.dots.scene(&self.own.branch, state, &self.settings);
            scene = Scene { captions: scene.captions, ..dots };
            scene.captions.extend(self.own.branch.info.is_external().then(|| NO_SCREEN.into()));
        }
        if scene.shapes.is_empty() && self.screen_size.is_none() {
            return Err(io::Error::other(match state {
                Some(_) => "this step has no shapes, and nothing in its state has a position",
                None => "this game draws nothing",
            }));
        }
        self.screen_size = Some(SIZE);
        let ghost = self.ghost.as_mut().zip(ghost_exec);
        let ghost = ghost.and_then(|((reel, _), exec)| scene_at(reel, exec, progress).ok());
        let ghost =
            ghost.map(|(scene, state)| state.map_or(scene, |it| self.dots.ghost_scene(&it)));
        Ok(render(ctx, ColorImage::filled(SIZE, self.palette().panel), |ui| {
            self.paint(ui, exec, &scene, ghost.as_ref(), state.is_some())
        }))
    }

    fn paint(&self, ui: &Ui, exec: Exec, scene: &Scene, ghost: Option<&Scene>, has_dots: bool) {
        let (rect, palette) = (ui.max_rect(), Palette::of(ui));
        let mut painter = ScenePainter::new(ui, rect, scene, 1.0, Vec2::ZERO);
        if let Some(point) = self.followed.as_ref().and_then(|path| scene.position_of(path)) {
            painter.put(point, rect.center());
        }
        painter.paint(scene, SceneLayer::Scenery);
        if let Some(ghost) = ghost {
            painter.paint(ghost, SceneLayer::Ghost(palette.run_a));
        }
        painter.paint(scene, SceneLayer::Player);
        if has_dots {
            dots::paint_labels(ui, &painter, scene);
        }
        let (area, step) =
            (rect.shrink(8.0), format!("step {}", grouped(self.own.branch.lanes.number_at(exec))));
        ui.painter().text(
            area.left_top(),
            Align2::LEFT_TOP,
            scene.captions.join("\n"),
            theme::mono(),
            palette.text,
        );
        ui.painter().text(area.right_top(), Align2::RIGHT_TOP, step, theme::mono(), palette.weak);
    }
}

/// Also returns the state, if dots must stand in for shapes.
fn scene_at(
    Reel { branch, sources, .. }: &mut Reel,
    exec: Exec,
    progress: &Progress,
) -> Result<(Scene, Option<Value>), StateError> {
    let step = branch.lanes.number_at(exec);
    let state = sources.of(branch)?.state(branch, exec, progress)?;
    let scene = state.scene(&*state, 1.0).map_err(Halt::at(step))?;
    let has_dots = branch.info.has_undeclared_fields && scene.shapes.is_empty();
    Ok((scene, has_dots.then(|| state.tree()).transpose().map_err(Halt::at(step))?))
}

/// Paints over `image`.
fn render(ctx: &Context, mut image: ColorImage, paint: impl Fn(&Ui)) -> ColorImage {
    let screen = Rect::from_min_size(Pos2::ZERO, vec2(image.width() as f32, image.height() as f32));
    let input = RawInput { screen_rect: Some(screen), ..RawInput::default() };
    let mut output = ctx.run_ui(input, |ui| paint(ui));
    output.textures_delta.clear();
    raster::paint(&mut image, ctx, output.shapes, &raster::Textures::new());
    image
}
