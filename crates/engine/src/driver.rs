//! Feeds buffered input to a sim, and delivers each step's events once.

use std::marker::PhantomData;

use crate::{
    action::{ActionSet, MAX_SEATS},
    buffer::SeatBuffer,
    frame_input::FrameInput,
    record::TickRecord,
    report::{EdgeId, Observer, Report, Unobserved},
    tick_input::TickInput,
    tick_sim::TickSim,
};

/// Carries input from frames to steps.
///
/// Presses and releases wait here until a step takes them, so at any frame rate each action's
/// edges arrive in the same number and order. A release never shares a step with its own press.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # tickscope::actions! { enum Action { Jump, Duck } }
/// # struct Hopper;
/// # impl tickscope::engine::TickSim for Hopper {
/// #     type Event = &'static str;
/// #     fn step(&mut self, input: &tickscope::engine::TickInput) -> Vec<&'static str> {
/// #         if input.pressed(Action::Jump) { vec!["boing"] } else { vec![] }
/// #     }
/// # }
/// use tickscope::engine::{FrameInput, TickDriver};
///
/// let (mut driver, jump) = (TickDriver::new(), FrameInput::new(2).with_press(Action::Jump));
/// assert_eq!(driver.update(&mut Hopper, &jump), [(1, "boing")]);
///
/// // The same steps run again, and their events are held back.
/// driver.rewind_to(0);
/// assert!(driver.update(&mut Hopper, &jump).is_empty());
/// ```
#[derive(Clone, Debug)]
pub struct TickDriver<A> {
    seats: [SeatBuffer; MAX_SEATS],
    next_id: EdgeId,
    /// Reused, so that a step allocates nothing.
    input: TickInput,
    history: StepHistory,
    actions: PhantomData<fn() -> A>,
}

impl<A: ActionSet> Default for TickDriver<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: ActionSet> TickDriver<A> {
    /// A driver at step 0 with nothing waiting.
    pub fn new() -> Self {
        Self {
            seats: std::array::from_fn(SeatBuffer::new),
            next_id: EdgeId::default(),
            input: TickInput::default(),
            history: StepHistory::default(),
            actions: PhantomData,
        }
    }

    /// Appends the input of every later step to `record`.
    #[must_use]
    pub fn recording(mut self, record: TickRecord) -> Self {
        self.history.record = Some(record);
        self
    }

    /// Reads a frame, even one of no steps, and runs its steps. Returns the delivered events in
    /// order, each with its step.
    pub fn update<S: TickSim>(
        &mut self,
        sim: &mut S,
        input: &FrameInput<A>,
    ) -> Vec<(u64, S::Event)> {
        self.update_observed(sim, input, &mut Unobserved)
    }

    /// Like [`update`](Self::update), and reports everything to `observer`.
    pub fn update_observed<S: TickSim>(
        &mut self,
        sim: &mut S,
        input: &FrameInput<A>,
        observer: &mut impl Observer<A, S::Event>,
    ) -> Vec<(u64, S::Event)> {
        self.read(input, observer);
        let mut events = Vec::new();
        for _ in 0..input.ticks() {
            for (buffer, seat) in self.seats.iter_mut().zip(&mut self.input.seats) {
                buffer.take(self.history.steps + 1, seat, observer);
            }
            self.history.run_step(sim, &self.input, &mut events, observer);
        }
        events
    }

    /// Runs one step on a complete input, bypassing the queues. Rollback uses this when a late
    /// input arrives.
    pub fn step<S: TickSim>(&mut self, sim: &mut S, input: &TickInput) -> Vec<(u64, S::Event)> {
        self.step_observed(sim, input, &mut Unobserved)
    }

    /// Like [`step`](Self::step), and reports everything to `observer`.
    pub fn step_observed<S: TickSim>(
        &mut self,
        sim: &mut S,
        input: &TickInput,
        observer: &mut impl Observer<A, S::Event>,
    ) -> Vec<(u64, S::Event)> {
        let mut events = Vec::new();
        self.history.run_step(sim, input, &mut events, observer);
        events
    }

    /// Empties the queues and forgets which actions were down. Call it when a menu pauses the game.
    /// A press that was already delivered still gets its release.
    pub fn clear(&mut self) {
        self.clear_observed::<()>(&mut Unobserved);
    }

    /// Like [`clear`](Self::clear), and reports each dropped edge to `observer`.
    pub fn clear_observed<E>(&mut self, observer: &mut impl Observer<A, E>) {
        for buffer in &mut self.seats {
            buffer.clear(observer);
        }
    }

    /// Goes back to `step`; the caller restores the sim. The queues and [`handed`](Self::handed)
    /// stay, so no sound plays twice, but a new event in a repeated step is lost. A step at or past
    /// [`steps`](Self::steps) changes nothing.
    pub fn rewind_to(&mut self, step: u64) {
        let undone = self.history.steps.saturating_sub(step);
        self.history.steps -= undone;
        // Cut from the end, since the record may have begun late.
        if let Some(record) = &mut self.history.record {
            record.truncate(record.len().saturating_sub(undone));
        }
    }

    /// Like [`rewind_to`](Self::rewind_to), but also lowers [`handed`](Self::handed). No event is
    /// lost, and an event that happens again is delivered again.
    pub fn rewind_and_forget(&mut self, step: u64) {
        if step < self.history.steps {
            self.rewind_to(step);
            self.history.handed = step;
        }
    }

    /// The step that the sim is at.
    pub fn steps(&self) -> u64 {
        self.history.steps
    }

    /// The highest step whose events have been delivered, whether or not it had any.
    pub fn handed(&self) -> u64 {
        self.history.handed
    }

    /// The record so far, if one is being made.
    pub fn record(&self) -> Option<&TickRecord> {
        self.history.record.as_ref()
    }

    /// Stops recording and returns the record.
    pub fn take_record(&mut self) -> Option<TickRecord> {
        self.history.record.take()
    }

    fn read<E>(&mut self, frame: &FrameInput<A>, observer: &mut impl Observer<A, E>) {
        if frame.resumed() {
            self.clear_observed(observer);
        }
        for read in &frame.edges {
            let buffer = &mut self.seats[usize::from(read.edge.seat)];
            match read.swallowed {
                Some(reason) => observer.report(Report::Ignored { edge: read.edge, reason }),
                None => buffer.read(read.edge, &mut self.next_id, observer),
            }
        }
        for (seat, levels) in frame.levels.iter().enumerate() {
            self.seats[seat].end_frame(levels.held, &mut self.next_id, observer);
            self.input.seats[seat].held = levels.held;
            self.input.seats[seat].axes = levels.axes;
        }
    }
}

/// What the driver remembers about the steps that have run.
#[derive(Clone, Debug, Default)]
struct StepHistory {
    steps: u64,
    handed: u64,
    record: Option<TickRecord>,
}

impl StepHistory {
    fn run_step<A, S: TickSim>(
        &mut self,
        sim: &mut S,
        input: &TickInput,
        events: &mut Vec<(u64, S::Event)>,
        observer: &mut impl Observer<A, S::Event>,
    ) {
        let step_events = sim.step(input);
        self.steps += 1;
        if let Some(record) = &mut self.record {
            record.push(input);
        }
        let (step, handed_on) = (self.steps, self.steps > self.handed);
        self.handed = self.handed.max(step);
        observer.report(Report::Stepped { step, input, handed_on });
        for event in step_events {
            observer.report(Report::Event { step, event: &event, handed_on });
            if handed_on {
                events.push((step, event));
            }
        }
    }
}
