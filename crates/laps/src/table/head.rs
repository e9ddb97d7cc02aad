//! Turns a file's bytes into a stream that the CSV parser can read.
//!
//! Only UTF-16 is transcoded. UTF-8 and Latin-1 agree on digits and delimiters, so there each text
//! cell is decoded by itself.

use std::io::Read;

use tickscope_run::text::decoding_reader;

use super::error::TableError;

/// The layout is detected from this many bytes. No line may be longer.
pub const HEAD_BYTES: usize = 1 << 20;
const SNIFF_BYTES: usize = 512;

pub struct Head {
    pub bytes: Vec<u8>,
    /// Whether the file ends here. If not, the head's last row may be cut anywhere.
    pub is_whole_file: bool,
}

/// The head of the text, and a reader for what follows it.
pub fn split_head(bytes: impl Read) -> Result<(Head, impl Read), TableError> {
    let mut text = decoding_reader(bytes);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    if head.trim_ascii().is_empty() {
        return Err(TableError::Empty);
    }
    // One zero can be a flaw in a cell. Binary formats have many.
    if head.iter().take(SNIFF_BYTES).filter(|&&byte| byte == 0).count() > 1 {
        return Err(TableError::NotText);
    }
    Ok((Head { is_whole_file: head.len() < HEAD_BYTES, bytes: head }, text))
}
