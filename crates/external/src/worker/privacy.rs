//! Keeps secrets, and the folders of this machine, out of a recording.

use std::{borrow::Cow, path::Path};

const HIDDEN: &str = "<hidden>";
const SECRET_WORDS: [&str; 10] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "privatekey",
    "credential",
    "authorization",
];
/// A shorter value of a variable could be any word.
const MIN_SECRET_BYTES: usize = 8;

#[derive(Default)]
pub struct Privacy {
    /// Each with the name that stands for it, so that a state is the same in any checkout.
    folders: Vec<(String, &'static str)>,
    /// The values of the environment's secrets.
    secrets: Vec<String>,
}

pub fn is_secret(name: &str) -> bool {
    let letters = name.bytes().filter(u8::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase());
    let letters = String::from_iter(letters.map(char::from));
    SECRET_WORDS.iter().any(|word| letters.contains(word))
}

impl Privacy {
    pub fn new(
        game_folder: &Path,
        home: Option<&Path>,
        environment: impl Iterator<Item = (String, String)>,
    ) -> Self {
        let real = game_folder.canonicalize().ok();
        let folders = [(Some(game_folder), "<game>"), (real.as_deref(), "<game>"), (home, "~")];
        let folders = folders.into_iter().filter_map(|(folder, name)| {
            Some((folder.filter(|it| it.parent().is_some())?.to_str()?.to_owned(), name))
        });
        // On Windows, shims and games also write paths with forward slashes.
        let folders = folders.flat_map(|(it, name)| [(it.replace('\\', "/"), name), (it, name)]);
        let secrets =
            environment.filter(|(name, it)| is_secret(name) && it.len() >= MIN_SECRET_BYTES);
        Self { folders: folders.collect(), secrets: secrets.map(|(_, value)| value).collect() }
    }

    /// A text of the state. `is_secret` tells of the names that it is under.
    pub fn text(&self, text: String, is_secret: bool) -> String {
        if is_secret && !text.is_empty() {
            return HIDDEN.into();
        }
        let in_folder = self.folders.iter().find_map(|(folder, name)| {
            let rest = text.strip_prefix(folder.as_str())?;
            (rest.is_empty() || rest.starts_with(['/', '\\'])).then(|| format!("{name}{rest}"))
        });
        let text = in_folder.unwrap_or(text);
        if let Cow::Owned(hidden) = self.line(&text) { hidden } else { text }
    }

    pub fn line<'a>(&self, line: &'a str) -> Cow<'a, str> {
        let secrets = self.secrets.iter().filter(|secret| line.contains(secret.as_str()));
        secrets.fold(line.into(), |line, secret| line.replace(secret, HIDDEN).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_home_is_hidden_with_either_slash() {
        let (game, home) = (Path::new(r"D:\game"), Path::new(r"C:\Users\me"));
        let privacy = Privacy::new(game, Some(home), std::iter::empty());
        assert_eq!(privacy.text("C:/Users/me/best.txt".into(), false), "~/best.txt");
        assert_eq!(privacy.text(r"C:\Users\me\best.txt".into(), false), r"~\best.txt");
    }
}
