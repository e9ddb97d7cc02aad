//! Which laps are compared until a person names some.

use std::sync::Arc;

use tickscope_engine::sim::Role;
use tickscope_format::exec::Exec;
use tickscope_laps::compare::{CompareError, LapKind, Options, Origin, Side, parting_step};
use tickscope_run::branch::Branch;

use super::runs::ComparedRun;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LapChoice {
    /// The best lap of each run whose lap the options do not name, if both have one.
    #[default]
    Best,
    /// The laps in the options.
    AsChosen,
    /// The two best laps of A.
    TwoBest,
    /// The same, but a file with one whole lap is shown alone.
    TwoBestOrAlone,
}

impl LapChoice {
    /// Puts its laps into `options`. Returns whether A's lap is shown alone.
    pub(super) fn apply(
        self,
        runs: &[Arc<ComparedRun>; 2],
        options: &mut Options,
    ) -> Result<bool, CompareError> {
        match self {
            Self::AsChosen => Ok(false),
            Self::Best => {
                if let Some([a, b]) = best_laps(runs, options) {
                    (options.lap_a, options.lap_b) = (Some(a), Some(b));
                }
                Ok(false)
            }
            Self::TwoBest | Self::TwoBestOrAlone => {
                let a = runs[0].telemetry();
                let laps = Side::new(a, None, options)?.laps;
                let whole = laps.laps.iter().filter(|lap| lap.kind == LapKind::Complete).count();
                let is_alone = self == Self::TwoBestOrAlone && whole < 2;
                [options.lap_a, options.lap_b] = match laps.two_best() {
                    _ if is_alone => [laps.best; 2],
                    Some(best) => best.map(Some),
                    None => return Err(CompareError::OneLap { run: a.name.clone() }),
                };
                // An odometer's reading says nothing about a lap that is shown alone.
                if is_alone && options.origin == Origin::Auto {
                    options.origin = Origin::Start;
                }
                Ok(is_alone)
            }
        }
    }
}

/// Laps that two branches share are left out, since they would hide what was changed.
fn best_laps(runs: &[Arc<ComparedRun>; 2], options: &Options) -> Option<[i64; 2]> {
    let parting = match runs.each_ref().map(|run| run.as_recorded()) {
        // A lap file is on its best lap anyway.
        [None, None] => return None,
        [Some(a), Some(b)] => parting_step(a.run.branch(), b.run.branch()),
        _ => 0,
    };
    let best = |run: &ComparedRun| {
        let telemetry = run.telemetry();
        if telemetry.is_recording() && telemetry.laps.len() < 2 {
            return None;
        }
        let own = Vec::from_iter(telemetry.laps.iter().filter(|lap| lap.rows.end > parting));
        let table = Side::new(telemetry, None, options).ok()?.laps;
        let mut numbers = table.fastest_first().into_iter().map(|lap| lap.number);
        numbers.find(|&number| own.iter().any(|lap| lap.number == number))
    };
    Some([options.lap_a.or_else(|| best(&runs[0]))?, options.lap_b.or_else(|| best(&runs[1]))?])
}

/// Whether its count of laps has risen twice. This reads only two steps.
pub fn has_two_laps(branch: &Branch) -> bool {
    let Some(laps) = branch.info.channel_with(Role::Lap) else { return false };
    let [first, last] = [Exec::START, branch.lanes.tip()].map(|exec| {
        (exec.index() < branch.results.len()).then(|| branch.results.channel(exec, laps))
    });
    first.zip(last).is_some_and(|(first, last)| last - first >= 2.0)
}
