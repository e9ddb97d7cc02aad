//! The command line, and the one call that gives a game the whole debugger.

mod args;
mod bisect;
mod blame;
mod check;
mod compare;
mod compare_report;
mod completions;
mod conform;
mod evaluate;
mod export;
mod hunt;
mod inspect;
mod interrupt;
mod listener;
mod mcp;
mod meter;
mod open;
mod output;
mod pace;
mod pack;
mod replay;
mod run;
mod shrink;
mod test;
mod timing;
mod why;

use std::{panic::resume_unwind, path::Path, process::ExitCode, thread};

use tickscope_engine::sim::Game;
use tickscope_external::{ExternalGame, GameCommand};
use tickscope_format::{
    files::{atomic, error::FileError},
    panics,
    tree::WORKER_STACK_BYTES,
};
use tickscope_run::{host::Host, recording};

use self::{
    args::{Args, Subcommand},
    open::Scope,
    output::{Failure, Output},
};
use crate::ui::Launch;

/// The window and the command line, for the games that it is given.
///
/// ```no_run
/// # use tickscope::{Debugger, sim::Game};
/// # fn main_of<MyGame: Game>() -> std::process::ExitCode {
/// Debugger::new::<MyGame>().run()
/// # }
/// ```
pub struct Debugger {
    hosts: Vec<Host>,
}

impl Debugger {
    /// A debugger that opens on the game `G`.
    ///
    /// # Panics
    /// If `G` declares more than 64 actions, 1,024 channels or 8 flags, two axes with one number or
    /// name, a name of over 256 bytes, or a step rate of 0.
    pub fn new<G: Game>() -> Self {
        Self { hosts: vec![Host::of::<G>()] }
    }

    /// Adds another game.
    ///
    /// # Panics
    /// As [`new`](Self::new) does.
    #[must_use]
    pub fn with<G: Game>(mut self) -> Self {
        self.hosts.push(Host::of::<G>());
        self
    }

    /// Does what the program's arguments ask. The code is 0 for success, 1 for a check that failed,
    /// and 2 for bad usage or input.
    ///
    /// Unless the program has set a logger, this sets one that follows `RUST_LOG`. On Unix it also
    /// handles `SIGXFSZ`, so that passing `ulimit -f` is a write error and not the end of the process.
    /// Unless the program handles Ctrl+C, this does, to stop a search with what it has, and to
    /// delete the temporary file of a save.
    pub fn run(self) -> ExitCode {
        let args = match Args::of_process() {
            Ok(args) => args,
            Err(usage) => {
                // If the pipe is closed, the error cannot be reported.
                let _ = usage.print();
                return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
            }
        };
        panics::note_places();
        // This fails only if the program already has a logger.
        _ = env_logger::try_init_from_env(env_logger::Env::new().default_filter_or("off"));
        #[cfg(unix)]
        signal_hook::flag::register(
            signal_hook::consts::SIGXFSZ,
            std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
        )
        .expect("a process may handle SIGXFSZ");
        interrupt::handle();
        self.dispatch(args).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }

    fn dispatch(mut self, args: Args) -> Result<(), Failure> {
        if let Some(Subcommand::Mcp(mcp)) = &args.command {
            let games = mcp.games.iter().chain(&args.game).map(|game| args.command_for(game));
            return mcp::serve(self.hosts, games.collect());
        }
        let game = self.game_of(&args)?;
        if let Some((output, mut inputs)) = args.output_and_inputs() {
            inputs.extend(game.as_ref().map(|game| &*game.path));
            tickscope_run::file_version::check_not_input(output, inputs)?;
            check_same_kind(output, args.writes_recording())?;
            atomic::check_writable(output)?;
        }
        if let Some(meant) = args.meant_subcommand() {
            let typed = &args.window.targets[0];
            return Err(FileError::new(
                typed,
                format!("no such file or subcommand; did you mean `{meant}`?"),
            )
            .into());
        }
        let Some(command) = args.command else { return self.open_window(args.window, game) };
        let output = Output { is_json: args.json };
        match (game.clone(), &command) {
            (Some(game), Subcommand::Conform(_)) => return conform::conform(game, output),
            (game, Subcommand::Bisect(args)) => return bisect::bisect(game, args, output),
            (Some(game), _) => {
                let path = game.path.clone();
                self.hosts
                    .push(ExternalGame::open(game).map_err(|it| FileError::new(&path, it))?.host());
            }
            (None, _) => {}
        }
        // A deeply nested state needs more stack than the main thread has on Windows.
        let worker = thread::Builder::new().stack_size(WORKER_STACK_BYTES);
        let running = worker.spawn(move || self.run_subcommand(command, game.as_ref(), output));
        running.expect("a thread can start").join().unwrap_or_else(|bug| resume_unwind(bug))
    }

    /// Only the command line names a game, and a sim's name is never taken for one.
    fn game_of(&self, args: &Args) -> Result<Option<GameCommand>, Failure> {
        let is_sim = |target: &&Path| Host::named(&self.hosts, &target.to_string_lossy()).is_ok();
        let is_conform = matches!(args.command, Some(Subcommand::Conform(_)));
        let takes_no_file = matches!(args.command, Some(Subcommand::Run(_) | Subcommand::Hunt(_)));
        match (args.game_as_target().filter(|it| is_conform || !is_sim(it)), &args.game) {
            (target, Some(_)) if target.is_some() || takes_no_file => Err(Failure::input(
                "--game goes with a recording or a scenario; here, name the game alone",
            )),
            (Some(game), _) => Ok(Some(args.command_for(game))),
            (_, Some(game)) => Ok(Some(args.command_for(game))),
            (None, None) if args.runtime.is_some() => {
                Err(Failure::input("--runtime needs a game to run"))
            }
            (None, None) => Ok(None),
        }
    }

    fn run_subcommand(
        &self,
        command: Subcommand,
        game: Option<&GameCommand>,
        output: Output,
    ) -> Result<(), Failure> {
        let (hosts, scope) = (&self.hosts, Scope::of(&self.hosts));
        match command {
            Subcommand::Sims => inspect::sims(hosts, output),
            Subcommand::Run(args) => run::run(hosts, args, output),
            Subcommand::Show(args) => inspect::show(hosts, &args, output),
            Subcommand::Compare(args) => compare::compare(args, output),
            Subcommand::Export(args) => export::export(hosts, &args, output),
            Subcommand::Find(args) => evaluate::find(scope, &args, output),
            Subcommand::Verify(args) => check::verify(hosts, &args, output),
            Subcommand::Replay(args) => replay::replay(scope, &args, output).map(drop),
            Subcommand::Diff(args) => check::diff(hosts, &args, output),
            Subcommand::Pack(args) => pack::pack(hosts, &args, output),
            Subcommand::Why(args) => why::why(scope, &args, output),
            Subcommand::Blame(args) => blame::blame(scope, &args, output),
            Subcommand::Shrink(args) => shrink::shrink(scope, &args, output),
            Subcommand::Hunt(args) => hunt::hunt(scope, &args, output),
            Subcommand::Pace(args) => pace::pace(hosts, &args, output),
            Subcommand::Test(args) => test::test(hosts, game, &args, output),
            Subcommand::Completions { shell } => completions::completions(shell),
            Subcommand::Bisect(_) | Subcommand::Mcp(_) | Subcommand::Conform(_) => {
                unreachable!("these start their games themselves")
            }
        }
    }

    fn open_window(self, args: args::Window, game: Option<GameCommand>) -> Result<(), Failure> {
        let launch = Launch {
            hosts: self.hosts,
            game,
            log_options: args.log.options(),
            targets: args.targets,
            config: args.config,
            keys: args.keys,
            step: args.step,
            screenshot: args.screenshot,
            window_size: args.size,
            keyframe_bytes: args.keyframe_mib.saturating_mul(1 << 20),
            watch_code: args.watch_code.then_some(args.cargo_arg),
            listen: args.listen,
        };
        launch.run().map_err(Failure::input)
    }
}

/// A slip in `--out` must not replace a recording with text, or a script with a recording.
fn check_same_kind(output: &Path, writes_recording: bool) -> Result<(), FileError> {
    let has_other_name =
        output.extension().is_some_and(|it| !it.eq_ignore_ascii_case(recording::EXTENSION));
    let has_contents = output.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let cause = match (writes_recording, tickscope_format::chunks::is_recording(output)) {
        (false, true) => "this would replace a recording with another kind of file",
        (true, false) if has_other_name && has_contents => {
            "this would replace another kind of file with a recording"
        }
        _ => return Ok(()),
    };
    Err(FileError::new(output, format!("{cause}; choose another file")))
}
