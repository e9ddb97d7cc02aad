//! Reads the track points of a GPX file as rows. Each element with a number in it is a column.

use std::io::{BufReader, Read};

use quick_xml::{
    Reader,
    errors::Error,
    events::{BytesStart, Event},
};
use tickscope_run::telemetry::Gps;

use super::{
    cell::{Cell, text_of},
    contents::Table,
    error::{MAX_BYTES, TableError},
    head::Head,
    sparse::SparseTable,
};

/// A segment is a lap if it goes twice this far from its start, and ends within this of it.
const CLOSED_M: f64 = 60.0;

pub fn is_gpx(head: &Head) -> bool {
    let mut tags = head.bytes.split(|&byte| byte == b'<');
    head.bytes.trim_ascii_start().starts_with(b"<") && tags.any(|tag| tag.starts_with(b"gpx"))
}

pub fn read(head: &Head, rest: impl Read) -> Result<Table, TableError> {
    let mut reader = Reader::from_reader(BufReader::new(head.bytes.chain(rest).take(MAX_BYTES)));
    reader.config_mut().expand_empty_elements = true;
    let (mut table, mut buffer) = (SparseTable::default(), Vec::new());
    // The rows at which each track and each segment starts.
    let (mut tracks, mut segments) = (Vec::new(), Vec::new());
    let (mut is_in_point, mut element, mut is_whole) = (false, String::new(), false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(start)) => match start.local_name().as_ref() {
                b"trk" => tracks.push(table.rows),
                b"trkseg" => segments.push(table.rows),
                b"trkpt" => {
                    is_in_point = true;
                    table.set("latitude", attribute(&start, "lat"));
                    table.set("longitude", attribute(&start, "lon"));
                }
                name if is_in_point => element = text_of(name),
                _ => {}
            },
            Ok(Event::Text(text)) if !element.is_empty() => set(&mut table, &element, &text),
            Ok(Event::CData(text)) if !element.is_empty() => set(&mut table, &element, &text),
            Ok(Event::End(end)) => {
                element.clear();
                is_whole |= end.local_name().as_ref() == b"gpx";
                if end.local_name().as_ref() == b"trkpt" {
                    is_in_point = false;
                    table.end_row(reader.buffer_position())?;
                }
            }
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(Error::Io(error)) => return Err(std::io::Error::new(error.kind(), error).into()),
            // A logger that lost its power leaves a tag open, and the points before it are good.
            Err(Error::Syntax(_)) if reader.get_mut().bytes().next().is_none() => break,
            Err(error) => {
                let cause = text_of(error.to_string().as_bytes());
                return Err(TableError::BrokenGpx { points: table.rows, cause });
            }
        }
    }
    if table.values("time").is_empty() {
        return Err(TableError::NoTimedPoints);
    }
    let laps = lap_numbers(&table, tracks, &segments);
    if laps.last() > Some(&1.0) {
        table.add_column("lap", laps);
    }
    let cut_short =
        (!is_whole).then(|| "it is cut short, and is read as far as it goes".to_owned());
    Ok(Table { is_cut: !is_whole, ..table.finish(Vec::from_iter(cut_short)) })
}

fn set(table: &mut SparseTable, element: &str, text: &[u8]) {
    let name = if element == "ele" { "elevation [m]" } else { element };
    table.set(name, Cell::parse_ungrouped(text));
}

fn attribute(start: &BytesStart<'_>, name: &str) -> Cell {
    let attribute = start.try_get_attribute(name).ok().flatten();
    attribute.map_or(Cell::Blank, |it| Cell::parse_ungrouped(&it.value))
}

/// Each track is a lap, and so is each segment that goes round. Other segments only mark a pause.
fn lap_numbers(table: &SparseTable, mut starts: Vec<usize>, segments: &[usize]) -> Vec<f64> {
    let [latitude, longitude] = ["latitude", "longitude"].map(|name| {
        let mut values = table.values(name).to_vec();
        values.resize(table.rows, f64::NAN);
        values
    });
    let gps = Gps { latitude, longitude };
    for (&start, &end) in segments.iter().zip(segments.iter().skip(1).chain([&table.rows])) {
        let Some(plane) = gps.plane(start..end) else { continue };
        let away_m = |row| {
            let [east, north] = plane.metres(gps.fix(row));
            east.hypot(north)
        };
        if away_m(end - 1) <= CLOSED_M && (start..end).any(|row| away_m(row) > 2.0 * CLOSED_M) {
            starts.extend([start, end]);
        }
    }
    starts.sort();
    starts.dedup();
    (0..table.rows).map(|row| starts.partition_point(|&start| start <= row) as f64).collect()
}
