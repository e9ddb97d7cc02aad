use tickscope_fixtures::{
    self,
    laps::{TestCourse, TestLap, cornering, three_corners},
};
use tickscope_run::telemetry::Telemetry;

use super::*;
use crate::compare::{Options, compare};

fn compared(a: &TestLap, b: &TestLap) -> Comparison {
    compare(&a.read(), &b.read(), &Options::default()).unwrap()
}

#[track_caller]
fn assert_apexes(corners: &[Corner], expected: &[f64]) {
    let apexes: Vec<f64> = corners.iter().map(|corner| corner.apex).collect();
    let is_near = apexes.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() < 12.0);
    assert!(is_near && apexes.len() == expected.len(), "{apexes:?}");
}

#[test]
fn a_corner_says_what_was_lost_and_why() {
    let comparison = compared(&cornering(300.0, 20.0, 440.0), &cornering(288.0, 17.5, 460.0));
    let corners = comparison.corners();
    assert_apexes(&corners, &[430.0, 820.0, 860.0]);
    // Exactly, it is 0.675 s, 12 m and 9 km/h. The rows are 5 m apart where the braking starts.
    assert_eq!(
        corners[0].sentence(),
        "Turn 1: B loses 0.68 s. It brakes 13 m earlier, is 8.8 km/h slower at the apex and is \
         back on the throttle 20 m later."
    );
    assert_eq!(corners[1].sentence(), "Turn 2: A and B take the same time.");

    let [a, _] = corners[0].driving;
    assert!((a.braking.unwrap() - 300.0).abs() < 2.0 && (a.throttle.unwrap() - 440.0).abs() < 2.0);
    assert!((a.slowest.unwrap().1 - 72.0).abs() < 1.0);
    // The braking for a chicane belongs to its first half, and the throttle to its second.
    let pedals = |it: &Corner| (it.driving[0].braking.is_some(), it.driving[0].throttle.is_some());
    assert_eq!([&corners[1], &corners[2]].map(pedals), [(true, false), (false, true)]);

    assert!((600.0..720.0).contains(&corners[1].sector.from));
    let sum_s: f64 = corners.iter().map(|corner| corner.sector.change_s()).sum();
    assert!((sum_s - comparison.total_s()).abs() < 1e-9);
}

#[test]
fn time_that_moves_within_a_chicane_is_summed() {
    let a = TestLap::steady(&three_corners(), 20.0);
    // B's position is 6 m behind in the middle of the chicane, and 2 m behind after the first turn.
    let b = a.clone().moved(|at| {
        let lag = (6.0 - (at - 840.0).abs() / 8.0).max(0.0) + ((at - 400.0) / 30.0).clamp(0.0, 2.0);
        [-lag, 0.0]
    });
    let comparison = compared(&a, &b);
    let corners = comparison.corners();
    assert!(corners[1].sector.change_s() > 0.2);
    assert!(corners[2].explanation.contains("Over turns 2 and 3 together,"), "{corners:?}");
    assert!(
        comparison.summary_by_corner(&corners).highlight_sentences()[1]
            .contains("most in turn 1: 0.1")
    );
}

#[test]
fn the_headline_names_the_corners_whose_sign_depends_on_a_gps_offset() {
    let arcs = [(100.0, 0.0), (200.0, 180.0), (200.0, 0.0), (200.0, 180.0), (100.0, 0.0)];
    let summary = |b_speed: f64, remove_gps_offset: bool| {
        let [a, mut b] =
            [25.0, b_speed].map(|speed| TestLap::steady(&TestCourse::new(&arcs), speed));
        b.rows.iter_mut().for_each(|row| row.point[0] += 5.0);
        let options = Options { remove_gps_offset, ..Options::default() };
        compare(&a.read(), &b.read(), &options).unwrap().summary(&[]).caveat
    };
    for is_removed in [false, true] {
        let expected = "Who gains in turn 2 depends on the 5.0 m offset between the laps' GPS.";
        assert_eq!(summary(24.9, is_removed).as_deref(), Some(expected));
        assert_eq!(summary(22.0, is_removed), None);
    }
}

#[test]
fn a_sentence_gives_the_difference_of_the_rounded_readings() {
    for brakes_at in [287.3, 287.6, 288.0, 288.4, 294.7, 306.2] {
        let b = cornering(brakes_at, 17.0 + brakes_at / 100.0, 440.0);
        let corner = &compared(&cornering(300.4, 18.0, 440.0), &b).corners()[0];
        let [a_m, b_m] = corner.driving.map(|it| it.braking.unwrap().round());
        let [a, b] = corner.driving.map(|it| (it.lowest_speed().unwrap() * 10.0).round() / 10.0);
        for phrase in [format!("brakes {} m", (b_m - a_m).abs()), format!("is {:.1} km/h", b - a)] {
            assert!(corner.explanation.contains(&phrase), "{phrase}: {corner:?}");
        }
    }
}

#[test]
fn only_what_the_channels_show_is_said() {
    let [a, b] = [40.0, 32.0].map(|speed| TestLap::steady(&three_corners(), speed));
    let corner = &compared(&a, &b).corners()[0];
    assert!(corner.explanation.starts_with("B loses") && !corner.explanation.contains("It"));
    assert_eq!(corner.driving, [Driving::default(); 2]);
}

#[test]
fn without_a_brake_channel_the_speed_shows_where_a_run_slows() {
    let [a, b] = [300.0, 270.0].map(|from| {
        TestLap::at_speeds(&three_corners(), |at| {
            50.0 - ((at - from) / 4.0).min((600.0 - at) / 4.0).clamp(0.0, 25.0)
        })
    });
    let corner = &compared(&a, &b).corners()[0];
    assert!(corner.explanation.ends_with("It starts to slow 30 m earlier."), "{corner:?}");
    assert!((corner.driving[0].braking.unwrap() - 300.0).abs() < 8.0, "{corner:?}");
}

#[test]
fn braking_twice_for_a_corner_compares_like_with_like() {
    let braking = |is_on: fn(f64) -> bool| {
        TestLap::steady(&three_corners(), 30.0)
            .with_column("brake", |at| f64::from(u8::from(is_on(at))))
    };
    let a = braking(|at| matches!(at, 200.0..270.0 | 350.0..410.0));
    let explanation = |b| compared(&a, &b).corners()[0].explanation.clone();
    let longer_second = braking(|at| matches!(at, 212.0..270.0 | 340.0..420.0));
    assert_eq!(explanation(longer_second), "A and B take the same time. B brakes 12 m later.");
    assert_eq!(
        explanation(braking(|at| matches!(at, 350.0..410.0))),
        "A and B take the same time."
    );
}

#[test]
#[ignore = "needs the folder named by TICKSCOPE_REAL_DATA"]
fn real_laps_have_the_corners_of_their_maps_and_plausible_readings() {
    use crate::lap_files::read_laps;
    let folder = std::path::PathBuf::from(std::env::var_os("TICKSCOPE_REAL_DATA").unwrap());
    for (name, count) in [("aim_imola", 14), ("racechrono_tianma", 8)] {
        let [a, b] = ["a", "b"].map(|run| {
            let path = folder.join(format!("laps/{name}_{run}.csv"));
            read_laps(&path, &Default::default(), &Default::default()).unwrap().into()
        });
        let corners = compare(&a, &b, &Options::default()).unwrap().corners();
        assert_eq!(corners.len(), count, "{name}");
        // The two laps of each pair are within half a second of each other.
        for corner @ Corner { driving: [a, b], .. } in &corners {
            let pairs = [a.braking.zip(b.braking), a.throttle.zip(b.throttle)];
            assert!(pairs.iter().flatten().all(|(a, b)| (a - b).abs() < 30.0), "{corner:?}");
        }
    }
}

#[test]
fn a_blip_and_a_lift_for_a_gear_do_not_move_the_throttle_point() {
    let with_throttle = |is_on: fn(f64) -> bool| {
        TestLap::steady(&three_corners(), 30.0)
            .with_column("throttle", |at| f64::from(u8::from(is_on(at))))
    };
    let shifting =
        with_throttle(|at| matches!(at, ..300.0 | 410.0..414.0 | 450.0..500.0 | 509.0..));
    // This one takes the corner without lifting.
    let flat_out = with_throttle(|at| !(520.0..560.0).contains(&at));
    let [a, b] = compared(&shifting, &flat_out).corners()[0].driving.map(|it| it.throttle);
    assert!((a.unwrap() - 450.0).abs() < 3.0 && b.is_none(), "{a:?} {b:?}");
}

#[test]
fn without_positions_corners_are_where_the_run_slows() {
    let lap = cornering(300.0, 20.0, 440.0).without_positions();
    assert_apexes(&compared(&lap, &lap).corners(), &[430.0, 840.0]);
}

#[test]
fn noise_makes_no_corner_and_a_short_straight_parts_two() {
    let arcs = [(500.0, 0.0), (50.0, 80.0), (70.0, 0.0), (50.0, 80.0), (500.0, 0.0)];
    let lap = TestLap::steady(&TestCourse::new(&arcs), 30.0).with_noise(1.0, 7);
    assert_apexes(&compared(&lap, &lap).corners(), &[525.0, 645.0]);
}

#[test]
fn a_race_names_the_presses_and_a_platformer_has_no_corners() {
    let corners = |host: fn() -> tickscope_run::host::Host| {
        let [a, b] = [1, 2].map(|seed| {
            Telemetry::of_branch(
                String::new(),
                &tickscope_fixtures::piloted(host(), seed, 1500, "60").1,
            )
            .into()
        });
        compare(&a, &b, &Options::default()).unwrap().corners()
    };
    assert!(
        corners(tickscope_fixtures::racer)
            .iter()
            .any(|it| it.explanation.contains("B pressed Left"))
    );
    // The brake has a reading, which a later tap would contradict.
    assert!(
        corners(tickscope_fixtures::racer)
            .iter()
            .all(|it| !it.explanation.contains("pressed Brake"))
    );
    assert_eq!(corners(tickscope_fixtures::platformer), []);
}
