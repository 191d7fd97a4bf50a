//! What Guardian notices, and what the operator makes of it.

use super::*;

#[tokio::test(start_paused = true)]
async fn each_condition_becomes_an_incident_with_an_alert_and_the_operator_names_its_cause() {
    let cases = [
        (SimFault::Rain, IncidentKind::UnsafeWeather, None),
        (SimFault::WeatherSilent, IncidentKind::UnsafeWeather, None),
        (SimFault::Cloud, IncidentKind::Cloud, Some("cloud: the station shows 100% cover")),
        (SimFault::Dew, IncidentKind::Cloud, Some("dew on the optics: the humidity is 98%")),
        (SimFault::GuideStarLost, IncidentKind::GuideStarLost, Some("the guide camera or its star")),
        (SimFault::Wind, IncidentKind::PoorGuiding, Some("wind: the station shows 35 km/h")),
        (
            SimFault::CableSnag,
            IncidentKind::PoorGuiding,
            Some("a snagged cable or a slipping axis: the error is in one axis"),
        ),
        (SimFault::CableSnag, IncidentKind::TrailedFrames, Some("a snagged cable")),
        (SimFault::GuiderHang, IncidentKind::GuiderSilent, None),
        (SimFault::FocusDrift, IncidentKind::FocusDrift, Some("focus drift")),
        (SimFault::Knock, IncidentKind::OffTarget, Some("a snagged cable or a slipping axis")),
        (SimFault::HandController, IncidentKind::UnaskedMotion, None),
        (SimFault::LinkLoss, IncidentKind::MountSilent, None),
        (SimFault::Brownout, IncidentKind::PositionUnknown, None),
        (SimFault::CameraHang, IncidentKind::CameraTrouble, None),
    ];
    for (fault, kind, cause) in cases {
        let bench = Bench::imaging(settings(), NIGHT, fault != SimFault::Cloud).await;
        bench.policy(json!({"night_mode": false})).await;
        let bench = bench.begin_long_run().await;
        let agent = bench.agent("Ada", Level::Watch).await;
        assert_eq!((bench.rig.incidents(), bench.texts(Kind::Alert).await), (vec![], vec![]));
        bench.fault(fault, true);
        bench.within(6 * MINUTE, || bench.has(kind)).await;
        assert!(
            !bench.texts(Kind::Alert).await.is_empty()
                && bench.lines_with(&format!("Guardian reports {}", kind.label())) == 1
        );
        let status = bench.call(&agent, Tool::GetRigStatus, json!({})).await;
        let incident = status["incidents"]
            .as_array()
            .unwrap()
            .iter()
            .find(|incident| incident["kind"] == json!(kind))
            .unwrap();
        let diagnosis = incident["diagnosis"].as_str();
        assert_eq!(diagnosis.is_some(), cause.is_some(), "{fault:?}: {diagnosis:?}");
        assert!(
            diagnosis
                .zip(cause)
                .is_none_or(|(said, cause)| said.starts_with(&format!("The likely cause is {cause}"))),
            "{diagnosis:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_full_disk_and_a_tracking_limit_are_incidents_that_end_with_their_causes() {
    let bench = Bench::long_run(json!({})).await;
    bench.disk.state.send_replace(DiskState::NoRoomForFrames);
    bench.within(MINUTE, || bench.has(IncidentKind::DiskLow)).await;
    bench.disk.state.send_replace(DiskState::Working);
    bench.within(MINUTE, || !bench.has(IncidentKind::DiskLow)).await;

    let bench = Bench::guided().await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::Guiding, true);
    bench.pass(20 * MINUTE).await;
    assert_eq!((bench.has(IncidentKind::LimitReached), bench.rig.guiding().state), (true, Some("stopped")));
    bench.track(1.0, 30.0).await;
    assert!(!bench.has(IncidentKind::LimitReached));
}

#[tokio::test(start_paused = true)]
async fn a_reading_between_the_two_thresholds_neither_trips_an_incident_nor_clears_one() {
    // The simulated guiding is at 0.7″, and at 2.8″ in the wind.
    let bench = Bench::long_run(json!({"thresholds": {"guiding_clear_arcseconds": 0.4}})).await;
    bench.pass(10 * MINUTE).await;
    assert!(!bench.has(IncidentKind::PoorGuiding));
    bench.blip(SimFault::Wind, 5 * MINUTE).await;
    bench.pass(20 * MINUTE).await;
    assert!(bench.has(IncidentKind::PoorGuiding));
    bench.policy(json!({"thresholds": {"guiding_clear_arcseconds": 1.0}})).await;
    bench.within(3 * MINUTE, || !bench.has(IncidentKind::PoorGuiding)).await;
}

#[tokio::test(start_paused = true)]
async fn settings_that_make_no_sense_are_refused_whole_and_good_ones_outlast_a_restart() {
    let bench = Bench::parked().await;
    let bad = [
        (json!({"operator": "autopilot", "tiers": {"safe_park": "silent"}}), "safe_park cannot be silent"),
        (
            json!({"thresholds": {"cloud_clear_percent": 30}}),
            "cloud_clear_percent is 30, but must be from 41",
        ),
        (json!({"tiers": {"make_tea": "ask"}}), "make_tea"),
        (json!({"promotion": {"to_trusted": 0}}), "to_trusted"),
        (json!({"night": false}), "unknown field `night`"),
    ];
    for (patch, words) in bad {
        let error = bench.rig.change_policy(patch).await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(*bench.rig.policy(), rig::Policy::default());
    bench.policy(json!({"operator": "ask", "tiers": {"safe_park": "notify"}})).await;
    let policy = bench.rig.policy();
    assert_eq!(bench.lines_with(r#"operator from "watch" to "ask""#), 1);
    assert_eq!(bench.crash_for(MINUTE).await.rig.policy(), policy);
}

#[tokio::test(start_paused = true)]
async fn with_the_journal_down_the_operators_dial_can_be_lowered_and_not_raised() {
    let bench = Bench::parked().await;
    bench.policy(json!({"operator": "ask"})).await;
    bench.disk.state.send_replace(DiskState::Full);
    for (wanted, reached) in [("autopilot", Level::Ask), ("watch", Level::Watch)] {
        assert!(bench.rig.change_policy(json!({"operator": wanted})).await.is_err());
        assert_eq!(bench.rig.policy().operator, reached);
    }
    assert!(bench.rig.change_policy(json!({"rules": {"never_allowed": ["park"]}})).await.is_err());
    bench.disk.state.send_replace(DiskState::Working);
    bench.pass(MINUTE).await;
    let policy = bench.crash_for(SECOND).await.rig.policy();
    assert_eq!((policy.operator, policy.rules.never_allowed.len()), (Level::Watch, 1));
}

#[tokio::test(start_paused = true)]
async fn muting_silences_pushes_for_alerts_and_requests_while_cards_and_the_bell_still_show() {
    for muted in [false, true] {
        let bench = Bench::unparked().await;
        bench.policy(json!({"muted": muted})).await;
        let mut pushes = bench.rig.pushes();
        bench.ask(&bench.agent("Ada", Level::Ask).await, "M31").await;
        bench.fault(SimFault::Rain, true);
        bench.pass(MINUTE).await;
        let mut kinds: Vec<_> =
            std::iter::from_fn(|| pushes.try_recv().ok()).map(|entry| entry.kind).collect();
        kinds.dedup();
        assert_eq!(kinds, if muted { vec![] } else { vec![Kind::Request, Kind::Alert] });
        assert!(bench.cards().len() == 1 && bench.entries(Kind::Alert).await[0].notice);
    }
}
