//! A comparison in sentences.

use super::{
    comparison::Comparison,
    corners::Corner,
    options::{Align, RunLabel},
    sectors::Sector,
    side::Side,
    wording::{self, TIE_S},
};

/// Standing at the end for longer than this is worth a sentence.
const LONG_WAIT_S: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The run that the headline calls faster.
    pub winner: Option<RunLabel>,
    /// For two whole laps, the gap in lap time. Otherwise the gap over the common distance.
    pub headline: String,
    /// What could change who gains in a corner. It continues the headline.
    pub caveat: Option<String>,
    /// Where the winner gains most, and where it loses most.
    pub highlights: Vec<Highlight>,
    /// Why other numbers in the comparison differ from the headline.
    pub details: Vec<String>,
}

/// A part of the course, and the time that B loses there.
#[derive(Clone, Debug, PartialEq)]
pub struct Highlight {
    pub from: f64,
    pub to: f64,
    /// Such as `in turn 3`.
    pub(super) place: String,
    pub(super) change_s: f64,
}

impl Highlight {
    /// Such as "B loses most in turn 3: 0.197 s."
    pub fn sentence(&self, subject: RunLabel) -> String {
        let gains = RunLabel::faster(self.change_s) == Some(subject);
        let verb = if gains { "gains" } else { "loses" };
        format!("{subject} {verb} most {}: {:.3} s.", self.place, self.change_s.abs())
    }
}

impl Summary {
    /// The highlights, as the winner sees them.
    pub fn highlight_sentences(&self) -> Vec<String> {
        self.highlights.iter().map(|it| it.sentence(self.winner.unwrap_or(RunLabel::B))).collect()
    }
}

impl RunLabel {
    /// The faster run, given B's time minus A's.
    pub fn faster(gap_s: f64) -> Option<Self> {
        (gap_s.abs() >= TIE_S).then_some(if gap_s > 0.0 { Self::A } else { Self::B })
    }
}

impl Comparison {
    /// What was compared: a sentence for A, one for B, and one on how they were aligned.
    pub fn description(&self) -> [String; 3] {
        let scaled = (self.scale_factor)
            .map_or_else(String::new, |factor| format!(" B's distance is scaled by {factor:.4}."));
        let alignment = match self.align {
            Align::Distance => self.origin.sentence(),
            Align::Position => "Aligned by position, along A's line.",
        };
        let common = wording::span(&self.common, self.unit());
        let offset = self.gps_offset.as_ref().map_or_else(String::new, |offset| {
            let effect = match offset.is_removed {
                true => "was removed",
                false => "moves time between corners",
            };
            format!(
                " B's GPS is offset by {}, which {effect}.",
                wording::amount(offset.metres, "m")
            )
        });
        [
            format!("A is {}", self.a.description()),
            format!("B is {}", self.b.description()),
            format!("{alignment}{scaled} Both cover {common}.{offset}"),
        ]
    }

    /// Who won, and in which of `sectors`.
    pub fn summary(&self, sectors: &[Sector]) -> Summary {
        let part = |sector: &Sector| {
            let span = wording::span(&(sector.from..=sector.to), self.unit());
            let (place, change_s) = (format!("from {span}"), sector.change_s());
            Highlight { from: sector.from, to: sector.to, place, change_s }
        };
        self.summary_of(sectors.iter().map(part).collect())
    }

    /// Who won, and in which of `corners`.
    pub fn summary_by_corner(&self, corners: &[Corner]) -> Summary {
        self.summary_of(Corner::groups(corners).collect())
    }

    fn summary_of(&self, parts: Vec<Highlight>) -> Summary {
        let gap_s = self.total_s();
        let (scope, other_gap) = match self.full_times_sentence() {
            _ if self.are_whole_laps() => ("", self.line_to_line_sentence()),
            Some(sentence) => (" over the distance that both cover", Some(sentence)),
            None => ("", None),
        };
        let winner = RunLabel::faster(gap_s);
        let headline = match winner {
            Some(winner) => format!("{winner} is {:.3} s faster{scope}.", gap_s.abs()),
            None => format!("A and B take the same time{scope}."),
        };

        let gain_sign = if winner == Some(RunLabel::A) { 1.0 } else { -1.0 };
        let most = |sign: f64| {
            let amount_s = |part: &Highlight| sign * part.change_s;
            let part = parts.iter().max_by(|a, b| amount_s(a).total_cmp(&amount_s(b)))?;
            (parts.len() > 1 && amount_s(part) >= TIE_S).then(|| part.clone())
        };
        let highlights = [gain_sign, -gain_sign].into_iter().filter_map(most);
        let details = [self.entry_sentence(), self.waiting_sentence(), other_gap];
        Summary {
            winner,
            headline,
            caveat: self.offset_sentence(),
            highlights: highlights.collect(),
            details: details.into_iter().flatten().collect(),
        }
    }

    fn offset_sentence(&self) -> Option<String> {
        let offset = wording::amount(self.gps_offset.as_ref()?.metres, "m");
        let corners = self.corners();
        let doubtful: Vec<&Corner> = corners.iter().filter(|it| it.depends_on_offset).collect();
        (!doubtful.is_empty()).then(|| {
            let turns = Corner::names(&doubtful);
            format!("Who gains in {turns} depends on the {offset} offset between the laps' GPS.")
        })
    }

    fn entry_sentence(&self) -> Option<String> {
        let [[a_s, b_s], _] = self.timed_s();
        let entry_s = b_s - a_s;
        let decimals = wording::decimals_for((self.common.end() - self.common.start()) / 10.0);
        (entry_s.abs() >= TIE_S).then(|| {
            format!(
                "B is already {:.3} s {} at {}, so the delta ends at {} s.",
                entry_s.abs(),
                if entry_s > 0.0 { "behind" } else { "ahead" },
                wording::with_unit(wording::grouped(*self.common.start(), decimals), self.unit()),
                wording::signed(entry_s + self.total_s())
            )
        })
    }

    /// The delta counts a wait at the finish, which can hide who got there first.
    fn waiting_sentence(&self) -> Option<String> {
        let end = *self.common.end();
        let [a_s, b_s] =
            [&self.a, &self.b].map(|side| side.travel.time_at(end) - side.travel.arrival_at(end));
        ((a_s - b_s).abs() > LONG_WAIT_S).then(|| {
            format!(
                "That includes standing at the end, A for {a_s:.3} s and B for {b_s:.3} s. \
                 On arriving there the delta is {} s.",
                wording::signed(self.delta_inside(end) - (b_s - a_s))
            )
        })
    }

    fn line_to_line_sentence(&self) -> Option<String> {
        let common_s = self.delta_inside(*self.common.end()) - self.delta_on_entry_s();
        ((self.total_s() - common_s).abs() >= TIE_S).then(|| {
            format!(
                "The first and last sectors are timed at the line, which adds {} s to the {} s over \
                 the distance that both cover.",
                wording::signed(self.total_s() - common_s),
                wording::signed(common_s)
            )
        })
    }

    /// Given only if the full times tell another story than the common distance.
    fn full_times_sentence(&self) -> Option<String> {
        let [a_s, b_s] = [&self.a, &self.b].map(Side::time_s);
        let [a, b] = [&self.a, &self.b].map(|side| {
            let length = wording::distance(side.travel.length(), self.unit());
            format!("{length} in {}", wording::lap_time(side.time_s()))
        });
        ((b_s - a_s - self.total_s()).abs() >= TIE_S)
            .then(|| format!("In full, A covers {a}, and B {b}."))
    }
}
