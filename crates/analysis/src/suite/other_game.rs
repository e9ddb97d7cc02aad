//! Tells a test of another game from one of the external game that the person chose.

use std::path::Path;

use tickscope_format::game::GameInfo;
use tickscope_run::host::Host;

use crate::scenario::Scenario;

pub struct ChosenGame<'a> {
    host: &'a Host,
    /// The test is in the game's folder.
    holds_test: bool,
    /// So each clone of its repository may give it another name.
    is_named_after_folder: bool,
}

impl<'a> ChosenGame<'a> {
    pub fn among(hosts: &'a [Host], folder: Option<&Path>, test: &Path) -> Option<Self> {
        let host = hosts.iter().find(|host| host.info.is_external())?;
        // The parent of a bare file name is empty.
        let folder = Path::new(".").join(folder?).canonicalize().unwrap_or_default();
        Some(Self {
            host,
            holds_test: test.canonicalize().is_ok_and(|test| test.starts_with(&folder)),
            is_named_after_folder: folder.file_name().is_some_and(|it| *it == *host.info.name),
        })
    }

    pub fn for_scenario(&self, scenario: &Scenario) -> Result<&'a Host, String> {
        let may_be_renamed = self.holds_test && self.is_named_after_folder;
        match scenario.sim.as_ref().filter(|sim| !may_be_renamed && !self.is_called(sim)) {
            Some(sim) => Err(format!(
                "this scenario is for {sim}, not {}. If the game was renamed, change its `sim`",
                self.host.info.name
            )),
            None => Ok(self.host),
        }
    }

    /// What to say of a recording that does not play the same, if it is of another game. Its name
    /// cannot be edited, so in the game's folder any will do.
    pub fn refusal_of(&self, recorded: &GameInfo) -> Option<String> {
        (recorded.is_external() && !self.holds_test && !self.is_called(&recorded.name))
            .then(|| format!("this recording is of {}, not {}", recorded.name, self.host.info.name))
    }

    /// A window's title may hold a version, which changes.
    fn is_called(&self, name: &str) -> bool {
        let is_version = |word: &str| word.contains('.') && word.contains(char::is_numeric);
        let [own, other] = [&*self.host.info.name, name].map(|name| {
            let words = name.split_whitespace().enumerate();
            let kept = words.filter(|&(place, word)| place == 0 || !is_version(word));
            Vec::from_iter(kept.map(|(_, word)| word.to_lowercase()))
        });
        own == other
    }
}
