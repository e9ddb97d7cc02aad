//! The notations that a number can have in a cell.

/// How a column's numbers were written. Where a column mixes them, the later one here counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// True and false, as 1 and 0.
    #[default]
    Boolean,
    Plain,
    /// Followed by the column's unit, as in `45 %`.
    WithUnit,
    /// A duration or time of day such as `1:23.456`, in seconds.
    Clock,
    /// A date with a time, in seconds since 1970.
    Date,
}
