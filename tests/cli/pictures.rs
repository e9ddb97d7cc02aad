//! `show --picture`.

use crate::support::Scratch;

#[test]
fn each_step_of_a_run_or_a_log_has_its_own_picture() {
    let scratch = Scratch::new();
    scratch.json("run platformer --steps 100 --out run.tick");
    let line = |step| format!("{{\"ball\": {{\"x\": {step}, \"y\": 3}}}}\n");
    scratch.write("log.jsonl", String::from_iter((0..100).map(line)));
    for file in ["run.tick", "log.jsonl"] {
        let [first, again, later] = [10, 10, 90].map(|step| {
            scratch.text(&format!("show {file} --step {step} --picture out.png"));
            // The step's number is in the top rows.
            let picture = image::open(scratch.path("out.png")).unwrap();
            picture.crop_imm(0, 60, 640, 300).into_bytes()
        });
        assert!(first == again && first != later, "{file}");
    }
}

#[test]
fn a_picture_replaces_no_input_and_is_never_empty() {
    let scratch = Scratch::new();
    scratch.write("log.jsonl", "{\"hp\": 1}\n");
    scratch.exits(2, "show log.jsonl --picture log.jsonl");
    assert_eq!(scratch.read("log.jsonl"), b"{\"hp\": 1}\n");
    scratch.fails(2, "show log.jsonl --picture out.png", &["nothing in its state has a position"]);
    assert!(!scratch.path("out.png").exists());
}
