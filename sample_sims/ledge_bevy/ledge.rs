//! Ledge: run right, jump the gaps and reach the flag. Left, Right and Space.
//!
//! It is the example `ledge` of `adapters/bevy`. The game counts in pixels from the top left.

use bevy::{camera::ScalingMode, prelude::*};
use tickscope_bevy::Tickscope;

const SIZE: IVec2 = IVec2::new(320, 180);
const PLAYER_SIZE: IVec2 = IVec2::new(10, 14);
const COIN_SIZE: IVec2 = IVec2::new(6, 8);
const LEDGES: [IRect; 3] = [area(0, 140, 100, 40), area(144, 140, 68, 40), area(248, 124, 72, 56)];
const FLAG: IRect = area(304, 100, 12, 24);

const GOLD: Color = Color::srgb_u8(255, 214, 92);
const WHITE: Color = Color::srgb_u8(250, 244, 232);
const RED: Color = Color::srgb_u8(232, 72, 84);

#[derive(Resource, Reflect)]
struct Tuning {
    run_speed: i32,
    gravity: f32,
    jump_speed: f32,
    max_fall_speed: f32,
    /// For how many frames after running off a ledge a jump still counts.
    coyote_frames: i32,
}

#[derive(Component, Reflect)]
struct Player {
    position: IVec2,
    fall_speed: f32,
    on_ground: bool,
    frames_in_air: i32,
}

#[derive(Component, Reflect)]
struct Coin(IVec2);

#[derive(Component, Reflect)]
struct Spark {
    velocity: Vec2,
    life: Timer,
}

#[derive(Resource, Reflect, Default)]
struct Tally {
    score: u32,
    best: u32,
    deaths: u32,
}

#[derive(Resource, Reflect)]
struct Dice(u32);

#[derive(Message, Reflect)]
struct Jumped;

fn main() -> AppExit {
    let window = Window { title: "Ledge".into(), resolution: (640, 360).into(), ..default() };
    let plugins = DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() });
    App::new()
        .add_plugins(Tickscope::with(plugins).config::<Tuning>().message::<Jumped>())
        .insert_resource(Tuning {
            run_speed: 2,
            gravity: 0.3,
            jump_speed: 5.0,
            max_fall_speed: 6.0,
            coyote_frames: 0,
        })
        .insert_resource(Dice(tickscope_bevy::seed().unwrap_or(1) as u32))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .init_resource::<Tally>()
        .add_message::<Jumped>()
        .add_systems(Startup, (paint_scenery, start_over))
        .add_systems(FixedUpdate, (jump, run_and_fall, collect, fly, fall_or_finish).chain())
        .add_systems(Update, show)
        .run()
}

const fn area(x: i32, y: i32, width: i32, height: i32) -> IRect {
    IRect { min: IVec2::new(x, y), max: IVec2::new(x + width, y + height) }
}

fn touches(corner: IVec2, size: IVec2, other: IRect) -> bool {
    !IRect::from_corners(corner, corner + size).intersect(other).is_empty()
}

fn placed(corner: IVec2, size: IVec2, depth: f32) -> Transform {
    let middle = corner.as_vec2() + (size - SIZE).as_vec2() / 2.0;
    Transform::from_xyz(middle.x, -middle.y, depth)
}

fn block(corner: IVec2, size: IVec2, color: Color, depth: f32) -> (Sprite, Transform) {
    (Sprite::from_color(color, size.as_vec2()), placed(corner, size, depth))
}

impl Dice {
    fn roll(&mut self, low: i32, high: i32) -> i32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        low + (self.0 >> 16) as i32 % (high - low + 1)
    }
}

fn paint_scenery(mut commands: Commands) {
    let scaling_mode = ScalingMode::Fixed { width: SIZE.x as f32, height: SIZE.y as f32 };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(projection), Msaa::Off));
    commands.spawn((
        Text::default(),
        TextColor(WHITE),
        Node { left: px(12), top: px(8), ..default() },
    ));
    let [top, bottom] = [Color::srgb_u8(38, 34, 84), Color::srgb_u8(240, 142, 108)];
    for y in (0..SIZE.y).step_by(12) {
        let color = top.mix(&bottom, y as f32 / SIZE.y as f32);
        commands.spawn(block(IVec2::new(0, y), SIZE.with_y(12), color, 0.0));
    }
    for ledge in LEDGES {
        commands.spawn(block(ledge.min, ledge.size(), Color::srgb_u8(86, 58, 66), 1.0));
        commands.spawn(block(
            ledge.min,
            ledge.size().with_y(4),
            Color::srgb_u8(112, 200, 104),
            2.0,
        ));
    }
    commands.spawn(block(FLAG.min, FLAG.size().with_y(8), RED, 1.0));
    commands.spawn(block(FLAG.min, FLAG.size().with_x(1), WHITE, 2.0));
}

fn start_over(mut commands: Commands, mut dice: ResMut<Dice>) {
    let position = IVec2::new(20, 126);
    let player = Player { position, fall_speed: 0.0, on_ground: true, frames_in_air: 0 };
    commands.spawn((player, block(position, PLAYER_SIZE, WHITE, 4.0)));
    for ledge in LEDGES {
        let corner = IVec2::new(dice.roll(ledge.min.x + 30, ledge.max.x - 24), ledge.min.y - 12);
        commands.spawn((Coin(corner), block(corner, COIN_SIZE, GOLD, 3.0)));
    }
}

fn jump(
    mut player: Single<&mut Player>,
    keys: Res<ButtonInput<KeyCode>>,
    tuning: Res<Tuning>,
    mut jumps: MessageWriter<Jumped>,
) {
    let is_in_time = player.frames_in_air <= tuning.coyote_frames && player.fall_speed >= 0.0;
    if keys.just_pressed(KeyCode::Space) && (player.on_ground || is_in_time) {
        player.fall_speed = -tuning.jump_speed;
        jumps.write(Jumped);
    }
}

fn run_and_fall(
    mut player: Single<&mut Player>,
    keys: Res<ButtonInput<KeyCode>>,
    tuning: Res<Tuning>,
) {
    let Player { position, fall_speed, on_ground, frames_in_air } = &mut **player;
    let [left, right] =
        [KeyCode::ArrowLeft, KeyCode::ArrowRight].map(|key| i32::from(keys.pressed(key)));
    position.x = (position.x + (right - left) * tuning.run_speed).clamp(0, SIZE.x - PLAYER_SIZE.x);
    if let Some(wall) = LEDGES.into_iter().find(|&it| touches(*position, PLAYER_SIZE, it)) {
        position.x = if right > left { wall.min.x - PLAYER_SIZE.x } else { wall.max.x };
    }

    *fall_speed = (*fall_speed + tuning.gravity).min(tuning.max_fall_speed);
    position.y += fall_speed.round() as i32;
    let is_below = |ledge: &IRect| touches(*position + IVec2::Y, PLAYER_SIZE, *ledge);
    let ground = LEDGES.into_iter().find(is_below).filter(|_| *fall_speed >= 0.0);
    if let Some(ground) = ground {
        (position.y, *fall_speed) = (ground.min.y - PLAYER_SIZE.y, 0.0);
    }
    *on_ground = ground.is_some();
    *frames_in_air = if *on_ground { 0 } else { *frames_in_air + 1 };
}

fn collect(
    mut commands: Commands,
    player: Single<&Player>,
    coins: Query<(Entity, &Coin)>,
    (mut tally, mut dice): (ResMut<Tally>, ResMut<Dice>),
) {
    for (entity, &Coin(corner)) in coins {
        if touches(player.position, PLAYER_SIZE, IRect::from_corners(corner, corner + COIN_SIZE)) {
            commands.entity(entity).despawn();
            tally.score += 1;
            for _ in 0..8 {
                let velocity = IVec2::new(dice.roll(-14, 14), dice.roll(-14, 14)).as_vec2() / 10.0;
                let life = Timer::from_seconds(dice.roll(2, 4) as f32 / 10.0, TimerMode::Once);
                commands
                    .spawn((Spark { velocity, life }, block(corner, IVec2::splat(2), GOLD, 3.0)));
            }
        }
    }
}

fn fly(
    mut commands: Commands,
    sparks: Query<(Entity, &mut Spark, &mut Transform)>,
    time: Res<Time>,
) {
    for (entity, mut spark, mut transform) in sparks {
        transform.translation += spark.velocity.extend(0.0);
        if spark.life.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn fall_or_finish(
    mut commands: Commands,
    player: Single<(Entity, &Player)>,
    coins: Query<Entity, With<Coin>>,
    mut tally: ResMut<Tally>,
) {
    let (entity, &Player { position, .. }) = *player;
    tally.best = tally.best.max(tally.score);
    if position.y > SIZE.y {
        println!("Fell at x = {} with a score of {}", position.x, tally.score);
        tally.deaths += 1;
        tally.score = 0;
    } else if touches(position, PLAYER_SIZE, FLAG) {
        tally.score += 5;
    } else {
        return;
    }
    coins.iter().chain([entity]).for_each(|it| commands.entity(it).despawn());
    commands.run_system_cached(start_over);
}

fn show(
    mut player: Single<(&Player, &mut Transform)>,
    mut text: Single<&mut Text>,
    tally: Res<Tally>,
) {
    *player.1 = placed(player.0.position, PLAYER_SIZE, 4.0);
    text.set_if_neq(Text(format!("Score {}    Best {}", tally.score, tally.best)));
}
