//! Turns the bytes of a log into a run, as they arrive.

use std::mem;

use encoding_rs::{Decoder, UTF_8};
use tickscope_format::{
    chunks::Chunk,
    limits::{Limit, MAX_FIELDS},
    tree::{Key, Path, Value},
    words::grouped,
};
use tickscope_record::encoding::CaptureEncoder;

use super::{
    LogOptions,
    document::{Document, nested},
    json::{JsonError, MAX_DEPTH, Parser, has_more_values},
    record::{NUMBER_KEYS, Record, prefix_bytes},
    skim::Skim,
    steps::{Line, LineError, StepReader},
};
use crate::{recording::RunBuilder, run::Run, text::guess_utf16};

const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_DOCUMENT_BYTES: u64 = 1 << 30;
/// A longer first line is more likely a whole document than a step, and a skim would parse it in vain.
const MAX_SKIMMED_FIRST_LINE_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{unit} {}: {cause}", grouped(*.place))]
pub struct LogError {
    unit: &'static str,
    place: u64,
    cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The first line has not ended.
    Unknown,
    Lines,
    /// Its values span lines, so it is read at its end.
    Document,
    /// It was a document or a table, which cannot grow.
    Finished,
}

pub struct LogReader {
    /// It is chosen when the first bytes arrive.
    decoder: Option<Decoder>,
    /// Whether the decoder has replaced any.
    has_bad_bytes: bool,
    form: Form,
    /// Whether a log of one line may be a document of many steps.
    may_be_document: bool,
    /// The size of its file, or 0. With it, a document that is too large is refused unread.
    pub file_bytes: u64,
    /// The start of a line or document whose end has not arrived.
    unread: String,
    whole_lines: u64,
    steps: StepReader,
    run: RunBuilder,
    /// If set, the chunks wait here and `run` stays empty.
    forwarded: Option<Vec<Chunk>>,
}

impl LogReader {
    pub fn new(options: LogOptions, may_be_document: bool) -> Self {
        let (decoder, has_bad_bytes, unread, whole_lines, run, forwarded) = Default::default();
        let (form, steps) = (Form::Unknown, StepReader::new(options));
        Self {
            decoder,
            has_bad_bytes,
            form,
            may_be_document,
            file_bytes: 0,
            unread,
            whole_lines,
            steps,
            run,
            forwarded,
        }
    }

    /// A reader that builds no run. Its caller takes the chunks.
    pub fn forwarding() -> Self {
        Self { forwarded: Some(Vec::new()), ..Self::new(LogOptions::default(), false) }
    }

    /// A reader that gives its steps to `skim`, and fails once that gives up.
    pub(super) fn skimming(options: LogOptions, may_be_document: bool, skim: Skim) -> Self {
        let mut reader = Self::new(options, may_be_document);
        reader.steps.skim = Some(skim);
        reader
    }

    /// After this, the reader's run is the skim's excerpt.
    pub(super) fn end_skim(&mut self) -> Option<Skim> {
        self.steps.end_skim()
    }

    /// The chunks of all the steps since the last call.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        // A limit that fails this fails the next line too.
        _ = self.run();
        self.forwarded.as_mut().map(mem::take).unwrap_or_default()
    }

    /// After an error, the steps before the bad line can still be had from [`run`](Self::run).
    pub fn read(&mut self, bytes: &[u8]) -> Result<(), LogError> {
        if self.is_utf8_so_far()
            && let Ok(text) = simdutf8::basic::from_utf8(bytes)
        {
            return self.read_text(text);
        }
        let new_decoder = || guess_utf16(bytes).unwrap_or(UTF_8).new_decoder();
        let decoder = self.decoder.get_or_insert_with(new_decoder);
        let room = decoder.max_utf8_buffer_length(bytes.len()).expect("a slice is not that long");
        let mut text = String::with_capacity(room);
        let (_, _, has_bad_bytes) = decoder.decode_to_string(bytes, &mut text, false);
        self.has_bad_bytes |= has_bad_bytes;
        self.read_text(&text)
    }

    /// Call it at the end of the file so far. It reads a document, or a last line that has no line
    /// break, unless that is the start of an object.
    pub fn read_last_line(&mut self) -> Result<(), LogError> {
        self.choose_form();
        if self.form == Form::Document {
            let text = mem::take(&mut self.unread);
            self.read_document(clean(&text))?;
        }
        let line = clean(&self.unread);
        let is_cut = |line| Parser::new(line).only_object() == Err(JsonError::NotJson);
        // A line that will be refused is not worth parsing.
        if !line.starts_with('{') || has_too_many_fields(line) || !is_cut(line) {
            let line = mem::take(&mut self.unread);
            self.read_line(&line)?;
        }
        if self.may_be_document
            && self.form == Form::Lines
            && self.unread.is_empty()
            && let Some(only) = self.steps.take_only_record()
        {
            let document = Document::read(&mut Parser::new(&only.text[only.prefix_bytes..]));
            let document = document.map_err(|error| self.refusal(error))?;
            match self.step_arrays(&document)?.is_empty() {
                true => self.add(Line::Record(only))?,
                false => self.add_steps_of(document)?,
            }
        }
        let flushed = self.steps.flush(true);
        self.after(flushed)
    }

    /// All the steps so far, if there are any.
    pub fn run(&mut self) -> Result<Option<&Run>, LogError> {
        let flushed = self.steps.flush(false);
        self.after(flushed)?;
        Ok(self.run.so_far())
    }

    /// As [`run`](Self::run), but it may lack the last steps, so it costs nothing.
    pub fn encoded_run(&self) -> Option<&Run> {
        self.run.so_far()
    }

    pub fn may_grow(&self) -> bool {
        // The lines of a step that is gathered may still be coming.
        self.form != Form::Finished && self.steps.options.entity.is_none()
    }

    pub fn why_no_steps(&self) -> String {
        match &self.steps.options.entity {
            Some(key) => format!("no line of this log has the key `{key}`"),
            None => "no line of this log is a step: one JSON object on a line of its own".into(),
        }
    }

    /// Takes a row of a table, which cannot grow. A row with more or fewer cells than `paths` is a loss.
    pub fn add_row(
        &mut self,
        line: u64,
        paths: &[Vec<Key>],
        cells: Vec<Value>,
    ) -> Result<(), LogError> {
        self.form = Form::Finished;
        if cells.len() != paths.len() {
            self.steps.remarks.note_loss(line, "it has another number of cells than the header");
        }
        let values = paths.iter().map(|path| &path[..]).zip(cells);
        self.add(Line::Record(Record::of(line, Value::Group(nested(values)))))
    }

    /// Takes a line of a table that is no row.
    pub fn add_text(&mut self, text: String) -> Result<(), LogError> {
        self.add(Line::Text(text))
    }

    /// Adds a remark on the whole log.
    pub fn note(&mut self, text: &str) {
        self.steps.remarks.note(0, text);
    }

    /// One sentence for each kind of thing that was left out, or read in a way that may surprise.
    pub fn left_out(&self) -> impl ExactSizeIterator<Item = String> {
        self.steps.remarks.sentences().map(|(sentence, _)| sentence)
    }

    /// Those sentences that are not about a loss.
    pub fn notes(&self) -> Vec<String> {
        self.steps.remarks.sentences().filter(|it| !it.1).map(|it| it.0).collect()
    }

    /// Which steps could not be read, if any.
    pub fn losses(&self) -> Option<String> {
        let cut = (!self.unread.is_empty() && self.form != Form::Document)
            .then(|| format!("its last line, {}, is cut short", grouped(self.whole_lines + 1)));
        let losses = self.steps.remarks.sentences().filter(|it| it.1).map(|it| it.0);
        losses.chain(cut).reduce(|all, loss| all + "; " + &loss)
    }

    /// Whether the decoder would pass valid UTF-8 on as it is, which saves a copy.
    fn is_utf8_so_far(&self) -> bool {
        // This has no answer at the start, or in the middle of a character.
        let is_between = |decoder: &Decoder| decoder.latin1_byte_compatible_up_to(&[]).is_some();
        self.decoder.as_ref().is_some_and(|it| it.encoding() == UTF_8 && is_between(it))
    }

    fn read_text(&mut self, text: &str) -> Result<(), LogError> {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            let piece = &text[mem::replace(&mut start, end + 1)..=end];
            if self.form == Form::Lines && self.unread.is_empty() && piece.len() <= MAX_LINE_BYTES {
                self.read_line(piece)?;
            } else {
                self.keep_unread(piece)?;
                if self.choose_form() == Form::Document {
                    continue;
                }
                let mut line = mem::take(&mut self.unread);
                self.read_line(&line)?;
                line.clear();
                self.unread = line;
            }
            self.whole_lines += u64::from(piece.ends_with('\n'));
        }
        self.keep_unread(&text[start..])
    }

    fn keep_unread(&mut self, piece: &str) -> Result<(), LogError> {
        self.unread.push_str(piece);
        let may_be_document = self.form != Form::Lines && self.may_be_document;
        if let Some(skim) = &self.steps.skim
            && (skim.has_given_up
                || self.form == Form::Document
                || (may_be_document && self.unread.len() > MAX_SKIMMED_FIRST_LINE_BYTES))
        {
            return Err(self.error("it must be read whole"));
        }
        match self.unread.len() {
            ..=MAX_LINE_BYTES => Ok(()),
            _ if !may_be_document => Err(self.error("it is longer than the limit of 16 MiB")),
            bytes if self.file_bytes.max(bytes as u64) > MAX_DOCUMENT_BYTES => {
                Err(self.error("a document is larger than the limit of 1 GiB"))
            }
            _ => Ok(()),
        }
    }

    /// The first line that is not empty decides.
    fn choose_form(&mut self) -> Form {
        let line = if self.form == Form::Unknown { clean(&self.unread) } else { "" };
        let opens_array = (line.strip_prefix('[').map(str::trim_start))
            .is_some_and(|inside| inside.is_empty() || inside.starts_with(['{', '[']));
        let leaves_object_open =
            line.starts_with('{') && line.ends_with(['{', '[', ',']) && !line.ends_with("},");
        if !line.is_empty() {
            let is_large = self.may_be_document && is_object_too_large_for_line(line);
            let is_document = opens_array || leaves_object_open || is_large;
            self.form = if is_document { Form::Document } else { Form::Lines };
        }
        self.form
    }

    fn read_line(&mut self, text: &str) -> Result<(), LogError> {
        let (text, place) = (clean(text), self.whole_lines + 1);
        if text.is_empty() {
            return Ok(());
        }
        if !self.has_lost_characters(text) && self.steps.add_by_precedent(place, text) {
            return Ok(());
        }
        if has_too_many_fields(text) {
            return Err(self.error(Limit::Fields));
        }
        let (remarks, mut precedent) = (self.steps.remarks.count(), None);
        let line = match Record::parse_over(self.steps.take_spare(), place, text) {
            Ok((record, parser)) => {
                self.check(place, text, &parser);
                precedent = self.steps.precedent(&record);
                Line::Record(record)
            }
            Err(JsonError::NotJson) if was_meant_as_step(text) => {
                self.steps.remarks.note_loss(place, "it is not valid JSON, so its step is missing");
                Line::Unreadable(text.into())
            }
            Err(JsonError::NotJson) => Line::Text(text.into()),
            Err(error) => return Err(self.refusal(error)),
        };
        self.add(line)?;
        if let Some((skim, precedent)) = self.steps.skim.as_mut().zip(precedent)
            && self.steps.remarks.count() == remarks
        {
            skim.learn(&precedent);
        }
        Ok(())
    }

    /// Reads an array of steps, an object that holds them, or several objects that span lines.
    fn read_document(&mut self, text: &str) -> Result<(), LogError> {
        let (mut parser, mut place) = (Parser::new(text), 0);
        let is_array = parser.take("[");
        if parser.peek() == Some(b'{') && (self.may_be_document || !is_array) {
            let mut first = Parser::new(parser.rest);
            let document = match Document::read(&mut first) {
                Ok(document) => document,
                Err(JsonError::NotJson) => return self.read_as_lines(text),
                Err(error) => return Err(self.refusal(error)),
            };
            first.take(",");
            let is_alone = first.rest.trim() == if is_array { "]" } else { "" };
            // One line with `state` is a step however large it is, and so is such an item.
            let is_step = document.outline.has_state_inside() && (is_array || !text.contains('\n'));
            if is_alone && !is_step && !self.step_arrays(&document)?.is_empty() {
                self.check(1, text, &first);
                return self.add_steps_of(document);
            }
        }
        while !(if is_array { parser.take("]") } else { parser.rest.trim().is_empty() }) {
            place += 1;
            let start = parser.rest;
            if has_more_values(start, MAX_FIELDS) {
                return Err(too_many_fields_in(place));
            }
            let value = match parser.value(1) {
                Ok(value) => value,
                Err(JsonError::NotJson) if place == 1 => return self.read_as_lines(text),
                Err(JsonError::NotJson) => break,
                Err(error) => return Err(self.refusal(error)),
            };
            (self.form, self.steps.remarks.unit) = (Form::Finished, "item");
            self.check(place, &start[..start.len() - parser.rest.len()], &parser);
            parser.has_dropped_key = false;
            parser.take(",");
            self.add(Line::Record(Record::of(place, value)))?;
        }
        if !parser.rest.trim().is_empty() || (is_array && !text.ends_with(']')) {
            self.steps.remarks.note_loss(place, "from here on it is cut short, or not valid JSON");
        }
        Ok(())
    }

    /// For a text that only began like a document.
    fn read_as_lines(&mut self, text: &str) -> Result<(), LogError> {
        self.form = Form::Lines;
        if is_object_too_large_for_line(text) && !text.contains('\n') {
            return Err(self.refusal(JsonError::NotJson));
        }
        self.read_text(text)
    }

    /// With none, the document is one step itself.
    fn step_arrays(&self, document: &Document<'_>) -> Result<Vec<Path>, LogError> {
        match (document.step_arrays(&self.steps.options), &self.steps.options.step_array) {
            (paths, Some(wanted)) if paths.is_empty() => {
                Err(self.error(format!("the document has no array at `{wanted}`")))
            }
            (paths, _) => Ok(paths),
        }
    }

    fn add_steps_of(&mut self, mut document: Document<'_>) -> Result<(), LogError> {
        let paths = self.step_arrays(&document)?;
        let inner = document.inner(&paths, &self.steps.options);
        (self.form, self.steps.remarks.unit) = (Form::Finished, "item");
        let rest = document.take_rest(&paths);
        if !rest.children.is_empty() {
            let paths = Vec::from_iter(paths.iter().map(|path| format!("`{path}`"))).join(", ");
            let text = format!(
                "the steps are those of {paths}, and the rest of it is a log line. --step-array PATH chooses others"
            );
            self.steps.remarks.note(0, &text);
            self.add(Line::Text(Value::Group(rest).to_string()))?;
        }
        if let Some(inner) = inner {
            return self.add_steps_of(inner);
        }
        for record in document.steps(&paths) {
            self.add(Line::Record(record.map_err(too_many_fields_in)?))?;
        }
        Ok(())
    }

    /// Notes what was lost of `text`, which `parser` has read.
    fn check(&mut self, place: u64, text: &str, parser: &Parser<'_>) {
        if self.has_lost_characters(text) {
            self.steps.remarks.note_loss(place, "left out characters that are not UTF-8");
        }
        if parser.has_dropped_key {
            self.steps.remarks.note(place, "an object has a key twice, and the later value counts");
        }
    }

    fn has_lost_characters(&self, text: &str) -> bool {
        self.has_bad_bytes && text.contains(char::REPLACEMENT_CHARACTER)
    }

    fn add(&mut self, line: Line) -> Result<(), LogError> {
        let added = self.steps.add(line);
        self.after(added)
    }

    /// Passes on the chunks that have been made, also after an error.
    fn after(&mut self, result: Result<(), LineError>) -> Result<(), LogError> {
        let chunks =
            self.steps.encoder.as_mut().map(CaptureEncoder::take_chunks).unwrap_or_default();
        match &mut self.forwarded {
            Some(forwarded) => forwarded.extend(chunks),
            None => {
                let applied = chunks.into_iter().try_for_each(|chunk| self.run.apply(chunk));
                applied.map_err(|error| self.error(error))?;
            }
        }
        result.map_err(|(place, cause)| LogError { unit: self.steps.remarks.unit, place, cause })
    }

    fn refusal(&self, error: JsonError) -> LogError {
        match error {
            JsonError::NotJson => self.error("it is cut short, or not valid JSON"),
            JsonError::TooDeep => self.error(format!("it is nested more than {MAX_DEPTH} deep")),
            JsonError::TooManyFields => self.error(Limit::Fields),
        }
    }

    fn error(&self, cause: impl ToString) -> LogError {
        LogError { unit: "line", place: self.whole_lines + 1, cause: cause.to_string() }
    }
}

fn is_object_too_large_for_line(text: &str) -> bool {
    text.starts_with('{') && (text.len() > MAX_LINE_BYTES || has_too_many_fields(text))
}

fn has_too_many_fields(line: &str) -> bool {
    has_more_values(&line[prefix_bytes(line)..], MAX_FIELDS)
}

fn too_many_fields_in(item: u64) -> LogError {
    LogError { unit: "item", place: item, cause: Limit::Fields.to_string() }
}

fn was_meant_as_step(text: &str) -> bool {
    let has_key = |key: &&str| text.contains(&format!("\"{key}\":"));
    let begins_object =
        text.strip_prefix('{').is_some_and(|it| it.trim_start().starts_with(['"', '\'']));
    begins_object || NUMBER_KEYS.iter().chain(&["state"]).any(has_key)
}

/// Logs that were joined end to end have a byte-order mark in the middle.
#[inline(always)]
fn clean(line: &str) -> &str {
    // Nearly every line is like this, and Unicode's spaces are slow to look for.
    if let Some(object) =
        line.strip_suffix("\n").filter(|it| it.starts_with('{') && it.ends_with('}'))
    {
        return object;
    }
    line.trim_start_matches('\u{feff}').trim()
}
