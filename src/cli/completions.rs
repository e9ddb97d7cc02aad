//! `completions`: the script that makes Tab work in a shell.

use clap::{Command, CommandFactory, ValueHint};
use clap_complete::Shell;

use super::{
    args::Args,
    output::{Failure, print},
};

pub fn completions(shell: Shell) -> Result<(), Failure> {
    // A game's own debugger has the game's name.
    let program = std::env::current_exe().map_err(Failure::input)?;
    let (name, mut script) = (program.file_stem().unwrap_or_default(), Vec::new());
    clap_complete::generate(
        shell,
        &mut with_file_hints(Args::command()),
        name.to_string_lossy(),
        &mut script,
    );
    print(&Vec::from_iter(String::from_utf8_lossy(&script).lines().map(String::from)))
}

/// Only with this hint does bash end a folder with a slash, so that Tab can go on inside it.
fn with_file_hints(command: Command) -> Command {
    command.mut_subcommands(with_file_hints).mut_args(|arg| match arg.get_value_hint() {
        ValueHint::AnyPath => arg.value_hint(ValueHint::FilePath),
        _ => arg,
    })
}
