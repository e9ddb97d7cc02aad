//! The same run under a range of values of one number in the config.

use std::sync::Arc;

use tickscope_run::{branch::Branch, config, job::Progress, replay::Halt, runner::Runner};

use crate::{experiment::Change, score::Score};

pub const MAX_TRIALS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct ValueRange {
    pub path: String,
    pub from: f64,
    pub to: f64,
    pub count: usize,
    pub is_whole: bool,
}

/// Only what is drawn is kept of each run, so that many of them fit in memory.
pub struct SweepTrial {
    pub value: f64,
    pub config: Arc<str>,
    /// In the order of the sweep's scores. A run that stopped early has none.
    pub results: Vec<Option<f64>>,
    /// The player's place at each step.
    pub trail: Vec<[f32; 2]>,
    /// The game refused the value, or stopped under it.
    pub problem: Option<String>,
}

pub struct Sweep {
    pub path: String,
    /// The config that each trial changed one value of.
    pub base: Arc<str>,
    pub scores: Vec<Score>,
    pub trials: Vec<SweepTrial>,
}

impl ValueRange {
    /// Evenly spaced, and rounded to digits that a person would write in a config.
    pub fn values(&self) -> Vec<f64> {
        let count = self.count.clamp(2, MAX_TRIALS);
        let gap = (self.to - self.from) / (count - 1) as f64;
        let digits =
            if self.is_whole { 0.0 } else { (2.0 - gap.abs().log10().floor()).clamp(0.0, 15.0) };
        let round = |value: f64| format!("{value:.*}", digits as usize).parse().unwrap_or(value);
        let mut values: Vec<f64> =
            (0..count).map(|index| round(self.from + gap * index as f64)).collect();
        values.dedup();
        values
    }

    /// Plays the frames of `branch` again for each value, on all cores.
    pub fn sweep(
        &self,
        runner: &dyn Runner,
        branch: &Branch,
        pilot_again: bool,
        score: Option<&Score>,
        progress: &Progress,
    ) -> Sweep {
        let scores = score.map_or_else(|| Score::built_in(branch), |it| vec![it.clone()]);
        let trials = progress.map_parallel(&self.values(), |&value, progress| {
            let mut trial = SweepTrial {
                value,
                config: branch.lanes.config().clone(),
                results: vec![],
                trail: vec![],
                problem: None,
            };
            let text =
                config::set(&trial.config, &self.path, &config::number(value, self.is_whole));
            let runner = runner.with_own_cache();
            let played = text
                .and_then(|text| runner.check_config(&text).map(|()| text))
                .map_err(|error| error.cause)
                .and_then(|text| {
                    trial.config = text.into();
                    Change::Config { text: trial.config.clone(), pilot_again }
                        .play(&*runner, branch, progress)
                        .map_err(|halt| halt.to_string())
                });
            match played {
                Ok((played, halt)) => {
                    trial.trail = trail_of(&played);
                    trial.problem = halt.as_ref().map(Halt::to_string);
                    for score in scores.iter().filter(|_| halt.is_none()) {
                        match score.of_replay(&played, &*runner, progress) {
                            Ok(result) => trial.results.push(result),
                            Err(error) => trial.problem = Some(error.to_string()),
                        }
                    }
                }
                Err(problem) => trial.problem = Some(problem),
            }
            trial
        });
        Sweep { path: self.path.clone(), base: branch.lanes.config().clone(), scores, trials }
    }
}

/// The player's place at each step, if the game has position channels.
pub fn trail_of(branch: &Branch) -> Vec<[f32; 2]> {
    let Branch { info, lanes, results, .. } = branch;
    let Some(position) = info.position_channels() else {
        return Vec::new();
    };
    (0..=lanes.steps())
        .map(|step| position.map(|channel| results.channel(lanes.exec_of(step), channel)))
        .collect()
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{piloted, racer, scripted, toy};

    use super::*;

    fn range(path: &str, from: f64, to: f64, count: usize) -> ValueRange {
        ValueRange { path: path.into(), from, to, count, is_whole: false }
    }

    #[test]
    fn values_are_even_and_short() {
        assert_eq!(range("", 0.1, 0.4, 4).values(), [0.1, 0.2, 0.3, 0.4]);
        assert_eq!(range("", 1.0, 2.0, 4).values(), [1.0, 1.333, 1.667, 2.0]);
        assert_eq!(
            ValueRange { is_whole: true, ..range("", 1.0, 3.0, 9) }.values(),
            [1.0, 2.0, 3.0]
        );
        assert_eq!(range("", 5.0, 5.0, 9).values(), [5.0]);
    }

    #[test]
    fn each_value_gets_the_result_of_its_own_run() {
        let (replayer, branch, _) = scripted(toy(), "60", r#"Tap("Hit"), Until(10)"#);
        let sweep = range("speed", -1.0, 3.0, 3).sweep(
            &replayer,
            &branch,
            false,
            None,
            &Progress::default(),
        );
        let names = Vec::from_iter(sweep.scores.iter().map(|score| &score.name));
        assert_eq!(names, ["final x", "Hit events", "highest x"]);
        let results: Vec<Vec<f64>> = sweep
            .trials
            .iter()
            .map(|trial| trial.results.iter().flatten().copied().collect())
            .collect();
        assert_eq!(results, [[-10.0, 1.0, 0.0], [10.0, 1.0, 10.0], [30.0, 1.0, 30.0]]);
    }

    #[test]
    fn more_grip_gives_the_pilot_a_faster_lap_and_none_is_refused() {
        let (replayer, branch) = piloted(racer(), 0, 2200, "60");
        let sweep =
            range("grip", 0.0, 39.0, 4).sweep(&replayer, &branch, true, None, &Progress::default());
        let [none, _, usual, more] = &sweep.trials[..] else { panic!() };
        assert!(none.problem.is_some() && none.results.is_empty());
        let lap = branch.results.events.iter().find(|event| event.name.starts_with("Lap")).unwrap();
        assert_eq!(usual.results[0], Some(f64::from(lap.exec.0) / 60.0));
        assert!(more.results[0].unwrap() < usual.results[0].unwrap());
    }
}
