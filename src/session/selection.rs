//! Selecting a part of the state, or a press or a release.

use tickscope_analysis::{search::Direction, story::EdgeRef};
use tickscope_engine::EdgeKind;
use tickscope_format::tree::Path;
use tickscope_run::{branch::Branch, cursor::Cursor, rows::EdgeOutcome};

use super::{document::Document, error::CommandResult, transport::Transport};

#[derive(Clone, Debug, PartialEq)]
pub enum SelectCommand {
    Edge(EdgeRef),
    /// The next or previous press of any action. It counts from the selected edge if the cursor is
    /// still there.
    Press(Direction),
    /// Selects a part of the state, or none.
    Part(Option<Path>),
}

/// Selecting an edge also moves the cursor to its outcome.
pub fn apply(
    document: &mut Document,
    transport: &mut Transport,
    command: SelectCommand,
) -> CommandResult {
    let edge = match command {
        SelectCommand::Part(path) => {
            document.selected_part = path;
            return Ok(());
        }
        SelectCommand::Edge(edge) => edge,
        SelectCommand::Press(direction) => {
            next_press(document, direction).ok_or(match direction {
                Direction::Back => "There is no earlier press.",
                Direction::Forward => "There is no later press.",
            })?
        }
    };
    if let Some(cursor) = outcome_of(edge, document.branch()) {
        transport.seek(document, cursor);
        document.selected = Some(edge);
    }
    Ok(())
}

fn next_press(document: &Document, direction: Direction) -> Option<EdgeRef> {
    let branch = document.branch();
    let order = |edge: EdgeRef| edge.get(branch).map(|row| (row.frame, row.place));
    let selected =
        document.selected.filter(|&edge| outcome_of(edge, branch) == Some(document.cursor));
    let here = selected.and_then(order).unwrap_or((document.cursor.frame as u32, u32::MAX));
    let nearest = branch.lanes.edges.iter().filter_map(|(&control, lane)| {
        let is_press = |&row: &usize| lane[row].kind == EdgeKind::Press && !lane[row].implied;
        let row = if direction == Direction::Back {
            (0..lane.partition_point(|it| (it.frame, it.place) < here)).rfind(is_press)
        } else {
            (lane.partition_point(|it| (it.frame, it.place) <= here)..lane.len()).find(is_press)
        };
        Some(EdgeRef { control, row: row? })
    });
    match direction {
        Direction::Back => nearest.max_by_key(|&edge| order(edge)),
        Direction::Forward => nearest.min_by_key(|&edge| order(edge)),
    }
}

/// The step that took an edge, or else the frame that read it.
fn outcome_of(edge: EdgeRef, branch: &Branch) -> Option<Cursor> {
    let edge = edge.get(branch)?;
    Some(match edge.outcome {
        EdgeOutcome::Taken(exec) => Cursor::on_exec(&branch.lanes, exec),
        _ => Cursor::after_frame(branch, edge.frame as usize),
    })
}
