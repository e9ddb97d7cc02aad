//! Scenarios: short RON scripts of presses, frames and expectations. `docs/reference/scenarios.md`
//! is their manual.

mod expectation;
mod external;
mod from_run;
mod from_shrunk;
mod input_items;
mod pending_input;
mod play;
mod script;
mod size;
#[cfg(test)]
mod tests;

pub use expectation::Expectation;
pub use external::ExternalSetup;
pub use from_run::{TestConfig, write_expecting, write_scenario};
pub use from_shrunk::{play_text, write_script, write_shrunk};
pub use play::Overrides;
pub use play::ScenarioOutcome;
pub use script::{Line, Scenario};
