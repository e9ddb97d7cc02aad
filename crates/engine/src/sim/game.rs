//! The one trait that a game implements.

use serde::{Serialize, de::DeserializeOwned};

use super::{Axis, Channel, Flag, Scene};
use crate::{ActionSet, STEPS_PER_SECOND, TickSim};

/// A game that the debugger can host. Only the two types, the name and [`start`](Self::start) are
/// required.
///
/// The state tree, hashes and timer lanes all come from `Serialize`, so nothing needs logging. Keep
/// the config in a `#[serde(skip)]` field: then two configs differ first where the play does.
///
/// The [crate's first page](crate) has a whole game.
pub trait Game:
    TickSim<Event: Clone + Serialize + Send + Sync + 'static>
    + Clone
    + Serialize
    + Send
    + Sync
    + 'static
{
    /// What a player can do.
    type Action: ActionSet;
    /// The numbers that a person tunes. `()` if there are none.
    type Config: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Its name on the command line and in recordings.
    const NAME: &'static str;
    /// The built-in config, as RON text.
    const CONFIG: &'static str = "()";
    /// Its step rate, above 0. Pass it to [`steps_from_ms_at`](crate::steps_from_ms_at).
    const STEPS_PER_SECOND: u32 = STEPS_PER_SECOND;
    /// Key names, such as `"Space"`, `"Left"`, `"A"` or `"MouseLeft"`, and the action of each.
    const KEYS: &'static [(&'static str, Self::Action)] = &[];
    /// Its analog inputs, each with a number and a name of its own.
    const AXES: &'static [Axis] = &[];
    /// Keys for axes and for more seats, beside those of [`KEYS`](Self::KEYS), as RON text with one
    /// map a seat: `(key_map: [{"Steer": ["D"], "-Steer": ["A"]}, {"Jump": ["Up"]}])`.
    const KEY_MAP: &'static str = "";
    /// Scenarios for the Examples menu, as RON text. A bare start opens the first.
    const EXAMPLES: &'static [&'static str] = &[];

    /// Set this if the game can be rebuilt from its serialized state. Then its values can be edited
    /// in the window, a recording can start from a loaded save, and new code can continue an old
    /// run. With the config in a skipped field, that is:
    ///
    /// ```text
    /// const RESTORE: Option<Restore<Self>> =
    ///     Some(Restore::new(|saved, config| Self { config: config.clone(), ..saved }));
    /// ```
    const RESTORE: Option<Restore<Self>> = None;

    /// Builds step 0. All randomness must come from `seed`.
    fn start(config: &Self::Config, seed: u64) -> Self;

    /// Refuses a config that parses but is not valid. A refused config is never passed to another
    /// method.
    fn check(_config: &Self::Config) -> Result<(), Rejection> {
        Ok(())
    }

    /// Applies a new config between two steps and returns true. If it returns false, the run is
    /// replayed from the start instead.
    fn reconfigure(&mut self, _config: &Self::Config) -> bool {
        false
    }

    /// What the debugger shows as the state, if the serialized one is hard to read, as a physics
    /// engine's is. Paths, timers and stored states then come from this, and the hash still covers
    /// the whole state. A game that sets [`RESTORE`](Self::RESTORE) is always shown whole, because
    /// it is rebuilt from what is shown.
    fn view(&self) -> Option<impl Serialize> {
        None::<()>
    }

    /// The numbers to trace at every step.
    fn channels() -> Vec<Channel<Self>> {
        Vec::new()
    }

    /// The conditions to trace at every step, at most 8.
    fn flags() -> Vec<Flag<Self>> {
        Vec::new()
    }

    /// The actions that a good player would hold now, or `None` if the game has no pilot. It is
    /// asked once a frame, which may be less often than once a step.
    fn pilot(&self) -> Option<Vec<Self::Action>> {
        None
    }

    /// Draws the moment `alpha` of the way from `previous` to `self`.
    fn draw(&self, _previous: &Self, _alpha: f32, _scene: &mut Scene) {}
}

/// Why a game refuses a config.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let rejection = tickscope::sim::Rejection::new("jump.height", "must be above 0");
/// assert_eq!(rejection.to_string(), "jump.height: must be above 0");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {cause}")]
pub struct Rejection {
    #[doc(hidden)]
    pub field: String,
    #[doc(hidden)]
    pub cause: String,
}

impl Rejection {
    /// `field` is a path such as `jump.height`. The debugger uses it to find the line in the
    /// config.
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into() }
    }
}

/// Says that a game can be rebuilt from its serialized state. See [`Game::RESTORE`].
pub struct Restore<G: Game> {
    /// The deserializer's type is erased, since the engine knows nothing of state trees.
    #[doc(hidden)]
    pub read: fn(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<G>,
    #[doc(hidden)]
    pub finish: fn(G, &G::Config) -> G,
}

impl<G: Game + DeserializeOwned> Restore<G> {
    /// `finish` is given the deserialized state, and fills in what `#[serde(skip)]` left out: usually
    /// only the config.
    pub const fn new(finish: fn(G, &G::Config) -> G) -> Self {
        Self { read: |source| erased_serde::deserialize(source), finish }
    }
}
