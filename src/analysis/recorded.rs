//! A branch as something to compare.

use super::telemetry::{ChannelSamples, FlagSamples, Telemetry};
use crate::history::branch::Branch;

impl Telemetry {
    /// Row n is step n of the branch's line.
    pub fn of_branch(name: String, branch: &Branch) -> Self {
        let Branch { info, lanes, results, .. } = branch;
        let line = || (0..=lanes.steps()).map(|step| lanes.exec_of(step));
        let channels = info.channels.iter().enumerate().map(|(index, channel)| ChannelSamples {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            role: channel.role,
            values: line().map(|exec| results.channel(exec, index)).collect(),
        });
        let flags = info.flags.iter().enumerate().map(|(bit, name)| FlagSamples {
            name: name.clone(),
            on: line().map(|exec| results.flags(exec) >> bit & 1 == 1).collect(),
        });
        Self::from_steps(name, info.steps_per_second, channels.collect(), flags.collect())
    }
}
