//! The code in `docs/tutorials/rust.md`. Its first block is compiled by itself as a doctest, and
//! `guide/mortar.rs` is the file that a reader has at the end.

#[allow(dead_code, reason = "its `main` is only compiled")]
#[rustfmt::skip]
mod mortar;

const PAGE: &str = include_str!("../../docs/tutorials/rust.md");

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// The lines of all blocks in one language.
fn lines_of_blocks(language: &str) -> Vec<&'static str> {
    let blocks = PAGE.split("```").skip(1).step_by(2).filter(|block| block.starts_with(language));
    blocks.flat_map(|block| lines(block).into_iter().skip(1)).collect()
}

#[test]
fn the_page_has_just_the_code_that_is_tested() {
    let (mut shown, mut tested) = (lines_of_blocks("rust"), lines(include_str!("guide/mortar.rs")));
    // Later blocks go in the middle of the first.
    shown.sort_unstable();
    tested.sort_unstable();
    assert_eq!(shown, tested);
    assert_eq!(lines_of_blocks("ron"), lines(include_str!("../scenarios/first_hit.ron")));
}
