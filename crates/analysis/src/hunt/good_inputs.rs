//! Remembers input that led to new places, to play it elsewhere. One good jump clears many gaps.

use std::collections::HashMap;

use tickscope_engine::Levels;

use super::{
    habits::{along, capped, length},
    poses::Pose,
    random::{Input, Random},
    saved::View,
};
use crate::experiment::Segment;

/// It keeps this many for each pose, and plays the fittest of a few.
const MAX_GOOD_INPUTS: usize = 256;
const CANDIDATES: usize = 6;
const MIN_SEGMENTS: usize = 3;
const MAX_SEGMENTS: usize = 40;
/// What it counts against one that the player was moving otherwise along an axis.
const MOTION_COST: f64 = 0.3;

struct GoodInput {
    holds: Vec<(Levels, u64)>,
    motion: [i8; 3],
    /// Its length is at most 1.
    way: [f64; 3],
}

#[derive(Default)]
pub struct GoodInputs(HashMap<Pose, Vec<GoodInput>>);

impl GoodInputs {
    /// `moves` are how far the player went in each segment, unless the game moved them.
    pub fn add(
        &mut self,
        pose: Pose,
        from: &View,
        segments: &[Segment],
        moves: &[Option<[f64; 3]>],
    ) {
        let add = |sum: [f64; 3], way: &Option<[f64; 3]>| {
            way.map(|way| [0, 1, 2].map(|it| sum[it] + way[it]))
        };
        let way = moves[..segments.len()].iter().try_fold([0.0; 3], add);
        let Some(way) = way.filter(|_| segments.len() >= MIN_SEGMENTS) else { return };
        let holds = segments.iter().take(MAX_SEGMENTS).map(|it| (it.levels()[0], it.steps));
        let (good_inputs, way) = (self.0.entry(pose).or_default(), capped(way));
        good_inputs.truncate(MAX_GOOD_INPUTS - 1);
        good_inputs.insert(0, GoodInput { holds: holds.collect(), motion: from.motion, way });
    }

    /// Plays the beginning of one that leads towards `aim`, if there is any.
    pub fn play(
        &self,
        pose: Pose,
        from: &View,
        aim: [f64; 3],
        random: &mut Random,
        input: &mut Input,
    ) {
        let Some(good_inputs) = self.0.get(&pose) else { return };
        let fit = |it: &GoodInput| {
            let change = [0, 1, 2].map(|axis| f64::from(it.motion[axis] - from.motion[axis]));
            along(it.way, aim) - MOTION_COST * length(change)
        };
        let candidates = [(); CANDIDATES].map(|()| &good_inputs[random.below(good_inputs.len())]);
        let best = candidates.into_iter().max_by(|a, b| fit(a).total_cmp(&fit(b)));
        let holds = best.into_iter().flat_map(|it| &it.holds).take(1 + random.below(MAX_SEGMENTS));
        holds.for_each(|&(levels, steps)| input.hold(levels, steps));
    }
}
