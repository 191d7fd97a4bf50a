//! The data folder: who can read it, and when it is refused.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use store::{Store, verify};
use tempfile::TempDir;

use crate::{outsider, store_with};

fn refusal(folder: &Path) -> String {
    Store::open(folder).err().unwrap().to_string()
}

#[test]
fn only_its_owner_can_read_the_folder_and_its_files() {
    let parent = TempDir::new().unwrap();
    let store = Store::open(&parent.path().join("new/data")).unwrap();
    store.folder().save_claim_code("code").unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(store.folder().path()), 0o700);
    let files = fs::read_dir(store.folder().path()).unwrap();
    assert_eq!(files.map(|file| mode(&file.unwrap().path())).collect::<Vec<_>>(), [0o600; 4]);
}

#[tokio::test]
async fn a_folder_in_use_is_refused_until_it_is_let_go() {
    let (folder, store) = store_with(0).await;
    assert!(refusal(folder.path()).contains("another nightwarden is already using"));
    drop(store);
    assert!(Store::open(folder.path()).is_ok());
}

#[tokio::test]
async fn a_newer_format_is_refused_and_left_as_it_is() {
    let (folder, store) = store_with(1).await;
    drop(store);
    outsider(&folder).pragma_update(None, "user_version", 99).unwrap();
    let bytes = || fs::read(folder.path().join("nightwarden.db")).unwrap();
    let before = bytes();
    for error in [refusal(folder.path()), verify(folder.path()).unwrap_err().to_string()] {
        assert!(error.contains("format 99, from a newer nightwarden"), "{error}");
    }
    assert!(bytes() == before);
}

#[test]
fn what_is_not_a_data_folder_is_refused_and_not_overwritten() {
    let folder = TempDir::new().unwrap();
    assert!(verify(folder.path()).unwrap_err().to_string().contains("there is no journal"));
    let (file, text) = (folder.path().join("nightwarden.db"), "Some other file. ".repeat(50));
    fs::write(&file, &text).unwrap();
    assert!(refusal(folder.path()).contains("not a database"));
    assert!(refusal(&file.join("data")).contains("nightwarden.db/data: Not a directory"));
    assert_eq!(fs::read_to_string(file).unwrap(), text);
}
