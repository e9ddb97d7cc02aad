//! The results of tests as JUnit XML, which CI services show.

use std::io::{self, Write};

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};
use tickscope_format::words::printable;

use super::{Status, TestResult};

pub fn write(file: &mut dyn Write, results: &[TestResult]) -> io::Result<()> {
    let count = |status| results.iter().filter(|it| it.status == status).count().to_string();
    let seconds: f64 = results.iter().map(|it| it.seconds).sum();
    let totals = [
        ("name", "tickscope".into()),
        ("tests", results.len().to_string()),
        ("failures", count(Status::Failed)),
        ("errors", count(Status::Error)),
        ("time", format!("{seconds:.3}")),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, value.as_str()));
    let mut xml = Writer::new_with_indent(file, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals()).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals());
        suite.write_inner_content(|xml| results.iter().try_for_each(|it| case(xml, it))).map(drop)
    })?;
    writeln!(xml.get_mut())
}

fn case(xml: &mut Writer<&mut dyn Write>, result: &TestResult) -> io::Result<()> {
    let (file, time) = (allowed(&result.file), format!("{:.3}", result.seconds));
    let names = [("name", &*file), ("classname", "tickscope"), ("file", &file), ("time", &time)];
    let case = xml.create_element("testcase").with_attributes(names);
    let kind = match result.status {
        Status::Passed | Status::Played | Status::Accepted => return case.write_empty().map(drop),
        Status::Failed => "failure",
        Status::Error => "error",
    };
    let text = allowed(&result.details.join("\n"));
    let message = text.lines().next().unwrap_or_default();
    let written = case.write_inner_content(|xml| {
        let element = xml.create_element(kind).with_attribute(("message", message));
        element.write_text_content(BytesText::new(&text)).map(drop)
    });
    written.map(drop)
}

/// XML cannot hold most control characters, even escaped.
fn allowed(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
