//! One question about a large log, beside DuckDB.
//!
//! It needs `pip install duckdb` in the virtual environment that `.ci/run` makes.

use std::{
    fs::File,
    hint::black_box,
    io::{BufRead, BufReader, BufWriter, Write},
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use serde_json::Value;
use tickscope::internals;

use crate::{
    MINUTE, Outcome,
    bodies::scattered,
    external::PYTHON,
    process::cpu_time_of,
    racer::Racer,
    report::{self, Goal, cpu_time, fastest, scaled},
    screen::Screen,
};

pub fn run() -> Outcome {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    write(&folder.join("long.jsonl"), scaled(1_000_000), flat_line)?;
    write(&folder.join("nested.jsonl"), scaled(500_000), |step| nested_line(step, step / 40 % 4))?;
    write(&folder.join("wide.jsonl"), scaled(MINUTE), |step| nested_line(step, 5000))?;
    // DuckDB is at its best when it is told the columns.
    let flat = ("hp", "tick", "hp", "hp: 'BIGINT'");
    let nested =
        ("player.hp", "step", "state.player.hp", "state: 'STRUCT(player STRUCT(hp BIGINT))'");
    for (what, file, (field, number, column, types)) in [
        ("a million flat lines", "long.jsonl", flat),
        ("500,000 nested lines", "nested.jsonl", nested),
        ("3,600 lines of 5,000 entities", "wide.jsonl", nested),
    ] {
        let condition = format!("{field} < 3");
        let [ours] = fastest(3, |_| Ok([cpu_time_of(folder, ["find", file, &condition])?]))?;
        let columns = format!("columns = {{{number}: 'BIGINT', {types}}}");
        let source = format!("read_json('{file}', format = 'newline_delimited', {columns})");
        match duckdb_time(folder, &format!("SELECT {number} FROM {source} WHERE {column} < 3")) {
            Some(peer) => {
                report::row(&format!("Find in {what} / DuckDB"), ours, peer, Goal::AtMost(0.5))
            }
            None => report::note(&format!("Find in {what}: {ours:.2?}; DuckDB is not installed")),
        }
    }
    let members = ["find", "wide.jsonl", "any(entities[*].hp < 3)"];
    let source = "read_json('wide.jsonl', format = 'newline_delimited', columns = {step: 'BIGINT', \
                  state: 'STRUCT(entities STRUCT(hp BIGINT)[])'})";
    let query =
        format!("SELECT step FROM {source} WHERE list_min([e.hp FOR e IN state.entities]) < 3");
    if let Some(peer) = duckdb_time(folder, &query) {
        let ours = cpu_time_of(folder, members)?;
        report::row("Find in each of those entities / DuckDB", ours, peer, Goal::None);
    }
    let wide = folder.join("wide.jsonl");
    let [show, scan] = fastest(3, |_| {
        let lines = BufReader::with_capacity(1 << 18, File::open(&wide)?).split(b'\n');
        let scan = cpu_time(|| black_box(lines.count()));
        Ok([cpu_time_of(folder, ["show", "wide.jsonl", "--step", "5"])?, scan])
    })?;
    report::row("Show one step of that log / reading its lines", show, scan, Goal::None);

    let (start, mut screen) = (Instant::now(), Screen::default());
    let mut window = internals::tour::<Racer>(&screen.ctx, vec![wide])?;
    screen.frame(|ui| window.draw(ui));
    report::alone("The window's first picture of it", start.elapsed(), Duration::from_secs(1));
    Ok(())
}

pub fn write(path: &Path, steps: u64, line: impl Fn(u64) -> String) -> Outcome {
    let mut file = BufWriter::new(File::create(path)?);
    (0..steps).try_for_each(|step| writeln!(file, "{}", line(step)))?;
    Ok(file.flush()?)
}

/// Both kinds of line are spaced as Python writes them.
fn flat_line(step: u64) -> String {
    let [x, y, vx] = [0, 1, 2].map(|part| f64::from(scattered(3 * step + part)) * 400.0 - 200.0);
    let (hp, mode, is_grounded) = (hp_at(step), mode_at(step), step % 7 > 1);
    format!(
        r#"{{"tick": {step}, "x": {x:.3}, "y": {y:.3}, "vx": {vx}, "hp": {hp}, "mode": {mode}, "grounded": {is_grounded}}}"#
    )
}

pub fn nested_line(step: u64, entities: u64) -> String {
    let entity = |id: u64| {
        let [x, y] = [0, 1].map(|axis| {
            (scattered(2 * id + axis) * 99_900.0) as u64 + step * (1 + (id + axis) % 7)
        });
        let (x, y) =
            (format_args!("{}.{}", x / 100, x % 100), format_args!("{}.{}", y / 100, y % 100));
        format!(r#"{{"id": {id}, "x": {x}, "y": {y}, "hp": 100}}"#)
    };
    let entities = Vec::from_iter((0..entities).map(entity)).join(", ");
    let (x, y, hp, mode) =
        (step as f64 / 7.0, (step as f64 / 90.0).sin(), hp_at(step), mode_at(step));
    let player = format!(r#"{{"position": {{"x": {x}, "y": {y}}}, "hp": {hp}, "mode": {mode}}}"#);
    let state = format!(r#"{{"player": {player}, "distance": {x}, "entities": [{entities}]}}"#);
    let input = format!(r#"{{"Right": {}, "Jump": {}}}"#, step % 90 > 30, step % 50 < 3);
    let events = if step % 50 == 1 { r#", "events": ["Jumped"], "log": ["jump"]"# } else { "" };
    format!(r#"{{"step": {step}, "state": {state}, "input": {input}{events}}}"#)
}

fn hp_at(step: u64) -> u64 {
    100 - step / 30 % 100
}

fn mode_at(step: u64) -> Value {
    ["idle", "run", "jump"][step as usize / 50 % 3].into()
}

fn duckdb_time(folder: &Path, query: &str) -> Option<Duration> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/duckdb_query.py");
    let mut python = Command::new(std::path::absolute(PYTHON).ok()?);
    let output = python.arg(script).arg(query).current_dir(folder).output().ok()?;
    Some(Duration::from_secs_f64(str::from_utf8(&output.stdout).ok()?.trim().parse().ok()?))
}
