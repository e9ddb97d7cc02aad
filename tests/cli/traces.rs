//! A `TickTrace` that a game saves, read by the commands and by the game again.

use tickscope::{
    engine::{Role, TickTrace},
    open_trace, save_trace,
};

use crate::support::Scratch;

/// 300 m at a steady speed and 50 ticks a second. It boosts from 100 to 110 m.
fn steady(speed: f32) -> TickTrace {
    let mut trace = TickTrace::named(&[("along", "m"), ("speed", "m/s")])
        .with_role("along", Role::Distance)
        .with_flags(&["braking", "boosting"])
        .with_ticks_per_second(50);
    for along in (0..).map(|tick| tick as f32 * speed / 50.0).take_while(|&it| it <= 300.0) {
        trace.push(&[along, speed], u8::from((100.0..110.0).contains(&along)) << 1);
    }
    trace
}

#[test]
fn a_saved_trace_is_searched_exported_and_compared_with_every_kind_of_run() {
    let scratch = Scratch::new();
    save_trace(scratch.path("a.tick"), &steady(25.0)).unwrap();
    save_trace(scratch.path("b.tick"), &steady(20.0)).unwrap();
    assert!(scratch.text("find a.tick boosting&&speed>24").starts_with("steps 200 to 219"));
    scratch.json("export b.tick --out b.csv");
    let headings =
        "step,time [s] {time},along [m] {distance},speed [m/s],braking {flag},boosting {flag}\n";
    assert!(scratch.read("b.csv").starts_with(headings.as_bytes()));

    scratch.write("lap.csv", "time,distance\n0,0\n15,300\n");
    for other in ["b.tick", "b.csv", "lap.csv"] {
        let report = scratch.json(&format!("compare a.tick {other} --at 100"));
        let delta_s = report["splits"][0]["delta_s"].as_f64().unwrap();
        assert!((delta_s - 1.0).abs() < 1e-6 && report["winner"] == "A", "{other}: {report}");
    }
}

#[test]
fn a_ghost_is_as_far_ahead_as_compare_says() {
    let scratch = Scratch::new();
    let [a, b] = [1, 2].map(|seed| {
        scratch.json(&format!("run racer --seed {seed} --steps 900 --out {seed}.tick"));
        let ghost = open_trace(scratch.path(&format!("{seed}.tick"))).unwrap();
        assert_eq!((ghost.len(), &*ghost.flag_names()[0]), (901, "off track"));
        save_trace(scratch.path(&format!("trace{seed}.tick")), &ghost).unwrap();
        ghost.tick_at(ghost.channel_with(Role::Distance).unwrap(), 300.0).unwrap() / 60.0
    });
    assert_ne!(a, b);
    let report = scratch.json("compare 1.tick trace2.tick --at 300");
    assert!((report["splits"][0]["delta_s"].as_f64().unwrap() - (b - a)).abs() < 1e-9);
}

#[test]
fn a_trace_of_any_size_opens_as_it_was_saved() {
    let (scratch, bits) =
        (Scratch::new(), |it: &[f32]| Vec::from_iter(it.iter().map(|it| it.to_bits())));
    // The constant ones compress far beyond what a reader accepts of a file that it does not trust.
    for (channels, rows, values) in [
        (0, 1, &[0.0][..]),
        (3, 128, &[1.5, f32::NAN, f32::INFINITY, -0.0]),
        (3, 129, &[1.0, 2.0]),
        (1, 20_000, &[0.0]),
        (1024, 300, &[0.0]),
    ] {
        let (mut trace, mut values) = (TickTrace::new(channels), values.iter().copied().cycle());
        let rows: Vec<Vec<f32>> =
            (0..rows).map(|_| values.by_ref().take(channels).collect()).collect();
        rows.iter().for_each(|row| trace.push(row, 0b1000_0001));
        save_trace(scratch.path("t.tick"), &trace).unwrap();

        let (opened, mut found) =
            (open_trace(scratch.path("t.tick")).unwrap(), vec![0.0; channels]);
        assert_eq!((opened.len(), opened.flag_names()), (rows.len(), trace.flag_names()));
        for (tick, row) in rows.iter().enumerate() {
            opened.sample(tick, &mut found);
            assert_eq!((bits(&found), opened.flags_at(tick)), (bits(row), 0b1000_0001));
        }
    }
}

#[test]
fn a_log_gives_its_fields() {
    let scratch = Scratch::new();
    scratch.write("log.jsonl", "{\"car\": {\"distance\": 0}}\n{\"car\": {\"distance\": 8}}\n");
    let ghost = open_trace(scratch.path("log.jsonl")).unwrap();
    assert_eq!(ghost.channel_with(Role::Distance), ghost.channel_named("car.distance"));
    assert_eq!(ghost.tick_at(0, 2.0), Some(0.25));
}

#[test]
fn a_log_that_leaves_steps_out_gives_a_ghost_of_the_same_pace() {
    let scratch = Scratch::new();
    let open = |steps: [u64; 3]| {
        let line = |(step, x)| format!("{{\"step\": {step}, \"state\": {{\"x\": {x}}}}}\n");
        scratch.write("log.jsonl", steps.into_iter().zip([0, 8, 9]).map(line).collect::<String>());
        open_trace(scratch.path("log.jsonl"))
    };
    let ghost = open([100, 104, 105]).unwrap();
    let xs: Vec<f32> = (0..ghost.len()).map(|tick| ghost.channel_at(tick, 0)).collect();
    assert_eq!(xs, [0.0, 2.0, 4.0, 6.0, 8.0, 9.0]);
    assert!(open([0, 1, 1 << 40]).unwrap_err().to_string().contains("10 million steps"));
}

#[test]
fn what_cannot_be_saved_or_read_whole_is_an_error_and_the_old_file_stays() {
    let (scratch, good) = (Scratch::new(), steady(25.0));
    let path = scratch.path("t.tick");
    save_trace(&path, &good).unwrap();
    let mut too_wide = TickTrace::new(1025);
    too_wide.push(&[0.0; 1025], 0);
    for (trace, cause) in [
        (TickTrace::new(1), "no rows"),
        (too_wide, "1025 channels"),
        (good.clone().with_flags(&["speed"]), "two channels or flags called \"speed\""),
        (good.clone().with_ticks_per_second(0), "rate of 0"),
    ] {
        let error = save_trace(&path, &trace).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(open_trace(&path).unwrap(), good);
    }
    let bytes = scratch.read("t.tick");
    scratch.write("t.tick", &bytes[..bytes.len() / 2]);
    assert!(open_trace(&path).is_err());
}
