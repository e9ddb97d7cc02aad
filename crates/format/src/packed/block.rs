//! Packs each column of a full block in the fewest bits that keep all its numbers exactly.

const ROW_BITS: u32 = 10;
pub const BLOCK_ROWS: usize = 1 << ROW_BITS;
/// A column with at most this many different numbers can list them, and store their places.
const MAX_LISTED: usize = 128;
/// A column that needs no more bits than this gains too little from a list.
const MAX_BITS_UNLISTED: u32 = 10;

type Numbers = [u64; BLOCK_ROWS];

#[derive(Clone, Debug)]
pub struct PackedBlock {
    columns: Box<[Column]>,
    words: Box<[u64]>,
}

/// Each row has a code of `bits` bits. The codes lie end to end from `first_word` on.
#[derive(Clone, Copy, Debug)]
struct Column {
    meaning: Meaning,
    first_word: u32,
    bits: u8,
    /// How many low bits are zero in every number, and are left out. A widened `f32` has 29.
    shift: u8,
}

#[derive(Clone, Copy, Debug)]
enum Meaning {
    /// A code is the number's height above a line, which rises by `rise` over the whole block.
    AboveLine { base: u64, rise: i64 },
    /// A code is a place in the list of numbers that starts at this word.
    Listed { list: u32 },
}

impl PackedBlock {
    /// `rows` holds `BLOCK_ROWS` rows of `width` numbers.
    pub fn of(rows: &[u64], width: usize) -> Self {
        let (mut words, mut numbers) = (Vec::new(), [0; BLOCK_ROWS]);
        let columns = (0..width).map(|column| {
            exact_line(&rows[column..], width).unwrap_or_else(|| {
                for (number, row) in numbers.iter_mut().zip(rows.chunks_exact(width)) {
                    *number = row[column];
                }
                pack_column(&mut numbers, &mut words)
            })
        });
        // A copy of the exact size leaves no hole in the heap, as shrinking in place would.
        Self { columns: columns.collect(), words: words[..].into() }
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> u64 {
        let Some(&Column { meaning, first_word, bits, shift }) = self.columns.get(column) else {
            return 0;
        };
        let word = |index: usize| *self.words.get(index).unwrap_or(&0);
        let code = if bits == 0 {
            0
        } else {
            let bit = row * bits as usize;
            let index = first_word as usize + bit / 64;
            let pair = u128::from(word(index)) | u128::from(word(index + 1)) << 64;
            (pair >> (bit % 64)) as u64 & u64::MAX >> (64 - bits)
        };
        let number = match meaning {
            Meaning::AboveLine { base, rise } => {
                base.wrapping_add(height(rise, row)).wrapping_add(code)
            }
            Meaning::Listed { list } => word(list as usize + code as usize),
        };
        number << shift
    }

    pub fn unpack(&self) -> Vec<u64> {
        let width = self.columns.len();
        (0..BLOCK_ROWS * width).map(|index| self.get(index / width, index % width)).collect()
    }

    #[cfg(test)]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.columns) + size_of_val(&*self.words)
    }
}

#[inline]
fn height(rise: i64, row: usize) -> u64 {
    (rise.wrapping_mul(row as i64) >> ROW_BITS) as u64
}

fn heights(rise: i64) -> impl Iterator<Item = u64> {
    (0..BLOCK_ROWS).map(move |row| height(rise, row))
}

/// The quick answer for half of all columns. The column's numbers are `width` apart.
fn exact_line(numbers: &[u64], width: usize) -> Option<Column> {
    let (base, mut expected) = (numbers[0], numbers[0]);
    let slope = i32::try_from(numbers[width].wrapping_sub(base) as i64).ok()?;
    let is_exact = numbers.iter().step_by(width).all(|&number| {
        number == std::mem::replace(&mut expected, number.wrapping_add_signed(slope.into()))
    });
    let meaning = Meaning::AboveLine { base, rise: i64::from(slope) << ROW_BITS };
    is_exact.then_some(Column { meaning, first_word: 0, bits: 0, shift: 0 })
}

/// Overwrites `numbers` with their codes. All sums wrap, so any numbers read back exactly.
fn pack_column(numbers: &mut Numbers, words: &mut Vec<u64>) -> Column {
    let shift = numbers.iter().fold(1 << 63, |all, number| all | number).trailing_zeros() as u8;
    if shift > 0 {
        numbers.iter_mut().for_each(|number| *number >>= shift);
    }
    let (base, rise, line_bits) = best_line(numbers);
    let list = (line_bits > MAX_BITS_UNLISTED).then(|| replace_by_places(numbers)).flatten();
    let (meaning, bits) = match list {
        Some(list) => {
            let meaning = Meaning::Listed { list: words.len() as u32 };
            words.extend(&list);
            (meaning, bits_for(list.len() as u64 - 1))
        }
        None => {
            for (number, height) in numbers.iter_mut().zip(heights(rise)) {
                *number = number.wrapping_sub(base).wrapping_sub(height);
            }
            (Meaning::AboveLine { base, rise }, line_bits)
        }
    };
    let first_word = words.len() as u32;
    if bits > 0 {
        append_codes(numbers, bits, words);
    }
    Column { meaning, first_word, bits: bits as u8, shift }
}

/// The base, rise and bits of a level line or of one through both ends, whichever needs fewer.
fn best_line(numbers: &Numbers) -> (u64, i64, u32) {
    let fit = |rise: i64| {
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        for (number, height) in numbers.iter().zip(heights(rise)) {
            let above = number.wrapping_sub(height) as i64;
            (low, high) = (low.min(above), high.max(above));
        }
        (low as u64, rise, bits_for(high.abs_diff(low)))
    };
    let climb = numbers[BLOCK_ROWS - 1].wrapping_sub(numbers[0]) as i64;
    let rise = climb.wrapping_add(climb / (BLOCK_ROWS as i64 - 1));
    match fit(rise) {
        sloped @ ((_, 0, _) | (_, _, 0)) => sloped,
        sloped => std::cmp::min_by_key(fit(0), sloped, |(_, _, bits)| *bits),
    }
}

/// Replaces each number by its place in the list that it returns, unless that would be too long.
fn replace_by_places(numbers: &mut Numbers) -> Option<Vec<u64>> {
    const EMPTY: u8 = u8::MAX;
    const SLOT_BITS: u32 = 9;
    let (mut list, mut slots) = (Vec::with_capacity(MAX_LISTED), [EMPTY; 1 << SLOT_BITS]);
    let mut places = [0; BLOCK_ROWS];
    for (&number, place) in numbers.iter().zip(&mut places) {
        let mut slot = (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        while slots[slot] != EMPTY && list[usize::from(slots[slot])] != number {
            slot = (slot + 1) % slots.len();
        }
        if slots[slot] == EMPTY {
            if list.len() == MAX_LISTED {
                return None;
            }
            slots[slot] = list.len() as u8;
            list.push(number);
        }
        *place = slots[slot];
    }
    *numbers = places.map(u64::from);
    Some(list)
}

/// The codes of a block fill a whole number of words.
fn append_codes(codes: &Numbers, bits: u32, words: &mut Vec<u64>) {
    let (mut word, mut filled) = (0, 0);
    for &code in codes {
        word |= code << filled;
        filled += bits;
        if filled >= 64 {
            words.push(word);
            filled -= 64;
            word = code.unbounded_shr(bits - filled);
        }
    }
}

fn bits_for(highest: u64) -> u32 {
    u64::BITS - highest.leading_zeros()
}
