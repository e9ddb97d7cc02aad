//! Prints results and errors. Names come from files, so no text may control the terminal or start a
//! new line.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;

use crate::{
    files::error::FileError,
    words::{abridged, single_line, steers_terminal},
};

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

#[derive(Clone, Copy)]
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
        let printed = if self.is_json {
            escaped(&serde_json::to_string(json).map_err(Failure::input)?)
        } else {
            lines().iter().map(|line| single_line(line) + "\n").collect()
        };
        match writeln!(io::stdout(), "{}", printed.trim_end()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::input(format!("cannot print: {error}")))
            }
            _ => Ok(()),
        }
    }
}

pub fn warn(text: impl Display) {
    to_stderr("warning", &text.to_string());
}

pub fn note(text: impl Display) {
    to_stderr("note", &text.to_string());
}

fn to_stderr(level: &str, text: &str) {
    // A failure here cannot be reported anywhere.
    let _ = writeln!(io::stderr(), "{level}: {}", abridged(&single_line(text)));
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
