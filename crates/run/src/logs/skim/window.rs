//! Looks at many bytes of a line at once. A loop over them would mispredict the length of each value.

use std::hint::black_box;

pub const WINDOW_BYTES: usize = 32;
const WORDS: usize = WINDOW_BYTES / 8;
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

#[derive(Clone, Copy)]
pub struct Window<'a>(&'a [u8; WINDOW_BYTES]);

impl<'a> Window<'a> {
    /// `None` near the end of `text`.
    #[inline(always)]
    pub fn at(text: &'a str, at: usize) -> Option<Self> {
        text.as_bytes().get(at..at.wrapping_add(WINDOW_BYTES))?.try_into().ok().map(Self)
    }

    /// How many bytes come before the first quote, escape or control, if it has one.
    #[inline(always)]
    pub fn plain_text(self) -> Option<usize> {
        // The high bit of each byte below `end`. A borrow spoils only the bytes after the first.
        let below =
            |word: u64, end: u64| word.wrapping_sub(EACH_BYTE * end) & !word & (EACH_BYTE << 7);
        (0..WORDS).find_map(|index| {
            let word = self.word(index);
            let equal = |byte: u8| below(word ^ (EACH_BYTE * u64::from(byte)), 1);
            let stops = equal(b'"') | equal(b'\\') | below(word, b' '.into());
            (stops != 0).then(|| 8 * index + stops.trailing_zeros() as usize / 8)
        })
    }

    #[inline(always)]
    fn word(self, index: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[index])
    }

    /// A bit for each byte that passes `test`, which the optimizer runs on all of them at once.
    #[inline(always)]
    fn bits(self, test: impl Fn(u8) -> bool) -> u64 {
        /// Moves the low bit of each byte to the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut passes = [0; WINDOW_BYTES];
        for (pass, &byte) in passes.iter_mut().zip(self.0) {
            *pass = test(byte).into();
        }
        // Without this barrier it would take the vector apart again.
        let passes = Window(black_box(&passes));
        (0..WORDS).fold(0, |bits, it| bits | passes.word(it).wrapping_mul(GATHER) >> 56 << (8 * it))
    }
}

/// Sets `ends` to a bit for each byte of `text` that no plain decimal goes on with: all but digits
/// and a first point. The bits after the last whole window mean nothing, and have room for a word.
pub fn find_decimal_ends(text: &[u8], ends: &mut Vec<u8>) {
    let (windows, mut after_point) = (text.as_chunks::<WINDOW_BYTES>().0, 0);
    ends.resize(windows.len() * WORDS + 8, 0);
    for (window, ends) in windows.iter().map(Window).zip(ends.as_chunks_mut().0) {
        let digits = window.bits(|byte| byte.is_ascii_digit());
        let points = window.bits(|byte| byte == b'.');
        // The carry of this sum runs from each point to the end of the digits after it.
        let sum = digits + (points << 1 | after_point);
        after_point = sum >> WINDOW_BYTES;
        *ends = ((!(digits | points) | (sum & points)) as u32).to_le_bytes();
    }
}

/// Some bytes that a window may start with.
#[derive(Clone, Copy)]
pub struct Start {
    words: [u64; WORDS],
    masks: [u64; WORDS],
}

impl Start {
    /// No UTF-8 has these bytes.
    pub const NEVER: Self = Self { words: [u64::MAX; WORDS], masks: [u64::MAX; WORDS] };

    /// `None` if `length` is more than the window.
    pub fn of(window: Window<'_>, length: usize) -> Option<Self> {
        let mut mask = [0; WINDOW_BYTES];
        mask.get_mut(..length)?.fill(u8::MAX);
        let [words, masks] =
            [window, Window(&mask)].map(|it| std::array::from_fn(|at| it.word(at)));
        Some(Self { words, masks })
    }

    #[inline(always)]
    pub fn begins(&self, window: Window<'_>) -> bool {
        let is_same = |it: usize| (window.word(it) ^ self.words[it]) & self.masks[it] == 0;
        is_same(0) && (self.masks[1] == 0 || (1..WORDS).all(is_same))
    }
}
