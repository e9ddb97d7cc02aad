use clap::Parser;
use tickscope_fixtures::brittle::{KNOCKED_IN, Part, brittle};

use super::*;
use crate::cli::args::{Args, Subcommand};

#[test]
fn a_game_that_panics_is_saved_up_to_there_and_fails_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bug.tick");
    let cases = [Part::Step, Part::Serialize, Part::Channel].map(|part| (part, KNOCKED_IN - 1));
    for (part, steps) in
        cases.into_iter().chain([Part::Clone, Part::Pilot].map(|it| (it, KNOCKED_IN)))
    {
        let breaks = format!("breaks={part:?}");
        let words = ["-", "run", "brittle", "--set", &breaks, "--out"];
        let args = Args::parse_from(words.into_iter().chain(path.to_str()));
        let Some(Subcommand::Run(args)) = args.command else { panic!("not run") };
        let Err(Failure::Check(message)) = run(&[brittle()], args, Output { is_json: true }) else {
            panic!("{part:?} did not fail the run");
        };
        assert!(message.contains(&format!("{part:?} broke")), "{message}");

        let saved = recording::open(&path, &Default::default()).unwrap().run;
        assert_eq!(saved.branch().lanes.steps(), steps, "{part:?}");
        let again = Replayer::new(brittle(), 0, KEYFRAME_BYTES).next_fault(saved.branch());
        assert_eq!(again.is_some(), part != Part::Pilot, "{part:?}");
    }
}
