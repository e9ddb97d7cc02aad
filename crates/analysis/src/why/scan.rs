//! Finds the steps around one in which something works.

use std::ops::RangeInclusive;

use tickscope_run::job::Progress;

use crate::experiment::{ExperimentError, map_in_batches};

#[derive(Clone, Debug)]
pub struct Scan {
    pub tried: RangeInclusive<u64>,
    /// How many of those steps were tried. In a slow game it may not be all.
    pub count: u64,
    pub working: Vec<RangeInclusive<u64>>,
}

/// A step, and whether it works.
type TriedStep = (u64, bool);

impl Scan {
    pub fn of(tried: RangeInclusive<u64>, mut results: Vec<TriedStep>) -> Self {
        results.retain(|(step, _)| tried.contains(step));
        results.sort_unstable();
        let mut working: Vec<RangeInclusive<u64>> = Vec::new();
        for &(step, _) in results.iter().filter(|(_, works)| *works) {
            match working.last_mut() {
                Some(last) if last.end() + 1 == step => *last = *last.start()..=step,
                _ => working.push(step..=step),
            }
        }
        Self { tried, count: results.len() as u64, working }
    }

    /// Tries each step if `factor` is 1. Otherwise it tries the ends and the steps whose distance
    /// from `own` is a power of `factor`, and then looks for the nearest that works on each side.
    pub fn run(
        tried: RangeInclusive<u64>,
        own: TriedStep,
        factor: u64,
        progress: &Progress,
        works: impl Fn(u64) -> Result<bool, ExperimentError> + Sync,
    ) -> Result<Self, ExperimentError> {
        let is_tried = |step: &u64| match step.abs_diff(own.0) {
            0 => false,
            _ if factor == 1 || [tried.start(), tried.end()].contains(&step) => true,
            distance => factor.pow(distance.ilog(factor)) == distance,
        };
        let (mut steps, mut results) = (Vec::from_iter(tried.clone().filter(is_tried)), vec![own]);
        while !steps.is_empty() {
            results
                .extend(map_in_batches(steps.into_iter(), progress, |&it| Ok((it, works(it)?)))?);
            steps = middles(&results, own.0);
            steps.retain(|step| tried.contains(step));
        }
        Ok(Self::of(tried, results))
    }

    pub fn has_each_step(&self) -> bool {
        self.count >= self.tried.clone().count() as u64
    }

    /// The step that works and is nearest to `own`.
    pub fn nearest(&self, own: u64) -> Option<u64> {
        let nearest = self.working.iter().map(|it| own.clamp(*it.start(), *it.end()));
        nearest.min_by_key(|step| step.abs_diff(own))
    }
}

/// On each side of `own`, the step halfway between the nearest that works and the one before it.
pub fn middles(results: &[TriedStep], own: u64) -> Vec<u64> {
    let middle = |is_later: bool| {
        let side = results.iter().filter(|(at, _)| *at == own || (*at > own) == is_later);
        let distance = |(at, _): &&TriedStep| at.abs_diff(own);
        let good = side.clone().filter(|(_, works)| *works).min_by_key(distance)?;
        let bad = side.filter(|it| distance(it) < distance(&good)).max_by_key(distance)?;
        (good.0.abs_diff(bad.0) > 1).then(|| good.0.midpoint(bad.0))
    };
    [false, true].into_iter().filter_map(middle).collect()
}

/// The smallest count that `works` accepts. It tries `counts` in turn and then bisects, so it can
/// miss a narrow range.
pub fn smallest<T>(
    counts: impl IntoIterator<Item = i64>,
    works: impl Fn(i64) -> Result<Option<T>, ExperimentError>,
) -> Result<Option<(i64, T)>, ExperimentError> {
    let (mut failed, mut counts) = (0, counts.into_iter());
    let mut best = loop {
        let Some(count) = counts.find(|&count| count > failed) else { return Ok(None) };
        match works(count)? {
            Some(result) => break (count, result),
            None => failed = count,
        }
    };
    while best.0 - failed > 1 {
        let count = failed.midpoint(best.0);
        match works(count)? {
            Some(result) => best = (count, result),
            None => failed = count,
        }
    }
    Ok(Some(best))
}

/// 1, 2, 4 and so on, up to `max`.
pub fn doubling(max: i64) -> impl Iterator<Item = i64> + Clone {
    (0..63).map(move |power| max.min(1 << power))
}
