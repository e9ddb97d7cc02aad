//! Lists of typed rows that take few bits each.

use std::{marker::PhantomData, ops::Range};

use tickscope_format::{
    packed::{Number, PackedTable, Row},
    sorted::first_where,
};

/// A value that is a fixed count of numbers.
pub trait PackedRow: Copy {
    const WIDTH: usize;

    fn numbers(self) -> impl IntoIterator<Item = u64>;
    fn from_row(row: Row<'_>) -> Self;
}

impl<T: Number> PackedRow for T {
    const WIDTH: usize = 1;

    fn numbers(self) -> impl IntoIterator<Item = u64> {
        [self.to_number()]
    }

    #[inline]
    fn from_row(row: Row<'_>) -> Self {
        row.get(0)
    }
}

/// Implements [`PackedRow`] for a struct whose fields are all [`Number`]s.
macro_rules! packed_row {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::packed_vec::PackedRow for $name {
            const WIDTH: usize = [$(stringify!($field)),+].len();

            #[inline]
            fn numbers(self) -> impl IntoIterator<Item = u64> {
                [$(tickscope_format::packed::Number::to_number(self.$field)),+]
            }

            // Once this is inlined, a field that the caller ignores is not unpacked.
            #[inline(always)]
            fn from_row(row: tickscope_format::packed::Row<'_>) -> Self {
                #[allow(non_camel_case_types)]
                enum Column { $($field),+ }
                Self { $($field: row.get(Column::$field as usize)),+ }
            }
        }
    };
}
pub(crate) use packed_row;

/// A list of typed rows in a [`PackedTable`]. Rows are read by value.
#[derive(Clone, Debug)]
pub struct PackedVec<T> {
    table: PackedTable,
    rows: PhantomData<T>,
}

impl<T: PackedRow> Default for PackedVec<T> {
    fn default() -> Self {
        Self { table: PackedTable::new(T::WIDTH), rows: PhantomData }
    }
}

impl<T: PackedRow> PackedVec<T> {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Panics past the end, as indexing does.
    #[inline(always)]
    pub fn at(&self, index: usize) -> T {
        T::from_row(self.table.row(index))
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn push(&mut self, row: T) {
        self.table.push(row.numbers());
    }

    /// Overwrites the row at `index`, or appends it if that is the length.
    pub fn put(&mut self, index: usize, row: T) {
        if index == self.len() {
            self.push(row);
        } else {
            self.table.set(index, row.numbers());
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.table.truncate(len);
    }

    pub fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = T> {
        range.map(|index| self.at(index))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.range(0..self.len())
    }

    /// How many rows at the front are the very ones that `other` has. More may be equal.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.table.shared_with(&other.table)
    }

    /// How many rows at the front satisfy `before`.
    pub fn partition_point(&self, before: impl Fn(T) -> bool) -> usize {
        first_where(0..self.len(), |index| !before(self.at(index)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tickscope_format::packed::BLOCK_ROWS;

    use super::*;

    proptest! {
        #![proptest_config(tickscope_fixtures::seeded_cases(128))]

        #[test]
        fn changes_act_as_on_a_vec_and_leave_copies_alone(
            changes in prop::collection::vec((0..3_u8, 0..5_usize, 0..3_usize, any::<u64>()), 1..12),
        ) {
            let (mut packed, mut plain, mut copies) = (PackedVec::default(), Vec::new(), Vec::new());
            for (kind, blocks, rows, number) in changes {
                let place = (blocks * BLOCK_ROWS / 2 + rows).saturating_sub(1);
                match kind {
                    0 => (0..place as u64).for_each(|row| {
                        packed.push(number ^ row);
                        plain.push(number ^ row);
                    }),
                    1 if place < plain.len() => {
                        packed.put(place, number);
                        plain[place] = number;
                    }
                    _ => {
                        packed.truncate(place);
                        plain.truncate(place);
                    }
                }
                copies.push((packed.clone(), plain.clone()));
            }
            for (copy, expected) in copies {
                prop_assert!(copy.iter().eq(expected.iter().copied()));
                let shared = copy.shared_with(&packed);
                prop_assert_eq!(&expected[..shared], &plain[..shared]);
            }
        }
    }
}
