//! Turns a game's pictures into images.

use egui::{Color32, ColorImage};
use tickscope_run::picture::Picture;

/// Colours that are nearer than this in every channel are alike, and twice as far apart they differ
/// wholly. A stored picture's colours are only roughly right.
const ALIKE_EXACT: u8 = 6;
const ALIKE_STORED: u8 = 36;

pub fn image_of(picture: &Picture) -> ColorImage {
    ColorImage::from_rgb(size_of(picture), &picture.rgb)
}

/// Each new pixel is the mean of those that it covers.
pub fn resized(picture: &Picture, size: [usize; 2]) -> ColorImage {
    let from = size_of(picture);
    if from == size {
        return image_of(picture);
    }
    let [columns, rows] = [0, 1].map(|axis| {
        let edge = |index: usize| index * from[axis] / size[axis];
        Vec::from_iter((0..size[axis]).map(|at| edge(at)..edge(at + 1).max(edge(at) + 1)))
    });
    let (source, mut pixels) = (picture.rgb.as_chunks::<3>().0, Vec::new());
    for ys in &rows {
        for xs in &columns {
            let mut sum = [0; 3];
            for y in ys.clone() {
                for pixel in &source[y * from[0] + xs.start..y * from[0] + xs.end] {
                    sum[0] += pixel[0] as usize;
                    sum[1] += pixel[1] as usize;
                    sum[2] += pixel[2] as usize;
                }
            }
            let mean = |channel: usize| (sum[channel] / (xs.len() * ys.len())) as u8;
            pixels.push(Color32::from_rgb(mean(0), mean(1), mean(2)));
        }
    }
    ColorImage::new(size, pixels)
}

/// An image to lay over `own`. It is clear where the ghost looks the same, and elsewhere shows the
/// ghost in `colour`.
pub fn ghost_overlay(
    own: &Picture,
    ghost: &Picture,
    are_exact: bool,
    colour: Color32,
) -> ColorImage {
    let size = size_of(own).min(size_of(ghost));
    let (own, mut ghost) = (resized(own, size), resized(ghost, size));
    let bin = |it: &Color32| {
        (it.r() as usize >> 5) << 6 | (it.g() as usize >> 5) << 3 | it.b() as usize >> 5
    };
    let mut counts = [0_u32; 512];
    own.pixels.iter().chain(&ghost.pixels).for_each(|pixel| counts[bin(pixel)] += 1);
    let alike = if are_exact { ALIKE_EXACT } else { ALIKE_STORED };
    for (theirs, ours) in ghost.pixels.iter_mut().zip(&own.pixels) {
        let apart = |channel: usize| theirs[channel].abs_diff(ours[channel]);
        let excess = apart(0).max(apart(1)).max(apart(2)).saturating_sub(alike).min(alike);
        *theirs = if excess == 0 {
            Color32::TRANSPARENT
        } else {
            // The rarer colour is a thing, and the other is its background. The ghost's background
            // must not hide the run's things.
            let strength = if counts[bin(theirs)] <= counts[bin(ours)] { 0.9 } else { 0.2 };
            let opacity = strength * f32::from(excess) / f32::from(alike);
            colour.lerp_to_gamma(*theirs, 0.25).gamma_multiply(opacity)
        };
    }
    ghost
}

fn size_of(picture: &Picture) -> [usize; 2] {
    picture.size.map(|side| side as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(greys: &[u8]) -> Picture {
        let size = [greys.len() as u32, 1];
        let rgb = greys.iter().flat_map(|&grey| [grey; 3]).collect();
        Picture { size, screen: size, rgb, things: Vec::new() }
    }

    #[test]
    fn resizing_averages_or_repeats() {
        let greys = |width| {
            Vec::from_iter(
                resized(&row(&[0, 100, 200, 40]), [width, 1]).pixels.iter().map(|it| it.r()),
            )
        };
        assert_eq!((greys(2), greys(8)), (vec![50, 120], vec![0, 0, 100, 100, 200, 200, 40, 40]));
    }

    #[test]
    fn the_overlay_shows_the_ghosts_thing_and_spares_the_runs_on_any_background() {
        for (back, thing) in [(0, 255), (255, 0)] {
            let (own, ghost) = (row(&[thing, back, back, back]), row(&[back, back, thing, back]));
            let overlay = ghost_overlay(&own, &ghost, true, Color32::ORANGE);
            assert_eq!(Vec::from_iter(overlay.pixels.iter().map(|it| it.a() / 25)), [2, 0, 9, 0]);
        }
    }
}
