//! Formats numbers, counts and untrusted text for people to read.

/// `1207` as `1,207`.
pub fn grouped(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 step`, `1,207 steps`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Nanoseconds as milliseconds, with a decimal only while it matters: `8.3`, `16.7`, `950`.
pub fn milliseconds(nanos: u64) -> String {
    let text = format!("{:.1}", nanos as f64 / 1e6);
    if nanos < 50_000_000 { text } else { grouped((nanos as f64 / 1e6).round() as u64) }
}

/// Whether it is a control character, or a Unicode mark that reorders or breaks a line.
pub fn steers_terminal(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces each such character with U+FFFD, except for line breaks.
pub fn printable(text: &str) -> String {
    text.replace(|letter| letter != '\n' && steers_terminal(letter), "\u{fffd}")
}

/// As [`printable`], and line breaks become `↵`, so that the text cannot pass for another line.
pub fn single_line(text: &str) -> String {
    printable(text).replace('\n', "↵")
}

/// Cuts the middle out of each very long line, such as one that quotes a whole file.
pub fn abridged(message: &str) -> String {
    const KEPT_AT_EACH_END: usize = 500;
    let abridge = |line: &str| {
        let head_end = line.floor_char_boundary(KEPT_AT_EACH_END);
        let tail_start = line.ceil_char_boundary(line.len().saturating_sub(KEPT_AT_EACH_END));
        if tail_start > head_end + KEPT_AT_EACH_END {
            format!("{} … {}", &line[..head_end], &line[tail_start..])
        } else {
            line.to_owned()
        }
    };
    message.split_inclusive('\n').map(abridge).collect()
}

/// The width to pad a column of text to. A cell that is wider than any screen overflows its column.
pub fn column_width<'a>(cells: impl Iterator<Item = &'a String>) -> usize {
    const MAX_WIDTH: usize = 200;
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0).min(MAX_WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1000, 1234567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([1, 2].map(|n| counted(n, "step")), ["1 step", "2 steps"]);
        assert_eq!([8_333_333, 1_095_000_000].map(milliseconds), ["8.3", "1,095"]);
    }

    #[test]
    fn only_a_very_long_line_is_abridged() {
        let (short, long) = ("é".repeat(700), format!("<{}>", "é".repeat(9000)));
        let ends = "é".repeat(249);
        assert_eq!(abridged(&format!("{short}\n{long}")), format!("{short}\n<{ends} … {ends}>"));
    }
}
