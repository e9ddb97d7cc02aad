use proptest::prelude::*;
use tickscope_engine::sim::Role;
use tickscope_fixtures::laps::telemetry_of_steps;
use tickscope_run::telemetry::{ChannelSamples, FlagSamples};

use super::{presses::Holds, *};

fn channel(name: &str, unit: &str, role: Option<Role>, values: &[f32]) -> ChannelSamples {
    ChannelSamples { name: name.to_owned(), unit: unit.to_owned(), role, values: values.to_vec() }
}

/// A recording of one step a second.
fn run_with(distance: &[f32], mut channels: Vec<ChannelSamples>) -> Arc<Telemetry> {
    channels.push(channel("distance", "m", Some(Role::Distance), distance));
    Arc::new(telemetry_of_steps("run".to_owned(), 1, channels, Vec::new()))
}

fn run(distance: &[f32]) -> Arc<Telemetry> {
    run_with(distance, Vec::new())
}

fn with_laps(distance: &[f32], laps: &[f32]) -> Arc<Telemetry> {
    run_with(distance, vec![channel("lap", "", Some(Role::Lap), laps)])
}

fn compared(a: &Arc<Telemetry>, b: &Arc<Telemetry>) -> Comparison {
    compare(a, b, &Options::default()).unwrap()
}

fn laps(a: i64, b: i64) -> Options {
    Options { lap_a: Some(a), lap_b: Some(b), ..Options::default() }
}

#[test]
fn the_slower_run_is_behind_and_nothing_is_extrapolated() {
    let comparison = compared(&run(&[0., 20., 40., 60.]), &run(&[0., 10., 20., 30., 40.]));
    assert_eq!(comparison.delta_at(15.0), Some(0.75));
    assert_eq!(comparison.delta_at(40.0), Some(2.0));
    assert_eq!([40.1, -0.1, f64::NAN].map(|at| comparison.delta_at(at)), [None; 3]);
}

#[test]
fn a_stall_is_not_a_lead() {
    let comparison = compared(&run(&[0., 10., 20.]), &run(&[0., 10., 10., 10., 20.]));
    assert_eq!(comparison.delta_at(10.0), Some(2.0));
    assert_eq!(comparison.delta_curve(), [[0., 0.], [10., 0.], [10., 2.], [20., 2.]]);
}

#[test]
fn a_spike_is_reported_and_left_out() {
    let clean = run(&[0., 10., 20., 30., 40.]);
    let comparison = compared(&clean, &run(&[0., 10., 1000., 30., 40.]));
    assert_eq!(comparison.b.travel.distance(), clean.distance.as_ref().unwrap().values);
    assert!(comparison.warnings[0].contains("1 spike in distance, starting with 1000 m"));
}

#[test]
fn spikes_are_told_from_dips_and_leaps() {
    let spike_rows = |distance: &[f32]| -> Vec<usize> {
        let side = Side::new(&run(distance), None, &Options::default()).unwrap();
        side.travel.repairs.spikes.iter().map(|(row, _)| *row).collect()
    };
    assert_eq!(spike_rows(&[900., 10., 20., 30., 40.]), [0]);
    assert_eq!(spike_rows(&[0., 900., 20., 30., 40.]), [1]);
    assert_eq!(spike_rows(&[20., 30., 900., 5., 15., 25., 35.]), [2]);
    assert_eq!(spike_rows(&[0., 10., 20., 30., 900.]), [4]);
    assert_eq!(spike_rows(&[900., 10., 950., 30., 990., 50., 60., 70., 80., 90.]), [0, 2, 4]);
    assert_eq!(spike_rows(&[0., 9000., 9010., 9020., 9030.]), [0]);
    assert_eq!(spike_rows(&[0., 10., 900., 905., 40., 50., 60.]), [2, 3]);
    assert!(spike_rows(&[0., 10., 20., 15., 18., 30.]).is_empty());
    assert!(spike_rows(&[0., 10., 20., 0., 40., 50.]).is_empty());
    assert!(spike_rows(&[0., 10., 500., 499., 510., 520.]).is_empty());
}

#[test]
fn a_dip_is_held_at_the_furthest_point() {
    let side = Side::new(&run(&[0., 10., 20., 15., 18., 30.]), None, &Options::default()).unwrap();
    assert_eq!(side.travel.distance(), [0., 10., 20., 20., 20., 30.]);
    assert!(side.description().contains("2 samples raised out of a dip"));
}

#[test]
fn unequal_lines_get_a_hint_and_finish_level_when_scaled() {
    let lap = |length: f32| {
        let distance: Vec<f32> = (0..=80).map(|second| length * second as f32 / 80.0).collect();
        with_laps(&distance, &[1.0; 81])
    };
    let (a, b) = (lap(4000.0), lap(4010.0));
    let plain = compare(&a, &b, &laps(1, 1)).unwrap();
    assert!(plain.warnings[0].contains("--scale"));
    assert_eq!(
        plain.summary(&[]).details,
        ["In full, A covers 4,000 m in 1:20.000, and B 4,010 m in 1:20.000."]
    );

    let scaled = compare(&a, &b, &Options { scale: true, ..laps(1, 1) }).unwrap();
    assert_eq!(scaled.delta_at(4000.0), Some(0.0));
    assert!(scaled.warnings.is_empty());
}

#[test]
fn auto_picks_the_origin_by_overlap() {
    let a = run(&[0., 10., 20., 30.]);
    let far = run(&[1000., 1005., 1010., 1020.]);
    let comparison = compared(&a, &far);
    assert_eq!((comparison.origin, comparison.delta_at(10.0)), (OriginUsed::Start, Some(1.0)));
    let absolute = Options { origin: "absolute".parse().unwrap(), ..Options::default() };
    assert!(matches!(compare(&a, &far, &absolute), Err(CompareError::NothingInCommon { .. })));

    let mut b = Arc::unwrap_or_clone(run(&[10., 15., 20., 30.]));
    let comparison = compared(&a, &Arc::new(b.clone()));
    assert_eq!((comparison.origin, comparison.delta_at(10.0)), (OriginUsed::Absolute, Some(-1.0)));
    assert!(comparison.summary(&[]).details[0].starts_with("B is already 1.000 s ahead at 10"));

    b.time_s.iter_mut().for_each(|time_s| *time_s += 500.0);
    let comparison = compared(&a, &Arc::new(b));
    assert_eq!(comparison.origin, OriginUsed::Common);
    assert_eq!([10.0, 30.0].map(|at| comparison.delta_at(at)), [Some(0.0), Some(1.0)]);
}

#[test]
fn laps_of_one_recording_compare_and_keep_their_steps() {
    let run = with_laps(&[0., 20., 40., 50., 60., 80., 90.], &[1., 1., 2., 2., 2., 3., 3.]);
    assert_eq!(compared(&run, &run).a.lap, None);
    let comparison = compare(&run, &run, &laps(1, 2)).unwrap();
    assert_eq!(comparison.delta_at(40.0), Some(1.0));
    assert_eq!(comparison.b.travel.row_at_time(comparison.b.travel.time_at(20.0)), 4);
    assert_eq!(comparison.b.travel.row_at_time(1.5), 3);
    assert_eq!(comparison.b.travel.distance_at_row(3), Some(10.0));
    let error = compare(&run, &run, &laps(1, 7)).unwrap_err();
    assert_eq!(error.to_string(), "run has no lap 7 (its laps: 1, 2, 3)");
}

#[test]
fn a_distance_that_restarts_is_added_up() {
    // 3 m a step on laps of 40 m. The lap is counted `lag` steps late, or not at all.
    let check = |steps: u8, lag: Option<u8>, fault: Option<(usize, f32)>, restarts: usize| {
        let mut distance: Vec<f32> = (0..steps).map(|step| f32::from(step * 3 % 40)).collect();
        fault.into_iter().for_each(|(step, value)| distance[step] = value);
        let lap = |step: u8| Some(f32::from(step.saturating_sub(lag?) * 3 / 40));
        let laps: Vec<f32> = (0..steps).filter_map(lap).collect();
        let side = Side::new(&with_laps(&distance, &laps), None, &Options::default()).unwrap();
        let length = if restarts > 0 { 3.0 * f64::from(steps - 1) } else { 39.0 };
        assert_eq!((side.restarts, side.travel.length()), (restarts, length), "{distance:?}");
    };
    check(35, Some(0), None, 2);
    check(35, Some(1), None, 2);
    check(35, Some(0), Some((13, f32::NAN)), 2);
    check(35, Some(0), Some((20, 900.0)), 2);
    check(35, Some(0), Some((25, 0.0)), 2);
    check(20, Some(0), None, 1);
    // The run ends on the step that begins a lap.
    check(28, Some(0), None, 2);
    check(35, None, None, 2);
    check(24, None, None, 1);
}

#[test]
fn without_lap_numbers_a_respawn_is_told_from_a_lap() {
    let check = |distance: &[f32], place: Option<fn(usize, f32) -> f32>, restarts: usize| {
        let x = place.map(|x| Vec::from_iter((0..).zip(distance).map(|(step, &at)| x(step, at))));
        let axes = x.iter().flat_map(|x| {
            [("x", Role::PositionX), ("y", Role::PositionY)]
                .map(|(name, role)| channel(name, "", Some(role), x))
        });
        let side = Side::new(&run_with(distance, axes.collect()), None, &Options::default());
        assert_eq!(side.unwrap().restarts, restarts, "{distance:?}");
    };
    let steady = |steps: u8| Vec::from_iter((0..steps).map(|step| f32::from(step % 20) * 2.0));
    let from_rest = [steady(20), vec![0.0, 0.1, 0.4, 0.9, 1.6, 2.5]].concat();
    check(&from_rest, None, 0);
    for (steps, falls) in [(30, 1), (50, 2)] {
        check(&steady(steps), None, falls);
        check(&steady(steps), Some(|step, _| step as f32), falls);
        check(&steady(steps), Some(|_, distance| distance), 0);
    }
}

#[test]
fn the_lap_table_adds_up_the_best_sectors() {
    let distance = [0., 20., 25., 30., 35., 40., 45., 50., 60., 80., 119.];
    let lap = [1., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3.];
    let checkpoint = [0., 1., 1., 1., 1., 0., 0., 0., 1., 0., 1.];
    let channels = vec![
        channel("lap", "", Some(Role::Lap), &lap),
        channel("checkpoint", "", Some(Role::Checkpoint), &checkpoint),
    ];
    let table = Side::new(&run_with(&distance, channels), None, &Options::default()).unwrap().laps;
    let sectors: Vec<&[f64]> = table.laps.iter().map(|lap| lap.sectors_s.as_slice()).collect();
    assert_eq!(sectors, [&[1.0, 4.0][..], &[3.0, 1.0], &[]]);
    assert_eq!((table.best, table.best_possible_s), (Some(2), Some(2.0)));
}

#[test]
fn sectors_follow_checkpoints_and_the_summary_names_them() {
    let checkpoints = channel("checkpoint", "", Some(Role::Checkpoint), &[0., 0., 1., 1., 1., 1.]);
    let a = run_with(&[0., 50., 100., 130., 160., 200.], vec![checkpoints]);
    let comparison = compared(&a, &run(&[0., 0., 50., 100., 200.]));
    let summary = comparison.summary(&comparison.sectors(&comparison.default_splitting()));
    assert_eq!(summary.headline, "B is 1.000 s faster.");
    assert_eq!(
        summary.highlight_sentences(),
        ["B gains most from 100 to 200 m: 2.000 s.", "B loses most from 0 to 100 m: 1.000 s."]
    );
}

#[test]
fn waiting_at_the_finish_is_explained() {
    let comparison = compared(&run(&[0., 10., 10., 10.]), &run(&[0., 3., 6., 10.]));
    assert!(comparison.summary(&[]).details[0].ends_with("there the delta is +2.000 s."));
}

#[test]
fn channels_pair_by_name_and_unit_with_the_main_ones_first() {
    let channels = |speed: ChannelSamples, load_unit| {
        vec![
            channel("map", "", None, &[1., 1., 1.]),
            channel("brake temp", "", None, &[1., 2., 3.]),
            channel("load", load_unit, None, &[1., 2., 3.]),
            channel("brake", "", None, &[0., 1., 0.]),
            speed,
        ]
    };
    let a =
        run_with(&[0., 10., 20.], channels(channel("Speed", "km/h", None, &[0., 72., 36.]), "%"));
    let b =
        run_with(&[0., 10., 20.], channels(channel("speed", "m/s", None, &[0., 10., 20.]), "bar"));
    let comparison = compared(&a, &b);
    let names: Vec<&str> = comparison.channels.iter().map(|pair| pair.name.as_str()).collect();
    assert_eq!(names, ["Speed", "brake", "brake temp", "distance", "map"]);

    let speed = &comparison.channels[0];
    let curves =
        RunLabel::BOTH.map(|label| comparison.channel_along(speed, label, XAxis::Distance));
    assert_eq!(
        comparison.difference_along(curves.each_ref(), XAxis::Distance).value_at(5.0),
        Some(-18.0)
    );
    assert_eq!([20.0, 20.1].map(|at| curves[1].value_at(at)), [Some(72.0), None]);
    assert_eq!(
        curves[0].statistics([20.0, 5.0]),
        Some(Statistics { change: 0.0, min: 36.0, max: 72.0, mean: 54.0 })
    );
}

#[test]
fn a_gear_steps_and_a_rounded_measurement_does_not() {
    let gear = channel("gear", "", None, &[1., 1., 2., 2., 2.]);
    let rounded = channel("load", "", None, &[1., 3., 6., 4., 2.]);
    let run = run_with(&[0., 10., 20., 30., 40.], vec![gear, rounded]);
    let comparison = compared(&run, &run);
    for (pair, expected) in comparison.channels.iter().zip([1.0, 4.5]) {
        let curve = comparison.channel_along(pair, RunLabel::A, XAxis::Distance);
        assert_eq!(curve.value_at(15.0), Some(expected));
        assert_eq!(comparison.value_at_time(pair, RunLabel::B, 1.5), Some(expected as f32));
    }
}

#[test]
fn an_expression_is_computed_in_the_units_of_a() {
    let run = |unit, speeds: &[f32]| {
        run_with(&[0., 10., 20.], vec![channel("Car speed", unit, None, speeds)])
    };
    let mut comparison = compared(&run("km/h", &[0., 72., 36.]), &run("m/s", &[0., 10., 20.]));
    let mut at_10_m = |text| {
        comparison.add_expression(text).map_err(|error| error.to_string())?;
        let pair = comparison.channels.last().unwrap();
        let curve = |run| comparison.channel_along(pair, run, XAxis::Distance);
        Ok::<_, String>(RunLabel::BOTH.map(|run| curve(run).value_at(10.0).unwrap()))
    };
    assert_eq!(at_10_m("Car_speed / 2 + distance"), Ok([46.0, 28.0]));
    assert_eq!(at_10_m("Car_speed - prev(Car_speed) > 50"), Ok([1.0, 0.0]));
    assert!(at_10_m("Car_sped * 2").unwrap_err().contains("`Car_speed`"));
}

#[test]
fn flags_become_row_ranges() {
    let mut a = Arc::unwrap_or_clone(run(&[0., 10., 20., 30.]));
    a.flags.push(FlagSamples { name: "boost".to_owned(), on: vec![false, true, false, true] });
    let comparison = compared(&Arc::new(a), &run(&[0., 30.]));
    let rows = |run| comparison.rows_with(&comparison.flags[0], run);
    assert_eq!(rows(RunLabel::A), [1..2, 3..4]);
    assert_eq!(rows(RunLabel::B), []);
}

#[test]
fn a_spike_can_be_kept() {
    let (a, b) =
        (run(&[0., 10., 20., 30., 40., 50., 60.]), run(&[0., 10., 20., 900., 40., 50., 60.]));
    let delta_s = |keep_spikes| {
        compare(&a, &b, &Options { keep_spikes, ..Options::default() }).unwrap().delta_at(50.0)
    };
    assert_eq!(delta_s(false), Some(0.0));
    assert!(delta_s(true).unwrap() < -2.0);
}

#[test]
fn presses_pair_up_with_their_nearest() {
    let distance: Vec<f32> = (0..200_u8).map(|step| 4.0 * f32::from(step)).collect();
    let channels = vec![channel("distance", "m", Some(Role::Distance), &distance)];
    let run = Arc::new(telemetry_of_steps("run".to_owned(), 10, channels, Vec::new()));
    let steps = [vec![10..12, 50..55, 100..101, 150..151], vec![13..14, 15..16, 49..55, 100..110]];
    let presses = compared(&run, &run).presses(&Holds { action: "Brake".into(), steps });
    assert_eq!(
        presses.iter().map(|press| press.sentence("Brake", "m")).collect::<Vec<_>>(),
        [
            "B pressed Brake 12 m later",
            "Only B pressed Brake",
            "B pressed Brake 4.0 m earlier",
            "Both pressed Brake",
            "Only A pressed Brake"
        ]
    );
}

#[test]
fn a_run_without_positions_is_placed_on_the_other_line() {
    let position = vec![
        channel("x", "", Some(Role::PositionX), &[0., 10., 10.]),
        channel("y", "", Some(Role::PositionY), &[0., 0., 10.]),
    ];
    let comparison = compared(&run(&[0., 15., 20.]), &run_with(&[0., 10., 20.], position));
    let course = comparison.course().unwrap();
    assert_eq!(course.position_at_time(RunLabel::A, 1.0), Some([10.0, 5.0]));
    assert_eq!(course.line(&comparison.common, 2)[1].position, [10.0, 0.0]);
}

#[test]
fn any_channel_that_never_falls_can_be_the_distance() {
    let run = |coins: &[f32]| {
        let channels =
            vec![channel("coins", "", None, coins), channel("y", "", None, &[0., 2., 1.])];
        Arc::new(telemetry_of_steps("run".to_owned(), 1, channels, Vec::new()))
    };
    let along = |channel: Option<&str>| {
        let options = Options { distance_channel: channel.map(String::from), ..Options::default() };
        compare(&run(&[0., 2., 4.]), &run(&[0., 1., 2.]), &options)
    };
    assert_eq!(along(Some("Coins")).unwrap().delta_at(2.0), Some(1.0));
    for channel in [None, Some("y")] {
        assert!(along(channel).unwrap_err().to_string().ends_with("never fall: coins)"));
    }
}

#[test]
fn against_one_lap_each_lap_is_timed_from_its_start() {
    let (_, branch) = tickscope_fixtures::piloted(tickscope_fixtures::racer(), 1, 4000, "60");
    let run = Arc::new(Telemetry::of_branch(String::new(), &branch));
    let second = Side::new(&run, Some(2), &Options::default()).unwrap();
    let delta_s =
        |lap: usize| second.running_delta_s(&branch, run.laps[lap].rows.start as u64 + 300);
    assert!(delta_s(1).unwrap().abs() < 1e-6);
    // The first lap starts from rest.
    assert!(delta_s(0).unwrap() > 0.5);
}

/// Mostly forwards, with stalls, dips, spikes and gaps.
fn rough_distance() -> impl Strategy<Value = Vec<f32>> {
    let step = prop_oneof![6 => 0.1_f32..10.0, 1 => Just(0.0), 1 => -3.0_f32..0.0];
    let fault = prop_oneof![30 => Just(0.0), 1 => Just(1e4), 1 => Just(f32::NAN)];
    (0.0_f32..200.0, prop::collection::vec((step, fault), 20..80)).prop_map(|(mut at, steps)| {
        let advance = |(step, fault): (f32, f32)| {
            at += step;
            at + fault
        };
        steps.into_iter().map(advance).collect()
    })
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(256))]

    #[test]
    fn a_run_against_itself_is_zero(distance in rough_distance(), scale: bool) {
        let run = run(&distance);
        let comparison = compare(&run, &run, &Options { scale, ..Options::default() }).unwrap();
        prop_assert!(comparison.delta_curve().iter().all(|point| point[1] == 0.0));
    }

    #[test]
    fn swapping_flips_the_sign(a in rough_distance(), b in rough_distance()) {
        let (a, b) = (run(&a), run(&b));
        let flipped = compared(&b, &a).delta_curve().into_iter().map(|[at, delta_s]| [at, -delta_s]);
        prop_assert_eq!(compared(&a, &b).delta_curve(), flipped.collect::<Vec<_>>());
    }

    #[test]
    fn sectors_add_up_to_the_delta(a in rough_distance(), b in rough_distance(), count in 0..20_usize) {
        let comparison = compared(&run(&a), &run(&b));
        let sum_s: f64 = comparison.sectors(&Splitting::Equal(count)).iter().map(Sector::change_s).sum();
        let end_s = comparison.delta_at(*comparison.common.end()).unwrap();
        prop_assert!((comparison.delta_on_entry_s() + sum_s - end_s).abs() < 1e-9);
    }
}

#[test]
fn a_run_that_was_cut_before_it_moved_says_so() {
    let mut cut = Arc::into_inner(run(&[0.0])).unwrap();
    cut.warnings.push("it is damaged after step 0".into());
    assert_eq!(
        compare(&cut.into(), &run(&[0.0, 1.0]), &Options::default()).unwrap_err().to_string(),
        "run covers no distance, so there is nothing to compare; it is damaged after step 0"
    );
}
