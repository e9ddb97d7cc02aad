//! A ship flies right and shoots at three targets, with no window and at an uneven frame rate.
//!
//! ```sh
//! cargo run --example shooter -- shooter.tick
//! tickscope shooter.tick
//! ```

use std::{error::Error, time::Duration};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::{ButtonInput, keyboard::KeyCode};
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy, prelude::*};
use bevy_transform::components::Transform;
use tickscope_bevy::{CapturePlugin, GameCapture};

#[derive(Component, Reflect)]
struct Ship {
    reload: Timer,
}

#[derive(Component, Reflect)]
struct Bullet {
    speed: f32,
}

#[derive(Component, Reflect)]
struct Target;

#[derive(Resource, Reflect, Default)]
struct Score(u32);

#[derive(Message, Reflect)]
struct Hit {
    x: f32,
}

fn spawn(mut commands: Commands) {
    let ship = Ship { reload: Timer::from_seconds(0.5, TimerMode::Once) };
    commands.spawn((Name::new("Ship"), ship, Transform::default()));
    for x in [120.0, 240.0, 360.0] {
        commands.spawn((Name::new("Target"), Target, Transform::from_xyz(x, 150.0, 0.0)));
    }
}

fn fly(
    mut commands: Commands,
    ship: Single<(&mut Ship, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let (mut ship, mut transform) = ship.into_inner();
    if keys.pressed(KeyCode::ArrowRight) {
        transform.translation.x += 120.0 * time.delta_secs();
    }
    if ship.reload.tick(time.delta()).is_finished() && keys.pressed(KeyCode::Space) {
        ship.reload.reset();
        commands.spawn((Bullet { speed: 240.0 }, *transform));
    }
}

fn move_bullets(
    mut commands: Commands,
    mut bullets: Query<(Entity, &Bullet, &mut Transform), Without<Target>>,
    targets: Query<(Entity, &Transform), With<Target>>,
    mut score: ResMut<Score>,
    mut hits: MessageWriter<Hit>,
    time: Res<Time>,
) {
    for (id, bullet, mut transform) in &mut bullets {
        transform.translation.y += bullet.speed * time.delta_secs();
        let position = transform.translation;
        let hit = targets.iter().find(|(_, it)| it.translation.distance(position) < 15.0);
        if let Some((target, place)) = hit {
            commands.entity(target).despawn();
            score.0 += 1;
            hits.write(Hit { x: place.translation.x });
        }
        if hit.is_some() || position.y > 180.0 {
            commands.entity(id).despawn();
        }
    }
}

/// Stands in for a window and a player.
fn play(app: &mut App) {
    for frame in 0..300 {
        let length = Duration::from_millis(if frame % 50 == 49 { 60 } else { 12 });
        app.insert_resource(TimeUpdateStrategy::ManualDuration(length));
        let mut keys = app.world_mut().resource_mut::<ButtonInput<KeyCode>>();
        keys.clear();
        match frame {
            5 => keys.press(KeyCode::ArrowRight),
            80 => keys.press(KeyCode::Space),
            245 => keys.release_all(),
            _ => {}
        }
        app.update();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: shooter FILE.tick")?;
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .add_plugins(CapturePlugin::new(path, "shooter").message::<Hit>())
        // With its default features, the `bevy` crate registers these by itself.
        .register_type::<Ship>()
        .register_type::<Bullet>()
        .register_type::<Target>()
        .register_type::<Score>()
        .init_resource::<ButtonInput<KeyCode>>()
        .init_resource::<Score>()
        .add_message::<Hit>()
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, (fly, move_bullets).chain());
    play(&mut app);
    println!("score {}", app.world().resource::<Score>().0);
    Ok(app.world_mut().resource_mut::<GameCapture>().save()?)
}
