//! Tampering is found, and the first entry that it touched is named.

use rig::{Change, Storage};
use store::{Verdict, verify};
use tempfile::TempDir;

use crate::{entry, outsider, store_with};

fn first_broken(folder: &TempDir) -> Option<i64> {
    match verify(folder.path()).unwrap() {
        Verdict::Intact { .. } => None,
        Verdict::Broken { entry, .. } => Some(entry),
    }
}

/// On a journal of five, which the rig then goes on writing.
async fn assert_found(tampering: &str, at: i64) {
    let (folder, store) = store_with(5).await;
    outsider(&folder).execute_batch(tampering).unwrap();
    assert_eq!(first_broken(&folder), Some(at), "{tampering}");
    store.commit(vec![Change::Entry(entry("Later"))]).await.unwrap();
    assert!(first_broken(&folder).is_some(), "a later entry hid {tampering}");
}

#[tokio::test]
async fn an_untouched_journal_is_intact_whether_open_or_closed() {
    for count in [0, 5] {
        let (folder, store) = store_with(count).await;
        let open = verify(folder.path()).unwrap();
        assert!(matches!(open, Verdict::Intact { entries, .. } if entries == count as i64));
        drop(store);
        assert_eq!(verify(folder.path()).unwrap(), open);
    }
}

#[tokio::test]
async fn an_edit_to_any_column_is_found() {
    let (folder, _store) = store_with(0).await;
    let database = outsider(&folder);
    let mut columns = database.prepare("SELECT name, type FROM pragma_table_info('journal')").unwrap();
    let columns: Vec<(String, String)> =
        columns.query_map([], |row| row.try_into()).unwrap().flatten().collect();
    assert!(columns.len() > 10);
    for (column, kind) in columns {
        let value = match kind.as_str() {
            "INTEGER" => "77",
            "TEXT" => "'other'",
            _ => "x'00'",
        };
        assert_found(&format!("UPDATE journal SET {column} = {value} WHERE id = 3"), 3).await;
    }
}

#[tokio::test]
async fn subtle_and_unreadable_edits_are_found() {
    for edit in
        ["reason = NULL", "actor = 'ScoutS', agent = 'cout'", "repeats = -1", "text = CAST(x'ff' AS TEXT)"]
    {
        assert_found(&format!("UPDATE journal SET {edit} WHERE id = 5"), 5).await;
    }
}

#[tokio::test]
async fn removal_from_the_start_middle_or_end_is_found() {
    for (rows, at) in [("id = 1", 1), ("id = 3", 3), ("id = 5", 5), ("id > 2", 3), ("true", 1)] {
        assert_found(&format!("DELETE FROM journal WHERE {rows}"), at).await;
    }
    assert_found("DELETE FROM journal WHERE id = 3; UPDATE journal SET id = id - 1 WHERE id > 3", 3).await;
    assert_found("DELETE FROM journal WHERE id = 5; DELETE FROM journal_head", 4).await;
}

#[tokio::test]
async fn swapped_entries_are_found() {
    let swap = "UPDATE journal SET id = -id WHERE id IN (2, 4); UPDATE journal SET id = 6 + id WHERE id < 0";
    assert_found(swap, 2).await;
}

#[tokio::test]
async fn an_appended_entry_is_found_and_does_not_block_the_journal() {
    let copy = "INSERT INTO journal SELECT 6, time, night, actor, agent, kind, text, reason, repeats, notice, hash FROM journal WHERE id = 5";
    assert_found(copy, 6).await;
}
