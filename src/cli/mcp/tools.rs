//! The list of tools. Each is a struct of its arguments, whose comments the client reads.

use rmcp::{
    handler::server::common::schema_for_type,
    model::{self, JsonObject, ToolAnnotations},
    schemars::JsonSchema,
};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{
    Workbench,
    answer::{DEFAULT_MAX_LINES, MAX_LINES},
    playing::{Open, Play, Replay, Save},
    questions::{Blame, Find, Hunt, Picture, Show, Shrink, Test, Why},
};
use crate::cli::output::Failure;

pub static TOOLS: [ToolEntry; 12] = [
    ToolEntry::of::<Open>("open"),
    ToolEntry::of::<Play>("play"),
    ToolEntry::of::<Show>("show"),
    ToolEntry::of::<Picture>("picture"),
    ToolEntry::of::<Find>("find"),
    ToolEntry::of::<Why>("why"),
    ToolEntry::of::<Blame>("blame"),
    ToolEntry::of::<Shrink>("shrink"),
    ToolEntry::of::<Hunt>("hunt"),
    ToolEntry::of::<Replay>("replay"),
    ToolEntry::of::<Save>("save"),
    ToolEntry::of::<Test>("test"),
];

pub trait Tool: DeserializeOwned + JsonSchema + 'static {
    /// Whether it changes no run and writes no file.
    const IS_READ_ONLY: bool;

    /// It answers by printing.
    fn call(self, bench: &mut Workbench) -> Result<(), Failure>;
}

pub struct ToolEntry {
    pub name: &'static str,
    pub call: fn(JsonObject, &mut Workbench) -> Result<(), Failure>,
    is_read_only: bool,
    schema: fn() -> std::sync::Arc<JsonObject>,
}

impl ToolEntry {
    const fn of<T: Tool>(name: &'static str) -> Self {
        let call = |arguments: JsonObject, bench: &mut Workbench| {
            let tool = serde_path_to_error::deserialize::<_, T>(serde_json::Value::from(arguments));
            tool.map_err(|error| Failure::input(format!("wrong arguments: {error}")))?.call(bench)
        };
        Self { name, call, is_read_only: T::IS_READ_ONLY, schema: schema_for_type::<T> }
    }

    pub fn described(&self) -> model::Tool {
        let mut schema = JsonObject::clone(&(self.schema)());
        let [_, description] = ["title", "description"].map(|key| schema.remove(key));
        let about = format!("A longer answer is cut. {DEFAULT_MAX_LINES} by default.");
        schema["properties"][MAX_LINES] = json!({ "type": "integer", "description": about });
        let description = description.as_ref().and_then(|it| it.as_str()).unwrap_or_default();
        model::Tool::new(self.name, description.replace('\n', " "), schema)
            .with_annotations(ToolAnnotations::new().read_only(self.is_read_only).open_world(false))
    }
}
