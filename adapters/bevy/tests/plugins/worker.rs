//! Speaks the protocol to a game with the real renderer. That needs a graphics driver, but no display.

use std::{
    env, fs,
    io::Write,
    net::TcpListener,
    process::{Command, Stdio},
};

use serde_json::{Value, json};

struct Run {
    /// The first is the greeting.
    answers: Vec<Value>,
    picture: Vec<u8>,
}

/// The requests are parted by `;`.
fn run(variables: &[(&str, &str)], requests: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let place = |name: &str| folder.path().join(name);
    ["worker/files", "game/assets"]
        .into_iter()
        .for_each(|it| fs::create_dir_all(place(it)).unwrap());
    fs::write(place("game/assets/level"), "").unwrap();
    let mut game = Command::new(env::current_exe().unwrap());
    game.args(["--exact", "yard::game", "--ignored", "--nocapture"])
        .envs([("TICKSCOPE_WORKER", "unseen"), ("TICKSCOPE_SEED", "1")])
        .envs([("TICKSCOPE_FOLDER", place("worker/files")), ("XDG_CACHE_HOME", place("worker"))])
        .env("BEVY_ASSET_ROOT", place("game"))
        .envs(variables.iter().copied());
    let mut game =
        game.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let picture = format!("picture 64 {}", place("worker/picture").display());
    let lines = requests.replace("picture", &picture).replace("; ", "\n") + "\n";
    game.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let output = game.wait_with_output().unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap().replace("Infinity", r#""infinite""#);
    let answers = text.lines().filter_map(|line| line.split_once("@tickscope "));
    Run {
        answers: answers.map(|(_, json)| json.parse().unwrap()).collect(),
        picture: fs::read(place("worker/picture")).unwrap_or_default(),
    }
}

const UNDRAWN: &[(&str, &str)] = &[("TICKSCOPE_DRAWS", "0")];

impl Run {
    fn state(&self) -> &Value {
        &self.answers.last().unwrap()["state"]
    }

    fn seen(&self, field: &str) -> &Value {
        &self.state()["resources"]["Seen"][field]
    }
}

#[test]
fn a_step_is_a_frame_with_just_the_input_of_its_words() {
    let input =
        "step +Space -Space; step; step means=2:é +2 +A; step +MouseLeft MouseX=20 MouseY=8";
    let run = run(
        UNDRAWN,
        &format!("{input}; step +1:PadSouth 1:PadLeftX=-32000; step +Space; step; state"),
    );
    assert_eq!(run.answers[0]["rate"].as_f64().unwrap().round(), 60.0);
    let seen = ["steps", "space", "typed", "click", "pad"].map(|field| run.seen(field));
    assert_eq!(json!(seen), json!([8, [2, 2], " éa ", { "x": 20.0, "y": 8.0 }, [true, -1.0]]));
}

#[test]
fn a_held_key_repeats_as_text_but_is_pressed_once() {
    let hold = |steps: usize| "step; ".repeat(steps);
    let run = run(UNDRAWN, &format!("step +Space; {}step -Space; {}state", hold(34), hold(40)));
    assert_eq!([run.seen("typed"), run.seen("space")], [&json!("    "), &json!([1, 35])]);
}

#[test]
fn drawing_changes_no_state_and_a_late_picture_misses_nothing() {
    let steps = "step +B -B; step; step; step; step +B -B; step; step +X; step; step; step; step; ";
    let always = run(&[], &(steps.replace("; ", "; picture; ") + "state"));
    let late = run(&[], &format!("{steps}picture; state"));
    assert_eq!([late.state(), run(UNDRAWN, &format!("{steps}state")).state()], [always.state(); 2]);
    assert_eq!(late.picture, always.picture);
    let red_at = |ball: usize| late.picture[(16 * 64 + 5 + ball * 10) * 3];
    assert_eq!([0, 1, 5].map(red_at), [0, 255, 255]);
    let outline = json!([[11, 12], [19, 12], [19, 20], [11, 20]]);
    let things = late.answers[12]["things"].as_array().unwrap();
    let key = &things.iter().find(|it| it["outline"] == outline).unwrap()["path"][1];
    assert_eq!(late.state()["entities"]["@map"][key.as_str().unwrap()]["Ball"], 1);
}

#[test]
fn the_first_picture_of_a_thing_waits_for_its_shaders() {
    let at =
        |requests: &str, x: usize| run(&[], requests).picture[(16 * 64 + x) * 3..][..3].to_vec();
    assert_eq!([at("picture", 60), at("step +B; picture", 5)], [[0, 0, 255], [255; 3]]);
}

#[test]
fn an_asset_arrives_in_the_next_step_and_a_sound_ends_on_the_steps_time() {
    let wait = r#"step; get ["entities","Beep","Beep"]; "#.repeat(20);
    let run = run(UNDRAWN, &format!("step +L +S; {wait}state"));
    assert_eq!((run.seen("loaded_at"), &run.answers[1]["events"]), (&json!(3), &json!(["sound"])));
    // It is gone at the end of the fifteenth step.
    assert_eq!(run.answers.iter().filter(|it| it["value"] == true).count(), 14);
}

#[test]
fn a_value_is_set_by_its_path_or_refused_whole() {
    let edits = [
        (r#""tiles","(1, -2)"],2"#, true),
        (r#""tiles","(0, 0)"],2"#, false),
        (r#""fuse","steps"],6"#, true),
        (r#""fuse","elapsed"],0"#, false),
        (r#""mood","Angry","at"],256"#, false),
        (r#""mood","Angry","at"],9"#, true),
        (r#""mood"],"Angry""#, false),
        (r#""moods"],"Calm""#, false),
    ];
    let sets =
        String::from_iter(edits.map(|(it, _)| format!(r#"set [["resources","Things",{it}]; "#)));
    let run = run(
        UNDRAWN,
        &format!(r#"state; {sets}state; set [["resources","Things","mood"],"Calm"]; state"#),
    );
    let things = |answer: usize| &run.answers[answer]["state"]["resources"]["Things"];
    assert_eq!(things(1)["tiles"]["@map"], json!({ "(0, 0)": null, "(1, -2)": "infinite" }));
    let were_set = run.answers[2..10].iter().map(|it| it.get("refused").is_none());
    assert_eq!(Vec::from_iter(were_set), edits.map(|(_, is_set)| is_set));
    let found = json!([
        things(10)["tiles"]["@map"],
        things(10)["fuse"]["steps"],
        things(10)["mood"],
        things(12)["mood"]
    ]);
    let expected = json!([{ "(0, 0)": null, "(1, -2)": 2.0 }, { "@timer": [6, 60] }, { "Angry": { "at": 9 } }, "Calm"]);
    assert_eq!(found, expected);
}

#[test]
fn a_change_is_put_down_to_the_system_that_made_it_and_not_to_the_last_writer() {
    let watches = r#"watch ["resources","Seen","steps"]; watch ["entities","Ball","Ball"]"#;
    let run = run(UNDRAWN, &format!("lines; {watches}; step +B; step"));
    let changes = run.answers[4]["changes"].as_array().unwrap().iter();
    let changes = Vec::from_iter(changes.map(|it| json!([it["path"], it["system"], it["value"]])));
    assert_eq!(json!(changes), json!([[0, "plugins::yard::note_input", 2], [1, null, 0]]));
    assert_eq!(run.answers[5].get("changes"), None);
}

#[test]
#[cfg(target_os = "linux")]
fn an_unseen_game_writes_only_its_own_files_and_reaches_no_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap().to_string();
    let run = run(&[("YARD_SERVER", &address), UNDRAWN[0]], "step +O; state");
    assert_eq!(*run.seen("outside"), json!([true, false, false]));
}

#[test]
fn a_panic_is_the_last_answer_and_names_its_line() {
    let run = run(UNDRAWN, "step +P; step");
    let [_, answer] = &run.answers[..] else { panic!("{:?}", run.answers) };
    let error = answer["error"].as_str().unwrap();
    assert!(
        error.starts_with("Panic at yard.rs:") && error.contains(": out of bounds\n"),
        "{error}"
    );
}
