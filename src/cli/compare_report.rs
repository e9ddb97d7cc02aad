//! What `compare` prints: a table for people, or JSON for scripts.

use serde_json::{Value, json};
use tickscope_laps::compare::{
    CompareError, Comparison, Corner, Difference, Driving, RunLabel, Sector, Side, Splitting,
    Summary, wording,
};

use super::output::aligned;

const COLUMN_GAP: &str = "   ";

/// What was compared, the corners, a table of sectors cut at `at`, and the result. Warnings are
/// not included.
pub fn lines(
    comparison: &Comparison,
    differences: &[Difference],
    corners: &[Corner],
    at: &[f64],
) -> Result<Vec<String>, CompareError> {
    let sectors = sectors(comparison, at)?;
    let mut paragraphs =
        vec![comparison.description().to_vec(), sector_table(comparison, &sectors, at)];
    if !corners.is_empty() {
        paragraphs.push(corner_table(comparison, corners));
        paragraphs.push(corners.iter().map(Corner::sentence).collect());
    }
    let phrases = Vec::from_iter(differences.iter().map(Difference::phrase)).join("; ");
    let differs = (!phrases.is_empty()).then(|| format!("What differs from A to B: {phrases}."));
    paragraphs.push(differs.into_iter().chain(verdict(comparison, &sectors)).collect());
    Ok(paragraphs.join(&String::new()))
}

/// One split for each of `at`, in the order given, or else one at the end of each sector.
pub fn json(
    comparison: &Comparison,
    differences: &[Difference],
    corners: &[Corner],
    at: &[f64],
) -> Result<Value, CompareError> {
    let sectors = sectors(comparison, at)?;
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
    let corner_json = |corner: &Corner| {
        json!({
            "name": corner.name(),
            "from": corner.sector.from,
            "apex": corner.apex,
            "to": corner.sector.to,
            "change_s": corner.sector.change_s(),
            "depends_on_offset": corner.depends_on_offset,
        })
    };
    Ok(json!({
        "origin": comparison.origin.name(),
        "splits": splits,
        "complete": !comparison.a.telemetry.is_partial && !comparison.b.telemetry.is_partial,
        "warnings": comparison.warnings,
        "lap_a": comparison.a.lap,
        "lap_b": comparison.b.lap,
        "a": side_json(&comparison.a),
        "b": side_json(&comparison.b),
        "config_differences": differences.iter().filter_map(config_json).collect::<Value>(),
        "differences": differences.iter().map(Difference::phrase).collect::<Value>(),
        "unit": comparison.unit(),
        "common": { "from": comparison.common.start(), "to": comparison.common.end() },
        "scale": comparison.scale_factor,
        "sectors": sectors.iter().map(sector_json).collect::<Value>(),
        "align": comparison.align.name(),
        "corners": corners.iter().map(corner_json).collect::<Value>(),
        "total_s": comparison.total_s(),
        "winner": RunLabel::faster(comparison.total_s()).map(|winner| winner.to_string()),
        "verdict": verdict(comparison, &sectors),
    }))
}

fn verdict(comparison: &Comparison, sectors: &[Sector]) -> Vec<String> {
    let summary = comparison.summary(sectors);
    let highlights = summary.highlight_sentences();
    let Summary { mut headline, caveat, details, .. } = summary;
    headline.extend(caveat.map(|caveat| format!(" {caveat}")));
    [vec![headline], highlights, details].concat()
}

/// A number, a bool or a string is given as one, and any other value as its RON text.
fn config_json(difference: &Difference) -> Option<Value> {
    let Difference::Config(config) = difference else { return None };
    let [a, b] = config.values.each_ref().map(|text| {
        let text = text.as_deref()?;
        let is_plain = |it: &Value| it.is_number() || it.is_boolean() || it.is_string();
        Some(ron::from_str(text).ok().filter(is_plain).unwrap_or(text.into()))
    });
    Some(json!({ "path": config.path, "a": a, "b": b }))
}

fn side_json(side: &Side) -> Value {
    json!({
        "name": side.telemetry.name,
        "time_s": side.time_s(),
        "length": side.travel.length(),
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

fn sector_table(comparison: &Comparison, sectors: &[Sector], at: &[f64]) -> Vec<String> {
    let length = comparison.common.end() - comparison.common.start();
    // A mark that was asked for is not rounded to another.
    let is_exact =
        |decimals| at.iter().all(|mark| format!("{mark:.decimals$}").parse() == Ok(*mark));
    let decimals = (wording::decimals_for(length / sectors.len() as f64)..3)
        .find(|&decimals| is_exact(decimals))
        .unwrap_or(3);
    let titled = |title| titled(title, comparison.unit());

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
    aligned(&rows, 0, COLUMN_GAP)
}

/// A column is left out if the channels show nothing for it.
fn corner_table(comparison: &Comparison, corners: &[Corner]) -> Vec<String> {
    let decimals = corners[0].decimals;
    let start = |corner: &Corner| {
        let (apex, change_s) = (wording::grouped(corner.apex, decimals), corner.sector.change_s());
        vec![corner.name(), apex, wording::signed(change_s)]
    };
    let mut rows =
        vec![vec!["Corner".into(), titled("Apex", comparison.unit()), "B - A (s)".into()]];
    rows.extend(corners.iter().map(start));
    let mut add_columns = |title, unit, decimals, read: fn(&Driving) -> Option<f64>| {
        if corners.iter().flat_map(|corner| &corner.driving).any(|it| read(it).is_some()) {
            rows[0].extend([format!("{} A", titled(title, unit)), "B".to_owned()]);
            for (row, corner) in rows[1..].iter_mut().zip(corners) {
                let cell = |it| read(it).map_or("-".into(), |it| wording::grouped(it, decimals));
                row.extend(corner.driving.iter().map(cell));
            }
        }
    };
    add_columns("Braking", comparison.unit(), decimals, |it| it.braking);
    add_columns(
        "Lowest speed",
        comparison.speed_unit(),
        Corner::SPEED_DECIMALS,
        Driving::lowest_speed,
    );
    add_columns("Throttle", comparison.unit(), decimals, |it| it.throttle);
    aligned(&rows, 0, COLUMN_GAP)
}

fn titled(title: &str, unit: &str) -> String {
    if unit.is_empty() { title.to_owned() } else { format!("{title} ({unit})") }
}

#[cfg(test)]
mod tests;
