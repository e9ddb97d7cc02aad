//! The numbers of one field, and their encoding as differences.

use super::{MAX_ROWS, types::ColumnShape};

/// Third differences suit curved motion. Higher ones only amplify rounding.
pub const MAX_ORDER: u8 = 3;
/// The order of a column is chosen from about this many of its rows.
const SAMPLED_ROWS: usize = 32;
const MAX_VARINT_BYTES: usize = 10;

/// A field that stops changing stops growing.
#[derive(Default)]
pub(super) struct Column {
    first_row: usize,
    /// Those of the rows before the last change. A field that never changes allocates nothing.
    earlier: Vec<u64>,
    last: Option<u64>,
}

impl Column {
    pub fn last(&self) -> Option<u64> {
        self.last
    }

    /// Rows must come in order. Returns how many numbers it added.
    #[inline(always)]
    pub fn set(&mut self, row: usize, number: u64) -> usize {
        match self.last.replace(number) {
            Some(last) if last == number => 0,
            Some(last) => {
                let (before, len) = (self.earlier.len(), row - self.first_row);
                if len == before + 1 && len < self.earlier.capacity() {
                    self.earlier.push(last);
                } else {
                    self.repeat_up_to(len, last);
                }
                len - before
            }
            None => {
                self.first_row = row;
                1
            }
        }
    }

    /// It leaves room for one more, which `encode` needs.
    #[inline(never)]
    fn repeat_up_to(&mut self, len: usize, number: u64) {
        if len >= self.earlier.capacity() {
            self.earlier.reserve_exact((6 * len).min(MAX_ROWS) - self.earlier.len());
        }
        self.earlier.resize(len, number);
    }

    /// Appends the differences of the order that takes the fewest bits.
    pub fn encode(mut self, bytes: &mut Vec<u8>) -> ColumnShape {
        let mut last = [self.last.expect("a node has a number from its first row on")];
        let numbers = if self.earlier.is_empty() {
            &mut last[..]
        } else {
            self.earlier.extend(last);
            &mut self.earlier[..]
        };
        // An `f32` that was widened to `f64` ends in 29 zeros. A lone number is not worth a shift.
        let all_bits = numbers.iter().fold(0, |all, number| all | number);
        let shift = if numbers.len() > 1 { all_bits.trailing_zeros() as u8 } else { 0 };
        numbers.iter_mut().for_each(|number| *number >>= shift);
        let order = best_order(numbers);
        (0..order.into()).for_each(|kept| subtract(&mut numbers[kept..]));
        write_varints(numbers, bytes);
        ColumnShape { first_row: self.first_row as u8, len: numbers.len() as u8, order, shift }
    }
}

fn best_order(numbers: &[u64]) -> u8 {
    let mut bits = [0; MAX_ORDER as usize];
    for window in numbers
        .array_windows::<{ MAX_ORDER as usize + 1 }>()
        .step_by(1 + numbers.len() / SAMPLED_ROWS)
    {
        let mut window = *window;
        for (kept, bits) in bits.iter_mut().enumerate() {
            subtract(&mut window[kept..]);
            *bits += significant_bits(window[MAX_ORDER as usize]);
        }
    }
    (1..=MAX_ORDER).min_by_key(|&order| bits[usize::from(order) - 1]).expect("there are orders")
}

/// Replaces each number but the first by its difference from the one before.
#[inline]
fn subtract(numbers: &mut [u64]) {
    let mut before = 0;
    for number in numbers {
        *number = number.wrapping_sub(std::mem::replace(&mut before, *number));
    }
}

#[inline]
pub fn accumulate(numbers: &mut [u64]) {
    let mut sum = 0_u64;
    for number in numbers {
        sum = sum.wrapping_add(*number);
        *number = sum;
    }
}

fn significant_bits(difference: u64) -> u32 {
    u64::BITS - zigzag(difference).leading_zeros()
}

fn zigzag(difference: u64) -> u64 {
    (difference << 1) ^ (difference >> 63).wrapping_neg()
}

fn write_varints(differences: &[u64], bytes: &mut Vec<u8>) {
    let mut end = bytes.len();
    bytes.resize(end + differences.len() * MAX_VARINT_BYTES, 0);
    for &difference in differences {
        let mut number = zigzag(difference);
        while number >= 1 << 28 {
            bytes[end] = number as u8 | 0x80;
            (number, end) = (number >> 7, end + 1);
        }
        // Noise makes the length unpredictable, so the last four bytes take no branch.
        let rest = number as u32;
        let len = 1 + [7, 14, 21].map(|bits| usize::from(rest >> bits != 0)).iter().sum::<usize>();
        let halves = rest & 0x3fff | (rest & !0x3fff) << 2;
        let word =
            halves & 0x007f_007f | (halves & !0x007f_007f) << 1 | 0x80_8080 >> (32 - 8 * len);
        bytes[end..end + 4].copy_from_slice(&word.to_le_bytes());
        end += len;
    }
    bytes.truncate(end);
}
