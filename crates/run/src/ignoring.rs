//! The hash of an external game's state, which leaves out the fields that the person ignores.

use std::sync::Arc;

use tickscope_engine::{Digest, StateHash};
use tickscope_format::{
    exec::Exec,
    game::Fault,
    hashes::Hashes,
    tree::{Pattern, Value},
};
use twox_hash::XxHash3_64;

use crate::{branch::Branch, job::Progress, replay::Halt, run::Run, source::StoredSource};

/// It depends only on the tree, so a run can be hashed again without its game.
pub fn digest_of(tree: &Value, ignored: &[Pattern]) -> Digest {
    let bytes = if ignored.is_empty() {
        tree.to_bytes()
    } else {
        let mut kept = tree.clone();
        ignored.iter().for_each(|pattern| pattern.remove_from(&mut kept));
        kept.to_bytes()
    };
    let hash = StateHash(XxHash3_64::oneshot(&bytes));
    Digest { hash, data_bytes: bytes.len(), collections: 0, timers: 0 }
}

impl Run {
    /// Hashes an external game's run again without these fields, which stay in its states. Its
    /// `Sources` must be made anew if this returns true. After an error, the run is as it was.
    pub fn ignore_fields(&mut self, fields: &[Pattern], progress: &Progress) -> Result<bool, Halt> {
        let mut info = self.branch().info.clone();
        let Some(external) = &mut Arc::make_mut(&mut info).external else { return Ok(false) };
        let before = external.ignored.len();
        for field in fields {
            if !external.ignored.iter().any(|it| it.to_string() == field.to_string()) {
                external.ignored.push(field.clone());
            }
        }
        if external.ignored.len() == before {
            return Ok(false);
        }
        let (ignored, mut branches) = (external.ignored.clone(), self.branches.clone());
        for (done, named) in branches.iter_mut().enumerate() {
            if !named.is_dropped() {
                hash_again(&mut named.branch, &ignored, &progress.part(done, self.branches.len()))?;
            }
            named.branch.info = info.clone();
        }
        self.branches = branches;
        Ok(true)
    }
}

fn hash_again(branch: &mut Branch, ignored: &[Pattern], progress: &Progress) -> Result<(), Halt> {
    let (mut source, count) = (StoredSource::default(), branch.results.len());
    let mut hashes = Hashes::default();
    for exec in (0..count).map(Exec::at) {
        progress.report(exec.index(), count)?;
        let lacking = || Fault("its state is not stored, so no field of it can be ignored".into());
        let tree = source.state(branch, exec).and_then(|it| it.ok_or_else(lacking)?.shared_tree());
        let tree = tree.map_err(Halt::at(branch.lanes.exec(exec).step))?;
        hashes.push(digest_of(&tree, ignored).hash);
    }
    branch.results.hashes = hashes;
    Ok(())
}
