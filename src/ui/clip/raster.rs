//! Fills egui's triangles into an image, for pictures that need no window.

use egui::{Color32, ColorImage, Pos2, Rangef, Rect, epaint::Vertex};

/// Blends one triangle over `image`. `atlas` is the font texture, which also has the white pixel
/// that plain shapes use.
pub fn fill(image: &mut ColorImage, atlas: &ColorImage, corners: [Vertex; 3]) {
    let [a, b, c] = corners.map(|corner| corner.pos);
    let cross = |from: Pos2, to: Pos2, point: Pos2| (to - from).rot90().dot(point - from);
    let area = cross(a, b, c);
    if !area.is_normal() {
        return;
    }
    let bounds = Rect::from_points(&[a, b, c]);
    let pixels =
        |range: Rangef, len: usize| range.min as usize..(range.max.ceil() as usize).min(len);
    let (xs, ys) =
        (pixels(bounds.x_range(), image.width()), pixels(bounds.y_range(), image.height()));
    for y in ys {
        for x in xs.clone() {
            // Slightly off the centre, so that an edge between two triangles seldom hits it exactly.
            let point = Pos2::new(x as f32 + 0.501, y as f32 + 0.503);
            let weights =
                [cross(b, c, point) / area, cross(c, a, point) / area, cross(a, b, point) / area];
            if weights.iter().all(|&weight| weight >= 0.0) {
                image[(x, y)] = image[(x, y)].blend(colour_at(&corners, weights, atlas));
            }
        }
    }
}

fn colour_at(corners: &[Vertex; 3], weights: [f32; 3], atlas: &ColorImage) -> Color32 {
    let [a, b, c] = corners;
    let mix =
        |of_a: f32, of_b: f32, of_c: f32| of_a * weights[0] + of_b * weights[1] + of_c * weights[2];
    let colour = if a.color == b.color && b.color == c.color {
        a.color
    } else {
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| {
            mix(a.color[at].into(), b.color[at].into(), c.color[at].into()).round() as u8
        });
        Color32::from_rgba_premultiplied(red, green, blue, alpha)
    };
    if a.uv == b.uv && b.uv == c.uv {
        return colour;
    }
    let texel = |uv: f32, len: usize| ((uv * len as f32) as usize).min(len - 1);
    let (u, v) = (mix(a.uv.x, b.uv.x, c.uv.x), mix(a.uv.y, b.uv.y, c.uv.y));
    colour * atlas[(texel(u, atlas.width()), texel(v, atlas.height()))]
}
