//! Where the entities of the state are in the picture, for outlines and clicks.

use bevy_camera::{Camera, RenderTarget, primitives::Aabb};
use bevy_math::{Vec2, Vec3};
use bevy_transform::components::GlobalTransform;
use serde::Serialize;

use super::game::Game;

/// In pixels, for what has no bounds.
const LEAST_SIZE: f32 = 6.0;

#[derive(Serialize)]
pub struct Thing<'a> {
    path: [&'a str; 2],
    outline: [[i32; 2]; 4],
}

pub fn of(game: &mut Game) -> Vec<Thing<'_>> {
    let mut cameras = game.app.world_mut().query::<(&Camera, &RenderTarget, &GlobalTransform)>();
    let world = game.app.world();
    let cameras = cameras.iter(world);
    let cameras =
        cameras.filter(|(it, target, _)| it.is_active && matches!(target, RenderTarget::Window(_)));
    // Later cameras draw over the game, such as for its menus.
    let Some((camera, _, eye)) = cameras.min_by_key(|(it, ..)| it.order) else { return Vec::new() };
    let Some(view) = camera.physical_viewport_rect().map(|it| it.as_rect()) else {
        return Vec::new();
    };
    let clip_from_world = camera.clip_from_view() * eye.to_matrix().inverse();

    let things = game.reader.keys.iter().filter_map(|(entity, key)| {
        let to_clip = clip_from_world * world.get::<GlobalTransform>(entity)?.to_matrix();
        let bounds = world.get::<Aabb>(entity).copied().unwrap_or_default();
        let center = to_clip * Vec3::from(bounds.center).extend(1.0);
        // Close enough for perspective too, unless the thing is about as near as it is large.
        let [x, y, z] = bounds.half_extents.to_array();
        let reach = to_clip.x_axis.abs() * x + to_clip.y_axis.abs() * y + to_clip.z_axis.abs() * z;
        let scale = view.half_size() / Some(center.w).filter(|&w| w > 0.0)?;
        let middle = view.center() + Vec2::new(center.x, -center.y) * scale;
        let half = (Vec2::new(reach.x, reach.y) * scale).max(Vec2::splat(LEAST_SIZE / 2.0));
        let [[left, top], [right, bottom]] =
            [middle - half, middle + half].map(|it| it.round().as_ivec2().to_array());
        let outline = [[left, top], [right, top], [right, bottom], [left, bottom]];
        Some(Thing { path: ["entities", key], outline })
    });
    things.collect()
}
