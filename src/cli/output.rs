//! Prints results and errors. Names come from files, so no text may control the terminal or pass for
//! a line of ours.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;
use tickscope_format::{
    files::error::FileError,
    words::{abridged, column_width, printable, single_line, steers_terminal},
};

use super::listener::Listener;

pub enum Failure {
    /// The command ran, and found something wrong.
    Check(String),
    /// As `Check`, with a line for each thing that is wrong.
    Checks(Vec<String>),
    /// Bad usage or input.
    Input(String),
}

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (code, lines) = match self {
            Self::Check(text) => (1, vec![text]),
            Self::Checks(lines) => (1, lines),
            Self::Input(text) => (2, vec![text]),
        };
        lines.iter().for_each(|line| to_stderr("error", line));
        ExitCode::from(code)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::input(error)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Output {
    pub is_json: bool,
}

impl Output {
    /// Prints `json`, or each of `lines` as exactly one line.
    pub fn print_lines(
        self,
        json: &impl Serialize,
        lines: impl FnOnce() -> Vec<String>,
    ) -> Result<(), Failure> {
        match self.is_json {
            true => print(&[escaped(&serde_json::to_string(json).map_err(Failure::input)?)]),
            false => print(&lines()),
        }
    }

    /// Prints a part of the text at once, for work that has results as it goes.
    pub fn print_early(self, lines: &[String]) -> Result<(), Failure> {
        if self.is_json { Ok(()) } else { print(lines) }
    }
}

/// Prints each of `lines` as exactly one line.
pub fn print(lines: &[String]) -> Result<(), Failure> {
    let text = String::from_iter(lines.iter().map(|line| single_line(line) + "\n"));
    if let Some(listener) = Listener::current() {
        let mut heard = listener.heard();
        heard.lines.extend(text.trim_start().lines().map(String::from));
        heard.has_answer = true;
        return Ok(());
    }
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// The lines of a text that may come from a game. The margin keeps a traceback readable, and none
/// of its lines can pass for one of ours.
pub fn with_margin(text: &str) -> Vec<String> {
    abridged(&printable(text)).replace('\n', "\n  | ").lines().map(String::from).collect()
}

/// Pads the cells of a table. The first `left_columns` are aligned left, and the others right.
pub fn aligned(rows: &[impl AsRef<[String]>], left_columns: usize, gap: &str) -> Vec<String> {
    let width = |column: usize| column_width(rows.iter().map(|row| &row.as_ref()[column]));
    let widths: Vec<usize> = (0..rows[0].as_ref().len()).map(width).collect();
    let line = |row: &[String]| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < left_columns { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join(gap).trim_end().to_owned()
    };
    rows.iter().map(|row| line(row.as_ref())).collect()
}

pub fn warn(text: impl Display) {
    to_stderr("warning", &text.to_string());
}

pub fn note(text: impl Display) {
    to_stderr("note", &text.to_string());
}

fn to_stderr(level: &str, text: &str) {
    let lines = with_margin(&format!("{level}: {text}"));
    match Listener::current() {
        Some(listener) => listener.heard().lines.extend(lines),
        // A failure here cannot be reported anywhere.
        None => _ = writeln!(io::stderr(), "{}", lines.join("\n")),
    }
}

/// JSON itself escapes only the first 32 controls. This escapes the others, which can only be in strings.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for letter in json.chars() {
        if steers_terminal(letter) {
            text += &format!("\\u{:04x}", u32::from(letter));
        } else {
            text.push(letter);
        }
    }
    text
}
