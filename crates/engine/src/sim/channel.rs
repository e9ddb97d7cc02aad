//! The numbers and flags that are sampled from a game at every step.

pub use crate::Role;

/// A number read from the state `G` at every step.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # struct Car { metres: f32 }
/// use tickscope::sim::{Channel, Role};
///
/// let distance = Channel::new("distance", "m", |car: &Car| car.metres).role(Role::Distance);
/// ```
#[derive(Clone, Debug)]
pub struct Channel<G> {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub unit: &'static str,
    #[doc(hidden)]
    pub role: Option<Role>,
    #[doc(hidden)]
    pub read: fn(&G) -> f32,
}

impl<G> Channel<G> {
    /// A channel with no role. `unit` may be empty.
    pub fn new(name: &'static str, unit: &'static str, read: fn(&G) -> f32) -> Self {
        Self { name, unit, role: None, read }
    }

    /// Sets the channel's role.
    #[must_use]
    pub fn role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }
}

/// A condition read from the state `G` at every step.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # struct Car { grip: f32 }
/// let sliding = tickscope::sim::Flag::new("sliding", |car: &Car| car.grip < 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct Flag<G> {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub read: fn(&G) -> bool,
}

impl<G> Flag<G> {
    /// A flag, drawn as a band wherever `read` is true.
    pub fn new(name: &'static str, read: fn(&G) -> bool) -> Self {
        Self { name, read }
    }
}
