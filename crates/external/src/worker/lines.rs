//! Reads what a step's answer has after the request `lines`.

use std::path::PathBuf;

use tickscope_engine::StateHash;
use tickscope_format::{
    hashing::hash_of,
    tree::{Key, Value},
};
use tickscope_record::encoding::one_line;
use tickscope_run::runner::{LineRun, LinesRun, LinesWanted, SourcePlace, Stop, WatchedChange};

use super::{Answer, Privacy, privacy::is_secret};

const MAX_CALLERS: usize = 200;
const MAX_VALUES: usize = 32;
const MAX_SOURCE_LINES: usize = 15;

pub struct LinesReader<'a> {
    pub wanted: LinesWanted<'a>,
    pub privacy: &'a Privacy,
    /// Where a file that the game names is.
    pub on_disk: &'a dyn Fn(&str) -> Option<PathBuf>,
}

fn field<'a>(object: &'a Value, name: &'static str) -> Option<&'a Value> {
    object.child(&Key::Field(name.into()))
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.into_iter().flat_map(Value::children).map(|(_, item)| item)
}

fn whole<T: TryFrom<i128>>(value: Option<&Value>) -> Option<T> {
    if let Some(&Value::Int(number)) = value { number.try_into().ok() } else { None }
}

fn text(value: Option<&Value>) -> Option<&str> {
    if let Some(Value::Text(text)) = value { Some(text) } else { None }
}

impl LinesReader<'_> {
    /// `None` if the answer does not fit the request.
    pub fn read(&self, answer: &Answer, hash: StateHash) -> Option<LinesRun> {
        let files = Vec::from_iter(answer.texts("files").map(|name| hash_of(&name)));
        let line = |parts: &[(Key, Value)]| {
            let [(_, file), (_, line), (_, depth)] = parts else { return None };
            let id = hash_of(&(files.get(whole::<usize>(Some(file))?)?, whole::<u32>(Some(line))?));
            Some(LineRun { id, depth: whole(Some(depth))? })
        };
        let lines: Vec<_> =
            answer.get("lines")?.children().chunks(3).map(line).collect::<Option<_>>()?;
        let change = |change: &Value| {
            let watched: usize = whole(field(change, "path"))?;
            let path = self.wanted.watched.get(watched)?.to_string();
            let line = whole(field(change, "line"))
                .filter(|&line| line < lines.len() || lines.is_empty())?;
            let value = field(change, "value").map(|value| self.private(&path, value));
            let system = text(field(change, "system")).map(one_line);
            Some(WatchedChange { line, watched, value, system })
        };
        let changes = items(answer.get("changes")).map(change).collect::<Option<_>>()?;
        let stops: Vec<_> =
            items(answer.get("stops")).map(|it| self.stop(it)).collect::<Option<_>>()?;
        (stops.len() == self.wanted.stops.len()).then_some(LinesRun { lines, changes, stops, hash })
    }

    fn stop(&self, stop: &Value) -> Option<Stop> {
        let mut stack = items(field(stop, "stack")).map(|frame| self.place(frame));
        let values = field(stop, "values").into_iter().flat_map(Value::children).take(MAX_VALUES);
        let value = |(name, value): &(Key, Value)| {
            (one_line(&name.text()).to_string(), self.private(&name.text(), value))
        };
        let first: u32 = whole(field(stop, "first")).unwrap_or(1);
        let source = items(field(stop, "source")).take(MAX_SOURCE_LINES).map(|line| {
            let line = self.privacy.line(text(Some(line)).unwrap_or_default());
            line.replace('\t', "    ").replace(char::is_control, " ")
        });
        Some(Stop {
            place: stack.next()??,
            callers: stack.take(MAX_CALLERS).collect::<Option<_>>()?,
            values: values.map(value).collect(),
            source: (first..u32::MAX).zip(source).collect(),
        })
    }

    fn place(&self, frame: &Value) -> Option<SourcePlace> {
        let file = text(field(frame, "file"))?;
        Some(SourcePlace {
            file: one_line(file),
            line: whole(field(frame, "line"))?,
            function: text(field(frame, "function")).map(one_line),
            on_disk: (self.on_disk)(file),
        })
    }

    fn private(&self, name: &str, value: &Value) -> Value {
        match value {
            Value::Text(text) => Value::Text(self.privacy.text(text.clone(), is_secret(name))),
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(fields: &str, stops: &[usize]) -> Option<LinesRun> {
        let line = format!("@tickscope {{\"files\":[\"a.py\"],{fields}}}\n");
        let wanted = LinesWanted { watched: &["user.token".parse().unwrap()], stops };
        let reader = LinesReader { wanted, privacy: &Privacy::default(), on_disk: &|_| None };
        reader.read(&Answer::next_in(&mut line.as_bytes()).unwrap(), StateHash(0))
    }

    #[test]
    fn secrets_are_hidden() {
        let fields = r#""lines":[0,7,1],"changes":[{"line":0,"path":0,"value":"abc"}],
            "stops":[{"stack":[{"file":"a.py","line":7}],"values":{"api_key":"abc"},"first":6,"source":["","\tx = 1"]}]"#;
        let run = read(&fields.replace('\n', ""), &[0]).unwrap();
        let hidden = Value::Text("<hidden>".into());
        assert_eq!(run.changes[0].value.as_ref(), Some(&hidden));
        assert_eq!((&run.stops[0].values[0].1, run.stops[0].code()), (&hidden, "x = 1"));
    }

    #[test]
    fn an_answer_that_does_not_fit_is_refused() {
        assert!(read(r#""lines":[0,7,1]"#, &[]).is_some());
        assert!(read(r#""lines":[0,7,1]"#, &[0]).is_none());
        for fields in [
            r#""lines":[0,7]"#,
            r#""lines":[1,7,1]"#,
            r#""lines":[0,-7,1]"#,
            r#""lines":[0,7,1],"changes":[{"line":1,"path":0}]"#,
            r#""lines":[0,7,1],"changes":[{"line":0,"path":1}]"#,
        ] {
            assert!(read(fields, &[]).is_none(), "{fields}");
        }
    }
}
