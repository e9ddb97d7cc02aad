//! MSI Afterburner polls the frame rate and the slowest frame, and stamps each row in whole seconds.

use super::{columns::Columns, period::Period};
use crate::stats::median;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// Rows that are this many times further apart than most have a pause between them.
const PAUSE: f64 = 10.0;

/// The time that each row reports on, and the usual length of that. A row reports on the time since
/// the row before it, so the first of a session is left out.
pub fn periods(columns: &Columns<'_>, rows: &[usize]) -> Result<(Vec<Period>, f64), String> {
    let values = |name| columns.numeric(&[name]).map(|column| column.values(rows));
    let rates = values("framerate").ok_or(
        "Afterburner logged no Framerate; tick it under Settings, Monitoring, and log while a game runs",
    )?;
    let stamps = values("time").ok_or("the times in its second column have no seconds")?;
    let sessions = values("session").unwrap_or_else(|| vec![0.0; rows.len()]);
    let slowest_ms = values("frametime");

    let mut periods = Vec::new();
    let stamp_of = |row: &usize| (sessions[*row], stamps[*row]);
    let rows: Vec<usize> = (0..rows.len()).filter(|&row| stamps[row].is_finite()).collect();
    let seconds: Vec<&[usize]> = rows.chunk_by(|a, b| stamp_of(a) == stamp_of(b)).collect();
    for (index, &[before, second]) in seconds.array_windows().enumerate() {
        if sessions[before[0]] != sessions[second[0]] {
            continue;
        }
        // A session's last second may lack some of its rows.
        let is_last =
            seconds.get(index + 2).is_none_or(|next| sessions[next[0]] != sessions[second[0]]);
        let sharing = if is_last { second.len().max(before.len()) } else { second.len() };
        let passed_s = (stamps[second[0]] - stamps[before[0]]).rem_euclid(SECONDS_PER_DAY);
        periods.extend(second.iter().map(|&row| Period {
            seconds: passed_s / sharing as f64,
            // It writes 0 or N/A while no game runs.
            fps: if rates[row] > 0.0 { rates[row] } else { f64::NAN },
            slowest_s: slowest_ms.as_ref().map_or(f64::NAN, |slowest_ms| slowest_ms[row] / 1e3),
        }));
    }
    let usual_s = median(periods.iter().map(|period| period.seconds));
    let usual_s = usual_s.ok_or("it covers less than a second")?;
    for period in periods.iter_mut().filter(|period| period.seconds > PAUSE * usual_s) {
        period.seconds = usual_s;
    }
    Ok((periods, usual_s))
}
