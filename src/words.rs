//! Numbers and counts as people read them.

/// `1207` as `1,207`.
pub fn grouped(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1000, 1234567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([1, 2].map(|n| counted(n, "step")), ["1 step", "2 steps"]);
        assert_eq!([8_333_333, 1_095_000_000].map(milliseconds), ["8.3", "1,095"]);
    }
}
