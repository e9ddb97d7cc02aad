//! The game that `worker.rs` starts. It has no fixed systems, and does what its keys tell it.

use std::{collections::HashMap, env, fs, net::TcpStream, thread, time::Duration};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    ecs::schedule::LogLevel,
    input::keyboard::KeyboardInput,
    prelude::*,
};
use tickscope_bevy::Tickscope;

#[derive(Resource, Reflect, Default)]
struct Seen {
    steps: u32,
    space: [u32; 2],
    typed: String,
    click: Option<Vec2>,
    pad: (bool, f32),
    order: Vec<u32>,
    loaded_at: Option<u32>,
    outside: Vec<bool>,
}

#[derive(Reflect)]
enum Mood {
    Calm,
    Angry { at: u8 },
}

#[derive(Resource, Reflect)]
struct Things {
    mood: Mood,
    tiles: HashMap<(i32, i32), Option<f32>>,
    fuse: Timer,
}

#[derive(Component, Reflect)]
struct Ball(u32);

#[derive(Component)]
struct Beep;

#[derive(Asset, TypePath)]
struct Level;

#[derive(Default, TypePath)]
struct SlowLoader;

impl AssetLoader for SlowLoader {
    type Asset = Level;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<Level> {
        thread::sleep(Duration::from_millis(300));
        Ok(Level)
    }
}

#[test]
#[ignore = "the tests of the worker run it"]
fn game() {
    if tickscope_bevy::seed().is_none() {
        return;
    }
    let primary_window = Some(Window { resolution: (64, 32).into(), ..default() });
    let tiles = [((1, -2), Some(f32::INFINITY)), ((0, 0), None)].into();
    App::new()
        .add_plugins(Tickscope::with(
            DefaultPlugins.set(WindowPlugin { primary_window, ..default() }),
        ))
        .init_asset::<Level>()
        .init_asset_loader::<SlowLoader>()
        .init_resource::<Seen>()
        .insert_resource(Things {
            mood: Mood::Angry { at: 1 },
            tiles,
            fuse: Timer::from_seconds(1.0, default()),
        })
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn(Camera2d);
            let post = Sprite::from_color(Color::srgb(0.0, 0.0, 1.0), Vec2::splat(4.0));
            commands.spawn((post, Transform::from_xyz(29.0, 0.0, 0.0)));
        })
        .add_systems(Update, (note_input, spawn, load, reach_outside).chain())
        .add_systems(Update, || {})
        .edit_schedule(Update, |update| {
            let mut settings = update.get_build_settings();
            settings.ambiguity_detection = LogLevel::Error;
            update.set_build_settings(settings);
        })
        .run();
}

fn note_input(
    mut seen: ResMut<Seen>,
    (keys, mouse): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (window, pads): (Single<&Window>, Query<&Gamepad>),
    mut typed: MessageReader<KeyboardInput>,
) {
    seen.steps += 1;
    seen.space[0] += u32::from(keys.just_pressed(KeyCode::Space));
    seen.space[1] += u32::from(keys.pressed(KeyCode::Space));
    seen.typed.extend(typed.read().flat_map(|it| it.text.as_deref()));
    if mouse.just_pressed(MouseButton::Left) {
        seen.click = window.cursor_position();
    }
    pads.iter().for_each(|pad| seen.pad = (pad.pressed(GamepadButton::South), pad.left_stick().x));
}

/// B adds a ball further right, X removes the first, and S beeps for a quarter of a second.
fn spawn(
    mut commands: Commands,
    (keys, mut seen): (Res<ButtonInput<KeyCode>>, ResMut<Seen>),
    balls: Query<(Entity, &Ball)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
    mut pitches: ResMut<Assets<Pitch>>,
) {
    seen.order.extend(balls.iter().map(|(_, ball)| ball.0));
    let count = balls.iter().len() as u32;
    for number in (count..count + 3).filter(|_| keys.just_pressed(KeyCode::KeyB)) {
        let look =
            (Mesh2d(meshes.add(Circle::new(4.0))), MeshMaterial2d(materials.add(Color::WHITE)));
        commands.spawn((
            Ball(number),
            look,
            Transform::from_xyz(number as f32 * 10.0 - 27.0, 0.0, 0.0),
        ));
    }
    for (entity, _) in balls.iter().filter(|(_, it)| it.0 == 0 && keys.just_pressed(KeyCode::KeyX))
    {
        commands.entity(entity).despawn();
    }
    if keys.just_pressed(KeyCode::KeyS) {
        let beep = pitches.add(Pitch::new(440.0, Duration::from_millis(250)));
        commands.spawn((Beep, AudioPlayer(beep), PlaybackSettings::DESPAWN));
    }
}

fn load(
    (keys, mut seen): (Res<ButtonInput<KeyCode>>, ResMut<Seen>),
    (server, levels): (Res<AssetServer>, Res<Assets<Level>>),
    mut level: Local<Option<Handle<Level>>>,
) {
    if keys.just_pressed(KeyCode::KeyL) {
        *level = Some(server.load("level"));
    }
    seen.loaded_at = seen.loaded_at.or((!levels.is_empty()).then_some(seen.steps));
}

fn reach_outside(keys: Res<ButtonInput<KeyCode>>, mut seen: ResMut<Seen>) {
    let variable = |name| env::var(name).unwrap();
    if keys.just_pressed(KeyCode::KeyO) {
        let write = |folder| fs::write(variable(folder) + "/save", "1").is_ok();
        let connected = TcpStream::connect(variable("YARD_SERVER")).is_ok();
        seen.outside = vec![write("TICKSCOPE_FOLDER"), write("BEVY_ASSET_ROOT"), connected];
    }
    assert!(!keys.pressed(KeyCode::KeyP), "out of bounds");
}
