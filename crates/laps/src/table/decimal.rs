//! Numbers with a decimal point or a decimal comma.

/// Up to this many digits are exact in an `f64`, so one division rounds correctly.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const GROUP_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// This mark, and the one that groups thousands beside it.
    fn symbols(self) -> (u8, u8) {
        match self {
            Self::Point => (b'.', b','),
            Self::Comma => (b',', b'.'),
        }
    }

    /// The fast path, for numbers such as `-12.5`. `None` leaves the cell to [`parse`](Self::parse).
    #[inline]
    pub fn parse_plain(self, bytes: &[u8]) -> Option<f64> {
        let (sign, digits) = bytes.strip_prefix(b"-").map_or((1.0, bytes), |rest| (-1.0, rest));
        if digits.len() > EXACT_DIGITS || !digits.last()?.is_ascii_digit() {
            return None;
        }
        let (mut whole, mut decimals) = (0_i64, 0);
        for (index, &byte) in digits.iter().enumerate() {
            if byte.is_ascii_digit() {
                whole = whole * 10 + i64::from(byte - b'0');
            } else if byte == self.symbols().0 && decimals == 0 {
                decimals = digits.len() - index - 1;
            } else {
                return None;
            }
        }
        Some(sign * whole as f64 / POWERS_OF_TEN[decimals])
    }

    /// Any number, with an exponent or grouped thousands if need be. NaN is not one.
    pub fn parse(self, text: &str) -> Option<f64> {
        let (mark, group_mark) = self.symbols();
        if (self == Self::Point || !text.contains('.'))
            && let Ok(value) = text.parse::<f64>()
        {
            return (!value.is_nan()).then_some(value);
        }
        let (sign, text) = match text.strip_prefix(['-', '−']) {
            Some(rest) => ("-", rest),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        let (whole, fraction) = text.split_once(char::from(mark)).unwrap_or((text, ""));
        let groups: Vec<&str> = whole
            .split(|letter| letter == char::from(group_mark) || GROUP_SPACES.contains(&letter))
            .collect();
        let well_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        (groups.len() == 1 || well_grouped).then_some(())?;
        format!("{sign}{}.{fraction}", groups.concat()).parse().ok()
    }
}
