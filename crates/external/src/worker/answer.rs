//! Reads a worker's next answer, and the log before it.

use std::{
    collections::VecDeque,
    io::{BufRead, Read},
    sync::Arc,
};

use tickscope_format::{
    limits::MAX_FIELDS,
    picture::{MAX_SIDE, Thing},
    tree::{Key, Path, Value},
    words::{abridged, grouped},
};
use tickscope_record::encoding::one_line;
use tickscope_run::logs::{has_more_values, parse_object};

use super::Privacy;

const MARK: &str = "@tickscope ";
const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_LOG_BYTES: usize = 16 << 20;
const MAX_LOG_LINES: usize = 1000;
const MAX_EVENTS: usize = 1000;
const MAX_THINGS: usize = 10_000;
const MAX_CORNERS: usize = 256;
const MAX_ERROR_BYTES: usize = 16 << 10;

#[derive(Debug, Default)]
pub struct Answer {
    fields: Vec<(Key, Value)>,
    pub log: Vec<Arc<str>>,
}

#[derive(Debug, PartialEq)]
pub enum AnswerError {
    /// The output ended, after these lines.
    Ended(Vec<Arc<str>>),
    /// The game's own report of an error.
    Failed(String),
    Nonsense(String),
}

pub fn read(output: &mut impl BufRead, privacy: &Privacy) -> Result<Answer, AnswerError> {
    let (mut log, mut log_bytes, mut bytes) = (Vec::new(), 0, Vec::new());
    let (mut left_out, mut last_lines) = (0_u64, VecDeque::new());
    loop {
        bytes.clear();
        // A worker that is killed may reset its socket, which is only another way to end.
        let count = output.take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).unwrap_or(0);
        if count == 0 {
            log.extend(last_lines);
            return Err(AnswerError::Ended(log));
        } else if count as u64 == MAX_LINE_BYTES {
            return Err(AnswerError::Nonsense("a line of over 64 MiB".into()));
        }
        let line = String::from_utf8_lossy(&bytes);
        // An answer that was cut off is the last words of a process.
        let parts = line.split_once(MARK).filter(|_| line.ends_with('\n'));
        let printed = parts.map_or(&*line, |(printed, _)| printed);
        log_bytes += printed.len();
        if log_bytes > MAX_LOG_BYTES {
            return Err(AnswerError::Nonsense("over 16 MiB of output, and no answer".into()));
        } else if !printed.trim().is_empty() {
            let printed = one_line(&privacy.line(printed));
            if log.len() < MAX_LOG_LINES {
                log.push(printed);
            } else {
                left_out += 1;
                last_lines.push_back(printed);
                last_lines.drain(..last_lines.len().saturating_sub(super::LAST_WORDS));
            }
        }
        let Some((_, json)) = parts else { continue };
        log.extend((left_out > 0).then(|| format!("and {} more lines", grouped(left_out)).into()));
        if has_more_values(json, MAX_FIELDS) {
            return Err(AnswerError::Nonsense("an answer of over 4 million values".into()));
        }
        let Some(Value::Group(object)) = parse_object(json) else {
            let start = abridged(&one_line(json));
            return Err(AnswerError::Nonsense(format!(
                "an answer that is no JSON object: {start}"
            )));
        };
        let answer = Answer { fields: object.children, log };
        return match answer.text("error") {
            Some(error) => {
                let error = &error[..error.floor_char_boundary(MAX_ERROR_BYTES)];
                Err(AnswerError::Failed(privacy.line(error.trim_end()).into_owned()))
            }
            None => Ok(answer),
        };
    }
}

impl Answer {
    /// The next answer in `output`, whatever is wrong otherwise.
    pub fn next_in(output: &mut impl BufRead) -> Option<Self> {
        read(output, &Privacy::default()).ok()
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(key, _)| key.text() == name).map(|(_, value)| value)
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        let index = self.fields.iter().position(|(key, _)| key.text() == name)?;
        Some(self.fields.swap_remove(index).1)
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some(&Value::Bool(true))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).and_then(text_of)
    }

    /// The texts of a list.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.get(name).into_iter().flat_map(Value::children).filter_map(|(_, it)| text_of(it))
    }

    pub fn events(&self) -> Vec<Arc<str>> {
        self.texts("events").take(MAX_EVENTS).map(one_line).collect()
    }

    /// Those of a picture.
    pub fn things(&self) -> Vec<Thing> {
        fn list<'a>(thing: &'a Value, name: &'static str) -> impl Iterator<Item = &'a Value> {
            thing
                .child(&Key::Field(name.into()))
                .into_iter()
                .flat_map(Value::children)
                .map(|(_, it)| it)
        }
        let key = |key: &Value| match key {
            Value::Text(name) => Some(Key::Field(name.clone().into())),
            index => Some(Key::Index(index.number()? as usize)),
        };
        let corner = |corner: &Value| {
            let [(_, x), (_, y)] = corner.children() else { return None };
            Some([x.number()? as f32, y.number()? as f32])
                .filter(|it| it.iter().all(|it| it.is_finite()))
        };
        let things = self.get("things").into_iter().flat_map(Value::children).take(MAX_THINGS);
        let thing = |(_, thing): &(Key, Value)| {
            let path = Path(list(thing, "path").map(key).collect::<Option<_>>()?);
            Some(Thing {
                path,
                outline: list(thing, "outline")
                    .take(MAX_CORNERS)
                    .map(corner)
                    .collect::<Option<_>>()?,
            })
        };
        things.filter_map(thing).collect()
    }

    /// A width and a height that a picture may have.
    pub fn size(&self, name: &str) -> Option<[u32; 2]> {
        let [(_, width), (_, height)] = self.get(name)?.children() else { return None };
        let side = |it: &Value| Some(it.number()? as u32).filter(|it| (1..=MAX_SIDE).contains(it));
        Some([side(width)?, side(height)?])
    }
}

fn text_of(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}
