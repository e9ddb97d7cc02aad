use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::{ButtonInput, keyboard::KeyCode, mouse::MouseButton};
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy, prelude::*};
use bevy_transform::components::Transform;
use serde_json::json;
use tickscope::internals::Contents;
use tickscope_bevy::*;

#[derive(Component, Reflect)]
struct Health(u32);

#[derive(Resource, Reflect, Default)]
pub struct Steps(pub u32);

/// Plays at 50 steps a second. The first frame, which has no length, has run when `play` starts.
fn captured(
    options: impl FnOnce(CapturePlugin) -> CapturePlugin,
    play: impl FnOnce(&mut App),
) -> Contents {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    let mut app = App::new();
    app.add_plugins((options(CapturePlugin::new(&path, "game").link(None)), TimePlugin))
        .register_type::<Health>()
        .register_type::<Steps>()
        .init_resource::<Steps>()
        .add_systems(Startup, |mut time: ResMut<Time<Fixed>>| time.set_timestep_hz(50.0))
        .add_systems(FixedLast, |mut steps: ResMut<Steps>| steps.0 += 1);
    run_frame(&mut app, 0);
    play(&mut app);
    drop(app);
    Contents::read(&path).unwrap()
}

pub fn run_frame(app: &mut App, ms: u64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(ms))).update();
}

#[test]
fn frames_hold_their_steps_with_the_overstep_as_alpha() {
    let contents =
        captured(|it| it, |app| [25, 5, 65].into_iter().for_each(|ms| run_frame(app, ms)));
    assert_eq!(contents.steps_per_second, 50);
    let frames = contents
        .frames
        .iter()
        .map(|&(ns, steps, alpha)| (ns / 1_000_000, steps, (alpha * 100.0).round() as u32));
    assert_eq!(Vec::from_iter(frames), [(0, 0, 0), (25, 1, 25), (5, 0, 50), (65, 3, 75)]);
    let states = contents.steps.iter().map(|step| step.state.clone());
    let expected = (0..5).map(|step| json!({ "resources": { "Steps": step }, "entities": {} }));
    assert_eq!(Vec::from_iter(states), Vec::from_iter(expected));
}

#[test]
fn entities_are_keyed_by_what_they_are_whatever_their_ids() {
    #[derive(Component)]
    struct Paddle;
    #[derive(Component)]
    struct Brick;
    #[derive(Component)]
    struct Collider;
    let keys_after = |others: usize| {
        let contents = captured(
            |it| it,
            |app| {
                let world = app.world_mut();
                (0..others).for_each(|_| _ = world.spawn(Transform::default()));
                world.spawn((Name::new(" Orc [1]"), Health(3)));
                let paddle = world.spawn((Collider, Paddle)).id();
                let bricks = [(); 3].map(|()| world.spawn((Collider, Brick)).id());
                run_frame(app, 20);
                [paddle, bricks[1]].into_iter().for_each(|it| _ = app.world_mut().despawn(it));
                app.world_mut().spawn((Collider, Paddle));
                run_frame(app, 20);
            },
        );
        let keys = |step: usize| contents.steps[step].state["entities"].as_object().unwrap().keys();
        [1, 2].map(|step| Vec::from_iter(keys(step).cloned()).join(", "))
    };
    let expected = ["Brick, Brick 2, Brick 3, Orc _1_, Paddle", "Brick, Brick 3, Orc _1_, Paddle"];
    assert_eq!([keys_after(0), keys_after(7)], [expected; 2]);
}

#[test]
fn the_games_types_are_captured_and_those_that_lack_reflect_are_named() {
    #[derive(Resource)]
    struct Score(#[expect(dead_code)] u32);
    let contents = captured(
        |it| it,
        |app| {
            app.add_plugins(bevy::diagnostic::FrameCountPlugin).insert_resource(Score(1));
            app.world_mut().spawn((
                Health(1),
                Transform::default(),
                bevy::window::Window::default(),
            ));
            run_frame(app, 20);
        },
    );
    let step = &contents.steps[1];
    assert_eq!(step.state["resources"], json!({ "Score": "needs #[derive(Reflect)]", "Steps": 1 }));
    let components = step.state["entities"]["Health"].as_object().unwrap().keys();
    assert_eq!(Vec::from_iter(components), ["Health", "Transform"]);
    assert!(step.log[0].starts_with("Tickscope cannot read Score."), "{:?}", step.log);
}

#[test]
fn every_kind_of_value_is_readable_and_a_timer_gets_a_lane() {
    #[derive(Reflect, Clone, Debug)]
    #[reflect(opaque, Debug)]
    struct Unserializable;
    #[derive(Reflect)]
    enum Mode {
        Idle,
        Chase(Entity),
        Hurt { by: u8 },
    }
    #[derive(Resource, Reflect)]
    struct All {
        modes: Vec<Mode>,
        options: [Option<i64>; 2],
        map: BTreeMap<String, (bool, f64)>,
        set: HashSet<u8>,
        wait: Duration,
        opaque: Unserializable,
        fuse: Timer,
    }
    let contents = captured(
        |it| it,
        |app| {
            let orc = app.world_mut().spawn(Name::new("Orc")).id();
            app.register_type::<All>().insert_resource(All {
                modes: vec![Mode::Idle, Mode::Chase(orc), Mode::Hurt { by: 2 }],
                options: [None, Some(-1)],
                map: [("a".into(), (true, 0.1))].into(),
                set: [7, 3].into(),
                wait: Duration::from_millis(1500),
                opaque: Unserializable,
                fuse: Timer::new(Duration::from_millis(50), TimerMode::Once),
            });
            app.add_systems(FixedUpdate, |mut all: ResMut<All>, time: Res<Time>| {
                all.fuse.tick(time.delta());
            });
            run_frame(app, 60);
        },
    );
    let expected = json!({
        "modes": ["Idle", { "Chase": "Orc" }, { "Hurt": { "by": 2 } }],
        "options": [null, -1],
        "map": { "a": [true, 0.1] },
        "set": { "3": true, "7": true },
        "wait": 1.5,
        "opaque": "Unserializable",
        "fuse": {
            "steps": { "length": 3, "left": 2 },
            "elapsed": 0.02,
            "duration": 0.05,
            "is_paused": false,
            "is_repeating": false,
            "just_finished": false,
        },
    });
    assert_eq!(contents.steps[1].state["resources"]["All"], expected);
    let lane = contents.steps[1..].iter().map(|step| step.timers["resources.All.fuse.steps"]);
    assert_eq!(Vec::from_iter(lane), [2, 1, 0]);
}

#[test]
fn filters_leave_out_types_and_the_entities_that_have_no_other() {
    let contents = captured(
        |it| it.without::<Steps>().filter(|path| path.starts_with("plugins::")),
        |app| {
            app.world_mut().spawn(Transform::default());
            app.world_mut().spawn((Transform::default(), Health(1)));
            run_frame(app, 20);
        },
    );
    let state = &contents.steps[1].state;
    assert_eq!(state["resources"], json!({}));
    let entities = state["entities"].as_object().unwrap().values();
    assert_eq!(Vec::from_iter(entities), [&json!({ "Health": 1 })]);
}

#[test]
fn a_tap_is_held_for_one_step_and_a_doubled_or_lost_press_is_an_event() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Dash;
    #[derive(Message, Reflect)]
    struct Hit {
        damage: u32,
    }
    #[derive(Message, Reflect)]
    struct Won;
    fn press<T: Clone + Eq + std::hash::Hash + Send + Sync + 'static>(app: &mut App, button: T) {
        app.world_mut().get_resource_or_init::<ButtonInput<T>>().press(button);
    }
    let contents = captured(
        |it| it.buttons::<Dash>().message::<Hit>().message::<Won>(),
        |app| {
            app.add_message::<Hit>().add_message::<Won>();
            press(app, Dash);
            run_frame(app, 1);
            app.world_mut().resource_mut::<ButtonInput<Dash>>().reset_all();
            app.world_mut().write_message(Hit { damage: 3 });
            // The message waits through frames that run no step.
            [1, 1].into_iter().for_each(|ms| run_frame(app, ms));
            press(app, KeyCode::Space);
            app.world_mut().resource_mut::<ButtonInput<KeyCode>>().release(KeyCode::Space);
            run_frame(app, 37);
            app.world_mut().resource_mut::<ButtonInput<KeyCode>>().clear();
            press(app, MouseButton::Left);
            app.world_mut().resource_mut::<ButtonInput<MouseButton>>().clear();
            app.world_mut().write_message(Won);
            run_frame(app, 40);
        },
    );
    let steps = contents.steps[1..].iter().map(|step| json!([step.held[0], step.events]));
    assert_eq!(
        Vec::from_iter(steps),
        [
            json!([["Space"], ["LostPress(\"Dash\")", "JustPressed(\"Space\")", "Hit(damage: 3)"]]),
            json!([[], ["JustPressed(\"Space\")"]]),
            json!([["MouseLeft"], ["Won"]]),
            json!([["MouseLeft"], []]),
        ]
    );
}

#[test]
fn a_child_is_drawn_at_its_place_in_the_world() {
    let contents = captured(
        |it| it.plane(Plane::Xz),
        |app| {
            let parent = Transform::from_xyz(100.0, 7.0, -50.0).with_scale([2.0; 3].into());
            let parent = app.world_mut().spawn((parent, Health(1))).id();
            let child = (Transform::from_xyz(125.0, 0.0, 0.0), ChildOf(parent), Name::new("Gun"));
            app.world_mut().spawn((child, Health(1)));
            run_frame(app, 20);
        },
    );
    let (mut expected, radius) = (Scene::default(), 250.0 * 0.012);
    expected.look_at([225.0, 50.0], [300.0, 50.0]);
    let markers = [("Gun", 350.0, Paint::Player), ("Health", 100.0, Paint::Mover)];
    for (key, x, paint) in markers {
        expected.of(format!("entities[{key}]"), |scene| {
            scene.circle([x, 50.0], radius, paint);
            scene.line([[x, 50.0], [x, 50.0 + radius * 2.0]], radius / 3.0, paint);
        });
        (key == "Gun").then(|| expected.label([x, 50.0 + radius * 3.5], key, paint));
    }
    assert_eq!(contents.steps[1].scene, expected);
    let translation = &contents.steps[1].state["entities"]["Health"]["Transform"];
    assert_eq!(translation["translation"], json!({ "x": 100.0, "y": 7.0, "z": -50.0 }));
}

#[test]
fn a_game_can_draw_log_save_a_flight_recorder_and_stop() {
    let contents = captured(
        |it| it.plane(None).flight_recorder(Duration::from_secs(5)),
        |app| {
            app.world_mut().spawn(Transform::default());
            let mut capture = app.world_mut().resource_mut::<GameCapture>();
            capture.log("hello");
            capture.scene().caption("level 1");
            run_frame(app, 20);
            app.world_mut().resource_mut::<GameCapture>().save().unwrap();
            run_frame(app, 20);
            app.world_mut().remove_resource::<GameCapture>();
            run_frame(app, 20);
        },
    );
    let mut scene = Scene::default();
    scene.caption("level 1");
    let [_, step] = &contents.steps[..] else { panic!("{} steps", contents.steps.len()) };
    assert_eq!((&step.log[..], &step.scene), (&["hello".to_owned()][..], &scene));
}

#[test]
fn a_file_that_cannot_be_written_does_not_stop_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new();
    let plugin = CapturePlugin::new(folder.path().join("none/a.tick"), "game").link(None);
    app.add_plugins((TimePlugin, plugin));
    (0..3).for_each(|_| run_frame(&mut app, 20));
    let error = app.world().resource::<GameCapture>().error().unwrap();
    assert!(error.to_string().contains("a.tick"), "{error}");
}
