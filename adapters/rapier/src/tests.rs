use serde_json::json;
use tickscope::{internals::Contents, testing::assert_replays};

use super::*;

#[test]
fn the_recording_replays_and_reads_without_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crates.tick");
    play(&path).unwrap();
    assert_replays::<Crates>(&path);

    let steps = Contents::read(&path).unwrap().steps;
    let ball = json!({
        "position": { "x": -5.0, "y": 0.5 },
        "velocity": { "x": 0.0, "y": 0.0 },
        "angle": 0.0,
        "spin": 0.0,
        "is_sleeping": false,
    });
    assert_eq!(steps[0].state["bodies"]["ball"], ball);
    assert_eq!(steps[KICK_STEP as usize].events, ["Kicked"]);
    let top_height = |step: u32| {
        steps[step as usize].state["bodies"]["crate3"]["position"]["y"].as_f64().unwrap()
    };
    assert!(top_height(KICK_STEP) > 3.4 && top_height(LAST_STEP) < 2.0);
    assert_ne!(steps[0].scene, steps[LAST_STEP as usize].scene);
}

#[test]
fn a_collider_is_drawn_where_its_body_is() {
    let mut world = PhysicsWorld::new();
    let body = RigidBodyBuilder::fixed().translation(Vector::new(10.0, 20.0));
    let (handle, _) = world.insert(body, ColliderBuilder::cuboid(2.0, 1.0));
    let (mut drawn, mut expected) = (Scene::default(), Scene::default());
    draw_body(&world.bodies[handle], &world.colliders, Paint::Solid, &mut drawn);

    let outline = [[8.0, 19.0], [12.0, 19.0], [12.0, 21.0], [8.0, 21.0], [8.0, 19.0]];
    expected.polygon(outline[..4].to_vec(), Paint::Solid);
    expected.line(outline, 0.04, Paint::Marking);
    assert_eq!(drawn, expected);
}
