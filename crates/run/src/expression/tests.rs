use serde::Serialize;
use tickscope_fixtures::world::world;
use tickscope_format::tree::{Value, members_at, tree_of, value_at};

use super::*;

/// The fields of each step. Channel 0 is ten times the step.
struct Steps(Vec<Vec<Reading>>);

impl Lookup for Steps {
    fn channel(&self, _: usize, step: u64) -> Option<Value> {
        Some(Value::F32(step as f32 * 10.0))
    }

    fn field(&self, index: usize, step: u64) -> Option<&Reading> {
        self.0[step as usize].get(index)
    }
}

fn vocabulary<S: Serialize>(states: &[S]) -> Vocabulary {
    Vocabulary {
        channels: vec!["top speed".into(), "coins".into()],
        actions: vec!["Jump".into()],
        events: ["Hurt".into()].into(),
        states: states.iter().map(|state| tree_of(state).unwrap()).collect(),
        ..Vocabulary::default()
    }
}

/// The value at the last of `states`, as text.
fn answer<S: Serialize>(
    states: &[S],
    text: &str,
    wanted: Wanted,
) -> Result<String, ExpressionError> {
    let checked = vocabulary(states).read(text, wanted)?;
    let row = |state| {
        let reading = checked.fields().map(|pattern| match pattern.member_depth() {
            Some(_) => Reading::Members(members_at(state, pattern)),
            None => Reading::One(value_at(state, &pattern.fixed_start())),
        });
        reading.collect()
    };
    let value =
        checked.evaluate(states.len() as u64 - 1, &Steps(states.iter().map(row).collect()))?;
    Ok(value.map_or("absent".into(), |value| value.to_string()))
}

fn assert_values<S: Serialize>(states: &[S], cases: &[(&str, &str)]) {
    for (text, value) in cases {
        assert_eq!(answer(states, text, Wanted::Anything).as_deref(), Ok(*value), "{text}");
    }
}

#[test]
fn conditions_hold_or_not() {
    let holds = |text: &str| answer(&[world()], text, Wanted::Condition).unwrap() == "true";
    for text in [
        "player.position[0] == 0.1",
        "player.position[0] <= 0.1",
        "player.position[1] < 0",
        "player.grounded",
        "player.grounded != false",
        "player.dash >= 6",
        "player.dash != ready",
        "names[ann] > 6.5",
        "modes[1] == Inside",
        "modes[0] != Idle",
        "modes[0] == None",
        "modes[1] != Outside",
        "modes[1] != \"inside\"",
        "modes[2][1] == x",
        "names[ann] != None",
        "player != None",
        "player.position[0] != NaN",
        "modes[2][1] == \"x\"",
    ] {
        assert!(holds(text), "{text}");
    }
    for text in ["player.position[0] > 0.1", r#"names["a]\"b"] < 1"#, "coins[4].life != 1"] {
        assert!(!holds(text), "{text}");
    }
    let state = (f32::NAN, 9_007_199_254_740_992_i64);
    assert_values(&[state], &[("[0]==NaN", "true"), ("[1] != 9007199254740993", "true")]);
}

#[test]
fn unlike_types_and_misspelt_words_are_refused() {
    for (text, cause) in [
        ("player.grounded == flase", "player.grounded is a bool; did you mean `false`?"),
        ("player.grounded != True", "player.grounded is a bool; did you mean `true`?"),
        ("player.grounded > 0", "player.grounded is a bool; compare it with `true` or `false`"),
        ("player.position[1] != true", "player.position[1] is a number; compare it with a number"),
        ("player.position[1] == \"3\"", "player.position[1] is a number; compare it with a number"),
        ("player.position[1] == nan", "player.position[1] is a number; did you mean `NaN`?"),
        ("names[ann] != none", "names[ann] is a number; did you mean `None`?"),
        ("player.dash == redy", "player.dash is a countdown; did you mean `ready`?"),
        ("player.dash", "player.dash is a countdown, not true or false"),
        ("spawner != ready", "spawner is a repeating timer; compare it with a number of steps"),
        ("modes[0] < 1", "modes[0] is an enum; compare it with the name of a variant"),
        ("modes[1] == true", "modes[1] is an enum; compare it with the name of a variant"),
        ("modes[1] != Insdie", "did you mean `Inside`? If not, write \"Insdie\" in quotes"),
        ("modes[2][1] != 3", "modes[2][1] is text; compare it with text in quotes"),
        ("coins > 0", "coins is a map; compare it with `None`, or test one of its parts"),
    ] {
        assert_eq!(answer(&[world()], text, Wanted::Condition).unwrap_err().message, cause);
    }
}

#[test]
fn a_word_beside_a_number_is_a_field_that_may_come_later() {
    #[derive(Serialize)]
    struct Globals {
        #[serde(rename = "ACTIVE")]
        active: u8,
        game: Counts,
    }
    #[derive(Serialize)]
    struct Counts {
        score: u8,
    }
    let states = [Globals { active: 2, game: Counts { score: 0 } }];
    let vocabulary = Vocabulary { may_gain_fields: true, ..vocabulary(&states) };
    let warnings = |text| vocabulary.read(text, Wanted::Condition).unwrap().warnings().to_vec();
    assert_eq!(warnings("mode == ACTIVE"), ["mode has not been seen in the state"]);
    assert_eq!(
        warnings("score == 20"),
        ["score has not been seen in the state; did you mean `game.score`?"]
    );
    assert!(warnings("None == ACTIVE").is_empty());
}

#[test]
fn a_named_member_that_no_step_has_gets_a_warning() {
    let warnings = |text: &str, is_complete: bool| {
        let vocabulary = Vocabulary { is_complete, ..vocabulary(&[world()]) };
        vocabulary.read(text, Wanted::Condition).unwrap().warnings().to_vec()
    };
    assert_eq!(warnings("names[anne] > 0", true), ["names[anne] is in no state of this run"]);
    assert!(warnings("names[ann] > 0", true).is_empty());
    assert!(warnings("names[anne] > 0", false).is_empty());
}

#[test]
fn a_value_that_the_game_could_not_read_says_why() {
    #[derive(Serialize)]
    enum Opaque {
        #[serde(rename = "needs Reflect")]
        Score,
    }
    let error = answer(&[[Opaque::Score]], "[0] > 0", Wanted::Condition).unwrap_err();
    assert_eq!(error.message, "[0] cannot be read: needs Reflect");
}

#[test]
fn operators_and_functions_compute() {
    assert_values(
        &[world()],
        &[
            ("1 + 2 * 3 - 4 % 3", "6"),
            ("(1 + 2) * -3", "-9"),
            ("10 - 3 - 2", "5"),
            ("7 / 2", "3.5"),
            ("1 % 0", "NaN"),
            ("9007199254740993 + 2", "9007199254740995"),
            ("true || false && false", "true"),
            ("!player.grounded == false", "true"),
            ("0.1 == abs(-player.position[0])", "true"),
            ("player.dash", "6"),
            ("player.dash.length - spawner", "1"),
            ("sqrt(16) + hypot(3, 4)", "9.0"),
            ("hypot(player.position) > 2.5", "true"),
            ("min(3, 1, 2) + max(spawner, 2)", "6"),
            ("max(1, NaN, 2)", "NaN"),
            ("Inside == modes[1] && modes[1] != modes[2]", "true"),
            ("coins[4].life + 1", "absent"),
            ("!(coins[4].life > 1)", "true"),
            ("count(coins) + channel(\"coins\") + top_speed + step", "1.0"),
            ("count(names[*])", "1"),
            ("sum(coins[*].life)", "4"),
            ("count(modes[*] == Lap)", "1"),
        ],
    );
}

#[derive(Serialize)]
struct Pond {
    fish: std::collections::BTreeMap<u8, (i32, Vec<u8>)>,
    mood: &'static str,
    calm: bool,
}

fn pond() -> [Pond; 2] {
    let before = [(1, (10, vec![])), (2, (20, vec![]))].into();
    let after = [(2, (21, vec![1, 2])), (3, (30, vec![3])), (4, (0, vec![]))].into();
    [
        Pond { fish: before, mood: "wild", calm: false },
        Pond { fish: after, mood: "calm", calm: false },
    ]
}

#[test]
fn collections_are_gone_over_and_members_are_followed_by_key() {
    assert_values(
        &pond(),
        &[
            ("count(fish[*][0] > 10)", "2"),
            ("any(fish[*][0] == 0) && !all(fish[*][0] > 0)", "true"),
            ("mean(fish[*][0])", "17.0"),
            ("max(fish[*][0]) - min(fish[*][0])", "30"),
            ("count(fish[*][0] > mean(fish[*][0]) && step == 1)", "2"),
            ("count(step == 0 && fish[*][0] > 0)", "0"),
            ("sum(fish[*][1][*])", "6"),
            ("sum(fish[2][1])", "3"),
            ("max(fish[4][1][*])", "absent"),
            ("sum(fish[*][0] - prev(fish[*][0]))", "1"),
            ("count(changed(fish[*][0]))", "4"),
        ],
    );
}

#[test]
fn time_functions_look_back_as_far_as_the_first_step() {
    assert_values(
        &pond(),
        &[
            ("prev(count(fish))", "2"),
            ("prev(prev(mood))", "absent"),
            ("changed(mood) && !changed(calm) && !prev(changed(mood))", "true"),
            ("top_speed - prev(top_speed)", "10.0"),
            ("prev(mood) == wild && mood == calm", "true"),
        ],
    );
    let checked = vocabulary(&pond()).read("changed(prev(step))", Wanted::Condition).unwrap();
    assert_eq!((checked.steps_back(), checked.reads_state()), (2, false));
}

#[test]
fn an_error_points_at_its_place() {
    for (text, place, message) in [
        ("", "", "expected a value at the end"),
        ("a..b", "a..b", "expected a field name at `.b`"),
        ("step = 1", "=", "expected `==` at `= 1`"),
        ("step 1", "1", "expected an operator at `1`"),
        ("(step > 1", "", "expected `)` at the end"),
        ("1 + sqr(2)", "sqr", "unknown function `sqr`; did you mean `sqrt`?"),
        ("abs(1, 2)", "abs(1, 2)", "`abs` takes one value"),
        ("event(Hurt)", "event(Hurt)", "`event` takes one name in quotes"),
        ("event(\"Hrut\")", "\"Hrut\"", "no step has sent `Hrut`; did you mean `Hurt`?"),
        ("held(\"jump\")", "\"jump\"", "unknown action `jump`; did you mean `Jump`?"),
        (
            "1 < plyer.gronded",
            "plyer.gronded",
            "plyer.gronded is not in the state; did you mean `player.grounded`?",
        ),
        (
            "grounded == true",
            "grounded",
            "grounded is not in the state; did you mean `player.grounded`?",
        ),
        (
            "coins[9].lief > 1",
            "coins[9].lief",
            "coins[9].lief is not in the state; did you mean `coins[9].life`?",
        ),
        ("player.health > 1", "player.health", "player.health is not in the state"),
        ("step-1 > 0", "step-1", "step-1 is not in the state; to subtract, put spaces around `-`"),
        ("step == top_sped", "top_sped", "step is a number; did you mean `top_speed`?"),
        (
            "false && player.grounded + 1 > 0",
            "player.grounded",
            "player.grounded is a bool, not a number",
        ),
        ("any(coins[*].life)", "coins[*].life", "coins[*].life is a countdown, not true or false"),
        ("count(step) > 1", "step", "step is a number, not a collection"),
        ("hypot(player) > 1", "player", "player is a struct, not a vector of numbers"),
    ] {
        let error = answer(&[world()], text, Wanted::Condition).unwrap_err();
        assert_eq!((&text[error.span], &*error.message), (place, message), "{text}");
    }
    let error = "\"é\" ? 1".parse::<Expression>().unwrap_err();
    assert_eq!(error.located("\"é\" ? 1"), "`\"é\" ? 1`, column 5: expected an operator at `? 1`");
    assert!("coins[*] > 1".parse::<Expression>().unwrap_err().message.contains("inside any, all"));
}

#[test]
fn length_and_nesting_are_limited() {
    for (text, limit) in [
        ("(".repeat(4000), "64 levels"),
        ("!".repeat(4000), "64 levels"),
        ("1+".repeat(2000) + "1", "64 levels"),
        ("é".repeat(2049), "4096 bytes"),
    ] {
        assert!(text.parse::<Expression>().unwrap_err().message.ends_with(limit));
    }
    assert_values(&[()], &[(&format!("{}1{}", "abs(".repeat(63), ")".repeat(63)), "1")]);
}

#[test]
fn completion_offers_what_fits_the_place() {
    for (text, completed) in [
        ("1 + pla", "1 + player"),
        ("gro", "player.grounded"),
        ("any(coins[*].l", "any(coins[*].life"),
        ("coins[3].", "coins[3].life"),
        ("top", "top_speed"),
        ("hyp", "hypot("),
        ("hu", "event(\"Hurt\")"),
        ("event(\"", "event(\"Hurt\")"),
        ("event(\"Hurt\") && held(\"j", "event(\"Hurt\") && held(\"Jump\")"),
        ("modes[1] == ", "modes[1] == Inside"),
        ("player.dash != re", "player.dash != ready"),
    ] {
        let Completions { span, items } = vocabulary(&[world()]).complete(text);
        assert_eq!(format!("{}{}", &text[..span.start], items[0]), completed);
    }
    assert_eq!(vocabulary(&[world()]).complete("step > 1").items, [""; 0]);
}
