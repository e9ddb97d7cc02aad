//! `conform`: whether a program keeps the worker protocol.

use serde_json::json;
use tickscope_external::{Check, ExternalGame, GameCommand};
use tickscope_format::{files::error::FileError, words::counted};

use super::output::{Failure, Output};

pub fn conform(command: GameCommand, output: Output) -> Result<(), Failure> {
    let path = command.path.clone();
    path.metadata().map_err(|error| FileError::from_io(&path, &error))?;
    let results = ExternalGame::open(command).and_then(|game| tickscope_external::conform(&game));
    let starts = Check { name: "starts", failure: results.as_ref().err().map(ToString::to_string) };
    let checks = Vec::from_iter([starts].into_iter().chain(results.unwrap_or_default()));

    let failed = checks.iter().filter(|check| check.failure.is_some()).count();
    let each = checks
        .iter()
        .map(|it| json!({ "name": it.name, "ok": it.failure.is_none(), "failure": it.failure }));
    output.print_lines(&json!({ "ok": failed == 0, "checks": Vec::from_iter(each) }), || {
        let line = |Check { name, failure }: &Check| match failure {
            Some(failure) => format!("FAILED  {name}: {failure}"),
            None => format!("ok      {name}"),
        };
        checks.iter().map(line).collect()
    })?;
    match failed {
        0 => Ok(()),
        _ => Err(Failure::Check(format!("{} failed {}", path.display(), counted(failed, "check")))),
    }
}
