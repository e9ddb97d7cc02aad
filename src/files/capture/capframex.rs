//! Reads CapFrameX's JSON files, as the columns that its CSV files have.

use std::{collections::HashMap, io::Read};

use serde::Deserialize;

use crate::{
    files::table::{Cells, Column, Numbers, without_controls},
    words::counted,
};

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

/// The columns and the number of rows. Several runs follow one another.
pub fn read(json: impl Read, warnings: &mut Vec<String>) -> Result<(Vec<Column>, usize), String> {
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
    let column = |name: &str, cells| Column { name: name.into(), unit: String::new(), cells };
    let numbers = |values| Cells::Numbers(Numbers { values, ..Numbers::default() });
    let mut columns = vec![
        column("MsBetweenPresents", numbers(lengths)),
        column("TimeInSeconds", numbers(times)),
        column("FrameType", text_cells(&types)),
    ];
    if let Some(process) = file.info.and_then(|info| info.process_name).filter(|_| rows > 0) {
        let words = vec![without_controls(&process)];
        columns.push(column("Application", Cells::Text { words, rows: vec![0; rows] }));
    }
    Ok((columns, rows))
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
