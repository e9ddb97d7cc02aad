//! Reads CapFrameX's JSON files and plain JSON lists, as the columns that a CSV file would have.

use std::{
    collections::HashMap,
    io::{BufRead, Read},
    path::Path,
};

use serde::Deserialize;
use tickscope_format::words::counted;

use crate::table::{Cells, Column, Numbers, without_controls};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonFile {
    info: Option<Info>,
    runs: Vec<JsonRun>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Info {
    process_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonRun {
    capture_data: CaptureData,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct CaptureData {
    ms_between_presents: Vec<Number>,
    time_in_seconds: Option<Vec<Number>>,
    frame_type: Option<Vec<Option<String>>>,
}

/// NaN for anything but a number, such as `null` or `"NaN"`.
#[derive(Deserialize)]
#[serde(from = "serde_json::Value")]
struct Number(f64);

impl From<serde_json::Value> for Number {
    fn from(value: serde_json::Value) -> Self {
        Self(value.as_f64().unwrap_or(f64::NAN))
    }
}

/// Columns, and the number of rows in each.
type JsonTable = (Vec<Column>, usize);

/// Whether the file at `path`, whose text begins with `start`, is JSON.
pub fn is_json(path: &Path, start: &[u8]) -> bool {
    let first = start.iter().find(|&&byte| !byte.is_ascii_whitespace() && byte != b'[');
    first == Some(&b'{')
        || is_list_of_numbers(start)
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn is_list_of_numbers(start: &[u8]) -> bool {
    let fits = |byte: &u8| byte.is_ascii_digit() || b" \t\r\n.,eE+-]".contains(byte);
    start.trim_ascii_start().strip_prefix(b"[").is_some_and(|items| items.iter().all(fits))
}

pub fn read(mut json: impl BufRead, warnings: &mut Vec<String>) -> Result<JsonTable, String> {
    if !json.fill_buf().is_ok_and(is_list_of_numbers) {
        return read_capframex(json, warnings);
    }
    let values: Vec<f64> = serde_json::from_reader(json)
        .map_err(|error| format!("it is not a whole JSON list of numbers: {error}"))?;
    let rows = values.len();
    Ok((vec![column("", number_cells(values))], rows))
}

/// Several runs follow one another.
fn read_capframex(json: impl Read, warnings: &mut Vec<String>) -> Result<JsonTable, String> {
    let file: JsonFile = serde_json::from_reader(json)
        .map_err(|error| format!("it is JSON, but not a whole CapFrameX capture: {error}"))?;
    if file.runs.len() > 1 {
        let runs = counted(file.runs.len(), "run");
        warnings.push(format!("it holds {runs}, which are played one after another"));
    }
    let (mut lengths, mut times, mut types) = (Vec::new(), Vec::new(), Vec::new());
    for JsonRun { capture_data: data } in file.runs {
        lengths.extend(data.ms_between_presents.iter().map(|number| number.0));
        times.extend(data.time_in_seconds.iter().flatten().map(|number| number.0));
        times.resize(lengths.len(), f64::NAN);
        types.extend(data.frame_type.into_iter().flatten().map(Option::unwrap_or_default));
        types.resize(lengths.len(), String::new());
    }

    let rows = lengths.len();
    let mut columns = vec![
        column("MsBetweenPresents", number_cells(lengths)),
        column("TimeInSeconds", number_cells(times)),
        column("FrameType", text_cells(&types)),
    ];
    if let Some(process) = file.info.and_then(|info| info.process_name).filter(|_| rows > 0) {
        let words = vec![without_controls(&process)];
        columns.push(column("Application", Cells::Text { words, rows: vec![0; rows] }));
    }
    Ok((columns, rows))
}

fn column(name: &str, cells: Cells) -> Column {
    Column { name: name.into(), unit: String::new(), cells }
}

fn number_cells(values: Vec<f64>) -> Cells {
    Cells::Numbers(Numbers { values, ..Numbers::default() })
}

fn text_cells(texts: &[String]) -> Cells {
    let (mut words, mut indices) = (Vec::new(), HashMap::new());
    let index_of = |text| {
        *indices.entry(text).or_insert_with_key(|text: &&String| {
            words.push(without_controls(text));
            words.len() as u32 - 1
        })
    };
    let rows = texts.iter().map(index_of).collect();
    Cells::Text { words, rows }
}
