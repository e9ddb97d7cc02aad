//! Files that need a person's choice, and what they are told.

use super::*;

fn choice(time: Option<&str>, distance: Option<&str>) -> ColumnChoice {
    ColumnChoice { time: time.map(String::from), distance: distance.map(String::from) }
}

#[test]
fn columns_that_disagree_are_named_with_the_flag_and_a_preview() {
    let text = "time,dist_a,dist_b\n0,0,0\n1,10,14\n2,20,31\n";
    let error = read_with(text, &ColumnChoice::default()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "lap.csv: distance could be any of dist_a, dist_b, and they disagree; choose with --distance"
    );
    let preview = error.preview.unwrap();
    assert_eq!(preview.rows[1], ["1", "10", "14"]);
    assert_eq!(preview.distance_candidates, ["dist_a", "dist_b", "time"]);

    for asked in ["DIST_B", "3"] {
        let chosen = read_with(text, &choice(None, Some(asked))).unwrap();
        assert_eq!(chosen.distance.unwrap().values, [0.0, 14.0, 31.0]);
    }
}

#[test]
fn columns_that_agree_need_no_choice() {
    let telemetry =
        read("time_s,time_ms,dist_km,dist_m\n0,0,0,0\n1,1000,0.01,10\n2,2000,0.02,20\n");
    assert_eq!(telemetry.distance.as_ref().unwrap().values, [0.0, 10.0, 20.0]);
}

#[test]
fn a_choice_can_give_the_unit() {
    let asked = choice(Some("tick [60 Hz]"), Some("column 2 [km]"));
    let telemetry = Arc::new(read_with("tick,\n0,0\n30,1\n60,2\n", &asked).unwrap());
    assert_eq!(telemetry.time_s, [0.0, 0.5, 1.0]);
    let options = Options { distance_channel: asked.distance, ..Options::default() };
    assert_eq!(compare(&telemetry, &telemetry, &options).unwrap().common, 0.0..=2000.0);
}

#[test]
fn guesses_are_reported() {
    let telemetry = read("time,dist_rear\n0,0\n10,100\n20,200\n");
    assert_eq!(
        telemetry.warnings,
        [
            "took \"dist_rear\" for distance; if it is not, use --distance",
            "\"time\" has no known unit and is read as s; if that is wrong, use --time \"time [ms]\""
        ]
    );
}

#[test]
fn a_unit_counts_wherever_it_is_in_the_name() {
    let telemetry = read("Time (ms so far),km_distance\n0,0\n2,0.5\n");
    assert_eq!(telemetry.time_s, [0.0, 0.002]);
    assert_eq!(telemetry.distance.as_ref().unwrap().values, [0.0, 500.0]);
}

#[test]
fn misleading_names_and_bad_choices_are_refused() {
    let text = "time,RelativeDistance,DistanceToDriverAhead,gear\n0,0,5,3\n1,0.5,6,2\n2,1,7,1\n";
    for (choice, cause) in [
        (choice(None, None), "no column reads as distance; name one with --distance"),
        (choice(Some("clock"), None), "--time \"clock\" is not one of its columns"),
        (choice(None, Some("gear")), "\"gear\" does not rise"),
        (choice(Some("time [m]"), Some("2")), "\"m\" is not a unit of time"),
    ] {
        let message = read_with(text, &choice).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
