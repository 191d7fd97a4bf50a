//! The routines that a new rig is given, disabled, where its gear suits them.

use plans::TimeOfNight;

use super::{Check, Gauge, Routine, Step, Trigger};
use crate::IncidentKind;

/// Each with its id.
pub(super) fn templates() -> [(&'static str, Routine); 5] {
    let step = |action: &str| Step { action: action.into(), ..Step::default() };
    let check = |reading, below, hold_minutes| Check {
        reading,
        below,
        above: None,
        hold_minutes,
        within_minutes: 20.0,
    };
    let routine = |name: &str, trigger, steps, check| Routine { name: name.into(), trigger, steps, check };
    let restart = Step { with: [("device".into(), "camera".into())].into(), ..step("restart") };
    [
        (
            "refocus",
            routine(
                "Refocus when the stars grow",
                Trigger::Incident(IncidentKind::FocusDrift),
                vec![step("rerun_autofocus")],
                check(Gauge::HfrGrowthPercent, Some(20.0), 5.0),
            ),
        ),
        (
            "steady-guiding",
            routine(
                "Start afresh when guiding is poor",
                Trigger::Incident(IncidentKind::PoorGuiding),
                vec![step("reacquire_target")],
                check(Gauge::GuidingRmsArcseconds, Some(1.0), 5.0),
            ),
        ),
        (
            "restart-camera",
            routine(
                "Restart a camera that has hung",
                Trigger::Incident(IncidentKind::CameraTrouble),
                vec![restart, step("reacquire_target")],
                Check { above: Some(10.0), ..check(Gauge::StarCount, None, 5.0) },
            ),
        ),
        (
            "park-at-a-limit",
            routine(
                "Park at a tracking limit",
                Trigger::Incident(IncidentKind::LimitReached),
                vec![step("safe_park")],
                check(Gauge::Parked, None, 1.0),
            ),
        ),
        (
            "park-at-dawn",
            routine(
                "Park at dawn",
                Trigger::Time(TimeOfNight::Dawn),
                vec![step("safe_park")],
                check(Gauge::Parked, None, 1.0),
            ),
        ),
    ]
}
