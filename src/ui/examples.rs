//! The scenarios that come with the games, as the menu and the palette list them.

use tickscope_analysis::scenario::Scenario;
use tickscope_run::host::Host;

use super::command::FileCommand;

/// A scenario that comes with a game.
pub struct Example {
    pub name: String,
    pub about: String,
    pub command: FileCommand,
}

impl Example {
    pub fn all(hosts: &[Host]) -> Vec<Self> {
        let texts = hosts.iter().enumerate().flat_map(|(game, host)| {
            host.examples.iter().enumerate().map(move |(example, text)| (game, example, text))
        });
        let list = |(game, example, text): (usize, usize, &&str)| {
            // One that does not parse is listed all the same; opening it says what is wrong.
            let Scenario { name, about, .. } = Scenario::parse(text).unwrap_or_default();
            let name = if name.is_empty() { format!("Example {}", example + 1) } else { name };
            Self { name, about, command: FileCommand::Example { game, example } }
        };
        texts.map(list).collect()
    }
}
