//! An analog axis, as a recording stores it.

use tickscope_engine::{
    MAX_AXES,
    sim::axis::{Axis, level_of, value_of},
};

/// The description of an axis that a recording stores.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct AxisInfo {
    pub number: usize,
    pub name: String,
    pub reach: f32,
}

impl AxisInfo {
    pub(crate) fn of(axis: &Axis) -> Self {
        Self { number: axis.number(), name: axis.name.into(), reach: axis.reach }
    }

    /// Validates a game's list of axes, which may have come from a file.
    pub(crate) fn check(axes: &[Self]) -> Result<(), String> {
        for (index, Self { number, name, reach }) in axes.iter().enumerate() {
            if *number >= MAX_AXES || !reach.is_finite() || *reach <= 0.0 {
                return Err(format!("an axis {name} whose number or reach is out of range"));
            }
            let clashes = |other: &&Self| other.number == *number || other.name == *name;
            if let Some(other) = axes[..index].iter().find(clashes) {
                return Err(format!(
                    "two axes, {} and {name}, with one number or name",
                    other.name
                ));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn value_of(&self, level: i16) -> f32 {
        value_of(level, self.reach)
    }

    #[inline]
    pub fn level_of(&self, value: f32) -> i16 {
        level_of(value, self.reach)
    }
}
