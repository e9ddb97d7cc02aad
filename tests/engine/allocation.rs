//! A driver that nobody observes leaves the allocator alone.

use tickscope::engine::{FrameInput, TickDriver, TickInput, TickSim, state_hash};

use crate::support::Action;

struct Presses(usize);

impl TickSim for Presses {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.0 += input.presses::<Action>().count();
        Vec::new()
    }
}

#[test]
fn steps_allocate_nothing_once_the_queues_have_been_used() {
    let tap = |ticks| FrameInput::new(ticks).with_press(Action::A).with_release(Action::A);
    let frames = [
        tap(0).with_seat(2, &tap(0)),
        tap(1).with_press(Action::B).with_held(&[Action::B]).with_axis(3, -7),
        FrameInput::new(5),
        FrameInput::new(1).with_resumed(true),
    ];
    let (mut driver, mut sim, whole) = (TickDriver::new(), Presses(0), TickInput::default());
    let mut play = |rounds| {
        for _ in 0..rounds {
            frames.iter().for_each(|frame| drop(driver.update(&mut sim, frame)));
            driver.rewind_to(driver.steps() - 2);
            driver.step(&mut sim, &whole);
        }
    };
    assert!(allocation_counter::measure(|| play(1)).count_total > 0);
    assert_eq!(allocation_counter::measure(|| play(1_000)).count_total, 0);
    assert_eq!(sim.0, 3 * 1_001);
}

#[test]
fn a_hash_allocates_nothing_once_a_state_as_large_has_been_hashed() {
    let state = vec![0.5_f32; 10_000];
    let hash = || _ = state_hash(&state).unwrap();
    assert!(allocation_counter::measure(hash).count_total > 0);
    assert_eq!(allocation_counter::measure(hash).count_total, 0);
}
