//! What the game's thread tells the writer thread.

use std::sync::Arc;

use tickscope_engine::sim::Scene;
use tickscope_format::tree::{Tape, TapeReader, TapeWriter, Timer, Value};

use crate::{
    background::{Backlog, Fill, Queue},
    encoding::CapturedStep,
    link::{game::StepSender, protocol::Note},
};

const BYTES_TO_WAKE: usize = 1 << 20;
const MAX_BYTES_WAITING: usize = 16 << 20;

#[derive(Default)]
pub struct Batch {
    pub messages: Vec<Message>,
    pub tape: Tape,
    pub bytes: usize,
}

impl Backlog for Batch {
    #[inline]
    fn fill(&self) -> Fill {
        Fill::of(self.bytes, BYTES_TO_WAKE, MAX_BYTES_WAITING)
    }
}

impl Queue<Batch> {
    pub fn push(&self, message: Message) {
        self.push_with_tape(message, None);
    }

    /// Empties `tape`.
    pub fn push_with_tape(&self, message: Message, tape: Option<&mut TapeWriter>) {
        self.add(|batch| {
            let before = batch.tape.bytes();
            if let Some(tape) = tape {
                tape.move_to(&mut batch.tape);
            }
            batch.bytes += message.bytes() + batch.tape.bytes() - before;
            batch.messages.push(message);
            Ok(())
        });
    }
}

pub enum Message {
    Frame {
        dt_ns: u64,
    },
    Alpha(f32),
    /// Its state is on the tape, after its input and events.
    Step {
        number: Option<u64>,
        extras: Option<Box<StepExtras>>,
    },
    /// The steps that follow also go to a window. Each has a number.
    Link(Box<StepSender>),
    LinkNote(Box<Note>),
    Confirmed(u64),
}

#[derive(Default)]
pub struct StepExtras {
    pub on_tape: Vec<OnTape>,
    pub is_predicted: bool,
    pub log: Vec<Arc<str>>,
    pub timers: Vec<(String, Timer)>,
    pub scene: Option<Scene>,
}

/// What the next value on the tape is.
pub enum OnTape {
    Input { seat: usize },
    Event,
}

impl Message {
    /// About the memory that it holds, without its part of the tape.
    fn bytes(&self) -> usize {
        const BYTES_PER_ITEM: usize = 128;
        let Self::Step { extras: Some(extras), .. } = self else { return size_of::<Self>() };
        let shapes = extras.scene.as_ref().map_or(0, |scene| scene.shapes.len());
        (2 + shapes + extras.log.len() + extras.timers.len()) * BYTES_PER_ITEM
    }
}

impl StepExtras {
    pub fn into_step(self, number: Option<u64>, tape: &mut TapeReader) -> CapturedStep {
        let Self { on_tape, is_predicted, log, timers, scene } = self;
        let mut step = CapturedStep {
            number,
            scene,
            is_predicted,
            log,
            timers,
            ..CapturedStep::of(Value::Unit)
        };
        for part in on_tape {
            match (part, tape.read()) {
                (OnTape::Input { seat }, input) => step.inputs[seat] = Some(input),
                (OnTape::Event, event) => step.add_event(event),
            }
        }
        CapturedStep { state: tape.read(), ..step }
    }
}
