//! Reads text files in the encodings that editors and spreadsheets save.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use tickscope_format::{
    config::MAX_BYTES,
    files::error::{FileError, open_file},
};

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The encoding of a file with no byte-order mark is guessed from this many bytes.
const GUESS_BYTES: usize = 512;

/// Unpacks gzip, and passes other bytes through.
pub enum Unpacked<R> {
    Plain(BufReader<R>),
    Gzip(Box<MultiGzDecoder<BufReader<R>>>),
}

impl<R: Read> Unpacked<R> {
    pub fn new(bytes: R) -> Self {
        let mut bytes = BufReader::new(bytes);
        // If this read fails, the caller's first read tries again and reports the error.
        match bytes.fill_buf().is_ok_and(|start| start.starts_with(&GZIP_SIGNATURE)) {
            true => Self::Gzip(MultiGzDecoder::new(bytes).into()),
            false => Self::Plain(bytes),
        }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(bytes) => bytes.read(buffer),
            Self::Gzip(bytes) => bytes.read(buffer),
        }
    }
}

/// Unpacks gzip, turns UTF-16 into UTF-8, and removes a byte-order mark. Other bytes pass through unchecked, so
/// the caller decides what to do with invalid UTF-8.
pub fn decoding_reader(bytes: impl Read) -> impl Read {
    let mut bytes = BufReader::new(Unpacked::new(bytes));
    let start = bytes.fill_buf().unwrap_or_default();
    let guess = guess_utf16(start);
    DecodeReaderBytesBuilder::new().encoding(guess).utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Without a byte-order mark, UTF-16 shows as a zero in every other byte.
pub fn guess_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let start = &start[..start.len().min(GUESS_BYTES)];
    let is_mostly_zero = |offset| {
        let zeros = start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
        zeros * 3 > start.len()
    };
    match (is_mostly_zero(0), is_mostly_zero(1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}

/// The text of a config, scenario or key map. The text of a UTF-8 file keeps its byte-order mark,
/// so that saving it again changes nothing else.
pub fn read_ron(path: &Path) -> Result<String, FileError> {
    let bytes = open_file(path).and_then(read_within_limit);
    let bytes = bytes.map_err(|error| FileError::from_io(path, &error))?;
    let mut text = String::new();
    let read = decoding_reader(&bytes[..]).take(2 * MAX_BYTES as u64).read_to_string(&mut text);
    if read.is_err() || text.contains('\0') {
        return Err(FileError::new(path, "not UTF-8 text or UTF-16 text, as a RON file must be"));
    }
    if text.trim().is_empty() {
        return Err(FileError::new(path, "the file is empty"));
    }
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        text.insert_str(0, BYTE_ORDER_MARK);
    }
    Ok(text)
}

fn read_within_limit(file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(io::Error::other(format!("larger than the limit of {limit} MiB for RON")));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests;
