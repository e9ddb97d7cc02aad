//! The arguments. Scripts rely on these names, so none is ever removed.

mod subcommands;

use std::{
    net::SocketAddr,
    num::ParseIntError,
    path::{Path, PathBuf},
};

use clap::{CommandFactory, Parser};
use tickscope_external::{GameCommand, link::parse_listen_address};
use tickscope_format::spelling::nearest_name;
use tickscope_run::{
    keyframes::DEFAULT_BUDGET_BYTES,
    logs::{LogOptions, Repeats},
    schedule::Schedule,
};

pub use self::subcommands::*;

/// A time-travel debugger for games that run in fixed steps.
///
/// With no subcommand it opens the window. The subcommands need no display.
#[derive(Debug, Parser)]
#[command(version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Subcommand>,
    #[command(flatten)]
    pub window: Window,
    /// Print one JSON object instead of text
    #[arg(long, global = true, help_heading = None::<&str>)]
    pub json: bool,
    /// The script or program that a recording or a scenario is of
    #[arg(long, global = true, value_name = "GAME", help_heading = EXTERNAL)]
    pub game: Option<PathBuf>,
    /// The interpreter or engine [default: the game's virtual environment, or what is on the path]
    #[arg(long, global = true, value_name = "PROGRAM", help_heading = EXTERNAL)]
    pub runtime: Option<PathBuf>,
    #[arg(skip)]
    pub game_arguments: Vec<String>,
}

const EXTERNAL: &str = "A game in its own process (arguments after -- go to it)";

impl Args {
    /// What follows `--` is the game's, if there is one. Otherwise it is only not a flag.
    pub fn of_process() -> Result<Self, clap::Error> {
        let all = Vec::from_iter(std::env::args_os());
        let for_game = all.iter().position(|it| it == "--").and_then(|end| {
            let game_arguments =
                all[end + 1..].iter().map(|it| it.to_string_lossy().into()).collect();
            let args = Self { game_arguments, ..Self::try_parse_from(&all[..end]).ok()? };
            (args.game.is_some() || args.game_as_target().is_some()).then_some(args)
        });
        for_game.map_or_else(|| Self::try_parse_from(all), Ok)
    }

    /// The game that stands where a sim may.
    pub fn game_as_target(&self) -> Option<&Path> {
        let target: &Path = match (&self.command, &self.window.targets[..]) {
            (Some(Subcommand::Conform(Conform { program })), _) => return Some(program),
            (Some(Subcommand::Mcp(Mcp { games })), _) => return games.first().map(|it| &**it),
            (Some(Subcommand::Run(Run { sim, .. }) | Subcommand::Hunt(Hunt { sim, .. })), _) => {
                sim.as_ref()
            }
            (Some(Subcommand::Pace(Pace { source: target, .. })), _) | (None, [target]) => target,
            _ => return None,
        };
        GameCommand::is_game(target).then_some(target)
    }

    pub fn command_for(&self, game: &Path) -> GameCommand {
        let (runtime, arguments) = (self.runtime.clone(), self.game_arguments.clone());
        GameCommand { path: game.into(), runtime, arguments }
    }

    pub fn writes_recording(&self) -> bool {
        matches!(
            self.command,
            Some(Subcommand::Run(_) | Subcommand::Replay(_) | Subcommand::Pack(_))
        )
    }

    /// The subcommand that a first argument, which is no file, was probably meant to be.
    pub fn meant_subcommand(&self) -> Option<String> {
        let [first, _] = &self.window.targets[..] else { return None };
        let (typed, command) = (
            first.to_str().filter(|_| !first.exists() && first.extension().is_none())?,
            Self::command(),
        );
        nearest_name(typed, command.get_subcommands().map(|it| it.get_name())).map(String::from)
    }

    /// The file that the command writes, if any, and the files that it reads.
    pub fn output_and_inputs(&self) -> Option<(&Path, Vec<&Path>)> {
        match &self.command {
            None => {
                let Window { targets, config, keys, screenshot, .. } = &self.window;
                let inputs = targets.iter().chain(config).chain(keys).map(PathBuf::as_path);
                Some((screenshot.as_ref()?, inputs.collect()))
            }
            Some(Subcommand::Run(Run { out, config, scenario, frames, .. })) => {
                let capture = frames.iter().filter(|text| text.parse::<Schedule>().is_err());
                let inputs = config.iter().chain(scenario).map(PathBuf::as_path);
                Some((out.as_ref()?, inputs.chain(capture.map(Path::new)).collect()))
            }
            Some(Subcommand::Show(Show { file, picture, .. })) => {
                Some((picture.as_ref()?, vec![file]))
            }
            Some(Subcommand::Export(Export { file, out, .. })) => Some((out, vec![file])),
            Some(Subcommand::Replay(Replay { file, config, out, .. })) => Some((
                out.as_ref()?,
                [file].into_iter().chain(config).map(PathBuf::as_path).collect(),
            )),
            Some(Subcommand::Pack(Pack { file, out, .. })) => Some((out, vec![file])),
            Some(Subcommand::Shrink(Shrink { file, out, .. })) => Some((out, vec![file])),
            Some(Subcommand::Hunt(Hunt { out, from, .. })) => {
                Some((out, Vec::from_iter(from.as_deref())))
            }
            Some(Subcommand::Test(Test { junit, paths, .. })) => {
                Some((junit.as_ref()?, paths.iter().map(PathBuf::as_path).collect()))
            }
            // No wildcard, so that a new subcommand must say what it writes.
            Some(
                Subcommand::Sims
                | Subcommand::Find(_)
                | Subcommand::Compare(_)
                | Subcommand::Verify(_)
                | Subcommand::Diff(_)
                | Subcommand::Why(_)
                | Subcommand::Blame(_)
                | Subcommand::Pace(_)
                | Subcommand::Bisect(_)
                | Subcommand::Mcp(_)
                | Subcommand::Conform(_)
                | Subcommand::Completions { .. },
            ) => None,
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct Window {
    /// A sim, or a game such as game.py, to start; a recording, scenario or lap file to open; two files to compare; or - for a log on standard input
    #[arg(value_name = "SIM|GAME|FILE", num_args = 0..=2)]
    pub targets: Vec<PathBuf>,
    /// Take the config from this file, and again whenever it is saved
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Take the game's keys from this file, and again whenever it is saved
    #[arg(long, value_name = "FILE")]
    pub keys: Option<PathBuf>,
    /// Open a recording or a scenario at this step
    #[arg(long, value_name = "N", value_parser = step_count)]
    pub step: Option<u64>,
    /// Save a picture of the window and exit
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// The size of the window, in points [default: as it last was, or 1440x860]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[f32; 2]>,
    /// Memory for saved states; less makes seeking slower
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_BUDGET_BYTES >> 20)]
    pub keyframe_mib: usize,
    /// Build the game whenever a source file is saved, and replay the run under the new code
    #[arg(long, conflicts_with = "screenshot")]
    pub watch_code: bool,
    /// Pass this to `cargo build`, such as --features=gamepad
    #[arg(long, value_name = "ARG", requires = "watch_code", allow_hyphen_values = true)]
    pub cargo_arg: Vec<String>,
    /// Also let games link over TCP, with a token: a port, an IP address, or both [default: 127.0.0.1:7467]
    #[arg(
        long,
        value_name = "ADDRESS",
        num_args = 0..=1,
        default_missing_value = "",
        value_parser = parse_listen_address,
        conflicts_with_all = ["screenshot", "watch_code"]
    )]
    pub listen: Option<SocketAddr>,
    #[command(flatten)]
    pub log: Log,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading a log")]
pub struct Log {
    /// What a step number means that is no higher than the one before: rollback, or steps to keep every line
    #[arg(long, value_name = "MEANING")]
    repeats: Option<Repeats>,
    /// Gather the lines of one step number into a step, keyed by this field
    #[arg(long, value_name = "KEY")]
    entity: Option<String>,
    /// The field that numbers the steps, if it is not step, tick or frame
    #[arg(long, value_name = "KEY")]
    step_field: Option<String>,
    /// The array that holds the steps of a JSON document, such as game.moves
    #[arg(long, value_name = "PATH")]
    step_array: Option<String>,
}

impl Log {
    pub fn options(&self) -> LogOptions {
        let Self { repeats, entity, step_field, step_array } = self.clone();
        LogOptions { repeats, entity, step_field, step_array }
    }
}

/// Also takes a number as Tickscope prints it: `1,000`.
fn step_count(text: &str) -> Result<u64, ParseIntError> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    if is_grouped { text.replace(',', "").parse() } else { text.parse() }
}

fn size(text: &str) -> Result<[f32; 2], String> {
    let side = |text: &str| {
        text.parse::<u16>().ok().filter(|side| (400..=8192).contains(side)).map(f32::from)
    };
    let sides =
        text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height from 400 to 8192, such as 1280x720".into())
}
