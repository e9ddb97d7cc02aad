//! What `compare` prints: a table for people, or JSON for scripts.

use serde_json::{Value, json};

use crate::{
    analysis::compare::{CompareError, Comparison, Sector, Side, Splitting, wording},
    words::column_width,
};

/// What was compared, a table of sectors cut at `at`, and the summary. Warnings are not in it.
pub fn text(comparison: &Comparison, at: &[f64]) -> Result<String, CompareError> {
    let sectors = sectors(comparison, at)?;
    let summary = comparison.summary(&sectors);
    let mut lines = comparison.description().to_vec();
    lines.push(String::new());
    lines.extend(table(comparison, &sectors, at));
    lines.push(String::new());
    lines.push(summary.headline);
    lines.extend(summary.details);
    Ok(lines.join("\n"))
}

/// One split for each of `at`, in the order given, or else one at the end of each sector.
pub fn json(comparison: &Comparison, at: &[f64]) -> Result<Value, CompareError> {
    let sectors = sectors(comparison, at)?;
    let summary = comparison.summary(&sectors);
    let ends: Vec<f64> = sectors.iter().map(|sector| sector.to).collect();
    let splits: Vec<Value> = (if at.is_empty() { &ends } else { at }.iter())
        .map(|&distance| json!({ "distance": distance, "delta_s": comparison.delta_at(distance) }))
        .collect();
    let sector_json = |sector: &Sector| {
        json!({
            "from": sector.from,
            "to": sector.to,
            "a_s": sector.a_s,
            "b_s": sector.b_s,
            "change_s": sector.change_s(),
        })
    };
    Ok(json!({
        "origin": comparison.origin.name(),
        "splits": splits,
        "warnings": comparison.warnings,
        "lap_a": comparison.a.lap,
        "lap_b": comparison.b.lap,
        "a": side_json(&comparison.a),
        "b": side_json(&comparison.b),
        "unit": comparison.unit(),
        "common": { "from": comparison.common.start(), "to": comparison.common.end() },
        "scale": comparison.scale_factor,
        "sectors": sectors.iter().map(sector_json).collect::<Value>(),
        "total_s": comparison.total_s(),
        "winner": summary.winner.map(|winner| winner.to_string()),
        "verdict": std::iter::once(summary.headline).chain(summary.details).collect::<Value>(),
    }))
}

fn side_json(side: &Side) -> Value {
    json!({
        "name": side.telemetry.name,
        "time_s": side.trace.duration_s(),
        "length": side.trace.length(),
        "description": side.description(),
    })
}

fn sectors(comparison: &Comparison, at: &[f64]) -> Result<Vec<Sector>, CompareError> {
    let marks: Vec<f64> =
        at.iter().map(|&distance| comparison.within_common(distance)).collect::<Result<_, _>>()?;
    let splitting =
        if marks.is_empty() { comparison.default_splitting() } else { Splitting::Marks(marks) };
    Ok(comparison.sectors(&splitting))
}

fn table(comparison: &Comparison, sectors: &[Sector], at: &[f64]) -> Vec<String> {
    let length = comparison.common.end() - comparison.common.start();
    // A mark that was asked for is not rounded to another.
    let is_exact =
        |decimals| at.iter().all(|mark| format!("{mark:.decimals$}").parse() == Ok(*mark));
    let decimals = (wording::decimals_for(length / sectors.len() as f64)..3)
        .find(|&decimals| is_exact(decimals))
        .unwrap_or(3);
    let titled = |title: &str| match comparison.unit() {
        "" => title.to_owned(),
        unit => format!("{title} ({unit})"),
    };

    let [a, b, change, delta] = ["A (s)", "B (s)", "B - A (s)", "Delta (s)"].map(String::from);
    let mut rows = vec![[titled("From"), titled("To"), a, b, change, delta]];
    rows.extend(sectors.iter().map(|sector| {
        [
            wording::grouped(sector.from, decimals),
            wording::grouped(sector.to, decimals),
            format!("{:.3}", sector.a_s),
            format!("{:.3}", sector.b_s),
            wording::signed(sector.change_s()),
            wording::signed(sector.delta_s),
        ]
    }));
    let widths: [usize; 6] =
        std::array::from_fn(|column| column_width(rows.iter().map(|row| &row[column])));
    let line = |row: &[String; 6]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}"));
        cells.collect::<Vec<_>>().join("   ")
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests;
