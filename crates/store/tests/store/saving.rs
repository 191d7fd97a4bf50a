//! What is saved comes back, and a write that fails loses nothing.

use rig::{Agent, AgentId, AgentMemory, Change, Entry, JournalQuery, MountMemory, Saved, Storage};
use store::{Store, Token, TokenKind, Verdict, verify};
use trust::{Grant, Level};

use crate::{entry, everything, outsider, store_with};

fn agent(name: &str, level: Level) -> Agent {
    Agent {
        id: AgentId(name.to_lowercase()),
        name: name.into(),
        key_fingerprint: rig::fingerprint(name),
        grant: Grant { level, ..Grant::default() },
        added: "2027-03-01T04:00:00.123456789Z".parse().unwrap(),
    }
}

#[tokio::test]
async fn the_rigs_state_comes_back_after_reopening() {
    let (folder, store) = store_with(1).await;
    assert_eq!(store.load().unwrap(), Saved::default());
    let mut memory = serde_json::to_value(AgentMemory::default()).unwrap();
    memory["last_request"] = serde_json::json!({"id": "1f", "wish": "park", "outcome": null});
    let memory: AgentMemory = serde_json::from_value(memory).unwrap();
    let mount = MountMemory { position_unknown: true, ..MountMemory::default() };
    let [raised, gone, last] = [("Zenith", Level::Ask), ("Gone", Level::Ask), ("Azimuth", Level::Watch)]
        .map(|(name, level)| agent(name, level));
    let changes = vec![
        Change::Agent(agent("Zenith", Level::Watch)),
        Change::Agent(gone.clone()),
        Change::Agent(last.clone()),
        Change::AgentMemory(raised.id.clone(), memory.clone()),
        Change::Agent(raised.clone()),
        Change::AgentRevoked(gone.id.clone()),
        Change::AgentMemory(gone.id, memory.clone()),
        Change::Mount(mount),
        Change::Running(vec!["the park".into()]),
        Change::Halted(true),
    ];
    store.commit(changes).await.unwrap();
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    let agents = vec![(raised, memory), (last, AgentMemory::default())];
    assert_eq!(
        store.load().unwrap(),
        Saved { agents, mount, halted: true, running: vec!["the park".into()], ..Saved::default() }
    );
    assert_eq!(store.journal(everything()).await.unwrap()[0].entry, entry("Entry 1"));
}

#[tokio::test]
async fn the_owners_record_comes_back_and_a_new_password_ends_every_sign_in() {
    let (folder, store) = store_with(0).await;
    let expires = "2027-06-01T00:00:00Z".parse().unwrap();
    let tokens = [("a", TokenKind::Session), ("b", TokenKind::Device), ("c", TokenKind::Session)]
        .map(|(fingerprint, kind)| Token { fingerprint: fingerprint.into(), kind, expires });
    store.set_password_hash(Some("hash".into())).await.unwrap();
    store.change_tokens(tokens.to_vec(), vec!["c".into()]).await.unwrap();
    store.set_notices_seen(7).await.unwrap();
    drop(store);

    let store = Store::open(folder.path()).unwrap();
    let owner = store.load_owner().unwrap();
    assert_eq!(
        (owner.password_hash.as_deref(), &*owner.tokens, owner.notices_seen),
        (Some("hash"), &tokens[..2], 7)
    );
    store.set_password_hash(None).await.unwrap();
    let owner = store.load_owner().unwrap();
    assert_eq!((owner.password_hash, owner.tokens), (None, Vec::new()));
}

#[tokio::test]
async fn the_journal_is_read_by_page_night_or_notice() {
    let (_folder, store) = store_with(3).await;
    let night = "2027-03-01".parse().unwrap();
    let later = [Entry { night, notice: true, ..entry("Notice") }, Entry { night, ..entry("Plain") }];
    store.commit(later.map(Change::Entry).into()).await.unwrap();
    for (query, ids) in [
        (everything(), vec![5, 4, 3, 2, 1]),
        (JournalQuery { before: Some(4), limit: 2, ..everything() }, vec![3, 2]),
        (JournalQuery { night: Some(night), ..everything() }, vec![5, 4]),
        (JournalQuery { notices_only: true, ..everything() }, vec![4]),
    ] {
        assert_eq!(store.journal(query).await.unwrap().iter().map(|found| found.id).collect::<Vec<_>>(), ids);
    }
}

#[tokio::test]
async fn a_write_to_a_locked_or_failing_database_is_an_error_and_can_be_made_again() {
    let fail_midway =
        "CREATE TRIGGER full BEFORE INSERT ON state BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    for (fault, cause, cure) in
        [("BEGIN IMMEDIATE", "locked", "COMMIT"), (fail_midway, "full", "DROP TRIGGER full")]
    {
        let (folder, store) = store_with(2).await;
        let changes = vec![Change::Entry(entry("Halt")), Change::Halted(true)];
        let database = outsider(&folder);
        database.execute_batch(fault).unwrap();
        let error = store.commit(changes.clone()).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(
            (store.journal(everything()).await.unwrap().len(), store.load().unwrap().halted),
            (2, false)
        );

        database.execute_batch(cure).unwrap();
        store.commit(changes).await.unwrap();
        assert!(matches!(verify(folder.path()).unwrap(), Verdict::Intact { entries: 3, .. }));
    }
}
