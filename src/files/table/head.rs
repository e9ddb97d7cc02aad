//! Turns a file's bytes into a stream that the CSV parser can read.
//!
//! Only UTF-16 is transcoded. UTF-8 and Latin-1 agree on digits and delimiters, so there each text
//! cell is decoded by itself.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::TableError;

/// The layout is detected from this many bytes. No line may be longer.
pub const HEAD_BYTES: usize = 1 << 20;
const SNIFF_BYTES: usize = 512;

pub struct Head {
    pub bytes: Vec<u8>,
    /// Whether the file ends here. If not, the head's last row may be cut anywhere.
    pub is_whole_file: bool,
}

/// The head of the text, and a reader for what follows it.
pub fn split_head<'a>(mut bytes: impl Read + 'a) -> Result<(Head, impl Read + 'a), TableError> {
    let mut start = Vec::new();
    bytes.by_ref().take(SNIFF_BYTES as u64).read_to_end(&mut start)?;
    let (encoding, mark_length) = Encoding::for_bom(&start).unwrap_or((guess_encoding(&start), 0));
    start.drain(..mark_length);

    let bytes = Cursor::new(start).chain(bytes);
    let mut text: Box<dyn Read + 'a> = if encoding == UTF_8 {
        Box::new(bytes)
    } else {
        Box::new(Transcoder {
            bytes: BufReader::new(bytes),
            decoder: encoding.new_decoder_without_bom_handling(),
            decoded: Cursor::default(),
        })
    };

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

/// Without a byte-order mark, UTF-16 shows as a zero in every other byte.
fn guess_encoding(start: &[u8]) -> &'static Encoding {
    let mostly_zero = |offset| {
        let zeros = start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        zeros * 3 > start.len()
    };
    match (mostly_zero(0), mostly_zero(1)) {
        (false, true) => UTF_16LE,
        (true, false) => UTF_16BE,
        _ => UTF_8,
    }
}

struct Transcoder<R> {
    bytes: BufReader<R>,
    decoder: Decoder,
    decoded: Cursor<String>,
}

impl<R: Read> Read for Transcoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let bytes = self.bytes.fill_buf()?;
            if bytes.is_empty() {
                break;
            }
            let mut text = String::with_capacity(bytes.len() * 2 + 8);
            let (_, consumed, _) = self.decoder.decode_to_string(bytes, &mut text, false);
            self.bytes.consume(consumed);
            self.decoded = Cursor::new(text);
        }
        self.decoded.read(buffer)
    }
}
