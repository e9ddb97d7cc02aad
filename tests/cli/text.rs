//! What a file says stays text, and a number that is none is shown as what it is.

use serde::Serialize;
use serde_json::{Value, json};
use tickscope::{
    Recorder,
    engine::{FrameInput, TickInput, TickSim},
    sim::{Channel, Game, Role},
};

use crate::support::Scratch;

/// Clears the screen in two ways, rings, deletes, writes from right to left, and starts a line.
const HOSTILE: &str = "=x\u{1b}[2J\u{9b}2J\u{7}\u{7f}\u{202e}\u{2067}\r\nforged";

tickscope::actions! { enum Action { Go } }

/// A game that the binary lacks, so all that it shows comes from the file.
#[derive(Clone, Serialize)]
struct Unknown {
    distance: f32,
    wild: [f32; 3],
    #[serde(rename = "\u{1b}[2J\u{9b}\u{202e}\nforged")]
    note: String,
}

#[derive(Clone, Serialize)]
enum Event {
    #[serde(rename = "\u{1b}]0;title\u{9c}\nforged")]
    Stepped,
}

impl TickSim for Unknown {
    type Event = Event;

    fn step(&mut self, _: &TickInput) -> Vec<Event> {
        self.distance += 1.0;
        vec![Event::Stepped]
    }
}

impl Game for Unknown {
    type Action = Action;
    type Config = ();

    const NAME: &'static str = HOSTILE;

    fn start((): &(), seed: u64) -> Self {
        let wild = if seed == 0 { [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] } else { [0.0; 3] };
        Self { distance: 0.0, wild, note: format!("{HOSTILE}{seed}") }
    }

    fn channels() -> Vec<Channel<Self>> {
        let distance =
            |game: &Self| if game.distance == 2.0 { 2.0 + game.wild[0] } else { game.distance };
        vec![
            Channel::new(HOSTILE, HOSTILE, distance).role(Role::Distance),
            Channel::new("nan", "", |game: &Self| game.wild[0]),
            Channel::new("up", "", |game: &Self| game.wild[1]),
            Channel::new("down", "", |game: &Self| game.wild[2]),
        ]
    }
}

/// With `0.tick`, whose numbers are wild, and `1.tick`.
fn recorded() -> Scratch {
    let scratch = Scratch::new();
    for seed in 0..2 {
        let (path, mut game) = (scratch.path(&format!("{seed}.tick")), Unknown::start(&(), seed));
        let mut recorder = Recorder::create(path, &game, &(), seed).unwrap();
        recorder.update(&mut game, &FrameInput::new(4));
        recorder.finish().unwrap();
    }
    scratch
}

#[test]
fn nothing_from_a_file_steers_the_terminal() {
    let scratch = recorded();
    let quoted = format!("\"{HOSTILE}\"");
    scratch.write(
        "a.csv",
        format!("time,distance [{HOSTILE}],{quoted}\n0,0,1\n1,1,1\n").replace("\r\n", ""),
    );
    scratch.write("b.csv", format!("application,frametime\n{quoted},16\n{quoted},17\n"));
    scratch.write("a.ron", format!("(script: [ExpectEvent(0, {quoted})])"));
    for (code, arguments) in [
        (0, "show 0.tick"),
        (2, "verify 0.tick"),
        (1, "diff 0.tick 1.tick"),
        (0, "compare 0.tick 1.tick"),
        (0, "compare a.csv a.csv"),
        (0, "pace 0.tick --frames b.csv"),
        (1, "run racer --scenario a.ron"),
    ] {
        for flag in ["", "--json"] {
            let output = scratch.exits(code, &format!("{arguments} {flag}"));
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(!printed.lines().any(|line| line.trim().starts_with("forged")), "{printed}");
            let steers = |letter: char| {
                HOSTILE.contains(letter) && !letter.is_ascii_graphic() && letter != '\n'
            };
            assert!(
                printed.contains("2J") && !printed.contains(steers),
                "{arguments}: {printed:?}"
            );
        }
    }
    assert_eq!(scratch.json("show 0.tick")["sim"], HOSTILE);
}

#[test]
fn nan_and_infinity_are_shown_as_what_they_are() {
    let scratch = recorded();
    assert!(scratch.text("show 0.tick").contains("[NaN, inf, -inf]"));
    assert_eq!(scratch.json("show 0.tick")["state"]["wild"], json!(["NaN", "inf", "-inf"]));

    let text = String::from_utf8(scratch.exits(1, "diff 0.tick 1.tick").stdout).unwrap();
    assert!([" NaN ", " inf ", " -inf "].iter().all(|value| text.contains(value)), "{text}");
    let output = scratch.exits(1, "diff 0.tick 1.tick --json");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answer["divergence"]["fields"][0], json!({"path": "wild[0]", "a": "NaN", "b": 0.0}));

    scratch.text("export 0.tick --out 0.csv");
    let sheet = String::from_utf8(scratch.read("0.csv")).unwrap();
    assert!(sheet.starts_with("step,time [s] {time},'=x"), "{sheet}");
    assert!(sheet.lines().nth(3).unwrap().ends_with(",NaN,NaN,inf,-inf"), "{sheet}");

    let compared = scratch.json("compare 0.tick 1.tick --at 2");
    assert!(compared["splits"][0]["delta_s"].as_f64().unwrap().abs() < 1e-9);
    assert!(compared["warnings"].to_string().contains("NaN"), "{compared}");
}

#[test]
fn a_name_of_any_length_fits_in_a_table() {
    let scratch = Scratch::new();
    scratch.write(
        "a.csv",
        format!("time,distance,speed\ns,{},m/s\n0,0,1\n1,1,1\n", "u".repeat(70_000)),
    );
    assert!(scratch.text("compare a.csv a.csv").contains("uuu"));
}

#[test]
fn a_scenario_cannot_name_another_file() {
    let scratch = Scratch::new();
    scratch.write("frames.csv", "16\n17\n");
    scratch.write("config.ron", include_str!("../../sample_sims/racer/config.ron"));
    scratch.json("run racer --steps 1 --frames frames.csv --config config.ron");
    for (field, cause) in
        [(r#"frames: "frames.csv""#, "not a frame rate"), (r#"config: "config.ron""#, "its config")]
    {
        scratch.write("a.ron", format!("({field}, script: [])"));
        scratch.fails(2, "run racer --scenario a.ron", &[cause]);
    }
}
