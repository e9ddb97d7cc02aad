//! Each kind of work beside its peer, in one process. `docs/performance.md` holds the figures.
//!
//! `cargo bench -- seek sync` runs only the parts with those names, and `quick` shortens them.

mod bodies;
mod capture;
mod clock;
mod commands;
mod explaining;
mod external;
mod find;
mod frames;
mod hunting;
mod import;
mod link;
mod logs;
mod long_runs;
mod memory;
mod plots;
mod process;
#[path = "../../sample_sims/racer/mod.rs"]
mod racer;
mod recording;
mod reload;
mod report;
mod saves;
mod screen;
mod seeking;
mod survey;
#[path = "../../sample_sims/swarm/mod.rs"]
mod swarm;
mod sync_test;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = (&'static str, fn() -> Outcome);

/// In steps.
const MINUTE: u64 = 3_600;
const HOUR: u64 = 60 * MINUTE;

const PARTS: [Part; 28] = [
    ("plots", plots::run),
    ("frames", frames::run),
    ("live", frames::live),
    ("seek", seeking::racer),
    ("seek-swarm", seeking::swarm),
    ("find", find::run),
    ("logs", logs::run),
    ("why", explaining::why),
    ("shrink", explaining::shrink),
    ("hunt", hunting::planted_bugs),
    ("hunt-hard", hunting::hard_games),
    ("record", recording::run),
    ("capture", capture::run),
    ("link", link::run),
    ("capture-memory", capture::memory),
    ("external", external::run),
    ("external-memory", external::memory),
    ("test", commands::test),
    ("mcp", commands::mcp),
    ("sync", sync_test::run),
    ("import", import::run),
    ("position", import::by_position),
    ("clock", clock::run),
    ("long", long_runs::run),
    ("reload", reload::run),
    ("saves", saves::run),
    ("memory", memory::run),
    ("survey", survey::run),
];

fn main() -> Outcome {
    if let Some(outcome) = memory::play_role() {
        return outcome;
    }
    let asked: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-') && arg != report::QUICK)
        .collect();
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("there is no part {unknown}; there are {}", names.join(", ")).into());
    }
    report::heading();
    let mut parts = PARTS.into_iter();
    parts.try_for_each(|(name, run)| {
        if asked.is_empty() || asked.iter().any(|it| it == name) { run() } else { Ok(()) }
    })
}
