//! The laps of a run: their times, the best one, and the sum of the best sectors.

use tickscope_run::telemetry::{Distance, Lap, LapFault, Telemetry};

use super::{marks, travel::Travel};

/// A lap is partial if it lacks more than this fraction of a full one.
const SAME_LENGTH: f64 = 0.05;
/// Laps vote for one length if they are within this fraction of it. Integrated speed drifts so far.
const LIKE_LENGTH: f64 = 0.1;
/// A first or last lap under this fraction of a full lap was probably cut by the logger.
const UNCUT_SHARE: f64 = 0.99;
/// A missed beacon joins at most this many laps.
const MAX_JOINED: usize = 4;
/// In the vote on the length of a lap, joined laps count for this share of their distance. It is
/// low enough that one half lap does not outvote two full ones.
const JOINED_WEIGHT: f64 = 0.625;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LapKind {
    Complete,
    /// It is shorter than a lap.
    Partial,
    /// The last lap of a recording: crossing the line would have started another.
    Unfinished,
    /// It is about this many laps long, so the logger missed the line.
    Joined(usize),
    /// It is longer than a lap and shorter than two, as after a detour.
    Long,
    /// It is not partial, but its time cannot be trusted.
    Faulty(LapFault),
}

impl LapKind {
    pub fn name(self) -> String {
        match self {
            Self::Complete => "complete".into(),
            Self::Partial => "partial".into(),
            Self::Unfinished => "unfinished".into(),
            Self::Joined(2) => "double".into(),
            Self::Joined(count) => format!("{count} laps"),
            Self::Long => "too long".into(),
            Self::Faulty(LapFault::Gap) => "has a gap".into(),
            Self::Faulty(LapFault::FrozenClock) => "frozen".into(),
        }
    }

    /// What is wrong with such a lap, as the end of a sentence about it.
    pub(super) fn warning(self) -> Option<String> {
        Some(match self {
            Self::Complete | Self::Partial | Self::Unfinished => return None,
            Self::Joined(2) => "is a double, so the logger missed the line".into(),
            Self::Joined(count) => format!("is {count} laps long, so the logger missed the line"),
            Self::Long => "is much longer than the others".into(),
            Self::Faulty(LapFault::Gap) => "has a gap in its log".into(),
            Self::Faulty(LapFault::FrozenClock) => {
                "has a clock that stands still while it moves".into()
            }
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LapRow {
    pub number: i64,
    pub time_s: f64,
    pub length: f64,
    pub kind: LapKind,
    /// The time in each sector. Only a complete lap has them.
    pub sectors_s: Vec<f64>,
    /// Its time, plus what may be missing from it, so that a cut lap cannot win by being short.
    ranked_s: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LapTable {
    /// Every lap that covers some distance.
    pub laps: Vec<LapRow>,
    /// The number of the fastest complete lap. Without one, a faulty lap may be the best there is.
    pub best: Option<i64>,
    /// The sum of the best time in each sector.
    pub best_possible_s: Option<f64>,
}

impl LapTable {
    pub fn new(telemetry: &Telemetry, distance: &Distance) -> Self {
        let travelled = |lap| Some((lap, Travel::of_lap(telemetry, distance, lap, false)?));
        let travels: Vec<(&Lap, Travel)> = telemetry.laps.iter().filter_map(travelled).collect();
        let ends = [telemetry.laps.first(), telemetry.laps.last()];
        let is_outer = |lap: &Lap| ends.iter().flatten().any(|end| end.number == lap.number);
        let is_unfinished = |lap: &Lap| telemetry.is_recording() && !lap.reaches_line;
        // A gap may hide any distance, so such laps vote only if the others are all cut by the file.
        let has_sound_lap = travels.iter().any(|(lap, _)| lap.fault.is_none() && !is_outer(lap));
        let votes = |lap: &Lap| !(is_unfinished(lap) || has_sound_lap && lap.fault.is_some());
        let finished = travels.iter().filter(|(lap, _)| votes(lap));
        let full = full_length(finished.map(|(lap, it)| (it.length(), !is_outer(lap))).collect());
        let kind = |lap: &Lap, travel: &Travel| match travel.length() / full {
            _ if is_unfinished(lap) => LapKind::Unfinished,
            laps if laps < 1.0 - SAME_LENGTH => LapKind::Partial,
            _ if let Some(fault) = lap.fault => LapKind::Faulty(fault),
            laps if laps.round() >= 2.0 => LapKind::Joined(laps.round() as usize),
            // A game counts its own laps, however far the player strays.
            laps if laps > 1.0 + LIKE_LENGTH && !telemetry.is_recording() => LapKind::Long,
            _ => LapKind::Complete,
        };

        let checkpoints = |travel| marks::checkpoints(telemetry, travel);
        let complete =
            travels.iter().filter(|(lap, travel)| kind(lap, travel) == LapKind::Complete);
        let mut counts = complete.map(|(_, travel)| checkpoints(travel).len());
        let by_checkpoints =
            counts.next().is_some_and(|first| first > 0 && counts.all(|count| count == first));
        let mut table = Self::default();
        for (lap, travel) in &travels {
            let (time_s, length) = (lap.time_s.unwrap_or(travel.duration_s()), travel.length());
            let kind = kind(lap, travel);
            let sectors_s = match (kind, by_checkpoints) {
                (LapKind::Complete, true) => sector_times(travel, &checkpoints(travel), time_s),
                (LapKind::Complete, false) => {
                    let marks = marks::equal_marks(&travel.distances(), marks::DEFAULT_SECTORS);
                    sector_times(travel, &marks, time_s)
                }
                _ => Vec::new(),
            };
            let ranked_s = match is_outer(lap) && length < UNCUT_SHARE * full {
                true => time_s * full / length,
                false if lap.reaches_line => time_s,
                // The line may have been up to one row later.
                false => time_s + travel.duration_s() / (travel.rows().len() - 1) as f64,
            };
            table.laps.push(LapRow {
                number: lap.number,
                time_s,
                length,
                kind,
                sectors_s,
                ranked_s,
            });
        }
        let best = table.fastest_first().first().copied();
        let faulty = table.laps.iter().find(|lap| matches!(lap.kind, LapKind::Faulty(_)));
        (table.best, table.best_possible_s) =
            (best.or(faulty).map(|lap| lap.number), best.map(|lap| table.best_sectors_s(lap)));
        table
    }

    pub fn lap(&self, number: i64) -> Option<&LapRow> {
        self.laps.iter().find(|lap| lap.number == number)
    }

    /// The two fastest complete laps. If only one is complete, the other is the closest in length.
    pub fn two_best(&self) -> Option<[i64; 2]> {
        let complete = self.fastest_first();
        let best = complete.first()?;
        let second = complete.get(1).copied().or_else(|| {
            let gap = |lap: &LapRow| (lap.length - best.length).abs();
            let others = self.laps.iter().filter(|lap| lap.number != best.number);
            others.min_by(|a, b| gap(a).total_cmp(&gap(b)))
        })?;
        Some([best.number, second.number])
    }

    fn complete(&self) -> impl Iterator<Item = &LapRow> {
        self.laps.iter().filter(|lap| lap.kind == LapKind::Complete)
    }

    /// The complete laps.
    pub fn fastest_first(&self) -> Vec<&LapRow> {
        let mut laps: Vec<&LapRow> = self.complete().collect();
        laps.sort_by(|a, b| a.ranked_s.total_cmp(&b.ranked_s));
        laps
    }

    fn best_sectors_s(&self, best: &LapRow) -> f64 {
        let best_in = |(sector, own_s): (usize, &f64)| {
            let ranked_s = |lap: &LapRow| lap.sectors_s[sector] * (lap.ranked_s / lap.time_s);
            self.complete().map(ranked_s).fold(*own_s, f64::min)
        };
        best.sectors_s.iter().enumerate().map(best_in).sum()
    }
}

/// The length of one lap: the one that explains the most distance. Each lap comes with whether both
/// its ends are on the line; the others can only be the full length if no lap is longer.
fn full_length(mut laps: Vec<(f64, bool)>) -> f64 {
    laps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let near = |length: f64| {
        let [first, end] = [1.0 - LIKE_LENGTH, 1.0 + LIKE_LENGTH]
            .map(|factor| laps.partition_point(|lap| lap.0 <= factor * length));
        &laps[first..end]
    };
    let explained = |length: f64| {
        let covered = |count: usize| count * near(count as f64 * length).len();
        let joined: usize = (2..=MAX_JOINED).map(covered).sum();
        length * (covered(1) as f64 + JOINED_WEIGHT * joined as f64)
    };
    let candidates = laps.iter().filter(|(_, is_inner)| *is_inner).chain(laps.last());
    let best = candidates.map(|lap| lap.0).max_by(|a, b| explained(*a).total_cmp(&explained(*b)));
    // A lap with a spin can be a little longer, so take the median of the inner laps that agree.
    let agreeing = best.map_or(&[][..], near);
    let inner: Vec<_> = agreeing.iter().filter(|(_, is_inner)| *is_inner).collect();
    inner.get(inner.len() / 2).copied().or(agreeing.last()).map_or(0.0, |lap| lap.0)
}

/// The last sector also gets the part of `lap_s` that the rows do not cover.
fn sector_times(travel: &Travel, marks: &[f64], lap_s: f64) -> Vec<f64> {
    let mut times_s = vec![*travel.times_s().start()];
    times_s.extend(marks.iter().map(|&mark| travel.time_at(mark)));
    times_s.push(times_s[0] + lap_s);
    times_s.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
