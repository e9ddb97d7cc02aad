//! The level, the coins and the player.

use tickscope::{
    engine::{Countdown, STEPS_PER_SECOND},
    sim::{Paint, Scene, blend},
};

use super::{
    Platformer,
    coins::{COIN_RADIUS, position_of},
    level::{Kind, LEDGES, LEFT_WALL, Ledge, PLATFORM_SWING, RIGHT_WALL, SPIKES},
    player::{HALF_HEIGHT, HALF_WIDTH, Player},
};

const VIEW: [f32; 2] = [19.0, 10.0];
/// The camera's height, unless the player would leave the top of the view.
const EYE_LEVEL: f32 = 3.5;
/// Rock is drawn this far out, so that it fills a view of any shape.
const FAR: f32 = 30.0;
const SHELF_THICKNESS: f32 = 0.3;
const EYES: Paint = Paint::Rgb(16, 24, 36);

pub fn draw(game: &Platformer, previous: &Platformer, alpha: f32, scene: &mut Scene) {
    let respawned = game.respawns != previous.respawns;
    let from = if respawned { &game.player } else { &previous.player };
    let [x, y] = blend(from.position, game.player.position, alpha);

    let room = VIEW[0] / 2.0 - 1.0;
    let camera_x = x.clamp(LEFT_WALL + room, RIGHT_WALL - room);
    scene.look_at([camera_x, EYE_LEVEL.max(y - 4.0)], VIEW);

    draw_hills(camera_x, scene);
    draw_pits(scene);
    for ledge in LEDGES {
        let moved = ledge.at(game.platform, alpha - 1.0);
        if ledge.kind == Kind::Platform {
            draw_rail(ledge, scene);
            scene.of("platform", |scene| draw_ledge(moved, scene));
        } else {
            draw_ledge(moved, scene);
        }
    }
    for wall in [LEFT_WALL - FAR / 2.0, RIGHT_WALL + FAR / 2.0] {
        scene.rect([wall, 0.0], [FAR, 2.0 * FAR], Paint::Solid);
    }
    for (&spot, &life) in &game.coins {
        draw_coin(spot, life, camera_x, scene);
    }
    draw_player(&game.player, [x, y], scene);
    write_score(game, [x, y], scene);
}

/// They slide with the camera at half its pace, and so look far away.
fn draw_hills(camera_x: f32, scene: &mut Scene) {
    for (hill, height) in [3.5, 5.5, 4.0, 6.0, 3.0, 5.0, 6.5, 4.0, 5.5].into_iter().enumerate() {
        let x = camera_x / 2.0 - 12.0 + 5.5 * hill as f32;
        let slope = 0.9 * (height + FAR);
        scene.polygon([[x - slope, -FAR], [x + slope, -FAR], [x, height]], Paint::Backdrop);
    }
}

fn draw_pits(scene: &mut Scene) {
    let floor = SPIKES - 0.5;
    let rocks = || LEDGES.iter().filter(|ledge| ledge.kind == Kind::Rock);
    for (near, far) in rocks().zip(rocks().skip(1)) {
        for spike in 0..((far.left - near.right) * 2.0) as u32 {
            let x = near.right + spike as f32 / 2.0;
            scene.polygon([[x, floor], [x + 0.5, floor], [x + 0.25, SPIKES]], Paint::Hazard);
        }
    }
    let middle = LEFT_WALL.midpoint(RIGHT_WALL);
    scene.rect([middle, floor - FAR / 2.0], [RIGHT_WALL - LEFT_WALL, FAR], Paint::Solid);
}

fn draw_rail(platform: Ledge, scene: &mut Scene) {
    let y = platform.top - SHELF_THICKNESS / 2.0;
    let ends = [-PLATFORM_SWING, PLATFORM_SWING].map(|shift| [platform.middle() + shift, y]);
    scene.line(ends, 0.04, Paint::Marking);
    for end in ends {
        scene.circle(end, 0.1, Paint::Marking);
    }
}

fn draw_ledge(ledge: Ledge, scene: &mut Scene) {
    let mut slab = |depth: f32, paint| {
        let size = [ledge.right - ledge.left, depth];
        scene.rect([ledge.middle(), ledge.top - depth / 2.0], size, paint);
    };
    match ledge.kind {
        Kind::Rock => slab(FAR, Paint::Solid),
        Kind::Shelf => slab(SHELF_THICKNESS, Paint::Solid),
        Kind::Platform => return slab(SHELF_THICKNESS, Paint::Mover),
    }
    slab(0.07, Paint::Marking);
}

/// A coin with a bar for the time it has left, or an arrow towards it if it is out of view.
fn draw_coin(spot: u8, life: Countdown, camera_x: f32, scene: &mut Scene) {
    let [x, y]: [f32; 2] = position_of(spot).into();
    let share_left = life.remaining() as f32 / life.length() as f32;
    let (side, edge) = ((x - camera_x).signum(), VIEW[0] / 2.0);
    if (x - camera_x).abs() > edge {
        let (tip, size) = (camera_x + side * (edge - 0.2), 0.1 + 0.2 * share_left);
        let base = tip - side * size * 1.5;
        scene.polygon([[tip, y], [base, y + size], [base, y - size]], Paint::Pickup);
    }
    let blinks_off = life.remaining() < 2 * STEPS_PER_SECOND && life.remaining() % 16 < 5;
    scene.of(format_args!("coins[{spot}]"), |scene| {
        scene.circle([x, y], COIN_RADIUS, if blinks_off { Paint::Marking } else { Paint::Pickup });
        scene.rect([x, y + COIN_RADIUS + 0.2], [0.9 * share_left, 0.07], Paint::Pickup);
    });
}

fn draw_player(player: &Player, [x, y]: [f32; 2], scene: &mut Scene) {
    let facing = f32::from(player.facing);
    if player.dashing() {
        for (height, length) in [(-0.3, 1.2), (0.0, 1.9), (0.3, 1.4)] {
            let ends = [0.55, length].map(|behind| [x - facing * behind, y + height]);
            scene.line(ends, 0.06, Paint::Marking);
        }
    }
    // The body is the true hit box, since people step through collisions here.
    scene.of("player", |scene| {
        scene.rect([x, y], [2.0 * HALF_WIDTH, 2.0 * HALF_HEIGHT], Paint::Player);
        let eye_height = if player.can_dash() { 0.22 } else { 0.08 };
        for ahead in [-0.02, 0.22] {
            scene.rect([x + facing * ahead, y + 0.2], [0.1, eye_height], EYES);
        }
    });
}

fn write_score(Platformer { score, .. }: &Platformer, [x, y]: [f32; 2], scene: &mut Scene) {
    scene.caption(format!("Score {}   coins {}", score.points, score.coins));
    if !score.streak.ready() {
        let seconds = score.streak.remaining() as f32 / STEPS_PER_SECOND as f32;
        scene.caption(format!("Streak ×{}   {seconds:.1} s", score.worth));
        if score.streak.elapsed() < 30 {
            let height = y + 0.9 + score.streak.elapsed() as f32 / 50.0;
            scene.label([x, height], format!("+{}", score.worth), Paint::Pickup);
        }
    }
}
