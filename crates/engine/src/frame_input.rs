//! What one frame read.

use serde::{Deserialize, Serialize};

use crate::{
    action::{ActionSet, Edge, EdgeKind, MAX_AXES, MAX_SEATS, mask_of, set_axis},
    report::IgnoreReason,
};

/// An edge as it was read. One that the collector dropped is kept too, so that it can be reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct ReadEdge<A> {
    pub edge: Edge<A>,
    pub swallowed: Option<IgnoreReason>,
}

/// One seat's held actions and axes at the end of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Levels {
    pub held: u64,
    pub axes: [i16; MAX_AXES],
}

/// One pass of the outer loop: how many steps to run, and the input that was read.
///
/// The builders and getters are for seat 0; [`with_seat`](Self::with_seat) adds other players.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # tickscope::actions! { enum Action { Jump, Duck } }
/// use tickscope::engine::FrameInput;
///
/// let second_player = FrameInput::new(0).with_held(&[Action::Duck]);
/// let frame = FrameInput::new(2).with_press(Action::Jump).with_seat(1, &second_player);
/// assert_eq!((frame.ticks(), frame.presses()), (2, &[Action::Jump][..]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FrameInput<A> {
    ticks: u32,
    dt: f32,
    resumed: bool,
    presses: Vec<A>,
    releases: Vec<A>,
    held: Vec<A>,
    #[doc(hidden)]
    pub alpha: f32,
    #[doc(hidden)]
    pub dropped: u64,
    #[doc(hidden)]
    pub edges: Vec<ReadEdge<A>>,
    #[doc(hidden)]
    pub levels: [Levels; MAX_SEATS],
}

impl<A: ActionSet> FrameInput<A> {
    /// A frame that runs `ticks` steps and read nothing.
    pub fn new(ticks: u32) -> Self {
        Self {
            ticks,
            dt: 0.0,
            resumed: false,
            presses: Vec::new(),
            releases: Vec::new(),
            held: Vec::new(),
            alpha: 1.0,
            dropped: 0,
            edges: Vec::new(),
            levels: Default::default(),
        }
    }

    /// Adds a press, after the edges added so far.
    #[must_use]
    pub fn with_press(self, action: A) -> Self {
        self.with_edge(action, EdgeKind::Press, None)
    }

    /// Adds a release, after the edges added so far.
    #[must_use]
    pub fn with_release(self, action: A) -> Self {
        self.with_edge(action, EdgeKind::Release, None)
    }

    /// Sets the actions that are down at the frame's end.
    #[must_use]
    pub fn with_held(mut self, actions: &[A]) -> Self {
        self.held = actions.to_vec();
        self.levels[0].held = mask_of(actions);
        self
    }

    /// Sets an analog axis, as a whole number so that it replays exactly.
    ///
    /// # Panics
    /// If `axis` is not below [`MAX_AXES`].
    #[must_use]
    pub fn with_axis(mut self, axis: usize, value: i16) -> Self {
        set_axis(&mut self.levels[0].axes, axis, value);
        self
    }

    /// Marks the first frame after a pause screen. The driver drops the edges queued before it.
    #[must_use]
    pub fn with_resumed(mut self, resumed: bool) -> Self {
        self.resumed = resumed;
        self
    }

    /// Sets the frame's length. The driver itself uses only `ticks`.
    #[must_use]
    pub fn with_dt(mut self, seconds: f32) -> Self {
        self.dt = seconds;
        self
    }

    /// Sets the alpha that the frame is drawn with, from 0 to 1. Only recordings use it.
    #[must_use]
    pub fn with_alpha(mut self, alpha: f32) -> Self {
        self.alpha = if alpha.is_nan() { 0.0 } else { alpha.clamp(0.0, 1.0) };
        self
    }

    /// Sets how many steps the clock dropped in this frame. Only recordings use it.
    #[must_use]
    pub fn with_dropped(mut self, steps: u64) -> Self {
        self.dropped = steps;
        self
    }

    /// Adds another player, with the edges, held actions and axes of `player`.
    ///
    /// # Panics
    /// Unless `seat` is from 1 to [`MAX_SEATS`] − 1.
    #[must_use]
    pub fn with_seat(mut self, seat: usize, player: &Self) -> Self {
        assert!((1..MAX_SEATS).contains(&seat), "seat {seat} is not in 1..{MAX_SEATS}");
        self.edges.retain(|read| usize::from(read.edge.seat) != seat);
        for read in player.edges.iter().filter(|read| read.edge.seat == 0) {
            self.edges.push(ReadEdge { edge: Edge { seat: seat as u8, ..read.edge }, ..*read });
        }
        self.levels[seat] = player.levels[0];
        self
    }

    /// How many steps the frame runs.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// The frame's length in seconds, or 0 if it was not given.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Whether this is the first frame after a pause screen.
    pub fn resumed(&self) -> bool {
        self.resumed
    }

    /// The presses, in the order they were read.
    pub fn presses(&self) -> &[A] {
        &self.presses
    }

    /// The releases, in the order they were read.
    pub fn releases(&self) -> &[A] {
        &self.releases
    }

    /// The actions that are down at the frame's end.
    pub fn held(&self) -> &[A] {
        &self.held
    }

    pub(super) fn with_edge(
        mut self,
        action: A,
        kind: EdgeKind,
        swallowed: Option<IgnoreReason>,
    ) -> Self {
        match (swallowed, kind) {
            (None, EdgeKind::Press) => self.presses.push(action),
            (None, EdgeKind::Release) => self.releases.push(action),
            (Some(_), _) => {}
        }
        self.edges.push(ReadEdge { edge: Edge { seat: 0, action, kind }, swallowed });
        self
    }
}
