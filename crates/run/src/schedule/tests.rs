use std::{collections::BTreeSet, num::NonZeroU32, time::Duration};

use proptest::prelude::*;
use tickscope_engine::{NANOS_PER_SECOND, StepClock};
use tickscope_fixtures::seeded_cases;

use super::{rate::MAX_TIME_NS, *};

fn frames(text: &str, count: u64) -> Vec<u64> {
    let schedule: Schedule = text.parse().unwrap();
    (0..count).map(|frame| schedule.frame_ns(frame)).collect()
}

#[test]
fn a_rate_rounds_each_end_up_and_never_drifts() {
    assert_eq!(frames("60", 3), [16_666_667, 16_666_667, 16_666_666]);
    assert_eq!(frames("59.94", 5994).iter().sum::<u64>(), 100 * NANOS_PER_SECOND);
    assert_eq!("60.000".parse(), Ok(Schedule::rate(60)));
    assert_eq!(Schedule::rate(50).frame_ns(u64::MAX), 20_000_000);
}

#[test]
fn jitter_is_seeded_and_stays_in_its_bounds() {
    let lengths = frames("50,jitter=2ms", 5000);
    assert!((18_000_000..18_200_000).contains(lengths.iter().min().unwrap()));
    assert!((21_800_000..=22_000_000).contains(lengths.iter().max().unwrap()));
    assert!(lengths.iter().sum::<u64>().abs_diff(100 * NANOS_PER_SECOND) <= 2_000_000);
    assert_ne!(lengths, frames("50,jitter=2ms,seed=3", 5000));
}

#[test]
fn jitter_keeps_the_frames_that_saved_scenarios_rely_on() {
    assert_eq!(frames("60,jitter=2ms,seed=3", 3), [17_569_783, 17_694_380, 16_102_436]);
}

#[test]
fn noise_moves_frames_both_ways_without_drift() {
    let (steady, noisy) = (frames("60", 6000), frames("60,noise=0.2ms", 6000));
    let offsets = steady.iter().zip(&noisy).scan(0, |offset_ns, (&steady, &noisy)| {
        *offset_ns += noisy as i64 - steady as i64;
        Some(*offset_ns)
    });
    assert!((-200_000..-199_000).contains(&offsets.clone().min().unwrap()));
    assert!((199_000..=200_000).contains(&offsets.max().unwrap()));
    assert_ne!(noisy, frames("60,noise=0.2ms,seed=3", 6000));
}

#[test]
fn only_noise_gives_frames_of_no_step_and_of_two() {
    let step_counts = |text| -> BTreeSet<u32> {
        let mut clock = StepClock::new(NonZeroU32::new(60).unwrap());
        frames(text, 100)
            .into_iter()
            .map(|ns| clock.advance(Duration::from_nanos(ns)).steps)
            .collect()
    };
    assert_eq!(step_counts("60,noise=0.2ms"), [0, 1, 2].into());
    assert_eq!(step_counts("60,jitter=4ms"), [1].into());
}

#[test]
fn stalls_come_about_as_often_as_asked() {
    let (mut now_ns, mut stalls_ns) = (0, Vec::new());
    for length_ns in frames("120,stall=95ms/2s", 22_900) {
        match length_ns {
            95_000_000 => stalls_ns.push(now_ns),
            _ => assert!(length_ns.abs_diff(8_333_333) <= 1),
        }
        now_ns += length_ns;
    }
    assert_eq!((stalls_ns.len(), now_ns / NANOS_PER_SECOND), (100, 199));
    let gaps_ms = stalls_ns.windows(2).map(|pair| (pair[1] - pair[0]) / 1_000_000);
    assert!(gaps_ms.into_iter().all(|gap| (1000..3000).contains(&gap)));
}

#[test]
fn text_and_labels() {
    for (typed, text, label) in [
        ("100", "100", "100 Hz"),
        ("59.940", "59.94", "59.94 Hz"),
        ("120, stall = 95ms / 2s", "120,stall=95ms/2s", "120 Hz + stalls"),
        ("60,noise=0.2ms", "60,noise=200us", "60 Hz + noise"),
        ("60,seed=3,jitter=0.5ms", "60,jitter=500us,seed=3", "60 Hz + jitter"),
    ] {
        let schedule: Schedule = typed.parse().unwrap();
        assert_eq!((schedule.to_string().as_str(), schedule.label().as_str()), (text, label));
    }
}

#[test]
fn nonsense_is_refused() {
    use ScheduleError::*;
    for rate in ["", ".", "0", "NaN", "inf", "-60", "0.09", "10001", "1e99", "60.0000001"] {
        assert_eq!(rate.parse::<Schedule>(), Err(Rate(rate.into())));
    }
    for (text, error) in [
        ("60,jitter=2", Time("2".into())),
        ("60,jitter=17ms", JitterTooLong { frame_ns: 16_666_666 }),
        ("60,noise=9ms", NoiseTooLong { frame_ns: 16_666_666 }),
        ("60,noise=5ms,jitter=7ms", NoiseTooLong { frame_ns: 16_666_666 }),
        ("60,stall=95ms", Part("stall=95ms".into())),
        ("60,stall=2s/95ms", StallLength),
        ("60,stall=0ms/1s", StallLength),
        ("60,seed=-1", Seed("-1".into())),
        ("60,seed=1,seed=2", Repeated("seed".into())),
        ("60,wobble=1", Part("wobble=1".into())),
    ] {
        assert_eq!(text.parse::<Schedule>(), Err(error));
    }
}

proptest! {
    #![proptest_config(seeded_cases(2000))]

    #[test]
    fn any_schedule_survives_its_text_and_has_no_empty_frame(
        text in "[0-9]{1,4}(\\.[0-9]{0,7})?(,jitter=[0-9.]{1,4}[num]s)?(,noise=[0-9.]{1,4}[num]s)?\
                 (,stall=[0-9.]{1,4}m?s/[0-9.]{1,4}s)?(,seed=[0-9]{1,20})?",
        frame in prop_oneof![0..99_u64, any::<u64>(), Just(u64::MAX)],
    ) {
        if let Ok(schedule) = text.parse::<Schedule>() {
            prop_assert!((1..=MAX_TIME_NS).contains(&schedule.frame_ns(frame)));
            prop_assert_eq!(schedule.to_string().parse(), Ok(schedule));
        }
    }
}
