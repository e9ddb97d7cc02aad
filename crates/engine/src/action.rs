//! Actions and their edges.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

/// The maximum number of actions in an [`ActionSet`].
pub const MAX_ACTIONS: usize = 64;
/// The maximum number of players in one input.
pub const MAX_SEATS: usize = 4;
/// The maximum number of analog axes for one player.
pub const MAX_AXES: usize = 8;

/// What a player can do, independent of the keys that do it. Usually a fieldless enum.
pub trait ActionSet: Copy + Eq + Debug + 'static {
    /// Every action, at most [`MAX_ACTIONS`]. Records store an action as its index in this list, so
    /// add new ones at the end.
    const ALL: &'static [Self];

    /// The name that people see.
    fn name(self) -> &'static str;
}

/// Declares an enum of actions and implements [`ActionSet`] for it. Each is named as its variant.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// use tickscope::engine::ActionSet;
///
/// tickscope::actions! { pub enum Action { Left, Right, Jump } }
///
/// assert_eq!(Action::ALL.len(), 3);
/// assert_eq!(Action::Jump.name(), "Jump");
/// ```
#[macro_export]
macro_rules! actions {
    ($(#[$outer:meta])* $vis:vis enum $set:ident { $($(#[$inner:meta])* $action:ident),+ $(,)? }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $set { $($(#[$inner])* $action),+ }

        impl $crate::ActionSet for $set {
            const ALL: &'static [Self] = &[$(Self::$action),+];

            fn name(self) -> &'static str {
                match self { $(Self::$action => stringify!($action)),+ }
            }
        }
    };
}

/// Whether an edge is a press or a release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EdgeKind {
    /// It went down.
    Press,
    /// It came up.
    Release,
}

/// One action of one seat going down or coming up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge<A> {
    /// The player, from 0.
    pub seat: u8,
    /// The action.
    pub action: A,
    /// Down or up.
    pub kind: EdgeKind,
}

pub(super) fn index_of<A: ActionSet>(action: A) -> u8 {
    let count = A::ALL.len();
    assert!(count <= MAX_ACTIONS, "an ActionSet holds at most {MAX_ACTIONS} actions, not {count}");
    match A::ALL.iter().position(|&listed| listed == action) {
        Some(index) => index as u8,
        None => panic!("{action:?} is missing from ActionSet::ALL"),
    }
}

pub(super) fn bit_of<A: ActionSet>(action: A) -> u64 {
    1 << index_of(action)
}

pub(super) fn mask_of<A: ActionSet>(actions: &[A]) -> u64 {
    actions.iter().fold(0, |mask, &action| mask | bit_of(action))
}

#[track_caller]
pub(super) fn set_axis(axes: &mut [i16; MAX_AXES], axis: usize, value: i16) {
    assert!(axis < MAX_AXES, "there are {MAX_AXES} axes, so none is number {axis}");
    axes[axis] = value;
}

/// The set bits of `mask`, lowest first.
#[doc(hidden)]
#[inline]
pub fn indices_in(mut mask: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let index = mask.trailing_zeros() as u8;
            mask &= mask - 1;
            index
        })
    })
}
