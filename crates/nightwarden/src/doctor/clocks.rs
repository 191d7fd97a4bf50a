//! The computer's clock and the mount's.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rig::Settings;
use rig::checks::Sighting;
use server::setup::Check;

use super::{failed, ok, warning};

const COMPUTER: &str = "computer_clock";
const MOUNT: &str = "mount_clock";
const SET_THE_TIME: &str = "Connect the computer to the internet or a GPS and run: sudo timedatectl set-ntp true. With neither, set it with: sudo date -s \"YYYY-MM-DD HH:MM:SS\".";
/// The clock that built the program may have been off too.
const BUILD_SLACK: SignedDuration = SignedDuration::from_hours(24);
const JOURNAL_SLACK: SignedDuration = SignedDuration::from_mins(1);

pub fn of_computer(now: Timestamp, data: &Path) -> Check {
    let built = env!("BUILT_AT").parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
    judge(now, built, store::last_journalled(data), is_synchronised())
}

fn judge(
    now: Timestamp,
    built: Option<Timestamp>,
    journalled: Option<Timestamp>,
    synchronised: bool,
) -> Check {
    let reads = format!("the computer's clock reads {}", now.strftime("%F %R UTC"));
    let later = |mark: Option<Timestamp>, slack| {
        mark.filter(|mark| mark.duration_since(now) > slack).map(|mark| mark.strftime("%F %R UTC"))
    };
    match (later(built, BUILD_SLACK), later(journalled, JOURNAL_SLACK)) {
        (Some(built), _) => failed(
            COMPUTER,
            format!("{reads}, which is before this program was built ({built})"),
            SET_THE_TIME,
        ),
        (_, Some(entry)) if synchronised => warning(
            COMPUTER,
            format!("{reads} and is synchronised, but the journal has an entry from {entry}"),
            "The clock was ahead at that time. Nothing needs doing, unless that happens again.",
        ),
        (_, Some(entry)) => failed(
            COMPUTER,
            format!("{reads}, which is before the journal's last entry ({entry})"),
            SET_THE_TIME,
        ),
        _ if synchronised => ok(COMPUTER, format!("{reads}, and is synchronised")),
        _ => warning(
            COMPUTER,
            format!("{reads}, and is not known to be synchronised"),
            format!("Compare it with your phone's. {SET_THE_TIME}"),
        ),
    }
}

/// The kernel knows, whichever program keeps the time.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "no safe wrapper asks the kernel for its clock's state")]
fn is_synchronised() -> bool {
    // SAFETY: `timex` is plain numbers, and with `modes` at zero the call only fills it in.
    let state = unsafe { libc::adjtimex(&mut std::mem::zeroed()) };
    state >= 0 && state != libc::TIME_ERROR
}

#[cfg(not(target_os = "linux"))]
fn is_synchronised() -> bool {
    false
}

pub fn of_mount(mount: &Sighting, settings: &Settings) -> Check {
    if mount.state.clock.is_none() && mount.state.sidereal_hours.is_none() {
        return ok(
            MOUNT,
            "the mount shows no running clock, so the rig gives it the time whenever it connects",
        );
    }
    // By the mount's own site, since a wrong one is another check's news.
    let settings = Settings { site: mount.state.site.unwrap_or(settings.site), ..settings.clone() };
    match mount.check_clock(&settings) {
        Ok(()) => ok(MOUNT, "the mount's time agrees with the computer's"),
        Err(refusal) => failed(
            MOUNT,
            format!("slews are refused: {refusal}"),
            "If the computer's clock is right, press \"Set the mount's clock\" on the Rig page. On a hand controller, check the date, the time zone and summer time.",
        ),
    }
}

#[cfg(test)]
mod tests {
    use server::setup::Verdict;

    use super::*;

    // Tested here because a test cannot set the machine's clock.
    #[test]
    fn a_clock_is_wrong_if_it_is_behind_what_has_already_happened() {
        let at = |day: u8| Some(format!("2027-03-{day:02}T00:00:00Z").parse().unwrap());
        for (built, journalled, synchronised, verdict, words) in [
            (at(1), at(9), true, Verdict::Ok, "is synchronised"),
            (at(1), None, false, Verdict::Warning, "not known to be"),
            (at(20), None, true, Verdict::Failed, "built (2027-03-20"),
            (at(1), at(11), false, Verdict::Failed, "last entry (2027-03-11"),
            (at(1), at(11), true, Verdict::Warning, "an entry from 2027-03-11"),
        ] {
            let check = judge(at(10).unwrap(), built, journalled, synchronised);
            assert!(check.status == verdict && check.message.contains(words), "{check:?}");
        }
    }
}
