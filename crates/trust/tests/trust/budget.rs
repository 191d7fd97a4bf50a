use std::time::Duration;

use proptest::prelude::*;
use sky::Moment;
use trust::{Budget, Outcome, Refusal, Repeats, Requests};

use crate::at;

const INSTANT: Duration = Duration::from_nanos(1);
const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn the_eleventh_motion_waits_until_the_first_is_exactly_an_hour_old() {
    let mut budget = Budget::default();
    for minute in 0..10 {
        assert_eq!(budget.check_hour(at(MINUTE * minute)), Ok(()));
        budget.spend(at(MINUTE * minute));
    }
    assert_eq!(budget.check_hour(at(MINUTE * 60 - INSTANT)), Err(Refusal::HourlyLimit { wait: INSTANT }));
    assert_eq!(budget.check_hour(at(MINUTE * 60)), Ok(()));
    assert_eq!(budget.motions_left(at(MINUTE * 60)), 1);
}

#[test]
fn a_denial_holds_for_exactly_five_minutes() {
    let mut budget = Budget::default();
    budget.note_denial(at(MINUTE));
    assert_eq!(budget.check_pause(at(MINUTE * 6 - INSTANT)), Err(Refusal::RecentlyDenied { wait: INSTANT }));
    assert_eq!(budget.check_pause(at(MINUTE * 6)), Ok(()));
}

#[test]
fn a_restored_budget_keeps_its_deadlines_and_a_clock_behind_cannot_stretch_them() {
    let mut budget = Budget::default();
    budget.note_denial(at(MINUTE * 100));
    budget.spend(at(MINUTE * 100));
    let saved = budget.save(at(MINUTE * 101));

    let booted = Moment { elapsed: Duration::ZERO, ..at(MINUTE * 102) };
    assert_eq!(Budget::restore(&saved, booted).pause_left(booted), Some(MINUTE * 3));
    assert_eq!(Budget::restore(&saved, booted).motions_left(at(MINUTE * 58 - INSTANT)), 9);
    assert_eq!(Budget::restore(&saved, booted).motions_left(at(MINUTE * 58)), 10);

    let behind = at(Duration::ZERO);
    assert_eq!(Budget::restore(&saved, behind).pause_left(behind), Some(MINUTE * 5));
}

#[test]
fn a_request_is_overdue_at_exactly_ten_minutes_unless_an_approval_has_claimed_it() {
    let mut requests = Requests::default();
    requests.file("a".into(), (), at(MINUTE), trust::REQUEST_LIFE);
    assert!(!requests.waiting().unwrap().is_overdue(at(MINUTE * 11 - INSTANT)));
    assert!(requests.waiting().unwrap().is_overdue(at(MINUTE * 11)));
    requests.waiting_mut().unwrap().claim();
    assert!(!requests.waiting().unwrap().is_overdue(at(MINUTE * 11)));
}

#[test]
fn the_first_outcome_of_a_request_stands() {
    let mut requests = Requests::default();
    requests.file("a".into(), (), at(MINUTE), trust::REQUEST_LIFE);
    assert!(requests.settle(Outcome::Expired).is_some());
    assert!(requests.settle(Outcome::Approved).is_none());
    assert_eq!(requests.find("a").unwrap().outcome(), Some(&Outcome::Expired));
}

#[test]
fn repeats_are_held_for_exactly_ten_minutes_and_then_counted() {
    let mut repeats = Repeats::default();
    assert_eq!(repeats.offer(1, "first", at(MINUTE)), Some("first"));
    assert_eq!(repeats.offer(2, "another kind", at(MINUTE)), Some("another kind"));
    assert_eq!(repeats.offer(1, "second", at(MINUTE)), None);
    assert_eq!(repeats.offer(1, "third", at(MINUTE * 2)), None);
    assert_eq!(repeats.due(at(MINUTE * 11 - INSTANT)), []);
    assert_eq!(repeats.due(at(MINUTE * 11)), [("third", 2)]);
    assert_eq!(repeats.due(at(MINUTE * 21)), []);
    assert_eq!(repeats.offer(1, "after a quiet spell", at(MINUTE * 21)), Some("after a quiet spell"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_motion_is_allowed_exactly_when_the_last_hour_holds_fewer_than_ten(gaps in prop::collection::vec(0..600u64, 1..80)) {
        let (mut budget, mut now, mut spent) = (Budget::default(), Duration::ZERO, Vec::new());
        for gap in gaps {
            now += Duration::from_secs(gap);
            let in_last_hour = spent.iter().filter(|&&then| now - then < MINUTE * 60).count();
            prop_assert_eq!(budget.check_hour(at(now)).is_ok(), in_last_hour < 10);
            if in_last_hour < 10 {
                budget.spend(at(now));
                spent.push(now);
            }
        }
    }
}
