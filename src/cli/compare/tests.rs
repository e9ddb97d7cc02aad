use clap::{Args, FromArgMatches};
use tickscope_laps::compare::OriginUsed;
use tickscope_run::job::Progress;

use super::*;
use crate::session::compare::{
    lap_choice::LapChoice,
    runs::LoadedRun,
    view::{ComparisonView, Setup},
};

/// The command and the window take this origin, and give the same delta everywhere.
#[track_caller]
fn check(texts: [String; 2], lap: Option<i64>, origin: OriginUsed, last_delta_s: f64) {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a", "b"].map(|name| folder.path().join(name));
    paths.iter().zip(texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());

    let mut words = vec!["compare".to_owned()];
    words.extend(paths.iter().map(|path| path.display().to_string()));
    words.extend(lap.iter().flat_map(|lap| ["a", "b"].map(|run| format!("--lap-{run}={lap}"))));
    let matches = args::Compare::augment_args(clap::Command::new("")).get_matches_from(words);
    let Ok((command, _)) = compared(&args::Compare::from_arg_matches(&matches).unwrap()) else {
        panic!("the command failed");
    };

    let runs = paths.map(|path| {
        match LoadedRun::of(&path, None, &LogOptions::default(), &Progress::default()).unwrap() {
            LoadedRun::Ready(run) => Arc::new(run),
            LoadedRun::NeedsColumns(asked) => panic!("{:?}", asked.problem),
        }
    });
    let options = Options { lap_a: lap, lap_b: lap, ..Options::default() };
    let setup = Setup { options, laps: LapChoice::AsChosen, ..Setup::default() };
    let window = ComparisonView::new(runs, setup).unwrap().comparison;

    assert_eq!([command.origin, window.origin], [origin; 2]);
    assert_eq!(command.delta_curve(), window.delta_curve());
    let [_, delta_s] = *command.delta_curve().last().unwrap();
    assert!((delta_s - last_delta_s).abs() < 1e-6, "{delta_s}");
}

#[test]
fn the_command_and_the_window_choose_one_origin() {
    let lap = |start_s: f64, start_m: f64, seconds: f64| {
        let row = |at: f64| format!("{},{}\n", start_s + seconds * at / 100.0, start_m + 10.0 * at);
        format!("time [s],distance [m]\n{}", (0..=100).map(f64::from).map(row).collect::<String>())
    };
    for (start_s, start_m, origin, delta_s) in [
        (0.0, 0.0, OriginUsed::Absolute, 1.0),
        (0.5, 0.0, OriginUsed::Absolute, 1.5),
        (3.0, 0.0, OriginUsed::Start, 1.0),
        (0.0, 200.0, OriginUsed::Start, 1.0),
        (500.0, 0.0, OriginUsed::Common, 1.0),
        (500.0, 200.0, OriginUsed::Start, 1.0),
    ] {
        check([lap(0.0, 0.0, 20.0), lap(start_s, start_m, 21.0)], None, origin, delta_s);
    }

    // B loses half a second in each lap.
    let laps = [120, 150].map(|steps: u32| {
        let line = |step| {
            let distance = f64::from(step) * 600.0 / f64::from(steps);
            format!("{{\"lap\": {}, \"distance\": {distance}}}\n", 1 + step / steps)
        };
        (0..=3 * steps).map(line).collect::<String>()
    });
    check(laps.clone(), Some(2), OriginUsed::Start, 0.5);
    check(laps, None, OriginUsed::Absolute, 1.5);
}
