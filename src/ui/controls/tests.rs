use egui::Key;
use tickscope_engine::EdgeKind;

use super::{source::PadPart, *};

fn parse(seats: &str) -> Result<KeyMap, String> {
    KeyMap::parse(&format!("(key_map: [\n{seats}\n])"), &tickscope_fixtures::turret().info)
        .map_err(|error| error.to_string())
}

fn controls(seats: &str) -> Controls {
    Controls::new(parse(seats).unwrap(), &tickscope_fixtures::turret().info)
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (seats, wanted) in [
        (
            r#"{"Fier": ["A"]}"#,
            "line 2, key_map[0][Fier]: unknown action of turret; did you mean `Fire`?",
        ),
        (
            "{\"Fire\": [\"A\",\n\"Spcae\"]}",
            "line 3, key_map[0][Fire][1]: unknown key `Spcae`; did you mean `Space`?",
        ),
        (r#"{"Fire": ["MouseX"]}"#, "can drive an axis but not an action"),
        (r#"{"Slide": ["MouseWheelUp"]}"#, "can drive an action but not an axis"),
        ("{}, {}, {}, {},\n{}", "line 3, key_map[4]: there are at most 4 seats"),
        (r#"{"Fire": "A"}"#, "line 2"),
    ] {
        let error = parse(seats).unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn a_written_map_reads_back_the_same() {
    for host in [tickscope_fixtures::turret(), tickscope_fixtures::racer()] {
        let (map, problems) = KeyMap::built_in(&host);
        let again = KeyMap::parse(&map.to_ron(&host.info), &host.info).unwrap();
        assert_eq!(problems, [""; 0]);
        assert_eq!(again.bindings.len(), map.bindings.len());
        assert!(map.bindings.iter().all(|binding| again.bindings.contains(binding)));
    }
}

#[test]
fn an_action_named_twice_keeps_both_lists() {
    assert_eq!(parse(r#"{"Fire": ["A"], "Fire": ["b"]}"#).unwrap().bindings.len(), 2);
}

#[test]
fn keys_that_push_one_way_count_once_and_opposite_ones_cancel() {
    let mut controls = controls(r#"{"Slide": ["D", "Right"], "-Slide": ["A"]}"#);
    let levels = [Key::D, Key::ArrowRight, Key::A].map(|key| {
        controls.press(InputBinding::Key(key));
        controls.read().map(|input| input.levels[0].axes[0])
    });
    assert_eq!(levels, [Some(32_000), None, Some(0)]);
}

#[test]
fn each_gamepad_plays_its_own_seat_and_a_trigger_presses_once() {
    let seat = r#"{"Fire": ["PadRightTrigger"], "-Slide": ["PadLeftX"]},"#;
    let mut controls = controls(&seat.repeat(4));
    controls.push(Some(3), InputBinding::Pad(PadPart::LeftX), 0.25);
    for value in [0.2, 0.6, 0.9, 0.7, 0.1] {
        controls.push(Some(3), InputBinding::Pad(PadPart::RightTrigger), value);
    }
    let ControlInput { edges, levels, is_steered } = controls.read().unwrap();
    let edges: Vec<_> = edges.iter().map(|read| (read.edge.seat, read.edge.kind)).collect();
    assert_eq!(edges, [(3, EdgeKind::Press), (3, EdgeKind::Release)]);
    assert_eq!(levels.map(|seat| seat.axes[0]), [0, 0, 0, -8000]);
    assert!(is_steered);
}

#[test]
fn each_notch_of_the_wheel_is_a_tap_and_parts_of_a_notch_add_up() {
    let mut controls = controls(r#"{"Fire": ["MouseWheelDown"]}"#);
    let edges = [-2.0, 1.0, -0.5, -0.5, 0.75, -1.0, -1e9].map(|y| {
        controls.handle(MouseEvent::Wheel(egui::vec2(0.0, y)));
        controls.read().map_or(0, |input| input.edges.len())
    });
    assert_eq!(edges, [4, 0, 0, 2, 0, 2, 2 * MAX_WHEEL_TAPS]);
}
