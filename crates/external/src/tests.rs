use tickscope_engine::{SeatInput, TickInput};
use tickscope_format::{game::GameInfo, tree::Value};

use crate::{
    config::Constants,
    inputs::{add_inputs, words_for},
    position::{Position, Start},
};

#[test]
fn a_config_holds_only_known_constants_of_the_right_kind() {
    let constants =
        [("FLY", Value::Bool(false)), ("G", Value::F64(1.0)), ("p.JUMP", Value::Int(7))];
    let constants = Constants {
        values: constants.map(|(name, value)| (name.into(), value)).into(),
        fixed: Vec::new(),
    };
    for (text, expected) in [
        ("()", ""),
        ("// Easy\n(p: (JUMP: 1_0), G: 2, FLY: true,)", "FLY=true G=2.0 p.JUMP=10"),
        ("(p: (JUMP: 7.5))", "p.JUMP=7.5"),
        ("(\nFLY: 1)", "line 2, FLY: expected true or false"),
        ("(G: inf)", "line 1, G: expected a number"),
        ("(G: 1, G: 2)", "line 1, G: it is given twice"),
        (
            "(p: (JUMPS: 1))",
            "line 1, p.JUMPS: the game has no such constant; did you mean `p.JUMP`?",
        ),
        ("(JUMP: 1)", "line 1, JUMP: the game has no such constant; did you mean `p.JUMP`?"),
        ("[1]", "line 1: expected the changed constants in brackets, such as `(GRAVITY: 0.5)`"),
    ] {
        let parsed = constants.parse(text).map_or_else(|error| error.to_string(), |it| it.0);
        assert_eq!(parsed, expected);
    }
}

#[test]
fn words_never_press_what_is_down_or_release_what_is_up() {
    let mut game = GameInfo::bare("game", 60);
    add_inputs(&mut game, &["F1".into(), "MouseX".into()]);
    assert_eq!((game.actions.len(), &*game.actions[0], &*game.actions[1]), (64, "F1", "Left"));
    let mut levels = Default::default();
    for (seat, presses, released, held, mouse, expected) in [
        (0, vec![0], 0, 1, 0, " +F1"),
        (0, vec![], 0, 1, 0, ""),
        (0, vec![0], 1, 1, 0, " -F1 +F1"),
        (0, vec![], 0, 2, 9, " -F1 +Left MouseX=9"),
        (0, vec![0], 2, 0, 9, " -Left +F1 -F1"),
        (0, vec![], 1, 0, 0, " MouseX=0"),
        (2, vec![1], 0, 2, 5, " +2:Left 2:MouseX=5"),
    ] {
        let input = SeatInput { presses, released, held, ..SeatInput::default() };
        let input = TickInput::default().with_seat(seat, input.with_axis(0, mouse));
        assert_eq!(words_for(&game, &mut levels, &input), expected);
    }
}

fn after(seed: u64, requests: &[&str]) -> Position {
    let start = Position::at(Start { seed, config: String::new() });
    requests.iter().fold(start, |at, request| at.then(request))
}

#[test]
fn the_nearest_worker_is_the_last_on_the_way() {
    let way = ["step", "step +A", "step", "step", "set 1", "step"];
    let others = [
        after(0, &[]),
        after(0, &way[..3]),
        after(0, &["step", "step +A", "step", "step", "step"]),
        after(0, &["step", "step +B", "step", "step"]),
        after(1, &way),
    ];
    let wanted = after(0, &way);
    assert_eq!(wanted.nearest_of(others.iter().enumerate()), Some(1));
    assert_eq!(wanted.nearest_of(others.iter().enumerate().skip(2)), None);
    assert_eq!((wanted.requests_after(&others[1]), wanted.step()), (way[3..].to_vec(), 5));
    assert_eq!(wanted.requests_after(&wanted.first()), way);
}

#[test]
fn a_long_way_is_dropped_without_recursion() {
    assert_eq!(after(0, &["step +A"; 200_000]).step(), 200_000);
}
