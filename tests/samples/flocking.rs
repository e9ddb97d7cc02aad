//! The swarm.

use tickscope::{engine::state_hash, sim::Game};

use crate::{
    play::{Play, default_config},
    swarm::{Action, Event, Swarm, fault::Fault},
};

fn small(seed: u64, fault: Fault) -> Play<Swarm> {
    Play::<Swarm>::with_config(seed, |config| (config.bodies, config.fault) = (100, fault))
}

#[test]
fn the_seed_places_the_bodies() {
    let first_place = |seed| small(seed, Fault::None).game.bodies[0].position;
    assert_eq!(first_place(1), first_place(1));
    assert_ne!(first_place(1), first_place(2));
}

#[test]
fn the_pilot_finds_beacons_and_the_flock_stays_in_the_field() {
    let mut play = small(3, Fault::None);
    let swarm = &play.pilot(20, 47).game;
    assert!(swarm.score >= 4, "{}", swarm.score);
    assert!(swarm.bodies.iter().all(|body| body.position.inside(swarm.reach()) == body.position));
}

#[test]
fn the_flock_gathers_and_a_scatter_spreads_it() {
    let mut play = small(0, Fault::None);
    let (placed, gathered) = (play.game.spread(), play.hold(&[], 600).game.spread());
    assert!(gathered < placed * 0.7, "{placed} to {gathered}");
    assert!(play.hold(&[Action::Scatter], 40).game.spread() > gathered + 1.0);
    assert!(matches!(play.events.last(), Some((601, Event::Scatter { frightened: 1.. }))));
}

#[test]
fn only_a_fault_makes_a_step_come_out_differently() {
    for fault in [Fault::None, Fault::HashOrder, Fault::HiddenState, Fault::WallClock] {
        let [a, b] = [(); 2].map(|()| state_hash(&small(5, fault).hold(&[], 1).game));
        assert_eq!(a == b, fault == Fault::None, "{fault:?}");
    }
}

#[test]
fn the_number_of_bodies_has_a_limit() {
    let mut config = default_config::<Swarm>();
    config.bodies = 4_000_000_000;
    assert!(Swarm::check(&config).unwrap_err().to_string().contains("from 1 to 20000"));
}
