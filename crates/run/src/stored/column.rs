//! Reads the numbers of one field from their differences.

use tickscope_format::stored::{
    column::{MAX_ORDER, accumulate},
    types::ColumnShape,
};

/// Appends a column's numbers to `numbers`. `None` if the bytes are not such a column.
pub fn decode(shape: ColumnShape, bytes: &mut &[u8], numbers: &mut Vec<u64>) -> Option<()> {
    if shape.len == 0 || shape.order > MAX_ORDER || u32::from(shape.shift) >= u64::BITS {
        return None;
    }
    let start = numbers.len();
    for _ in 0..shape.len {
        let zigzagged = read_varint(bytes)?;
        numbers.push((zigzagged >> 1) ^ (zigzagged & 1).wrapping_neg());
    }
    for kept in (0..usize::from(shape.order)).rev() {
        accumulate(numbers.get_mut(start + kept..)?);
    }
    numbers[start..].iter_mut().for_each(|number| *number <<= shape.shift);
    Some(())
}

#[inline]
fn read_varint(bytes: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}
