//! Each side in a process of its own, which is killed or stopped.

use std::{
    fs,
    process::{Child, Stdio},
};

use tickscope_fixtures::child;
use tickscope_record::Capture;

use super::*;

/// It is killed when it is dropped.
struct Process(Child);

impl Process {
    /// Runs this test again, where `child::folder` is `folder`.
    fn start(folder: &Path) -> Self {
        let mut command = child::command(&child::this_test(), folder);
        Self(command.stdout(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// It ends by itself if its test was killed.
fn play_in_child(link: Link) {
    let mut game = Walker::linked(link);
    wait_until(|| {
        game.frame();
        false
    });
}

#[test]
fn a_killed_game_leaves_its_steps_and_joins_the_run_when_it_starts_again() {
    if let Some(folder) = child::folder() {
        return play_in_child(link_to(&folder));
    }
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let game = Process::start(folder.path());
    debugger.until(|it| it.games() == 1);
    let linked_at = debugger.steps();
    debugger.until(|it| it.steps() > linked_at + 20);
    drop(game);
    debugger.until(|it| it.games() == 0);
    let end = debugger.steps();
    assert!(debugger.status().starts_with("The game has gone"), "{}", debugger.status());
    assert!(debugger.session.is_unsaved && !debugger.session.transport.is_moving());
    assert_eq!((debugger.number(end, "x"), debugger.banner(Topic::Link)), (Some(end as i64), None));

    let _game = Process::start(folder.path());
    debugger.until(|it| it.games() == 1);
    assert_eq!(debugger.branch_names(), ["Original", "Linked again"]);
    assert_eq!(debugger.session.chosen_ghost.as_ref().unwrap().branch.lanes.last_number(), end);
    assert!(debugger.session.transport.is_live());
}

#[test]
fn a_killed_window_lets_a_paused_game_go_and_the_next_one_gets_it() {
    if let Some(folder) = child::folder() {
        let mut debugger = Debugger::in_folder(&folder);
        debugger.until(|it| it.games() == 1);
        debugger.send(TransportCommand::TogglePlay);
        return debugger.until(|_| false);
    }
    let folder = tempfile::tempdir().unwrap();
    let mut game = Walker::linked(link_to(folder.path()));
    let window = Process::start(folder.path());
    let play_until = |game: &mut Walker, is_paused: bool| {
        wait_until(|| {
            game.frame();
            game.is_paused == is_paused
        })
    };
    play_until(&mut game, true);
    // A second window waits for the socket, which the killed one leaves behind.
    let mut debugger = Debugger::in_folder(folder.path());
    let paused_at = game.state.step;
    drop(window);
    play_until(&mut game, false);
    assert_eq!(game.state.step, paused_at + 1);

    debugger.play_until(&mut game, |it, _| it.games() == 1);
    debugger.pause(&mut game);
    assert!(debugger.session.lanes().number_of(0) > paused_at);
    assert_eq!(debugger.number(game.state.step, "x"), Some(game.state.x));
}

#[test]
fn a_window_that_stalls_gets_a_gap_and_holds_up_nothing() {
    const STEPS: u64 = 600;
    if let Some(folder) = child::folder() {
        let mut capture = Capture::linked("noise", 60, link_to(&folder));
        let wait_for = |capture: &mut Capture, file: &str, step: u64| {
            wait_until(|| {
                capture.step_at(step, &[step]);
                std::thread::sleep(Duration::from_millis(10));
                folder.join(file).exists()
            })
        };
        wait_for(&mut capture, "stalled", 1);
        // Each takes 32 KiB, however it is compressed.
        let noise = |step: u64| {
            Vec::from_iter((0..4096).map(|it| tickscope_format::hashing::hash_of(&(step, it))))
        };
        for step in 2..STEPS {
            capture.step_at(step, &noise(step));
            capture.save().unwrap();
        }
        // This rollback is left out too, but has undone steps that were sent.
        (5..STEPS).for_each(|step| capture.step_at(step, &[step]));
        capture.save().unwrap();
        fs::write(folder.join("played"), "").unwrap();
        return wait_for(&mut capture, "never", STEPS);
    }
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let _game = Process::start(folder.path());
    debugger.until(|it| it.games() == 1);
    fs::write(folder.path().join("stalled"), "").unwrap();
    wait_until(|| folder.path().join("played").exists());

    debugger.until(|it| it.steps() == STEPS);
    let branch = debugger.session.branch();
    let kept: Vec<u64> =
        (2..=STEPS).filter(|&step| branch.lanes.step_numbered(step).is_some()).collect();
    assert_eq!(kept, [2, 3, 4, STEPS]);
    let bytes: usize = branch.results.states.spans().iter().map(|span| span.block.size).sum();
    // Of 19 MiB. On Windows, what the system's socket holds comes on top of the game's own queue.
    let most = if cfg!(windows) { 12 << 20 } else { 8 << 20 };
    assert!(((4 << 20)..most).contains(&bytes), "{bytes} bytes were waiting");
    assert!(debugger.session.context.link.status().unwrap().left_out > STEPS);
}

#[test]
fn a_wrong_token_is_refused_and_the_right_one_outlasts_its_window() {
    if let Some(folder) = child::folder() {
        return play_in_child(Link::to(&fs::read_to_string(folder.join("address")).unwrap()));
    }
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::on_tcp(folder.path());
    let address = debugger.lobby.listener.tcp_address.clone().unwrap();
    let (place, token) = address.rsplit_once('/').unwrap();
    assert!(place.starts_with("tcp://127.0.0.1:") && token.len() == 32);

    fs::write(folder.path().join("address"), format!("{place}/{}", "0".repeat(32))).unwrap();
    let mut command = child::command(&child::this_test(), folder.path());
    let errors = fs::File::create(folder.path().join("errors")).unwrap();
    let stranger = Process(command.stdout(Stdio::null()).stderr(errors).spawn().unwrap());
    debugger
        .until(|it| it.status() == "A connection from 127.0.0.1 was refused: its token is wrong.");
    let told = "tickscope: not linked: the window refused this game: its token is wrong\n";
    wait_until(|| fs::read_to_string(folder.path().join("errors")).unwrap() == told);
    assert_eq!((debugger.games(), debugger.lobby.offer()), (0, None));
    drop(stranger);

    fs::write(folder.path().join("address"), &address).unwrap();
    let _game = Process::start(folder.path());
    debugger.until(|it| it.games() == 1 && it.steps() > 5);
    let next = Debugger::on_tcp(folder.path()).lobby.listener.tcp_address.clone().unwrap();
    assert!(next.ends_with(token));
}

#[test]
#[ignore = "needs Python"]
fn the_python_client_keeps_its_first_steps_after_a_wait_and_its_last_at_the_end() {
    const GAME: &str = "
import sys, time, snake
link = snake.Link(sys.argv[1], snake.HEADER)
time.sleep(4)
for step in range(5000):
    link.write({'step': step, 'state': {'x': step}})
link.finish()";
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::on_tcp(folder.path());
    let address = debugger.lobby.listener.tcp_address.clone().unwrap();
    let mut python = std::process::Command::new("python3");
    python.args(["-B", "-c", GAME, &address]);
    let _game = Process(
        python.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).spawn().unwrap(),
    );
    debugger.until(|it| it.status().starts_with("The game has gone"));
    assert_eq!([0, 4999].map(|step| debugger.number(step, "x")), [Some(0), Some(4999)]);
}
