use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering},
};

use tickscope_engine::{TickInput, TickSim, sim::Game};
use tickscope_fixtures::{
    begin,
    hard::{Action, Climb, Rally, Shell, Vault},
    planted::{Combo, Maze},
    platformer,
};
use tickscope_run::{host::Host, replay::Replayer};

use super::*;
use crate::shrink::{FoundBy, first_finding, shrink};

fn run(hunt: &Hunt<'_>) -> HuntStatus {
    hunt.run(&Progress::default(), &|_| {}, &mut |_| Ok(())).unwrap()
}

fn replayer_of<G: Game>() -> Replayer {
    begin(Host::of::<G>(), 0).0
}

/// Up panics, and so does Down. Dash hangs for as long as `IS_STUCK`.
#[derive(Clone, serde::Serialize)]
struct Faulty;

static IS_STUCK: AtomicBool = AtomicBool::new(false);

impl Game for Faulty {
    type Action = Action;
    type Config = ();
    const NAME: &'static str = "faulty";

    fn start((): &(), _: u64) -> Self {
        Self
    }
}

impl TickSim for Faulty {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        while input.pressed(Action::Dash) && IS_STUCK.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(!input.pressed(Action::Up), "too high");
        assert!(!input.pressed(Action::Down), "too low");
        Vec::new()
    }
}

#[test]
fn a_long_exact_sequence_is_found_in_a_twentieth_of_the_steps_of_random_play() {
    let (replayer, progress) = (replayer_of::<Combo>(), Progress::default());
    let mut status = run(&Hunt::new(&replayer, &Target::Crash, 50_000, 0));
    let script = status.found.remove(0).script;
    let shrunk =
        shrink(&replayer, script, FoundBy::Hunt, &Target::Crash, &progress, &|_| {}).unwrap();
    assert!(shrunk.finding.to_string().ends_with("the combo has no move"));
    assert_eq!(shrunk.script.presses(), 16);
    let random = Hunt::new(&replayer, &Target::Crash, 20 * status.steps_simulated, 0);
    assert_eq!(random.random_play(&progress).unwrap(), None);
}

#[test]
fn it_goes_back_over_old_places_with_a_key() {
    let status = run(&Hunt::new(&replayer_of::<Maze>(), &Target::Crash, 30_000, 0));
    assert_eq!(status.found[0].finding.to_string(), "reward is not finite");
}

#[test]
fn it_gets_through_menus_and_deaths_to_the_next_room() {
    let replayer = replayer_of::<Shell<Climb>>();
    let target = read_target(&replayer, Some("world.room >= 2")).unwrap();
    let Found { script, .. } = run(&Hunt::new(&replayer, &target, 80_000, 0)).found.remove(0);
    let found = first_finding(&replayer, &script, &target, &Progress::default()).unwrap();
    assert_eq!(found.unwrap().0, script.steps());
}

#[test]
fn it_backs_up_from_each_wreck_to_drive_a_lap() {
    let replayer = replayer_of::<Shell<Rally>>();
    let target = read_target(&replayer, Some("world.lap >= 1")).unwrap();
    assert_eq!(run(&Hunt::new(&replayer, &target, 15_000, 0)).found.len(), 1);
}

#[test]
fn it_gets_through_a_menu_and_a_dialogue_in_a_few_thousand_steps() {
    let replayer = replayer_of::<Shell<Vault>>();
    let target = read_target(&replayer, Some("line >= 6")).unwrap();
    for seed in 0..3 {
        assert_eq!(run(&Hunt::new(&replayer, &target, 3_000, seed)).found.len(), 1);
    }
}

#[test]
fn it_says_how_far_it_came_by_the_room_and_the_player_and_not_by_noise() {
    let status = run(&Hunt::new(&replayer_of::<Shell<Vault>>(), &Target::Crash, 25_000, 0));
    let ending = status.furthest.unwrap().ending();
    assert!(ending.contains("world.room is") && ending.contains("world.thief[1] is"), "{ending}");
    assert!(
        ["minutes", "camera", "night", "caught"].iter().all(|it| !ending.contains(it)),
        "{ending}"
    );
}

#[test]
fn the_furthest_state_follows_the_direction() {
    let replayer = begin(platformer(), 0).0;
    let reaches = |toward: &str, until: &str| {
        let toward = vocabulary_for(&replayer).unwrap().read(toward, Wanted::Number).unwrap();
        let hunt = Hunt { toward: Some(&toward), ..Hunt::new(&replayer, &Target::Crash, 6_000, 0) };
        let (script, until) =
            (run(&hunt).furthest.unwrap().script(), read_target(&replayer, Some(until)));
        first_finding(&replayer, &script, &until.unwrap(), &Progress::default()).unwrap().is_some()
    };
    assert!(reaches("player.position.x", "player.position.x > 12"));
    assert!(!reaches("-player.position.x", "player.position.x > 12"));
}

#[test]
fn it_lists_each_failure_once_and_reports_a_hang() {
    let replayer = replayer_of::<Faulty>();
    let hang_time = Duration::from_millis(200);
    let hunt = Hunt { goes_on: true, hang_time, ..Hunt::new(&replayer, &Target::Crash, 3_000, 0) };
    let (hangs, mut told) = (Mutex::new(Vec::new()), Vec::new());
    IS_STUCK.store(true, Ordering::Relaxed);
    let show = |news: News<'_>| {
        if let News::Hang(script) = news {
            hangs.lock().unwrap().push(script);
            IS_STUCK.store(false, Ordering::Relaxed);
        }
    };
    let status = hunt.run(&Progress::default(), &show, &mut |found| {
        told.push(found.finding.to_string().rsplit(": ").next().unwrap().to_owned());
        Ok(())
    });
    told.sort();
    assert_eq!(
        (told, status.unwrap().steps_simulated),
        (vec!["too high".into(), "too low".into()], 3_000)
    );
    assert!(hangs.lock().unwrap()[0].segments.last().unwrap().input.pressed(Action::Dash));
}

#[test]
fn it_stops_at_its_budget_or_when_asked_and_repeats_with_its_seed() {
    let replayer = begin(platformer(), 0).0;
    let target = read_target(&replayer, Some("player.position.y > 100")).unwrap();
    let [first, again, other] =
        [1, 1, 2].map(|seed| run(&Hunt::new(&replayer, &target, 5_000, seed)));
    assert_eq!((first.found.len(), first.steps_simulated, first.was_stopped), (0, 5_000, false));
    assert!(first.places == again.places && first.places != other.places);

    let (hunt, progress) = (Hunt::new(&replayer, &target, 5_000, 1), Progress::default());
    let stopped = hunt.run(&progress, &|_| progress.stop(), &mut |_| Ok(())).unwrap();
    assert!(stopped.was_stopped && stopped.steps_simulated < 5_000 && stopped.furthest.is_some());
}
