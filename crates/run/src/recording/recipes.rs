//! Writes recipes, so that a log which many of them share is stored once.

use std::io::{self, Write};

use tickscope_format::chunks::{
    Chunk, ChunkWriter, store_entries, types as stored, types::LogSource,
};

use crate::{entries::Log, recipe::Recipe, run::NamedBranch};

/// Gives `recipe` to the branch `slot` of the file, unless it has it. `written` lists the file's
/// branches.
pub fn write_recipe(
    chunks: &mut ChunkWriter<impl Write>,
    written: &[NamedBranch],
    slot: usize,
    recipe: Option<&Recipe>,
) -> io::Result<()> {
    let branch = slot as u32;
    let recipe = match (written[slot].recipe.as_ref(), recipe) {
        (None, None) => return Ok(()),
        (Some(old), Some(new)) if is_same(old, new) => return Ok(()),
        (Some(_), None) => return chunks.write(&Chunk::Recipe { branch, recipe: None }),
        (_, Some(new)) => new,
    };
    let &Recipe { ref log, pilot_again, is_dropped, steps } = recipe;
    let (mut done, source) = longest_start(written, log);
    let recipe = stored::Recipe { source, entries: done as u64, pilot_again, is_dropped, steps };
    chunks.write(&Chunk::Recipe { branch, recipe: Some(recipe) })?;
    while done < log.len() {
        let end = log.end_of_chunk(done);
        chunks.write(&Chunk::RecipeLog { branch, entries: store_entries(log.range(done..end)) })?;
        done = end;
    }
    Ok(())
}

fn is_same(a: &Recipe, b: &Recipe) -> bool {
    let outline = |it: &Recipe| (it.pilot_again, it.is_dropped, it.steps, it.log.len());
    outline(a) == outline(b) && common_entries(&a.log, &b.log) == a.log.len()
}

/// The log in the file that has the most of the start of `log`, and how many entries that is.
fn longest_start(written: &[NamedBranch], log: &Log) -> (usize, LogSource) {
    let numbered = || written.iter().zip(0..written.len() as u32).rev();
    let recipes = numbered()
        .filter_map(|(named, slot)| Some((&named.recipe.as_ref()?.log, LogSource::Recipe(slot))));
    let branches = numbered().map(|(named, slot)| (&named.branch.log, LogSource::Branch(slot)));
    let mut best = (0, LogSource::Branch(0));
    for (other, source) in recipes.chain(branches) {
        if best.0 < log.len().min(other.len()) {
            best = std::cmp::max_by_key((common_entries(log, other), source), best, |it| it.0);
        }
    }
    best
}

fn common_entries(a: &Log, b: &Log) -> usize {
    let end = a.len().min(b.len());
    (a.shared_with(b)..end).find(|&index| a.at(index) != b.at(index)).unwrap_or(end)
}
