//! Keeps a run away from the player's files, and thousands of trials away from the game's servers.
//! Only Linux lets a process give up these rights.

use std::{env, error::Error, path::PathBuf};

use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// It holds for this thread, and for the threads and programs that it starts.
pub fn enter(is_unseen: bool) {
    if let Err(error) = refuse_writes() {
        eprintln!("Tickscope cannot keep this game from writing to your files: {error}");
    }
    if is_unseen && let Err(error) = refuse_connections() {
        eprintln!("Tickscope cannot refuse this game's connections: {error}");
    }
}

fn refuse_writes() -> Result<(), Box<dyn Error>> {
    let folder = |name| env::var_os(name).map(PathBuf::from);
    // Pictures go beside the worker's own folder. The rest is for the drivers of graphics and sound.
    let own = folder("TICKSCOPE_FOLDER").and_then(|it| it.parent().map(PathBuf::from));
    let drivers = [
        folder("XDG_CACHE_HOME"),
        folder("XDG_RUNTIME_DIR"),
        Some("/dev".into()),
        Some("/proc".into()),
    ];
    let writes = AccessFs::from_write(ABI::V3);
    let rules = path_beneath_rules(own.iter().chain(drivers.iter().flatten()), writes);
    Ruleset::default().handle_access(writes)?.create()?.add_rules(rules)?.restrict_self()?;
    Ok(())
}

fn refuse_connections() -> Result<(), Box<dyn Error>> {
    let rule = |family: i32| {
        let is_family =
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, family as u64)?;
        SeccompRule::new(vec![is_family])
    };
    let rules = [(libc::SYS_socket, vec![rule(libc::AF_INET)?, rule(libc::AF_INET6)?])];
    let (refusal, arch) =
        (SeccompAction::Errno(libc::EACCES as u32), env::consts::ARCH.try_into()?);
    let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, refusal, arch)?;
    Ok(seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)?)
}
