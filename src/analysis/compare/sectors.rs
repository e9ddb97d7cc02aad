//! The common distance cut into sectors, and the time each run spent in them.

use super::{
    Comparison, OriginUsed, Side,
    marks::{DEFAULT_SECTORS, checkpoints, equal_marks},
};

/// Where to cut.
#[derive(Clone, Debug, PartialEq)]
pub enum Splitting {
    /// Into this many sectors of one length.
    Equal(usize),
    /// Into one sector for each corner.
    Corners,
    /// Wherever the checkpoint channel changes.
    Checkpoints,
    /// At these distances, in any order. Those outside the common distance are ignored.
    Marks(Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sector {
    pub from: f64,
    pub to: f64,
    pub a_s: f64,
    pub b_s: f64,
    /// The delta at the sector's end.
    pub delta_s: f64,
}

impl Sector {
    /// The time that B lost in this sector. It is negative if B gained.
    pub fn change_s(&self) -> f64 {
        self.b_s - self.a_s
    }
}

impl Comparison {
    /// The sim's checkpoints if the runs pass any, and otherwise ten equal sectors.
    pub fn default_splitting(&self) -> Splitting {
        if self.checkpoint_marks().is_empty() {
            Splitting::Equal(DEFAULT_SECTORS)
        } else {
            Splitting::Checkpoints
        }
    }

    /// Sectors that cover the common distance. Their changes add up to [`total_s`](Self::total_s).
    pub fn sectors(&self, splitting: &Splitting) -> Vec<Sector> {
        self.sectors_ending_at(self.inner_marks(match splitting {
            Splitting::Corners => self.corners().iter().map(|it| it.sector.to).collect(),
            Splitting::Equal(count) => equal_marks(&self.common, *count),
            Splitting::Checkpoints => self.checkpoint_marks(),
            Splitting::Marks(marks) => marks.clone(),
        }))
    }

    /// `ends` are in order, and inside the common distance. The last sector ends where that does.
    pub(super) fn sectors_ending_at(&self, mut ends: Vec<f64>) -> Vec<Sector> {
        ends.push(*self.common.end());

        let mut entry = (*self.common.start(), self.entry_s(&self.a), self.entry_s(&self.b));
        let sector_to = |to: f64| {
            let (a_s, b_s) = (self.a.trace.time_at(to), self.b.trace.time_at(to));
            let (from, a_from_s, b_from_s) = std::mem::replace(&mut entry, (to, a_s, b_s));
            Sector { from, to, a_s: a_s - a_from_s, b_s: b_s - b_from_s, delta_s: b_s - a_s }
        };
        ends.into_iter().map(sector_to).collect()
    }

    /// The time that B lost over the whole common distance.
    pub fn total_s(&self) -> f64 {
        self.delta_inside(*self.common.end()) - self.delta_on_entry_s()
    }

    /// How far behind B already was when the common distance began.
    pub fn delta_on_entry_s(&self) -> f64 {
        self.entry_s(&self.b) - self.entry_s(&self.a)
    }

    /// Waiting on the start line belongs to the first sector, unless the clocks start after it.
    pub(super) fn entry_s(&self, side: &Side) -> f64 {
        match self.origin {
            OriginUsed::Common => side.trace.time_at(*self.common.start()),
            _ => side.trace.arrival_at(*self.common.start()),
        }
    }

    fn checkpoint_marks(&self) -> Vec<f64> {
        [&self.a, &self.b]
            .into_iter()
            .map(|side| self.inner_marks(checkpoints(&side.telemetry, &side.trace)))
            .find(|marks| !marks.is_empty())
            .unwrap_or_default()
    }

    fn inner_marks(&self, mut marks: Vec<f64>) -> Vec<f64> {
        marks.retain(|mark| self.common.start() < mark && mark < self.common.end());
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        marks
    }
}
