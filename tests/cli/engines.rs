//! The same small game, written for each engine. `.ci/run` installs the engines.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};

use crate::{
    support::Scratch,
    window::{Running, Screen, wait_for},
};

/// The jump comes three steps after the ledge has ended.
const MISSED: &str = r#"(script: [
    Press("Right"), Until(42), Press("Space"), Until(47), Release("Space"), Until(78),
    Expect("DEATHS == 0"),
])"#;

struct Engine {
    /// Its folder in `sample_sims`, and the game in that.
    sample: [&'static str; 2],
    /// The variable that names its runtime, if that is not on the path.
    runtime: &'static str,
    /// Whether it can draw only in a window.
    needs_display: bool,
    deaths: &'static str,
    is_rising: &'static str,
    coyote_frames: &'static str,
    /// A source file, and in it the text of that constant and the same with a value of 6.
    fix: [&'static str; 3],
    /// A statement in that file that runs at a death, and one that raises an error.
    error: [&'static str; 2],
}

const PYGAME: Engine = Engine {
    sample: ["ledge", "ledge.py"],
    runtime: "TICKSCOPE_TEST_PYTHON",
    needs_display: false,
    deaths: "deaths",
    is_rising: "player.fall_speed < 0",
    coyote_frames: "COYOTE_FRAMES",
    fix: ["ledge.py", "COYOTE_FRAMES = 0", "COYOTE_FRAMES = 6"],
    error: ["deaths += 1", "deaths += None"],
};

const LOVE: Engine = Engine {
    sample: ["ledge_love", "main.lua"],
    runtime: "TICKSCOPE_TEST_LOVE",
    needs_display: false,
    deaths: "deaths",
    is_rising: "player.fall_speed < 0",
    coyote_frames: "COYOTE_FRAMES",
    fix: ["main.lua", "COYOTE_FRAMES = 0", "COYOTE_FRAMES = 6"],
    error: ["deaths + 1", "deaths + nil"],
};

const GODOT: Engine = Engine {
    sample: ["ledge_godot", "project.godot"],
    runtime: "TICKSCOPE_TEST_GODOT",
    needs_display: true,
    deaths: "deaths",
    is_rising: "Player.velocity.y < 0",
    coyote_frames: "Player.coyote_frames",
    fix: ["player.gd", "coyote_frames := 0", "coyote_frames := 6"],
    error: ["fell.emit()", "assert(false)"],
};

const BEVY: Engine = Engine {
    sample: ["ledge_bevy", "ledge.rs"],
    runtime: "TICKSCOPE_TEST_BEVY",
    needs_display: false,
    deaths: "resources.Tally.deaths",
    is_rising: "entities[Player].Player.fall_speed < 0",
    coyote_frames: "Tuning.coyote_frames",
    fix: ["ledge.rs", "coyote_frames: 0", "coyote_frames: 6"],
    error: ["tally.deaths += 1", "tally.deaths -= 1"],
};

/// A copy of the sample, a home folder, and a recording of the missed jump.
struct Project {
    engine: &'static Engine,
    scratch: Scratch,
    screen: Option<Screen>,
    game: String,
    /// Each Bevy test builds the same program, so they take turns.
    _turn: Option<fs::File>,
}

impl Project {
    fn of(engine: &'static Engine) -> Self {
        let screen = engine.needs_display.then(Screen::new);
        let game = format!("game/{}", engine.sample[1]);
        let mut project = Self { engine, scratch: Scratch::new(), screen, game, _turn: None };
        let sample =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("sample_sims").join(engine.sample[0]);
        for folder in ["game", "home"] {
            fs::create_dir(project.scratch.path(folder)).unwrap();
        }
        for file in files_in(&sample).into_iter().filter(|it| it.parent() == Some(&sample)) {
            fs::copy(&file, project.scratch.path("game").join(file.file_name().unwrap())).unwrap();
        }
        if project.game.ends_with(".rs") {
            project.build_for_bevy();
        }
        project.scratch.write("missed.ron", MISSED.replace("DEATHS", engine.deaths));
        project.exits(1, &["run", "GAME", "--scenario", "missed.ron", "--out", "missed.tick"]);
        project
    }

    /// In the target folder of `adapters/`, which has Bevy.
    fn build_for_bevy(&mut self) {
        let root = env!("CARGO_MANIFEST_DIR");
        let read = |name: &str| fs::read_to_string(format!("{root}/adapters/{name}")).unwrap();
        let adapter = read("bevy/Cargo.toml");
        let features =
            adapter.split("\nbevy = ").nth(1).unwrap().split_inclusive('}').next().unwrap();
        let manifest =
            include_str!("ledge_bevy.toml").replace("BEVY", &format!("bevy = {features}"));
        self.scratch.write("game/Cargo.toml", manifest.replace("ROOT", root));
        self.scratch.write("game/Cargo.lock", read("Cargo.lock"));

        let target = format!("{root}/adapters/target");
        fs::create_dir_all(&target).unwrap();
        self._turn
            .insert(fs::File::create(format!("{target}/ledge.lock")).unwrap())
            .lock()
            .unwrap();
        // Cargo would take the last test's program, if that was built while this one waited.
        self.scratch.write("game/ledge.rs", self.scratch.read("game/ledge.rs"));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--ignore-rust-version", "--target-dir", &target]);
        assert!(cargo.current_dir(self.scratch.path("game")).status().unwrap().success());
        self.game = format!("{target}/debug/ledge{}", env::consts::EXE_SUFFIX);
    }

    #[track_caller]
    fn exits(&self, code: i32, arguments: &[&str]) -> Output {
        let game = self.game.as_str();
        let mut command = self.scratch.command("");
        command.args(arguments.iter().map(|&it| if it == "GAME" { game } else { it }));
        if !arguments.contains(&"GAME") {
            command.args(["--game", game]);
        }
        command.args(env::var(self.engine.runtime).iter().flat_map(|it| ["--runtime", it]));
        command
            .envs(self.screen.iter().map(|it| ("DISPLAY", &it.display)))
            .env("XDG_CACHE_HOME", self.scratch.path("cache"))
            .env("HOME", self.scratch.path("home"))
            .env("XDG_DATA_HOME", self.scratch.path("home"));
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {}", text_of(&output));
        output
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_slice(&self.exits(0, &[arguments, &["--json"]].concat()).stdout).unwrap()
    }

    fn edit(&self, old: &str, new: &str) {
        let name = format!("game/{}", self.engine.fix[0]);
        let text = String::from_utf8(self.scratch.read(&name)).unwrap();
        assert!(text.contains(old), "{name} has no `{old}`");
        self.scratch.write(&name, text.replacen(old, new, 1));
    }
}

fn text_of(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

/// All but an engine's own cache.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| !path.ends_with(".godot"));
    let mut files =
        Vec::from_iter(paths.flat_map(|it| if it.is_dir() { files_in(&it) } else { vec![it] }));
    files.sort();
    files
}

fn from_a_missed_jump_to_a_passing_test(engine: &'static Engine) {
    let project = Project::of(engine);
    let files = files_in(&project.scratch.path("game"));
    assert_eq!(project.json(&["conform", "GAME"])["ok"], true);
    assert_eq!(project.json(&["verify", "missed.tick"])["steps_checked"], 78);
    project.exits(0, &["show", "missed.tick", "--step", "43", "--picture", "43.png"]);

    let why =
        project.json(&["why", "missed.tick", "--press", "Space@43", "--want", engine.is_rising]);
    let has =
        |key: &str, is_it: &dyn Fn(&Value) -> bool| why[key].as_array().unwrap().iter().any(is_it);
    assert!(why["works"] == false && has("timing", &|it| it["to"] == 40), "{why}");
    assert!(
        has("config", &|it| *it == json!({ "path": engine.coyote_frames, "value": 3 })),
        "{why}"
    );
    let set = format!("{}=6", engine.coyote_frames);
    let tuned = project.json(&["run", "GAME", "--scenario", "missed.ron", "--set", &set]);

    let tested = text_of(&project.exits(1, &["test", "missed.ron", "missed.tick"]));
    assert!(tested.contains("1 passed, 1 failed") && tested.contains("Picture: "), "{tested}");

    project.edit(engine.fix[1], engine.fix[2]);
    project.exits(0, &["test", "missed.ron"]);
    assert_eq!(project.json(&["replay", "missed.tick"])["divergence"]["step"], 43);
    assert_eq!(project.json(&["run", "GAME", "--scenario", "missed.ron"])["hash"], tuned["hash"]);
    assert_eq!(files_in(&project.scratch.path("game")), files);
    assert_eq!(files_in(&project.scratch.path("home")), [] as [PathBuf; 0]);
}

fn an_error_names_its_line_and_is_shrunk(engine: &'static Engine) {
    let project = Project::of(engine);
    project.edit(engine.error[0], engine.error[1]);
    let place = format!(" at {}:", engine.fix[0]);
    let stopped =
        project.exits(1, &["run", "GAME", "--scenario", "missed.ron", "--out", "error.tick"]);
    assert!(text_of(&stopped).contains(&place), "{}", text_of(&stopped));
    assert_eq!(project.json(&["shrink", "error.tick", "--out", "short.ron"])["presses"], 1);

    project.edit(engine.error[1], "((");
    let refused = project.exits(2, &["replay", "missed.tick"]);
    assert!(text_of(&refused).contains(&place), "{}", text_of(&refused));
}

fn a_change_and_a_decision_name_their_lines(engine: &'static Engine) {
    let project = Project::of(engine);
    let source =
        String::from_utf8(project.scratch.read(&format!("game/{}", engine.fix[0]))).unwrap();
    let code_at = |place: &Value| {
        assert_eq!(place["file"], engine.fix[0], "{place}");
        source.lines().nth(place["line"].as_u64().unwrap() as usize - 1).unwrap().trim()
    };
    let blame = project.json(&["blame", "missed.tick", engine.deaths]);
    let died = project.json(&["find", "missed.tick", &format!("{} == 1", engine.deaths)]);
    let (step, values) = (&died["matches"][0]["from"], json!([blame["before"], blame["after"]]));
    assert_eq!((&blame["step"], values), (step, json!([0, 1])));
    if engine.fix[0].ends_with(".rs") {
        assert_eq!(blame["system"], "ledge::fall_or_finish");
        // The player falls on in that step, and is then spawned anew.
        let speed = "entities[Player].Player.fall_speed";
        let blame = project.json(&["blame", "missed.tick", speed, "--step", &step.to_string()]);
        let writes = blame["writes"].as_array().unwrap().iter().map(|it| &it["system"]);
        assert_eq!(json!(Vec::from_iter(writes))[0], "ledge::run_and_fall");
        assert_eq!((&blame["system"], &blame["after"]), (&Value::Null, &json!(0.0)));
    }
    if !engine.fix[0].ends_with(".py") && !engine.fix[0].ends_with(".lua") {
        return assert_eq!(blame["line"], Value::Null);
    }
    assert!(code_at(&blame).contains(engine.error[0]), "{blame}");
    assert_eq!(blame["stack"][0]["line"], blame["line"]);

    let why = |question: &[&str]| project.json(&[&["why", "missed.tick"], question].concat());
    let late = why(&["--press", "Space@43"])["decided_at"].take();
    let (code, name, value) = match engine.fix[0].ends_with(".py") {
        true => ("if self.on_ground or", "self.frames_in_air", json!(3)),
        false => ("if key == \"space\" and can_jump", "can_jump", json!(false)),
    };
    assert!(code_at(&late).starts_with(code) && late["code"] == code_at(&late), "{late}");
    assert_eq!(late["values"][name], value, "{late}");
    // Right stays down, so the player later runs off the next ledge too.
    let avoided = why(&["--avoid", "deaths > 0 && step < 80"]);
    assert_eq!(avoided["decided_at"], late);
    assert!(!avoided["state"].to_string().contains("running"), "quitting avoids nothing");
    assert_eq!(why(&["--press", "Right@1"])["decided_at"], Value::Null);

    // The lines of other code say nothing about this run.
    project.edit(engine.fix[1], engine.fix[2]);
    let blame = project.json(&["blame", "missed.tick", engine.deaths]);
    assert_eq!((&blame["step"], &blame["line"]), (step, &Value::Null));
}

macro_rules! suite {
    ($name:ident, $engine:ident) => {
        mod $name {
            #[test]
            #[ignore = "needs the engine"]
            fn from_a_missed_jump_to_a_passing_test() {
                super::from_a_missed_jump_to_a_passing_test(&super::$engine);
            }

            #[test]
            #[ignore = "needs the engine"]
            fn a_change_and_a_decision_name_their_lines() {
                super::a_change_and_a_decision_name_their_lines(&super::$engine);
            }

            #[test]
            #[ignore = "needs the engine"]
            fn an_error_names_its_line_and_is_shrunk() {
                super::an_error_names_its_line_and_is_shrunk(&super::$engine);
            }
        }
    };
}

suite!(pygame, PYGAME);
suite!(love, LOVE);
suite!(godot, GODOT);
suite!(bevy, BEVY);

#[test]
#[ignore = "needs the engine, Xvfb and xdotool"]
fn a_bevy_game_takes_real_keys_and_is_built_and_replayed_when_its_source_is_saved() {
    let (project, screen) = (Project::of(&BEVY), Screen::new());
    let mut window = project.scratch.command("--size 640x400");
    window.arg(&project.game).env("DISPLAY", &screen.display).env("ALSA_CONFIG_PATH", "/dev/null");
    let _window = Running(window.spawn().unwrap());
    let has_risen_at = |speed: u32| {
        let mut folders = project.scratch.path("data/tickscope/recovery").read_dir().ok()?;
        let run = folders.next()?.ok()?.path().join("run.tick");
        let condition = format!("entities[Player].Player.fall_speed < -{speed}");
        let found = project.scratch.command("find --json").arg(run).arg(condition).output();
        text_of(&found.unwrap()).contains(r#""from""#).then_some(())
    };
    let jump = "search --onlyvisible --name ^Ledge$ windowfocus --sync key space";
    wait_for(|| screen.xdotool(jump).then(|| has_risen_at(4))?);
    assert_eq!(has_risen_at(6), None);
    project.edit("jump_speed: 5.0", "jump_speed: 7.0");
    wait_for(|| has_risen_at(6));
}

#[test]
#[ignore = "needs the engine"]
fn a_recording_replays_after_the_saves_have_changed() {
    let project = Project::of(&PYGAME);
    fs::create_dir(project.scratch.path("home/.ledge")).unwrap();
    project.scratch.write("home/.ledge/best.txt", "7");
    project.exits(0, &["verify", "missed.tick"]);
    project.exits(0, &["run", "GAME", "--steps", "3", "--out", "seven.tick"]);
    project.scratch.write("home/.ledge/best.txt", "8");
    project.exits(0, &["verify", "seven.tick"]);
    project.exits(0, &["shrink", "seven.tick", "--until", "best == 7", "--out", "seven.ron"]);
    project.exits(0, &["run", "GAME", "--scenario", "seven.ron"]);
}

/// The script must get as far as walking left.
fn a_packaged_game_replays(game: &str, script: &str) {
    let scratch = Scratch::new();
    scratch.write("play.ron", format!("(script: [{script}])"));
    for arguments in [
        format!("run {game} --scenario play.ron --out play.tick"),
        format!("verify play.tick --game {game}"),
    ] {
        let output = scratch.command(&arguments).env("HOME", scratch.path("")).output().unwrap();
        assert!(output.status.success(), "{}", text_of(&output));
    }
    assert_ne!(scratch.json("find play.tick player.x<prev(player.x)")["matches"], json!([]));
}

#[test]
#[ignore = "needs Debian's whichwayisup"]
fn a_packaged_pygame_game_replays() {
    let talk = r#"Press("Z"), Frames(2), Release("Z"), Frames(4), "#.repeat(80);
    let walk = r#"Press("Left"), Frames(12), Tap("Up"), Frames(12), Release("Left"), "#.repeat(4);
    a_packaged_game_replays(
        "/usr/share/games/whichwayisup/run_game.py --runtime /usr/bin/python3",
        &format!(r#"Until(9), Tap("Enter"), Until(19), {talk} {walk}"#),
    );
}

#[test]
#[ignore = "needs Debian's mrrescue"]
fn a_packaged_love_game_replays() {
    let menus = r#"Frames(5), Tap("Enter"), "#.repeat(4);
    let walk = r#"Press("Left"), Frames(12), Tap("S"), Frames(12), Release("Left"), "#.repeat(4);
    a_packaged_game_replays(
        "/usr/share/games/mrrescue/mrrescue.love",
        &format!("{menus} Frames(300), {walk}"),
    );
}
