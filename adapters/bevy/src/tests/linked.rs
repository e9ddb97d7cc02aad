//! A game that does what a window asks.

use std::{collections::HashMap, time::Instant};

use bevy_ecs::entity_disabling::Disabled;
use bevy_time::Virtual;
use tickscope::internals::WindowStandIn;

use super::*;

#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Debug)]
struct Handle(u8);

#[derive(Debug, PartialEq, Reflect)]
enum Mode {
    Idle,
    Chase(Entity),
    Hurt { by: u8 },
}

#[derive(Component, Reflect)]
struct Hero {
    mode: Mode,
    trail: Vec<u32>,
    seen: HashMap<u32, Option<f32>>,
    keys: HashSet<u32>,
    reload: Timer,
    picture: Handle,
    #[reflect(ignore)]
    cache: u32,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Spark(u32);

#[derive(Component)]
struct Unreflected;

/// Each step changes every kind of value, spawns a spark and despawns an older one.
fn play(
    mut commands: Commands,
    hero: Single<(Entity, &mut Hero, &mut Transform)>,
    sparks: Query<(Entity, &Spark)>,
    mut steps: ResMut<Steps>,
    time: Res<Time>,
) {
    let (id, mut hero, mut transform) = hero.into_inner();
    steps.0 += 1;
    let step = steps.0;
    sparks
        .iter()
        .filter(|(_, it)| it.0 + 2 == step)
        .for_each(|(old, _)| commands.entity(old).despawn());
    let spark = commands.spawn((Name::new("Spark"), Spark(step), ChildOf(id), Unreflected)).id();
    hero.mode =
        if step.is_multiple_of(2) { Mode::Chase(spark) } else { Mode::Hurt { by: step as u8 } };
    hero.trail.push(step);
    hero.seen.insert(step, step.is_multiple_of(3).then_some(0.1));
    hero.keys.insert(step);
    hero.reload.tick(time.delta());
    hero.cache += 1;
    transform.translation.x += 0.1;
}

struct Linked {
    app: App,
    window: WindowStandIn,
    _folder: tempfile::TempDir,
}

impl Linked {
    /// Paused, after at least ten steps have arrived.
    fn new() -> Self {
        let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
        let link = Link::to(folder.path().to_str().unwrap());
        app.add_plugins((TimePlugin, CapturePlugin::linked("game").link(link)))
            .insert_resource(Time::<Fixed>::from_hz(50.0))
            .register_type::<Hero>()
            .register_type::<Spark>()
            .register_type::<Steps>()
            .register_type::<ChildOf>()
            .register_type::<Children>()
            .init_resource::<Steps>()
            .add_systems(FixedUpdate, play);
        let (trail, seen, keys, cache) = Default::default();
        let reload = Timer::new(Duration::from_millis(70), TimerMode::Repeating);
        let hero = Hero { mode: Mode::Idle, trail, seen, keys, reload, picture: Handle(7), cache };
        app.world_mut().spawn((Name::new("Hero"), hero, Transform::default()));
        // The window opens late, so its first step is not the game's first.
        (0..3).for_each(|_| run_frame(&mut app, 20));
        let window = WindowStandIn::listen(folder.path()).unwrap();
        let mut linked = Self { app, window, _folder: folder };
        linked.until(|it| it.window.steps() > 0);
        let first = linked.window.steps();
        linked.until(|it| it.window.steps() > first + 10);
        linked.window.pause();
        linked.until(|it| it.is_paused() && it.window.steps() == it.steps());
        linked
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 60, "gave up: {:?}", self.window.load_error);
            run_frame(&mut self.app, 20);
            self.window.poll().unwrap();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn steps(&self) -> u64 {
        self.app.world().resource::<Steps>().0.into()
    }

    fn is_paused(&self) -> bool {
        self.app.world().resource::<Time<Virtual>>().is_paused()
    }

    fn hero(&mut self) -> (Entity, &Hero) {
        let world = self.app.world_mut();
        world.query::<(Entity, &Hero)>().single(world).unwrap()
    }

    /// Of each spark that systems see: its step, and whether it has what reflection cannot rebuild.
    fn sparks(&mut self) -> Vec<(u64, bool)> {
        let world = self.app.world_mut();
        let mut query = world.query::<(&Spark, Has<Unreflected>)>();
        let mut sparks =
            Vec::from_iter(query.iter(world).map(|(it, is_whole)| (it.0.into(), is_whole)));
        sparks.sort_unstable();
        sparks
    }

    fn load(&mut self, step: u64) {
        self.window.load(step, None);
        self.until(|it| it.steps() == step);
    }

    fn edit_and_step(&mut self, field: &str, value: &str) {
        let (step, path) =
            (self.window.steps(), format!("entities[Hero {}].{field}", self.hero().0));
        self.window.load(step, Some((&path, value)));
        self.window.step();
        self.until(|it| it.window.steps() == step + 1);
    }
}

#[test]
fn it_steps_and_changes_speed_and_is_let_go_when_the_window_ends() {
    let mut linked = Linked::new();
    let end = linked.steps();
    (0..2).for_each(|_| linked.window.step());
    linked.until(|it| it.window.steps() == end + 2);
    (0..5).for_each(|_| run_frame(&mut linked.app, 100));
    assert_eq!(linked.steps(), end + 2);

    linked.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    linked.window.run(8.0);
    linked.until(|it| !it.is_paused());
    assert_eq!(linked.steps(), end + 2 + 4);

    linked.window.pause();
    linked.until(|it| it.is_paused());
    linked.window.disconnect();
    linked.until(|it| !it.is_paused());
    assert_eq!(linked.app.world().resource::<Time<Virtual>>().relative_speed(), 0.5);
}

#[test]
fn a_loaded_state_plays_on_as_it_did_before() {
    let mut linked = Linked::new();
    let end = linked.steps();
    let (step, cache) = (end - 7 - (end - 7) % 2, linked.hero().1.cache);
    let before = linked.window.state(step + 1);

    linked.load(step);
    assert_eq!(linked.sparks(), [(step - 1, false), (step, false)]);
    let (id, hero) = linked.hero();
    let counts = [hero.trail.len(), hero.seen.len(), hero.keys.len()];
    assert_eq!((counts, &hero.picture, hero.cache), ([step as usize; 3], &Handle(7), cache));
    let Mode::Chase(spark) = hero.mode else { panic!("{:?}", hero.mode) };
    assert_eq!(linked.app.world().get::<ChildOf>(spark), Some(&ChildOf(id)));

    // What was only hidden comes back whole.
    linked.load(end);
    assert_eq!(linked.sparks(), [(end - 1, true), (end, true)]);

    linked.load(step);
    linked.window.step();
    linked.until(|it| it.window.steps() == step + 1);
    let (after, hero) = (linked.window.state(step + 1), format!("Hero {id}"));
    for name in ["Hero", "Transform"] {
        assert_eq!(after["entities"][&hero][name], before["entities"][&hero][name]);
    }
    let keys = |state: &serde_json::Value| {
        let entities = state["entities"].as_object().unwrap().iter();
        Vec::from_iter(entities.filter(|(_, it)| it["Spark"] == step).map(|(key, _)| key.clone()))
    };
    assert_eq!((keys(&after).len(), keys(&after)), (1, keys(&before)));
    let world = linked.app.world_mut();
    assert_eq!(world.query::<&Disabled>().iter(world).count(), 0);
    assert_eq!(world.get::<Children>(id).unwrap().len(), 2);
}

#[test]
fn an_edit_is_read_by_its_type_and_a_bad_one_changes_nothing() {
    let mut linked = Linked::new();
    linked.edit_and_step("Hero.trail", "[9]");
    let steps = linked.steps() as u32;
    assert_eq!(linked.hero().1.trail, [9, steps]);
    linked.edit_and_step("Hero.reload.steps", "(length: 4, left: 3)");
    assert_eq!(linked.hero().1.reload.remaining().as_millis().div_ceil(20), 2);

    let (end, path) = (linked.steps(), format!("entities[Hero {}].Hero.mode", linked.hero().0));
    linked.window.load(end, Some((&path, "Hurt(by: 200)")));
    linked.until(|it| it.hero().1.mode == Mode::Hurt { by: 200 });
    let entities = linked.app.world().entities().count_spawned();
    linked.window.load(end - 5, Some((&path, "Asleep")));
    linked.until(|it| it.window.load_error.is_some());
    assert!(linked.window.load_error.as_ref().unwrap().contains("Asleep"));
    assert_eq!((linked.steps(), linked.app.world().entities().count_spawned()), (end, entities));
}

#[test]
fn a_component_that_cannot_be_put_back_is_named() {
    let mut linked = Linked::new();
    let (end, hero) = (linked.steps(), linked.hero().0);
    linked.app.register_type::<Health>().world_mut().entity_mut(hero).insert(Health(1));
    linked.window.load(end - 1, None);
    linked.until(|it| it.window.load_error.is_some());
    let said = "Health needs #[reflect(Component)] to be added or removed";
    assert_eq!((linked.window.load_error.as_deref(), linked.steps()), (Some(said), end));
}
