//! A branch as something to compare.

use std::{collections::BTreeSet, ops::Range};

use tickscope_engine::sim::Role;
use tickscope_format::{entry::Control, tree::Path};

use crate::{
    branch::Branch,
    fields::{numeric_fields, scan_fields},
    job::Progress,
    telemetry::{ActionSamples, ChannelSamples, FlagSamples, Telemetry},
};

impl Telemetry {
    /// Row n is step n of the branch's line. The first fields of a captured run are its channels.
    pub fn of_branch(name: String, branch: &Branch) -> Self {
        Self::of_branch_along(name, branch, None)
    }

    /// As [`of_branch`](Self::of_branch), and a captured run also has the field at this path.
    pub fn of_branch_along(name: String, branch: &Branch, path: Option<&str>) -> Self {
        let has_fields = branch.info.has_undeclared_fields && branch.info.channels.is_empty();
        let mut fields = if has_fields { numeric_fields(branch) } else { Vec::new() };
        // A saved trace also holds its flags as fields.
        fields.retain(|path| !branch.info.flags.contains(&path.to_string()));
        let mut names: Vec<_> = fields.iter().map(Path::to_string).collect();
        if let Some(text) = path.filter(|&it| has_fields && !names.contains(&it.into()))
            && let Ok(path) = text.parse()
        {
            fields.push(path);
            names.push(text.into());
        }
        let mut channels = field_channels(names);
        let scanned = scan_fields(branch, &fields, &Progress::default(), |_, index, number| {
            channels[index].values.push(number.map_or(f32::NAN, |number| number as f32));
        });
        channels.retain(|channel| channel.values.iter().any(|value| !value.is_nan()));
        // A damaged block ends the scan early.
        let rows = branch.lanes.steps() as usize + 1;
        channels.iter_mut().for_each(|channel| channel.values.resize(rows, f32::NAN));
        let mut run = Self::with_channels(name, branch, channels);
        run.warnings.extend(scanned.err().map(|halt| format!("its fields end at {halt}")));
        run
    }

    /// The branch's own channels, flags and actions, with `more` channels.
    pub fn with_channels(name: String, branch: &Branch, more: Vec<ChannelSamples>) -> Self {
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
        let channels = channels.chain(more).collect();
        let time_s = (0..=lanes.steps()).map(|step| branch.seconds_at(step)).collect();
        let run = Self::from_timed_steps(name, time_s, channels, flags.collect());
        Self { actions: actions.collect(), ..run }
    }
}

/// Empty channels. The first field with a role's name gets that role.
fn field_channels(names: Vec<String>) -> Vec<ChannelSamples> {
    let mut taken = Vec::new();
    let channel = |name: String| {
        let role = Role::suggested_by(&name).filter(|role| !taken.contains(role));
        taken.extend(role);
        ChannelSamples { name, unit: String::new(), role, values: Vec::new() }
    };
    names.into_iter().map(channel).collect()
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
