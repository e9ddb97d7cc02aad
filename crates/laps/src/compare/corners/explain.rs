//! A corner in a sentence or two. They say only what the channels and presses show.

use super::{
    driving::{Driving, SPEED_DECIMALS},
    find::Bend,
};
use crate::compare::{
    comparison::Comparison, main_channels::MainChannel, presses::Press, sectors::Sector, wording,
};

/// Sentences give time to a hundredth of a second.
const TIE_S: f64 = 0.005;
/// Distances must differ by at least as far as a run travels in this time, and in one sample.
const MIN_DIFFERENCE_S: f64 = 0.05;
/// Speeds must differ by at least this fraction.
const MIN_SPEED_DIFFERENCE: f64 = 0.01;
/// The outer parts of a corner, as a fraction of its length, are its entry and its exit.
const EDGE: f64 = 0.1;
const MAX_PRESSES: usize = 3;
/// A gain and a loss in linked corners must both be this large to get a sentence on their sum.
const MIXED_S: f64 = 0.05;

/// Whether one run gains in one of these corners and loses in another.
pub fn is_mixed(changes_s: impl Iterator<Item = f64> + Clone) -> bool {
    [1.0, -1.0].iter().all(|sign| changes_s.clone().any(|it| sign * it >= MIXED_S))
}

/// The sum over linked corners, if they are mixed. Else empty.
pub fn linked_sentence(changes_s: impl Iterator<Item = f64> + Clone, name: &str) -> String {
    if is_mixed(changes_s.clone()) {
        format!(" Over {name} together, {}", result(changes_s.sum()))
    } else {
        String::new()
    }
}

/// A sentence on `other_s`, the corner's time with the offset treated the other way, if its sign differs.
pub fn reversal_sentence(change_s: f64, other_s: f64, is_removed: bool) -> Option<String> {
    let is_reversed = change_s * other_s < 0.0 && change_s.abs().min(other_s.abs()) >= TIE_S;
    let with = if is_removed { "With" } else { "Without" };
    is_reversed.then(|| format!(" {with} the GPS offset, {}", result(other_s)))
}

fn result(change_s: f64) -> String {
    match change_s {
        _ if change_s >= TIE_S => format!("B loses {change_s:.2} s."),
        _ if change_s <= -TIE_S => format!("B gains {:.2} s.", -change_s),
        _ => "A and B take the same time.".to_owned(),
    }
}

pub struct Explainer<'a> {
    comparison: &'a Comparison,
    /// The smallest difference in distance that is worth a word.
    resolution: f64,
    decimals: usize,
    /// Each action's presses, in order of distance.
    presses: Vec<(String, Vec<Press>)>,
}

impl<'a> Explainer<'a> {
    pub fn new(comparison: &'a Comparison, decimals: usize) -> Self {
        let sample_s = [&comparison.a, &comparison.b]
            .map(|side| side.travel.duration_s() / side.travel.rows().len() as f64);
        let resolution_s = sample_s.into_iter().fold(MIN_DIFFERENCE_S, f64::max);
        // A pedal's reading is in the table. A later tap of its key would seem to contradict that.
        let has_reading = |action: &str| match MainChannel::named(action) {
            Some(MainChannel::Brake) => comparison
                .main_channel(MainChannel::Brake)
                .or(comparison.main_channel(MainChannel::Speed))
                .is_some(),
            Some(MainChannel::Throttle) => comparison.main_channel(MainChannel::Throttle).is_some(),
            _ => false,
        };
        let presses = (comparison.holds().into_iter())
            .filter(|holds| !has_reading(&holds.action))
            .map(|holds| (holds.action.clone(), comparison.presses(&holds)))
            .collect();
        Self {
            comparison,
            resolution: resolution_s * comparison.a.travel.typical_speed(),
            decimals,
            presses,
        }
    }

    /// Such as "B loses 0.43 s. It brakes 12 m earlier and is 8 km/h slower at the apex."
    pub fn explain(&self, sector: &Sector, bend: Bend, [a, b]: [Driving; 2]) -> String {
        let mut text = result(sector.change_s());
        let subject = if sector.change_s().abs() >= TIE_S { "It" } else { "B" };
        let has_brake = self.comparison.main_channel(MainChannel::Brake).is_some();
        // Deceleration is noisier than a pedal, so it must differ by more.
        let (brakes, noise) = if has_brake { ("brakes", 1.0) } else { ("starts to slow", 3.0) };
        // Where a run brakes twice for one corner, the two points may not be about the same use.
        let is_same_use = a.braking < b.released && b.braking < a.released;
        let braking = self.shift(a.braking, b.braking, noise).filter(|_| is_same_use);
        let reasons: Vec<String> = [
            braking.map(|shift| format!("{brakes} {shift}")),
            self.speed_difference(bend, a.slowest.zip(b.slowest)),
            self.shift(a.throttle, b.throttle, 1.0)
                .map(|it| format!("is back on the throttle {it}")),
        ]
        .into_iter()
        .flatten()
        .collect();
        match &reasons[..] {
            [] => {}
            [only] => text += &format!(" {subject} {only}."),
            [others @ .., last] => text += &format!(" {subject} {} and {last}.", others.join(", ")),
        }
        for sentence in self.press_differences(sector) {
            text += &format!(" {sentence}.");
        }
        text
    }

    fn shift(&self, a: Option<f64>, b: Option<f64>, noise: f64) -> Option<String> {
        ((b? - a?).abs() >= noise * self.resolution).then_some(())?;
        let amount = gap([a?, b?], self.decimals, self.comparison.unit())?;
        Some(format!("{amount} {}", if b > a { "later" } else { "earlier" }))
    }

    fn speed_difference(
        &self,
        bend: Bend,
        slowest: Option<((f64, f64), (f64, f64))>,
    ) -> Option<String> {
        let ((a_at, a), (b_at, b)) = slowest?;
        ((b - a).abs() > MIN_SPEED_DIFFERENCE * a.abs()).then_some(())?;
        let part = |at: f64| match (at - bend.entry) / (bend.exit - bend.entry) {
            ..EDGE => "on entry",
            fraction if fraction > 1.0 - EDGE => "on exit",
            _ => "at the apex",
        };
        let place = if part(a_at) == part(b_at) { part(a_at) } else { "at its slowest point" };
        let amount = gap([a, b], SPEED_DECIMALS, self.comparison.speed_unit())?;
        Some(format!("is {amount} {} {place}", if b > a { "faster" } else { "slower" }))
    }

    /// For each action, the press in the sector that differs most. The largest come first.
    fn press_differences(&self, sector: &Sector) -> Vec<String> {
        let size = |press: &Press| match press {
            Press::Both { a, b } => (b - a).abs(),
            // A press that only one run made counts as the smallest difference worth a word.
            Press::Only(..) => self.resolution,
        };
        let mut largest: Vec<(&str, &Press)> = (self.presses.iter())
            .filter_map(|(action, presses)| {
                let [first, end] = [sector.from, sector.to]
                    .map(|at| presses.partition_point(|press| press.distance() < at));
                let press =
                    presses[first..end].iter().max_by(|a, b| size(a).total_cmp(&size(b)))?;
                (size(press) >= self.resolution).then_some((action.as_str(), press))
            })
            .collect();
        largest.sort_by(|(_, a), (_, b)| size(b).total_cmp(&size(a)));
        let sentence =
            |(action, press): &(&str, &Press)| press.sentence(action, self.comparison.unit());
        largest.iter().take(MAX_PRESSES).map(sentence).collect()
    }
}

/// The size of the difference that a table of both values shows, if it shows any.
fn gap([a, b]: [f64; 2], decimals: usize, unit: &str) -> Option<String> {
    let size = wording::difference(a, b, decimals).abs();
    (size > 0.0).then(|| wording::with_unit(wording::grouped(size, decimals), unit))
}
