//! The reader of a worker: all that one prints, as answers and states.

use tickscope_external::worker::{Answer, Objects, Privacy};
use tickscope_format::tree::{Path, Pattern, ThroughLinks, Value};

pub fn seeds() -> Vec<String> {
    let shared = r#"loading
@tickscope {"state":{"all":[{"@":1},{"@":2}],"one":{"@":1}},"objects":{"1":{"hp":1.5,"foe":{"@":2}},"2":{"foe":{"@":1},"bag":{"@set":[{"@":1},3,"a"]}}}}
half a line@tickscope {"state":{"one":{"@":2}},"objects":{"2":{"token":"t","m":{"@map":{"a b":{"@timer":[1,9]}}}}}}
"#;
    let plain = r#"@tickscope {"events":["Jumped"],"size":[3,2],"state":[NaN,-Infinity,null,{"@opaque":"Font"}]}
"#;
    vec![shared.into(), plain.into()]
}

pub fn check(mut output: &[u8]) -> Option<()> {
    let mut objects = Objects::default();
    loop {
        let answer = Answer::next_in(&mut output)?;
        _ = (answer.events(), answer.size("size"));
        let tree = objects.read(answer, &Privacy::default()).ok()?;
        assert_eq!(Value::from_bytes(&tree.to_bytes()).as_ref(), Some(&tree));
        let reader = ThroughLinks(|path: &Path| Ok::<_, ()>(tree.at(path)));
        _ = reader.members_at(&Pattern(vec![None; 3]));
        _ = reader.value_at(&"one.foe.foe.foe".parse().expect("it is a path"));
        if output.is_empty() {
            return Some(());
        }
    }
}
