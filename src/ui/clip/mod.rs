//! Saves a range of steps as a GIF of the scene. It draws as the window does, but on any thread.

mod raster;

use std::{
    io::{self, Write},
    ops::RangeInclusive,
    path::Path,
};

use egui::{
    Align2, ColorImage, Context, Pos2, RawInput, Rect, Theme, Ui, Vec2, epaint::Primitive, vec2,
};
use tickscope_engine::sim::Scene;
use tickscope_format::{
    files::{atomic, error::FileError},
    words::grouped,
};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    replay::Halt,
    source::{Sources, StateError},
};

use super::{
    settings::Settings,
    theme::{self, Palette},
    widgets::{SceneLayer, ScenePainter},
};
use crate::session::Session;

const SIZE: [u16; 2] = [640, 360];
/// Browsers slow down a GIF whose pictures come much faster.
const MAX_PICTURES_PER_SECOND: u64 = 30;
const MAX_SECONDS: u64 = 60;
/// From 1, the best colours, to 30, the fastest.
const QUANTIZER_SPEED: i32 = 20;

pub struct Clip {
    branch: Branch,
    ghost: Option<Branch>,
    sources: Sources,
    steps: RangeInclusive<u64>,
    is_dark: bool,
    /// The path of the part that stays in the middle.
    followed: Option<String>,
}

impl Clip {
    pub fn of(session: &Session, settings: &Settings, steps: RangeInclusive<u64>) -> Self {
        let followed = session.selected_part.as_ref().filter(|_| settings.follows_selection);
        Self {
            branch: session.branch().clone(),
            ghost: session.chosen_ghost.as_ref().map(|ghost| ghost.branch.clone()),
            sources: session.context.sources.clone(),
            steps,
            is_dark: settings.is_dark,
            followed: followed.map(ToString::to_string),
        }
    }

    pub fn save_gif(mut self, path: &Path, progress: &Progress) -> Result<(), FileError> {
        if self.steps.end() - self.steps.start() > MAX_SECONDS * self.rate() {
            return Err(FileError::new(
                path,
                format!("a GIF holds at most {MAX_SECONDS} seconds. Set a shorter loop"),
            ));
        }
        atomic::replace(path, |file| self.write(file, progress))
    }

    fn rate(&self) -> u64 {
        self.branch.info.steps_per_second.into()
    }

    fn write(&mut self, file: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        let ctx = Context::default();
        theme::install(&ctx);
        ctx.set_theme(Theme::from_dark_mode(self.is_dark));
        let mut encoder =
            gif::Encoder::new(file, SIZE[0], SIZE[1], &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;

        let (rate, stride) = (self.rate(), self.rate().div_ceil(MAX_PICTURES_PER_SECOND));
        let steps: Vec<u64> = self.steps.clone().step_by(stride as usize).collect();
        let mut ghost_sources = self.sources.clone();
        for (index, &step) in steps.iter().enumerate() {
            let part = progress.part(index, steps.len());
            part.report(0, 1)?;
            let scene =
                scene_at(&mut self.sources, &self.branch, step, &part).map_err(io::Error::other)?;
            if index == 0 && scene.shapes.is_empty() {
                return Err(io::Error::other("this game draws nothing"));
            }
            // As in the window, a ghost that cannot be read is left out.
            let ghost = self
                .ghost
                .as_ref()
                .and_then(|it| Some((it, it.lanes.step_matching(&self.branch.lanes, step)?)))
                .and_then(|(it, step)| scene_at(&mut ghost_sources, it, step, &part).ok());
            let image = render(&ctx, |ui| self.paint(ui, step, &scene, ghost.as_ref()));
            let mut frame = gif::Frame::from_rgba_speed(
                SIZE[0],
                SIZE[1],
                &mut image.as_raw().to_vec(),
                QUANTIZER_SPEED,
            );
            // Delays are whole hundredths of a second. Rounding the times keeps their sum right.
            let time = |step: u64| 100 * step / rate;
            frame.delay = (time(step + stride) - time(step)) as u16;
            encoder.write_frame(&frame).map_err(io::Error::other)?;
        }
        encoder.into_inner().map(drop).map_err(io::Error::other)
    }

    fn paint(&self, ui: &Ui, step: u64, scene: &Scene, ghost: Option<&Scene>) {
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
        let (area, step) =
            (rect.shrink(8.0), format!("step {}", grouped(self.branch.lanes.number_of(step))));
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

fn scene_at(
    sources: &mut Sources,
    branch: &Branch,
    step: u64,
    progress: &Progress,
) -> Result<Scene, StateError> {
    let state = sources.of(branch)?.state(branch, branch.lanes.exec_of(step), progress)?;
    Ok(state.scene(&*state, 1.0).map_err(Halt::at(step))?)
}

fn render(ctx: &Context, paint: impl Fn(&Ui)) -> ColorImage {
    let screen = Rect::from_min_size(Pos2::ZERO, vec2(SIZE[0].into(), SIZE[1].into()));
    let mut image = ColorImage::default();
    let mut output =
        ctx.run_ui(RawInput { screen_rect: Some(screen), ..RawInput::default() }, |ui| {
            image = ColorImage::filled(SIZE.map(usize::from), Palette::of(ui).panel);
            paint(ui);
        });
    output.textures_delta.clear();
    let atlas = ctx.fonts(|fonts| fonts.image());
    for clipped in ctx.tessellate(output.shapes, 1.0) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        for triangle in mesh.indices.as_chunks::<3>().0 {
            raster::fill(&mut image, &atlas, triangle.map(|index| mesh.vertices[index as usize]));
        }
    }
    image
}
