//! `test` and `mcp` on the packaged pygame games, through the real binary.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    Outcome,
    external::{GAMES, Game, is_installed, unseen_python},
    process::TICKSCOPE,
    report::{self, Goal, percentile, scaled, time},
};

fn tickscope(subcommand: &str, game: &Game, python: &Path) -> Command {
    let mut command = Command::new(TICKSCOPE);
    command.args([subcommand, "--game", game.path, "--runtime"]).arg(python);
    command
}

pub fn script_of(game: &Game, steps: u64) -> String {
    let items = (1..=steps).flat_map(|step| {
        game.keys_at(step).into_iter().map(move |(key, is_down)| {
            format!("Until({}), {}({key:?}), ", step - 1, if is_down { "Press" } else { "Release" })
        })
    });
    format!("{}Until({steps})", String::from_iter(items))
}

pub fn test() -> Outcome {
    let cores = thread::available_parallelism()?.get() as u64;
    let count = scaled(100).next_multiple_of(cores);
    for game in GAMES.iter().filter(|game| is_installed(game)) {
        let (folder, steps) = (tempfile::tempdir()?, 10 * game.steps_per_second);
        let (python, tests) = (unseen_python(game, folder.path())?, folder.path().join("tests"));
        let (config, script) = (game.config(), script_of(game, steps));
        let text = format!("(config: {config:?}, script: [{script}, Expect(\"step == {steps}\")])");
        fs::create_dir(&tests)?;
        (0..count).try_for_each(|nth| fs::write(tests.join(format!("{nth}.ron")), &text))?;
        // A game's first start makes its folder of saves, which two cannot do at once.
        game.bare_time(&python, steps)?;
        let ours = time(|| match tickscope("test", game, &python).arg(&tests).output()? {
            output if output.status.success() => Ok(()),
            output => Err(String::from_utf8_lossy(&output.stdout).into()),
        })?;
        let bare = time(|| {
            let share = || (0..count / cores).all(|_| game.bare_time(&python, steps).is_ok());
            let have_run = thread::scope(|scope| {
                let threads = Vec::from_iter((0..cores).map(|_| scope.spawn(share)));
                threads.into_iter().all(|it| it.join().unwrap_or(false))
            });
            Ok(have_run.then_some(()).ok_or("the bare game failed")?)
        })?;
        println!("{}", game.path);
        report::row(
            &format!("    {count} tests of ten seconds / the bare game"),
            ours,
            bare,
            Goal::AtMost(1.5),
        );
    }
    Ok(())
}

pub fn mcp() -> Outcome {
    for game in GAMES.iter().filter(|game| is_installed(game)) {
        let folder = tempfile::tempdir()?;
        let mut server = tickscope("mcp", game, &unseen_python(game, folder.path())?);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut input = server.stdin.take().expect("it is piped");
        let mut lines = BufReader::new(server.stdout.take().expect("it is piped")).lines();
        let mut ask = |method: &str, params: Value| -> Outcome {
            writeln!(
                input,
                "{}",
                json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
            )?;
            let answer: Value = serde_json::from_str(&lines.next().ok_or("the server ended")??)?;
            match answer["result"].is_object() && answer["result"]["isError"] != true {
                true => Ok(()),
                false => Err(answer.to_string().into()),
            }
        };
        let client = json!({ "name": "benchmark", "version": "1" });
        ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        )?;
        let mut call = |name: &str, arguments| {
            ask("tools/call", json!({ "name": name, "arguments": arguments }))
        };
        let set =
            Vec::from_iter(game.constants.iter().map(|(name, value)| format!("{name}={value}")));
        call("open", json!({ "set": set }))?;
        call(
            "play",
            json!({ "script": script_of(game, 30 * game.steps_per_second), "show": [game.player] }),
        )?;
        let times = (0..scaled(300)).map(|_| time(|| call("play", json!({}))));
        let mut times = times.collect::<Outcome<Vec<_>>>()?;
        println!("{}", game.path);
        for (name, percent) in [("median", 50), ("95th percentile", 95)] {
            let work = format!("    A call of `play` for one step, {name}");
            report::alone(&work, percentile(&mut times, percent), Duration::from_millis(20));
        }
        drop(input);
        server.wait()?;
    }
    Ok(())
}
