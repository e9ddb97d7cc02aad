//! Saves a long text, with progress.

use std::{
    io::{self, Write},
    path::Path,
};

use tickscope_format::files::{atomic::replace, error::FileError};
use tickscope_run::job::Progress;

/// As [`replace`], for a text of about `lines` lines that takes a while and may be cancelled.
pub fn replace_lines(
    path: &Path,
    lines: usize,
    progress: &Progress,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path, |sink| write(&mut LineCounter { sink, done: 0, lines, progress }))
}

struct LineCounter<'a> {
    sink: &'a mut dyn Write,
    done: usize,
    lines: usize,
    progress: &'a Progress,
}

impl Write for LineCounter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.report(self.done.min(self.lines), self.lines)?;
        let written = self.sink.write(bytes)?;
        self.done += bytes[..written].iter().filter(|&&byte| byte == b'\n').count();
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_long_text_tells_its_progress_and_can_be_cancelled() {
        let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
        let path = folder.path().join("table.csv");
        fs::write(&path, "old").unwrap();
        let outcome = replace_lines(&path, 4, &progress, |out| {
            out.write_all(b"1\n2\n3\n")?;
            progress.cancel();
            out.write_all(b"4\n")
        });
        assert_eq!((outcome, progress.fraction()), (Err(FileError::new(&path, "cancelled")), 0.75));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    }
}
