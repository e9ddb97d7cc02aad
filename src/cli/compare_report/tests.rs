use std::sync::Arc;

use proptest::prelude::*;
use tickscope_engine::sim::Role;
use tickscope_fixtures::laps::telemetry_of_steps;
use tickscope_laps::compare::{Align, Options, Origin, compare};
use tickscope_run::telemetry::ChannelSamples;

use super::*;

fn comparison() -> Comparison {
    let run = |name: &str, values: &[f32]| {
        let (unit, role) = ("m".to_owned(), Some(Role::Distance));
        let channel =
            ChannelSamples { name: "distance".to_owned(), unit, role, values: values.to_vec() };
        Arc::new(telemetry_of_steps(name.to_owned(), 1, vec![channel], Vec::new()))
    };
    let (a, b) = (run("a", &[0., 1000., 2000.]), run("b", &[0., 500., 1000., 2000.]));
    compare(&a, &b, &Options::default()).unwrap()
}

#[test]
fn the_table_is_cut_at_the_marks() {
    let text = lines(&comparison(), &[], &[], &[1000.0]).unwrap().join("\n");
    let expected = "
From (m)   To (m)   A (s)   B (s)   B - A (s)   Delta (s)
       0    1,000   1.000   2.000      +1.000      +1.000
   1,000    2,000   1.000   1.000       0.000      +1.000

A is 1.000 s faster.
A gains most from 0 to 1,000 m: 1.000 s.";
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn splits_keep_the_order_asked_for_and_default_to_ten() {
    let report = json(&comparison(), &[], &[], &[2000.0, 0.0]).unwrap();
    assert_eq!(report["origin"], "absolute");
    assert_eq!(
        report["splits"],
        json!([{ "distance": 2000.0, "delta_s": 1.0 }, { "distance": 0.0, "delta_s": 0.0 }])
    );
    assert_eq!(json(&comparison(), &[], &[], &[]).unwrap()["splits"].as_array().unwrap().len(), 10);
}

#[test]
fn a_mark_outside_the_common_distance_names_the_range() {
    assert_eq!(
        json(&comparison(), &[], &[], &[2000.5]).unwrap_err().to_string(),
        "2000.5 m is outside the distance that both runs cover, 0 to 2000 m"
    );
}

/// A lap file round a circle of 1,000 m. Its pace, odometer, clock and first row differ from lap to lap.
fn lap_file() -> impl Strategy<Value = String> {
    let rows_s = prop::collection::vec(0.2..0.3_f64, 101);
    let extent = (0..3_usize, prop_oneof![3 => 99..=101_usize, 1 => 60..99_usize]);
    (rows_s, 0.985..1.015_f64, prop_oneof![Just(0.0), 0.0..40.0_f64], extent, any::<bool>())
        .prop_map(|(rows_s, odometer, mut time_s, (first, end), has_positions)| {
            let mut text =
                format!("time [s],distance [m]{}", if has_positions { ",x,y" } else { "" });
            for (row, row_s) in rows_s.iter().enumerate().take(end).skip(first) {
                let at = 10.0 * row as f64;
                let (sin, cos) = (at / 159.2).sin_cos();
                text += &format!("\n{time_s},{}", at * odometer);
                text.extend(has_positions.then(|| format!(",{},{}", 159.2 * cos, 159.2 * sin)));
                time_s += row_s;
            }
            text
        })
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(200))]

    #[test]
    fn the_winner_the_total_the_sectors_and_the_verdict_agree(
        files in [lap_file(), lap_file()],
        align in prop::sample::select(&[None, Some(Align::Distance)][..]),
        origin in prop::sample::select(&[Origin::Auto, Origin::Absolute, Origin::Start][..]),
        scale: bool,
        at in prop::collection::vec(60.0..500.0_f64, 0..3),
    ) {
        let [a, b] = files.map(tickscope_fixtures::laps::read);
        let comparison = compare(&a, &b, &Options { align, origin, scale, ..Options::default() }).unwrap();
        let report = json(&comparison, &[], &comparison.corners(), &at).unwrap();
        let total_s = report["total_s"].as_f64().unwrap();
        for key in ["sectors", "corners"] {
            let parts = report[key].as_array().unwrap();
            let sum_s: f64 = parts.iter().map(|it| it["change_s"].as_f64().unwrap()).sum();
            prop_assert!(parts.is_empty() || (sum_s - total_s).abs() < 1e-9, "{key}: {report}");
        }
        let (winner, verdict) = match total_s {
            0.0005.. => (json!("A"), format!("A is {total_s:.3} s faster")),
            ..=-0.0005 => (json!("B"), format!("B is {:.3} s faster", -total_s)),
            _ => (Value::Null, "A and B take the same time".into()),
        };
        prop_assert_eq!(&report["winner"], &winner);
        let headline = report["verdict"][0].as_str().unwrap();
        prop_assert!(headline.starts_with(&verdict), "{report}");
        if !headline.contains("over the distance") {
            let [a_s, b_s] = ["a", "b"].map(|run| report[run]["time_s"].as_f64().unwrap());
            prop_assert!((b_s - a_s - total_s).abs() < 0.0005, "{report}");
        }
    }
}
