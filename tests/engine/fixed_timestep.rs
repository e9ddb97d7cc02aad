//! The float accumulator.

use tickscope::engine::FixedTimestep;

/// Bounded, so that an endless iterator fails the test instead of hanging it.
fn steps(clock: &mut FixedTimestep, dt: f32) -> usize {
    clock.advance(dt).take(3_000_000).count()
}

#[test]
fn it_yields_whole_steps_and_keeps_the_rest() {
    let mut clock = FixedTimestep::new(4.0);
    assert_eq!(clock.advance(0.625).collect::<Vec<_>>(), [0.25, 0.25]);
    assert_eq!(clock.alpha(), 0.5);
    clock.reset();
    assert_eq!(clock.alpha(), 0.0);
}

#[test]
fn steps_not_taken_stay_owed() {
    let mut clock = FixedTimestep::new(4.0);
    assert_eq!(clock.advance(1.0).next(), Some(0.25));
    assert_eq!(clock.alpha(), 1.0);
    assert_eq!(steps(&mut clock, 0.0), 3);
}

#[test]
fn a_senseless_frame_length_counts_as_none() {
    let mut clock = FixedTimestep::new(4.0);
    clock.advance(0.125);
    for dt in [-1.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!((steps(&mut clock, dt), clock.alpha()), (0, 0.5), "{dt}");
    }
}

#[test]
fn about_a_million_steps_are_owed_at_most() {
    for hz in [1e-20, 60.0, 1e30] {
        let mut clock = FixedTimestep::new(hz);
        let owed = steps(&mut clock, f32::MAX);
        assert!((900_000..1_100_000).contains(&owed), "{owed} at {hz} Hz");
        assert_eq!(steps(&mut clock, 0.0), 0);
    }
}

#[test]
fn a_senseless_step_length_is_never_due() {
    for step_dt in [0.0, -0.0, -1.0, f32::NAN, f32::INFINITY] {
        let mut clock = FixedTimestep::new(60.0);
        clock.advance(0.01);
        clock.step_dt = step_dt;
        assert!((0.0..=1.0).contains(&clock.alpha()), "{step_dt}");
        assert_eq!((steps(&mut clock, 1.0), clock.alpha()), (0, 0.0), "{step_dt}");
    }
}

#[test]
fn it_recovers_from_a_senseless_loaded_accumulator() {
    for (accumulator, owed) in [("NaN", 2), ("-5.0", 2), ("inf", 1_000_000)] {
        let text = format!("(step_dt: 0.5, accumulator: {accumulator})");
        let mut clock: FixedTimestep = ron::from_str(&text).unwrap();
        assert!((0.0..=1.0).contains(&clock.alpha()), "{accumulator}");
        assert_eq!(steps(&mut clock, 1.0), owed, "{accumulator}");
    }
}

#[test]
fn it_saves_both_fields() {
    let mut clock = FixedTimestep::new(4.0);
    clock.advance(0.125);
    assert_eq!(ron::to_string(&clock).unwrap(), "(step_dt:0.25,accumulator:0.125)");
}

#[test]
fn a_rate_must_be_positive_and_finite() {
    for hz in [0.0, -60.0, f32::NAN, f32::INFINITY] {
        assert!(std::panic::catch_unwind(|| FixedTimestep::new(hz)).is_err(), "{hz}");
    }
}
