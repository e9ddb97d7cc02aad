//! What any rapier2d game needs: a world that can be cloned, a view of a body, and its shapes.

use rapier2d::prelude::*;
use serde::Serialize;
use tickscope::sim::{Paint, Scene};

const LINE_WIDTH: f32 = 0.04;

/// All of it is serialized, so the hash also covers contacts and the solver's caches.
#[derive(Serialize)]
pub struct Physics(pub PhysicsWorld);

impl Clone for Physics {
    /// The pipelines cannot be cloned. They are not part of the state, so the copy gets new ones.
    fn clone(&self) -> Self {
        let world = &self.0;
        Self(PhysicsWorld {
            gravity: world.gravity,
            integration_parameters: world.integration_parameters,
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            impulse_joints: world.impulse_joints.clone(),
            multibody_joints: world.multibody_joints.clone(),
            soft_bodies: world.soft_bodies.clone(),
            ccd_solver: world.ccd_solver.clone(),
            physics_pipeline: PhysicsPipeline::new(),
            collision_pipeline: CollisionPipeline::new(),
        })
    }
}

#[derive(Serialize)]
struct Xy {
    x: f32,
    y: f32,
}

#[derive(Serialize)]
pub struct BodyView {
    position: Xy,
    velocity: Xy,
    angle: f32,
    spin: f32,
    is_sleeping: bool,
}

impl BodyView {
    pub fn of(body: &RigidBody) -> Self {
        let xy = |vector: Vector| Xy { x: vector.x, y: vector.y };
        Self {
            position: xy(body.translation()),
            velocity: xy(body.linvel()),
            angle: body.rotation().angle(),
            spin: body.angvel(),
            is_sleeping: body.is_sleeping(),
        }
    }
}

/// Draws balls and boxes as they are, and any other collider as the outline of its bounding box.
pub fn draw_body(body: &RigidBody, colliders: &ColliderSet, paint: Paint, scene: &mut Scene) {
    for collider in body.colliders().iter().map(|&handle| &colliders[handle]) {
        let place = |x, y| (*collider.position() * Vector::new(x, y)).to_array();
        let bounds = collider.shape().compute_local_aabb();
        let (min, max) = (bounds.mins, bounds.maxs);
        let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)];
        let corners = corners.map(|(x, y)| place(x, y));
        let outline = corners.into_iter().chain([corners[0]]);
        match collider.shape().as_typed_shape() {
            TypedShape::Ball(ball) => {
                scene.circle(place(0.0, 0.0), ball.radius, paint);
                // The spoke shows how far it has turned.
                scene.line([place(0.0, 0.0), place(ball.radius, 0.0)], LINE_WIDTH, Paint::Marking);
            }
            TypedShape::Cuboid(_) => {
                scene.polygon(corners, paint);
                scene.line(outline, LINE_WIDTH, Paint::Marking);
            }
            _ => scene.line(outline, LINE_WIDTH, paint),
        }
    }
}
