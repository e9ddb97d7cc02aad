//! A recording that its game no longer replays, before the window has noticed.

use egui::Key;
use tickscope_fixtures::{piloted, platformer};
use tickscope_run::{branch::Branch, job::Progress, run::Run};

use super::window::Window;
use crate::session::{EditCommand, PlotCommand, Plotted, TransportCommand};

/// It was recorded with another seed and gravity, and nobody is checking it.
fn astray(steps: u64) -> Window {
    let mut window = Window::open(&[]);
    let (mut replayer, mut branch) = piloted(platformer(), 1, steps, "60");
    let older = branch.lanes.config().replace("gravity: 42.0", "gravity: 40.0");
    let (older, _) =
        replayer.replay_under(&branch.log, older.into(), false, &Progress::default()).unwrap();
    branch.results = older.results;
    let run = Run::new(2, branch);
    let session = window.app().factory.unchecked(run, "old".into());
    window.harness.state_mut().replace_session(session);
    window
}

#[test]
fn play_does_not_go_on_from_a_state_that_was_not_recorded() {
    let mut window = astray(50);
    let session = &mut window.harness.state_mut().session;
    session.apply(TransportCommand::ToEnd).unwrap();
    session.apply(TransportCommand::TogglePlay).unwrap();
    window.harness.run_steps(5);
    window.assert_shows("cannot go on from here");
    assert_eq!((window.session().lanes().steps(), window.session().is_unsaved), (50, false));
}

#[test]
fn a_field_is_not_plotted_from_states_that_were_not_recorded() {
    for steps in [50, 500] {
        let (mut window, path) = (astray(steps), "player.position.x".parse().unwrap());
        let session = &mut window.harness.state_mut().session;
        session.apply(PlotCommand::Toggle(Plotted::field(&path))).unwrap();
        while session.plots.shown[0].current.steps.series.values().is_empty() {
            session.update(std::time::Duration::ZERO);
        }
        let values = session.plots.shown[0].current.steps.series.values();
        assert!(values.len() as u64 == steps + 1 && values.iter().all(|value| value.is_nan()));
    }
}

#[test]
fn a_branch_with_the_same_inputs_lends_it_no_state_and_no_plot() {
    let mut window = astray(300);
    let session = &mut window.harness.state_mut().session;
    let (old, mut replayer) = (session.run.branch().clone(), session.context.game().unwrap());
    let config = old.lanes.config().clone();
    let (new, _) = replayer.replay_under(&old.log, config, false, &Progress::default()).unwrap();
    session.context.document.run.fork("Again", new.clone());
    window.press(Key::End);
    assert!(window.session().state().pair().is_some());

    window.send(EditCommand::SwitchTo(0));
    assert!(window.session().state().pair().is_none());
    let plain = |branch: &Branch| -> Vec<f64> {
        (0..=300).map(|step| branch.results.channel(branch.lanes.exec_of(step), 0).into()).collect()
    };
    assert_ne!(plain(&old), plain(&new));
    assert_eq!(window.session().plots.shown[0].current.steps.series.values(), plain(&old));
}
