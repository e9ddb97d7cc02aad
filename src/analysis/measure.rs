//! One number that says how a run went.

use super::evaluate::declared_and_sent;
use crate::{
    history::{branch::Branch, sorted::first_where},
    sim::{Role, expression::is_event},
};

const MAX_EVENT_KINDS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    BestLap,
    /// A channel at the last step.
    Last(usize),
    Highest(usize),
    /// How often the line sent this kind of event.
    Count(String),
}

impl Measure {
    /// The best lap, or else the final distance, or else the first channel.
    pub fn headline(branch: &Branch) -> Option<Self> {
        let distance = branch.info.channel_with(Role::Distance).map(Self::Last);
        let candidates = [
            Some(Self::BestLap),
            distance,
            (!branch.info.channels.is_empty()).then_some(Self::Last(0)),
        ];
        candidates.into_iter().flatten().find(|measure| measure.of(branch).is_some())
    }

    /// All that make sense for this run, the headline first.
    pub fn all(branch: &Branch) -> Vec<Self> {
        let channels = 0..branch.info.channels.len();
        let mut all: Vec<Self> =
            branch.info.channel_with(Role::Lap).map(|_| Self::BestLap).into_iter().collect();
        all.extend(
            declared_and_sent(branch).events.into_iter().take(MAX_EVENT_KINDS).map(Self::Count),
        );
        all.extend(channels.flat_map(|channel| [Self::Last(channel), Self::Highest(channel)]));
        let headline = Self::headline(branch);
        all.sort_by_key(|measure| Some(measure) != headline.as_ref());
        all
    }

    /// Its name and its unit.
    pub fn label(&self, branch: &Branch) -> (String, String) {
        let of_channel = |word: &str, index: usize| {
            let channel = &branch.info.channels[index];
            (format!("{word} {}", channel.name), channel.unit.clone())
        };
        match self {
            Self::BestLap => ("best lap".into(), "s".into()),
            &Self::Last(channel) => of_channel("final", channel),
            &Self::Highest(channel) => of_channel("highest", channel),
            Self::Count(kind) => (format!("{kind} events"), String::new()),
        }
    }

    pub fn of(&self, branch: &Branch) -> Option<f64> {
        let Branch { lanes, results, .. } = branch;
        let value =
            |channel: usize, step: u64| f64::from(results.channel(lanes.exec_of(step), channel));
        match self {
            Self::BestLap => best_lap_steps(branch).map(|steps| branch.seconds_at(steps)),
            &Self::Last(channel) => Some(value(channel, lanes.steps())),
            &Self::Highest(channel) => {
                (0..=lanes.steps()).map(|step| value(channel, step)).reduce(f64::max)
            }
            Self::Count(kind) => {
                let sent = results.events.iter().filter(|event| lanes.is_on_line(event.exec));
                Some(sent.filter(|event| is_event(&event.name, kind)).count() as f64)
            }
        }
        .filter(|value| value.is_finite())
    }
}

/// Of the laps that were finished. It searches for each lap's end, so a long run costs little.
fn best_lap_steps(branch: &Branch) -> Option<u64> {
    let channel = branch.info.channel_with(Role::Lap)?;
    let lap_at = |step: usize| branch.results.channel(branch.lanes.exec_of(step as u64), channel);
    let end = branch.lanes.steps() as usize + 1;
    let starts = std::iter::successors(Some(0), |&start| {
        Some(first_where(start + 1..end, |step| lap_at(step) > lap_at(start)))
            .filter(|&next| next < end)
    });
    starts.clone().zip(starts.skip(1)).map(|(start, next)| (next - start) as u64).min()
}
