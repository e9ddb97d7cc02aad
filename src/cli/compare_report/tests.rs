use std::sync::Arc;

use super::*;
use crate::{
    analysis::{
        compare::{Options, compare},
        telemetry::{ChannelSamples, Telemetry},
    },
    sim::Role,
};

fn comparison() -> Comparison {
    let run = |name: &str, values: &[f32]| {
        let (unit, role) = ("m".to_owned(), Some(Role::Distance));
        let channel =
            ChannelSamples { name: "distance".to_owned(), unit, role, values: values.to_vec() };
        Arc::new(Telemetry::from_steps(name.to_owned(), 1, vec![channel], Vec::new()))
    };
    let (a, b) = (run("a", &[0., 1000., 2000.]), run("b", &[0., 500., 1000., 2000.]));
    compare(&a, &b, &Options::default()).unwrap()
}

#[test]
fn the_table_is_cut_at_the_marks() {
    let text = lines(&comparison(), &[], &[1000.0]).unwrap().join("\n");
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
    let report = json(&comparison(), &[], &[2000.0, 0.0]).unwrap();
    assert_eq!(report["origin"], "absolute");
    assert_eq!(
        report["splits"],
        json!([{ "distance": 2000.0, "delta_s": 1.0 }, { "distance": 0.0, "delta_s": 0.0 }])
    );
    assert_eq!(json(&comparison(), &[], &[]).unwrap()["splits"].as_array().unwrap().len(), 10);
}

#[test]
fn a_mark_outside_the_common_distance_names_the_range() {
    assert_eq!(
        json(&comparison(), &[], &[2000.5]).unwrap_err().to_string(),
        "2000.5 m is outside the distance that both runs cover, 0 to 2000 m"
    );
}
