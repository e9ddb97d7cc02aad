//! The real window, on a display server of its own. These need Xvfb, xdotool, weston and Mesa.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::support::{Scratch, real_data};

/// A process that is killed when the test ends, even by a panic.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Screen {
    pub display: String,
    scratch: Scratch,
    _server: Running,
}

impl Screen {
    pub fn new() -> Self {
        let arguments =
            ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1440x900x24"];
        let mut server =
            Running(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().unwrap());
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { display: format!(":{}", number.trim()), scratch: Scratch::new(), _server: server }
    }

    fn start(&self, arguments: &str) -> Running {
        Running(self.scratch.command(arguments).env("DISPLAY", &self.display).spawn().unwrap())
    }

    pub fn xdotool(&self, arguments: &str) -> bool {
        let mut command = Command::new("xdotool");
        command
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap()
            .status
            .success()
    }

    fn picture(&self, arguments: &str) -> image::RgbImage {
        let mut window = self.start(&format!("{arguments} --size 1280x720 --screenshot shot.png"));
        assert!(wait_for(|| window.0.try_wait().unwrap()).success());
        let picture = image::open(self.scratch.path("shot.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (1280, 720));
        picture
    }
}

#[track_caller]
pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// How many columns of pixels in a part of the picture have about this colour somewhere.
fn columns_with(
    picture: &image::RgbImage,
    colour: u32,
    [left, top, right, bottom]: [u32; 4],
) -> usize {
    let [_, wanted @ ..] = colour.to_be_bytes();
    let is_near =
        |x, y| picture.get_pixel(x, y).0.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) < 32);
    (left..right).filter(|&x| (top..bottom).any(|y| is_near(x, y))).count()
}

const BLUE: u32 = 0x55a8ff;
const ORANGE: u32 = 0xffa03c;
const RED: u32 = 0xfa6b76;
const YELLOW: u32 = 0xf2cc60;
/// Where the first screen has its first curve.
const PLOTS: [u32; 4] = [205, 605, 880, 670];

fn assert_shows_the_first_screen(picture: &image::RgbImage, scale: u32) {
    assert_eq!(picture.dimensions(), (1280 * scale, 720 * scale));
    let points_with = |colour, area: [u32; 4]| {
        columns_with(picture, colour, area.map(|it| it * scale)) as u32 / scale
    };
    let (scene, timeline) = ([10, 100, 880, 298], [205, 385, 880, 600]);
    assert!(points_with(BLUE, scene) > 15, "no player");
    assert!(points_with(BLUE, PLOTS) > 200, "no curve");
    assert!(points_with(RED, scene) > 30, "no spikes");
    assert!(points_with(YELLOW, timeline) > 8, "no selected press");
}

#[test]
#[ignore = "needs Xvfb"]
fn the_first_screen_shows_the_scene_the_plots_and_the_timeline() {
    assert_shows_the_first_screen(&Screen::new().picture(""), 1);
}

#[test]
#[ignore = "needs weston"]
fn the_window_opens_under_wayland_at_both_scales() {
    for scale in [1, 2] {
        let scratch = Scratch::new();
        let mut weston = Command::new("weston");
        weston.args(["--backend=headless-backend.so", "--no-config", "--socket=wayland"]);
        weston.args(["--width=1440", "--height=900", &format!("--scale={scale}")]);
        weston.env("XDG_RUNTIME_DIR", scratch.path("")).stderr(Stdio::null());
        let _compositor = Running(weston.spawn().unwrap());
        wait_for(|| scratch.path("wayland").exists().then_some(()));

        let mut command = scratch.command("--size 1280x720 --screenshot shot.png");
        let mut window =
            Running(command.env("WAYLAND_DISPLAY", scratch.path("wayland")).spawn().unwrap());
        assert!(wait_for(|| window.0.try_wait().unwrap()).success());
        let picture = image::open(scratch.path("shot.png")).unwrap().into_rgb8();
        assert_shows_the_first_screen(&picture, scale);
    }
}

fn assert_shows_a_comparison(picture: &image::RgbImage) {
    let (delta, channels) = ([80, 160, 860, 230], [80, 280, 860, 660]);
    // The delta has the colour of whichever run is ahead.
    let curve: usize = [BLUE, ORANGE].map(|it| columns_with(picture, it, delta)).iter().sum();
    assert!(curve > 500, "no delta curve: {curve}");
    assert!(columns_with(picture, ORANGE, channels) > 400, "no channels of A");
    assert!(columns_with(picture, BLUE, channels) > 400, "no channels of B");
}

#[test]
#[ignore = "needs Xvfb"]
fn two_recordings_open_compared() {
    let screen = Screen::new();
    screen.scratch.json("run racer --steps 1700 --out a.tick");
    screen.scratch.json("run racer --steps 1700 --seed 1 --out b.tick");
    assert_shows_a_comparison(&screen.picture("a.tick b.tick"));
}

#[test]
#[ignore = "needs Xvfb and the folder named by TICKSCOPE_REAL_DATA"]
fn real_laps_open_compared() {
    let screen = Screen::new();
    for name in ["aim_imola_a.csv", "aim_imola_b.csv"] {
        std::fs::copy(real_data().join("laps").join(name), screen.scratch.path(name)).unwrap();
    }
    assert_shows_a_comparison(&screen.picture("aim_imola_a.csv aim_imola_b.csv"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_step_jump_rewind_and_save() {
    let screen = Screen::new();
    screen.scratch.json("run platformer --steps 0 --out run.tick");
    let before = screen.scratch.read("run.tick");
    let mut window = screen.start("run.tick");
    wait_for(|| {
        screen.xdotool("search --onlyvisible --name ^Tickscope$ windowfocus --sync").then_some(())
    });

    // Pilot off, three steps, a tap and the step that takes it, three more, back two, rewind, save.
    let keys = "i period period period space period period period period comma comma r ctrl+s";
    assert!(screen.xdotool(&format!("key --delay 150 {keys}")));
    wait_for(|| (screen.scratch.read("run.tick") != before).then_some(()));
    assert!(screen.xdotool("key ctrl+q"));
    assert!(wait_for(|| window.0.try_wait().unwrap()).success());

    assert_eq!(screen.scratch.json("show run.tick")["steps"], 5);
    assert_eq!(screen.scratch.json("show run.tick --step 4")["events"][0], "Jumped");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_that_is_killed_in_live_play_leaves_its_run_to_the_next() {
    let screen = Screen::new();
    let focused = |arguments: &str| {
        let window = screen.start(arguments);
        let focus = format!(
            "search --all --onlyvisible --pid {} --name ^Tickscope$ windowfocus --sync",
            window.0.id()
        );
        wait_for(|| screen.xdotool(&focus).then_some(()));
        window
    };
    let recovery_dir = screen.scratch.path("data/tickscope/recovery");
    let autosaved_steps = || {
        let run = recovery_dir.read_dir().ok()?.next()?.ok()?.path().join("run.tick");
        let shown = screen.scratch.command("show --json").arg(run).output().unwrap().stdout;
        serde_json::from_slice::<serde_json::Value>(&shown).ok()?["steps"].as_u64()
    };
    let window = focused("racer");
    assert!(screen.xdotool("key p"));
    wait_for(|| autosaved_steps().filter(|&steps| steps > 30));
    drop(window);
    let steps = autosaved_steps().unwrap();

    // A screenshot does not offer the unsaved run, and does not delete it.
    let picture = screen.picture("");
    assert!(columns_with(&picture, BLUE, PLOTS) > 200, "the plots are dimmed");

    let _window = focused("");
    wait_for(|| {
        // Restore, and save under the name that is suggested.
        screen.xdotool("key --delay 400 Tab Return ctrl+s sleep 1 key Return");
        screen.scratch.path("racer.tick").exists().then_some(())
    });
    assert_eq!(screen.scratch.json("show racer.tick")["steps"], steps);
    assert_eq!(screen.scratch.json("verify racer.tick")["ok"], true);
    wait_for(|| recovery_dir.read_dir().unwrap().next().is_none().then_some(()));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_plays_on_when_its_recovery_file_reaches_the_size_limit() {
    let screen = Screen::new();
    let script = r#"ulimit -c 0; ulimit -f 4; exec "$0" racer"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_tickscope")]).stderr(Stdio::piped());
    shell.env("DISPLAY", &screen.display).env_remove("WAYLAND_DISPLAY");
    shell.env("XDG_DATA_HOME", screen.scratch.path("data")).env("RUST_LOG", "tickscope=warn");
    let mut window = Running(shell.spawn().unwrap());
    wait_for(|| {
        screen.xdotool("search --onlyvisible --name ^Tickscope$ windowfocus --sync").then_some(())
    });
    assert!(screen.xdotool("key p"));

    let mut lines = BufReader::new(window.0.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("cannot write a recovery file")));
    assert!(window.0.try_wait().unwrap().is_none());
}

/// Links a game in another language, pauses it, steps it once, and kills the window.
#[test]
#[ignore = "needs Xvfb, xdotool and Python"]
fn the_python_example_links() {
    let screen = Screen::new();
    let listening = |port: &str| {
        let mut command = screen.scratch.command(&format!("--listen {port} --size 1000x600"));
        let mut window = Running(
            command.env("DISPLAY", &screen.display).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let line = BufReader::new(window.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (window, line.strip_prefix("TICKSCOPE_LINK=").unwrap().to_owned())
    };
    let autosaved_steps = || {
        let folders = screen.scratch.path("data/tickscope/recovery").read_dir().ok()?;
        let steps = folders.filter_map(|folder| {
            let run = folder.ok()?.path().join("run.tick");
            let shown = screen.scratch.command("show --json").arg(run).output().unwrap().stdout;
            serde_json::from_slice::<serde_json::Value>(&shown).ok()?["steps"].as_u64()
        });
        steps.max()
    };
    let (window, address) = listening("0");
    let focus = "search --onlyvisible --name ^Tickscope$ windowfocus --sync";
    wait_for(|| screen.xdotool(focus).then_some(()));
    let mut game = Command::new("python3");
    game.args(["examples/snake.py", "--link"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let _game = Running(game.env("TICKSCOPE_LINK", &address).spawn().unwrap());
    wait_for(|| autosaved_steps().filter(|&steps| steps > 5));

    assert!(screen.xdotool(&format!("{focus} key p")));
    let paused_at = wait_for(|| {
        let before = autosaved_steps();
        std::thread::sleep(Duration::from_secs(3));
        autosaved_steps().filter(|&now| Some(now) == before)
    });
    assert!(screen.xdotool("key period"));
    assert_eq!(wait_for(|| autosaved_steps().filter(|&steps| steps != paused_at)), paused_at + 1);

    drop(window);
    assert_eq!(autosaved_steps(), Some(paused_at + 1));
    let (_window, next_address) = listening(address.split([':', '/']).nth(4).unwrap());
    assert_eq!(next_address, address);
    wait_for(|| autosaved_steps().filter(|&steps| steps > paused_at + 5));
}

#[test]
#[ignore = "needs Xvfb, xdotool and the Python named by TICKSCOPE_TEST_PYTHON"]
fn a_pygame_game_takes_real_keys_and_replays_them_when_its_source_is_saved() {
    let screen = Screen::new();
    let source = include_str!("../../sample_sims/ledge/ledge.py").replace("pygame.SCALED", "0");
    std::fs::create_dir(screen.scratch.path("game")).unwrap();
    screen.scratch.write("game/ledge.py", &source);
    let python = std::env::var("TICKSCOPE_TEST_PYTHON").unwrap_or("python3".into());
    let mut command = screen.scratch.command("game/ledge.py --size 1000x600 --runtime");
    command.arg(&python).env("DISPLAY", &screen.display).env("SDL_AUDIODRIVER", "dummy");
    // In some locales, xdotool cannot read the title that SDL gives a window.
    command.env("SDL_VIDEO_X11_WMCLASS", "Ledge");
    let _window = Running(command.env("HOME", screen.scratch.path("")).spawn().unwrap());
    let holds_somewhere = |condition: &str| {
        let mut folders = screen.scratch.path("data/tickscope/recovery").read_dir().ok()?;
        let run = folders.next()?.ok()?.path().join("run.tick");
        let found =
            screen.scratch.command("find --json").arg(&run).arg(condition).output().unwrap();
        String::from_utf8_lossy(&found.stdout).contains(r#""from""#).then_some(run)
    };

    let focus = "search --onlyvisible --class ^Ledge$ windowfocus --sync";
    wait_for(|| {
        screen
            .xdotool(&format!("{focus} key space"))
            .then(|| holds_somewhere("player.fall_speed < -4"))?
    });
    assert!(holds_somewhere("player.fall_speed < -6").is_none());
    screen.scratch.write("game/ledge.py", source.replace("JUMP_SPEED = 5.0", "JUMP_SPEED = 7.0"));
    wait_for(|| holds_somewhere("player.fall_speed < -6"));

    // Play goes on, in a new window.
    wait_for(|| {
        screen.xdotool(&format!("{focus} keydown Left sleep 0.5 keyup Left"));
        holds_somewhere("player.rect.x < 20")
    });
}
