//! Checks the properties that each parser must have on any input. The fuzzer in `fuzz/` and the seeded tests
//! here call the same checks, which panic on a fault.

mod fields;
mod link;
mod runs;
mod tables;
#[cfg(test)]
mod tests;
mod worker;

use tickscope_engine::sim::Game;
use tickscope_run::host::Host;

/// One parser, with the game that plays its scenarios and its seed recordings.
pub struct Parser {
    kind: Kind,
    host: Host,
}

#[derive(Clone, Copy)]
enum Kind {
    Recording,
    Log,
    Link,
    Worker,
    Table,
    Scenario,
    Set,
    Expression,
}

impl Parser {
    /// `name` is `recording`, `log`, `link`, `worker`, `table`, `scenario`, `set` or `expression`.
    pub fn named<G: Game>(name: &str) -> Option<Self> {
        Self::on(Host::of::<G>(), name)
    }

    fn on(host: Host, name: &str) -> Option<Self> {
        let kind = match name {
            "recording" => Kind::Recording,
            "log" => Kind::Log,
            "link" => Kind::Link,
            "worker" => Kind::Worker,
            "table" => Kind::Table,
            "scenario" => Kind::Scenario,
            "set" => Kind::Set,
            "expression" => Kind::Expression,
            _ => return None,
        };
        Some(Self { kind, host })
    }

    /// Inputs that it accepts, to be mutated.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let texts = match self.kind {
            Kind::Recording => return runs::recording_seeds(&self.host),
            Kind::Link => return link::seeds(),
            Kind::Worker => worker::seeds(),
            Kind::Log => runs::log_seeds(),
            Kind::Scenario => runs::scenario_seeds(&self.host),
            Kind::Table => tables::seeds(),
            Kind::Set => fields::set_seeds(),
            Kind::Expression => fields::expression_seeds(),
        };
        texts.into_iter().map(String::into_bytes).collect()
    }

    /// Returns whether `input` was accepted.
    pub fn check(&self, input: &[u8]) -> bool {
        let text = || str::from_utf8(input).ok();
        let accepted = match self.kind {
            Kind::Recording => runs::check_recording(input),
            Kind::Log => runs::check_log(input),
            Kind::Link => link::check(input),
            Kind::Worker => worker::check(input),
            Kind::Table => tables::check(input),
            Kind::Scenario => text().and_then(|text| runs::check_scenario(&self.host, text)),
            Kind::Set => text().and_then(fields::check_set),
            Kind::Expression => text().and_then(fields::check_expression),
        };
        accepted.is_some()
    }
}
