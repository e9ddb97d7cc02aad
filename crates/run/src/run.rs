//! A run: a seed, and the branches played from it.

use tickscope_format::exec::Exec;

use crate::{branch::Branch, entries::Log, recipe::Recipe};

/// A rough size of a branch for each step, without its channels.
const BYTES_PER_STEP: usize = 64;

#[derive(Clone)]
pub struct NamedBranch {
    pub name: String,
    pub branch: Branch,
    /// Set while the branch holds nothing but the replay of a log under one config.
    pub recipe: Option<Recipe>,
}

impl NamedBranch {
    pub fn new(name: String, branch: Branch) -> Self {
        Self { name, branch, recipe: None }
    }

    pub fn is_dropped(&self) -> bool {
        self.recipe.as_ref().is_some_and(|recipe| recipe.is_dropped)
    }

    /// The log to play under another config.
    pub fn log_to_replay(&self, pilot_again: bool) -> &Log {
        match &self.recipe {
            // What the pilot pressed under this config is only in the branch's own log.
            Some(recipe) if pilot_again || !recipe.pilot_again => &recipe.log,
            _ => &self.branch.log,
        }
    }

    /// An estimate of the memory that [`drop_results`](Self::drop_results) would free.
    pub fn droppable_bytes(&self) -> usize {
        let Branch { lanes, results, .. } = &self.branch;
        let can_drop = self.recipe.is_some() && !self.is_dropped();
        if can_drop { lanes.execs.len() * (BYTES_PER_STEP + 4 * results.channels()) } else { 0 }
    }

    pub fn drop_results(&mut self) {
        let (Some(recipe), old) = (&mut self.recipe, &self.branch) else { return };
        // A new branch, since a truncated one would keep its first blocks.
        let mut start = Branch::new(old.info.clone(), old.lanes.configs[0].clone());
        let channels: Vec<f32> =
            (0..old.results.channels()).map(|it| old.results.channel(Exec::START, it)).collect();
        start.results.push_row(
            old.results.hash(Exec::START),
            &channels,
            old.results.flags(Exec::START),
        );
        (self.branch, recipe.is_dropped) = (start, true);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bookmark {
    pub step: u64,
    pub note: String,
}

/// Cheap to clone, which is how undo and background saves work.
#[derive(Clone)]
pub struct Run {
    pub seed: u64,
    /// Never empty, oldest first.
    pub branches: Vec<NamedBranch>,
    pub current: usize,
    /// In order of step.
    pub bookmarks: Vec<Bookmark>,
}

impl Run {
    pub fn new(seed: u64, branch: Branch) -> Self {
        let branches = vec![NamedBranch::new("Original".into(), branch)];
        Self { seed, branches, current: 0, bookmarks: Vec::new() }
    }

    pub fn branch(&self) -> &Branch {
        &self.branches[self.current].branch
    }

    pub fn current(&self) -> &NamedBranch {
        &self.branches[self.current]
    }

    /// The branches whose results have not been dropped, with their indices.
    pub fn whole_branches(&self) -> impl Iterator<Item = (usize, &NamedBranch)> + Clone {
        self.branches.iter().enumerate().filter(|(_, named)| !named.is_dropped())
    }

    pub fn branch_mut(&mut self) -> &mut Branch {
        &mut self.branches[self.current].branch
    }

    /// Makes `branch` the current one, and keeps the one that was.
    pub fn fork(&mut self, name: &str, branch: Branch) {
        self.current = self.branches.len();
        self.branches.push(NamedBranch::new(String::new(), branch));
        self.rename(self.current, name);
    }

    /// A name that another branch has gets a number, since the ghost is found by its name.
    pub fn rename(&mut self, index: usize, name: &str) {
        let others = || self.branches.iter().enumerate().filter(|(other, _)| *other != index);
        let is_free = |name: &String| others().all(|(_, other)| other.name != *name);
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let name = std::iter::once(name.to_owned()).chain(numbered).find(is_free);
        self.branches[index].name = name.unwrap_or_default();
    }

    /// For a file from a release that let two branches share a name. The older one keeps it.
    pub fn make_names_distinct(&mut self) {
        let mut seen = std::collections::HashSet::new();
        for index in 0..self.branches.len() {
            if let Some(name) = seen.replace(self.branches[index].name.clone()) {
                self.branches[index].name = format!("{name} ({})", index + 1);
                self.rename(index, &self.branches[index].name.clone());
            }
        }
    }

    /// Removes a branch, unless it is the only one. If it was current, the nearest whole one takes over.
    pub fn delete(&mut self, index: usize) {
        if self.branches.len() > 1 && index < self.branches.len() {
            self.branches.remove(index);
            if self.current >= index {
                self.current = self.current.saturating_sub(1);
            }
            let whole = self.whole_branches().map(|(index, _)| index);
            self.current = whole.min_by_key(|it| it.abs_diff(self.current)).unwrap_or(self.current);
        }
    }

    /// Adds a bookmark, or changes the note of the one at that step.
    pub fn bookmark(&mut self, step: u64, note: String) {
        match self.bookmarks.binary_search_by_key(&step, |bookmark| bookmark.step) {
            Ok(index) => self.bookmarks[index].note = note,
            Err(index) => self.bookmarks.insert(index, Bookmark { step, note }),
        }
    }
}
