//! Lists of numbers that take few bits for each row, and can still be read at any index.
//!
//! A run has several rows for each step. Most of their numbers rise steadily or take few values.

mod block;
mod table;
#[cfg(test)]
mod tests;

use std::{marker::PhantomData, ops::Range};

pub use self::table::{PackedTable, Row};
use crate::{exec::Exec, sorted::first_where};

/// A value that fits in 64 bits.
pub trait Number: Copy {
    fn to_number(self) -> u64;
    fn from_number(number: u64) -> Self;
}

/// Implements [`Number`] from a function each way.
#[macro_export]
macro_rules! number {
    ($type:ty, $to:expr, $from:expr) => {
        impl $crate::packed::Number for $type {
            #[inline]
            fn to_number(self) -> u64 {
                ($to)(self)
            }

            #[inline]
            fn from_number(number: u64) -> Self {
                ($from)(number)
            }
        }
    };
}
pub use number;

number!(Exec, |exec: Exec| exec.0.into(), |number: u64| Exec(number as u32));
number!(u64, u64::from, u64::from);
number!(u32, u64::from, |number: u64| number as u32);
number!(bool, u64::from, |number: u64| number != 0);
number!(f64, f64::to_bits, f64::from_bits);
number!(f32, |it: f32| it.to_bits().into(), |number: u64| f32::from_bits(number as u32));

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
#[macro_export]
macro_rules! packed_row {
    ($name:ident { $($field:ident),+ $(,)? }) => {
        impl $crate::packed::PackedRow for $name {
            const WIDTH: usize = [$(stringify!($field)),+].len();

            #[inline]
            fn numbers(self) -> impl IntoIterator<Item = u64> {
                [$($crate::packed::Number::to_number(self.$field)),+]
            }

            // Once this is inlined, a field that the caller ignores is not unpacked.
            #[inline(always)]
            fn from_row(row: $crate::packed::Row<'_>) -> Self {
                #[allow(non_camel_case_types)]
                enum Column { $($field),+ }
                Self { $($field: row.get(Column::$field as usize)),+ }
            }
        }
    };
}
pub use packed_row;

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
