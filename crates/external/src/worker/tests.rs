use std::{io, path::Path};

use tickscope_format::tree::{Pattern, ThroughLinks};

use super::{
    Objects, Privacy, Value,
    answer::{self, AnswerError},
};

fn privacy() -> Privacy {
    let variables = [("CLOUD_TOKEN", "hunter2hunter2"), ("EDITOR", "long-editor-name")];
    let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
    Privacy::new(Path::new("/home/me/game"), Some(Path::new("/home/me")), variables)
}

fn read(objects: &mut Objects, json: &str) -> Result<Value, String> {
    let answer = answer::read(&mut format!("@tickscope {json}\n").as_bytes(), &privacy());
    objects.read(answer.unwrap(), &privacy())
}

#[track_caller]
fn check(json: &str, expected: &str) {
    let tree = read(&mut Objects::default(), json);
    assert_eq!(tree.map_or_else(|error| error, |tree| tree.to_string()), expected);
}

#[test]
fn the_forms_of_a_state() {
    check(r#"{"state":{"b":5.0,"a":[5,null,NaN]}}"#, "(a: [5, None, NaN], b: 5.0)");
    check(r#"{"state":{"m":{"@map":{"k":1}},"s":{"@opaque":"Font"}}}"#, "(m: {k: 1}, s: Font)");
    check(r#"{"state":{"s":{"@set":[10,9,-1]}}}"#, "(s: [-1, 9, 10])");
    check(r#"{"state":{"@":1}}"#, "a link to the object 1, but not that object");
    check(r#"{"state":3}"#, "a state or an object that is neither a JSON object nor a list");
    check("{}", "no `state`");
}

#[test]
fn an_object_is_at_its_shortest_path_and_a_link_elsewhere() {
    check(
        r#"{"state":{"all":[{"@":7}],"player":{"@":7}},"objects":{"7":{"me":{"@":7},"x":4}}}"#,
        "(all: [→ player], player: (me: → player, x: 4))",
    );
    check(
        r#"{"state":{"o":{"@":7},"p":[1],"all":[{"@":7}]},"objects":{"7":{"x":4}}}"#,
        "(all: [(x: 4)], o: → all[0], p: [1])",
    );
}

#[test]
fn neither_the_numbers_of_objects_nor_their_order_in_a_set_reach_the_tree() {
    let [a, b] = [
        r#"{"state":{"s":{"@set":[{"@":1},{"@":2}]}},"objects":{"1":{"x":1},"2":{"x":2}}}"#,
        r#"{"state":{"s":{"@set":[{"@":8},{"@":9}]}},"objects":{"8":{"x":2},"9":{"x":1}}}"#,
    ]
    .map(|json| read(&mut Objects::default(), json).unwrap());
    assert_eq!((a.children()[0].1.children().len(), &a), (2, &b));
}

#[test]
fn objects_last_until_nothing_leads_to_them() {
    let mut objects = Objects::default();
    read(&mut objects, r#"{"state":[{"@":1},{"@":2}],"objects":{"1":[1],"2":[2]}}"#).unwrap();
    assert_eq!(read(&mut objects, r#"{"state":[{"@":2}]}"#).unwrap().to_string(), "[[2]]");
    assert_eq!(objects.take_forgotten(), [1]);
    assert!(read(&mut objects, r#"{"state":[{"@":1}]}"#).is_err());
}

#[test]
fn a_long_chain_is_cut_and_its_objects_are_kept() {
    let chain = (0..5000).map(|number| format!(r#""{number}":[{{"@":{}}}]"#, number + 1));
    let json = format!(
        r#"{{"state":{{"@":0}},"objects":{{{},"5000":[]}}}}"#,
        Vec::from_iter(chain).join(",")
    );
    let mut objects = Objects::default();
    assert_eq!(read(&mut objects, &json).unwrap().to_string().trim_matches(['[', ']']), "too deep");
    assert_eq!(objects.take_forgotten(), []);
}

#[test]
fn paths_and_patterns_go_through_links() {
    let json = r#"{"state":{"all":[{"@":1},{"@":2}],"one":{"@":1}},
        "objects":{"1":{"hp":1,"foe":{"@":2}},"2":{"hp":2,"foe":{"@":1}}}}"#;
    let tree = read(&mut Objects::default(), &json.replace('\n', "")).unwrap();
    let reader = ThroughLinks(|path: &_| Ok::<_, ()>(tree.at(path)));
    let at = |path: &str| reader.value_at(&path.parse().unwrap()).unwrap();
    assert_eq!(at("all[0].foe.foe.foe.hp"), Some(Value::Int(2)));
    assert_eq!((at("all[0]"), at("all[0].mana"), at("none.hp")), (at("one"), None, None));
    let members = reader.members_at(&"all[*].foe.hp".parse::<Pattern>().unwrap()).unwrap();
    let values = Vec::from_iter(members.into_iter().map(|member| member.value));
    assert_eq!(values, [2, 1].map(|hp| Some(Value::Int(hp))));
}

#[test]
fn secrets_and_this_machines_folders_stay_out() {
    check(r#"{"state":{"API_KEY":"k","tokens":3}}"#, r#"(API_KEY: "<hidden>", tokens: 3)"#);
    check(
        r#"{"state":{"secrets":{"@":1}},"objects":{"1":{"@map":{"db":["x"]}}}}"#,
        r#"(secrets: {db: ["<hidden>"]})"#,
    );
    check(
        r#"{"state":["a?k=hunter2hunter2","long-editor-name"]}"#,
        r#"["a?k=<hidden>", "long-editor-name"]"#,
    );
    check(
        r#"{"state":["/home/me/game/a.png","/home/me/.rc","/home/meg"]}"#,
        r#"["<game>/a.png", "~/.rc", "/home/meg"]"#,
    );
}

#[test]
fn all_but_the_answer_is_the_log() {
    let output = b"one\r\n\n\xffkey hunter2hunter2\nno end@tickscope {\"ns\":1}\nlater\n";
    let answer = answer::read(&mut &output[..], &privacy()).unwrap();
    assert_eq!(answer.log, ["one", "\u{fffd}key <hidden>", "no end"].map(Into::into));
    assert_eq!(answer.get("ns"), Some(&Value::Int(1)));

    let output = "spam\n".repeat(1500) + "@tickscope {}\n";
    let log = answer::read(&mut output.as_bytes(), &privacy()).unwrap().log;
    assert_eq!((log.len(), &*log[1000]), (1001, "and 500 more lines"));
}

#[test]
fn output_that_is_no_answer_is_an_error() {
    let error = |output: &mut dyn io::Read| {
        answer::read(&mut io::BufReader::new(output), &privacy()).unwrap_err()
    };
    let nonsense = |what: &str| AnswerError::Nonsense(what.into());
    assert_eq!(
        error(&mut &b"@tickscope [1]\n"[..]),
        nonsense("an answer that is no JSON object: [1]")
    );
    assert_eq!(
        error(&mut &b"bye\n@tickscope {"[..]),
        AnswerError::Ended(vec!["bye".into(), "@tickscope {".into()])
    );
    assert_eq!(error(&mut &b"@tickscope {\"error\":\"E\"}\n"[..]), AnswerError::Failed("E".into()));
    assert_eq!(error(&mut io::repeat(b'x')), nonsense("a line of over 64 MiB"));
}
