//! What a run of a game in another process needs besides its seed and its input. None of it names
//! a program.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::tree::Pattern;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExternalInfo {
    /// What the game was given. They are only compared with those that it is given now.
    pub arguments: Vec<String>,
    /// The actions and axes that its code names.
    pub inputs_read: Vec<String>,
    pub screen: Option<[u32; 2]>,
    /// The fields that the hashes leave out.
    pub ignored: Vec<Pattern>,
    pub saves: Saves,
}

/// One of the player's files, as it was when the game first read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save {
    /// A relative path, with `/` between its parts.
    pub name: String,
    pub contents: Arc<[u8]>,
}

/// The saves of one run, which all its branches share. The list only grows.
#[derive(Clone, Debug, Default)]
pub struct Saves(Arc<Mutex<Vec<Save>>>);

impl PartialEq for Saves {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Saves {
    pub const MAX_BYTES: usize = 16 << 20;

    pub fn list(&self) -> Vec<Save> {
        self.lock().clone()
    }

    pub fn has(&self, name: &str) -> bool {
        self.lock().iter().any(|save| save.name == name)
    }

    /// The first contents under a name stay.
    pub fn add(&self, save: Save) -> Result<(), String> {
        Self::check_name(&save.name)?;
        let mut saves = self.lock();
        if saves.iter().any(|known| known.name == save.name) {
            return Ok(());
        }
        // The constant bounds the number of empty files.
        let bytes = |save: &Save| save.contents.len() + save.name.len() + 1024;
        if saves.iter().chain([&save]).map(bytes).sum::<usize>() > Self::MAX_BYTES {
            return Err(format!("with {}, the saves pass the limit of 16 MiB", save.name));
        }
        saves.push(save);
        Ok(())
    }

    /// A save is written below a folder, and must stay there on every system.
    pub fn check_name(name: &str) -> Result<(), String> {
        let is_plain = |part: &str| {
            !part.trim_matches(['.', ' ']).is_empty() && !part.contains(['\\', ':', '\0'])
        };
        match name.split('/').all(is_plain) {
            true => Ok(()),
            false => Err(format!("the name of a save, {name:?}, is not a plain relative path")),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Save>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
