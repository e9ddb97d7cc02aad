//! Decides which records of a log are steps and what numbers them, and encodes them.

use std::{mem, sync::Arc};

use tickscope_format::tree::{Group, GroupKind, Key, Value};
use tickscope_record::encoding::{CaptureEncoder, CapturedStep};

use super::{
    LogOptions, Repeats,
    entities::Entities,
    json::object,
    line::{Header, add_events, step_of},
    record::{OWN_KEYS, Record, prefix_bytes},
    remarks::Remarks,
    shape::Shape,
    skim::{LineLayout, Numbering, Precedent, Skim},
};

/// The layout is judged from at most this many lines, or bytes.
const MAX_HELD_LINES: usize = 1024;
const MAX_HELD_BYTES: usize = 4 << 20;
/// At most this many log lines wait for their step. More go to the step before.
const MAX_WAITING_LINES: usize = 1024;

const NEEDS_NUMBER: &str =
    "--entity needs a whole number in each line: `step`, `tick`, `frame`, or that of --step-field";

pub enum Line {
    Record(Record),
    Text(String),
    /// It was meant as a step.
    Unreadable(String),
}

/// What is wrong, and in which line.
pub type LineError = (u64, String);

enum Layout {
    /// The first lines are held until they show it.
    Unknown { held: Vec<Line>, bytes: usize },
    /// The steps are the lines that have `state`.
    Wrapped,
    /// A step's whole line is its state.
    Bare(Shape),
}

pub struct StepReader {
    pub options: LogOptions,
    layout: Layout,
    header: Option<Header>,
    /// It is made from the header or the first step.
    pub encoder: Option<CaptureEncoder>,
    /// If set, it gets the steps in place of the encoder.
    pub skim: Option<Skim>,
    pub remarks: Remarks,
    /// The key that numbers the lines for as long as it rises.
    number_key: Option<Arc<str>>,
    /// Since the log last started over.
    steps: u64,
    /// Lines that could not be read since the last step. Each keeps its number.
    unreadable: u64,
    /// Lines of plain text, which belong to the next step.
    waiting_lines: Vec<String>,
    entities: Entities,
    /// The state and input of the last step that was encoded, for the next line to be parsed over.
    spare: Option<(Value, Option<Value>)>,
}

impl StepReader {
    pub fn new(options: LogOptions) -> Self {
        let (header, encoder, remarks, number_key, steps, unreadable, waiting_lines, entities) =
            Default::default();
        let layout = Layout::Unknown { held: Vec::new(), bytes: 0 };
        Self {
            options,
            layout,
            header,
            encoder,
            skim: None,
            remarks,
            number_key,
            steps,
            unreadable,
            waiting_lines,
            entities,
            spare: None,
        }
    }

    pub fn add(&mut self, line: Line) -> Result<(), LineError> {
        if let Line::Record(record) = &line {
            if record.get("tickscope").is_some() {
                return self.add_header(record).map_err(|cause| (record.place, cause));
            }
            if self.is_first_with_state(record) {
                self.begin_wrapped(record)?;
            }
        }
        let Layout::Unknown { held, bytes } = &mut self.layout else { return self.place(line) };
        match &line {
            Line::Record(record) => *bytes += record.text.len(),
            // Text alone shows no layout.
            Line::Text(_) if held.is_empty() => return self.place(line),
            Line::Text(text) | Line::Unreadable(text) => *bytes += text.len(),
        }
        held.push(line);
        // A first line may yet turn out to be a whole document.
        if held.len() >= MAX_HELD_LINES || (held.len() > 1 && *bytes >= MAX_HELD_BYTES) {
            self.settle(true)
        } else {
            Ok(())
        }
    }

    /// An object that the next line is likely to resemble, or an empty one.
    pub fn take_spare(&mut self) -> Group {
        match (self.spare.take(), &self.layout) {
            (Some((state, input)), Layout::Wrapped) => {
                let fields =
                    [("input", input), ("state", Some(state)), ("step", Some(Value::Unit))];
                let field = |(name, value): (&'static str, _)| {
                    Option::map(value, |it| (Key::Field(name.into()), it))
                };
                let mut children = Vec::with_capacity(OWN_KEYS.len());
                children.extend(fields.into_iter().filter_map(field));
                Group { kind: GroupKind::Struct, variant: None, children }
            }
            (Some((Value::Group(line), _)), _) if line.kind == GroupKind::Struct => line,
            _ => object(Vec::new()),
        }
    }

    /// What `add` will make of `record` and of later lines like it, if a skim can do the same.
    pub fn precedent(&self, record: &Record) -> Option<Precedent> {
        let is_usual = self.skim.is_some()
            && record.get("tickscope").is_none()
            && !self.is_first_with_state(record)
            && self.is_step(record);
        let has_object = matches!(
            record.get("state"),
            Some(Value::Group(Group { kind: GroupKind::Struct, .. }))
        );
        let layout = match self.layout {
            _ if !is_usual => return None,
            Layout::Bare(_) => LineLayout::Bare { has_events: true },
            Layout::Wrapped if has_object => LineLayout::Wrapped { keeps_step: self.keeps_step() },
            Layout::Wrapped if !record.has_state_inside() => LineLayout::Bare { has_events: false },
            _ => return None,
        };
        let (number_key, numbering) = match self.own_number(record) {
            Some(_) => (Some("step".into()), Numbering::Own),
            None => (self.number_key.clone(), Numbering::IfRising),
        };
        let telling_keys = [self.options.number_keys(), vec!["state".into()]].concat();
        Some(Precedent { number_key, numbering, layout, telling_keys })
    }

    /// Returns false if the line must be parsed and given to `add`.
    #[inline]
    pub fn add_by_precedent(&mut self, place: u64, line: &str) -> bool {
        let read = self.skim.as_mut().and_then(|skim| skim.read(line, prefix_bytes(line)));
        let number = match read {
            None => return false,
            Some((number, Numbering::Own)) => number,
            Some((number, Numbering::IfRising)) => self.if_rising(place, number),
        };
        let number = self.count_step(number);
        self.skim.iter_mut().for_each(|skim| skim.add_read(number));
        true
    }

    /// Encodes the skim's excerpt, and returns the skim unless it has given up.
    pub fn end_skim(&mut self) -> Option<Skim> {
        let mut skim = self.skim.take()?;
        for (number, line) in skim.take_excerpt()? {
            let (mut step, _) = self.step_in(Record::parse(0, &line).ok()?.0, &mut |_| {});
            step.events.extend(skim.event_kinds());
            self.encoder
                .as_mut()?
                .add_step(&mut CapturedStep { number: Some(number), ..step })
                .ok()?;
        }
        Some(skim)
    }

    /// The log's one record so far, if it has no other line.
    pub fn take_only_record(&mut self) -> Option<Record> {
        let Layout::Unknown { held, .. } = &mut self.layout else { return None };
        let is_alone = held.len() == 1 && self.header.is_none();
        match held.pop_if(|line| is_alone && matches!(line, Line::Record(_)))? {
            Line::Record(record) => Some(record),
            _ => None,
        }
    }

    /// Encodes all that has come. Unless `is_end`, lines that look like a logger's may wait on.
    pub fn flush(&mut self, is_end: bool) -> Result<(), LineError> {
        self.settle(is_end)?;
        for step in self.entities.take() {
            self.add_gathered(0, step)?;
        }
        self.attach_waiting_lines();
        self.encoder.iter_mut().for_each(CaptureEncoder::flush);
        Ok(())
    }

    fn add_header(&mut self, record: &Record) -> Result<(), String> {
        let header = Header::of(&record.object, &mut |text| self.remarks.note(record.place, text))?;
        if self.encoder.is_none() {
            self.encoder = Some(header.encoder()?);
            self.header = Some(header);
        } else if self.header.as_ref() != Some(&header) {
            self.remarks.note(record.place, "left out a header that came after the log had begun");
        }
        Ok(())
    }

    /// Whether `record` shows that the lines before it were only messages.
    fn is_first_with_state(&self, record: &Record) -> bool {
        let has_own_state = |line: &Line| matches!(line, Line::Record(it) if it.get("state").is_some() && !it.is_from_logger());
        let is_possible = || match &self.layout {
            Layout::Wrapped => false,
            Layout::Unknown { held, .. } => !held.iter().any(has_own_state),
            Layout::Bare(shape) if shape.is_from_logger => true,
            Layout::Bare(shape) => {
                !shape.has_state_field
                    && record.prefix_bytes == 0
                    && self.steps < MAX_HELD_LINES as u64
            }
        };
        self.options.entity.is_none() && record.has_state_inside() && is_possible()
    }

    fn begin_wrapped(&mut self, first: &Record) -> Result<(), LineError> {
        let has_own_number = self.options.step_field.is_none() && first.get("step").is_some();
        let mut keys = self.options.number_keys().into_iter().filter(|_| !has_own_number);
        let key = keys.find(|key| first.number_field(key).is_some());
        self.number_by(key, first.place)?;
        if mem::take(&mut self.steps) > 0 {
            self.encoder.iter_mut().for_each(|encoder| encoder.undo_from(0));
            self.skim.iter_mut().for_each(|skim| skim.undo_from(0));
            let text = "this is the first line with `state`, so the steps before it are undone";
            self.remarks.note(first.place, text);
        }
        self.change_layout(Layout::Wrapped)
    }

    fn settle(&mut self, is_forced: bool) -> Result<(), LineError> {
        let Layout::Unknown { held, .. } = &self.layout else { return Ok(()) };
        let records = held.iter().filter_map(|line| match line {
            Line::Record(record) => Some(record),
            _ => None,
        });
        let must_rise = self.options.repeats.is_none() && self.options.entity.is_none();
        match Shape::of(&Vec::from_iter(records), &self.options.number_keys(), must_rise) {
            Some(shape) if is_forced || !shape.is_from_logger => {
                self.number_by(shape.number_key.clone(), 1)?;
                self.change_layout(Layout::Bare(shape))
            }
            None if is_forced => self.change_layout(Layout::Unknown { held: Vec::new(), bytes: 0 }),
            _ => Ok(()),
        }
    }

    fn number_by(&mut self, key: Option<Arc<str>>, place: u64) -> Result<(), LineError> {
        if let (None, Some(wanted)) = (&key, &self.options.step_field) {
            return Err((place, format!("the steps have no field `{wanted}`")));
        }
        self.number_key = key;
        Ok(())
    }

    fn change_layout(&mut self, layout: Layout) -> Result<(), LineError> {
        self.skim.iter_mut().for_each(Skim::forget_precedents);
        let Layout::Unknown { held, .. } = mem::replace(&mut self.layout, layout) else {
            return Ok(());
        };
        held.into_iter().try_for_each(|line| self.place(line))
    }

    fn place(&mut self, line: Line) -> Result<(), LineError> {
        let record = match line {
            Line::Record(record) => record,
            Line::Text(text) => {
                self.add_text(text);
                return Ok(());
            }
            Line::Unreadable(text) => {
                self.unreadable += 1;
                self.add_text(text);
                return Ok(());
            }
        };
        if !self.is_step(&record) {
            self.remarks.note(record.place, "it is not like the steps, so it is a log line");
            self.add_text(record.into_text());
            return Ok(());
        }
        if record.prefix_bytes > 0 {
            self.add_text(record.text[..record.prefix_bytes].into());
        }
        self.add_record(record)
    }

    fn is_step(&self, record: &Record) -> bool {
        match &self.layout {
            Layout::Bare(shape) => {
                shape.is_step(record)
                    && self.options.entity.iter().all(|it| record.get(it).is_some())
            }
            _ => {
                record.has_state_inside()
                    || (record.get("state").is_some() && !record.is_from_logger())
            }
        }
    }

    /// Whether `step` beside a state is only a field.
    fn keeps_step(&self) -> bool {
        self.options.repeats == Some(Repeats::Steps) || self.options.step_field.is_some()
    }

    /// The `step` beside a state, which may roll back.
    fn own_number<'a>(&self, record: &'a Record) -> Option<&'a Value> {
        let may_have = matches!(self.layout, Layout::Wrapped) && !self.keeps_step();
        record.get("step").and(record.number_field("step")).filter(|_| may_have)
    }

    /// The step with no number yet, and the length of its frame.
    fn step_in(
        &self,
        record: Record,
        note: &mut dyn FnMut(&'static str),
    ) -> (CapturedStep, Option<u64>) {
        let is_bare = matches!(self.layout, Layout::Bare(_));
        if !is_bare && record.has_state_inside() {
            return step_of(record.object, self.keeps_step(), note);
        }
        let events = record.list("events").filter(|_| is_bare).cloned();
        let mut step = CapturedStep::of(Value::Group(record.object));
        events.into_iter().for_each(|events| add_events(&mut step, events));
        (step, None)
    }

    fn add_step(&mut self, mut record: Record) -> Result<(), LineError> {
        let (place, line, mut notes) = (record.place, mem::take(&mut record.text), Vec::new());
        let number = match self.own_number(&record) {
            Some(value) => Some(record.number("step").ok_or_else(|| {
                (place, format!("the step {value} is not a whole number from 0 up"))
            })?),
            None => {
                self.if_rising(place, self.number_key.as_ref().and_then(|it| record.number(it)))
            }
        };
        let (step, frame_ns) = self.step_in(record, &mut |text| notes.push(text));
        notes.into_iter().for_each(|text| self.remarks.note(place, text));
        self.encode(CapturedStep { number, ..step }, frame_ns, &line)
            .map_err(|cause| (place, cause))
    }

    /// `record` is a step, or with `--entity` a part of one.
    fn add_record(&mut self, record: Record) -> Result<(), LineError> {
        let place = record.place;
        let (Some(key), Layout::Bare(shape)) = (&self.options.entity, &self.layout) else {
            return self.add_step(record);
        };
        let number = shape.number_key.as_ref().and_then(|key| record.number(key));
        let refusal = || (place, NEEDS_NUMBER.into());
        let (number, id) = number.zip(record.get(key).cloned()).ok_or_else(refusal)?;
        let whole =
            self.entities.add(number, &id, record.object, mem::take(&mut self.waiting_lines));
        let whole = whole.map_err(|limit| (place, limit.to_string()))?;
        whole.into_iter().try_for_each(|step| self.add_gathered(place, step))
    }

    fn add_gathered(&mut self, place: u64, step: CapturedStep) -> Result<(), LineError> {
        let number = self.if_rising(place, step.number);
        self.encode(CapturedStep { number, ..step }, None, "").map_err(|cause| (place, cause))
    }

    /// `number` is the value of the key that numbers the lines. Once that fails to rise, it numbers none.
    #[inline(always)]
    fn if_rising(&mut self, place: u64, number: Option<u64>) -> Option<u64> {
        let key =
            self.number_key.as_ref().filter(|_| self.options.repeats != Some(Repeats::Steps))?;
        if self.options.repeats == Some(Repeats::Rollback) || number >= Some(self.next_step()) {
            return number;
        }
        self.stop_numbering(place, &key.clone(), number);
        None
    }

    #[cold]
    fn stop_numbering(&mut self, place: u64, key: &str, number: Option<u64>) {
        let (cause, advice) = match (number, &self.options.entity) {
            (None, _) => ("is missing or no whole number", ""),
            (Some(_), Some(_)) => ("starts over, or has one entity twice,", ""),
            (Some(_), None) => (
                "does not rise",
                ". For a line for each entity, use --entity KEY, and for rollbacks, --repeats rollback",
            ),
        };
        let text = format!(
            "`{key}` {cause} here, so it is an ordinary field, and the steps are counted from 0{advice}"
        );
        self.remarks.note(place, &text);
        match (&mut self.skim, &mut self.encoder) {
            (Some(skim), _) => {
                skim.recount(self.steps);
                skim.forget_precedents();
            }
            (None, Some(encoder)) => encoder.recount(self.steps),
            (None, None) => {}
        }
        self.number_key = None;
    }

    #[inline]
    fn next_step(&self) -> u64 {
        match &self.skim {
            Some(skim) => skim.next_step(),
            None => self.encoder.as_ref().map_or(0, CaptureEncoder::next_step),
        }
    }

    /// Returns the number of the step that is about to be added.
    #[inline]
    fn count_step(&mut self, number: Option<u64>) -> u64 {
        self.steps += 1;
        let next = self.next_step().saturating_add(mem::take(&mut self.unreadable));
        number.unwrap_or(next)
    }

    fn encode(
        &mut self,
        mut step: CapturedStep,
        frame_ns: Option<u64>,
        line: &str,
    ) -> Result<(), String> {
        let number = self.count_step(step.number);
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            none => none.insert(Header::default().encoder()?),
        };
        if let Some(skim) = &mut self.skim {
            skim.add_parsed(number, step, line);
            return Ok(());
        }
        let own_lines = mem::take(&mut step.log);
        self.waiting_lines.drain(..).for_each(|line| step.add_log(&line));
        step.log.extend(own_lines);
        step.number = Some(number);
        // A length of 0 puts a step in the frame of the line before.
        if frame_ns != Some(0) && !encoder.would_start(number) {
            let length_ns = frame_ns.unwrap_or(encoder.time_to_ns(number));
            encoder.begin_frame(length_ns).map_err(|limit| limit.to_string())?;
        }
        encoder.add_step(&mut step).map_err(|limit| limit.to_string())?;
        self.spare = Some((step.state, step.inputs[0].take()));
        Ok(())
    }

    fn add_text(&mut self, text: String) {
        // No question of a skim reads log lines.
        if self.skim.is_some() {
            return;
        }
        self.waiting_lines.push(text);
        if self.waiting_lines.len() > MAX_WAITING_LINES {
            self.attach_waiting_lines();
        }
    }

    /// Gives the waiting lines to the last step, since no other may come.
    fn attach_waiting_lines(&mut self) {
        if let Some(encoder) = self.encoder.as_mut().filter(|encoder| encoder.execs() > 0)
            && !self.waiting_lines.is_empty()
        {
            encoder.add_log(&mem::take(&mut self.waiting_lines));
        }
    }
}
