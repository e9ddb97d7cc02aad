use tickscope_engine::sim::scene::Shape;
use tickscope_fixtures::{scripted, toy};
use tickscope_format::exec::Exec;
use tickscope_run::{
    cursor::{Cursor, TimeAxis},
    job::Progress,
};

use super::played;

const TANGLED: &str =
    "Until(3), FrameMs(95.0), Until(9), Rewind(5), Until(8), FrameMs(0.0), Until(11)";

#[test]
fn by_frame_shows_every_execution_and_by_step_only_the_line() {
    let branch = played("120", TANGLED);
    for axis in [TimeAxis::Frames, TimeAxis::Steps] {
        let shown = (0..branch.lanes.execs.len())
            .map(Exec::at)
            .filter(|&exec| axis.shows(&branch.lanes, exec));
        let xs: Vec<f64> = shown.clone().map(|exec| axis.exec_x(&branch.lanes, exec)).collect();
        assert_eq!(xs.len(), if axis == TimeAxis::Frames { 16 } else { 12 });
        assert!(xs.is_sorted_by(|a, b| a < b), "{xs:?}");
        for (exec, x) in shown.zip(xs) {
            assert_eq!(axis.cursor_at(&branch, x).exec, exec, "{axis:?} at {x}");
        }
    }
}

#[test]
fn frames_are_stepped_in_the_order_they_happened_and_steps_along_the_line() {
    let branch = played("60", "Until(3), Rewind(1), Until(3)");
    let (lanes, start) = (&branch.lanes, Cursor::on_step(&branch.lanes, 0));
    let by_frame = std::iter::successors(Some(start), |cursor| cursor.frame_forward(&branch));
    assert_eq!(by_frame.map(|cursor| cursor.step(lanes)).collect::<Vec<_>>(), [0, 1, 2, 3, 2, 3]);
    let by_step = std::iter::successors(Some(start), |cursor| cursor.step_forward(lanes));
    assert_eq!(by_step.map(|cursor| cursor.exec.0).collect::<Vec<_>>(), [0, 1, 4, 5]);
    assert_eq!(Cursor::on_step(lanes, 2).step_back(lanes).exec, Exec(1));
}

#[test]
fn a_branch_is_cut_in_the_middle_of_a_frame() {
    let branch = played("20", "Until(9)");
    let cut = Cursor::on_step(&branch.lanes, 5).branch_so_far(&branch);
    assert_eq!((cut.lanes.steps(), cut.lanes.frame_count(), cut.results.len()), (5, 2, 6));
    assert_eq!(cut.results.hash(Exec(5)), branch.results.hash(Exec(5)));
}

#[test]
fn nothing_is_blended_across_a_rewind() {
    let (mut replayer, branch, _) = scripted(toy(), "120", "Until(100), Frames(1), Rewind(0)");
    let mut drawn_at = |cursor: Cursor| {
        let mut state =
            |exec| replayer.state_at(&branch.lanes, exec, &Progress::default()).unwrap();
        let previous = state(branch.lanes.exec(cursor.exec).parent);
        let scene = state(cursor.exec).draw(&previous, cursor.alpha.unwrap_or(1.0)).unwrap();
        let Shape::Circle { center: [x, _], .. } = scene.shapes[0].0 else { panic!() };
        x
    };
    assert_eq!(drawn_at(Cursor::after_frame(&branch, 201)), 99.5);
    assert_eq!(drawn_at(Cursor::at_end(&branch)), 0.0);
}
