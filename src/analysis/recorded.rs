//! A branch as something to compare.

use std::{collections::BTreeSet, ops::Range};

use super::telemetry::{ActionSamples, ChannelSamples, FlagSamples, Telemetry};
use crate::history::{branch::Branch, log::Control};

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
        let first_seat = info.slots().map(Control::first_seat);
        let controls: BTreeSet<Control> = first_seat.chain(lanes.edges.keys().copied()).collect();
        let actions = controls.into_iter().map(|control| ActionSamples {
            name: branch.control_name(control),
            holds: held_steps(branch, control),
        });
        let run =
            Self::from_steps(name, info.steps_per_second, channels.collect(), flags.collect());
        Self { actions: actions.collect(), ..run }
    }
}

fn held_steps(Branch { lanes, .. }: &Branch, control: Control) -> Vec<Range<usize>> {
    let mut holds: Vec<Range<usize>> = Vec::new();
    for step in 1..=lanes.steps() as usize {
        let input = lanes.exec(lanes.exec_of(step as u64)).input.seat(control.seat.into());
        if input.held(control.action) || input.pressed(control.action) {
            match holds.last_mut() {
                Some(hold) if hold.end == step => hold.end += 1,
                _ => holds.push(step..step + 1),
            }
        }
    }
    holds
}
