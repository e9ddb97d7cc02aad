//! The common distance cut into sectors, and the time each run spent in them.

use super::{
    comparison::Comparison,
    laps::LapKind,
    marks::{DEFAULT_SECTORS, checkpoints, equal_marks},
    origin::OriginUsed,
    side::Side,
};

/// Laps that were not timed at the line are whole laps if their lengths differ by at most this
/// fraction. Odometers differ by less.
const SAME_LENGTH: f64 = 0.02;
const SAME_LENGTH_IF_TIMED: f64 = 0.1;
/// Two whole laps that start further apart than this have clocks or odometers that do not match.
const MAX_ENTRY_GAP_S: f64 = 1.0;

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

    /// Sectors that cover the common distance. Their changes add up to [`total_s`](Self::total_s),
    /// so those of two whole laps are timed from line to line.
    pub fn sectors(&self, splitting: &Splitting) -> Vec<Sector> {
        self.sectors_ending_at(self.inner_marks(match splitting {
            Splitting::Corners => self.corners().iter().map(|it| it.sector.to).collect(),
            Splitting::Equal(count) => equal_marks(&self.common, *count),
            Splitting::Checkpoints => self.checkpoint_marks(),
            Splitting::Marks(marks) => marks.clone(),
        }))
    }

    /// `ends` are in order, and inside the common distance. The last sector ends where that does.
    pub(super) fn sectors_ending_at(&self, ends: Vec<f64>) -> Vec<Sector> {
        let ([start_s, finish_s], common) = (self.timed_s(), &self.common);
        let times_at = |at: f64| (at, [&self.a, &self.b].map(|side| side.travel.time_at(at)));
        let mut cuts = vec![(*common.start(), start_s)];
        cuts.extend(ends.into_iter().map(times_at).chain([(*common.end(), finish_s)]));
        let sector = |&[(from, [a_from_s, b_from_s]), (to, [a_s, b_s])]: &[(f64, [f64; 2]); 2]| {
            Sector { from, to, a_s: a_s - a_from_s, b_s: b_s - b_from_s, delta_s: b_s - a_s }
        };
        cuts.array_windows().map(sector).collect()
    }

    /// The time that B lost: in lap time for two whole laps, and otherwise over the common distance.
    /// The winner, the headline and the sectors all come from this.
    pub fn total_s(&self) -> f64 {
        let [a_s, b_s] = self.compared_s();
        b_s - a_s
    }

    /// The times of A and B whose difference is [`total_s`](Self::total_s).
    pub fn compared_s(&self) -> [f64; 2] {
        let [[a_from_s, b_from_s], [a_s, b_s]] = self.timed_s();
        [a_s - a_from_s, b_s - b_from_s]
    }

    /// Whether both are whole laps of the same course.
    pub(crate) fn are_whole_laps(&self) -> bool {
        let sides = [&self.a, &self.b];
        let is_complete = |side: &Side| side.lap_kind() == Some(LapKind::Complete);
        let are_timed = sides.iter().all(|side| side.own_lap().is_some_and(|it| it.reaches_line));
        let tolerance = if are_timed { SAME_LENGTH_IF_TIMED } else { SAME_LENGTH };
        let [a, b] = sides.map(|side| side.travel.length());
        sides.into_iter().all(is_complete) && (a - b).abs() <= tolerance * a.max(b)
    }

    /// Whether they are whole laps, and yet this origin does not start them together.
    pub(super) fn are_laps_out_of_step(&self) -> bool {
        let gap_s = match self.origin {
            OriginUsed::Start => return false,
            OriginUsed::Absolute => self.delta_on_entry_s(),
            OriginUsed::Common => self.b.travel.times_s().start() - self.a.travel.times_s().start(),
        };
        self.are_whole_laps() && gap_s.abs() > MAX_ENTRY_GAP_S
    }

    /// How far behind B already was when the common distance began.
    pub fn delta_on_entry_s(&self) -> f64 {
        self.entry_s(&self.b) - self.entry_s(&self.a)
    }

    /// When the timing starts for A and for B, and when it ends.
    pub(super) fn timed_s(&self) -> [[f64; 2]; 2] {
        let sides = [&self.a, &self.b];
        if self.are_whole_laps() {
            let start_s = |side: &Side| *side.travel.times_s().start();
            [sides.map(start_s), sides.map(|side| start_s(side) + side.time_s())]
        } else {
            let end_s = |side: &Side| side.travel.time_at(*self.common.end());
            [sides.map(|side| self.entry_s(side)), sides.map(end_s)]
        }
    }

    /// Waiting on the start line belongs to the first sector, unless the clocks start after it.
    fn entry_s(&self, side: &Side) -> f64 {
        match self.origin {
            OriginUsed::Common => side.travel.time_at(*self.common.start()),
            _ => side.travel.arrival_at(*self.common.start()),
        }
    }

    fn checkpoint_marks(&self) -> Vec<f64> {
        [&self.a, &self.b]
            .into_iter()
            .map(|side| self.inner_marks(checkpoints(&side.telemetry, &side.travel)))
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
