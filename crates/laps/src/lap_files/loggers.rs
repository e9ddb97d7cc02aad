//! What the files of known loggers leave unsaid. All other rules are the same for every file.

use tickscope_run::telemetry::name_key;

use super::field::Field;

struct Logger {
    /// The file has all of these columns.
    columns: &'static [&'static str],
    /// The file has this line above its header, unless it is empty.
    line: &'static str,
    /// The units of the columns that name none. `row` is the row number, for a file with no clock.
    units: &'static [(&'static str, &'static str)],
}

const VBOX_COLUMNS: &[&str] = &["time", "lat"];

/// Every entry that matches is applied, and the first unit that a column gets stays.
const LOGGERS: &[Logger] = &[
    // Racelogic VBOX, and the apps that write its `.vbo` files.
    Logger { columns: VBOX_COLUMNS, line: "velocity knots", units: &[("velocity", "kn")] },
    Logger { columns: VBOX_COLUMNS, line: "velocity kmh", units: &[("velocity", "km/h")] },
    Logger {
        columns: VBOX_COLUMNS,
        line: "[column names]",
        units: &[
            ("time", "hhmmss"),
            ("lat", "arcmin"),
            ("long", "arcmin west"),
            ("lng", "arcmin west"),
        ],
    },
    // Garage 61.
    Logger {
        columns: &["Speed", "LapDistPct", "Lat", "Lon"],
        line: "",
        units: &[("row", "60 Hz"), ("Speed", "m/s")],
    },
    // iRacing.
    Logger {
        columns: &["SessionTime", "LapDist", "LapDistPct"],
        line: "",
        units: &[("SessionTime", "s"), ("LapDist", "m"), ("Speed", "m/s")],
    },
    // FastF1 and OpenF1. People export only some of the columns.
    Logger {
        columns: &["nGear", "Speed"],
        line: "",
        units: &[("Distance", "m"), ("Speed", "km/h"), ("X", "dm"), ("Y", "dm"), ("Z", "dm")],
    },
];

/// Fills in the units that a known logger leaves out. Returns the rate of its rows, as a unit, if
/// it writes no clock.
pub fn complete_units(fields: &mut [Field], preamble: &[Vec<String>]) -> Option<&'static str> {
    let keys: Vec<String> = fields.iter().map(|field| name_key(&field.label)).collect();
    let lines: Vec<String> = preamble.iter().map(|cells| name_key(&cells.concat())).collect();
    let index_of = |name: &str| keys.iter().position(|key| *key == name_key(name));
    let matches = |logger: &&Logger| {
        logger.columns.iter().all(|name| index_of(name).is_some())
            && (logger.line.is_empty() || lines.contains(&name_key(logger.line)))
    };
    let mut row_rate = None;
    for &(name, unit) in LOGGERS.iter().filter(matches).flat_map(|logger| logger.units) {
        match index_of(name) {
            Some(index) => fields[index].complete_unit(unit),
            None if name == "row" => row_rate = Some(unit),
            None => {}
        }
    }
    row_rate
}
