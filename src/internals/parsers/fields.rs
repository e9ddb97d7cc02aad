//! The two parsers that name a field: `--set` and expressions.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use tickscope_engine::Countdown;
use tickscope_format::{
    config::parse,
    tree::{Path, Value, members_at, tree_of, value_at},
};
use tickscope_run::{
    config::{changed_fields, set, settings},
    expression::{Checked, Lookup, Reading, Vocabulary, Wanted},
};

/// Every shape that serde has. It serves as a config and as a state.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Shapes {
    speed: f32,
    lives: u8,
    huge: u128,
    armed: bool,
    name: String,
    mark: char,
    mode: Mode,
    spawn: (f64, i64),
    waves: Vec<Mode>,
    scores: BTreeMap<String, i32>,
    tiles: BTreeMap<(u8, u8), Metres>,
    fuse: Option<Countdown>,
    inner: Option<Box<Shapes>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
enum Mode {
    #[default]
    Calm,
    Gust(f32),
    Storm {
        force: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
struct Metres(f32);

const SHAPES: &str = r#"(
    speed: 0.1, // metres a step
    /* a /* nested */ remark */ lives: 3, armed: true, name: "a \"b\"", mark: 'x',
    mode: Storm(force: 9), spawn: (NaN, -2), waves: [Calm, Gust(inf)],
    scores: {"ann": 1, "b ]": 2}, tiles: {(1, 2): (0.5)}, fuse: (length: 5, left: 0),
    inner: Some((huge: 340282366920938463463374607431768211455, name: r"raw")),
)"#;

static STATE: LazyLock<Shapes> = LazyLock::new(|| parse(SHAPES).expect("it is valid"));

/// A flag on the first line, and the config under it.
pub fn set_seeds() -> Vec<String> {
    let flags = [
        "speed=2.5e1",
        "mode=Gust(1)",
        "waves[1]=Storm(force: 0x1f)",
        "scores[\"c\\u{e9}\"]=-4",
        "inner.inner.name=r#\"x\"#",
        "fuse=None",
    ];
    let mut seeds = flags.map(|flag| format!("{flag}\n{SHAPES}")).to_vec();
    seeds.push("lives=1\n#![enable(unwrap_newtypes)]\r\nShapes(tiles: {(0, 0): 1.0}\r\n)".into());
    seeds
}

pub fn check_set(input: &str) -> Option<()> {
    let (flag, text) = input.split_once('\n').unwrap_or((input, SHAPES));
    let (path, value) = flag.split_once('=')?;
    assert_eq!(changed_fields(text, text), []);
    let before = parse::<Shapes>(text);
    match &before {
        Ok(_) => check_settings(text),
        Err(error) => assert!(error.line <= Some(text.split('\n').count()), "{error}"),
    }

    let edited = set(text, path, value).ok()?;
    if before.is_ok() {
        // The game may refuse the value, but the edit itself must not break the text.
        assert!(parse::<IgnoredAny>(&edited).is_ok() || parse::<IgnoredAny>(text).is_err());
    }
    let after = parse::<Shapes>(&edited).ok()?;
    let again = set(&edited, path, value).expect("what could be set can be set again");
    assert_eq!(format!("{:?}", parse::<Shapes>(&again)), format!("{:?}", Ok::<_, ()>(&after)));

    let Path(keys) = path.parse().expect("the path was followed");
    if let Ok(before) = before {
        let fields = |shapes| changed_fields(&ron_of(&before), &ron_of(shapes));
        for (changed, ..) in fields(&after) {
            let Path(changed) = changed.parse().expect("a path reads back");
            assert_eq!(changed[0].text(), keys[0].text(), "another field changed");
        }
    }
    Some(())
}

fn ron_of(shapes: &Shapes) -> String {
    ron::to_string(shapes).unwrap_or_default()
}

/// The panel lists a config that parses, and setting a row to what it shows changes nothing.
fn check_settings(text: &str) {
    let meaning = |text: &str| format!("{:?}", parse::<Shapes>(text));
    let rows = settings::<Shapes>(text).expect("a config that parses has settings");
    // One row is enough, since which one varies with the input.
    let row = &rows[text.len() % rows.len()];
    let edited = set(text, &row.path, &row.value).expect("a row can be set");
    assert_eq!(meaning(&edited), meaning(text), "{row:?}");
}

pub fn expression_seeds() -> Vec<String> {
    let seeds = [
        "speed == 0.1",
        "armed",
        "spawn[0] != NaN",
        "waves[1][0] >= inf",
        "mode == Storm",
        r#"name == "a \"b\"""#,
        r#"scores["b ]"] < -2e3"#,
        "tiles[(1, 2)] <= +.5",
        "fuse == ready",
        "inner.huge > 340282366920938463463374607431768211454",
        "count(scores[*] > mean(scores[*])) % 2 == 1 || !armed",
        "hypot(spawn) * -sqrt(abs(prev(speed))) / max(lives, 2, step)",
        r#"any(changed(waves[*][0])) && (event("Hit") || held("Jump"))"#,
        r#"sum(tiles) - channel("top speed") + fuse.left"#,
    ];
    seeds.map(String::from).to_vec()
}

/// Every step has the same state.
struct Still(Vec<Reading>);

impl Lookup for Still {
    fn channel(&self, _: usize, step: u64) -> Option<Value> {
        Some(Value::F32(step as f32))
    }

    fn field(&self, index: usize, _: u64) -> Option<&Reading> {
        self.0.get(index)
    }
}

pub fn check_expression(text: &str) -> Option<()> {
    let tree = tree_of(&*STATE).expect("it serializes");
    let vocabulary = Vocabulary {
        channels: vec!["top speed".into()],
        actions: vec!["Jump".into()],
        states: vec![tree.clone()],
        ..Vocabulary::default()
    };
    assert!(text.get(vocabulary.complete(text).span).is_some());
    let checked = vocabulary.read(text, Wanted::Anything);
    let checked = checked.map_err(|error| assert!(text.get(error.span).is_some())).ok()?;

    let evaluate = |checked: &Checked| {
        let readings = checked.fields().map(|pattern| {
            let (members, start) = (members_at(&*STATE, pattern), pattern.fixed_start());
            let in_tree = tree.at(&start).map_or(Vec::new(), |start| pattern.members_in(&start));
            if pattern.member_depth().is_none() {
                assert_eq!(value_at(&*STATE, &start), tree.at(&start));
                return Reading::One(tree.at(&start));
            }
            assert_eq!(members, in_tree);
            Reading::Members(members)
        });
        checked.evaluate(1, &Still(readings.collect())).ok()
    };
    let value = evaluate(&checked);
    if let (Some(Some(Value::Bool(holds))), Ok(opposite)) =
        (value, vocabulary.read(&format!("!({text})"), Wanted::Condition))
    {
        assert_eq!(evaluate(&opposite), Some(Some(Value::Bool(!holds))));
    }
    Some(())
}
