//! Every command and every panel on every kind of run, at a usual size and at ten times that.

use std::{collections::HashMap, fs, path::PathBuf, process::Command, thread, time::Duration};

use cpu_time::ProcessTime;
use egui::Key;
use serde_json::Value;
use tempfile::TempDir;
use tickscope::internals::{self, Panel, Tour};

use crate::{
    MINUTE, Outcome,
    commands::script_of,
    explaining::platformer::Platformer,
    external::{ALIENS, is_installed, unseen_python},
    import, logs,
    process::{TICKSCOPE, cpu_time_of},
    report::{cpu_time, medians, scaled},
    screen::Screen,
};

const SIZES: [u64; 2] = [1, 10];
const COLUMN_WIDTH: usize = 11;

/// A folder with two runs of one kind and size, and what to ask about them.
struct Subject {
    folder: TempDir,
    files: [&'static str; 2],
    /// How many of them the window can open at once.
    opened: &'static [usize],
    /// The name of each row and its arguments, in the order in which they must run.
    commands: Vec<(&'static str, String)>,
    /// They follow each command.
    game_arguments: Vec<PathBuf>,
    /// `PRESS` in a command stands for a late press of this.
    action: &'static str,
}

type MakeSubject = fn(u64) -> Outcome<Option<Subject>>;
type Cells = Vec<(String, String)>;

pub fn run() -> Outcome {
    let kinds: [(&str, MakeSubject); 4] =
        [("Hosted", hosted), ("External", external), ("Log", log), ("Laps", laps)];
    let (mut headings, mut commands, mut panels) = (Vec::new(), Vec::new(), Vec::new());
    for (kind, make) in kinds {
        for size in SIZES {
            let Some(subject) = make(size)? else { continue };
            headings.push(if size == 1 { kind.into() } else { format!("×{size}") });
            commands.push(subject.time_commands()?);
            panels.push(subject.time_panels()?);
        }
    }
    println!(
        "CPU time in ms. For a panel: until all of it is drawn / a frame in which the cursor moves"
    );
    print_row("", headings.iter().map(String::as_str));
    [commands, panels].iter().for_each(|columns| print_rows(columns));
    Ok(())
}

fn print_rows(columns: &[Cells]) {
    let mut names = Vec::new();
    for (name, _) in columns.iter().flatten() {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let columns = Vec::from_iter(columns.iter().map(|it| HashMap::<_, _>::from_iter(it.clone())));
    for name in names {
        print_row(name, columns.iter().map(|column| column.get(name).map_or("", String::as_str)));
    }
}

fn print_row<'a>(name: &str, cells: impl Iterator<Item = &'a str>) {
    println!("{name:<14}{}", String::from_iter(cells.map(|it| format!("{it:>COLUMN_WIDTH$}"))));
}

/// What can be asked of any run. `field` is a number in its state.
fn reading_commands(
    file: &str,
    other: &str,
    field: &str,
    step: u64,
) -> Vec<(&'static str, String)> {
    vec![
        ("show", format!("show {file} --step {step}")),
        ("show --eval", format!("show {file} --eval {field}")),
        ("show --picture", format!("show {file} --picture a.png")),
        ("find", format!("find {file} {field}<prev({field})")),
        ("blame", format!("blame {file} {field}")),
        ("export", format!("export {file} --column {field} --out a.csv")),
        ("diff", format!("diff {file} {other}")),
        ("pack", format!("pack {file} --out packed.tick")),
    ]
}

/// `game` names it to `run`, and `a.ron` and `b.ron` are scenarios of it.
fn playing_commands(
    game: &str,
    field: &str,
    steps: u64,
    until: &str,
) -> Vec<(&'static str, String)> {
    let mut commands = vec![
        ("", format!("run {game} --scenario b.ron --out b.tick")),
        ("run", format!("run {game} --scenario a.ron --out a.tick")),
        ("test", "test a.ron".into()),
        ("verify", "verify a.tick".into()),
        ("replay", "replay a.tick".into()),
        ("pace", "pace a.tick --frames 30 144".into()),
        ("why", "why a.tick --press PRESS".into()),
        ("shrink", format!("shrink a.tick --until {until} --out small.ron")),
        ("hunt", format!("hunt {game} --until {field}>1e9 --budget {steps} --out found.ron")),
    ];
    commands.extend(reading_commands("a.tick", "b.tick", field, steps / 4 * 3));
    commands
}

/// Three minutes of the platformer.
fn hosted(size: u64) -> Outcome<Option<Subject>> {
    let (folder, steps) = (tempfile::tempdir()?, scaled(3 * MINUTE * size));
    for (file, wait) in [("a.ron", 0), ("b.ron", 9)] {
        let script = format!("Until({wait}), PilotUntil({steps}), Expect(\"step == {steps}\")");
        fs::write(folder.path().join(file), format!(r#"(sim: "platformer", script: [{script}])"#))?;
    }
    let mut commands = playing_commands("platformer", "player.position.x", steps, "distance>10");
    commands.push(("compare", "compare a.tick b.tick".into()));
    let (files, game_arguments) = (["a.tick", "b.tick"], Vec::new());
    Ok(Some(Subject { folder, files, opened: &[1, 2], commands, game_arguments, action: "Jump" }))
}

/// Ten seconds of pygame's Aliens.
fn external(size: u64) -> Outcome<Option<Subject>> {
    if !is_installed(&ALIENS) {
        return Ok(None);
    }
    let (folder, steps) = (tempfile::tempdir()?, scaled(10 * size) * ALIENS.steps_per_second);
    let (config, script) = (ALIENS.config(), script_of(&ALIENS, steps.max(200)));
    for (file, seed) in [("a.ron", 0), ("b.ron", 1)] {
        let script = format!("{script}, Expect(\"step > 0\")");
        let text = format!("(seed: {seed}, config: {config:?}, script: [{script}])");
        fs::write(folder.path().join(file), text)?;
    }
    let (game, python) =
        (std::path::absolute(ALIENS.path)?, unseen_python(&ALIENS, folder.path())?);
    let commands = playing_commands("GAME", ALIENS.player, steps, "player.rect.x<250");
    let (files, game_arguments) = (["a.tick", "b.tick"], vec![game, python]);
    Ok(Some(Subject { folder, files, opened: &[1], commands, game_arguments, action: "Left" }))
}

/// A minute of 20 entities.
fn log(size: u64) -> Outcome<Option<Subject>> {
    let (folder, files, steps) =
        (tempfile::tempdir()?, ["a.jsonl", "b.jsonl"], scaled(MINUTE * size));
    // The second has another entity near its end.
    for (file, last_alike) in files.into_iter().zip([steps, steps - 10]) {
        let line = |step| logs::nested_line(step, 20 + u64::from(step > last_alike));
        logs::write(&folder.path().join(file), steps, line)?;
    }
    let mut commands = reading_commands("a.jsonl", "b.jsonl", "player.position.y", steps / 4 * 3);
    commands.push(("compare", "compare a.jsonl b.jsonl".into()));
    Ok(Some(Subject {
        folder,
        files,
        opened: &[1, 2],
        commands,
        game_arguments: Vec::new(),
        action: "Jump",
    }))
}

/// A lap of 100 seconds at 100 Hz.
fn laps(size: u64) -> Outcome<Option<Subject>> {
    let (folder, files) = (tempfile::tempdir()?, ["a.csv", "b.csv"]);
    for (driver, file) in files.iter().enumerate() {
        fs::write(folder.path().join(file), import::lap(driver, scaled(10_000 * size) as usize)?)?;
    }
    let commands = vec![("compare", "compare a.csv b.csv".into())];
    Ok(Some(Subject {
        folder,
        files,
        opened: &[2],
        commands,
        game_arguments: Vec::new(),
        action: "",
    }))
}

impl Subject {
    /// A command with no name only prepares another.
    fn time_commands(&self) -> Outcome<Cells> {
        let mut cells = Vec::new();
        for (name, command) in &self.commands {
            let time = cpu_time_of(self.folder.path(), self.arguments(command)?)?;
            cells.extend(
                (!name.is_empty()).then(|| (name.to_string(), time.as_millis().to_string())),
            );
        }
        Ok(cells)
    }

    fn arguments(&self, command: &str) -> Outcome<Vec<PathBuf>> {
        let argument = |word: &str| match word {
            "PRESS" => self.late_press().map(PathBuf::from),
            "GAME" => Ok(self.game_arguments[0].clone()),
            _ => Ok(word.into()),
        };
        let mut arguments = command.split(' ').map(argument).collect::<Outcome<Vec<_>>>()?;
        if let [game, runtime] = &self.game_arguments[..] {
            if !command.contains("GAME") {
                arguments.extend(["--game".into(), game.clone()]);
            }
            arguments.extend(["--runtime".into(), runtime.clone()]);
        }
        Ok(arguments)
    }

    fn late_press(&self) -> Outcome<String> {
        let arguments = ["find", self.files[0], &format!("pressed({:?})", self.action), "--json"];
        let output = Command::new(TICKSCOPE).args(arguments).current_dir(&self.folder).output()?;
        let found: Value = serde_json::from_slice(&output.stdout)?;
        let matches = found["matches"].as_array().ok_or("`find` gave no matches")?;
        let late = matches.get(matches.len() * 3 / 4).ok_or("the run has no press")?;
        Ok(format!("{}@{}", self.action, late["from"]))
    }

    /// An external game's run opens without the game.
    fn time_panels(&self) -> Outcome<Cells> {
        let (mut cells, files) = (Vec::new(), self.files.map(|it| self.folder.path().join(it)));
        for &runs in self.opened {
            let name = if runs == 1 { "Open one run" } else { "Open two runs" };
            let (start, screen) = (ProcessTime::now(), Screen::default());
            let tour = internals::tour::<Platformer>(&screen.ctx, files[..runs].to_vec())?;
            let mut window = Window { screen, tour };
            window.settle();
            cells.push((name.into(), start.elapsed().as_millis().to_string()));
            for panel in Panel::all().filter(|panel| panel.compares() == (runs == 2)) {
                cells.push((panel.title(), window.time(panel)?));
            }
        }
        Ok(cells)
    }
}

struct Window {
    screen: Screen,
    tour: Tour,
}

impl Window {
    fn time(&mut self, panel: Panel) -> Outcome<String> {
        let start = ProcessTime::now();
        self.tour.show(panel);
        self.settle();
        let showing = start.elapsed().as_millis();
        let [frame] = medians(15, |round| {
            self.screen.tap([Key::Comma, Key::Period][round % 2]);
            Ok([cpu_time(|| self.frame())])
        })?;
        self.settle();
        Ok(format!("{showing}/{:.1}", frame.as_secs_f64() * 1e3))
    }

    fn frame(&mut self) {
        self.screen.frame(|ui| self.tour.draw(ui));
    }

    /// Draws seldom, so that the time is that of the work and not of the wait.
    fn settle(&mut self) {
        self.frame();
        self.frame();
        while self.tour.is_busy() {
            thread::sleep(Duration::from_millis(200));
            self.frame();
        }
    }
}
