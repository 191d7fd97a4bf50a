//! The numbers on Guardian's page.

use maud::{Markup, html};
use rig::Thresholds;
use trust::Promotion;

use super::guardian::ROUTE;
use super::parts::refusal_slot;

/// A label with its unit, the API's name for it, and its value.
type Number<'a> = (&'a str, &'a str, f64);

pub(super) fn thresholds(at: &Thresholds) -> Markup {
    let fields = html! {
        p.hint { "An incident opens at one value and closes at another, so that it does not flicker." }
        (pair("Cloud: stars, against the usual count", [
            ("Trips below, %", "cloud_trip_percent", at.cloud_trip_percent),
            ("Clears above, %", "cloud_clear_percent", at.cloud_clear_percent),
        ]))
        (pair("Guiding: total RMS", [
            ("Trips above, arcsec", "guiding_trip_arcseconds", at.guiding_trip_arcseconds),
            ("Clears below, arcsec", "guiding_clear_arcseconds", at.guiding_clear_arcseconds),
        ]))
        (pair("Focus: growth over the best HFR", [
            ("Trips above, %", "focus_trip_percent", at.focus_trip_percent),
            ("Clears below, %", "focus_clear_percent", at.focus_clear_percent),
        ]))
        (pair("Drift off the target", [
            ("Trips above, arcmin", "drift_trip_arcminutes", at.drift_trip_arcminutes),
            ("Clears below, arcmin", "drift_clear_arcminutes", at.drift_clear_arcminutes),
        ]))
        (pair("Free disk space", [
            ("Trips below, GB", "disk_trip_gigabytes", at.disk_trip_gigabytes),
            ("Clears above, GB", "disk_clear_gigabytes", at.disk_clear_gigabytes),
        ]))
        (pair("Patience", [
            ("Guide star lost for, s", "star_lost_seconds", at.star_lost_seconds),
            ("Safe before resuming, min", "safe_minutes", at.safe_minutes),
            ("Hold after manual control, min", "manual_hold_minutes", at.manual_hold_minutes),
            ("A step's usual limit, min", "step_limit_minutes", at.step_limit_minutes),
        ]))
    };
    form("thresholds", "Save thresholds", fields)
}

pub(super) fn promotion(promotion: Promotion) -> Markup {
    let numbers = [
        ("To reach Trusted", "to_trusted", promotion.to_trusted.into()),
        ("More, to reach Zero-touch", "to_zero_touch", promotion.to_zero_touch.into()),
    ];
    form("promotion", "Save these numbers", pair("Verified runs", numbers))
}

fn form(part: &str, save: &str, fields: Markup) -> Markup {
    html! {
        form method="post" action=(ROUTE) data-method="PATCH" data-within=(part) data-done="Saved." autocomplete="off" {
            (fields) (refusal_slot()) button.primary { (save) }
        }
    }
}

fn pair<'a>(legend: &str, numbers: impl IntoIterator<Item = Number<'a>>) -> Markup {
    html! {
        fieldset {
            legend { (legend) }
            .pair {
                @for (label, name, value) in numbers {
                    label { (label) input name=(name) value=(value.to_string()) data-number inputmode="decimal" required; }
                }
            }
        }
    }
}
