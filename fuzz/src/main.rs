//! Fuzzes the parser named in `PARSER`. See `fuzz/run`.

#![no_main]

#[path = "../../sample_sims/platformer/mod.rs"]
mod platformer;

use std::{env, fs, sync::LazyLock};

use tickscope::internals::Parser;

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let name = env::var("PARSER").unwrap_or_default();
    Parser::named::<platformer::Platformer>(&name).expect("PARSER names no parser")
});

fn write_seeds() {
    let Some(corpus) = env::var_os("CORPUS") else { return };
    for (number, seed) in PARSER.seeds().into_iter().enumerate() {
        let path = std::path::Path::new(&corpus).join(format!("seed-{number}"));
        fs::write(path, seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    PARSER.check(input);
});
