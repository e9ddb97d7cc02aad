//! The subcommands, and the arguments of each.

use std::path::PathBuf;

use tickscope_analysis::check::{IgnoredPath, Leniency, Tolerance};
use tickscope_laps::compare::{Align, Origin};

use super::{Log, step_count};
use crate::cli::timing::Timing;

#[derive(Debug, Default, clap::Args)]
pub struct Lenient {
    /// Let this field differ, such as timestamp or 'enemies[*].id'
    #[arg(long, value_name = "PATH")]
    pub ignore: Vec<IgnoredPath>,
    /// Let numbers differ by at most this much
    #[arg(long, value_name = "X")]
    pub tolerance: Option<Tolerance>,
}

impl Lenient {
    pub fn leniency(&self) -> Leniency {
        Leniency { ignored: self.ignore.clone(), tolerance: self.tolerance }
    }
}

#[derive(Debug, clap::Subcommand)]
pub enum Subcommand {
    /// List the sims in this build
    Sims,
    /// Play a sim with its pilot or a scenario, and print where it ends
    Run(Run),
    /// Print the state at a step, or the values of expressions
    Show(Show),
    /// List the steps at which an expression is true
    Find(Find),
    /// Compare two recordings or lap files, corner by corner
    Compare(Compare),
    /// Write a run's channels, and any expressions, as CSV
    Export(Export),
    /// Replay recordings against their hashes, and test the game for determinism
    Verify(Verify),
    /// Play a recording's input under this build, and say where the play differs
    Replay(Replay),
    /// Name the first step at which two runs differ, and that of each field
    Diff(Diff),
    /// Play the same timed input under several frame schedules
    Pace(Pace),
    /// Explain a press by experiment, or name the presses that a condition depends on
    Why(Why),
    /// Name the step that last changed a value, and the line of Python or Lua, or the Bevy system
    Blame(Blame),
    /// Cut a run that fails down to a short scenario that fails in the same way
    Shrink(Shrink),
    /// Search for input that panics the game or makes a condition true
    Hunt(Hunt),
    /// Write a run with every state and scene, so that it opens whole without the game
    Pack(Pack),
    /// Play every scenario and recording under some paths as a test
    Test(Test),
    /// Find the first commit at which a test fails, or a recording plays differently
    Bisect(Bisect),
    /// Let a coding assistant play and question games, over the Model Context Protocol
    Mcp(Mcp),
    /// Test whether a program keeps the protocol of an external game
    Conform(Conform),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, clap::Args)]
pub struct Conform {
    #[arg(value_name = "GAME")]
    pub program: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct Test {
    /// Scenarios, recordings, and folders to search for them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Replace each recording that has changed with the new play
    #[arg(long)]
    pub accept: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    pub junit: Option<PathBuf>,
    /// Where each failure leaves a recording and a picture
    #[arg(long, value_name = "FOLDER", default_value = FAILURES_FOLDER)]
    pub failures: PathBuf,
    #[command(flatten)]
    pub lenient: Lenient,
}

pub const FAILURES_FOLDER: &str = "tickscope-failures";

#[derive(Debug, clap::Args)]
pub struct Bisect {
    /// A scenario or a recording
    pub file: PathBuf,
    /// A commit at which it passes
    #[arg(long, value_name = "REV")]
    pub good: String,
    /// A later commit at which it fails
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    pub bad: String,
    /// A shell command that builds each commit, from the top of the repository
    #[arg(long, value_name = "COMMAND")]
    pub build: Option<String>,
    #[command(flatten)]
    pub lenient: Lenient,
}

#[derive(Debug, clap::Args)]
pub struct Mcp {
    /// The games that it may start, besides the sims of this build
    #[arg(value_name = "GAME")]
    pub games: Vec<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Run {
    /// One of those that `sims` lists, or a game such as game.py
    #[arg(value_name = "SIM|GAME")]
    pub sim: String,
    /// A config instead of the built-in one
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Change one value of the config, such as jump.height=3.5
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
    /// Play this script instead of the pilot, and check its expectations
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,
    /// Stop at exactly this step [default: 3600, or the scenario's length]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub steps: Option<u64>,
    /// A frame rate such as 30, 59.94, 60,noise=0.2ms or 120,stall=95ms/2s, or a frame-time capture [default: one step a frame]
    #[arg(long, value_name = "SCHEDULE", allow_hyphen_values = true)]
    pub frames: Option<String>,
    #[command(flatten)]
    pub timing: Timing,
    /// [default: 0, or the scenario's]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Save the run as a recording
    #[arg(long, value_name = "FILE.tick")]
    pub out: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct Show {
    /// A recording, a scenario or a log, or - for standard input
    pub file: PathBuf,
    /// [default: the last]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub step: Option<u64>,
    /// Print the value of this expression, such as 'hypot(player.velocity)'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub eval: Vec<String>,
    /// Save the scene at exactly that step, and do not print the state
    #[arg(long, value_name = "FILE.png")]
    pub picture: Option<PathBuf>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Find {
    /// A recording, a scenario or a log, or - for standard input
    pub file: PathBuf,
    /// A condition, such as 'player.position.y < 0' or 'event("Hurt")'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: String,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Compare {
    /// The run to measure against
    pub a: PathBuf,
    /// The other run; a positive delta means that it is behind
    pub b: PathBuf,
    /// Give the split at this distance, in metres where the unit is known
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    pub at: Vec<f64>,
    /// What makes a place in B the same as one in A: distance or position [default: position if two
    /// odometers could drift apart; distance with --at or --scale]
    #[arg(long)]
    pub align: Option<Align>,
    /// Where distance and time count from: auto, absolute or start
    #[arg(long, default_value = "auto")]
    pub origin: Origin,
    /// Stretch B to the length of A, for two lines round one course
    #[arg(long)]
    pub scale: bool,
    /// The lap of A to use
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub lap_a: Option<i64>,
    /// The lap of B to use
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub lap_b: Option<i64>,
    /// The column that holds time
    #[arg(long, value_name = "COLUMN")]
    pub time: Option<String>,
    /// The column or channel that holds distance
    #[arg(long, value_name = "COLUMN")]
    pub distance: Option<String>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Export {
    /// A recording, a scenario or a log, or - for standard input
    pub file: PathBuf,
    /// Where to write
    #[arg(long, value_name = "FILE.csv")]
    pub out: PathBuf,
    /// Add a column with the value of this expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub column: Vec<String>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Pack {
    /// A recording, a scenario or a log, or - for standard input
    pub file: PathBuf,
    /// Where to write
    #[arg(long, value_name = "FILE.tick")]
    pub out: PathBuf,
    /// The first step to store the state of [default: 0]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub from: Option<u64>,
    /// The step to end at [default: the last]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub to: Option<u64>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Verify {
    /// Recordings or logs
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub lenient: Lenient,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Replay {
    /// A recording or a scenario
    pub file: PathBuf,
    /// Start with this config instead of the recorded one
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Save the new run as a recording
    #[arg(long, value_name = "FILE.tick")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub lenient: Lenient,
}

#[derive(Debug, clap::Args)]
pub struct Diff {
    /// A recording or a log, or - for standard input
    pub a: PathBuf,
    /// Another of the same game
    pub b: PathBuf,
    #[command(flatten)]
    pub lenient: Lenient,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Pace {
    /// Where the input comes from: a sim's pilot, a recording or a scenario
    #[arg(value_name = "SIM|FILE")]
    pub source: PathBuf,
    /// Frame rates such as 30, 59.94, 60,noise=0.2ms or 120,stall=95ms/2s, and frame-time captures
    #[arg(long, value_name = "SCHEDULE", required = true, num_args = 1.., allow_negative_numbers = true)]
    pub frames: Vec<String>,
    #[command(flatten)]
    pub timing: Timing,
    /// What a step takes to compute; a frame lasts at least as long as the last one's steps took
    #[arg(long, value_name = "MS", default_value = "0", value_parser = step_cost_ns)]
    pub step_cost: u64,
    /// Play each rate for the time of this many steps [default: 3600, or the file's length]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub steps: Option<u64>,
    /// The seed of a sim [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Debug, clap::Args)]
pub struct Why {
    /// A recording or a scenario
    pub file: PathBuf,
    /// The press to explain, by the step that took it, such as Jump@43
    #[arg(long, value_name = "ACTION@STEP", required_unless_present_any = ["want", "avoid"])]
    pub press: Option<String>,
    /// What the press should make true. Without --press, the condition to explain
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub want: Option<String>,
    /// What should not have happened. With --press, only that press is changed
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with = "want")]
    pub avoid: Option<String>,
    /// The step at which to explain the condition [default: the first at which it is true]
    #[arg(long, value_name = "N", conflicts_with = "press", value_parser = step_count)]
    pub step: Option<u64>,
}

#[derive(Debug, clap::Args)]
pub struct Blame {
    /// A recording, a scenario or a log, or - for standard input
    pub file: PathBuf,
    /// A value of the state, such as player.rect.x
    pub path: String,
    /// Look back from this step [default: the last]
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub step: Option<u64>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Debug, clap::Args)]
pub struct Shrink {
    /// A recording or a scenario
    pub file: PathBuf,
    /// The condition that must still come true [default: a panic, or a number that is not finite]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// Where to write the scenario
    #[arg(long, value_name = "FILE.ron")]
    pub out: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct Hunt {
    /// One of those that `sims` lists, or a game such as game.py
    #[arg(value_name = "SIM|GAME")]
    pub sim: String,
    /// The condition to make true [default: a panic, or a number that is not finite]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// A number to raise on the way, such as player.x or -player.y
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub toward: Option<String>,
    /// Go on from this recording or scenario, with its seed and config
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// The step of that file to go on from [default: its last]
    #[arg(long, value_name = "N", requires = "from", value_parser = step_count)]
    pub step: Option<u64>,
    /// Use the whole budget, and save each distinct failure: FILE.ron, FILE-2.ron and so on
    #[arg(long)]
    pub all: bool,
    /// Give up after simulating this many steps [default: 1000000, or 100000 for a GAME]
    #[arg(long, value_name = "STEPS", value_parser = step_count)]
    pub budget: Option<u64>,
    /// The seed of the search, and without --from also of the game
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Where to write the scenario, if one is found
    #[arg(long, value_name = "FILE.ron")]
    pub out: PathBuf,
    /// Where to write the input that came furthest, whether or not anything is found
    #[arg(long, value_name = "FILE.ron")]
    pub furthest: Option<PathBuf>,
}

fn step_cost_ns(text: &str) -> Result<u64, &'static str> {
    let ms = text.trim_end_matches("ms").parse().ok().filter(|ms| (0.0..=1000.0).contains(ms));
    ms.map(|ms: f64| (ms * 1e6).round() as u64).ok_or("expected milliseconds from 0 to 1000")
}
