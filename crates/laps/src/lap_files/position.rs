//! The columns that say where the run was: latitude and longitude, or a game's coordinates.

use tickscope_engine::sim::Role;
use tickscope_run::{
    telemetry::{Gps, MAX_SAMPLE_GAP_S},
    units::Quantity,
};

use super::{field::Field, heading::Tag, names::coordinate_rank};

/// GPS noise is about this large, so smaller moves must not add up to a distance.
const GPS_NOISE_M: f64 = 2.0;

/// A point for each row, on a flat map. A row without a position has NaN.
pub struct MapPath {
    pub points: Vec<[f64; 2]>,
    /// "m", or empty if the coordinates have no unit.
    pub unit: &'static str,
    /// The columns, as a phrase.
    pub source: String,
    pub is_gps: bool,
}

/// Tags x, and whichever of y and z varies more, as the position. Games differ on which is up.
pub fn tag_coordinates(fields: &mut [Field]) {
    if tagged(fields, Role::PositionX).is_some() {
        return;
    }
    let is_length = |field: &Field| field.unit().is_none_or(|it| it.quantity == Quantity::Length);
    let named = |letter| best_named(fields, &[letter], is_length).map(|field| field.index);
    let extent = |&index: &usize| {
        let values = || fields[index].samples();
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let others = [named("z"), named("y")].into_iter().flatten();
    let across = others.max_by(|a, b| extent(a).total_cmp(&extent(b)));
    if let (Some(x), Some(y)) = (named("x"), across) {
        fields[x].heading.tag = Some(Tag::Role(Role::PositionX));
        fields[y].heading.tag = Some(Tag::Role(Role::PositionY));
    }
}

/// Gives coordinates without a unit the one that other columns show.
pub fn complete_unit(fields: &mut [Field], unit: &str) {
    let columns = tagged_columns(fields).filter(|_| gps_columns(fields).is_none());
    for index in columns.map(|pair| pair.map(|field| field.index)).into_iter().flatten() {
        fields[index].complete_unit(unit);
    }
}

pub fn gps(fields: &[Field]) -> Option<Gps> {
    let [latitude, longitude] = gps_columns(fields)?;
    Some(Gps {
        latitude: degrees(latitude, 90.0).collect(),
        longitude: degrees(longitude, 180.0).collect(),
    })
}

impl MapPath {
    pub fn of(fields: &[Field], gps: Option<&Gps>) -> Option<Self> {
        let phrase = |[a, b]: [&Field; 2]| format!("\"{}\" and \"{}\"", a.label, b.label);
        if let Some(gps) = gps
            && let Some(plane) = gps.plane(0..gps.latitude.len())
        {
            let points = (0..gps.latitude.len()).map(|row| plane.metres(gps.fix(row))).collect();
            let source = phrase(gps_columns(fields)?);
            return Some(Self { points, unit: "m", source, is_gps: true });
        }
        let [x, y] = tagged_columns(fields)?;
        let (unit, size) = x.unit().map_or(("", 1.0), |unit| ("m", unit.size));
        let pairs = x.numbers.values.iter().zip(&y.numbers.values);
        let points = pairs.map(|(x, y)| [x * size, y * size]).collect();
        Some(Self { points, unit, source: phrase([x, y]), is_gps: false })
    }

    /// The length of the path up to each row.
    pub fn lengths(&self, time_s: &[f64]) -> Vec<f64> {
        let min_move = if self.is_gps { GPS_NOISE_M } else { 0.0 };
        let mut lengths = vec![f64::NAN; self.points.len()];
        // The row that moves are measured from, and the last row with a new position.
        let mut rows: Option<(usize, usize)> = None;
        for (row, point) in self.points.iter().enumerate() {
            if !(point[0] + point[1]).is_finite() {
                continue;
            }
            let Some((anchor, changed)) = &mut rows else {
                (lengths[row], rows) = (0.0, Some((row, row)));
                continue;
            };
            // A slow receiver's fix is repeated until the next one, which is not standing still.
            if *point != self.points[*changed] {
                *changed = row;
            } else if self.is_gps && time_s[row] - time_s[*changed] < MAX_SAMPLE_GAP_S {
                continue;
            }
            let from = self.points[*anchor];
            let moved = apart(from, *point);
            lengths[row] = lengths[*anchor] + moved;
            if moved >= min_move {
                *anchor = row;
            }
        }
        lengths
    }
}

/// The latitude and the longitude.
pub fn gps_columns(fields: &[Field]) -> Option<[&Field; 2]> {
    let column = |nouns: &[&str], limit: f64| {
        best_named(fields, nouns, |field| {
            field.unit().is_none_or(|unit| unit.quantity == Quantity::Angle)
                && degrees(field, limit).any(f64::is_finite)
        })
    };
    Some([
        column(&["latitude", "lat"], 90.0)?,
        column(&["longitude", "long", "lon", "lng"], 180.0)?,
    ])
}

fn degrees(field: &Field, limit: f64) -> impl Iterator<Item = f64> {
    let size = field.unit().map_or(1.0, |unit| unit.size);
    // A receiver without a fix writes zeros.
    let fix = move |value: f64| if value != 0.0 && value.abs() <= limit { value } else { f64::NAN };
    field.numbers.values.iter().map(move |value| fix(value * size))
}

fn tagged_columns(fields: &[Field]) -> Option<[&Field; 2]> {
    Some([tagged(fields, Role::PositionX)?, tagged(fields, Role::PositionY)?])
}

fn tagged(fields: &[Field], role: Role) -> Option<&Field> {
    let has_role = |field: &&Field| field.heading.tag == Some(Tag::Role(role));
    fields.iter().filter(has_role).find(|field| field.samples().next().is_some())
}

fn best_named<'a>(
    fields: &'a [Field],
    nouns: &[&str],
    fits: impl Fn(&Field) -> bool,
) -> Option<&'a Field> {
    let ranked = fields.iter().filter_map(|field| {
        let rank = coordinate_rank(&field.heading.name, nouns)?;
        (field.samples().next().is_some() && fits(field)).then_some((rank, field))
    });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

/// `hypot` takes several times as long, and no course is large enough to need it.
pub fn apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt()
}
