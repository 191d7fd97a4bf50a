//! The owner's password hash and tokens, and how far they have read the bell.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::{EnumString, IntoStaticStr};

use crate::{Error, Store, get_state, parsed, put_state};

const PASSWORD: &str = "password";
const NOTICES_SEEN: &str = "notices_seen";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TokenKind {
    Session,
    /// Marks a browser that has signed in before. It opens nothing.
    Device,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub fingerprint: String,
    pub kind: TokenKind,
    pub expires: Timestamp,
}

#[derive(Clone, Debug, Default)]
pub struct OwnerRecord {
    /// None until the rig is claimed.
    pub password_hash: Option<String>,
    pub tokens: Vec<Token>,
    /// The id of the newest journal entry that the owner has seen in the bell.
    pub notices_seen: i64,
}

impl Store {
    pub fn load_owner(&self) -> Result<OwnerRecord, Error> {
        let reader = self.reader.lock();
        let mut select = reader.prepare("SELECT fingerprint, kind, expires FROM tokens")?;
        let tokens = select.query_map([], |row| row.try_into())?.map(|row| {
            let (fingerprint, kind, expires): (String, String, String) = row?;
            Ok(Token { fingerprint, kind: parsed(&kind)?, expires: parsed(&expires)? })
        });
        Ok(OwnerRecord {
            password_hash: get_state(&reader, PASSWORD)?.flatten(),
            tokens: tokens.collect::<Result<_, Error>>()?,
            notices_seen: get_state(&reader, NOTICES_SEEN)?.unwrap_or_default(),
        })
    }

    /// Also ends every sign-in. None leaves the rig unclaimed.
    pub async fn set_password_hash(&self, hash: Option<String>) -> Result<(), Error> {
        self.write(move |connection| {
            connection.execute("DELETE FROM tokens", [])?;
            put_state(connection, PASSWORD, &hash)
        })
        .await
    }

    pub async fn change_tokens(&self, added: Vec<Token>, removed: Vec<String>) -> Result<(), Error> {
        self.write(move |connection| {
            for Token { fingerprint, kind, expires } in added {
                connection.execute(
                    "INSERT INTO tokens VALUES (?, ?, ?)",
                    (fingerprint, <&str>::from(kind), expires.to_string()),
                )?;
            }
            for fingerprint in removed {
                connection.execute("DELETE FROM tokens WHERE fingerprint = ?", [fingerprint])?;
            }
            Ok(())
        })
        .await
    }

    /// For the owner's settings that are read and written whole.
    pub fn load_document<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        get_state(&self.reader.lock(), name)
    }

    pub async fn save_document(&self, name: &'static str, document: &impl Serialize) -> Result<(), Error> {
        let document = serde_json::to_value(document)?;
        self.write(move |connection| put_state(connection, name, &document)).await
    }

    pub async fn set_notices_seen(&self, id: i64) -> Result<(), Error> {
        self.write(move |connection| put_state(connection, NOTICES_SEEN, &id)).await
    }
}
