//! What Guardian sees, for every page that shows it.

use maud::{Markup, html};
use rig::Incident;
use trust::capitalized;

use super::parts::time_of_day;

pub(super) fn open(incidents: &[Incident], hold: Option<&str>) -> Markup {
    html! {
        #incidents.stack {
            @for incident in incidents {
                .panel.trouble {
                    p.spread {
                        strong.warn { (capitalized(incident.kind.label())) }
                        @if incident.clearing { span.tag.good { "Clearing" } }
                        @else { span.tag { "Since " (time_of_day(incident.since_utc)) } }
                    }
                    p { (capitalized(incident.message.trim_end_matches('.'))) "." }
                    @if let Some(diagnosis) = &incident.diagnosis { p.hint { "Built-in operator: " (diagnosis) } }
                }
            }
            @if let Some(hold) = hold { p #hold.warn { (hold) " Agents may park, and make no other move." } }
        }
    }
}
