//! Saves a file so that it is either the old one or the new one, never a part of either.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{
    error::{FileError, require_file},
    links::{folder_of, link_chain},
};

/// Makes what `write` writes the content of `path`, or of the file that it links to.
///
/// The file keeps its permissions. After a failure it is as it was, with nothing left beside it.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    write_and_rename(path, write).map_err(|error| FileError::from_io(path, &error))
}

fn write_and_rename(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let old_permissions = match fs::metadata(path) {
        Ok(old) => require_file(&old).map(|()| Some(old.permissions()))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = link_chain(path).last().expect("a chain starts with its path");
    let folder = folder_of(&target);

    // Created as any file is: tempfile's own files are private to their owner.
    let draft = tempfile::Builder::new()
        .prefix(".tickscope-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = old_permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    let mut buffered = BufWriter::new(draft.as_file());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    draft.persist(&target)?;

    // This makes the rename outlast a power cut. Not every system can, and the save is done.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

#[cfg(test)]
mod tests;
