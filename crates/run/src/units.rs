//! Units as people spell them, and conversions between them.

/// What a unit measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Time,
    Length,
    Speed,
    Acceleration,
    Angle,
    Rotation,
    Pressure,
    Temperature,
    Share,
}

/// A unit that can be converted to others of its quantity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub symbol: &'static str,
    pub quantity: Quantity,
    /// Its size in the base unit: seconds, metres, metres a second and so on.
    pub size: f64,
    /// Where its zero lies in the base unit. Only temperatures have one.
    zero: f64,
}

const DEGREES_PER_RADIAN: f64 = 180.0 / std::f64::consts::PI;

/// The symbol, quantity and size of each unit, and its other spellings in lower case.
const UNITS: &[(&str, Quantity, f64, &[&str])] = {
    use Quantity::*;
    &[
        ("s", Time, 1.0, &["sec", "secs", "second", "seconds", "sek"]),
        ("ms", Time, 1e-3, &["msec", "millis", "millisecond", "milliseconds"]),
        ("µs", Time, 1e-6, &["us", "μs", "usec", "micros", "microseconds"]),
        ("ns", Time, 1e-9, &["nanos", "nanoseconds"]),
        ("min", Time, 60.0, &["mins", "minutes"]),
        ("h", Time, 3600.0, &["hr", "hour", "hours"]),
        ("m", Length, 1.0, &["meter", "meters", "metre", "metres"]),
        ("km", Length, 1e3, &["kms", "kilometer", "kilometers", "kilometre", "kilometres"]),
        ("dm", Length, 0.1, &[]),
        ("cm", Length, 1e-2, &[]),
        ("mm", Length, 1e-3, &[]),
        ("in", Length, 0.0254, &["inch", "inches"]),
        ("ft", Length, 0.3048, &["foot", "feet"]),
        ("yd", Length, 0.9144, &["yards"]),
        ("mi", Length, 1609.344, &["mile", "miles"]),
        ("m/s", Speed, 1.0, &["mps", "m/sec", "ms-1"]),
        ("km/h", Speed, 1.0 / 3.6, &["kmh", "kph", "kmph", "km/hr"]),
        ("mph", Speed, 0.44704, &["mi/h", "miles/h"]),
        ("ft/s", Speed, 0.3048, &["ft/sec"]),
        ("kn", Speed, 1852.0 / 3600.0, &["kt", "kts", "knots"]),
        ("m/s²", Acceleration, 1.0, &["m/s2", "m/s^2", "m/s/s"]),
        ("g", Acceleration, 9.80665, &[]),
        ("deg", Angle, 1.0, &["°", "degree", "degrees"]),
        ("rad", Angle, DEGREES_PER_RADIAN, &["radians"]),
        ("arcmin", Angle, 1.0 / 60.0, &[]),
        ("arcmin west", Angle, -1.0 / 60.0, &["arcminwest"]),
        ("deg/s", Rotation, 1.0, &["°/s"]),
        ("rad/s", Rotation, DEGREES_PER_RADIAN, &[]),
        ("rpm", Rotation, 6.0, &["1/min", "revs/min"]),
        ("Pa", Pressure, 1.0, &[]),
        ("kPa", Pressure, 1e3, &[]),
        ("mbar", Pressure, 1e2, &["hpa"]),
        ("bar", Pressure, 1e5, &[]),
        ("psi", Pressure, 6_894.757, &[]),
        ("°C", Temperature, 1.0, &["c", "degc"]),
        ("°F", Temperature, 5.0 / 9.0, &["f", "degf"]),
        ("%", Share, 1.0, &["pct", "percent"]),
    ]
};

impl Unit {
    /// The unit with this spelling, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase().replace(' ', "");
        Self::listed(&text).or_else(|| Self::length_per_time(&text))
    }

    fn listed(text: &str) -> Option<Self> {
        let &(symbol, quantity, size, _) = UNITS.iter().find(|(symbol, _, _, spellings)| {
            symbol.eq_ignore_ascii_case(text) || spellings.contains(&text)
        })?;
        let zero = if symbol == "°F" { -32.0 * size } else { 0.0 };
        Some(Self { symbol, quantity, size, zero })
    }

    /// A speed that is spelled out, as in `meters per sec` or `miles/hour`.
    fn length_per_time(text: &str) -> Option<Self> {
        let (length, time) = text.split_once("per").or_else(|| text.split_once('/'))?;
        let [length, time] = [length, time].map(|part| Self::listed(part.trim_matches('/')));
        let symbols = format!("{}/{}", length?.symbol, time?.symbol);
        Self::listed(&symbols).filter(|unit| unit.quantity == Quantity::Speed)
    }

    /// The symbols of the units that it can be shown in, with its own.
    pub fn alternatives(self) -> impl Iterator<Item = &'static str> {
        let alike = UNITS.iter().filter(move |(_, quantity, ..)| *quantity == self.quantity);
        // Minutes of arc are only how some loggers write a position.
        let is_usual = move |symbol: &&str| *symbol == self.symbol || !symbol.starts_with("arcmin");
        alike.map(|(symbol, ..)| *symbol).filter(is_usual)
    }

    /// Like [`parse`](Self::parse), if the unit measures `quantity`.
    pub fn parse_as(text: &str, quantity: Quantity) -> Option<Self> {
        Self::parse(text).filter(|unit| unit.quantity == quantity)
    }
}

/// Converts values from one unit to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    factor: f64,
    offset: f64,
}

impl Conversion {
    pub const NONE: Self = Self { factor: 1.0, offset: 0.0 };

    /// `None` if the two do not measure the same thing. A missing unit matches any other.
    pub fn between(from: &str, to: &str) -> Option<Self> {
        if from.is_empty() || to.is_empty() || from.eq_ignore_ascii_case(to) {
            return Some(Self::NONE);
        }
        let from = Unit::parse(from)?;
        let to = Unit::parse_as(to, from.quantity)?;
        Some(Self { factor: from.size / to.size, offset: (from.zero - to.zero) / to.size })
    }

    pub fn apply(self, value: f32) -> f32 {
        (f64::from(value) * self.factor + self.offset) as f32
    }
}

/// Converts lengths to metres if `unit` is one of length, and returns the unit they are now in.
pub fn convert_to_metres(lengths: &mut [f64], unit: &str) -> String {
    let Some(unit) = Unit::parse_as(unit, Quantity::Length) else { return unit.to_owned() };
    if unit.symbol != "m" {
        // Round, or 1.21 km would become slightly more than 1,210 m and miss a stop at that
        // distance.
        lengths.iter_mut().for_each(|length| *length = (*length * unit.size * 1e6).round() / 1e6);
    }
    "m".to_owned()
}
