use std::process::Command;

use crate::support::Scratch;

#[test]
fn bash_completes_a_subcommand_and_its_flag() {
    let scratch = Scratch::new();
    scratch.write("completions", scratch.text("completions bash"));
    let completed = |line: &str| {
        let script = format!(
            r#"source "$0"; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _tickscope tickscope "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let bash =
            Command::new("bash").args(["-c", &script]).arg(scratch.path("completions")).output();
        String::from_utf8(bash.unwrap().stdout).unwrap()
    };
    assert_eq!(completed("tickscope bla"), "blame\n");
    assert_eq!(completed("tickscope why --av"), "--avoid\n");
    assert!(scratch.text("completions bash").contains("compopt -o filenames"));
    scratch.fails(2, "completions dos", &["bash", "zsh"]);
}
