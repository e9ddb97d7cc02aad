//! Reads the files that people edit.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use super::error::{FileError, require_file};
use crate::sim::config::MAX_BYTES;

/// The text of a config, scenario or key map, just as it is in the file.
pub fn read_ron(path: &Path) -> Result<String, FileError> {
    let bytes = read_within_limit(path).map_err(|error| FileError::from_io(path, &error))?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
        return Err(FileError::new(path, "saved as UTF-16; save it as UTF-8"));
    }
    match String::from_utf8(bytes) {
        Ok(text) if text.trim_start_matches('\u{feff}').trim().is_empty() => {
            Err(FileError::new(path, "the file is empty"))
        }
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(FileError::new(path, "not UTF-8 text, as a RON file must be")),
    }
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let check_size = |bytes: u64| {
        if bytes > MAX_BYTES as u64 {
            let limit = MAX_BYTES >> 20;
            return Err(io::Error::other(format!("larger than the limit of {limit} MiB for RON")));
        }
        Ok(())
    };
    let metadata = fs::metadata(path)?;
    require_file(&metadata)?;
    check_size(metadata.len())?;

    // It may have grown since it was measured.
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests;
