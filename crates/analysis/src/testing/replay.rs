//! Tests a recording's input under the current code.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use tickscope_engine::sim::Game;
use tickscope_format::files::error::FileError;
use tickscope_run::{
    branch::Branch,
    evaluate::check_against_run,
    expression::{Expression, Wanted},
    host::{Host, host_for},
    job::Progress,
    recording,
    replay::Replayer,
    source::Sources,
};

use super::{KEYFRAME_BYTES, Report, report, text_of, unusable};
use crate::{check, search::first_step_where};

/// What this build makes of a recording's input. [`replay`] returns it.
pub struct Replay {
    path: PathBuf,
    branch: Branch,
    sources: Sources,
}

/// Plays the input of the recording at `path` under the current code, as the `replay` command does.
/// The states may differ from the recorded ones, so a recording of a bug can be the test of its fix.
///
/// ```
/// # use tickscope_fixtures::{self as tickscope, Platformer};
/// # std::env::set_current_dir("../..").unwrap();
/// tickscope::testing::replay::<Platformer>("tests/stored/1/platformer.tick")
///     .assert_ever(r#"event("Jumped")"#)
///     .assert_always("player.position.y > -100")
///     .assert_at(0, "distance == 0");
/// ```
///
/// # Panics
/// If the game panics, or the file is unfinished, cut short, damaged or of another game.
#[track_caller]
pub fn replay<G: Game>(path: impl AsRef<Path>) -> Replay {
    match Replay::of(Host::of::<G>(), path.as_ref()) {
        Ok(replay) => replay,
        Err(report) => panic!("{}", text_of(&report)),
    }
}

impl Replay {
    /// # Panics
    /// Unless `condition` is true at `step`.
    #[track_caller]
    pub fn assert_at(&self, step: u64, condition: &str) -> &Self {
        let last = self.branch.lanes.steps();
        if step > last {
            self.fail(last, format!("there is no step {step}; the last is {last}"));
        }
        if self.find(condition, step..=step, false).is_some() {
            self.fail(step, format!("step {step}: expected {condition}"));
        }
        self
    }

    /// # Panics
    /// Unless `condition` is true at every step.
    #[track_caller]
    pub fn assert_always(&self, condition: &str) -> &Self {
        if let Some(step) = self.find(condition, 0..=u64::MAX, false) {
            self.fail(step, format!("step {step}: expected {condition}"));
        }
        self
    }

    /// # Panics
    /// Unless `condition` is true at some step.
    #[track_caller]
    pub fn assert_ever(&self, condition: &str) -> &Self {
        if self.find(condition, 0..=u64::MAX, true).is_none() {
            self.fail(self.branch.lanes.steps(), format!("expected {condition} at some step"));
        }
        self
    }

    fn of(host: Host, path: &Path) -> Result<Self, Report> {
        let refused = |cause: &dyn std::fmt::Display| unusable(FileError::new(path, cause));
        let opened = recording::open(path, &Progress::default()).map_err(unusable)?;
        opened.warning.as_ref().map_or(Ok(()), |damage| Err(refused(damage)))?;
        let old = opened.run.branch();
        let host = host_for(&[host], &old.info).map_err(|why| refused(&why))?;
        let game = Replayer::new(host.extended(), opened.run.seed, KEYFRAME_BYTES);
        let replayed = check::replay(old, &game, None, &Default::default(), &Progress::default());
        let (branch, result) = replayed.map_err(|halt| refused(&halt))?;
        match result.halt {
            Some(halt) => Err(report(path, "fails", &[halt.to_string()], branch.lanes.steps())),
            None => Ok(Self { path: path.to_owned(), branch, sources: game.into() }),
        }
    }

    /// The first of `steps` at which the truth of `condition` is `wanted`.
    #[track_caller]
    fn find(&self, condition: &str, steps: RangeInclusive<u64>, wanted: bool) -> Option<u64> {
        let (branch, progress) = (&self.branch, &Progress::default());
        let sources = &mut self.sources.clone();
        let checked = condition.parse().and_then(|it: Expression| {
            check_against_run(&it, Wanted::Condition, branch, sources, progress)
        });
        let found = checked.map_err(|error| error.located(condition)).and_then(|checked| {
            first_step_where(&checked, wanted, branch, sources, steps, progress)
                .map_err(|error| error.to_string())
        });
        match found {
            Ok(found) => found,
            Err(error) => self.fail(0, format!("cannot test `{condition}`: {error}")),
        }
    }

    #[track_caller]
    fn fail(&self, step: u64, line: String) -> ! {
        panic!("{}", text_of(&report(&self.path, "fails under this build", &[line], step)))
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use tickscope_fixtures::builds::{Reshaped, old_run};

    use super::*;

    #[test]
    fn conditions_are_tested_on_what_the_new_code_does() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        recording::save(&old_run(), &path, &Progress::default()).unwrap();
        let fixed = replay::<Reshaped<true>>(&path);
        fixed.assert_at(101, "y == 3").assert_always("heat == 3").assert_ever("x > 300");

        let failure = |test: &dyn Fn()| {
            *catch_unwind(AssertUnwindSafe(test)).unwrap_err().downcast::<String>().unwrap()
        };
        assert!(failure(&|| _ = fixed.assert_always("y < 3")).contains("step 101: expected y < 3"));
        assert!(failure(&|| _ = fixed.assert_at(101, "y == 2")).ends_with("--step 101"));
        assert!(failure(&|| _ = fixed.assert_ever("y == 2")).contains("at some step"));
        assert!(failure(&|| _ = fixed.assert_at(201, "y == 3")).contains("the last is 200"));
        assert!(failure(&|| _ = fixed.assert_ever("haet == 3")).contains("did you mean `heat`"));
    }
}
