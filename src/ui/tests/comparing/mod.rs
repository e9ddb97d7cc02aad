//! Comparing two runs in the window, and the files that these tests open.

mod exports;
mod lap_files;
mod recordings;

use std::{fmt::Write, fs, path::PathBuf, sync::Arc};

use egui::{Color32, ColorImage, Key, Modifiers, ViewportCommand, pos2};
use egui_kittest::kittest::Queryable;
use tempfile::{TempDir, tempdir};
use tickscope_fixtures::laps::cornering;
use tickscope_format::{entry::Control, game::ActionIndex, words::grouped};
use tickscope_laps::compare::{
    Align, Comparison, Options, RunLabel, compare,
    wording::{lap_time, signed},
};
use tickscope_run::{
    branch::Branch, cursor::Cursor, edit::Edit, job::Progress, recording, run::Run,
    telemetry::Telemetry,
};

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, EditCommand, TransportCommand, compare::CompareCommand},
    ui::{
        command::{FileCommand, ViewCommand},
        layout::{Pane, Workspace},
    },
};

pub fn write(folder: &TempDir, name: &str, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, text).unwrap();
    path
}

/// Laps of 1,000 m, each at one of `speeds`, with a throttle that opens from 0 to 100 over each.
pub fn lap_file(folder: &TempDir, name: &str, speeds: &[f64]) -> PathBuf {
    let mut text = "Lap,Time [s],Distance [m],Speed [m/s],Throttle [%]\n".to_owned();
    for (lap, speed) in (1..).zip(speeds) {
        for percent in (0..=100).map(f64::from) {
            let metres = 10.0 * percent;
            writeln!(text, "{lap},{},{metres},{speed},{percent}", metres / speed).unwrap();
        }
    }
    write(folder, name, &text)
}

/// B takes 25 s and A 20 s.
pub fn two_laps() -> (TempDir, Window) {
    let folder = tempdir().unwrap();
    let (a, b) = (lap_file(&folder, "a.csv", &[50.0]), lap_file(&folder, "b.csv", &[40.0]));
    (folder, Window::open(&[&a, &b]))
}

pub fn race(folder: &TempDir, seed: u64) -> (PathBuf, Branch) {
    race_of(folder, seed, 900)
}

pub fn race_of(folder: &TempDir, seed: u64, steps: u64) -> (PathBuf, Branch) {
    let (_, branch) = tickscope_fixtures::piloted(tickscope_fixtures::racer(), seed, steps, "60");
    let path = folder.path().join(format!("{seed}.tick"));
    recording::save(&Run::new(seed, branch.clone()), &path, &Progress::default()).unwrap();
    (path, branch)
}

/// B brakes 12 m earlier for the first of three corners, and its odometer reads 1% long.
fn laps_with_corners() -> (TempDir, Window) {
    let folder = tempdir().unwrap();
    let a = write(&folder, "a.csv", &cornering(300.0, 20.0, 440.0).csv());
    let b = cornering(288.0, 20.0, 440.0).with_odometer(|at| 1.01 * at);
    let b = write(&folder, "b.csv", &b.csv());
    (folder, Window::open(&[&a, &b]))
}

fn export(window: &mut Window, folder: &TempDir, item: &str) -> String {
    let path = folder.path().join("out.csv");
    window.click("Export");
    window.click_containing(item);
    window.enter("Path", &path.to_string_lossy());
    let text = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    text
}
