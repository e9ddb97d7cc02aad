//! The pages of the manual, as text. `tutorials.rs` runs their commands.

use std::{
    fs,
    path::{Path, PathBuf},
};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A fenced block, and the prose between it and the block before.
pub struct Block {
    pub before: String,
    pub language: String,
    pub text: String,
}

pub fn read(page: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(page)).unwrap()
}

pub fn blocks_of(page: &str) -> Vec<Block> {
    let text = read(page);
    let parts = Vec::from_iter(text.split("```"));
    Vec::from_iter(parts.as_chunks().0.iter().map(|&[before, block]| {
        let (language, text) = block.split_once('\n').unwrap();
        Block { before: before.into(), language: language.into(), text: text.into() }
    }))
}

fn prose_of(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "docs/tutorials", "docs/how-to", "docs/reference"];
    let entries = folders.iter().flat_map(|it| Path::new(ROOT).join(it).read_dir().unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn links_in(page: &Path) -> Vec<String> {
    let prose = prose_of(page);
    let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    links.filter(|link| !link.contains("://")).map(String::from).collect()
}

/// As GitHub makes them from the headings.
fn anchors_in(page: &Path) -> Vec<String> {
    let prose = prose_of(page);
    let headings = prose.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    Vec::from_iter(headings.map(|(_, heading)| {
        let is_dropped = |it: char| !it.is_alphanumeric() && !"-_ ".contains(it);
        heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
    }))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in links_in(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors_in(&target).iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let (root, readme) = (Path::new(ROOT), Path::new(ROOT).join("README.md"));
    let linked = Vec::from_iter(links_in(&readme).iter().map(|link| root.join(link)));
    let left_out = Vec::from_iter(pages().into_iter().filter(|page| !linked.contains(page)));
    assert_eq!(left_out, [readme]);
}

#[test]
fn the_code_in_a_tutorial_is_that_of_its_sample() {
    for (page, language, sample) in [
        ("rust", "rust", "ledge_rust/ledge.rs"),
        ("bevy", "rust", "ledge_bevy/ledge.rs"),
        ("log", "python", "ledge_log/ledge_log.py"),
    ] {
        let sample = read(format!("sample_sims/{sample}"));
        let blocks = blocks_of(&format!("docs/tutorials/{page}.md"));
        let own = blocks.iter().take_while(|it| !it.before.contains("## Your own game"));
        let code = Vec::from_iter(own.filter(|it| it.language == language));
        assert!(!code.is_empty(), "{page} shows no code");
        for line in code.iter().flat_map(|block| block.text.lines()).map(str::trim) {
            assert!(line == "// …" || sample.contains(line), "{page}: {line}");
        }
    }
}
