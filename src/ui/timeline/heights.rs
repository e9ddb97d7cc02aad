//! Shares the timeline's height between the plots and the other lanes.

/// The plots may claim this share, however many other lanes there are.
const PLOTS_SHARE: f32 = 0.36;
/// A very tall first plot leaves the other lanes the rest of this share.
const MAX_PLOTS_SHARE: f32 = 0.7;

/// While that share has room, each curve is this much taller than it must be.
const USUAL_GROWTH: f32 = 18.0;

/// What a row of plots asks for.
#[derive(Clone, Copy)]
pub struct RowHeight {
    pub least: f32,
    pub grows: bool,
}

/// The rows from the top that fit whole into `room`, or else the first.
fn fitting(rows: &[RowHeight], room: f32) -> &[RowHeight] {
    let fit = (2..=rows.len()).take_while(|&count| least(&rows[..count]) <= room);
    &rows[..fit.last().unwrap_or(rows.len().min(1))]
}

/// How much of `room` the plots get, if the other lanes want `others`.
pub fn room_for_plots(rows: &[RowHeight], others: f32, room: f32) -> f32 {
    let (share, mut claimed) = (PLOTS_SHARE * room, least(fitting(rows, PLOTS_SHARE * room)));
    if least(rows) <= share {
        let growing = rows.iter().filter(|row| row.grows).count();
        claimed = share.min(claimed + USUAL_GROWTH * growing as f32);
    }
    claimed.min(MAX_PLOTS_SHARE * room).max(room - others).max(0.0).floor()
}

/// Rows grow until those in view fill `room`, so that none is cut off.
pub fn of_rows(rows: &[RowHeight], room: f32) -> Vec<f32> {
    let in_view = fitting(rows, room);
    let growing = in_view.iter().filter(|row| row.grows).count();
    let spare = if growing == 0 { 0.0 } else { (room - least(in_view)).max(0.0) / growing as f32 };
    rows.iter().map(|row| row.least + if row.grows { spare.floor() } else { 0.0 }).collect()
}

fn least(rows: &[RowHeight]) -> f32 {
    rows.iter().map(|row| row.least).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CURVE: RowHeight = RowHeight { least: 40.0, grows: true };

    fn check(rows: &[RowHeight], others: f32, expected: (f32, &[f32])) {
        let room = room_for_plots(rows, others, 300.0);
        assert_eq!((room, &of_rows(rows, room)[..]), expected);
    }

    #[test]
    fn plots_take_what_is_left_and_keep_whole_rows_when_nothing_is() {
        check(&[CURVE; 3], 90.0, (210.0, &[70.0; 3]));
        check(&[CURVE; 3], 200.0, (100.0, &[50.0; 3]));
        check(&[CURVE; 3], 2000.0, (80.0, &[40.0; 3]));
        check(&[CURVE], 2000.0, (58.0, &[58.0]));
        check(&[], 2000.0, (0.0, &[]));
    }

    #[test]
    fn a_resized_row_keeps_its_height_but_cannot_push_the_lanes_out() {
        let resized = |least| RowHeight { least, grows: false };
        check(&[resized(30.0), CURVE], 100.0, (200.0, &[30.0, 170.0]));
        check(&[resized(150.0), CURVE], 2000.0, (150.0, &[150.0, 40.0]));
        check(&[resized(600.0)], 2000.0, (210.0, &[600.0]));
    }
}
