//! What can be asked of a session: one kind of command for each of its parts.

use super::{
    blame::BlameCommand, checks::CheckCommand, config::ConfigCommand, editing::EditCommand,
    external::ExternalCommand, hunting::HuntCommand, notices::Topic, pacing::PacingCommand,
    plots::PlotCommand, search::FindCommand, selection::SelectCommand, sweeps::SweepCommand,
    transport::TransportCommand, why::WhyCommand,
};

/// Defines an enum with one variant for each kind of command, and the conversions into it. Variants
/// after the braces get no conversion.
macro_rules! command_enum {
    ($name:ident { $($variant:ident($kind:ty),)* } $($others:tt)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name {
            $($variant($kind),)*
            $($others)*
        }

        $(impl From<$kind> for $name {
            fn from(command: $kind) -> Self {
                Self::$variant(command)
            }
        })*
    };
}
pub(crate) use command_enum;

command_enum! {
    SessionCommand {
        Transport(TransportCommand),
        Edit(EditCommand),
        Select(SelectCommand),
        Config(ConfigCommand),
        Sweep(SweepCommand),
        Find(FindCommand),
        Plot(PlotCommand),
        Check(CheckCommand),
        Pacing(PacingCommand),
        Why(WhyCommand),
        Blame(BlameCommand),
        Hunt(HuntCommand),
        External(ExternalCommand),
    }
}

impl SessionCommand {
    /// The topic of its errors. `None` for what the window sends by itself or on a mere hover.
    pub fn topic(&self) -> Option<Topic> {
        Some(match self {
            Self::Transport(TransportCommand::Keys(_))
            | Self::Sweep(SweepCommand::PointAt(_))
            | Self::Why(WhyCommand::PointAt(_))
            | Self::Plot(PlotCommand::ShowTimers(_)) => return None,
            Self::Transport(_) | Self::Edit(_) | Self::Select(_) | Self::Find(_) => Topic::Run,
            Self::Why(_) | Self::Blame(_) | Self::Hunt(_) => Topic::Run,
            Self::Config(_) | Self::Sweep(_) => Topic::Config,
            Self::Plot(_) => Topic::Plot,
            Self::Check(_) => Topic::Check,
            Self::Pacing(_) => Topic::Pacing,
            Self::External(_) => Topic::Start,
        })
    }

    /// Whether it moves through the open run or changes it.
    pub fn acts_on_run(&self) -> bool {
        match self {
            Self::Transport(command) => !matches!(command, TransportCommand::Keys(_)),
            Self::Why(WhyCommand::Ask(..) | WhyCommand::Avoid(..) | WhyCommand::Keep(_))
            | Self::Hunt(HuntCommand::Keep) => true,
            other => matches!(other, Self::Edit(_) | Self::Select(_) | Self::Find(_)),
        }
    }

    /// Whether it compares other input or values with the current branch.
    pub fn is_experiment(&self) -> bool {
        matches!(
            self,
            Self::Why(WhyCommand::Ask(..) | WhyCommand::Avoid(..))
                | Self::Hunt(HuntCommand::Start(_) | HuntCommand::Shrink(_))
                | Self::Sweep(SweepCommand::Try(Some(_)))
                | Self::Pacing(PacingCommand::Compare | PacingCommand::Add(_))
                | Self::Config(ConfigCommand::Set { .. } | ConfigCommand::Restore(_))
        )
    }

    /// Whether it asks the game to play the current branch again.
    pub fn replays(&self) -> bool {
        use EditCommand::{Apply, NudgeSelected, RemoveSelected, SetValue};
        matches!(
            self,
            Self::Edit(Apply(_) | RemoveSelected | NudgeSelected(_) | SetValue { .. })
                | Self::Check(CheckCommand::Verify)
        )
    }

    /// Whether it must wait for a recording that is still being read. Live play checks this itself.
    pub fn needs_whole_run(&self) -> bool {
        match self {
            Self::Edit(_)
            | Self::Why(WhyCommand::Ask(..) | WhyCommand::Avoid(..) | WhyCommand::Keep(_)) => true,
            Self::Hunt(HuntCommand::Shrink(_) | HuntCommand::Keep) => true,
            Self::Hunt(HuntCommand::Start(plan)) => plan.is_from_cursor,
            other => {
                matches!(other, Self::Config(_) | Self::Sweep(_) | Self::Check(_) | Self::Pacing(_))
            }
        }
    }
}
