//! Recognises a column by its name.
//!
//! Names are matched without case or separators, so `LapDistance`, `lap_distance` and
//! `LAPDISTANCE` are alike. A name is understood if known words spell all of it.

use tickscope_run::{
    telemetry::{name_key, name_words},
    units::{Quantity, Unit},
};

use super::heading::unit_among_words;

/// Longer names are not searched for words.
const LONGEST_NAME: usize = 48;

/// The words for one kind of column.
pub struct ColumnWords {
    /// One of these must be in the name.
    nouns: &'static [&'static str],
    /// These count only as the whole name.
    letters: &'static [&'static str],
    /// Words that may stand beside a noun. The later a group, the less a name with it is preferred.
    qualifiers: &'static [&'static [&'static str]],
    quantity: Quantity,
}

/// How well a name fits. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The export tagged it.
    Tagged,
    /// It is measured from the start of the lap.
    OfLap,
    /// Every word is known. This is the last group of qualifiers that it needs.
    Known(usize),
    /// One of its words is the noun, and others are not known.
    Loose,
}

#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "lap", "current", "curr", "cur", "this", "in", "into", "on", "of", "since", "from", "start",
    "the", "car", "vehicle", "player", "m", "i",
];

/// Words that make a column something else: a record, a gap, a share or a part.
#[rustfmt::skip]
const EXCLUDED_WORDS: &[&str] = &[
    "best", "last", "prev", "delta", "diff", "gap", "ahead", "behind", "leader", "remain", "left",
    "togo", "sector", "split", "pct", "percent", "relative", "norm", "frac", "ratio", "predict",
    "estimat", "ref", "target", "pit", "stint", "frametime", "max", "min", "avg", "mean", "wind",
    "engine", "vertical", "lateral", "angular", "limit", "error", "accuracy", "zone", "distanceto",
    "distto", "timeto", "fan", "turbo",
];

#[rustfmt::skip]
pub const TIME: ColumnWords = ColumnWords {
    nouns: &[
        "time", "elapsed", "seconds", "secs", "millis", "milliseconds", "date", "utc", "epoch",
        "clock", "zeit", "temps", "tiempo", "tempo", "tijd",
    ],
    letters: &["t", "ts", "sec", "ms"],
    qualifiers: &[
        &["time", "elapsed", "seconds", "secs", "millis", "milliseconds", "zeit", "temps", "tiempo",
          "tempo", "tijd", "running"],
        &["session", "total", "run", "race", "game", "sim", "log", "sample", "stage"],
        &["stamp", "date", "utc", "epoch", "unix", "clock", "gps", "system", "local", "day", "wall",
          "real", "iso"],
    ],
    quantity: Quantity::Time,
};

#[rustfmt::skip]
pub const DISTANCE: ColumnWords = ColumnWords {
    nouns: &[
        "distance", "dist", "odometer", "odo", "mileage", "distanz", "strecke", "weg", "distancia",
        "distanza", "afstand",
    ],
    letters: &["d", "m", "km", "meters", "metres", "miles", "feet"],
    qualifiers: &[
        &["distance", "dist", "distanz", "strecke", "weg", "distancia", "distanza", "afstand",
          "traveled", "travelled", "driven", "covered", "track", "along", "course", "round"],
        &["gps", "wheel", "corr", "corrected"],
        &["total", "session", "cumulative", "cum", "trip", "race", "stage"],
        &["odometer", "odo", "mileage"],
    ],
    quantity: Quantity::Length,
};

#[rustfmt::skip]
pub const SPEED: ColumnWords = ColumnWords {
    nouns: &["speed", "velocity", "vel", "spd", "geschwindigkeit", "vitesse", "velocidad"],
    letters: &["v", "kmh", "kph", "mph"],
    qualifiers: &[
        &["speed", "velocity", "vel", "spd", "geschwindigkeit", "vitesse", "velocidad", "ground"],
        &["gps", "corr", "corrected", "enhanced"],
    ],
    quantity: Quantity::Speed,
};

impl ColumnWords {
    /// How well `name` fits, and the unit that is part of it, as in `TIMEMS`.
    pub fn fit(&self, name: &str) -> Option<(Fit, Option<Unit>)> {
        let key = name_key(name);
        if key.len() > LONGEST_NAME {
            return None;
        }
        let unit_of = |text: &str| Unit::parse_as(text, self.quantity);
        if self.letters.contains(&key.as_str()) {
            return Some((Fit::Known(1), unit_of(&key)));
        }
        let with_unit = key.char_indices().find_map(|(start, _)| {
            let unit = unit_of(&key[start..])?;
            let fit = if start == 0 { self.known(&key) } else { self.known(&key[..start]) };
            Some((fit?, Some(unit)))
        });
        let is_loose = || {
            let words = name_words(name);
            // It must start at a word: `min` is in `minimum`, but not in `nominal`.
            let has = |excluded: &&str| {
                (0..words.len()).any(|first| words[first..].concat().starts_with(excluded))
            };
            words.iter().any(|word| self.known(word).is_some()) && !EXCLUDED_WORDS.iter().any(has)
        };
        (with_unit.or_else(|| Some((self.known(&key)?, None))))
            .or_else(|| is_loose().then(|| (Fit::Loose, unit_among_words(name, self.quantity))))
    }

    fn known(&self, key: &str) -> Option<Fit> {
        self.nouns.iter().any(|noun| key.contains(noun)).then_some(())?;
        let mut words = FILLERS.to_vec();
        let group = self.qualifiers.iter().position(|group| {
            words.extend(*group);
            spells(key, &words)
        })?;
        Some(if group == 0 && key.contains("lap") && !key.contains("elapsed") {
            Fit::OfLap
        } else {
            Fit::Known(group)
        })
    }
}

/// The rank of `name` as a name for the lap number. Lower is better.
pub fn lap_rank(name: &str) -> Option<usize> {
    const NUMBER: &[&str] =
        &["lap", "number", "num", "no", "nr", "n", "index", "idx", "id", "current", "cur", "m"];
    const COUNT: &[&str] = &["lap", "s", "count", "counter", "completed", "complete", "session"];
    let key = name_key(name);
    if ["runde", "tour", "vuelta", "giro"].contains(&key.as_str()) {
        return Some(0);
    }
    key.contains("lap").then_some(())?;
    [NUMBER, COUNT].iter().position(|words| spells(&key, words))
}

/// Which lap a column of lap times is about.
pub enum LapTimeName {
    Previous,
    /// Loggers use `Lap Time` both for this lap and for the previous one.
    Either,
}

pub fn lap_time_name(name: &str) -> Option<LapTimeName> {
    const WORDS: &[&str] = &["lap", "time", "last", "previous", "prev", "in", "ms", "s", "m", "i"];
    let key = name_key(name);
    let has = |word| key.contains(word);
    match spells(&key, WORDS) {
        true if (has("last") || has("prev")) && (has("lap") || has("time")) => {
            Some(LapTimeName::Previous)
        }
        true if has("lap") && has("time") => Some(LapTimeName::Either),
        _ => None,
    }
}

/// The rank of `name` as a name for the coordinate `nouns`. Lower is better.
pub fn coordinate_rank(name: &str, nouns: &[&str]) -> Option<usize> {
    const POSITION: &[&str] = &["position", "pos", "coord", "coords", "coordinate", "location"];
    const QUALIFIERS: &[&str] = &["gps", "gnss", "world", "car", "m", "p"];
    /// A name with one of these is the position of something else, or no position.
    #[rustfmt::skip]
    const OTHER_THINGS: &[&str] = &[
        "camera", "wheel", "tyre", "tire", "susp", "suspension", "mouse", "stick", "target",
        "local", "vel", "velocity", "acc", "accel", "error", "delta",
    ];
    let (key, words, known) = (name_key(name), name_words(name), [POSITION, QUALIFIERS].concat());
    let is_known = nouns.iter().any(|noun| {
        let parts = key.split_once(noun);
        parts.is_some_and(|(before, after)| spells(before, &known) && spells(after, &known))
    });
    let has_one_of = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let is_loose = has_one_of(nouns) && has_one_of(POSITION) && !has_one_of(OTHER_THINGS);
    [is_known, is_loose].iter().position(|&fits| fits)
}

/// Whether `key` is nothing but `words`, one after another.
fn spells(key: &str, words: &[&str]) -> bool {
    let key = key.as_bytes();
    let mut reached = vec![false; key.len() + 1];
    reached[0] = true;
    for start in 0..key.len() {
        if reached[start] {
            for word in words.iter().filter(|word| key[start..].starts_with(word.as_bytes())) {
                reached[start + word.len()] = true;
            }
        }
    }
    reached[key.len()]
}
