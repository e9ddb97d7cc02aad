//! What a game implements to be hosted in the debugger: [`Game`], and the types that it names.

mod channel;
#[cfg(feature = "files")]
pub(crate) mod config;
mod game;
pub(crate) mod scene;
#[cfg(feature = "files")]
pub(crate) mod tree;

pub use channel::{Channel, Flag, Role};
pub use game::{Game, Rejection};
pub use scene::{Paint, Scene, blend};

/// Makes a property test try the same cases on every run, and write no files.
#[cfg(all(test, feature = "files"))]
pub(crate) fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
