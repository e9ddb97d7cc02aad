//! Turns the bytes of a log into a run, as they arrive.

use std::mem;

use encoding_rs::{Decoder, UTF_8};

use super::{
    json::{JsonError, MAX_DEPTH, parse_object},
    line::{Header, Line},
};
use crate::{
    files::{
        recording::{Chunk, RunBuilder, captured::CaptureEncoder},
        text::guess_utf16,
    },
    history::run::Run,
    words::{counted, grouped},
};

const LINE_ENDS: [char; 2] = ['\n', '\r'];
const MAX_LINE_BYTES: usize = 16 << 20;
/// At most this many log lines wait for their step. More go to the step before.
const MAX_WAITING_LINES: usize = 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}: {cause}", grouped(*.line))]
pub struct LogError {
    line: u64,
    cause: String,
}

#[derive(Default)]
pub struct LogReader {
    /// It is chosen when the first bytes arrive.
    decoder: Option<Decoder>,
    /// Whether the decoder has replaced any.
    has_bad_bytes: bool,
    /// The start of a line whose end has not arrived.
    partial_line: String,
    whole_lines: u64,
    /// It is made from the header or the first step.
    encoder: Option<CaptureEncoder>,
    run: RunBuilder,
    /// If set, the chunks wait here and `run` stays empty.
    forwarded: Option<Vec<Chunk>>,
    /// Lines of plain text, which belong to the next step.
    waiting_lines: Vec<String>,
    /// Each kind of thing that was left out, its first line, and how often it came.
    left_out: Vec<(&'static str, u64, u64)>,
}

impl LogReader {
    /// A reader that builds no run. Its caller takes the chunks.
    pub fn forwarding() -> Self {
        Self { forwarded: Some(Vec::new()), ..Self::default() }
    }

    /// The chunks of all the steps since the last call.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        // Only building a run can fail.
        _ = self.run();
        self.forwarded.as_mut().map(mem::take).unwrap_or_default()
    }

    /// After an error, the steps before the bad line can still be had from [`run`](Self::run).
    pub fn read(&mut self, bytes: &[u8]) -> Result<(), LogError> {
        let new_decoder = || guess_utf16(bytes).unwrap_or(UTF_8).new_decoder();
        let decoder = self.decoder.get_or_insert_with(new_decoder);
        let room = decoder.max_utf8_buffer_length(bytes.len()).expect("a slice is not that long");
        let mut text = String::with_capacity(room);
        let (_, _, has_bad_bytes) = decoder.decode_to_string(bytes, &mut text, false);
        self.has_bad_bytes |= has_bad_bytes;

        for piece in text.split_inclusive(LINE_ENDS) {
            self.partial_line.push_str(piece);
            if self.partial_line.len() > MAX_LINE_BYTES {
                return Err(self.error("it is longer than the limit of 16 MiB"));
            }
            if piece.ends_with(LINE_ENDS) {
                let line = mem::take(&mut self.partial_line);
                self.read_line(&line)?;
                self.whole_lines += u64::from(piece.ends_with('\n'));
            }
        }
        Ok(())
    }

    /// Call it at the end of the file so far. It reads a last line that has no line break, unless
    /// that is the start of an object.
    pub fn read_last_line(&mut self) -> Result<(), LogError> {
        let line = clean(&self.partial_line);
        if line.starts_with('{') && parse_object(line) == Err(JsonError::NotJson) {
            return Ok(());
        }
        let line = mem::take(&mut self.partial_line);
        self.read_line(&line)
    }

    /// All the steps so far, if there are any.
    pub fn run(&mut self) -> Result<Option<&Run>, LogError> {
        self.attach_waiting_lines();
        self.encoder.iter_mut().for_each(CaptureEncoder::flush);
        self.apply_chunks()?;
        Ok(self.run.so_far())
    }

    /// As [`run`](Self::run), but it may lack the last steps, so it costs nothing.
    pub fn encoded_run(&self) -> Option<&Run> {
        self.run.so_far()
    }

    /// One sentence for each kind of thing that was left out.
    pub fn left_out(&self) -> impl ExactSizeIterator<Item = String> {
        self.left_out.iter().map(|&(what, line, count)| {
            format!("left out {what} ({}, first on line {})", counted(count, "time"), grouped(line))
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let cut = (!self.partial_line.is_empty())
            .then(|| format!("its last line, {}, is cut short", grouped(self.whole_lines + 1)));
        self.left_out().chain(cut).collect()
    }

    fn read_line(&mut self, text: &str) -> Result<(), LogError> {
        let (text, number) = (clean(text), self.whole_lines + 1);
        let mut warn = |what: &'static str| match self.left_out.iter_mut().find(|it| it.0 == what) {
            Some((_, _, count)) => *count += 1,
            None => self.left_out.push((what, number, 1)),
        };
        if self.has_bad_bytes && text.contains(char::REPLACEMENT_CHARACTER) {
            warn("characters that are not UTF-8");
        }
        let line = match parse_object(text) {
            Ok(object) => Line::of(object, &mut warn),
            Err(JsonError::TooDeep) => Err(format!("it is nested more than {MAX_DEPTH} deep")),
            Err(JsonError::NotJson) => {
                if text.starts_with("{\"") {
                    warn("a step that is not valid JSON, which is now a log line");
                }
                return self.add_plain_line(text);
            }
        };
        line.and_then(|line| self.add(line)).map_err(|cause| self.error(cause))?;
        self.apply_chunks()
    }

    fn add_plain_line(&mut self, text: &str) -> Result<(), LogError> {
        if !text.is_empty() {
            self.waiting_lines.push(text.into());
        }
        if self.waiting_lines.len() > MAX_WAITING_LINES {
            self.attach_waiting_lines();
        }
        self.apply_chunks()
    }

    fn add(&mut self, line: Line) -> Result<(), String> {
        let start = |header: &Header| CaptureEncoder::new(&header.name, header.steps_per_second);
        let encoder = match (&mut self.encoder, &line) {
            (Some(encoder), _) => encoder,
            (none, Line::Header(header)) => none.insert(start(header)?),
            (none, Line::Step { .. }) => none.insert(start(&Header::default())?),
        };
        // A later header is from a second run of the game, whose steps then replace the first's.
        let Line::Step { mut step, frame_ns } = line else { return Ok(()) };
        let own_lines = mem::take(&mut step.log);
        self.waiting_lines.drain(..).for_each(|line| step.add_log(&line));
        step.log.extend(own_lines);
        // No frame runs step 0. A length of 0 puts a step in the frame of the line before.
        if frame_ns != Some(0) && step.number.unwrap_or(encoder.next_step()) > 0 {
            let length_ns = frame_ns.unwrap_or(encoder.time_to_ns(step.number.unwrap_or(0)));
            encoder.begin_frame(length_ns).map_err(|limit| limit.to_string())?;
        }
        encoder.add_step(*step).map_err(|limit| limit.to_string())
    }

    /// Gives the waiting lines to the last step, since no other may come.
    fn attach_waiting_lines(&mut self) {
        if let Some(encoder) = self.encoder.as_mut().filter(|encoder| encoder.execs() > 0)
            && !self.waiting_lines.is_empty()
        {
            encoder.add_log(&mem::take(&mut self.waiting_lines));
        }
    }

    fn apply_chunks(&mut self) -> Result<(), LogError> {
        let chunks = self.encoder.as_mut().map(CaptureEncoder::take_chunks).unwrap_or_default();
        if let Some(forwarded) = &mut self.forwarded {
            forwarded.extend(chunks);
            return Ok(());
        }
        let applied = chunks.into_iter().try_for_each(|chunk| self.run.apply(chunk));
        applied.map_err(|error| self.error(error))
    }

    fn error(&self, cause: impl ToString) -> LogError {
        LogError { line: self.whole_lines + 1, cause: cause.to_string() }
    }
}

/// Logs that were joined end to end have a byte-order mark in the middle.
fn clean(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}
