//! Running a game against itself, beside GGRS's sync test.

use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};
use tickscope::{engine::state_hash, internals::Played, sim::Game};

use crate::{
    HOUR, MINUTE, Outcome,
    bodies::{Bodies, SIZES, STEPS_RUN, is_pushed},
    report::{self, Goal, medians, scaled, time},
    swarm::Swarm,
};

struct Setup;

impl ggrs::Config for Setup {
    type Input = bool;
    type InputPredictor = PredictRepeatLast;
    type State = Bodies;
    type Address = ();
}

pub fn run() -> Outcome {
    for (count, steps) in SIZES.into_iter().zip([HOUR / 2, MINUTE].map(scaled)) {
        let mut played = Played::by_pilot::<Bodies>(&count.to_string(), steps)?;
        let mut runs_per_step = [0.0; 2];
        let [ours, theirs] = medians(7, |_| {
            STEPS_RUN.set(0);
            let ours = time(|| match played.sync_test()? {
                Some(step) => Err(format!("a sound game failed at step {step}").into()),
                None => Ok(()),
            })?;
            let our_runs = STEPS_RUN.take();
            let theirs = time(|| with_ggrs(count, steps))?;
            runs_per_step = [our_runs, STEPS_RUN.take()].map(|runs| runs as f64 / steps as f64);
            Ok([ours, theirs].map(|time| time / steps as u32))
        })?;
        let work = format!("Sync test, a step of {count} bodies / GGRS at distance 7");
        report::row(&work, ours, theirs, Goal::AtMost(0.5));
        let [ours, theirs] = runs_per_step;
        report::note(&format!("each step is run {ours:.1} times, and {theirs:.1} by GGRS"));
    }

    for fault in ["HashOrder", "HiddenState", "WallClock"] {
        let config = Swarm::CONFIG.replace("fault: None", &format!("fault: {fault}"));
        let step = Played::by_pilot::<Swarm>(&config, 60)?.sync_test()?;
        let step = step.ok_or_else(|| format!("the sync test missed {fault}"))?;
        report::note(&format!("the swarm's {fault} is caught at step {step}"));
    }
    Ok(())
}

/// GGRS leaves the checksum to the game, so it gets ours.
fn with_ggrs(count: usize, steps: u64) -> Outcome {
    let builder = SessionBuilder::<Setup>::new().with_num_players(1)?.with_check_distance(7);
    let (mut session, mut game) = (builder.start_synctest_session()?, Bodies::start(&count, 0));
    for step in 0..steps {
        session.add_local_input(0, is_pushed(step))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(game.clone()), Some(state_hash(&game)?.to_u64().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => game = cell.load().ok_or("no state")?,
                GgrsRequest::AdvanceFrame { inputs } => game.advance(inputs[0].0),
            }
        }
    }
    Ok(())
}
