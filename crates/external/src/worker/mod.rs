//! One process of a game, and the protocol that it speaks. `docs/reference/protocol.md` describes
//! that.

mod answer;
mod launcher;
mod lines;
mod objects;
mod privacy;
mod process;
#[cfg(test)]
mod tests;
mod tree_builder;

use std::{
    fs::File,
    io::{BufReader, Read, Write},
    sync::Arc,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use tickscope_engine::Digest;
use tickscope_format::{
    game::{Fault, Save, Saves, fault},
    picture::{MAX_SIDE, Picture},
    tree::{Key, Path, Pattern, Value},
};
use tickscope_run::{
    ignoring::digest_of,
    runner::{LinesRun, LinesWanted},
};

pub(crate) use self::launcher::{Launcher, Mode, SavesFolder};
pub use self::{answer::Answer, objects::Objects, privacy::Privacy, process::Guardian};
use self::{
    answer::AnswerError,
    lines::LinesReader,
    process::{ForkSocket, Process},
};
use crate::position::is_step;

const TIME_TO_START: Duration = Duration::from_secs(30);
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const TIME_TO_EXIT: Duration = Duration::from_secs(3);
/// How much of its log the report of a dead worker has.
const LAST_WORDS: usize = 20;

/// After a fault, it takes no more requests.
pub(crate) struct Worker {
    process: Process,
    input: Box<dyn Write + Send>,
    output: BufReader<Box<dyn Read + Send>>,
    launcher: Arc<Launcher>,
    saves: Arc<SavesFolder>,
    folder: TempDir,
    objects: Objects,
    /// Its state, if that was read since it last changed.
    reading: Option<(Arc<Value>, Digest)>,
    /// That of its last step, or its first.
    pub last_answer: Arc<Answer>,
    /// The time that its requests took, since it or its ancestor was last copied.
    pub work: Duration,
}

impl Worker {
    /// Sends them all before it reads an answer. The error has the index of the one that failed.
    pub fn play(&mut self, requests: &[&str]) -> Result<(), (usize, Fault)> {
        self.reading = None;
        self.send(&requests.join("\n"));
        for (index, request) in requests.iter().enumerate() {
            let answer = self.receive(TIME_TO_ANSWER).map_err(|fault| (index, fault))?;
            if let Some(why) = answer.text("refused") {
                return Err((index, Fault(format!("the game refuses `{request}`: {why}"))));
            } else if is_step(request) {
                self.last_answer = answer.into();
            }
        }
        Ok(())
    }

    pub fn ask(&mut self, request: &str) -> Result<Answer, Fault> {
        self.reading.take_if(|_| request.starts_with("set"));
        self.send(request);
        self.receive(TIME_TO_ANSWER)
    }

    /// Ends its input, and waits for its output to end.
    pub fn exits_by_itself(mut self) -> Result<(), Fault> {
        self.input = Box::new(std::io::sink());
        self.process.expect_answer_within(TIME_TO_EXIT);
        _ = std::io::copy(&mut self.output, &mut std::io::sink());
        if self.process.stop_waiting() { Err(fault("it goes on running")) } else { Ok(()) }
    }

    pub fn state(&mut self, ignored: &[Pattern]) -> Result<(Arc<Value>, Digest), Fault> {
        if self.reading.is_none() {
            let forgotten = self.objects.take_forgotten().into_iter().map(|id| format!(" {id}"));
            let answer = self.ask(&format!("state{}", String::from_iter(forgotten)))?;
            let tree = self.objects.read(answer, &self.launcher.privacy).map_err(nonsense)?;
            let timers = if self.objects.has_timers { usize::MAX } else { 0 };
            let digest = Digest { timers, ..digest_of(&tree, ignored) };
            self.reading = Some((tree.into(), digest));
        }
        Ok(self.reading.clone().expect("it was just read"))
    }

    pub fn has_state(&self) -> bool {
        self.reading.is_some()
    }

    /// The outer `None` means that only the whole state can tell.
    pub fn get(&mut self, path: &Path) -> Result<Option<Option<Value>>, Fault> {
        let mut answer = self.ask(&format!("get {}", keys_of(path)))?;
        let is_secret = path.0.iter().any(|key| privacy::is_secret(&key.text()));
        Ok(match answer.take("value") {
            Some(Value::Text(text)) => {
                Some(Some(Value::Text(self.launcher.privacy.text(text, is_secret))))
            }
            Some(value) if value.is_empty_option() || value.number().is_some() => Some(Some(value)),
            _ => answer.is_true("missing").then_some(None),
        })
    }

    /// Plays the request `step`. `None` if the game does not list that step's lines.
    pub fn lines(
        &mut self,
        step: &str,
        wanted: LinesWanted<'_>,
        ignored: &[Pattern],
    ) -> Result<Option<LinesRun>, Fault> {
        let stops = String::from_iter(wanted.stops.iter().map(|stop| format!(" {stop}")));
        self.ask(&format!("lines{stops}"))?;
        for path in wanted.watched {
            self.ask(&format!("watch {}", keys_of(path)))?;
        }
        self.play(&[step]).map_err(|(_, fault)| fault)?;
        if self.last_answer.get("lines").is_none() {
            return Ok(None);
        }
        let (hash, Launcher { command, privacy, .. }) =
            (self.state(ignored)?.1.hash, &*self.launcher);
        let reader = LinesReader { wanted, privacy, on_disk: &|name| command.source_file(name) };
        let run = reader.read(&self.last_answer, hash);
        run.map(Some).ok_or_else(|| nonsense("lines that do not fit the request"))
    }

    pub fn picture(&mut self, max_width: u32) -> Result<Option<Picture>, Fault> {
        let (path, max_width) = (self.folder.path().join("picture"), max_width.min(MAX_SIDE));
        self.send(&format!("picture {max_width} {}", path.display()));
        // It may have to compile the game's shaders first.
        let answer = self.receive(TIME_TO_START)?;
        if answer.get("size").is_none() {
            return Ok(None);
        }
        let size = answer.size("size").filter(|[width, _]| *width <= max_width);
        let size = size.ok_or_else(|| {
            nonsense(format!(
                "a picture that is not 1 to {max_width} wide and at most {MAX_SIDE} high"
            ))
        })?;
        let (bytes, mut rgb) = (u64::from(size[0] * size[1] * 3), Vec::new());
        let read = File::open(&path).and_then(|file| file.take(bytes + 1).read_to_end(&mut rgb));
        match read.map_err(|error| nonsense(format!("a picture that cannot be read: {error}")))? {
            found if found as u64 == bytes => Ok(Some(Picture {
                size,
                screen: answer.size("screen").unwrap_or(size),
                rgb,
                things: answer.things(),
            })),
            _ => Err(nonsense(format!("a picture whose file does not have {bytes} bytes"))),
        }
    }

    /// `None` if it refuses, or this system has no forks.
    pub fn fork(&mut self) -> Result<Option<Self>, Fault> {
        let folder = self.launcher.new_folder()?;
        let Some(socket) = ForkSocket::in_folder(folder.path()) else { return Ok(None) };
        let paths = [socket.path.clone(), folder.path().join(launcher::FILES)];
        let answer =
            self.ask(&format!("fork {}", serde_json::to_string(&paths).map_err(fault)?))?;
        let adopted =
            socket.accept().filter(|_| answer.get("refused").is_none()).and_then(|mut it| {
                // It says nothing more until it is asked, so the buffer takes nothing away.
                let pid = Answer::next_in(&mut BufReader::new(&mut it))?.get("pid")?.number()?;
                ForkSocket::adopt(it, pid as i32, &self.launcher.guardian)
            });
        let Some((process, (input, output))) = adopted else { return Ok(None) };
        self.work = Duration::ZERO;
        Ok(Some(Self {
            process,
            input,
            output: BufReader::new(output),
            launcher: self.launcher.clone(),
            saves: self.saves.clone(),
            folder,
            objects: self.objects.clone(),
            reading: self.reading.clone(),
            last_answer: self.last_answer.clone(),
            work: Duration::ZERO,
        }))
    }

    fn send(&mut self, lines: &str) {
        self.process.expect_answer_within(TIME_TO_ANSWER);
        // If it is gone, the missing answer tells why.
        _ = self.input.write_all(format!("{lines}\n").as_bytes());
    }

    fn receive(&mut self, time: Duration) -> Result<Answer, Fault> {
        let began = Instant::now();
        self.process.expect_answer_within(time);
        let answer = answer::read(&mut self.output, &self.launcher.privacy);
        let was_too_slow = self.process.stop_waiting();
        self.work += began.elapsed();
        let answer = answer.map_err(|error| match error {
            AnswerError::Ended(_) if was_too_slow => {
                Fault(format!("the game hangs: it gave no answer in {} s", time.as_secs()))
            }
            AnswerError::Ended(log) => {
                let last = log[log.len().saturating_sub(LAST_WORDS)..].iter();
                let words = String::from_iter(last.map(|line| format!("\n{line}")));
                Fault(format!("the game's process ended{}{words}", self.process.how_it_ended()))
            }
            AnswerError::Failed(message) => Fault(message),
            AnswerError::Nonsense(what) => nonsense(what),
        })?;
        answer.texts("saves").try_for_each(|name| self.keep_save(name))?;
        Ok(answer)
    }

    fn keep_save(&self, name: &str) -> Result<(), Fault> {
        let SavesFolder { folder, saves } = &*self.saves;
        if saves.has(name) || privacy::is_secret(name) {
            return Ok(());
        }
        Saves::check_name(name).map_err(Fault)?;
        let mut contents = Vec::new();
        File::open(folder.path().join(name))
            .and_then(|file| file.take(Saves::MAX_BYTES as u64).read_to_end(&mut contents))
            .map_err(|error| nonsense(format!("a save, {name}, that cannot be read: {error}")))?;
        saves.add(Save { name: name.into(), contents: contents.into() }).map_err(Fault)
    }
}

/// A path as the protocol writes it.
pub(crate) fn keys_of(path: &Path) -> serde_json::Value {
    let json = |key: &Key| match key {
        &Key::Index(index) => serde_json::Value::from(index),
        named => named.text().into(),
    };
    path.0.iter().map(json).collect()
}

fn nonsense(what: impl std::fmt::Display) -> Fault {
    Fault(format!("the game broke the protocol: it sent {what}"))
}
