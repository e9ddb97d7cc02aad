//! Lists the files of the shims, which the program carries.

use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-changed=shims");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR").unwrap()).join("shims");
    let (mut folders, mut entries) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "py" || it == "lua" || it == "gd") {
                let name = path.strip_prefix(&root).unwrap();
                // Not the whole path, since cargo reuses this list for a checkout that has moved.
                let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/shims/", {name:?})"#);
                entries.push(format!("({name:?}, include_str!({path}))"));
            }
        }
    }
    entries.sort();
    let list = Path::new(&env::var("OUT_DIR").unwrap()).join("shims.rs");
    fs::write(list, format!("&[{}]", entries.join(","))).unwrap();
}
