//! `blame`: the step and the line that last changed a value.

use serde_json::json;
use tickscope_analysis::blame::{self, Blame, Writer};
use tickscope_format::{files::error::FileError, tree::Path, words::grouped};
use tickscope_run::expression::Wanted;

use super::{
    args,
    evaluate::{Questions, parse_all},
    open::Scope,
    output::{Failure, Output},
};

pub fn blame(scope: Scope<'_>, args: &args::Blame, output: Output) -> Result<(), Failure> {
    let path: Path = args.path.parse().map_err(|error| {
        Failure::input(format!("{}: expected the path of one value; {error}", args.path))
    })?;
    let expression = parse_all(std::slice::from_ref(&args.path))?.remove(0);
    let open = scope.open(&args.file, &args.log.options())?;
    let (branch, coverage) = (open.run.branch(), open.coverage);
    let up_to = branch.lanes.step_asked_for(args.step.unwrap_or(branch.lanes.last_number()));
    let up_to = up_to.map_err(|cause| FileError::new(&args.file, cause))?;
    let mut questions = Questions::new(&open);
    let found = questions.ask(&expression, Wanted::Anything, |_, sources, progress| {
        blame::blame(branch, sources, &path, up_to, progress)
    })?;
    let found = found.ok_or_else(|| {
        let step = grouped(branch.lanes.number_of(up_to));
        FileError::new(&args.file, format!("the state has no {path} up to step {step}"))
    })?;

    let line = found.line();
    let stack = line.iter().flat_map(|it| [&it.place].into_iter().chain(&it.callers));
    let writes = found.writes.iter().flatten().map(|it| {
        let (file, line) = it.by.line().map(|at| (&*at.place.file, at.place.line)).unzip();
        json!({ "file": file, "line": line, "system": it.by.system(), "path": it.path.to_string(), "value": it.value })
    });
    let json = json!({
        "step": branch.lanes.number_of(found.step),
        "file": line.map(|it| &*it.place.file),
        "line": line.map(|it| it.place.line),
        "system": found.writer().and_then(Writer::system),
        "before": found.before,
        "after": found.after,
        "stack": Vec::from_iter(stack.map(|it| json!({ "file": *it.file, "line": it.line, "function": it.function.as_deref() }))),
        "writes": Vec::from_iter(writes),
        "complete": coverage.complete && !questions.has_unread_steps,
    });
    output.print_lines(&json, || [vec![found.headline(branch)], lines_of(&found)].concat())
}

fn lines_of(found: &Blame) -> Vec<String> {
    let writes = match &found.writes {
        Ok(writes) => writes,
        Err(why) => return vec![why.clone()],
    };
    let Some((last, earlier)) = writes.split_last() else { return Vec::new() };
    let part = if last.path == found.path { String::new() } else { format!("{} ", last.effect()) };
    let mut lines = vec![format!("  {part}{}", last.by)];
    let callers = last.by.line().into_iter().flat_map(|at| &at.callers);
    lines.extend(callers.map(|it| format!("  called from {}", it.with_function())));
    lines.extend((!earlier.is_empty()).then(|| "Earlier in that step".into()));
    lines.extend(earlier.iter().map(|it| format!("  {} {}", it.effect(), it.by)));
    lines
}
