//! What a capture costs the game, the disk and the reader.

use std::{collections::BTreeMap, fs, hint::black_box, path::Path, time::Duration};

use glam::{Quat, Vec2, Vec3};
use serde::Serialize;
use tickscope::{Capture, RecordError, internals::StoredRun};

use crate::{
    HOUR, Outcome,
    bodies::{aligning_filler, scattered},
    report::{self, Goal, cpu_time, fastest, medians, met, percentile, scaled, time},
    saves::peak_mib,
};

/// The bodies, one in how many moves, and the bytes a step that rerun-sdk 0.47 was measured to
/// write for as many bodies of five numbers. Rerun is not run here.
const CASES: [(usize, usize, f64); 3] = [(2000, 10, 5317.0), (2000, 1, 32_887.0), (8, 1, 168.0)];
const SEEKS: u64 = 300;
/// A game that plays in real time has its file flushed about this often.
const STEPS_PER_FLUSH: u64 = 48;

#[derive(Serialize)]
struct Body {
    x: f32,
    y: f32,
    vx: f32,
    vy: f32,
    angle: f32,
}

/// The same numbers as a game would hold them.
#[derive(Serialize)]
struct NestedBody {
    position: Vector,
    velocity: Vector,
    angle: f32,
}

#[derive(Serialize)]
struct Vector {
    x: f32,
    y: f32,
}

/// Its shape differs from one to the next.
#[derive(Serialize)]
struct Unit {
    name: String,
    position: Vec3,
    velocity: Vec3,
    rotation: Quat,
    order: Order,
    target: Option<u32>,
    path: Vec<Vec2>,
}

#[derive(Serialize)]
enum Order {
    Idle,
    Walk { to: Vec2 },
    Attack(u32),
}

impl Unit {
    fn new(id: u32) -> Self {
        let [x, order, target, path] = [0, 1, 2, 3].map(|part| scattered(4 * u64::from(id) + part));
        Self {
            name: format!("unit {id}"),
            position: Vec3::splat(x),
            velocity: Vec3::X,
            rotation: Quat::IDENTITY,
            order: match (3.0 * order) as u32 {
                0 => Order::Idle,
                1 => Order::Walk { to: Vec2::X },
                _ => Order::Attack(id),
            },
            target: (target < 0.3).then_some(id),
            path: vec![Vec2::Y; (5.0 * path) as usize],
        }
    }
}

#[derive(Serialize)]
struct World<B = Body> {
    filler: u32,
    bodies: Vec<B>,
}

impl World {
    fn new(count: usize) -> Self {
        let body = |index: u64| {
            let [x, y, vx, vy, angle] = [0, 1, 2, 3, 4].map(|part| scattered(5 * index + part));
            Body { x: 100.0 * x, y: 100.0 * y, vx: 10.0 * vx - 5.0, vy: 10.0 * vy, angle }
        };
        Self { filler: aligning_filler(count), bodies: (0..count as u64).map(body).collect() }
    }

    fn nested(&self) -> World<NestedBody> {
        let nest = |&Body { x, y, vx, vy, angle }: &Body| NestedBody {
            position: Vector { x, y },
            velocity: Vector { x: vx, y: vy },
            angle,
        };
        World { filler: self.filler, bodies: self.bodies.iter().map(nest).collect() }
    }

    /// They fall, spin and bounce in a box.
    fn step(&mut self, one_in: usize) {
        for Body { x, y, vx, vy, angle } in self.bodies.iter_mut().step_by(one_in) {
            *vy -= 9.8 / 60.0;
            (*x, *y, *angle) = (*x + *vx / 60.0, *y + *vy / 60.0, *angle + *vx / 60.0);
            *vx = if (0.0..100.0).contains(x) { *vx } else { vx.copysign(-*x) };
            *vy = if *y < 0.0 { vy.abs() } else { *vy };
        }
    }
}

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [flushed, whole] = ["flushed.tick", "whole.tick"].map(|name| folder.path().join(name));
    for (count, one_in, rerun_bytes) in CASES {
        let steps = STEPS_PER_FLUSH * scaled(if count < 100 { 800 } else { 32 });
        let [plain, times @ ..] = fastest(3, |_| {
            let plain = play(count, one_in, steps, &mut (), |(), _| {}, |()| Ok(()))?;
            let serialize = |(): &mut (), it: &World| drop(black_box(postcard::to_stdvec(it)));
            let postcard = play(count, one_in, steps, &mut (), serialize, |()| Ok(()))?;
            let mut capture = Capture::create(&flushed, "bodies", 60);
            let ours = play(count, one_in, steps, &mut capture, Capture::step, Capture::save)?;
            capture.finish()?;
            let mut capture = Capture::create(&whole, "bodies", 60);
            let behind = play(count, one_in, steps, &mut capture, Capture::step, |_| Ok(()))?;
            capture.finish()?;
            Ok([plain, ours, behind, postcard])
        })?;
        let [ours, behind, postcard] = times.map(|time| time.saturating_sub(plain));
        let work = format!("Capture {count} bodies, {} moving / postcard", count / one_in);
        report::row(&work, ours, postcard, Goal::AtMost(2.0));
        report::row("    when the game outruns the writer", behind, postcard, Goal::None);
        report_size("flushed as in real time", &flushed, steps, rerun_bytes)?;
        report_size("in whole blocks", &whole, steps, rerun_bytes)?;
        read(&whole, steps)?;
    }
    capture_still("2000 bodies of two vectors each", &World::new(2000).nested(), &flushed)?;
    let units = Vec::from_iter((0..1000).map(Unit::new));
    capture_still("1000 units with texts, enums and lists", &units, &flushed)
}

fn capture_still<T: Serialize>(what: &str, state: &T, path: &Path) -> Outcome {
    let mut capture = Capture::create(path, "bodies", 60);
    let per_step = |add_step: &mut dyn FnMut(&T)| {
        cpu_time(|| (0..STEPS_PER_FLUSH).for_each(|_| add_step(black_box(state))))
            / STEPS_PER_FLUSH as u32
    };
    let [ours, postcard] = medians(30, |_| {
        capture.save()?;
        let postcard = per_step(&mut |state| drop(black_box(postcard::to_stdvec(state))));
        Ok([per_step(&mut |state| capture.step(state)), postcard])
    })?;
    report::row(&format!("Capture {what} / postcard"), ours, postcard, Goal::AtMost(1.5));
    Ok(())
}

/// The game runs as fast as it can, so the writer is always behind. Bodies come and go.
pub fn memory() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (path, quarter) = (folder.path().join("run.tick"), scaled(HOUR / 4));
    for kept in [None, Some(Duration::from_secs(30))] {
        // Resets the peak, which earlier work has raised.
        fs::write("/proc/self/clear_refs", "5")?;
        let (before, mut world) = (peak_mib()?, World::new(100));
        let (name, mut capture) = match kept {
            None => ("A capture", Capture::create(&path, "bodies", 60)),
            Some(kept) => {
                ("A flight recorder", Capture::flight_recorder(&path, "bodies", 60, kept))
            }
        };
        let mut peaks = Vec::new();
        for step in 1..=4 * quarter {
            world.step(1);
            capture.frame(Duration::from_millis(16));
            capture.input(&(step % 60 < 20));
            capture.event(&step);
            capture.log(step);
            capture.step(&(step / 60..).zip(world.nested().bodies).collect::<BTreeMap<_, _>>());
            if step % quarter == 0 {
                peaks.push(peak_mib()? - before);
            }
        }
        capture.finish()?;
        report::note(&format!("{name} of 100 bodies, peak MiB after each quarter hour: {peaks:?}"));
    }
    Ok(())
}

/// Returns this thread's CPU time for a step, from the median stretch between two flushes.
fn play<T>(
    count: usize,
    one_in: usize,
    steps: u64,
    output: &mut T,
    add_step: impl Fn(&mut T, &World),
    flush: impl Fn(&mut T) -> Result<(), RecordError>,
) -> Outcome<Duration> {
    let (mut world, mut times) = (World::new(count), Vec::new());
    for _ in 0..steps / STEPS_PER_FLUSH {
        times.push(cpu_time(|| {
            for _ in 0..STEPS_PER_FLUSH {
                world.step(one_in);
                add_step(output, black_box(&world));
            }
        }));
        flush(output)?;
    }
    Ok(percentile(&mut times, 50) / STEPS_PER_FLUSH as u32)
}

fn report_size(how: &str, path: &Path, steps: u64, rerun_bytes: f64) -> Outcome {
    let bytes = path.metadata()?.len() as f64 / steps as f64;
    let ratio = bytes / rerun_bytes;
    let goal = met(ratio <= 0.4);
    report::note(&format!("{bytes:.0} bytes a step {how}: {ratio:.2}× Rerun's, goal 0.4× {goal}"));
    Ok(())
}

fn read(path: &Path, steps: u64) -> Outcome {
    let mut run = StoredRun::open(path)?;
    let seek = |number| time(|| run.seek((scattered(number) * (steps - 1) as f32) as u64));
    let mut seeks = (0..scaled(SEEKS)).map(seek).collect::<Outcome<Vec<_>>>()?;
    let slow_seek = percentile(&mut seeks, 99);
    report::alone(
        "    seek to a step's tree, 99th percentile",
        slow_seek,
        Duration::from_millis(16),
    );
    let field = time(|| run.plot("bodies[0].y"))?;
    let trees = time(|| (0..steps).try_for_each(|step| run.seek(step)))?;
    report::row("    plot one field / build every tree", field, trees, Goal::None);
    Ok(())
}
