mod cursor;
mod edits;
mod lanes;
mod replay;
mod series;

use tickscope_engine::indices_in;
use tickscope_fixtures::{scripted, toy};
use tickscope_format::{exec::Exec, game::ActionIndex};
use tickscope_run::branch::Branch;

fn played(frames: &str, script: &str) -> Branch {
    scripted(toy(), frames, script).1
}

/// What each step of the line saw, as `-A +A {A}` or `.`.
fn steps_saw(branch: &Branch) -> Vec<String> {
    let name = |index: u8| branch.info.action_name(ActionIndex(index));
    let saw = |exec: Exec| {
        let seat = branch.lanes.exec(exec).input.seat(0);
        let releases = indices_in(seat.released).map(|index| format!("-{}", name(index)));
        let presses = seat.presses.iter().map(|&index| format!("+{}", name(index)));
        let held = indices_in(seat.held).map(|index| format!("{{{}}}", name(index)));
        releases
            .chain(presses)
            .chain(held)
            .reduce(|all, part| all + " " + &part)
            .unwrap_or(".".into())
    };
    (1..=branch.lanes.steps()).map(|step| saw(branch.lanes.exec_of(step))).collect()
}
