//! The presses of two recordings, lined up by distance.

use std::ops::Range;

use super::{comparison::Comparison, options::RunLabel, wording};

/// Two presses can pair up if A takes at most this long from one to the other.
const MAX_PAIR_GAP_S: f64 = 1.0;

/// The steps over which each run held one action.
#[derive(Clone, Debug, PartialEq)]
pub struct Holds {
    pub action: String,
    pub steps: [Vec<Range<usize>>; 2],
}

/// A press of one run, with the other's if it has one nearby.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Press {
    Both { a: f64, b: f64 },
    Only(RunLabel, f64),
}

impl Press {
    pub fn distance(self) -> f64 {
        match self {
            Self::Both { a: distance, .. } | Self::Only(_, distance) => distance,
        }
    }

    pub fn sentence(self, action: &str, unit: &str) -> String {
        match self {
            Self::Only(run, _) => format!("Only {run} pressed {action}"),
            Self::Both { a, b } if (b - a).abs() < 0.05 => format!("Both pressed {action}"),
            Self::Both { a, b } => format!("B pressed {action} {}", wording::shift(b - a, unit)),
        }
    }
}

impl Comparison {
    /// Every action that either run used, if both are recordings. Actions pair up by name.
    pub fn holds(&self) -> Vec<Holds> {
        let actions = [&self.a, &self.b].map(|side| &side.telemetry.actions);
        let mut all: Vec<Holds> = Vec::new();
        for (side, own) in
            actions.iter().enumerate().filter(|(side, _)| !actions[1 - side].is_empty())
        {
            for action in *own {
                let index = all.iter().position(|holds| holds.action == action.name);
                let index = index.unwrap_or_else(|| {
                    all.push(Holds { action: action.name.clone(), steps: Default::default() });
                    all.len() - 1
                });
                all[index].steps[side].clone_from(&action.holds);
            }
        }
        all.retain(|holds| holds.steps.iter().any(|steps| !steps.is_empty()));
        all
    }

    /// Lists the presses in order of distance. Two pair up when each is the other's nearest.
    pub fn presses(&self, holds: &Holds) -> Vec<Press> {
        let [of_a, of_b] = RunLabel::BOTH.map(|run| {
            let travel = &self.side(run).travel;
            let starts = holds.steps[run.index()].iter();
            (starts.filter_map(|hold| travel.distance_at_row(hold.start)))
                .filter(|distance| self.common.contains(distance))
                .collect::<Vec<f64>>()
        });
        let time_at = |distance| self.a.travel.time_at(distance);
        let mut is_paired = vec![false; of_b.len()];
        let mut presses = Vec::new();
        for &a in &of_a {
            let partner = nearest(&of_b, a, |&b| b).filter(|&index| {
                let b = of_b[index];
                !is_paired[index]
                    && nearest(&of_a, b, |&a| a).is_some_and(|back| of_a[back] == a)
                    && (time_at(b) - time_at(a)).abs() <= MAX_PAIR_GAP_S
            });
            presses.push(partner.map_or(Press::Only(RunLabel::A, a), |index| {
                is_paired[index] = true;
                Press::Both { a, b: of_b[index] }
            }));
        }
        let unpaired = of_b.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired);
        presses.extend(unpaired.map(|(&b, _)| Press::Only(RunLabel::B, b)));
        presses.sort_by(|one, other| one.distance().total_cmp(&other.distance()));
        presses
    }
}

/// The index of the item closest to `distance`, among items in order of it.
pub fn nearest<T>(items: &[T], distance: f64, distance_of: impl Fn(&T) -> f64) -> Option<usize> {
    let after = items.partition_point(|item| distance_of(item) < distance);
    let gap = |index: &usize| (distance_of(&items[*index]) - distance).abs();
    (after.saturating_sub(1)..items.len().min(after + 1)).min_by(|a, b| gap(a).total_cmp(&gap(b)))
}
