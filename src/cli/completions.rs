//! `completions`: the script that makes Tab work in a shell.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{
    args::Args,
    output::{Failure, print},
};

pub fn completions(shell: Shell) -> Result<(), Failure> {
    // A game's own debugger has the game's name.
    let program = std::env::current_exe().map_err(Failure::input)?;
    let (name, mut script) = (program.file_stem().unwrap_or_default(), Vec::new());
    clap_complete::generate(shell, &mut Args::command(), name.to_string_lossy(), &mut script);
    print(&Vec::from_iter(String::from_utf8_lossy(&script).lines().map(String::from)))
}
