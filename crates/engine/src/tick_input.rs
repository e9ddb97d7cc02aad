//! What one step sees.

use serde::{Deserialize, Serialize};

use crate::action::{ActionSet, MAX_AXES, MAX_SEATS, bit_of, index_of, mask_of, set_axis};

static EMPTY_SEAT: SeatInput =
    SeatInput { presses: Vec::new(), released: 0, held: 0, axes: [0; MAX_AXES] };

/// One player's input to one step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SeatInput {
    /// Action indices, in the order they were read.
    #[doc(hidden)]
    pub presses: Vec<u8>,
    #[doc(hidden)]
    pub released: u64,
    #[doc(hidden)]
    pub held: u64,
    #[doc(hidden)]
    pub axes: [i16; MAX_AXES],
}

impl SeatInput {
    /// Whether this step took a press of `action`.
    pub fn pressed<A: ActionSet>(&self, action: A) -> bool {
        self.presses.contains(&index_of(action))
    }

    /// Whether this step took a release of `action`.
    pub fn released<A: ActionSet>(&self, action: A) -> bool {
        self.released & bit_of(action) != 0
    }

    /// Whether `action` was down at the end of this step's frame.
    pub fn held<A: ActionSet>(&self, action: A) -> bool {
        self.held & bit_of(action) != 0
    }

    /// This step's presses, in the order they were read.
    pub fn presses<A: ActionSet>(&self) -> impl Iterator<Item = A> {
        self.presses.iter().filter_map(|&index| A::ALL.get(usize::from(index)).copied())
    }

    /// An analog axis, as a whole number so that it replays exactly. One that is not set is 0.
    #[inline]
    pub fn axis(&self, axis: usize) -> i16 {
        self.axes.get(axis).copied().unwrap_or(0)
    }

    /// Adds a press.
    #[must_use]
    pub fn with_press<A: ActionSet>(mut self, action: A) -> Self {
        if !self.pressed(action) {
            self.presses.push(index_of(action));
        }
        self
    }

    /// Adds a release.
    #[must_use]
    pub fn with_release<A: ActionSet>(mut self, action: A) -> Self {
        self.released |= bit_of(action);
        self
    }

    /// Sets the actions that are down.
    #[must_use]
    pub fn with_held<A: ActionSet>(mut self, actions: &[A]) -> Self {
        self.held = mask_of(actions);
        self
    }

    /// Sets an analog axis.
    ///
    /// # Panics
    /// If `axis` is not below [`MAX_AXES`].
    #[must_use]
    pub fn with_axis(mut self, axis: usize, value: i16) -> Self {
        set_axis(&mut self.axes, axis, value);
        self
    }
}

/// The input of all players to one step. Its own getters read seat 0.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # tickscope::actions! { enum Action { Jump, Duck } }
/// use tickscope::engine::{SeatInput, TickInput};
///
/// let input = TickInput::default().with_seat(1, SeatInput::default().with_press(Action::Jump));
/// assert!(input.seat(1).pressed(Action::Jump) && !input.pressed(Action::Jump));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<SeatInput>", try_from = "Vec<SeatInput>")]
pub struct TickInput {
    #[doc(hidden)]
    pub seats: [SeatInput; MAX_SEATS],
}

impl TickInput {
    /// Whether this step took a press of `action`.
    pub fn pressed<A: ActionSet>(&self, action: A) -> bool {
        self.seats[0].pressed(action)
    }

    /// Whether this step took a release of `action`.
    pub fn released<A: ActionSet>(&self, action: A) -> bool {
        self.seats[0].released(action)
    }

    /// Whether `action` was down at the end of this step's frame.
    pub fn held<A: ActionSet>(&self, action: A) -> bool {
        self.seats[0].held(action)
    }

    /// This step's presses, in the order they were read.
    pub fn presses<A: ActionSet>(&self) -> impl Iterator<Item = A> {
        self.seats[0].presses()
    }

    /// An analog axis. One that is not set is 0.
    #[inline]
    pub fn axis(&self, axis: usize) -> i16 {
        self.seats[0].axis(axis)
    }

    /// One player's input. An unused seat has empty input.
    #[inline]
    pub fn seat(&self, seat: usize) -> &SeatInput {
        self.seats.get(seat).unwrap_or(&EMPTY_SEAT)
    }

    /// Replaces one player's input, as rollback does when a late one arrives.
    ///
    /// # Panics
    /// If `seat` is not below [`MAX_SEATS`].
    #[must_use]
    pub fn with_seat(mut self, seat: usize, input: SeatInput) -> Self {
        assert!(seat < MAX_SEATS, "seat {seat} is not in 0..{MAX_SEATS}");
        self.seats[seat] = input;
        self
    }
}

/// Stores the seats up to the last one in use.
impl From<TickInput> for Vec<SeatInput> {
    fn from(input: TickInput) -> Self {
        let last = input.seats.iter().rposition(|seat| *seat != EMPTY_SEAT);
        input.seats.into_iter().take(last.map_or(0, |last| last + 1)).collect()
    }
}

impl TryFrom<Vec<SeatInput>> for TickInput {
    type Error = String;

    fn try_from(seats: Vec<SeatInput>) -> Result<Self, String> {
        if seats.len() > MAX_SEATS {
            return Err(format!("an input holds at most {MAX_SEATS} seats, not {}", seats.len()));
        }
        let mut seats = seats.into_iter();
        Ok(Self { seats: std::array::from_fn(|_| seats.next().unwrap_or_default()) })
    }
}
