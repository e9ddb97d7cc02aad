use proptest::prelude::*;
use tickscope_fixtures::laps::{TestCourse, TestLap};

use crate::compare::{Align, CompareError, Comparison, Options, compare};

fn by(align: Align, a: &TestLap, b: &TestLap) -> Comparison {
    let options = Options { align: Some(align), ..Options::default() };
    compare(&a.read(), &b.read(), &options).unwrap()
}

/// The largest delta, less `expected_s`, over `distances`.
fn worst_error_s(comparison: &Comparison, distances: std::ops::Range<u32>, expected_s: f64) -> f64 {
    assert_eq!(comparison.align, Align::Position, "{:?}", comparison.warnings);
    let error_s = |at| (comparison.delta_at(f64::from(at)).unwrap() - expected_s).abs();
    distances.map(error_s).fold(0.0, f64::max)
}

/// 300 m out, a hairpin whose legs are 12 m apart, and 300 m back.
fn hairpin() -> TestCourse {
    TestCourse::new(&[(300.0, 0.0), (18.85, 180.0), (300.0, 0.0)])
}

/// Its two straights cross at 30°.
fn figure_of_eight() -> TestCourse {
    TestCourse::new(&[(373.2, 0.0), (183.3, 210.0), (373.2, 0.0), (183.3, -210.0)])
}

#[test]
fn odometers_that_drift_apart_lose_no_time_and_get_a_warning() {
    let a = TestLap::steady(&figure_of_eight(), 20.0);
    let b = a.clone().with_odometer(|at| at - 10.0 * (at / 354.3).sin());
    assert!(worst_error_s(&by(Align::Position, &a, &b), 1..1110, 0.0) < 1e-3);

    let warnings = by(Align::Distance, &a, &b).warnings;
    assert!(warnings[0].contains("differs by 0.50 s") && warnings[0].contains("--align position"));
    assert_eq!(by(Align::Distance, &a, &a).warnings, [""; 0]);
}

#[test]
fn a_run_that_is_nearer_the_other_leg_or_the_other_road_stays_on_its_own() {
    for (course, end) in [(hairpin(), 610), (figure_of_eight(), 1100)] {
        let a = TestLap::steady(&course, 30.0);
        for left in [-8.0, 5.0] {
            let b = a.clone().moved(|_| [0.0, left]);
            let comparison = by(Align::Position, &a, &b);
            assert!(worst_error_s(&comparison, 10..280, 0.0) < 0.01, "{left}");
            assert!(worst_error_s(&comparison, 340..end, 0.0) < 0.02, "{left}");
            assert_eq!(comparison.warnings, [""; 0]);
        }
    }
}

#[test]
fn a_run_that_cuts_a_hairpin_is_found_on_the_way_back() {
    let a = TestLap::steady(&hairpin(), 20.0);
    let b = TestLap::steady(&TestCourse::new(&[(270.0, 0.0), (18.85, 180.0), (270.0, 0.0)]), 20.0);
    let comparison = by(Align::Position, &a, &b);
    assert!(worst_error_s(&comparison, 5..240, 0.0) < 0.01);
    assert!(worst_error_s(&comparison, 390..610, -3.0) < 0.02);
}

#[test]
fn a_spin_costs_its_time_in_either_run() {
    let course = figure_of_eight();
    let clean = TestLap::steady(&course, 25.0);
    // At 500 m it rolls back 40 m in 4 s, and needs 1.6 s to get there again.
    let spun = TestLap::driven(&course, |time_s| match time_s {
        ..20.0 => 25.0 * time_s,
        ..24.0 => 500.0 - 10.0 * (time_s - 20.0),
        _ => 460.0 + 25.0 * (time_s - 24.0),
    });
    let comparison = by(Align::Position, &clean, &spun);
    assert!(worst_error_s(&comparison, 5..440, 0.0) < 0.02);
    assert!(worst_error_s(&comparison, 530..1100, 5.6) < 0.02);
    // A's odometer has counted the 80 m.
    let comparison = by(Align::Position, &spun, &clean);
    assert!(worst_error_s(&comparison, 5..440, 0.0) < 0.02);
    assert!(worst_error_s(&comparison, 620..1180, -5.6) < 0.02);
}

#[test]
fn noisy_slow_and_wild_gps_stays_within_a_tenth() {
    let a = TestLap::steady(&figure_of_eight(), 30.0);
    let mut b = a.clone().with_odometer(|at| 1.02 * at).with_noise(2.0, 2);
    b.rows[100].point[0] += 80.0;
    b.rows[200..215].iter_mut().for_each(|row| row.point = [f64::NAN; 2]);
    let held = a.clone().with_odometer(|at| 0.98 * at).with_fix_every(10);
    for b in [b, held] {
        let comparison = by(Align::Position, &a.clone().with_noise(2.0, 1), &b);
        let error_s = worst_error_s(&comparison, 20..1090, 0.0);
        assert!(error_s < 0.1, "{error_s}");
        assert_eq!(comparison.warnings, [""; 0]);
    }
}

#[test]
fn a_constant_gps_offset_is_reported_and_can_be_removed() {
    let a = TestLap::steady(&TestCourse::new(&[(800.0, 360.0)]), 20.0);
    let mut b = a.clone();
    b.rows.iter_mut().for_each(|row| row.point = [row.point[0] + 3.0, row.point[1] - 4.0]);
    let plain = by(Align::Position, &a, &b);
    assert!(
        plain.description()[2].contains("offset by 5.0 m")
            && worst_error_s(&plain, 9..790, 0.0) > 0.2
    );

    let options = Options { remove_gps_offset: true, ..Options::default() };
    assert!(worst_error_s(&compare(&a.read(), &b.read(), &options).unwrap(), 9..790, 0.0) < 0.01);
}

#[test]
fn a_detour_falls_back_to_distance_with_a_warning() {
    let a = TestLap::steady(&TestCourse::new(&[(1000.0, 0.0)]), 25.0);
    let b = a.clone().moved(|at| [0.0, (100.0 - (at - 500.0).abs()).max(0.0) / 2.0]);
    let comparison = by(Align::Position, &a, &b);
    assert!(worst_error_s(&comparison, 5..995, 0.0) < 0.01);
    let [warning] = &comparison.warnings[..] else { panic!("{:?}", comparison.warnings) };
    assert!(warning.starts_with("B leaves A's course from 430 to 570 m"), "{warning}");
}

#[test]
fn a_run_that_starts_before_the_line_does_not_match_the_end_of_the_lap() {
    let course = TestCourse::new(&[(800.0, 360.0)]);
    let a = TestLap::steady(&course, 20.0);
    let mut b = a.clone().with_odometer(|at| at + 60.0);
    let before = a.rows[370..400].iter().map(|row| row.shifted(-40.0, -740.0));
    b.rows.splice(..0, before);
    assert!(worst_error_s(&by(Align::Position, &a, &b), 5..795, 0.0) < 0.01);
}

#[test]
fn another_course_is_aligned_by_distance_and_no_coordinates_are_an_error() {
    let a = TestLap::steady(&hairpin(), 20.0);
    let comparison = by(Align::Position, &a, &a.clone().moved(|_| [0.0, 5000.0]));
    assert_eq!(comparison.align, Align::Distance);
    assert!(comparison.warnings[0].contains("does not follow A's course"));

    let blind = crate::lap_files::tests::read("time,distance\n0,0\n1,10\n");
    let options = Options { align: Some(Align::Position), ..Options::default() };
    let error = compare(&a.read(), &blind, &options).unwrap_err();
    assert_eq!(error, CompareError::NoPositions { run: "lap.csv".into() });
}

#[test]
fn left_to_itself_it_takes_position_unless_the_game_measures_progress() {
    use tickscope_fixtures;
    use tickscope_run::telemetry::Telemetry;
    let automatic = Options::default();
    let lap = TestLap::steady(&hairpin(), 20.0).read();
    assert_eq!(compare(&lap, &lap, &automatic).unwrap().align, Align::Position);

    let [a, b] = [1, 2].map(|seed| {
        let (_, branch) =
            tickscope_fixtures::piloted(tickscope_fixtures::racer(), seed, 3600, "60");
        Telemetry::of_branch(String::new(), &branch).into()
    });
    let by_progress = compare(&a, &b, &automatic).unwrap();
    assert_eq!((by_progress.align, &by_progress.warnings[..]), (Align::Distance, &[][..]));
    // Progress along the course is the right answer, for two laps and more.
    let options = Options { align: Some(Align::Position), ..automatic };
    let by_position = compare(&a, &b, &options).unwrap();
    for at in (50..*by_progress.common.end() as u32 - 20).step_by(10).map(f64::from) {
        let error_s = by_position.delta_at(at).unwrap() - by_progress.delta_at(at).unwrap();
        assert!(error_s.abs() < 0.05, "{error_s} at {at}");
    }
}

/// A lap file that wanders, stands, jumps and has gaps.
fn wandering() -> impl Strategy<Value = String> {
    let fault =
        prop_oneof![40 => Just(0.0), 1 => Just(f64::NAN), 1 => Just(300.0), 1 => Just(1e30)];
    let step = (prop_oneof![5 => 0.0..9.0_f64, 1 => Just(0.0)], -0.9..0.9_f64, fault);
    prop::collection::vec(step, 3..120).prop_map(|steps| {
        let (mut at, mut heading, mut x, mut y) = (0.0, 0.0, 0.0, 0.0);
        let mut text = "time,dist_m,speed,x,y".to_owned();
        for (row, (length, turn, fault)) in steps.into_iter().enumerate() {
            (at, heading) = (at + length, heading + turn);
            (x, y) = (x + length * f64::cos(heading), y + length * f64::sin(heading));
            text += &format!("\n{},{at},{length},{},{y}", row as f64 / 4.0, x + fault);
        }
        text
    })
}

proptest! {
    #![proptest_config(tickscope_fixtures::seeded_cases(300))]

    #[test]
    fn any_two_paths_give_a_finite_delta_and_corners_that_add_up(a in wandering(), b in wandering()) {
        let read = |text: &str| crate::lap_files::tests::read_with(text, &Default::default());
        let (Ok(a), Ok(b)) = (read(&a).map(Into::into), read(&b).map(Into::into)) else { return Ok(()) };
        let options = Options::default();
        let Ok(itself) = compare(&a, &a, &options) else { return Ok(()) };
        prop_assert!(itself.delta_curve().iter().all(|[_, delta_s]| delta_s.abs() < 1e-9));
        let Ok(comparison) = compare(&a, &b, &options) else { return Ok(()) };
        prop_assert!(comparison.delta_curve().as_flattened().iter().all(|it| it.is_finite()));
        let corners = comparison.corners();
        let sum_s: f64 = corners.iter().map(|corner| corner.sector.change_s()).sum();
        prop_assert!(corners.is_empty() || (sum_s - comparison.total_s()).abs() < 1e-6);
        prop_assert!(corners.iter().all(|it| (it.sector.from..=it.sector.to).contains(&it.apex)));
    }
}
