//! A ship flies right and shoots at three targets, with no window and at an uneven frame rate.
//!
//! ```sh
//! cargo run --ignore-rust-version --example shooter -- shooter.tick
//! tickscope shooter.tick
//! ```
//!
//! With `--live` in place of the file, it plays in real time and draws itself in the terminal. A
//! Tickscope window can then pause and step it.

use std::{error::Error, io::Write, time::Duration};

use bevy_app::{ScheduleRunnerPlugin, prelude::*};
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
    let [left, right] =
        [KeyCode::ArrowLeft, KeyCode::ArrowRight].map(|key| f32::from(keys.pressed(key)));
    transform.translation.x += (right - left) * 120.0 * time.delta_secs();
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

/// Stands in for a player, who shoots on the way right and then flies back.
fn steer(ship: Single<&Transform, With<Ship>>, mut keys: ResMut<ButtonInput<KeyCode>>) {
    keys.clear();
    if ship.translation.x <= 0.0 {
        keys.release(KeyCode::ArrowLeft);
        keys.press(KeyCode::ArrowRight);
        keys.press(KeyCode::Space);
    } else if ship.translation.x >= 420.0 {
        keys.release_all();
        keys.press(KeyCode::ArrowLeft);
    }
}

/// Stands in for a window: one line, seen from below.
fn draw(things: Query<(&Transform, Has<Ship>, Has<Target>)>, score: Res<Score>) -> Result {
    let mut line = ['.'; 44];
    for (transform, is_ship, is_target) in things {
        let mark = if is_ship {
            'A'
        } else if is_target {
            'O'
        } else {
            '|'
        };
        let cell = line.get_mut((transform.translation.x / 10.0) as usize);
        cell.filter(|cell| **cell != 'A').into_iter().for_each(|cell| *cell = mark);
    }
    print!("\r{}  score {}", String::from_iter(line), score.0);
    Ok(std::io::stdout().flush()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: shooter FILE.tick|--live")?;
    let is_live = path == "--live";
    let plugin = if is_live {
        CapturePlugin::linked("shooter")
    } else {
        CapturePlugin::new(path, "shooter")
    };
    let mut app = App::new();
    app.add_plugins(TimePlugin)
        .add_plugins(plugin.message::<Hit>())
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
    if is_live {
        let runner = ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60);
        app.add_plugins(runner).add_systems(PreUpdate, steer).add_systems(Update, draw).run();
        return Ok(());
    }
    play(&mut app);
    println!("score {}", app.world().resource::<Score>().0);
    Ok(app.world_mut().resource_mut::<GameCapture>().save()?)
}
