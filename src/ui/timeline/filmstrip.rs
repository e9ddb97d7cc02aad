//! The lane of stored pictures. It decodes only those in view, and a few in each frame.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Color32, Context, Rangef, Rect, TextureHandle, TextureOptions, Vec2, pos2, vec2};
use tickscope_format::{exec::Exec, words::grouped};
use tickscope_run::picture::{self, StoredPicture};

use super::canvas::Canvas;
use crate::{session::stored_picture_for, ui::widgets::pixels};

pub const HEIGHT: f32 = 44.0;
/// The whole frame should take less than four times as long.
const DECODE_TIME_PER_FRAME: Duration = Duration::from_millis(1);
const MAX_TEXTURES: usize = 256;

#[derive(Default)]
pub struct Filmstrip {
    /// By the address of their bytes.
    thumbnails: HashMap<usize, Thumbnail>,
    /// The last frame of the window in which a picture had to be left out.
    incomplete_in: Option<u64>,
}

struct Thumbnail {
    /// It keeps the address from being used again.
    _of: StoredPicture,
    /// `None` if it cannot be decoded.
    texture: Option<TextureHandle>,
    used_in: u64,
}

impl Filmstrip {
    pub fn is_decoding(&self, ctx: &Context) -> bool {
        self.incomplete_in.is_some_and(|frame| frame + 1 >= ctx.cumulative_pass_nr())
    }

    pub fn paint(&mut self, canvas: &Canvas<'_>, rows: Rangef) {
        let (ctx, start) = (canvas.painter.ctx(), Instant::now());
        let (frame, mut has_decoded) = (ctx.cumulative_pass_nr(), false);
        for (xs, stored) in slots(canvas) {
            let slot = Rect::from_x_y_ranges(xs, rows).shrink2(vec2(0.5, 2.0));
            let key = Arc::as_ptr(&stored.jpeg).addr();
            let is_missing = !self.thumbnails.contains_key(&key);
            if is_missing && has_decoded && start.elapsed() > DECODE_TIME_PER_FRAME {
                self.incomplete_in = Some(frame);
                ctx.request_repaint();
                canvas.painter.rect_filled(slot, 0.0, canvas.palette.raised);
                continue;
            }
            has_decoded |= is_missing;
            let thumbnail = self.thumbnails.entry(key).or_insert_with(|| {
                let size = (size_of(stored) * ctx.pixels_per_point()).ceil();
                let size = [size.x as usize, size.y as usize];
                let image = picture::decode(stored).map(|picture| pixels::resized(&picture, size));
                let texture = image.map(|it| ctx.load_texture("film", it, TextureOptions::LINEAR));
                Thumbnail { _of: stored.clone(), texture: texture.ok(), used_in: frame }
            });
            thumbnail.used_in = frame;
            if let Some(texture) = &thumbnail.texture {
                // The last picture is cut off where the run ends.
                let shown = pos2((slot.width() / size_of(stored).x).clamp(0.0, 1.0), 1.0);
                let part = Rect::from_min_max(pos2(0.0, 0.0), shown);
                canvas.painter.image(texture.id(), slot, part, Color32::WHITE);
            }
        }
        if self.thumbnails.len() > MAX_TEXTURES {
            self.thumbnails.retain(|_, thumbnail| thumbnail.used_in == frame);
        }
    }
}

pub fn describe(canvas: &Canvas<'_>, x: f32) -> Option<String> {
    let (_, stored) = slots(canvas).find(|(xs, _)| xs.contains(x))?;
    Some(format!("Picture of step {}", grouped(canvas.lanes.number_at(stored.exec))))
}

fn size_of(stored: &StoredPicture) -> Vec2 {
    let [width, height] = stored.screen.map(|side| side.max(1) as f32);
    vec2((width / height).clamp(0.5, 3.0), 1.0) * (HEIGHT - 4.0)
}

/// Cuts the axis into slots as wide as a picture, each with one from near its middle.
fn slots<'a>(canvas: &Canvas<'a>) -> impl Iterator<Item = (Rangef, &'a StoredPicture)> {
    let Canvas { branch, lanes, axis, span, .. } = *canvas;
    let end = axis.length(lanes);
    let width = branch.results.pictures.last().map_or(HEIGHT, |it| size_of(it).x.round()) + 1.0;
    let len = f64::from(width / canvas.step_width());
    // The moments are on a grid that outlasts a zoom, so that few pictures are new in each frame.
    let grid = (len / 2.0).log2().floor().exp2();
    let indices = (span.start / len).max(0.0) as u64..(span.end().min(end) / len).ceil() as u64;
    indices.filter_map(move |index| {
        let start = index as f64 * len;
        let moment = ((start + len / 2.0) / grid).round() * grid;
        let exec = match axis.exec_at(lanes, moment) {
            exec if exec < lanes.execs.len() => Exec::at(exec),
            _ => lanes.tip(),
        };
        Some((canvas.xs(start..end.min(start + len)), stored_picture_for(branch, exec)?))
    })
}
