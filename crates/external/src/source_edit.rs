//! Writes a changed constant back to the line of the game's source that sets it.
//!
//! It reads lines and no language, so it names a line only where no other could be meant.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use tickscope_format::{
    files::{atomic, error::FileError},
    tree::Value,
};

use crate::config::Constants;

/// A larger file is data, or the program itself.
const MAX_FILE_BYTES: u64 = 8 << 20;

/// What it takes to give one constant its new value in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceEdit {
    pub name: String,
    pub value: String,
    pub line: Result<LineEdit, Unclear>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LineEdit {
    pub at: SourceLine,
    pub new_text: String,
}

/// The person must make this edit.
#[derive(Clone, Debug, PartialEq)]
pub struct Unclear {
    pub why: String,
    /// Those that set the name.
    pub lines: Vec<SourceLine>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceLine {
    pub file: PathBuf,
    /// From 1.
    pub number: usize,
    pub text: String,
}

struct Assignment {
    at: SourceLine,
    /// Where the value is in the line, if it is a plain number or bool.
    literal: Option<Range<usize>>,
}

pub(crate) fn plan(
    constants: &Constants,
    changes: BTreeMap<&str, Value>,
    files: &[PathBuf],
) -> Vec<SourceEdit> {
    let texts = Vec::from_iter(files.iter().filter_map(|file| Some((file, text_of(file)?))));
    let edit = |(name, value): (&str, Value)| {
        let in_source = constants.value_of(name).filter(|it| it.number() != value.number())?;
        let variable = split_name(name).1;
        let all = texts.iter().flat_map(|(file, text)| assignments(file, text, variable));
        let all = Vec::from_iter(all);
        let line = only_assignment(name, in_source, &all).and_then(|(found, literal)| {
            let shares_it = |(other, value): &&(String, Value)| {
                (other != name && split_name(other).1 == variable)
                    && only_assignment(other, value, &all).is_ok_and(|it| it.0 == found)
            };
            if let Some((other, _)) = constants.values.iter().find(shares_it) {
                let why = format!("The same line sets {other}.");
                return Err(Unclear { why, lines: vec![found.clone()] });
            }
            let mut new_text = found.text.clone();
            new_text.replace_range(literal.clone(), &spelt_like(&found.text[literal], &value));
            Ok(LineEdit { at: found.clone(), new_text })
        });
        Some(SourceEdit { name: name.into(), value: value.to_string(), line })
    };
    changes.into_iter().filter_map(edit).collect()
}

/// Changes those lines and no other byte. It writes nothing if one of them is no longer as it was.
pub fn write_lines(edits: &[LineEdit]) -> Result<(), FileError> {
    let mut files: BTreeMap<&Path, Vec<Vec<u8>>> = BTreeMap::new();
    for LineEdit { at: SourceLine { file, number, text }, new_text } in edits {
        if !files.contains_key(&**file) {
            atomic::check_writable(file)?;
            let bytes = fs::read(file).map_err(|error| FileError::from_io(file, &error))?;
            files.insert(file, bytes.split(|&byte| byte == b'\n').map(Vec::from).collect());
        }
        let line = files.get_mut(&**file).and_then(|lines| lines.get_mut(number - 1));
        let line = line.filter(|line| line.strip_suffix(b"\r").unwrap_or(line) == text.as_bytes());
        let stale =
            || FileError::new(file, format!("line {number} has changed, so nothing was written"));
        line.ok_or_else(stale)?.splice(..text.len(), new_text.bytes());
    }
    for (file, lines) in files {
        atomic::replace(file, |out| out.write_all(&lines.join(&b'\n')))?;
    }
    Ok(())
}

fn text_of(file: &Path) -> Option<String> {
    fs::metadata(file).ok().filter(|it| it.len() <= MAX_FILE_BYTES)?;
    let bytes = fs::read(file).ok().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The module, script or node that has it, and the rest.
fn split_name(name: &str) -> (&str, &str) {
    let (owners, variable) = name.rsplit_once('.').unwrap_or(("", name));
    (owners.rsplit('.').next().unwrap_or(owners), variable)
}

fn only_assignment<'a>(
    name: &str,
    value: &Value,
    all: &'a [Assignment],
) -> Result<(&'a SourceLine, Range<usize>), Unclear> {
    let (owner, variable) = split_name(name);
    let literal_of = |it: &Assignment| {
        it.literal.clone().filter(|span| number_in(&it.at.text[span.clone()]) == value.number())
    };
    let is_in_scene = |it: &Assignment| has_extension(&it.at.file, "tscn");
    // A scene's value comes before the script's, and is written only if it is another.
    let in_scenes = all.iter().filter(|it| is_in_scene(it) && literal_of(it).is_some());
    let own = all.iter().filter(|it| !is_in_scene(it) && is_named(&it.at.file, owner));
    let lines: Vec<&Assignment> = match own.clone().next() {
        Some(_) if own.clone().any(|it| literal_of(it).is_some()) => own.collect(),
        Some(_) if in_scenes.clone().next().is_none() => own.collect(),
        Some(_) => in_scenes.collect(),
        None => all.iter().collect(),
    };
    let mut fitting = lines.iter().filter_map(|&it| Some((it, literal_of(it)?)));
    let is_set_again = |found: &Assignment| {
        let is_code = !is_in_scene(found) && !has_extension(&found.at.file, "godot");
        is_code && lines.iter().filter(|it| it.at.file == found.at.file).count() > 1
    };
    let why = match (fitting.next(), fitting.next()) {
        (Some((found, literal)), None) if !is_set_again(found) => return Ok((&found.at, literal)),
        (Some(_), _) => "Several lines set it.".into(),
        _ if variable == "default_gravity" && owner.starts_with("Physics") => {
            "It is in Godot's Project Settings, under Physics.".into()
        }
        _ => format!("No line sets it to a plain {value}."),
    };
    Err(Unclear { why, lines: lines.iter().map(|it| it.at.clone()).collect() })
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|it| it == extension)
}

/// `pause_menu.gd` is named `PauseMenu`.
fn is_named(file: &Path, owner: &str) -> bool {
    let letters = |word: &str| word.replace(['_', '-'], "").to_lowercase();
    file.file_stem().is_some_and(|stem| letters(&stem.to_string_lossy()) == letters(owner))
}

fn assignments(file: &Path, text: &str, variable: &str) -> Vec<Assignment> {
    let of_line = |(index, line): (usize, &str)| {
        let mut places = line.match_indices(variable).map(|(at, _)| at);
        let start = places.find_map(|at| start_of_value(line, at..at + variable.len()))?;
        // In GDScript the others are a function's, which the config does not change.
        let is_declared = line.starts_with("const") || line.starts_with("@export");
        (is_declared || !has_extension(file, "gd")).then(|| Assignment {
            at: SourceLine { file: file.into(), number: index + 1, text: line.into() },
            literal: literal_at(line, start)
                .filter(|_| !line.contains(char::REPLACEMENT_CHARACTER)),
        })
    };
    text.lines().enumerate().filter_map(of_line).collect()
}

/// Where the value starts, if the line is like `const NAME: type = …`.
fn start_of_value(line: &str, name: Range<usize>) -> Option<usize> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let before = line[..name.start].trim_start_matches('\u{feff}');
    let words = before.strip_prefix('@').map_or(before, |it| it.rsplit(')').next().unwrap_or(it));
    let is_plain = |it: char| is_letter(it) || it.is_whitespace() || it == '/';
    if !words.chars().all(is_plain) || words.contains("//") || before.ends_with(is_letter) {
        return None;
    }
    let mut rest = line[name.end..].trim_start();
    if let Some(typed) = rest.strip_prefix(':') {
        rest = typed.trim_start_matches(|it| is_letter(it) || it == ' ');
    }
    let value = rest.strip_prefix('=').filter(|it| !it.starts_with('='))?;
    Some(line.len() - value.trim_start().len())
}

fn literal_at(line: &str, start: usize) -> Option<Range<usize>> {
    let ends = ["#", "--", "//", ";", ":"].into_iter().filter_map(|it| line[start..].find(it));
    let text = line[start..ends.min().map_or(line.len(), |end| start + end)].trim_end();
    number_in(text).map(|_| start..start + text.len())
}

fn number_in(literal: &str) -> Option<f64> {
    match literal {
        "true" | "True" => Some(1.0),
        "false" | "False" => Some(0.0),
        _ => literal.replace('_', "").parse().ok().filter(|it: &f64| it.is_finite()),
    }
}

/// A whole number keeps the type that the old one had.
fn spelt_like(old: &str, value: &Value) -> String {
    let new = value.to_string();
    match (value, new.strip_suffix(".0")) {
        (Value::Bool(true), _) if old.starts_with(char::is_uppercase) => "True".into(),
        (Value::Bool(false), _) if old.starts_with(char::is_uppercase) => "False".into(),
        (Value::Int(_), _) if old.contains('.') => new + ".0",
        (_, Some(whole)) if !old.contains(['.', 'e', 'E']) => whole.into(),
        _ => new,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [(&str, &str); 7] = [
        ("main.py", "# G = 4\r\nG = 4  # px\r\nFLY: bool = False\r\nTOP = G * 2\r\nMAX_G = 4\r\n"),
        ("mode.py", "if easy:\n    LIVES = 5\nelse:\n    LIVES = 3\nG = 4\n"),
        ("hero.lua", "local JUMP = -1_0.5 -- up\nif JUMP == 3 then end"),
        ("mob.gd", "@export_range(0.0, 9.0) var speed := 2.0\nfunc stop():\n\tspeed = 0.0\n"),
        ("big_foe.gd", "const REACH = 3\n@export var size: float = 1\n"),
        ("level.tscn", "[node name=\"Boss\"]\nspeed = 7.0\n[node name=\"Cart\"]\nspeed = 8.0\n"),
        ("project.godot", "[physics]\n2d/default_gravity=2100\n"),
    ];

    fn planned(folder: &Path, config: &str) -> Vec<SourceEdit> {
        let files = FILES.map(|(name, text)| {
            fs::write(folder.join(name), text).unwrap();
            folder.join(name)
        });
        let values = [
            ("main.G", Value::Int(4)),
            ("mode.G", Value::Int(4)),
            ("FLY", Value::Bool(false)),
            ("TOP", Value::Int(8)),
            ("mode.LIVES", Value::Int(3)),
            ("hero.JUMP", Value::F64(-10.5)),
            ("Mob.speed", Value::F64(2.0)),
            ("Boss.speed", Value::F64(7.0)),
            ("BigFoe.REACH", Value::Int(3)),
            ("Ogre.size", Value::F64(1.0)),
            ("Troll.size", Value::F64(1.0)),
            ("Physics2D.default_gravity", Value::Int(2100)),
            ("Physics3D.default_gravity", Value::F64(9.8)),
        ];
        let values = values.map(|(name, value)| (name.into(), value)).into();
        let constants = Constants { values, fixed: Vec::new() };
        plan(&constants, constants.changes_in(config).unwrap(), &files)
    }

    #[test]
    fn a_line_is_named_only_if_no_other_could_be_meant() {
        let folder = tempfile::tempdir().unwrap();
        for (config, expected) in [
            ("(main: (G: 6))", "main.py:2 G = 6  # px"),
            ("(mode: (G: 4.5))", "mode.py:5 G = 4.5"),
            ("(FLY: true)", "main.py:3 FLY: bool = True"),
            ("(hero: (JUMP: -9))", "hero.lua:1 local JUMP = -9.0 -- up"),
            ("(Mob: (speed: 3))", "mob.gd:1 @export_range(0.0, 9.0) var speed := 3.0"),
            ("(Boss: (speed: 1.5))", "level.tscn:2 speed = 1.5"),
            ("(BigFoe: (REACH: 4))", "big_foe.gd:1 const REACH = 4"),
            ("(Physics2D: (default_gravity: 900))", "project.godot:2 2d/default_gravity=900"),
            ("(TOP: 9)", "No line sets it to a plain 8. [4]"),
            ("(mode: (LIVES: 9))", "Several lines set it. [2, 4]"),
            ("(Ogre: (size: 2))", "The same line sets Troll.size. [2]"),
            (
                "(Physics3D: (default_gravity: 5))",
                "It is in Godot's Project Settings, under Physics. [2]",
            ),
            ("(main: (G: 4))", ""),
        ] {
            let describe = |edit: SourceEdit| match edit.line {
                Ok(LineEdit { at, new_text }) => {
                    format!("{}:{} {new_text}", at.file.file_name().unwrap().display(), at.number)
                }
                Err(Unclear { why, lines }) => {
                    format!("{why} {:?}", Vec::from_iter(lines.iter().map(|it| it.number)))
                }
            };
            let edits = planned(folder.path(), config);
            assert_eq!(String::from_iter(edits.into_iter().map(describe)), expected);
        }
    }

    #[test]
    fn only_the_values_are_written_and_nothing_if_a_line_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let edits = planned(folder.path(), "(FLY: true, main: (G: 12), hero: (JUMP: 1))");
        let edits = Vec::from_iter(edits.into_iter().map(|it| it.line.unwrap()));
        let [main, hero] = ["main.py", "hero.lua"].map(|name| folder.path().join(name));

        fs::write(&main, FILES[0].1.replace("px", "m")).unwrap();
        assert_eq!(
            write_lines(&edits).unwrap_err().cause,
            "line 2 has changed, so nothing was written"
        );
        assert_eq!(fs::read_to_string(&hero).unwrap(), FILES[2].1);

        let with_latin_1 = |text: &str| [text.as_bytes(), b"# caf\xe9"].concat();
        fs::write(&main, with_latin_1(FILES[0].1)).unwrap();
        write_lines(&edits).unwrap();
        let expected = FILES[0].1.replace("4  #", "12  #").replace("False", "True");
        assert_eq!(fs::read(&main).unwrap(), with_latin_1(&expected));
        assert_eq!(fs::read_to_string(&hero).unwrap(), FILES[2].1.replace("-1_0.5", "1.0"));
    }
}
