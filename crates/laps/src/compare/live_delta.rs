//! The delta of a run that is still being played.

use tickscope_engine::sim::Role;
use tickscope_format::sorted::first_where;
use tickscope_run::{branch::Branch, units::convert_to_metres};

use super::side::Side;

impl Side {
    /// How far `branch` is behind this run at `step`. Against a single lap, each lap of the branch
    /// is timed from its own start. `None` at a distance that this run did not reach.
    pub fn running_delta_s(&self, branch: &Branch, step: u64) -> Option<f64> {
        let Branch { info, lanes, results, .. } = branch;
        let read = |channel, step| f64::from(results.channel(lanes.exec_of(step), channel));
        let named = info.channels.iter().position(|channel| channel.name == self.distance_name);
        let channel = named.or(info.channel_with(Role::Distance))?;
        let first = info.channel_with(Role::Lap).filter(|_| self.lap.is_some()).map_or(0, |lap| {
            first_where(0..step as usize, |earlier| read(lap, earlier as u64) >= read(lap, step))
        }) as u64;

        // The branch's own distance may restart too, and then says nothing of the laps before.
        (self.restarts == 0 || self.lap.is_some()).then_some(())?;
        let mut travelled = [read(channel, step) - read(channel, first)];
        convert_to_metres(&mut travelled, &info.channels[channel].unit);
        let distance = self.travel.distances().start() + travelled[0];
        let passed_s = branch.seconds_at(step) - branch.seconds_at(first);
        let now_s = self.travel.times_s().start() + passed_s;
        // While both stand at one place, neither leads.
        let reference_s =
            now_s.max(self.travel.arrival_at(distance)).min(self.travel.time_at(distance));
        self.travel.distances().contains(&distance).then_some(now_s - reference_s)
    }
}
