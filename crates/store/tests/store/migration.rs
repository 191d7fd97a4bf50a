//! An older format is brought up to date with nothing lost.

use rig::{Change, Storage};
use store::{Store, Verdict, verify};
use tempfile::TempDir;
use trust::Level;

use crate::{entry, everything, outsider};

#[tokio::test]
async fn a_database_in_the_first_format_opens_whole() {
    let folder = TempDir::new().unwrap();
    let database = outsider(&folder);
    database.execute_batch(include_str!("../../migrations/1.sql")).unwrap();
    database.execute_batch(include_str!("format-1.sql")).unwrap();
    drop(database);
    let Verdict::Intact { entries, .. } = verify(folder.path()).unwrap() else { panic!("it came broken") };

    let store = Store::open(folder.path()).unwrap();
    let (saved, owner) = (store.load().unwrap(), store.load_owner().unwrap());
    let [(agent, _)] = &saved.agents[..] else { panic!("{saved:?}") };
    assert_eq!((&*agent.name, agent.grant.level), ("Scout", Level::Ask));
    assert!(saved.halted && saved.library.is_empty() && saved.run.is_none());
    assert!(owner.password_hash.is_some() && owner.tokens.len() == 2);
    let journal = store.journal(everything()).await.unwrap();
    assert_eq!(journal.len() as i64, entries);
    assert!(journal.iter().any(|found| found.entry.text.contains("The owner pressed Halt.")));

    let sequence = Change::Sequence("a".into(), Some(Default::default()));
    store.commit(vec![Change::Entry(entry("Later")), sequence]).await.unwrap();
    assert_eq!(store.load().unwrap().library.len(), 1);
    assert!(
        matches!(verify(folder.path()).unwrap(), Verdict::Intact { entries: now, .. } if now == entries + 1)
    );
}
