//! Builds a run from chunks, and checks that each is in its place.

use std::{collections::BTreeSet, sync::Arc};

use tickscope_engine::StateHash;
use tickscope_format::{
    chunks::{
        Chunk,
        error::ReadError,
        types as stored,
        types::{ExactInput, LogSource, States},
    },
    entry::Entry,
    exact_inputs::InputName,
    exec::Exec,
    game::{ExternalInfo, GameInfo, Save, Saves},
    limits::Limit,
    picture::{MAX_SIDE, StoredPicture},
    results::LogLine,
    stored::{MAX_ROWS, SceneDetail, StateBlock, StateSpan},
};

use crate::{
    branch::Branch,
    entries::Log,
    recipe::Recipe,
    recording::load::{LoadedBlock, load_entries},
    run::{NamedBranch, Run},
    stored::BlockPager,
};

#[derive(Default)]
pub struct RunBuilder {
    /// Both are set by the first chunk. The run may have no branch yet.
    begun: Option<(Arc<GameInfo>, Run)>,
    pub(super) is_streamed: bool,
    pub(super) pager: BlockPager,
    base: Option<Arc<StateBlock>>,
}

impl RunBuilder {
    /// Goes on with a run that has only this branch.
    pub fn continuing(branch: Branch) -> Self {
        Self { begun: Some((branch.info.clone(), Run::new(0, branch))), ..Self::default() }
    }

    /// The current branch, even before it has a first state.
    pub fn branch(&self) -> Option<&Branch> {
        let (_, run) = self.begun.as_ref()?;
        Some(&run.branches.get(run.current)?.branch)
    }

    /// The run, once its current branch has a first state.
    pub fn so_far(&self) -> Option<&Run> {
        let (_, run) = self.begun.as_ref()?;
        (run.branches.get(run.current)?.branch.results.len() > 0).then_some(run)
    }

    /// Removes a last branch that has no first state. Returns whether there was one.
    pub(super) fn drop_empty_branch(&mut self) -> bool {
        let Some((_, run)) = &mut self.begun else { return false };
        let empty = run.branches.pop_if(|last| last.branch.results.len() == 0);
        run.current = run.current.min(run.branches.len().saturating_sub(1));
        empty.is_some()
    }

    pub fn apply(&mut self, chunk: Chunk) -> Result<(), ReadError> {
        self.apply_from_file(chunk, 0)
    }

    /// `end` is the offset in the file at which the chunk ends.
    pub(super) fn apply_from_file(&mut self, chunk: Chunk, end: u64) -> Result<(), ReadError> {
        let out_of_place = ReadError::chunk_out_of_place;
        let Some((info, run)) = &mut self.begun else { return self.begin(chunk) };
        let lacks_first_state = run.branches.last().is_some_and(|it| it.branch.results.len() == 0);
        let current = run.current;
        match chunk {
            Chunk::Play(block) => self.apply_play(LoadedBlock::of(block)?)?,
            Chunk::GameChanged(game) if info.has_reported_steps && run.branches.len() == 1 => {
                *info = changed_game(info, game)?;
                run.branch_mut().change_inputs(info.clone());
            }
            Chunk::End { .. } if lacks_first_state && info.has_reported_steps => {
                return Err(ReadError::NothingCaptured);
            }
            _ if lacks_first_state => return Err(out_of_place()),
            Chunk::End { bookmarks, .. } | Chunk::Arrange { bookmarks, .. }
                if !bookmarks.is_sorted_by(|a, b| a.0 < b.0) =>
            {
                return Err(ReadError::invalid("its bookmarks are out of order"));
            }
            Chunk::Root { name, config } => {
                add_branch(run, name, Branch::new(info.clone(), config))
            }
            Chunk::Fork { name, parent, entries } => {
                let mut branch = named(run, parent as usize)?.branch.clone();
                if entries > branch.log.len() as u64 {
                    return Err(out_of_place());
                }
                branch.truncate(entries as usize);
                add_branch(run, name, branch);
            }
            Chunk::End { current, bookmarks } if (current as usize) < run.branches.len() => {
                set_current_and_bookmarks(run, current, bookmarks);
            }
            Chunk::Arrange { branches, current, bookmarks } => {
                arrange(run, branches, current)?;
                set_current_and_bookmarks(run, current, bookmarks);
            }
            Chunk::States(states) => add_states(run, states, self.base.clone(), &self.pager, end)?,
            Chunk::Base(block) => {
                let block = StateBlock::in_memory(1, SceneDetail::Whole, block);
                self.base = Some(self.pager.keep(block, end).into());
            }
            Chunk::Lines(lines) => add_lines(&mut named(run, current)?.branch, lines)?,
            Chunk::Inputs(inputs) => add_inputs(&mut named(run, current)?.branch, inputs)?,
            Chunk::Recipe { branch, recipe } => {
                let recipe = recipe.map(|recipe| load_recipe(run, recipe)).transpose()?;
                named(run, branch as usize)?.recipe = recipe;
            }
            Chunk::RecipeLog { branch, entries } => {
                let recipe = named(run, branch as usize)?.recipe.as_mut();
                extend_log(&mut recipe.ok_or_else(out_of_place)?.log, load_entries(entries)?)?;
            }
            Chunk::FirstHash(hash) if info.has_reported_steps => {
                let hashes = &mut named(run, current)?.branch.results.hashes;
                hashes.replace_first(StateHash(u64::from_le_bytes(hash)));
            }
            Chunk::Streamed if run.branches.is_empty() => self.is_streamed = true,
            Chunk::Captured if run.branches.is_empty() && !info.is_external() => {
                Arc::make_mut(info).mark_captured()
            }
            Chunk::External { arguments, inputs_read, screen, ignored }
                if run.branches.is_empty() && info.is_replayable =>
            {
                let ignored = ignored.iter().map(|it| it.parse()).collect::<Result<_, String>>();
                let (ignored, saves) = (ignored.map_err(ReadError::invalid)?, Saves::default());
                let external = ExternalInfo { arguments, inputs_read, screen, ignored, saves };
                Arc::make_mut(info).mark_external(external);
            }
            Chunk::Save { name, contents } => {
                let saves = &info.external.as_ref().ok_or_else(out_of_place)?.saves;
                saves.add(Save { name, contents: contents.into() }).map_err(ReadError::invalid)?;
            }
            Chunk::Picture { exec, screen, jpeg } => {
                let jpeg = self.pager.keep_bytes(jpeg, end).into();
                let picture = StoredPicture { exec: Exec(exec), screen, jpeg };
                add_picture(&mut named(run, current)?.branch, picture)?;
            }
            _ => return Err(out_of_place()),
        }
        Ok(())
    }

    pub(super) fn apply_play(&mut self, block: LoadedBlock) -> Result<(), ReadError> {
        let (_, run) = self.begun.as_mut().ok_or_else(game_not_named)?;
        let branch = &mut named(run, run.current)?.branch;
        // Validate first, so that an invalid block leaves the branch unchanged.
        let execs = branch.lanes.execs.len() as u64 + block.steps;
        let log_len = (branch.log.len() + block.entries.len()) as u64;
        Limit::check(execs - 1, log_len, branch.results.channels()).map_err(ReadError::invalid)?;
        if !branch.info.has_reported_steps
            && block.entries.iter().any(|it| matches!(it, Entry::Capture(_)))
        {
            return Err(ReadError::invalid("a hosted run has an entry of a capture"));
        }
        let entries =
            block.append_results(execs as usize - branch.results.len(), &mut branch.results)?;
        entries.into_iter().try_for_each(|entry| branch.push(entry)).map_err(ReadError::invalid)
    }

    fn begin(&mut self, chunk: Chunk) -> Result<(), ReadError> {
        let Chunk::Run { seed, game } = chunk else {
            return Err(game_not_named());
        };
        let run = Run { seed, branches: Vec::new(), current: 0, bookmarks: Vec::new() };
        self.begun = Some((checked(game.into())?, run));
        Ok(())
    }
}

fn game_not_named() -> ReadError {
    ReadError::invalid("it does not begin by naming its game")
}

fn checked(info: GameInfo) -> Result<Arc<GameInfo>, ReadError> {
    info.check().map_err(|problem| ReadError::invalid(format!("its game has {problem}")))?;
    Ok(Arc::new(info))
}

/// Only the actions, axes and flags of a captured game can change.
fn changed_game(old: &GameInfo, new: stored::Game) -> Result<Arc<GameInfo>, ReadError> {
    let GameInfo { actions, axes, flags, .. } = new.into();
    checked(GameInfo { actions, axes, flags, ..old.clone() })
}

fn named(run: &mut Run, index: usize) -> Result<&mut NamedBranch, ReadError> {
    run.branches.get_mut(index).ok_or_else(ReadError::chunk_out_of_place)
}

fn add_branch(run: &mut Run, name: String, branch: Branch) {
    run.current = run.branches.len();
    run.branches.push(NamedBranch::new(name, branch));
}

fn arrange(run: &mut Run, branches: Vec<(u32, String)>, current: u32) -> Result<(), ReadError> {
    let kept: BTreeSet<usize> = branches.iter().map(|(old, _)| *old as usize).collect();
    if kept.len() < branches.len()
        || kept.last() >= Some(&run.branches.len())
        || current as usize >= branches.len()
    {
        return Err(ReadError::chunk_out_of_place());
    }
    // Move the branches: the budget's price for this chunk does not cover copies.
    let mut old: Vec<_> = run.branches.drain(..).map(Some).collect();
    let keep = |(index, name)| Some(NamedBranch { name, ..old[index as usize].take()? });
    run.branches = branches.into_iter().filter_map(keep).collect();
    Ok(())
}

fn set_current_and_bookmarks(run: &mut Run, current: u32, bookmarks: Vec<(u64, String)>) {
    (run.current, run.bookmarks) = (current as usize, Vec::new());
    bookmarks.into_iter().for_each(|(step, note)| run.bookmark(step, note));
}

fn add_states(
    run: &mut Run,
    states: States,
    base: Option<Arc<StateBlock>>,
    pager: &BlockPager,
    end: u64,
) -> Result<(), ReadError> {
    let States { branch, first_exec, first_row, execs, has_whole_scenes, block } = states;
    let results = &mut named(run, branch as usize)?.branch.results;
    let (first_row, count) = (usize::from(first_row), usize::from(execs));
    let is_inside = first_exec.saturating_add(execs.into()) <= results.len() as u64;
    if !is_inside || count == 0 || first_row + count > MAX_ROWS {
        return Err(ReadError::invalid("a block of states does not fit its steps"));
    }
    let detail = if has_whole_scenes { SceneDetail::Whole } else { SceneDetail::Player };
    let block = pager.keep(StateBlock::in_memory(first_row + count, detail, block), end);
    let execs = first_exec as usize..first_exec as usize + count;
    results.states.insert(StateSpan {
        execs,
        first_row,
        block: Arc::new(StateBlock { base, ..block }),
    });
    Ok(())
}

fn add_picture(Branch { results, .. }: &mut Branch, new: StoredPicture) -> Result<(), ReadError> {
    if new.exec.index() >= results.len()
        || results.pictures.last().is_some_and(|last| last.exec >= new.exec)
        || !new.screen.iter().all(|side| (1..=MAX_SIDE).contains(side))
    {
        return Err(ReadError::invalid("a picture does not fit its step"));
    }
    results.pictures.push(new);
    Ok(())
}

fn add_lines(branch: &mut Branch, lines: Vec<(u32, Arc<str>)>) -> Result<(), ReadError> {
    let (last_exec, log) = (branch.results.len() as u32 - 1, &mut branch.results.log);
    for (back, text) in lines {
        let exec = last_exec.checked_sub(back).map(Exec);
        let exec = exec.filter(|&exec| log.last().is_none_or(|last| last.exec <= exec));
        let exec = exec.ok_or_else(|| ReadError::invalid("its log lines are out of order"))?;
        log.push(LogLine { exec, text });
    }
    Ok(())
}

fn add_inputs(branch: &mut Branch, inputs: Vec<ExactInput>) -> Result<(), ReadError> {
    let (last_exec, known) = (branch.results.len() as u32 - 1, &mut branch.results.inputs);
    for ExactInput { seat, is_axis, name, values } in inputs {
        let name = InputName { seat, is_axis, name };
        for (back, value) in values {
            let exec = last_exec.checked_sub(back).map(Exec);
            if !exec.is_some_and(|exec| known.push(name.clone(), exec, value)) {
                return Err(ReadError::invalid("its input is out of order"));
            }
        }
    }
    Ok(())
}

fn load_recipe(run: &mut Run, recipe: stored::Recipe) -> Result<Recipe, ReadError> {
    let stored::Recipe { source, entries, pilot_again, is_dropped, steps } = recipe;
    let log = match source {
        LogSource::Branch(index) => Some(&named(run, index as usize)?.branch.log),
        LogSource::Recipe(index) => named(run, index as usize)?.recipe.as_ref().map(|it| &it.log),
    };
    let log = log.filter(|log| entries <= log.len() as u64);
    let mut log = log.ok_or_else(ReadError::chunk_out_of_place)?.clone();
    log.truncate(entries as usize);
    Ok(Recipe { log, pilot_again, is_dropped, steps })
}

fn extend_log(log: &mut Log, entries: Vec<Entry>) -> Result<(), ReadError> {
    Limit::check(0, (log.len() + entries.len()) as u64, 0).map_err(ReadError::invalid)?;
    entries.into_iter().for_each(|entry| log.push(entry));
    Ok(())
}
