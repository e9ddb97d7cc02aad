//! A comparison put into sentences.

use super::{Comparison, RunLabel, Sector, wording};

/// Times are shown to the millisecond, so less than half of one is a tie.
const TIE_S: f64 = 0.0005;
/// Standing at the end for longer than this is worth a sentence.
const LONG_WAIT_S: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// Who took less time over the common distance.
    pub winner: Option<RunLabel>,
    pub headline: String,
    /// Where most was gained and lost, and why the result is not the difference of the lap times.
    pub details: Vec<String>,
}

impl Comparison {
    /// What was compared: a sentence for A, one for B, and one on how they were lined up.
    pub fn description(&self) -> [String; 3] {
        let scaled = (self.scale_factor)
            .map_or_else(String::new, |factor| format!(" B's distance is scaled by {factor:.4}."));
        [
            format!("A is {}", self.a.description()),
            format!("B is {}", self.b.description()),
            format!(
                "{}{scaled} Both cover {}.",
                self.origin.sentence(),
                wording::span(&self.common, self.unit())
            ),
        ]
    }

    /// Who won and where, going by `sectors`.
    pub fn summary(&self, sectors: &[Sector]) -> Summary {
        let total_s = self.total_s();
        let winner = (total_s.abs() >= TIE_S).then_some(if total_s > 0.0 {
            RunLabel::A
        } else {
            RunLabel::B
        });
        let lap_times = self.lap_times_sentence();
        let scope = if lap_times.is_some() { " over the distance that both cover" } else { "" };
        let headline = match winner {
            Some(winner) => format!("{winner} is {:.3} s faster{scope}.", total_s.abs()),
            None => format!("A and B take the same time{scope}."),
        };

        let subject = winner.unwrap_or(RunLabel::B);
        let gain_sign = if subject == RunLabel::A { 1.0 } else { -1.0 };
        let most = |(verb, sign): (&str, f64)| {
            let amount_s = |sector: &Sector| sign * sector.change_s();
            let sector = sectors.iter().max_by(|a, b| amount_s(a).total_cmp(&amount_s(b)))?;
            let place = wording::span(&(sector.from..=sector.to), self.unit());
            (sectors.len() > 1 && amount_s(sector) >= TIE_S)
                .then(|| format!("{subject} {verb} most from {place}: {:.3} s.", amount_s(sector)))
        };
        let details = ([("gains", gain_sign), ("loses", -gain_sign)].into_iter().filter_map(most))
            .chain(self.entry_sentence())
            .chain(self.waiting_sentence())
            .chain(lap_times)
            .collect();
        Summary { winner, headline, details }
    }

    fn entry_sentence(&self) -> Option<String> {
        let entry_s = self.delta_on_entry_s();
        (entry_s.abs() >= TIE_S).then(|| {
            format!(
                "B is already {:.3} s {} at {}, so the delta ends at {} s.",
                entry_s.abs(),
                if entry_s > 0.0 { "behind" } else { "ahead" },
                wording::distance(*self.common.start(), self.unit()),
                wording::signed(entry_s + self.total_s())
            )
        })
    }

    /// The delta counts a wait at the finish, which can hide who got there first.
    fn waiting_sentence(&self) -> Option<String> {
        let end = *self.common.end();
        let [a_s, b_s] =
            [&self.a, &self.b].map(|side| side.trace.time_at(end) - side.trace.arrival_at(end));
        ((a_s - b_s).abs() > LONG_WAIT_S).then(|| {
            format!(
                "That includes standing at the end, A for {a_s:.3} s and B for {b_s:.3} s. \
                 On arriving there the delta is {} s.",
                wording::signed(self.delta_inside(end) - (b_s - a_s))
            )
        })
    }

    fn lap_times_sentence(&self) -> Option<String> {
        let [a_s, b_s] = [&self.a, &self.b].map(|side| side.trace.duration_s());
        let [outside_a_s, outside_b_s] = [&self.a, &self.b].map(|side| {
            side.trace.duration_s() - (side.trace.time_at(*self.common.end()) - self.entry_s(side))
        });
        ((outside_a_s - outside_b_s).abs() >= TIE_S).then(|| {
            if (a_s - b_s).abs() < TIE_S {
                let run = if outside_a_s > outside_b_s { RunLabel::A } else { RunLabel::B };
                return format!(
                    "Both last {}, of which {run} spends {:.3} s more outside that distance.",
                    wording::lap_time(a_s),
                    (outside_a_s - outside_b_s).abs()
                );
            }
            let spent = match [outside_a_s.abs(), outside_b_s.abs()] {
                [..TIE_S, b_s] => format!("B spends {b_s:.3} s"),
                [a_s, ..TIE_S] => format!("A spends {a_s:.3} s"),
                [a_s, b_s] => format!("A spends {a_s:.3} s and B {b_s:.3} s"),
            };
            format!(
                "The full times, {} and {}, differ by {} s, because {spent} outside that distance.",
                wording::lap_time(a_s),
                wording::lap_time(b_s),
                wording::signed(b_s - a_s),
            )
        })
    }
}
