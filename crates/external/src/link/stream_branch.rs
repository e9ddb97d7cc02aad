//! Appends the chunks of a link to a branch.
//!
//! A game numbers its actions, axes and executions from the start of its connection. The branch may
//! be in a run with other connections, or go on from a state that was loaded, so they are renumbered.

use std::sync::Arc;

use tickscope_engine::{MAX_AXES, indices_in};
use tickscope_format::{
    chunks::{Chunk, StepBlock, types::Entry as StoredEntry},
    game::GameInfo,
};
use tickscope_record::link::protocol::Note;
use tickscope_run::{branch::Branch, recording::RunBuilder};

use super::update::Update;

pub struct StreamBranch {
    /// A capture has none, and says 0.
    pub seed: u64,
    builder: RunBuilder,
    /// The game as its connection describes it.
    sent_game: GameInfo,
    sent_execs: u64,
    /// The first execution since the last load: its number in the connection, and in the branch.
    start: (u64, u64),
    config: Arc<str>,
}

impl StreamBranch {
    /// Starts with a connection's first update. `known` is the game of the run that it will join.
    pub fn start(update: Update, known: Option<&GameInfo>) -> Result<Self, String> {
        let mut chunks = update.chunks.into_iter().peekable();
        let (
            Some(Chunk::Run { seed, game }),
            captured,
            Some(Chunk::Streamed),
            Some(Chunk::Root { config, .. }),
        ) = (
            chunks.next(),
            chunks.next_if(|it| matches!(it, Chunk::Captured)),
            chunks.next(),
            chunks.next(),
        )
        else {
            return Err("it does not begin as a recording does".into());
        };
        let sent_game = checked(game.into())?;
        let info = match captured {
            Some(_) => {
                let bare = GameInfo::captured(&sent_game.name, sent_game.steps_per_second);
                with_inputs_of(
                    known.unwrap_or(&bare),
                    &GameInfo { channels: Vec::new(), ..sent_game.clone() },
                )
            }
            None => sent_game.clone(),
        };
        let config = config_in(&update.notes).filter(|_| info.has_reported_steps).unwrap_or(config);
        let builder = RunBuilder::continuing(Branch::new(info.into(), config.clone()));
        let mut stream = Self { seed, builder, sent_game, sent_execs: 0, start: (0, 0), config };
        chunks.try_for_each(|chunk| stream.apply(chunk))?;
        stream.builder.so_far().ok_or("its first message has no step")?;
        Ok(stream)
    }

    /// Whether the first update of a connection can join a run of this game and seed.
    pub fn is_of(update: &Update, known: &GameInfo, known_seed: u64) -> bool {
        match &update.chunks[..] {
            [Chunk::Run { game, .. }, Chunk::Captured, ..] => {
                known.has_reported_steps
                    && (&game.name, game.steps_per_second) == (&known.name, known.steps_per_second)
            }
            // The branches of a run are replayed from one seed, and have the same channels.
            [Chunk::Run { game, seed }, ..] => (*seed, &game.clone().into()) == (known_seed, known),
            _ => false,
        }
    }

    pub fn branch(&self) -> &Branch {
        self.builder.branch().expect("it starts with a branch")
    }

    /// The next steps follow the end of `base`.
    pub fn continue_from(&mut self, mut base: Branch) {
        base.change_inputs(self.branch().info.clone());
        self.start = (self.sent_execs, base.results.len() as u64);
        self.builder = RunBuilder::continuing(base);
    }

    /// Takes the actions and axes that other connections have added to the run.
    pub fn add_inputs(&mut self, other: &GameInfo) -> Result<(), String> {
        let info = with_inputs_of(&self.branch().info, other);
        if info == *self.branch().info {
            Ok(())
        } else {
            self.build(Chunk::GameChanged(info.into()))
        }
    }

    /// After an error, the branch has the chunks before the bad one.
    pub fn append(&mut self, notes: &[Note], chunks: Vec<Chunk>) -> Result<(), String> {
        self.config = config_in(notes).unwrap_or(self.config.clone());
        // A recorder logs its configs itself.
        if self.branch().info.has_reported_steps && *self.branch().lanes.config() != self.config {
            let entries = vec![StoredEntry::Config(self.config.clone())];
            self.build(Chunk::Play(StepBlock { entries, ..StepBlock::default() }))?;
        }
        chunks.into_iter().try_for_each(|chunk| self.apply(chunk))
    }

    fn apply(&mut self, chunk: Chunk) -> Result<(), String> {
        match chunk {
            Chunk::GameChanged(game) if self.branch().info.has_reported_steps => {
                self.sent_game = GameInfo { channels: Vec::new(), ..checked(game.into())? };
                self.add_inputs(&self.sent_game.clone())
            }
            Chunk::Play(mut block) if !self.branch().info.has_reported_steps => {
                // After a load it states its config, which this branch may have already.
                if let [StoredEntry::Config(text), ..] = &block.entries[..]
                    && self.start.1 > 0
                    && self.start.0 == self.sent_execs
                    && text == self.branch().lanes.config()
                {
                    block.entries.remove(0);
                }
                self.sent_execs += block.hashes.len() as u64;
                self.build(Chunk::Play(block))
            }
            Chunk::Play(mut block) => {
                self.sent_execs += block.hashes.len() as u64;
                self.renumber_inputs(&mut block.entries)?;
                self.build(Chunk::Play(block))
            }
            Chunk::States(mut states) => {
                let since = states.first_exec.checked_sub(self.start.0);
                let since = since.ok_or("it sent a state from before its last load")?;
                states.first_exec = since.saturating_add(self.start.1);
                self.build(Chunk::States(states))
            }
            Chunk::Lines(_) | Chunk::Inputs(_) => self.build(chunk),
            _ => Err("it sent a chunk that a link does not carry".into()),
        }
    }

    fn build(&mut self, chunk: Chunk) -> Result<(), String> {
        self.builder.apply(chunk).map_err(|error| error.to_string())
    }

    fn renumber_inputs(&self, entries: &mut [StoredEntry]) -> Result<(), String> {
        use StoredEntry::*;
        let info = &self.branch().info;
        for entry in entries {
            match entry {
                Levels { held, axes, .. } => {
                    (*held, *axes) = (self.held_in(info, *held), self.axes_in(info, axes));
                }
                Frame { .. } | Rewind { .. } | Start { .. } | Skip(_) | Recount | Rate(_) => {}
                _ => return Err("it sent an entry that a capture does not have".into()),
            }
        }
        Ok(())
    }

    fn held_in(&self, info: &GameInfo, sent: u64) -> u64 {
        let names =
            indices_in(sent).filter_map(|index| self.sent_game.actions.get(usize::from(index)));
        let indices = names.filter_map(|name| info.actions.iter().position(|known| known == name));
        indices.fold(0, |held, index| held | 1 << index)
    }

    fn axes_in(&self, info: &GameInfo, sent: &[i16; MAX_AXES]) -> [i16; MAX_AXES] {
        let mut axes = [0; MAX_AXES];
        for axis in &self.sent_game.axes {
            if let Some(known) = info.axes.iter().find(|known| known.name == axis.name) {
                axes[known.number] = known.level_of(axis.value_of(sent[axis.number]));
            }
        }
        axes
    }
}

fn config_in(notes: &[Note]) -> Option<Arc<str>> {
    notes.iter().find_map(|note| match note {
        Note::Config(text) => Some(text.as_str().into()),
        _ => None,
    })
}

fn checked(game: GameInfo) -> Result<GameInfo, String> {
    game.check().map_err(|problem| format!("its game has {problem}"))?;
    Ok(game)
}

/// All that `known` has keeps its number, and each axis gets the wider of its two reaches.
fn with_inputs_of(known: &GameInfo, other: &GameInfo) -> GameInfo {
    let mut info = known.extended_by(other);
    for axis in &mut info.axes {
        let same = other.axes.iter().find(|other| other.name == axis.name);
        axis.reach = axis.reach.max(same.map_or(0.0, |same| same.reach));
    }
    info
}
