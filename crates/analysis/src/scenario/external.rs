//! What a scenario says of an external game, so that a test depends on nothing of the player's.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use tickscope_format::game::{ExternalInfo, GameInfo, Save, Saves};
use tickscope_run::host::{Host, host_for};

use super::Scenario;

/// Line ends are among them, so that they stay as they are however the scenario is saved.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExternalSetup {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<String>,
    /// Each file's contents by its name, percent-encoded.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    saves: BTreeMap<String, String>,
}

impl ExternalSetup {
    pub fn of(game: &GameInfo) -> Option<Self> {
        let ExternalInfo { arguments, ignored, saves, .. } = game.external.as_ref()?;
        let encode = |save: Save| (save.name, percent_encode(&save.contents, ESCAPED).collect());
        Some(Self {
            arguments: arguments.clone(),
            ignored: ignored.iter().map(ToString::to_string).collect(),
            saves: saves.list().into_iter().map(encode).collect(),
        })
    }

    fn apply(&self, external: &mut ExternalInfo) -> Result<(), String> {
        let parse = |text: &String| text.parse().map_err(|why| format!("ignored: {text}: {why}"));
        external.ignored = self.ignored.iter().map(parse).collect::<Result<_, _>>()?;
        external.arguments.clone_from(&self.arguments);
        self.saves.iter().try_for_each(|(name, text)| {
            let contents = percent_decode_str(text).collect();
            external.saves.add(Save { name: name.clone(), contents })
        })
    }
}

impl Scenario {
    /// `host`, for a new run that starts as this scenario says.
    pub fn prepare(&self, host: &Host) -> Result<Host, String> {
        let mut info = GameInfo::clone(&host.info);
        let Some(external) = &mut info.external else {
            return self.external.as_ref().map_or(Ok(host.clone()), |_| Err(NEEDS_GAME.into()));
        };
        external.saves = Saves::default();
        self.external.iter().try_for_each(|setup| setup.apply(external))?;
        host_for(std::slice::from_ref(host), &info.into())
    }

    /// The one of `hosts` that it is for.
    pub fn host_among<'a>(&self, hosts: &'a [Host]) -> Result<&'a Host, String> {
        let external = hosts.iter().find(|host| host.info.is_external());
        match self.external {
            Some(_) => external.ok_or_else(|| NEEDS_GAME.into()),
            None => Host::chosen(hosts, self.sim.as_deref()),
        }
    }
}

const NEEDS_GAME: &str = "this scenario needs its game: name it with --game";
