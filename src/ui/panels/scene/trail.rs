//! Where the player was and will be.

use tickscope_format::exec::Exec;
use tickscope_run::branch::Branch;

use crate::{session::trail_steps, ui::widgets::ScenePainter};

/// A dot for each step: where the player was, and where the recording takes them.
pub fn paint_trail(
    painter: &ScenePainter,
    branch: &Branch,
    exec: Exec,
    [past, future]: [egui::Color32; 2],
) {
    let Branch { info, lanes, results, .. } = branch;
    let Some(position) = info.position_channels() else {
        return;
    };
    let dot = |exec: Exec, colour: egui::Color32| {
        painter.dot(position.map(|channel| results.channel(exec, channel)), colour)
    };
    let length = trail_steps(info);

    let before = std::iter::successors(Some(exec), |&exec| {
        (exec != Exec::START).then(|| lanes.exec(exec).parent)
    });
    before.take(length).for_each(|exec| dot(exec, past));
    let after = std::iter::successors(Some(exec), |&exec| {
        let step = u64::from(lanes.exec(exec).step);
        let next = if lanes.is_on_line(exec) { lanes.exec_of(step + 1) } else { Exec(exec.0 + 1) };
        lanes.execs.get(next.index()).filter(|row| row.parent == exec && next != exec).map(|_| next)
    });
    after.skip(1).take(length).for_each(|exec| dot(exec, future));
}
