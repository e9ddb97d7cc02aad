//! The names of fields that are only known at run time.

use std::{
    borrow::Cow,
    cell::Cell,
    collections::HashSet,
    sync::{LazyLock, Mutex, PoisonError},
};

/// These two bound the memory that is never freed.
const MAX_NAMES: usize = 20_000;
const MAX_NAME_BYTES: usize = 64;
const RECENT_NAMES: usize = 1024;

/// Each name is copied into every tree, which takes no allocation if it lasts for ever.
#[inline]
pub fn lasting_name(name: &str) -> Cow<'static, str> {
    thread_local!(static RECENT: [Cell<&'static str>; RECENT_NAMES] = const {
        [const { Cell::new("") }; RECENT_NAMES]
    });
    // A number is more likely the id of something that comes and goes.
    if name.len() > MAX_NAME_BYTES || name.starts_with(|first: char| first.is_ascii_digit()) {
        return Cow::Owned(name.into());
    }
    let hash =
        name.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    RECENT.with(|recent| {
        let slot = &recent[hash % RECENT_NAMES];
        if slot.get() != name {
            let Some(kept) = kept(name) else { return Cow::Owned(name.into()) };
            slot.set(kept);
        }
        Cow::Borrowed(slot.get())
    })
}

fn kept(name: &str) -> Option<&'static str> {
    static NAMES: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().or_else(|| {
        let name = &*(names.len() < MAX_NAMES).then(|| name.to_owned())?.leak();
        names.insert(name);
        Some(name)
    })
}
