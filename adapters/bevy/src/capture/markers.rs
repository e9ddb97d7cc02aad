//! Draws each captured entity that has a `Transform`.

use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use tickscope::sim::{Paint, Scene};

use crate::keys::Keys;

/// As a share of the view's longer side, since a game's unit may be a pixel or a metre.
const RADIUS: f32 = 0.012;
/// With more named entities than this, labels would hide the picture.
const MAX_LABELS: usize = 24;
/// Ends the walk up the parents if they form a loop.
const MAX_ANCESTORS: usize = 256;

/// The plane in which `Transform`s are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// From the front, as in a 2D game: X points right and Y up.
    Xy,
    /// From above: X points right and Z down.
    Xz,
    /// From the side: Z points right and Y up.
    Zy,
}

impl Plane {
    fn project(self, point: impl Into<[f32; 3]>) -> [f32; 2] {
        let [x, y, z] = point.into();
        match self {
            Self::Xy => [x, y],
            Self::Xz => [x, -z],
            Self::Zy => [z, y],
        }
    }
}

pub struct Markers {
    plane: Plane,
    /// The lowest and highest positions so far. They only grow, so that the view stands still.
    bounds: Option<[[f32; 2]; 2]>,
}

impl Markers {
    pub fn new(plane: Plane) -> Self {
        Self { plane, bounds: None }
    }

    /// Draws a dot at each position, with a line for the way that it faces.
    pub fn draw(&mut self, world: &World, keys: &Keys, scene: &mut Scene) {
        let placed = keys.iter().filter_map(|(entity, key)| {
            let transform = global_transform(world, entity)?;
            let center = self.plane.project(transform.translation());
            let name = world.get::<Name>(entity);
            center.iter().all(|it| it.is_finite()).then_some((key, name, transform, center))
        });
        let placed: Vec<_> = placed.collect();
        placed.iter().for_each(|&(.., center)| self.include(center));
        let Some([min, max]) = self.bounds else { return };
        let size = [0, 1].map(|axis| max[axis] - min[axis]);
        let side = Some(size[0].max(size[1])).filter(|&side| side > 0.0).unwrap_or(10.0);
        let middle = [0, 1].map(|axis| min[axis].midpoint(max[axis]));
        scene.look_at(middle, size.map(|length| length + side * 0.2));

        let radius = side * RADIUS;
        let has_labels = placed.iter().filter(|(_, name, ..)| name.is_some()).count() <= MAX_LABELS;
        for (key, name, transform, center @ [x, y]) in placed {
            let paint = if name.is_some() { Paint::Player } else { Paint::Mover };
            let axes = transform.affine().matrix3;
            let facing = if self.plane == Plane::Xy { axes.x_axis } else { -axes.z_axis };
            let [dx, dy] = self.plane.project(facing.normalize_or_zero() * radius * 2.0);
            scene.of(format_args!("entities[{key}]"), |scene| {
                scene.circle(center, radius, paint);
                scene.line([center, [x + dx, y + dy]], radius / 3.0, paint);
            });
            if let Some(name) = name.filter(|_| has_labels) {
                scene.label([x, y + radius * 3.5], name.as_str(), paint);
            }
        }
    }

    fn include(&mut self, point: [f32; 2]) {
        let [min, max] = self.bounds.get_or_insert([point; 2]);
        *min = [0, 1].map(|axis| min[axis].min(point[axis]));
        *max = [0, 1].map(|axis| max[axis].max(point[axis]));
    }
}

/// Bevy updates the `GlobalTransform` component once a frame, so in a fixed step it is out of date.
fn global_transform(world: &World, entity: Entity) -> Option<GlobalTransform> {
    let parent_of = |&child: &Entity| world.get::<ChildOf>(child).map(ChildOf::parent);
    let line = std::iter::successors(Some(entity), parent_of).take(MAX_ANCESTORS);
    let transforms = line.map_while(|it| world.get::<Transform>(it).copied());
    transforms.map(GlobalTransform::from).reduce(|child, parent| parent * child)
}
