use std::collections::BTreeMap;

use proptest::prelude::*;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use tickscope_engine::sim::Rejection;
use tickscope_fixtures::seeded_cases;
use tickscope_format::config::{MAX_BYTES, rejected};

use super::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Config {
    gravity: f64,
    #[serde(alias = "leap")]
    jump: Jump,
    lives: u8,
    surface: Surface,
    spawn: (f32, i32),
    title: Option<String>,
    #[serde(default)]
    wind: Wind,
    #[serde(default)]
    prices: BTreeMap<String, u32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Jump {
    height: f32,
    #[serde(default, alias = "twice")]
    double: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Surface {
    Ice,
    #[serde(alias = "Dirt")]
    Mud,
    Custom {
        grip: f32,
    },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Wind {
    speed_x: f32,
    speed_y: f32,
}

const TEXT: &str = r##"// The whole game.
(
    // Downwards,
    // in m/s².
    gravity: 30, // beside
    // Set apart.

    jump: (
        height: 2.5 /* a, /* nested */ ) */
    ),
    lives: 3,
    surface: Ice,
    spawn: (1.0, -2), // Metres.
    title: Some(r#"a "(// b"#),
)
"##;

const COMMA_ADVICE: &str = "is not a number; use a point for decimals, and no comma for thousands";

fn refusal(from: &str, to: &str) -> String {
    parse::<Config>(&TEXT.replace(from, to)).unwrap_err().to_string()
}

fn rows<T: Serialize + serde::de::DeserializeOwned>(text: &str) -> Vec<String> {
    let row = |Setting { path, value, comment, kind, .. }| {
        format!("{path} = {value} {kind:?} {comment}").trim_end().to_owned()
    };
    settings::<T>(text).unwrap().into_iter().map(row).collect()
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let config: Config = parse(TEXT).unwrap();
    assert_eq!((config.gravity, config.title.as_deref()), (30.0, Some("a \"(// b")));
    let windows = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    assert_eq!(parse(&windows), Ok(config));
    assert_eq!(rows::<Config>(&windows), rows::<Config>(TEXT));
    let unix_edit = set(TEXT, "jump.double", "true").unwrap();
    let expected = format!("\u{feff}{}", unix_edit.replace('\n', "\r\n"));
    assert_eq!(set(&windows, "jump.double", "true"), Ok(expected));
}

#[test]
fn aliases_and_a_bare_option_are_accepted() {
    let text = TEXT.replace("height", "twice: true, height");
    assert!(parse::<Config>(&text).unwrap().jump.double);
    assert_eq!(parse::<Vec<Option<u8>>>("[1, None]"), Ok(vec![Some(1), None]));
}

#[test]
fn a_field_written_under_an_alias_is_listed_and_edited_in_place() {
    let text = TEXT.replace("jump", "leap").replace("height", "// Again.\n twice: true,\n height");
    let rows = rows::<Config>(&text);
    assert_eq!(rows[2], "leap.twice = true Bool Again.");
    assert!(rows[1].starts_with("leap.height = 2.5 Float"), "{rows:?}");

    let edit = |text: &str, path, value| set(text, &path_as_written::<Config>(text, path), value);
    for path in ["leap.twice", "jump.double", "leap.double"] {
        assert_eq!(edit(&text, path, "false"), Ok(text.replace("true", "false")));
    }
    assert_eq!(edit(TEXT, "leap.height", "4.5"), Ok(TEXT.replace("2.5", "4.5")));
    assert_eq!(edit(TEXT, "wind.speed_x", "1"), set(TEXT, "wind.speed_x", "1"));
}

#[test]
fn errors_name_line_field_and_cause() {
    for (from, to, expected) in [
        ("height", "heigth", "line 9, jump.heigth: unknown field; did you mean `height`?"),
        ("lives: 3", "wnid: ()", "line 11, wnid: unknown field; did you mean `wind`?"),
        ("Ice", "Custom(z: 1)", "line 12, surface.z: unknown field; expected one of `grip`"),
        ("Ice", "ice", "line 12, surface: unknown name `ice`; did you mean `Ice`?"),
        ("2.5", "\"high\"", "line 9, jump.height: expected a number"),
        ("lives: 3", "lives: 2.5", "line 11, lives: expected a whole number"),
        ("-2)", "-2.5)", "line 13, spawn[1]: expected a whole number"),
        ("2.5", "3,0", &format!("line 9, jump.height: `3,0` {COMMA_ADVICE}")),
        ("30,", "-9,81,", &format!("line 5, gravity: `-9,81` {COMMA_ADVICE}")),
        (
            "3,",
            r#"3, prices: {"a": 1,000},"#,
            &format!("line 11, prices[a]: `1,000` {COMMA_ADVICE}"),
        ),
        ("lives: 3", "lives: 3, 5", "line 11: expected a name, but found the number `5`"),
        ("lives: 3", "lives: 300", "line 11, lives: the number is out of range"),
        ("lives: 3", "lives: -1", "line 11, lives: the number is out of range"),
        ("lives: 3,", "lives: 3", "line 11: expected a comma"),
        ("lives: 3,", "", "line 15, lives: missing field"),
        ("lives: 3", "lives: 3, lives: 4", "line 11, lives: given twice"),
        ("\n)\n", "\n", "line 14: the text ends before its brackets are closed"),
        ("\n)\n", "\n))", "line 15: unexpected text after the value"),
        (TEXT, "// Nothing yet.", "there is no value in it"),
    ] {
        assert_eq!(refusal(from, to), expected);
    }
    let error = parse::<Config>(&TEXT.replace("height", "heigth")).unwrap_err();
    assert_eq!(error.column, Some(9));
}

#[test]
fn a_rejection_gets_the_line_of_its_field() {
    let message = |field| rejected(TEXT, &Rejection::new(field, "too low")).to_string();
    assert_eq!(message("jump.height"), "line 9, jump.height: too low");
    assert_eq!(message("jump.double"), "line 8, jump.double: too low");
    assert_eq!(message("wind.speed_x"), "wind.speed_x: too low");
}

#[test]
fn the_limits_are_exact_and_named() {
    #[derive(Debug, Deserialize)]
    enum Nest {
        In { _next: Option<Box<Nest>> },
    }
    let nest = |depth| format!("{}None{}", "In(_next:".repeat(depth), ")".repeat(depth));
    assert!(parse::<Nest>(&nest(64)).is_ok());
    let too_deep = "nested deeper than the limit of 64 levels";
    for text in [nest(65), nest(200_000), "[".repeat(200_000)] {
        assert_eq!(parse::<Nest>(&text).unwrap_err().cause, too_deep);
        assert_eq!(set(&text, "a", "1").unwrap_err().cause, too_deep);
        assert_eq!(set(TEXT, "lives", &text).unwrap_err().cause, too_deep);
        assert_eq!(changed_fields(&text, TEXT), []);
    }
    assert_eq!(set(TEXT, &["a"; 100].join("."), "1").unwrap_err().cause, too_deep);
    assert!(parse::<String>(&format!("{:?} // {0}", "(".repeat(99))).is_ok());
    let too_long = parse::<()>(&" ".repeat(MAX_BYTES + 1)).unwrap_err();
    assert_eq!(too_long.to_string(), "larger than the limit of 16 MiB");
}

#[test]
fn set_changes_one_value_and_nothing_else() {
    for (path, value, from, to) in [
        ("jump.height", " 3.5 ", "2.5", "3.5"),
        ("spawn[1]", "7", "-2)", "7)"),
        ("surface", "Custom(grip: 1)", "Ice", "Custom(grip: 1)"),
        ("title", "\"c\"", r##"r#"a "(// b"#"##, "\"c\""),
        ("title", "None", r##"Some(r#"a "(// b"#)"##, "None"),
    ] {
        assert_eq!(set(TEXT, path, value), Ok(TEXT.replace(from, to)));
    }
}

#[test]
fn set_adds_what_the_text_leaves_out() {
    for (text, path, expected) in [
        ("()", "a.b", "(a: (b: 1))"),
        ("(x: 0)", "a", "(x: 0, a: 1)"),
        ("(\n\tx: 0 // why\n)", "a", "(\n\tx: 0, // why\n\ta: 1,\n)"),
        ("Name( // empty\n)", "a", "Name( // empty\n    a: 1,\n)"),
        ("(m: {\"x\": 0})", "m[7]", "(m: {\"x\": 0, \"7\": 1})"),
        (r#"(m: {r"x": 0})"#, "m[y]", r#"(m: {r"x": 0, "y": 1})"#),
        (r##"(m: {r#"x"#: 0})"##, "m[7]", r##"(m: {r#"x"#: 0, "7": 1})"##),
        (r##"(m: {r#"x"#: 0})"##, "m[x]", r##"(m: {r#"x"#: 1})"##),
        ("(m: {Ice: 0})", "m[Mud]", "(m: {Ice: 0, Mud: 1})"),
        ("(m: {2: 0})", "m[3: 4, 5]", "(m: {2: 0, \"3: 4, 5\": 1})"),
    ] {
        assert_eq!(set(text, path, "1").unwrap(), expected);
    }
}

#[test]
fn a_misspelt_path_gets_the_nearest_name_and_a_similar_real_one_works() {
    let apply = |text, path| set(text, path, "2").and_then(|text| parse::<Config>(&text));
    assert_eq!(
        apply(TEXT, "jump.heigth").unwrap_err().cause,
        "unknown field; did you mean `height`?"
    );
    assert_eq!(
        apply(TEXT, "jmup.height").unwrap_err().cause,
        "unknown field; did you mean `jump`?"
    );
    let windy = set(TEXT, "wind.speed_x", "1").unwrap();
    assert_eq!(apply(&windy, "wind.speed_y").unwrap().wind, Wind { speed_x: 1.0, speed_y: 2.0 });
}

#[test]
fn set_refuses_places_that_cannot_exist() {
    let message = |path| set(TEXT, path, "1").unwrap_err().to_string();
    assert_eq!(message("spawn[2]"), "line 13, spawn[2]: no item `2` among these 2");
    assert_eq!(message("lives.max"), "line 11, lives.max: `3` has no part `max`");
    assert_eq!(message("a: 1, b"), "a: 1, b: expected `.` or `[` at `: 1, b`");
    assert_eq!(message(""), "expected the path of a field, such as `jump.height`");
}

#[test]
fn a_value_cannot_bring_more_with_it() {
    for value in ["", "1, lives: 9", "1 // gone", "1 /*", "1)", "\"open", "1 2", "#![enable(x)] 1"]
    {
        let error = set(TEXT, "gravity", value).unwrap_err();
        assert!(error.to_string().starts_with("gravity: expected one RON value"), "{value}");
    }
}

#[test]
fn floats_keep_their_bits_through_an_edit() {
    let text = set(TEXT, "gravity", "0.09144338512092887").unwrap();
    let config: Config = parse(&set(&text, "jump.height", "0.1").unwrap()).unwrap();
    assert_eq!(config.gravity.to_bits(), 0.091_443_385_120_928_87_f64.to_bits());
    assert_eq!(config.jump.height.to_bits(), 0.1_f32.to_bits());
}

#[test]
fn settings_follow_the_type_and_keep_the_spelling() {
    assert_eq!(
        rows::<Config>(TEXT),
        [
            "gravity = 30 Float Downwards, in m/s². beside",
            "jump.height = 2.5 Float a, /* nested */ )",
            "jump.double = false Bool",
            "lives = 3 Integer",
            r#"surface = Ice Choice(["Ice", "Mud"])"#,
            "spawn[0] = 1.0 Float Metres.",
            "spawn[1] = -2 Integer Metres.",
            r##"title = r#"a "(// b"# Other"##,
            "wind.speed_x = 0.0 Float",
            "wind.speed_y = 0.0 Float",
            "prices = {} Other",
        ]
    );
    assert!(rows::<()>("()").is_empty());
}

#[test]
fn every_setting_can_be_set() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Metres(f32);
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Odd {
        length: Metres,
        floors: Vec<Option<Surface>>,
        cells: BTreeMap<(u8, u8), char>,
        #[serde(default = "usual_jump")]
        jump: Jump,
    }
    fn usual_jump() -> Jump {
        Jump { height: 2.0, double: true }
    }
    let text = "#![enable(unwrap_newtypes)]
        (length: 1, floors: [None, Custom(grip: 2)], cells: {(1,2): ')'})";
    assert_eq!(
        rows::<Odd>(text),
        [
            "length = 1 Float",
            r#"floors[0] = None Choice(["Ice", "Mud", "None"])"#,
            "floors[1].grip = 2 Float",
            "cells[(1, 2)] = ')' Other",
            "jump = (height: 2.0, double: true) Other",
        ]
    );
    for Setting { path, value, .. } in settings::<Odd>(text).unwrap() {
        assert_eq!(parse::<Odd>(&set(text, &path, &value).unwrap()), parse(text), "{path}");
    }
}

#[test]
fn changed_fields_ignore_layout() {
    let old = "(a: 3, b: (c: Ice, d: [1, 2]), e: Some(1), f: Up(1), gone: (x: 1,))";
    let same = "Name(\n b: (d: [1,2,], c: Ice), // hm\n a: 3.0, e: 1, f: Up( 1 ), gone: (x:1))";
    assert_eq!(changed_fields(old, same), []);
    assert_eq!(changed_fields("{7: 1, 7: 2}", "{7: 2}"), [], "as in a map, the last one counts");
    let new = "(a: 4, b: (c: Mud, d: [1, 2, 3]), e: None, f: Down(1))";
    let expected = [
        ("a", "3", "4"),
        ("b.c", "Ice", "Mud"),
        ("b.d[2]", "", "3"),
        ("e", "1", "None"),
        ("f", "Up(1)", "Down(1)"),
        ("gone.x", "1", ""),
    ];
    let expected = expected.map(|(path, old, new)| (path.into(), old.into(), new.into()));
    assert_eq!(changed_fields(old, new), expected);
}

const FRAGMENTS: &str =
    r##"([(){}\[\],:"'\\#é \n\u{feff}.1-]|r#|b|//|/\*|\*/|Some\(|lives|None){0,5}"##;

proptest! {
    #![proptest_config(seeded_cases(3000))]

    #[test]
    fn damaged_text_is_read_or_refused_within_its_lines(
        place in 0..TEXT.len(),
        removed in 0..9_usize,
        fragment in FRAGMENTS,
    ) {
        let [from, to] = [place, place + removed].map(|offset| TEXT.floor_char_boundary(offset));
        let text = [&TEXT[..from], &fragment, &TEXT[to..]].concat();
        let edits = ["lives", "jump.double", "wind.speed_x"].map(|path| set(&text, path, "1"));
        match parse::<Config>(&text) {
            Ok(_) => {
                prop_assert!(edits.iter().all(Result::is_ok), "{edits:?}");
                prop_assert!(settings::<Config>(&text).is_ok());
            }
            Err(error) => prop_assert!(error.line <= Some(text.split('\n').count())),
        }
        prop_assert_eq!(changed_fields(&text, &text), []);
    }

    #[test]
    fn an_accepted_edit_is_ron_and_touches_only_its_field(value in FRAGMENTS, tail in FRAGMENTS) {
        for path in ["jump".to_owned(), format!("jump{tail}")] {
            if let Ok(edited) = set(TEXT, &path, &value) {
                prop_assert!(parse::<IgnoredAny>(&edited).is_ok(), "{edited}");
                let changes = changed_fields(TEXT, &edited);
                prop_assert!(changes.iter().all(|(path, ..)| path.contains("jump")), "{changes:?}");
            }
        }
    }
}
