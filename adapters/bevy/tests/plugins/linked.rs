//! A game that does what a window asks.

use std::time::{Duration, Instant};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*, time::TimePlugin};
use tickscope::internals::WindowStandIn;
use tickscope_bevy::{CapturePlugin, Link};

use crate::capturing::{Steps, run_frame};

struct Linked {
    app: App,
    window: WindowStandIn,
    _folder: tempfile::TempDir,
}

impl Linked {
    /// Paused, after at least ten steps have arrived.
    fn new(schedule: impl ScheduleLabel) -> Self {
        let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
        let link = Link::to(folder.path().to_str().unwrap());
        app.add_plugins((TimePlugin, CapturePlugin::linked("game").link(link)))
            .insert_resource(Time::<Fixed>::from_hz(50.0))
            .init_resource::<Steps>()
            .add_systems(schedule, |mut steps: ResMut<Steps>| steps.0 += 1);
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
            assert!(start.elapsed().as_secs() < 60, "gave up");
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
}

#[test]
fn it_steps_and_changes_speed_and_is_let_go_when_the_window_ends() {
    let mut linked = Linked::new(FixedUpdate);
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
fn a_game_with_no_fixed_systems_is_paused_and_stepped_by_the_frame() {
    let mut linked = Linked::new(Update);
    let end = linked.steps();
    (0..2).for_each(|_| linked.window.step());
    linked.until(|it| it.window.steps() == end + 2);
    (0..5).for_each(|_| run_frame(&mut linked.app, 100));
    assert_eq!(linked.steps(), end + 2);
    linked.window.disconnect();
    linked.until(|it| it.steps() > end + 5);
}
