use std::sync::Arc;

use tickscope_engine::sim::Role;
use tickscope_fixtures::laps::telemetry_of_steps;
use tickscope_run::telemetry::{ChannelSamples, FlagSamples};

use super::*;
use crate::{
    compare::{Options, compare},
    lap_files::tests::read,
};

fn channel(name: &str, unit: &str, role: Option<Role>, values: [f32; 6]) -> ChannelSamples {
    ChannelSamples { name: name.to_owned(), unit: unit.to_owned(), role, values: values.to_vec() }
}

fn recording(more: Vec<ChannelSamples>) -> Arc<Telemetry> {
    let mut channels = vec![
        channel("along", "px", Some(Role::Distance), [0.0, 0.1, 0.3, 0.4, 0.7, 0.8]),
        channel("round", "", Some(Role::Lap), [1., 1., 2., 2., 3., 3.]),
    ];
    channels.extend(more);
    let flags = vec![FlagSamples { name: "off track".to_owned(), on: [false, true].repeat(3) }];
    Arc::new(telemetry_of_steps("run".to_owned(), 60, channels, flags))
}

fn exported(telemetry: &Telemetry) -> String {
    let mut bytes = Vec::new();
    write_telemetry(telemetry, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn exported_comparison(a: &Arc<Telemetry>, b: &Arc<Telemetry>) -> String {
    let (comparison, mut bytes) = (compare(a, b, &Options::default()).unwrap(), Vec::new());
    write_comparison(&comparison, &comparison.channels, &comparison.common, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_recording_reads_back_to_the_same_bits() {
    // Read as an `f64` and then narrowed, the short form of this one changes.
    let rounds_twice = 7.038_531e-26;
    let original = recording(vec![
        channel("odd_ms", "", None, [-0.0, f32::NAN, f32::INFINITY, f32::MIN, 1e-45, rounds_twice]),
        channel("-x, \"y\" [0]", "", Some(Role::PositionX), [1.234; 6]),
        channel("7", "", None, [f32::NAN; 6]),
    ]);
    let copy = read(exported(&original));
    assert_eq!(format!("{:?}", copy.channels), format!("{:?}", original.channels));
    assert_eq!((&copy.time_s, &copy.flags), (&original.time_s, &original.flags));
    for lap in [None, Some(1), Some(2), Some(3)] {
        let options = Options { lap_a: lap, lap_b: lap, ..Options::default() };
        let comparison = compare(&original, &copy, &options).unwrap();
        assert_eq!(comparison.a.travel.rows(), comparison.b.travel.rows());
        assert!(comparison.delta_curve().iter().all(|point| point[1] == 0.0));
    }
}

#[test]
fn no_name_becomes_a_formula() {
    let names = ["=1+1", " +A1", "\t@SUM(A1)", "-2", "a;=B2", "a,=B2", "b\n=C3"];
    let run = recording(names.map(|name| channel(name, ";=D4", None, [0.0; 6])).to_vec());
    for text in [exported(&run), exported_comparison(&run, &run)] {
        assert!(text.contains("'=1+1"));
        for cell in text.split([',', ';', '\n', '\t']) {
            assert!(
                !cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']),
                "{cell}"
            );
        }
    }
}

#[test]
fn a_comparison_has_a_row_for_every_sampled_distance() {
    let a = read("time,dist_m,rpm\n0,0,100\n2,20,300\n");
    let b = read("time,dist_m,rpm\n0,0,100\n2,10,150\n3,20,400\n");
    assert_eq!(
        exported_comparison(&a, &b),
        "distance [m],time A [s],time B [s],delta [s],rpm A,rpm B\n\
         0,0,0,0,100,100\n10,1,2,1,200,150\n20,2,3,1,300,400\n"
    );
}

#[test]
fn the_corner_table_has_a_row_for_each_corner() {
    use tickscope_fixtures::laps::cornering;
    let [a, b] = [cornering(300.0, 20.0, 440.0), cornering(280.0, 20.0, 440.0)].map(|it| it.read());
    let (comparison, mut bytes) = (compare(&a, &b, &Options::default()).unwrap(), Vec::new());
    write_corners(&comparison, &comparison.corners(), &mut bytes).unwrap();
    let mut reader = csv::Reader::from_reader(&bytes[..]);
    let headings = reader.headers().unwrap().clone();
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    let cell = |row: usize, name| &rows[row][headings.iter().position(|it| it == name).unwrap()];
    assert_eq!((rows.len(), cell(2, "corner"), cell(2, "braking B [m]")), (3, "Turn 3", ""));
    assert!((cell(0, "braking B [m]").parse::<f64>().unwrap() - 280.0).abs() < 3.0);
    assert!(cell(0, "explanation").starts_with("B loses"));
}
