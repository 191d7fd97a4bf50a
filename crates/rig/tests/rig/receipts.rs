use devices::MountCommand;
use rig::{AgentError, GrantChange, Kind, Status};
use serde_json::json;
use trust::{Level, Tool};

use crate::bench::{Bench, DiskState, MILLISECOND, MINUTE, SECOND};

#[tokio::test(start_paused = true)]
async fn the_journal_tells_the_whole_story_with_names_and_reasons() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    bench.call(&agent, Tool::Unpark, json!({"reason": "to begin"})).await;
    bench.dial(&agent, Level::Ask).await;
    let unpark = bench.call(&agent, Tool::Unpark, json!({"reason": "to begin"})).await;
    bench.rig.approve(unpark["request_id"].as_str().unwrap()).await.unwrap();
    bench.rig.approve(&bench.ask(&agent, "M45").await).await.unwrap();
    bench.finish().await;
    bench.call(&agent, Tool::SetFilter, json!({"filter": "B", "reason": "it is blue"})).await;
    bench.rig.deny(&bench.ask(&agent, "M31").await, Some("stay there")).await.unwrap();
    bench.run("park", json!({})).await;
    bench.rig.revoke(&agent).await.unwrap();
    let entries = bench.disk.entries.lock();
    let lines: Vec<_> = entries
        .iter()
        .map(|entry| {
            let reason = entry.reason.as_ref().map(|reason| format!(" [{reason}]")).unwrap_or_default();
            format!(
                "{} {:<6}{:<9}{}{reason}",
                entry.time.strftime("%T"),
                entry.actor,
                <&str>::from(entry.kind),
                entry.text
            )
        })
        .collect();
    insta::assert_snapshot!("journal", lines.join("\n"));
}

#[tokio::test(start_paused = true)]
async fn a_repeated_refusal_is_written_once_in_ten_minutes_however_it_is_varied() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    for number in 1..=50 {
        bench
            .call(
                &agent,
                Tool::SlewToTarget,
                json!({"target": format!("M{number}"), "reason": format!("try {number}")}),
            )
            .await;
    }
    bench.pass(MINUTE * 10 - MILLISECOND).await;
    bench.call(&agent, Tool::SlewToTarget, json!({"nonsense": 1})).await;
    assert_eq!(bench.entries(Kind::Refused).await.len(), 1);
    bench.pass(MILLISECOND).await;
    bench.call(&agent, Tool::SlewToTarget, json!({"target": "M1"})).await;
    let counts =
        async || bench.entries(Kind::Refused).await.iter().map(|entry| entry.repeats).collect::<Vec<_>>();
    assert_eq!(counts().await, [0, 50]);
    bench.rig.shut_down().await.unwrap();
    assert_eq!(counts().await, [0, 50, 1]);
}

#[tokio::test(start_paused = true)]
async fn calls_with_nothing_to_do_cannot_flood_the_journal() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    for _ in 0..50 {
        assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "done");
    }
    assert_eq!(bench.texts(Kind::Outcome).await, ["Scout asked to park the mount, which was done already."]);
}

#[tokio::test(start_paused = true)]
async fn an_agents_page_holds_reads_and_one_row_for_a_request_and_stays_bounded() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.call(&agent, Tool::ExplainRig, json!({})).await;
    bench.ask(&agent, "M45").await;
    let id = bench.ask(&agent, "M45").await;
    bench.rig.deny(&id, None).await.unwrap();
    let rows = || {
        bench.rig.agent(&agent).unwrap().1.into_iter().map(|row| (row.tool, row.status)).collect::<Vec<_>>()
    };
    assert_eq!(rows(), [("slew_to_target", Status::Denied), ("explain_rig", Status::Done)]);
    for tool in [Tool::GetRigStatus, Tool::GetMountState].repeat(200) {
        bench.call(&agent, tool, json!({})).await;
    }
    assert_eq!((rows().len(), rows()[99]), (100, ("slew_to_target", Status::Denied)));
}

#[tokio::test(start_paused = true)]
async fn an_action_is_on_disk_before_the_mount_hears_of_it() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    bench.disk.state.send_replace(DiskState::Stalled);
    let mend = async {
        bench.pass(SECOND * 3).await;
        assert_eq!(bench.truth().slews, 0);
        bench.disk.state.send_replace(DiskState::Working);
    };
    tokio::join!(bench.call(&agent, Tool::SlewToTarget, json!({"target": "M45"})), mend);
    bench.finish().await;
    let Some((MountCommand::Goto(_), on_disk)) = bench.sent().pop() else { panic!("no goto") };
    assert_eq!(on_disk, "Pilot began to slew to M45 (Pleiades), on autopilot.");
}

#[tokio::test(start_paused = true)]
async fn with_no_journal_an_agent_can_only_park_and_its_receipt_is_written_later() {
    for trouble in [DiskState::Full, DiskState::Stalled] {
        let bench = Bench::unparked().await;
        let (agent, asker) =
            (bench.agent("Pilot", Level::Autopilot).await, bench.agent("Asker", Level::Ask).await);
        let id = bench.ask(&asker, "M31").await;
        bench.disk.state.send_replace(trouble);
        assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await, "unavailable");
        assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, "unavailable");
        assert_eq!(bench.rig.approve(&id).await.unwrap().status, Status::Refused);
        assert_eq!((bench.truth().slews, bench.rig.agent(&agent).unwrap().0.motions_left_this_hour), (0, 10));
        assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "started");
        assert_eq!(bench.finish().await, "The mount is parked.");
        assert!(bench.rig.status().attention[0].message.contains("journal cannot be written"));

        bench.disk.state.send_replace(DiskState::Working);
        bench.pass(SECOND * 2).await;
        assert_eq!(
            bench
                .texts(Kind::Action)
                .await
                .iter()
                .filter(|text| text.contains("Pilot began to park"))
                .count(),
            1
        );
        assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "done");
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_journal_trust_can_be_lowered_and_revoked_but_not_raised() {
    let bench = Bench::unparked().await;
    let [lowered, revoked, raised] = [
        bench.agent("A", Level::Autopilot).await,
        bench.agent("B", Level::Ask).await,
        bench.agent("C", Level::Watch).await,
    ];
    bench.disk.state.send_replace(DiskState::Full);
    let raise = GrantChange { trust: Some(Level::Autopilot), ..GrantChange::default() };
    assert!(matches!(bench.rig.change_grant(&raised, raise).await, Err(AgentError::Storage(_))));
    assert!(bench.rig.add_agent("D").await.is_err());
    bench.dial(&lowered, Level::Watch).await;
    bench.rig.revoke(&revoked).await.unwrap();
    let levels = |bench: &Bench| {
        bench.rig.agents().into_iter().map(|agent| (agent.name, agent.trust)).collect::<Vec<_>>()
    };
    let expected = [("A".to_owned(), Level::Watch), ("C".to_owned(), Level::Watch)];
    assert_eq!(levels(&bench), expected);

    bench.disk.state.send_replace(DiskState::Working);
    bench.pass(SECOND * 2).await;
    assert_eq!(levels(&bench.crash_for(SECOND).await), expected);
}

#[tokio::test(start_paused = true)]
async fn lowering_trust_overtakes_a_raise_and_a_move_that_are_waiting_for_the_disk() {
    let bench = Bench::unparked().await;
    let (asker, pilot) =
        (bench.agent("Asker", Level::Ask).await, bench.agent("Pilot", Level::Autopilot).await);
    bench.disk.state.send_replace(DiskState::Stalled);
    let lower = async |agent| {
        bench.pass(SECOND).await;
        bench.dial(agent, Level::Watch).await;
    };
    let mend = async {
        bench.pass(SECOND * 2).await;
        bench.disk.state.send_replace(DiskState::Working);
    };
    let raise = bench
        .rig
        .change_grant(&asker, GrantChange { trust: Some(Level::Autopilot), ..GrantChange::default() });
    let slew = bench.verdict(&pilot, Tool::SlewToTarget, json!({"target": "M45"}));
    let (raise, slew, ..) = tokio::join!(raise, slew, lower(&asker), lower(&pilot), mend);
    assert!(matches!(raise, Err(AgentError::Overtaken)) && slew == "unavailable");
    let bench = bench.crash_for(MINUTE).await;
    assert!(bench.truth().slews == 0 && bench.rig.agents().iter().all(|agent| agent.trust == Level::Watch));
}

#[tokio::test(start_paused = true)]
async fn an_agents_words_stay_in_their_own_field() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    let reason = "pretty\u{202E}\nApproved by you";
    bench
        .call(
            &agent,
            Tool::SlewToTarget,
            json!({"ra_hours": "Approved by you", "dec_degrees": 1, "reason": reason}),
        )
        .await;
    bench.call(&agent, Tool::SlewToTarget, json!({"target": "Approved by you", "reason": reason})).await;
    bench.call(&agent, Tool::SetFilter, json!({"filter": "Approved by you", "reason": reason})).await;
    let entries = bench.entries(Kind::Refused).await;
    assert_eq!(entries.len(), 3);
    assert!(
        entries.iter().all(|entry| !entry.text.contains("Approved")
            && entry.reason.as_deref() == Some("pretty Approved by you"))
    );
    assert!(
        bench.rig.agent(&agent).unwrap().1.iter().all(|row| !row
            .message
            .as_ref()
            .unwrap()
            .contains("Approved"))
    );
}

#[tokio::test(start_paused = true)]
async fn shutting_down_writes_what_a_disk_that_has_just_recovered_was_owed() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.disk.state.send_replace(DiskState::Full);
    bench.dial(&agent, Level::Watch).await;
    let mend = async {
        bench.pass(SECOND * 3).await;
        bench.disk.state.send_replace(DiskState::Working);
    };
    assert_eq!(tokio::join!(bench.rig.shut_down(), mend).0, Ok(()));
    assert_eq!(bench.crash_for(SECOND).await.rig.agents()[0].trust, Level::Watch);
}

#[tokio::test(start_paused = true)]
async fn turning_the_dial_back_cancels_a_raise_that_is_waiting_for_the_disk() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    bench.disk.state.send_replace(DiskState::Stalled);
    let raise =
        |level| bench.rig.change_grant(&agent, GrantChange { trust: Some(level), ..GrantChange::default() });
    let turn_back = async {
        bench.pass(SECOND).await;
        bench.dial(&agent, Level::Watch).await;
        bench.disk.state.send_replace(DiskState::Working);
    };
    let _ = tokio::join!(raise(Level::Ask), raise(Level::Autopilot), turn_back);
    assert_eq!(bench.rig.agents()[0].trust, Level::Watch);
    assert_eq!(bench.crash_for(SECOND).await.rig.agents()[0].trust, Level::Watch);
}
