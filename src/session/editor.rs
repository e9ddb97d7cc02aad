//! Opens a line of source in the person's editor. The system's own way to open a file is no use:
//! it knows no lines, and may run a script.

use std::{
    env,
    ffi::OsString,
    path::Path,
    process::{Command, Stdio},
};

use tickscope_run::runner::SourcePlace;

const OWN_VARIABLE: &str = "TICKSCOPE_EDITOR";
/// Those that have a window, each with its arguments. They are looked for in this order.
const EDITORS: [(&str, &str); 5] = [
    ("code codium cursor", "--goto {file}:{line}"),
    ("zed subl", "{file}:{line}"),
    ("pycharm idea kate", "--line {line} {file}"),
    ("gvim mvim emacs emacsclient", "+{line} {file}"),
    ("gedit gnome-text-editor geany xed", "+{line} {file}"),
];
const TERMINAL_EDITORS: &str = "vi vim nvim nano micro kak";

pub fn open(place: &SourcePlace) -> Result<(), String> {
    let file = place.on_disk.as_ref().ok_or_else(|| format!("{} is not on disk.", place.file))?;
    for words in candidates(|name| env::var(name).ok()) {
        let mut words = words.iter().map(|word| filled(word, file, place.line));
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).stdin(Stdio::null()).stdout(Stdio::null());
        if let Ok(mut editor) = command.spawn() {
            std::thread::spawn(move || editor.wait());
            return Ok(());
        }
    }
    Err(format!(
        "No editor started. Set {OWN_VARIABLE} to a command such as `code --goto {{file}}:{{line}}`."
    ))
}

/// The commands to try, as words.
fn candidates(variable: impl Fn(&str) -> Option<String>) -> Vec<Vec<String>> {
    let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
    if let Some(own) = variable(OWN_VARIABLE) {
        return vec![words(&if own.contains("{file}") { own } else { own + " {file}" })];
    }
    let preferred = ["VISUAL", "EDITOR"].into_iter().filter_map(&variable).filter_map(|command| {
        let name = Path::new(command.split_whitespace().next()?).file_stem()?.to_str()?;
        let is_in = |names: &str| names.split(' ').any(|it| it == name);
        match EDITORS.iter().find(|(names, _)| is_in(names)) {
            Some((_, arguments)) => Some(format!("{command} {arguments}")),
            None => is_in(TERMINAL_EDITORS).then(|| {
                let terminal = variable("TERMINAL").unwrap_or("x-terminal-emulator".into());
                format!("{terminal} -e {command} +{{line}} {{file}}")
            }),
        }
    });
    // On Windows, some are started by a batch file.
    let suffixes: &[&str] = if cfg!(windows) { &["", ".cmd"] } else { &[""] };
    let usual = EDITORS.iter().flat_map(|(names, arguments)| {
        let with_suffixes =
            move |name| suffixes.iter().map(move |it| format!("{name}{it} {arguments}"));
        names.split(' ').flat_map(with_suffixes)
    });
    preferred.chain(usual).map(|command| words(&command)).collect()
}

fn filled(word: &str, file: &Path, line: u32) -> OsString {
    let word = word.replace("{line}", &line.to_string());
    let Some((before, after)) = word.split_once("{file}") else { return word.into() };
    OsString::from_iter([before.as_ref(), file.as_os_str(), after.as_ref()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_persons_own_editor_comes_first() {
        for (name, value, expected) in [
            (OWN_VARIABLE, "ed -l{line}", "ed|-l7|/my game/a.py"),
            ("VISUAL", "/opt/subl -n", "/opt/subl|-n|/my game/a.py:7"),
            ("EDITOR", "nvim", "x-terminal-emulator|-e|nvim|+7|/my game/a.py"),
            ("EDITOR", "cat", "code|--goto|/my game/a.py:7"),
        ] {
            let first = candidates(|wanted| (wanted == name).then(|| value.into())).remove(0);
            let words = first.iter().map(|word| filled(word, "/my game/a.py".as_ref(), 7));
            assert_eq!(Vec::from_iter(words).join("|".as_ref()), expected);
        }
    }
}
