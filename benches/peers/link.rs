//! The time from a linked game's step to its picture, and what a link costs the game's thread.
//!
//! It counts the real socket, the wait for the next frame of a 60 Hz display, and laying out and
//! tessellating the whole window. Only the graphics card's share is left out.

use std::{
    hint::black_box,
    path::Path,
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use tickscope::{Capture, internals, link::Link, sim::Game};

use crate::{
    Outcome,
    bodies::{Bodies, SIZES, is_pushed},
    racer::Racer,
    report::{self, percentile, scaled},
};

const STEPS: u64 = 1_200;
const GOAL: Duration = Duration::from_millis(50);
const WINDOW_FRAME: Duration = Duration::from_nanos(16_666_667);
/// A little longer, so that steps fall on every moment of the window's frame.
const GAME_FRAME: Duration = Duration::from_micros(16_900);

pub fn run() -> Outcome {
    SIZES.into_iter().try_for_each(latency)?;
    with_no_window()
}

fn capture_in(folder: &Path) -> Capture {
    Capture::linked("bodies", 60, Link::to(&folder.to_string_lossy()))
}

fn frame(capture: &mut Capture, game: &Bodies) {
    black_box(capture.requests().count());
    capture.frame(GAME_FRAME);
    capture.step(game);
    capture.alpha(0.5);
}

/// Sends the time of each step once it is linked, and returns what each frame cost its thread.
fn play(folder: &Path, bodies: usize, steps: &Sender<(u64, Instant)>) -> Vec<Duration> {
    let (mut capture, mut game) = (capture_in(folder), Bodies::start(&bodies, 0));
    let (mut costs, mut due) = (Vec::new(), Instant::now());
    for step in 0.. {
        game.advance(is_pushed(step));
        let (is_linked, start) = (capture.is_linked(), Instant::now());
        let cost = report::cpu_time(|| frame(&mut capture, &game));
        if is_linked {
            costs.push(cost);
            if steps.send((step, start)).is_err() || costs.len() as u64 == scaled(STEPS) {
                break;
            }
        }
        due += GAME_FRAME;
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    costs
}

fn latency(bodies: usize) -> Outcome {
    let folder = tempfile::tempdir()?;
    let mut window = Harness::builder().with_size([1920.0, 1080.0]).build_eframe(|creation| {
        internals::listening_window::<Racer>(&creation.egui_ctx, folder.path())
            .expect("the window opens")
    });
    let ((sender, steps), path) = (mpsc::channel(), folder.path().to_owned());
    let game = thread::spawn(move || play(&path, bodies, &sender));

    let (mut times, mut waiting, start) = (Vec::new(), Vec::new(), Instant::now());
    // The steps before the first picture wait for the window to open the run, and count apart.
    let (mut opening, mut shown_steps) = (None, 0);
    while shown_steps < scaled(STEPS) {
        if start.elapsed() > 10 * STEPS as u32 * GAME_FRAME {
            return Err("the steps did not arrive".into());
        }
        window.step();
        window.ctx.tessellate(window.output().shapes.clone(), 1.0);
        let shown_at = Instant::now();
        let is_linked = window.query_by_label("(not saved)").is_some();
        let shown = window.get_by_label("Scrubber").accesskit_node().numeric_value();
        waiting.extend(steps.try_iter());
        let is_shown = |(step, _): &mut (u64, Instant)| is_linked && Some(*step as f64) <= shown;
        for (_, made_at) in waiting.extract_if(.., is_shown) {
            let (opened_at, _) = *opening.get_or_insert((shown_at, shown_at - made_at));
            times.extend((made_at > opened_at).then(|| shown_at - made_at));
            shown_steps += 1;
        }
        let into_frame = start.elapsed().as_nanos() % WINDOW_FRAME.as_nanos();
        thread::sleep(WINDOW_FRAME - Duration::from_nanos(into_frame as u64));
    }

    let work = format!("From a linked step of {bodies} bodies to its picture, 99%");
    report::alone(&work, percentile(&mut times, 99), GOAL);
    let cost = percentile(&mut game.join().map_err(|_| "the game panicked")?, 50);
    let (_, first) = opening.ok_or("no step was shown")?;
    let (median, worst) = (percentile(&mut times, 50), percentile(&mut times, 100));
    report::note(&format!(
        "median {median:.2?}, worst {worst:.2?}, the first step {first:.2?}; a frame costs the \
         game's thread {cost:.2?}"
    ));
    Ok(())
}

fn with_no_window() -> Outcome {
    const FRAMES: u32 = 1_000_000;
    let folder = tempfile::tempdir()?;
    let (mut capture, game) = (capture_in(folder.path()), Bodies::start(&SIZES[1], 0));
    while !capture.is_idle() {
        frame(&mut capture, &game);
    }
    let time = report::cpu_time(|| (0..FRAMES).for_each(|_| frame(&mut capture, &game)));
    report::alone(
        "A linked game's frame with no window, of any size",
        time / FRAMES,
        Duration::from_micros(1),
    );
    Ok(())
}
