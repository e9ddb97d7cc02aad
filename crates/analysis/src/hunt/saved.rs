//! A state that a hunt can play on from, and what it knows of it.

use std::sync::Arc;

use tickscope_run::replay::Halt;

use super::{Route, fields::Facts, player::Place};
use crate::experiment::{ExperimentError, Kept, ScriptStart, Segment};

/// After this many steps without a move, the player is in a cut-scene, a menu or a wall.
pub const STILL_STEPS: u64 = 24;

#[derive(Clone, Default)]
pub struct View {
    pub step: u64,
    /// As they were when the whole state was last read, but for the watched ones.
    pub facts: Facts,
    pub place: Option<Place>,
    /// The sign of the player's last move along each axis.
    pub motion: [i8; 3],
    /// The cells that they have gone of late.
    pub course: [f64; 3],
    /// The steps since the player moved, or anything else was new.
    pub still: u64,
    /// The player has not moved since a new stage or a new place began, so a cut-scene may be playing.
    pub may_be_held: bool,
    /// By the condition and by `toward`. More is better.
    pub merits: [f64; 2],
}

pub struct Saved<'a> {
    pub start: ScriptStart<'a>,
    pub route: Route,
    pub view: View,
    pub bytes: usize,
}

impl Saved<'_> {
    /// The state that `segments` led to.
    pub fn then(
        &self,
        segments: &[Segment],
        view: View,
        kept: Kept,
    ) -> Result<Arc<Self>, ExperimentError> {
        let bytes = kept.snapshot.as_ref().map_or(Ok(0), |it| it.bytes());
        let bytes = bytes.map_err(Halt::at(view.step))?;
        let (start, route) = (self.start.after(segments, Some(kept))?, self.route.then(segments));
        Ok(Self { start, route, view, bytes }.into())
    }
}
