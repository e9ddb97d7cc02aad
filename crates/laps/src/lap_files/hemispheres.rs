//! Signs latitude and longitude by the columns of N or S and of E or W that some receivers write.

use tickscope_run::telemetry::name_words;

use super::{field::Field, position::gps_columns};
use crate::table::{Cells, Column};

/// For latitude and longitude: the positive and the negative side, and words for its column.
const AXES: [([&str; 2], &[&str]); 2] = [
    (["north", "south"], &["ns", "n", "north", "lat", "latitude", "hemisphere"]),
    (["east", "west"], &["ew", "e", "east", "lon", "long", "lng", "longitude", "hemisphere"]),
];

/// A column that holds only the two sides of one axis.
pub struct Hemispheres {
    axis: usize,
    index: usize,
    is_named_so: bool,
    /// For each row. An empty cell leaves it as it was.
    is_negative: Vec<bool>,
}

pub fn find(columns: &[Column]) -> Vec<Hemispheres> {
    let of = |axis: usize, (index, column): (usize, &Column)| {
        let Cells::Text { words, rows } = &column.cells else { return None };
        let (sides, names) = AXES[axis];
        let side_of = |word: &String| {
            let word = word.to_lowercase();
            Some(sides.iter().position(|side| word == *side || word == side[..1])? == 1)
        };
        let sides: Vec<Option<bool>> = words.iter().map(side_of).collect();
        let mut last = *sides.iter().flatten().next()?;
        let held = |&word: &u32| {
            last = sides[word as usize].unwrap_or(last);
            last
        };
        let is_named_so = name_words(&column.name).iter().any(|word| names.contains(&&**word));
        Some(Hemispheres { axis, index, is_named_so, is_negative: rows.iter().map(held).collect() })
    };
    let columns = columns.iter().enumerate();
    columns.flat_map(|column| [0, 1].map(|axis| of(axis, column))).flatten().collect()
}

/// A tyre may be S or W too. So a column needs a fitting name, unless each coordinate has one after it.
pub fn apply(found: &[Hemispheres], fields: &mut [Field]) {
    let Some(coordinates) = gps_columns(fields).map(|it| it.map(|field| field.index)) else {
        return;
    };
    let follows = |it: &&Hemispheres| it.index == coordinates[it.axis] + 1;
    let both_follow = found.iter().filter(follows).count() == 2;
    for (axis, index) in coordinates.into_iter().enumerate() {
        let fits = |it: &&Hemispheres| if both_follow { follows(it) } else { it.is_named_so };
        let Some(signs) = found.iter().filter(|it| it.axis == axis).find(fits) else { continue };
        let rows = fields[index].numbers.values.iter_mut().zip(&signs.is_negative);
        rows.filter(|(_, is_negative)| **is_negative).for_each(|(value, _)| *value = -value.abs());
    }
}
