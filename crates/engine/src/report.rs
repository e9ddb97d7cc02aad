//! What the driver tells an observer.

use serde::{Deserialize, Serialize};

use crate::{action::Edge, tick_input::TickInput};

/// Identifies a queued edge until it is taken or cleared. Later edges have greater ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId(pub(super) u64);

/// Why an edge was not queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum IgnoreReason {
    /// A press of an action that was already down.
    AlreadyDown,
    /// A release with no accepted press waiting for it.
    NoPress,
    /// The keyboard repeated a key that was being held.
    KeyRepeat,
    /// Another key was holding the same action down.
    OtherKey,
}

/// One thing that the driver did. `A` is the action type and `E` the sim's event.
#[derive(Debug)]
#[non_exhaustive]
pub enum Report<'a, A, E> {
    /// An edge joined its action's queue.
    Queued {
        /// Identifies the edge in later reports.
        id: EdgeId,
        /// The edge.
        edge: Edge<A>,
        /// The frame did not read this release: the driver supplied it to close a press.
        implied: bool,
    },
    /// An edge was read and not queued.
    Ignored {
        /// The edge.
        edge: Edge<A>,
        /// Why not.
        reason: IgnoreReason,
    },
    /// A step took an edge from its queue.
    Taken {
        /// As in [`Report::Queued`].
        id: EdgeId,
        /// The edge.
        edge: Edge<A>,
        /// The step.
        step: u64,
    },
    /// An edge was dropped from its queue by a clear or a resumed frame.
    Cleared {
        /// As in [`Report::Queued`].
        id: EdgeId,
        /// The edge.
        edge: Edge<A>,
    },
    /// A step ran. Its edges are reported before this, and its events after.
    Stepped {
        /// The step, from 1.
        step: u64,
        /// What it saw.
        input: &'a TickInput,
        /// Whether its events, if it has any, are delivered or held back.
        handed_on: bool,
    },
    /// A step sent an event.
    Event {
        /// The step.
        step: u64,
        /// The event.
        event: &'a E,
        /// False if it was held back, because this step's events were delivered before.
        handed_on: bool,
    },
}

/// Receives the driver's reports. Any closure that takes a [`Report`] is an observer.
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
/// use tickscope::engine::{FrameInput, Report, TickDriver};
///
/// let mut ignored = 0;
/// let mut count = |report: Report<'_, _, _>| ignored += u32::from(matches!(report, Report::Ignored { .. }));
/// let frame = FrameInput::new(1).with_release(Action::Jump);
/// TickDriver::new().update_observed(&mut Hopper, &frame, &mut count);
/// assert_eq!(ignored, 1);
/// ```
pub trait Observer<A, E> {
    /// Called for each report, in order.
    fn report(&mut self, report: Report<'_, A, E>);
}

impl<A, E, F: FnMut(Report<'_, A, E>)> Observer<A, E> for F {
    fn report(&mut self, report: Report<'_, A, E>) {
        self(report);
    }
}

/// An observer that does nothing, and is optimized away.
pub(super) struct Unobserved;

impl<A, E> Observer<A, E> for Unobserved {
    fn report(&mut self, _: Report<'_, A, E>) {}
}
