//! Learns which poses of the player are worth playing on from. A fall with no dash left seldom is.

use std::collections::HashMap;

/// A pose counts as having been average for this many attempts.
const PRIOR_ATTEMPTS: f64 = 20.0;

/// A hash of the watched modes that have two values, such as whether a dash is left.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Pose(pub u64);

#[derive(Default)]
pub struct Poses {
    each: HashMap<Pose, Tally>,
    all: Tally,
}

#[derive(Default)]
struct Tally {
    gain: f64,
    attempts: f64,
}

impl Poses {
    /// Notes what an attempt from `pose` has gained.
    pub fn learn(&mut self, pose: Pose, gain: f64) {
        for tally in [self.each.entry(pose).or_default(), &mut self.all] {
            tally.gain += gain;
            tally.attempts += 1.0;
        }
    }

    /// 1 for an average pose, and for one that has not been tried.
    pub fn worth(&self, pose: Pose) -> f64 {
        let Some(own) = self.each.get(&pose) else { return 1.0 };
        let usual = (self.all.gain + 0.1) / (self.all.attempts + 1.0);
        let ratio = (own.gain / usual + PRIOR_ATTEMPTS) / (own.attempts + PRIOR_ATTEMPTS);
        ratio * ratio
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pose_is_worth_more_or_less_than_an_untried_one_by_its_gains() {
        let ([good, bad, untried], mut poses) = ([0, 1, 2].map(Pose), Poses::default());
        for _ in 0..100 {
            poses.learn(good, 1.0);
            poses.learn(bad, 0.0);
        }
        assert!(poses.worth(good) > 2.0 && poses.worth(bad) < 0.1);
        assert_eq!(poses.worth(untried), 1.0);
    }
}
