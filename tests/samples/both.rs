//! What holds for either sample.

use tickscope::{
    engine::{ActionSet, TickDriver, TickRecord, state_hash},
    sim::Game,
};

use crate::{
    platformer::Platformer,
    play::{Play, default_config},
    racer::Racer,
};

fn replays_to_the_same_state<G: Game>() {
    let mut play = Play::<G>::new(7);
    play.driver = TickDriver::new().recording(TickRecord::new(7));
    play.pilot(10, 47).mash(10, 1).pilot(10, 144);

    let mut replayed = G::start(&default_config::<G>(), 7);
    let events = play.driver.record().unwrap().replay(&mut replayed);
    assert_eq!(state_hash(&replayed), state_hash(&play.game));
    assert_eq!(state_hash(&events), state_hash(&play.events));
}

#[test]
fn a_record_replays_to_the_same_state() {
    replays_to_the_same_state::<Racer>();
    replays_to_the_same_state::<Platformer>();
}

fn unchanged_by_its_own_config<G: Game>() {
    let mut play = Play::<G>::new(0);
    for second in 0..10 {
        let before = state_hash(&play.mash(1, second).game);
        assert!(play.game.reconfigure(&default_config::<G>()));
        assert_eq!(state_hash(&play.game), before);
    }
}

#[test]
fn reloading_the_same_config_changes_nothing() {
    unchanged_by_its_own_config::<Racer>();
    unchanged_by_its_own_config::<Platformer>();
}

/// Each field's path, and the built-in config with that field set to `value`.
fn with_each_field_set<G: Game>(value: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = G::CONFIG.lines().map(str::trim).collect();
    let mut group = String::new();
    let mut configs = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("//")) {
        match line.split_once(": ") {
            Some((name, "(")) => group = format!("{name}."),
            Some((name, _)) => {
                let (before, after) = (lines[..index].join("\n"), lines[index + 1..].join("\n"));
                let text = format!("{before}\n{name}: {value},\n{after}");
                configs.push((format!("{group}{name}"), text));
            }
            None => group.clear(),
        }
    }
    configs
}

fn refuses_nonsense<G: Game>() {
    for value in ["NaN", "inf", "-inf", "-1.0", "4000000000"] {
        let mut refused = 0;
        for (field, text) in with_each_field_set::<G>(value) {
            // A duration is a whole number, so the parser refuses most of these for it.
            let Ok(config) = ron::from_str(&text) else { continue };
            let message = G::check(&config).expect_err(&field).to_string();
            assert!(message.starts_with(&format!("{field}: must be from")), "{message}");
            refused += 1;
        }
        assert!(refused >= 7, "only {refused} fields took {value}");
    }
}

#[test]
fn nonsense_in_any_field_is_refused_by_name() {
    refuses_nonsense::<Racer>();
    refuses_nonsense::<Platformer>();
}

fn survives_extremes<G: Game + std::fmt::Debug>() {
    for value in ["0", "1", "20", "40", "500"] {
        for (field, text) in with_each_field_set::<G>(value) {
            let config = ron::from_str(&text).unwrap();
            if G::check(&config).is_ok() {
                let mut play = Play::<G>::new(0);
                play.mash(1, 2).game.reconfigure(&config);
                let state = format!("{:?}", play.mash(10, 3).pilot(3, 30).game);
                assert!(!state.contains("NaN") && !state.contains("inf"), "{field}: {value}");
            }
        }
    }
}

#[test]
fn an_extreme_config_is_refused_or_keeps_the_state_finite() {
    survives_extremes::<Racer>();
    survives_extremes::<Platformer>();
}

fn binds_every_action<G: Game>() {
    for action in G::Action::ALL {
        assert!(G::KEYS.iter().any(|(_, bound)| bound == action), "{action:?} has no key");
    }
}

#[test]
fn every_action_has_a_key() {
    binds_every_action::<Racer>();
    binds_every_action::<Platformer>();
}
