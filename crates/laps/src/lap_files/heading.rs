//! A column's heading, taken apart into name, unit and tag.

use tickscope_engine::sim::Role;
use tickscope_run::units::{Quantity, Unit};

/// Units that are just as likely to be the last word of a name, as in `speed_min` or `temp_f`.
const AMBIGUOUS_SUFFIXES: &[&str] = &["in", "min", "h", "c", "f", "g", "pa", "rpm", "kn", "kt"];

/// A unit that is a word anywhere in `name`, as in `km_driven` or `Time (ms since start)`.
pub fn unit_among_words(name: &str, quantity: Quantity) -> Option<Unit> {
    let name = name.to_lowercase();
    (name.split(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| word.len() > 1 && !AMBIGUOUS_SUFFIXES.contains(word))
        .find_map(|word| Unit::parse_as(word, quantity))
}

/// What an exported column is, written after its unit as `{lap}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Time,
    Flag,
    Role(Role),
}

const TAGS: [(Tag, &str); 7] = [
    (Tag::Time, "{time}"),
    (Tag::Flag, "{flag}"),
    (Tag::Role(Role::Distance), "{distance}"),
    (Tag::Role(Role::Lap), "{lap}"),
    (Tag::Role(Role::Checkpoint), "{checkpoint}"),
    (Tag::Role(Role::PositionX), "{x}"),
    (Tag::Role(Role::PositionY), "{y}"),
];

impl Tag {
    pub fn text(self) -> &'static str {
        TAGS.iter().find(|(tag, _)| *tag == self).map_or("", |(_, text)| text)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    pub unit: String,
    pub tag: Option<Tag>,
}

impl Heading {
    /// Reads `Speed [km/h]`, `Speed (km/h)`, `speed_kmh` and the like. `unit_below` is from the row
    /// of units.
    pub fn parse(text: &str, unit_below: &str) -> Self {
        let (text, tag) = split_tag(text.trim_start_matches(['#', ' ']));
        // RaceChrono's format 2 names a second source after the unit: `Speed (m/s) *obd`.
        if let Some((text, source)) = text.rsplit_once(" *")
            && let Some((name, unit)) = split_brackets(text)
        {
            return Self { name: format!("{name} ({source})"), unit: unit.to_owned(), tag };
        }
        let (name, unit) = match split_brackets(text).or_else(|| split_bars(text)) {
            Some((name, unit)) if unit_below.is_empty() || unit == unit_below => {
                (name, unit.to_owned())
            }
            _ if !unit_below.is_empty() => (text, unit_below.to_owned()),
            _ => split_suffix(text)
                .map_or((text, String::new()), |(name, unit)| (name, unit.to_owned())),
        };
        Self { name: name.to_owned(), unit, tag }
    }

    /// Reads a heading that the export wrote, guessing nothing.
    pub fn parse_exported(text: &str) -> Self {
        let (text, tag) = split_tag(text);
        let (name, unit) =
            text.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).unwrap_or((text, ""));
        let name = name.strip_prefix('\'').unwrap_or(name).trim_end();
        Self { name: name.to_owned(), unit: unit.to_owned(), tag }
    }
}

fn split_tag(text: &str) -> (&str, Option<Tag>) {
    (TAGS
        .iter()
        .find_map(|(tag, suffix)| Some((text.strip_suffix(suffix)?.trim_end(), Some(*tag)))))
    .unwrap_or((text, None))
}

/// Square brackets always hold a unit. Round ones may hold a remark, as in `Speed (GPS)`.
pub fn split_brackets(text: &str) -> Option<(&str, &str)> {
    let inside = |open, close| {
        let (name, unit) = text.strip_suffix(close)?.rsplit_once(open)?;
        Some((name.trim_end(), unit.trim()))
    };
    let is_unit = |unit: &str| Unit::parse(unit).is_some() || unit.to_lowercase().ends_with("hz");
    (inside('[', ']').or_else(|| inside('(', ')').filter(|(_, unit)| is_unit(unit))))
        .filter(|(name, _)| !name.is_empty())
}

/// `Speed|"mph"|0|150`, where a range and a rate follow the unit.
fn split_bars(text: &str) -> Option<(&str, &str)> {
    let mut parts = text.split('|').map(|part| part.trim_matches(['"', ' ']));
    parts.next().zip(parts.next())
}

/// `dist_km`, `Time/s`, `Speed km/h`, `speed_m_s` or `timeMs`. The longest unit wins.
fn split_suffix(text: &str) -> Option<(&str, &'static str)> {
    const SEPARATORS: [char; 6] = ['_', ' ', '/', '-', '.', ','];
    let mut pairs = text.chars().zip(text.char_indices().skip(1));
    pairs.find_map(|(previous, (start, letter))| {
        let starts_word = SEPARATORS.contains(&previous)
            || previous.is_lowercase() && (letter.is_uppercase() || letter == '%');
        (starts_word && text.len() - start <= 24).then_some(())?;
        let (name, suffix) =
            (text[..start].trim_end_matches(SEPARATORS), text[start..].to_lowercase());
        let unit = Unit::parse(&suffix.replace('_', "/"))?;
        (!name.is_empty() && !AMBIGUOUS_SUFFIXES.contains(&suffix.as_str()))
            .then_some((name, unit.symbol))
    })
}
