//! `test`: scenarios and recordings as a test suite.

mod evidence;
mod junit;

use std::{path::Path, time::Instant};

use serde::{Deserialize, Serialize};
use tickscope_analysis::suite::{FailedTest, Verdict, find_tests, run_test};
use tickscope_external::GameCommand;
use tickscope_format::{files::atomic, words::counted};
use tickscope_run::{host::Host, job::Progress, recording};

use self::evidence::Evidence;
pub use self::evidence::command_to_open;
use super::{
    args,
    check::table,
    listener::Listener,
    meter::metered,
    output::{Failure, Output, with_margin},
};

/// `bisect` reads it back.
#[derive(Serialize, Deserialize)]
pub struct Results {
    passed: usize,
    failed: usize,
    pub tests: Vec<TestResult>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TestResult {
    file: String,
    ok: bool,
    pub status: Status,
    pub failures: Vec<String>,
    /// The last step of a test that passes, and the one to look at in a test that fails.
    step: Option<u64>,
    seconds: f64,
    recording: Option<String>,
    picture: Option<String>,
    /// The failures as they are printed, and what to do next.
    #[serde(skip)]
    details: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// It expects nothing, and did not crash.
    Played,
    Accepted,
    Failed,
    /// It could not be played.
    #[default]
    Error,
}

pub fn test(
    hosts: &[Host],
    game: Option<&GameCommand>,
    args: &args::Test,
    output: Output,
) -> Result<(), Failure> {
    let (files, began) = (find_tests(&args.paths)?, Instant::now());
    let tests = Vec::from_iter(files.iter().zip(Evidence::for_each(&files, &args.failures)));
    let (suite, is_heard) = (Suite { hosts, game, args }, Listener::current().is_some());
    let run_all = |progress: &Progress| {
        progress.map_parallel(&tests, |(file, evidence), progress| {
            let result = suite.run(file, evidence, progress);
            // If this cannot be printed, nor can the summary, which then says so.
            _ = (!is_heard).then(|| output.print_early(&[result.line()]));
            result
        })
    };
    // A bar would get in the way of the lines. A listener gets only those of the failures.
    let tests = if is_heard { metered("Testing", run_all) } else { run_all(&Progress::default()) };
    if let Some(path) = &args.junit {
        atomic::replace(path, |file| junit::write(file, &tests))?;
    }

    let passed = tests.iter().filter(|it| it.ok).count();
    let results = Results { passed, failed: tests.len() - passed, tests };
    output.print_lines(&results, || results.lines(began.elapsed().as_secs_f64()))?;
    match results.failed {
        0 => Ok(()),
        failed => Err(Failure::Check(format!("{} failed", counted(failed, "test")))),
    }
}

struct Suite<'a> {
    hosts: &'a [Host],
    game: Option<&'a GameCommand>,
    args: &'a args::Test,
}

impl Suite<'_> {
    fn run(&self, file: &Path, evidence: &Evidence, progress: &Progress) -> TestResult {
        let began = Instant::now();
        let (folder, leniency) = (self.game.map(GameCommand::folder), self.args.lenient.leniency());
        let verdict = run_test(file, self.hosts, folder, &leniency, progress);
        evidence.remove();
        let result = match verdict {
            Ok(Verdict::Passed { steps }) => {
                TestResult { status: Status::Passed, step: Some(steps), ..TestResult::default() }
            }
            Ok(Verdict::Played { steps }) => {
                TestResult { status: Status::Played, step: Some(steps), ..TestResult::default() }
            }
            Ok(Verdict::Failed(failed)) => self.handle_failure(*failed, file, evidence, progress),
            Err(cause) => TestResult {
                details: with_margin(&cause),
                failures: vec![cause],
                ..TestResult::default()
            },
        };
        TestResult {
            file: file.display().to_string(),
            ok: matches!(result.status, Status::Passed | Status::Played | Status::Accepted),
            seconds: began.elapsed().as_secs_f64(),
            ..result
        }
    }

    fn handle_failure(
        &self,
        mut failed: FailedTest,
        file: &Path,
        evidence: &Evidence,
        progress: &Progress,
    ) -> TestResult {
        let mut failures = failed.sentences.clone();
        failures.splice(1..1, failed.divergence.iter().flat_map(table));
        let mut details = Vec::from_iter(failures.iter().flat_map(|it| with_margin(it)));
        let mut result = TestResult { step: Some(failed.step), ..TestResult::default() };
        if failed.can_be_accepted() && self.args.accept {
            let saved = failed
                .accepted(progress)
                .and_then(|run| recording::save(&run, file, progress).map_err(|error| error.cause));
            match saved {
                Ok(_) => return TestResult { status: Status::Accepted, details, ..result },
                Err(cause) => details.push(format!("It was not accepted: {cause}")),
            }
        }
        match evidence.save(&mut failed, self.game, progress) {
            Ok(lines) => details.extend(lines),
            Err(error) => details.push(format!("No recording: {error}")),
        }
        if failed.can_be_accepted() && !self.args.accept {
            details.push("If the change is wanted, `test --accept` keeps the new play.".into());
        }
        let if_saved = |path: &Path| path.is_file().then(|| path.display().to_string());
        (result.recording, result.picture) =
            (if_saved(&evidence.recording), if_saved(&evidence.picture));
        TestResult { status: Status::Failed, failures, details, ..result }
    }
}

impl TestResult {
    fn line(&self) -> String {
        let word = match self.status {
            Status::Passed => "ok",
            Status::Played => "played",
            Status::Accepted => "accepted",
            Status::Failed => "FAILED",
            Status::Error => "ERROR",
        };
        let remark = match self.status {
            Status::Played => ": it expects nothing, so only a crash can fail it",
            _ => "",
        };
        format!("{word:8} {} ({:.2} s){remark}", self.file, self.seconds)
    }
}

impl Results {
    fn lines(&self, seconds: f64) -> Vec<String> {
        let mut lines = Vec::new();
        for test in self.tests.iter().filter(|it| !it.details.is_empty()) {
            lines.extend([String::new(), format!("{}:", test.file)]);
            lines.extend(test.details.iter().map(|line| format!("  {line}")));
        }
        let counted = |(status, words)| {
            let count = self.tests.iter().filter(|it| it.status == status).count();
            (count > 0).then(|| format!("{count} {words}"))
        };
        let kinds = [(Status::Accepted, "accepted"), (Status::Played, "with no expectation")];
        let kinds = Vec::from_iter(kinds.into_iter().filter_map(counted)).join(", ");
        let kinds = if kinds.is_empty() { kinds } else { format!(" ({kinds})") };
        let Self { passed, failed, .. } = self;
        lines.extend([
            String::new(),
            format!("{passed} passed{kinds}, {failed} failed, in {seconds:.2} s"),
        ]);
        lines
    }
}
