//! Numbers with a decimal point or a decimal comma, and how to tell which a file has.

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

    /// The fast path, for the likes of `-12.5`. `None` leaves the cell to [`parse`](Self::parse).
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

/// What some cells say about their decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    points: usize,
    commas: usize,
    /// Cells such as `1.234`, which could be either.
    doubtful_points: usize,
    doubtful_commas: usize,
}

impl Evidence {
    pub fn add(&mut self, cell: &[u8]) {
        if !cell.iter().any(|byte| b".,".contains(byte)) {
            return;
        }
        let read = |mark| super::cell::Cell::parse(cell, mark);
        let (with_point, with_comma) = (read(DecimalMark::Point), read(DecimalMark::Comma));
        match (with_point.is_value(), with_comma.is_value()) {
            (true, false) => self.points += 1,
            (false, true) => self.commas += 1,
            _ if with_point == with_comma => {}
            _ if cell.contains(&b'.') => self.doubtful_points += 1,
            _ => self.doubtful_commas += 1,
        }
    }

    /// The mark, if some cell can be read in only one way.
    pub fn proven(self) -> Option<DecimalMark> {
        let mark = if self.commas > self.points { DecimalMark::Comma } else { DecimalMark::Point };
        (self.points + self.commas > 0).then_some(mark)
    }

    /// The mark to take without proof.
    pub fn likeliest(self, delimiter: u8) -> DecimalMark {
        let commas_likely = delimiter == b';' || delimiter != b',' && self.has_doubtful_commas();
        if commas_likely && self.doubtful_points == 0 {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        }
    }

    pub fn has_doubtful_commas(self) -> bool {
        self.doubtful_commas > 0
    }
}
