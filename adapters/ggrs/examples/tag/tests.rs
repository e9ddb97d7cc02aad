use ggrs::InputStatus;
use serde_json::json;
use tickscope::internals::{Contents, StoredStep};

use super::*;

fn both_peers() -> [Contents; 2] {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.tick", "b.tick"].map(|name| folder.path().join(name));
    play([&a, &b]).unwrap();
    [a, b].map(|path| Contents::read(&path).unwrap())
}

fn captured(play: impl FnOnce(&mut GgrsCapture)) -> Contents {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.tick");
    let mut capture = GgrsCapture::new(Capture::create(&path, "tag", 60), &Tag::START);
    play(&mut capture);
    capture.finish().unwrap();
    Contents::read(&path).unwrap()
}

#[test]
fn the_steps_that_remain_are_the_game_without_a_network() {
    for peer in both_peers() {
        let kept: Vec<_> = peer.steps.iter().filter(|step| !step.is_undone).collect();
        assert!(kept.iter().map(|step| step.number).eq(0..=LAST_FRAME as u64));
        let mut game = Tag::START;
        for (frame, step) in (0..).zip(kept) {
            assert_eq!(step.state, json!(game), "step {frame}");
            game.advance((0..2).map(|player| scripted_input(player, frame)));
        }
    }
}

#[test]
fn a_wrong_prediction_shows_as_undone_beside_the_confirmed_step() {
    let [peer, _] = both_peers();
    let runs_of = |number| Vec::from_iter(peer.steps.iter().filter(|it| it.number == number));
    let summary =
        |step: &&StoredStep| json!([step.is_undone, step.flags, step.held, step.state["x"]]);
    assert_eq!(
        Vec::from_iter(runs_of(31).iter().map(summary)),
        [
            json!([true, ["predicted"], [["right"], []], [-19, 40]]),
            json!([false, [], [["right"], ["left"]], [-19, 39]])
        ]
    );
    let touches = peer.steps.iter().filter(|step| step.events == ["Touched"]);
    let touches: Vec<_> = touches.map(|step| (step.number, step.is_undone)).collect();
    assert_eq!(touches, [(60, true), (72, false)]);

    let longest_frame = peer.frames.iter().map(|&(_, steps, _)| steps).max();
    assert!(longest_frame >= Some(network::LAG_FRAMES), "{longest_frame:?}");
    let time_ns: u64 = peer.frames.iter().map(|&(dt_ns, ..)| dt_ns).sum();
    assert_eq!(Duration::from_nanos(time_ns), FRAME_LENGTH * LAST_FRAME as u32);
}

#[test]
fn a_sync_test_shows_each_repeat() {
    let contents = captured(|capture| {
        let builder = SessionBuilder::<Setup>::new().with_check_distance(2);
        let mut session = builder.start_synctest_session().unwrap();
        for _ in 0..5 {
            (0..2).for_each(|player| session.add_local_input(player, Input::default()).unwrap());
            for request in session.advance_frame().unwrap() {
                capture.before(&request);
                if let GgrsRequest::SaveGameState { cell, frame } = request {
                    cell.save(frame, Some(Tag::START), None);
                }
                capture.after(&Tag::START);
            }
        }
    });
    let numbers: Vec<_> = contents.steps.iter().map(|step| step.number).collect();
    assert_eq!(numbers, [0, 1, 2, 3, 2, 3, 4, 3, 4, 5]);
    assert!(contents.steps.iter().all(|step| step.flags.is_empty()));
}

#[test]
fn input_can_be_unpacked_and_a_disconnection_is_logged_once() {
    let contents = captured(|capture| {
        for _ in 0..2 {
            let left = (Input { left: true, right: false }, InputStatus::Confirmed);
            let inputs = vec![left, (Input::default(), InputStatus::Disconnected)];
            let request = GgrsRequest::<Setup>::AdvanceFrame { inputs };
            capture.before_with(&request, |input| input.left.then_some("west"));
            capture.after(&Tag::START);
        }
    });
    let steps = contents.steps[1..].iter().map(|step| json!([step.held, step.log]));
    assert_eq!(
        Vec::from_iter(steps),
        [json!([[["west"], []], ["player 1 is disconnected"]]), json!([[["west"], []], []])]
    );
}
