//! Where a game looks for the window, and what it says that it can do.

use serde::Serialize;

use crate::link::address::Address;

/// Where a game looks for the window, and what it lets the window do beside pausing and stepping.
///
/// The game never waits for a window. It connects whenever there is one, and again after it is lost.
#[derive(Clone, Debug)]
#[must_use]
pub struct Link {
    pub(super) address: Address,
    pub(super) loads_states: bool,
    /// As RON.
    pub(super) config: Option<String>,
}

impl Link {
    /// Looks where the variable `TICKSCOPE_LINK` says, and otherwise for a window of this user.
    pub fn new() -> Self {
        Self { address: Address::from_environment(), loads_states: false, config: None }
    }

    /// Looks at `address`, which is written as `TICKSCOPE_LINK` is: `tcp://HOST:PORT/TOKEN` as the
    /// window shows it, a folder that the window was also given, or `off`.
    pub fn to(address: &str) -> Self {
        Self { address: Address::parse(address), loads_states: false, config: None }
    }

    /// Says that the game handles [`Request::Load`](super::Request::Load).
    pub fn loads_states(self) -> Self {
        Self { loads_states: true, ..self }
    }

    /// Says that the game handles [`Request::Config`](super::Request::Config), and which config it starts with.
    pub fn takes_config<T: Serialize + ?Sized>(self, config: &T) -> Self {
        Self { config: Self::config_text(config), ..self }
    }

    pub fn is_off(&self) -> bool {
        self.address == Address::Off
    }

    fn config_text<T: Serialize + ?Sized>(config: &T) -> Option<String> {
        let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
        text.inspect_err(|error| log::warn!("the link has no config: {error}")).ok()
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::new()
    }
}
