//! What an agent may do: the dial, requests, budgets and refusals.
//!
//! Everything here is a function of state, input and time. Nothing reads a clock, socket or disk.

mod arguments;
mod autonomy;
mod budget;
mod dial;
mod earned;
mod gate;
pub mod guide;
mod refusal;
mod repeats;
mod requests;
mod rules;
mod text;
mod tools;

pub use arguments::{Argument, Arguments};
pub use autonomy::{Doer, Permit, Playbook, PlaybookTier, Weighing, permit};
pub use budget::{Budget, DENIAL_PAUSE, MOTIONS_PER_HOUR, RehearsalBudget, SavedBudget};
pub use dial::{Grant, Level, Switch, Switches, Tier};
pub use earned::{Promotion, RoutineLevel, RunResult, Standing};
pub use gate::{Verdict, WhyAsk, abilities, judge};
pub use refusal::{Boundary, Code, Refusal};
pub use repeats::Repeats;
pub use requests::{CONFIRMATION_LIFE, Outcome, REQUEST_LIFE, Request, Requests, Withdrawal};
pub use rules::{Deed, DeedTime, Equipment, MOST_RULES, Rule, Rules};
pub use text::{AGENT_KEY_PREFIX, PlainText, capitalized, find_agent_key, spoken};
pub use tools::{Declaration, SEQUENCE_EXAMPLE, Tool};
