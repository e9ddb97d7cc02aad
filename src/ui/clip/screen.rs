//! The pictures of a game that draws its own pixels.

use std::io;

use egui::{Color32, ColorImage};
use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::Branch,
    job::Progress,
    picture::{self, Picture},
    source::{Sources, StateError},
};

use crate::{session::stored_picture_for, ui::widgets::pixels};

/// A small screen is shown at the largest whole multiple within the first. A large one shrinks to
/// the second.
const GROWN: [usize; 2] = [640, 640];
const SHRUNK: [usize; 2] = [800, 800];
const STRIP_HEIGHT: usize = 22;

pub struct Shot {
    pub picture: Picture,
    /// The number of the step that it shows.
    pub number: u64,
    pub is_exact: bool,
}

/// One run of a clip.
pub struct Reel {
    pub branch: Branch,
    pub sources: Sources,
    /// Once the game has failed, it is not asked again.
    has_failed: bool,
}

impl Reel {
    pub fn new(branch: Branch, sources: Sources) -> Self {
        Self { branch, sources, has_failed: false }
    }

    pub fn exact(&mut self, exec: Exec, progress: &Progress) -> io::Result<Shot> {
        let number = self.branch.lanes.number_at(exec);
        match self.sources.picture(&self.branch, exec, progress) {
            Ok(Some(picture)) => Ok(Shot { picture, number, is_exact: true }),
            Ok(None) => Err(io::Error::other("the game has no picture at this step")),
            Err(error) => {
                self.has_failed = true;
                Err(io::Error::other(match error {
                    StateError::NoGame(why) => {
                        format!("only the game can draw an exact picture, and {why}")
                    }
                    other => other.to_string(),
                }))
            }
        }
    }

    /// The exact picture if the game gives it, and otherwise the last stored one.
    pub fn best(&mut self, exec: Exec, progress: &Progress) -> io::Result<Shot> {
        if let Some(Ok(shot)) = (!self.has_failed).then(|| self.exact(exec, progress)) {
            return Ok(shot);
        }
        progress.check()?;
        let Branch { lanes, results, .. } = &self.branch;
        let stored = stored_picture_for(&self.branch, exec);
        let stored =
            stored.or(results.pictures.get(0)).ok_or(io::Error::other("it has no pictures"))?;
        let picture = picture::decode(stored).map_err(io::Error::other)?;
        Ok(Shot { picture, number: lanes.number_at(stored.exec), is_exact: false })
    }
}

/// The size of a run's picture in a GIF.
pub fn gif_size(picture: &Picture) -> [usize; 2] {
    let fit = |room: [usize; 2]| {
        (room[0] as f32 / picture.size[0] as f32).min(room[1] as f32 / picture.size[1] as f32)
    };
    let scale = fit(GROWN).floor().max(1.0).min(fit(SHRUNK));
    picture.size.map(|side| ((side as f32 * scale).round() as usize).max(1))
}

pub fn size_within(picture: &Picture, max_width: usize) -> [usize; 2] {
    let [width, height] = picture.size.map(|side| side as usize);
    let shown = width.min(max_width).max(1);
    [shown, (height * shown / width).max(1)]
}

pub fn beside(left: &ColorImage, right: &ColorImage) -> ColorImage {
    let rows = left.pixels.chunks(left.width()).zip(right.pixels.chunks(right.width()));
    let pixels = rows.flat_map(|(left, right)| left.iter().chain(right).copied());
    ColorImage::new([left.width() + right.width(), left.height()], pixels.collect())
}

/// Adds a strip at the top, so that a caption covers nothing.
pub fn with_strip(image: ColorImage, colour: Color32) -> ColorImage {
    let strip = std::iter::repeat_n(colour, image.width() * STRIP_HEIGHT);
    ColorImage::new(
        [image.width(), image.height() + STRIP_HEIGHT],
        strip.chain(image.pixels).collect(),
    )
}

pub fn lay_over(image: &mut ColorImage, own: &Shot, ghost: &Shot, colour: Color32) {
    let are_exact = own.is_exact && ghost.is_exact;
    let overlay = pixels::ghost_overlay(&own.picture, &ghost.picture, are_exact, colour);
    let [width, height] = image.size;
    for (index, pixel) in image.pixels.iter_mut().enumerate() {
        let (x, y) =
            (index % width * overlay.width() / width, index / width * overlay.height() / height);
        *pixel = pixel.blend(overlay[(x, y)]);
    }
}
