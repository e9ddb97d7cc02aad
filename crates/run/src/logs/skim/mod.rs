//! Answers one question about a log, and builds only what the question reads.
//!
//! `StepReader` still decides what each line is, but only for the first line of each form. Later
//! ones are checked by `scanner`, and read as that one was. The result is an *excerpt*: a run of
//! the few steps that the answer needs. Whatever is in doubt, a refusal above all, ends the skim
//! with `None`, and is left to the reader of the whole log.

mod forms;
mod group;
mod lines;
mod members;
mod places;
mod scanner;
#[cfg(test)]
mod scanner_tests;
mod search;
#[cfg(test)]
mod tests;

use std::{io::Read, mem, path::Path, sync::Arc};

use tickscope_format::{files::error::open_file, limits::MAX_STEPS};
use tickscope_record::encoding::CapturedStep;

pub(super) use self::lines::{LineLayout, Numbering, Precedent};
use self::{lines::KnownLines, search::Search};
use super::{LogOptions, LogReader, may_be_document};
use crate::{
    expression::Expression,
    job::Progress,
    recording::{LogTail, OpenedRecording, is_log},
    text::Unpacked,
};

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// The step of this number, or else the last.
    Step(Option<u64>),
    /// The steps at which this condition holds.
    Find(&'a Expression),
}

/// What a skim has found out about the whole log.
#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    pub steps: u64,
    /// The first and last number of each run of steps at which the condition holds.
    pub matches: Vec<[u64; 2]>,
}

/// The excerpt has the step that was asked for, and any condition checks against it as against the
/// whole log. `None` if the file is no log of lines, or must be read whole.
pub fn skim(
    path: &Path,
    options: &LogOptions,
    question: Question<'_>,
    progress: &Progress,
) -> Option<(OpenedRecording, Found)> {
    let file = open_file(path).ok().filter(|_| is_log(path))?;
    let size = file.metadata().ok()?.len();
    skim_bytes(progress.reading(file, size), options, may_be_document(path), question)
}

fn skim_bytes(
    bytes: impl Read,
    options: &LogOptions,
    may_be_document: bool,
    question: Question<'_>,
) -> Option<(OpenedRecording, Found)> {
    let skim = Skim::new(question).filter(|_| options.entity.is_none())?;
    let mut tail = LogTail::new(LogReader::skimming(options.clone(), may_be_document, skim));
    let mut bytes = Unpacked::new(bytes);
    while tail.read_piece(&mut bytes).ok()? {}
    let Skim { numbers, execs, wanted, search, .. } = tail.reader.end_skim()?;
    let mut excerpt = OpenedRecording::of_log(&mut tail.reader, None).ok()?;
    excerpt.replaced = execs - numbers.len() as u64;
    // The excerpt could not name the steps beside a gap.
    let is_in_gap = |it| matches!(numbers.binary_search(&it), Err(at @ 1..) if at < numbers.len());
    let is_confirmed = search.as_ref().is_none_or(|it| it.is_confirmed_by(excerpt.run.branch()));
    let matches = search.iter().flat_map(|search| &search.matches);
    let matches = matches.map(|steps| steps.map(|step| numbers[step])).collect();
    let found = Found { steps: numbers.len() as u64, matches };
    (is_confirmed && !wanted.is_some_and(is_in_gap)).then_some((excerpt, found))
}

/// Takes the steps in place of an encoder.
pub struct Skim {
    lines: KnownLines,
    /// Those of the steps that no rollback has replaced.
    numbers: Vec<u64>,
    execs: u64,
    /// The steps for the excerpt, each with its line.
    kept: Vec<(usize, String)>,
    last_line: String,
    wanted: Option<u64>,
    search: Option<Search>,
    /// Nobody reads the answer once this is set.
    pub(super) has_given_up: bool,
}

impl Skim {
    fn new(question: Question<'_>) -> Option<Self> {
        let (wanted, search) = match question {
            Question::Step(number) => (number, None),
            Question::Find(condition) => (None, Some(Search::new(condition)?)),
        };
        let lines = KnownLines::new(search.as_ref().map_or(&[], |search| &search.patterns));
        let (numbers, execs, kept, last_line, has_given_up) = Default::default();
        Some(Self { lines, numbers, execs, kept, last_line, wanted, search, has_given_up })
    }

    /// If the line has a precedent, this returns its number, and `add_read` must follow.
    #[inline]
    pub(super) fn read(&mut self, line: &str, at: usize) -> Option<(Option<u64>, Numbering)> {
        self.lines.read(line, at, self.search.as_mut())
    }

    pub(super) fn learn(&mut self, precedent: &Precedent) {
        self.lines.learn(precedent, self.search.as_ref());
    }

    pub(super) fn forget_precedents(&mut self) {
        self.lines.forget();
    }

    #[inline]
    pub(super) fn next_step(&self) -> u64 {
        self.numbers.last().map_or(0, |last| last.saturating_add(1))
    }

    pub(super) fn add_parsed(&mut self, number: u64, step: CapturedStep, line: &str) {
        let read = self.search.as_mut().map(|search| search.read(&step.state, step.events));
        // The items of a document have no line.
        self.has_given_up |= read == Some(None) || line.is_empty();
        line.clone_into(&mut self.last_line);
        self.add(number);
    }

    #[inline]
    pub(super) fn add_read(&mut self, number: u64) {
        self.lines.buffer.swap_line(&mut self.last_line);
        self.add(number);
    }

    #[inline]
    fn add(&mut self, number: u64) {
        if self.numbers.last().is_some_and(|&last| number <= last) {
            self.undo_from(number);
        }
        let step = self.numbers.len();
        self.numbers.push(number);
        self.execs += 1;
        let is_kept = match &mut self.search {
            Some(search) => search.add(step, number),
            // The steps may yet be counted from 0.
            None => Some([number, step as u64].map(Some).contains(&self.wanted) || step == 0),
        };
        self.has_given_up |= is_kept.is_none() || self.execs >= MAX_STEPS;
        if is_kept == Some(true) {
            self.kept.push((step, self.last_line.clone()));
        }
    }

    pub(super) fn undo_from(&mut self, number: u64) {
        let steps = self.numbers.partition_point(|&earlier| earlier < number);
        self.numbers.truncate(steps);
        self.kept.retain(|(step, _)| *step < steps);
        self.search.iter_mut().for_each(|search| search.truncate(steps));
    }

    /// As `CaptureEncoder::recount`.
    pub(super) fn recount(&mut self, steps: u64) {
        self.has_given_up |= steps != self.numbers.len() as u64
            || self.search.as_ref().is_some_and(Search::reads_step_numbers);
        self.numbers = Vec::from_iter(0..self.numbers.len() as u64);
    }

    /// The number and line of each step of the excerpt.
    pub(super) fn take_excerpt(&mut self) -> Option<Vec<(u64, String)>> {
        let last = self.numbers.len().checked_sub(1).filter(|_| !self.has_given_up)?;
        self.kept.pop_if(|(step, _)| *step == last);
        self.kept.push((last, mem::take(&mut self.last_line)));
        Some(self.kept.drain(..).map(|(step, line)| (self.numbers[step], line)).collect())
    }

    /// The kinds of event in the whole log, if the question reads any.
    pub(super) fn event_kinds(&self) -> impl Iterator<Item = Arc<str>> {
        self.search.iter().flat_map(|search| search.event_kinds.iter().cloned())
    }
}
