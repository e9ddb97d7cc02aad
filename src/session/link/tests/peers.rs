//! Two games in one run.

use tickscope_record::Capture;

use super::*;

fn peer(debugger: &mut Debugger, folder: &Path) -> Capture {
    let (mut capture, games) = (Capture::linked("duel", 60, link_to(folder)), debugger.games());
    debugger.until(|it| {
        capture.step_at(0, &[0]);
        it.games() > games
    });
    capture
}

fn report(peer: &mut Capture, step: u64, x: u64, is_predicted: bool) {
    peer.predicted(is_predicted);
    peer.step_at(step, &[x]);
}

fn ghost_steps(debugger: &Debugger) -> u64 {
    debugger.session.chosen_ghost.as_ref().map_or(0, |ghost| ghost.branch.lanes.last_number())
}

#[test]
fn only_a_confirmed_difference_is_flagged() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let [mut a, mut b] = [(); 2].map(|()| peer(&mut debugger, folder.path()));
    assert_eq!(debugger.branch_names(), ["Original", "Peer 2"]);

    // The second peer predicts steps 3 to 5 wrongly.
    for step in 1..=5 {
        report(&mut a, step, step, false);
        report(&mut b, step, if step < 3 { step } else { 99 }, step >= 3);
    }
    debugger.until(|it| it.steps() == 5 && ghost_steps(it) == 5);
    assert_eq!(
        (debugger.banner(Topic::Desync), debugger.session.ghost.first_difference()),
        (None, None)
    );

    // It rolls back, and then really differs in a step that never runs again.
    (6..=8).for_each(|step| report(&mut a, step, step, false));
    (3..=8).for_each(|step| report(&mut b, step, step + u64::from(step >= 7), step > 5));
    b.confirm(6);
    debugger.until(|it| it.steps() == 8 && ghost_steps(it) == 8);
    assert_eq!(debugger.banner(Topic::Desync), None);
    b.confirm(8);
    debugger.until(|it| it.banner(Topic::Desync).is_some());
    let said = "The peers differ at step 7, which both have confirmed: [0] is 7 and 8.";
    assert_eq!(
        (debugger.banner(Topic::Desync), debugger.session.ghost.first_difference()),
        (Some(said), Some(7))
    );

    debugger.send(TransportCommand::TogglePlay);
    for peer in [&mut a, &mut b] {
        wait_until(|| {
            matches!(peer.requests().last(), Some(tickscope_record::link::Request::Pause))
        });
    }
}

#[test]
fn games_that_find_their_inputs_in_another_order_share_lanes_by_name() {
    #[derive(serde::Serialize)]
    struct Input(&'static str, f32);
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let [mut a, mut b] = [(); 2].map(|()| peer(&mut debugger, folder.path()));
    let play = |peer: &mut Capture, input: Input| {
        peer.input(&input);
        peer.step(&[0]);
    };
    play(&mut a, Input("Left", 0.5));
    debugger.until(|it| it.steps() == 1);
    play(&mut b, Input("Jump", 500.0));
    play(&mut b, Input("Left", 0.0));
    debugger.until(|it| ghost_steps(it) == 2);
    play(&mut a, Input("Jump", 1.0));
    debugger.until(|it| it.steps() == 2);

    assert_eq!(debugger.branch_names(), ["Original", "Peer 2"]);
    let game = debugger.session.game();
    assert_eq!(game.actions, ["Left", "Jump"]);
    let seen = debugger.session.run.branches.iter().flat_map(|named| {
        let lanes = &named.branch.lanes;
        [1, 2].map(|step| {
            let seat = lanes.exec(lanes.exec_of(step)).input.seat(0).clone();
            (seat.presses, game.axes[0].value_of(seat.axes[0]))
        })
    });
    let expected = [(vec![0], 0.5), (vec![1], 1.0), (vec![1], 500.0), (vec![0], 0.0)];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
}

#[test]
fn a_peer_that_has_gone_is_still_compared_with_the_steps_that_arrive_later() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let [mut a, mut b] = [(); 2].map(|()| peer(&mut debugger, folder.path()));
    report(&mut a, 1, 1, false);
    drop(a);
    debugger.until(|it| it.games() == 1);
    report(&mut b, 1, 2, false);
    debugger.until(|it| it.banner(Topic::Desync).is_some());
    assert_eq!(debugger.session.ghost.first_difference(), Some(1));
}
