//! Picks the game's rows out of a capture of the whole desktop.

use std::{cmp::Reverse, collections::BTreeMap};

use tickscope_format::words::counted;

use super::columns::Columns;

const COMPOSITOR: &str = "dwm";
const MAX_LISTED: usize = 12;

pub struct SwapChain {
    pub process: String,
    /// The processes in the whole table, the busiest first.
    pub processes: Vec<String>,
    pub description: String,
    pub rows: Vec<usize>,
}

/// `None` if the table does not say who drew each frame.
pub fn busiest(columns: &Columns<'_>, wanted: Option<&str>) -> Result<Option<SwapChain>, String> {
    let column = |names: &[&str]| columns.named(names).next();
    let Some(program) = column(&["application", "processname", "process"]) else { return Ok(None) };
    let keys = [Some(program), column(&["processid", "pid"]), column(&["swapchainaddress"])];

    let mut chains: BTreeMap<[u64; 3], Vec<usize>> = BTreeMap::new();
    for row in 0..columns.rows {
        let key = keys.map(|column| column.map_or(0, |column| column.cell_id(row)));
        chains.entry(key).or_default().push(row);
    }
    let mut chains: Vec<Vec<usize>> = chains.into_values().collect();
    chains.sort_by_key(|rows| (Reverse(rows.len()), rows[0]));

    let texts = |rows: &[usize]| {
        keys.map(|column| column.map(|column| column.text(rows[0])).unwrap_or_default())
    };
    let is_eligible = |rows: &Vec<usize>| {
        let [process, id, _] = texts(rows);
        match wanted {
            Some(wanted) => without_exe(&process) == without_exe(wanted) || id == wanted,
            None => without_exe(&process) != COMPOSITOR,
        }
    };
    let processes = first_few(chains.iter().map(|rows| program.text(rows[0]).into_owned()));
    let Some(chosen) = chains.iter().position(is_eligible) else {
        return Err(none_eligible(wanted, &processes));
    };

    let [process, _, address] = texts(&chains[chosen]);
    let process = process.into_owned();
    let mut description = process.clone();
    if chains.len() > 1 && !address.is_empty() {
        description += &format!(" at {address}, out of {}", counted(chains.len(), "swap chain"));
    }
    Ok(Some(SwapChain { process, processes, description, rows: chains.swap_remove(chosen) }))
}

fn none_eligible(wanted: Option<&str>, processes: &[String]) -> String {
    let Some(wanted) = wanted else {
        return "it holds only frames of the desktop compositor; \
                ask for the process dwm.exe to play those"
            .into();
    };
    format!("it has no process {wanted}, only {}", processes.join(", "))
}

fn first_few(processes: impl Iterator<Item = String>) -> Vec<String> {
    let mut names = Vec::new();
    for process in processes {
        if names.len() < MAX_LISTED && !names.contains(&process) {
            names.push(process);
        }
    }
    names
}

fn without_exe(process: &str) -> String {
    process.to_lowercase().trim_end_matches(".exe").to_owned()
}
