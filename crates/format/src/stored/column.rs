//! The numbers of one field, and their encoding as differences.

use super::types::ColumnShape;

/// Third differences suit curved motion. Higher ones only amplify rounding.
pub const MAX_ORDER: u8 = 3;

/// A field that stops changing stops growing.
#[derive(Default)]
pub(super) struct Column {
    first_row: usize,
    numbers: Vec<u64>,
    /// That of `numbers`. Most rows only compare with it, and it would be a cache miss there.
    last: Option<u64>,
}

impl Column {
    pub fn last(&self) -> Option<u64> {
        self.last
    }

    /// Rows must come in order. Returns how many numbers it added.
    #[inline]
    pub fn set(&mut self, row: usize, number: u64) -> usize {
        let before = self.numbers.len();
        match self.last() {
            Some(last) if last == number => return 0,
            Some(last) => self.numbers.resize(row - self.first_row, last),
            None => self.first_row = row,
        }
        self.numbers.push(number);
        self.last = Some(number);
        self.numbers.len() - before
    }

    /// Appends the differences of the order that takes the fewest bits.
    pub fn encode(mut self, bytes: &mut Vec<u8>) -> ColumnShape {
        let numbers = &mut self.numbers[..];
        // An `f32` that was widened to `f64` ends in 29 zeros. A lone number is not worth a shift.
        let all_bits = numbers.iter().fold(0, |all, number| all | number);
        let shift = if numbers.len() > 1 { all_bits.trailing_zeros() as u8 } else { 0 };
        numbers.iter_mut().for_each(|number| *number >>= shift);
        let (mut order, mut bits) = (1, subtract(numbers));
        while order < MAX_ORDER && usize::from(order) < numbers.len() {
            let rest = &mut numbers[order.into()..];
            let fewer = subtract(rest);
            if fewer + significant_bits(rest[0]) >= bits {
                accumulate(rest);
                break;
            }
            (order, bits) = (order + 1, fewer);
        }
        numbers.iter().for_each(|&number| write_varint(zigzag(number), bytes));
        ColumnShape { first_row: self.first_row as u8, len: numbers.len() as u8, order, shift }
    }
}

/// Replaces each number but the first by its difference from the one before. Returns their bits.
fn subtract(numbers: &mut [u64]) -> u32 {
    let mut bits = 0;
    for index in (1..numbers.len()).rev() {
        numbers[index] = numbers[index].wrapping_sub(numbers[index - 1]);
        bits += significant_bits(numbers[index]);
    }
    bits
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

fn write_varint(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}
