//! Channels sampled once a tick.

use tickscope::engine::{Role, TickTrace};

/// Channel 0 is the tick, channel 1 stalls at 10, and the flags count from 1.
fn stalling() -> TickTrace {
    let mut trace = TickTrace::with_capacity(2, 2);
    for (tick, distance) in (0..).zip([0.0, 10.0, 10.0, 10.0, 20.0]) {
        trace.push(&[f32::from(tick), distance], tick + 1);
    }
    trace
}

fn row(trace: &TickTrace, tick: usize) -> ([f32; 2], u8) {
    let mut values = [f32::NAN; 2];
    trace.sample(tick, &mut values);
    assert_eq!([0, 1].map(|channel| trace.channel_at(tick, channel)), values);
    (values, trace.flags_at(tick))
}

#[test]
fn it_grows_past_its_capacity_without_overwriting() {
    let trace = stalling();
    assert_eq!((trace.len(), trace.channels()), (5, 2));
    assert_eq!([row(&trace, 0), row(&trace, 3)], [([0.0, 0.0], 1), ([3.0, 10.0], 4)]);
}

#[test]
fn an_impossible_capacity_is_only_a_hint() {
    assert_eq!(TickTrace::with_capacity(2, usize::MAX), TickTrace::new(2));
}

#[test]
fn a_tick_past_the_end_reads_the_last_row() {
    assert_eq!(row(&stalling(), usize::MAX), ([4.0, 20.0], 5));
}

#[test]
fn an_empty_trace_reads_as_zeros_and_finds_nothing() {
    let trace = TickTrace::new(2);
    assert_eq!((row(&trace, 3), trace.tick_at_or_before(0, 1.0)), (([0.0; 2], 0), None));
}

#[test]
fn the_search_finds_the_end_of_a_stall() {
    let ticks = [10.0, 15.0, -5.0, 999.0, 9.9].map(|value| stalling().tick_at_or_before(1, value));
    assert_eq!(ticks, [3, 3, 0, 4, 0].map(Some));
}

#[test]
fn truncating_makes_room_for_another_future() {
    let mut trace = stalling();
    trace.truncate(99);
    assert_eq!(trace, stalling());
    trace.truncate(2);
    trace.push(&[7.0, 8.0], 9);
    assert_eq!([row(&trace, 1), row(&trace, 2)], [([1.0, 10.0], 2), ([7.0, 8.0], 9)]);
}

#[test]
fn flags_need_no_channels() {
    let mut trace = TickTrace::new(0);
    trace.push(&[], 3);
    assert_eq!((trace.len(), trace.flags_at(0)), (1, 3));
}

#[test]
#[should_panic(expected = "2 channels, not 3")]
fn a_wrong_row_names_both_lengths() {
    stalling().push(&[0.0; 3], 0);
}

#[test]
#[should_panic(expected = "no channel 2 among 2")]
fn a_wrong_channel_does_not_read_the_next_row() {
    stalling().channel_at(0, 2);
}

#[test]
fn the_search_can_give_a_part_of_a_tick() {
    let ticks = [2.5, 10.0, 15.0, -5.0, 999.0].map(|value| stalling().tick_at(1, value));
    assert_eq!(ticks, [0.25, 3.0, 3.5, 0.0, 4.0].map(Some));
    assert_eq!(TickTrace::new(1).tick_at(0, 1.0), None);
}

#[test]
fn a_role_comes_from_a_name_until_it_is_given_to_another_channel() {
    let trace = TickTrace::named(&[("Distance", "m"), ("car.x", ""), ("x", ""), ("along", "")]);
    let roles = [Role::Distance, Role::PositionX, Role::Lap];
    assert_eq!(roles.map(|role| trace.channel_with(role)), [Some(0), Some(1), None]);
    assert_eq!(trace.with_role("along", Role::Distance).channel_with(Role::Distance), Some(3));
}

#[test]
fn what_has_no_name_is_called_by_its_number() {
    let trace = stalling().with_flags(&["low"]).with_role("channel_1", Role::Distance);
    assert_eq!(trace.flag_names(), ["low", "flag_1", "flag_2"]);
    assert_eq!(trace.channel_with(Role::Distance), Some(1));
}
