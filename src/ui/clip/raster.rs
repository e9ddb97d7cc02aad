//! Fills egui's triangles into an image, for pictures that need no window.

use std::{collections::HashMap, ops::Range, sync::Arc};

use egui::{
    Color32, ColorImage, Context, Pos2, Rangef, Rect, TextureId,
    epaint::{ClippedShape, Primitive, Vertex},
};

/// Every texture but the font's.
pub type Textures = HashMap<TextureId, Arc<ColorImage>>;

/// Sets a context up for `paint`.
pub fn prepare(ctx: &Context) {
    // Textures are not smoothed here, so these would be lumpy.
    ctx.tessellation_options_mut(|options| options.prerasterized_discs = false);
}

/// Paints the shapes of a frame over `image`, a pixel to a point.
pub fn paint(image: &mut ColorImage, ctx: &Context, shapes: Vec<ClippedShape>, others: &Textures) {
    let meshes = ctx.tessellate(shapes, 1.0);
    // It also has the white pixel that plain shapes use.
    let font = ctx.fonts(|fonts| fonts.image());
    let whole =
        Rect::from_min_max(Pos2::ZERO, [image.width() as f32, image.height() as f32].into());
    for clipped in meshes {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        let texture = others.get(&mesh.texture_id).map_or(&font, |it| it);
        let clip = clipped.clip_rect.intersect(whole);
        for triangle in mesh.indices.as_chunks::<3>().0 {
            fill(image, texture, clip, triangle.map(|index| mesh.vertices[index as usize]));
        }
    }
}

/// The pixels whose centres are in `range`. Two ranges that meet share none.
fn pixels(range: Rangef) -> Range<usize> {
    (range.min - 0.5).ceil() as usize..(range.max - 0.5).ceil() as usize
}

fn fill(image: &mut ColorImage, texture: &ColorImage, clip: Rect, mut corners: [Vertex; 3]) {
    // Neighbours then work out the edge that they share from the same end, and leave no seam.
    corners.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
    let [a, b, c] = corners.map(|corner| corner.pos);
    let cross = |from: Pos2, to: Pos2, point: Pos2| (to - from).rot90().dot(point - from);
    let area = cross(a, b, c);
    if !area.is_normal() {
        return;
    }
    let [first, rest @ ..] = &corners;
    let is_plain = rest.iter().all(|it| it.color == first.color && it.uv == first.uv);
    let width = image.width();
    for y in pixels(Rangef::new(a.y, c.y).intersection(clip.y_range())) {
        let middle = y as f32 + 0.5;
        let x_on =
            |from: Pos2, to: Pos2| from.x + (to.x - from.x) * ((middle - from.y) / (to.y - from.y));
        let (long, short) = (x_on(a, c), if middle < b.y { x_on(a, b) } else { x_on(b, c) });
        let xs = pixels(Rangef::new(long, short).as_positive().intersection(clip.x_range()));
        let Some(row) = image.pixels[y * width..].get_mut(xs.clone()) else { continue };
        if is_plain && first.color.is_opaque() {
            row.fill(first.color);
            continue;
        }
        for (x, pixel) in xs.zip(row) {
            *pixel = pixel.blend(if is_plain {
                first.color
            } else {
                let at = Pos2::new(x as f32 + 0.5, middle);
                let weights = [cross(b, c, at), cross(c, a, at), cross(a, b, at)];
                colour_at(&corners, weights.map(|weight| weight / area), texture)
            });
        }
    }
}

fn colour_at(corners: &[Vertex; 3], weights: [f32; 3], texture: &ColorImage) -> Color32 {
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
    colour * texture[(texel(u, texture.width()), texel(v, texture.height()))]
}
