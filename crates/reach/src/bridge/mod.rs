//! Carries MCP between a desktop client's pipes and a rig's HTTP server. It passes messages on as
//! they are, so it serves every revision that the rig does.

mod link;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

pub use link::{Link, LinkError};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

/// What the rig takes in one request.
const LONGEST_LINE: usize = 1 << 20;
const MOST_AT_ONCE: usize = 256;
/// For answers that are still to come when the input ends.
const LAST_WAIT: Duration = Duration::from_secs(5);

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

type Answers = mpsc::Sender<Value>;

/// Runs until the input ends or the output is closed.
pub async fn run(
    link: Link,
    input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (answers, mut to_write) = mpsc::channel::<Value>(MOST_AT_ONCE);
    let write = async {
        while let Some(answer) = to_write.recv().await {
            output.write_all(format!("{answer}\n").as_bytes()).await?;
            output.flush().await?;
        }
        Ok(())
    };
    match tokio::try_join!(read(Arc::new(link), input, answers), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(()),
    }
}

async fn read(link: Arc<Link>, mut input: impl AsyncBufRead + Unpin, answers: Answers) -> io::Result<()> {
    let mut calls = JoinSet::new();
    let mut by_id = HashMap::<String, AbortHandle>::new();
    while let Some(line) = next_line(&mut input).await? {
        while calls.try_join_next().is_some() {}
        by_id.retain(|_, call| !call.is_finished());
        let message = match parse(&line) {
            Ok(Some(message)) => message,
            Ok(None) => continue,
            Err(refusal) => {
                let _ = answers.send(refusal).await;
                continue;
            }
        };
        let id = message.get("id").map(Value::to_string);
        if method(&message) == "notifications/cancelled" {
            // Over HTTP, to hang up is to cancel.
            let cancelled = message.pointer("/params/requestId").and_then(|id| by_id.remove(&id.to_string()));
            cancelled.inspect(|call| call.abort());
        } else if calls.len() >= MOST_AT_ONCE {
            fail(
                &message,
                &format!("{MOST_AT_ONCE} calls are waiting already, so this one was not sent."),
                &answers,
            )
            .await;
        } else {
            let (link, answers) = (link.clone(), answers.clone());
            let call = calls.spawn(async move {
                if let Err(cause) = link.send(&message, &answers).await {
                    fail(&message, &cause, &answers).await;
                }
            });
            by_id.extend(id.map(|id| (id, call)));
        }
    }
    let _ = tokio::time::timeout(LAST_WAIT, async { while calls.join_next().await.is_some() {} }).await;
    Ok(())
}

/// Of a line that is too long, only enough is kept to tell that it was.
async fn next_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut piece = async || {
        let mut bytes = Vec::new();
        (&mut *input).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes).await.map(|_| bytes)
    };
    let is_cut = |bytes: &[u8]| bytes.len() > LONGEST_LINE && !bytes.ends_with(b"\n");
    let line = piece().await?;
    if is_cut(&line) {
        while is_cut(&piece().await?) {}
    }
    Ok((!line.is_empty()).then_some(line))
}

/// None for what needs no carrying: a blank line, or a response, since the rig asks clients nothing.
fn parse(line: &[u8]) -> Result<Option<Value>, Value> {
    if line.len() > LONGEST_LINE {
        return Err(error(
            &Value::Null,
            INVALID_REQUEST,
            &format!("A message may have {LONGEST_LINE} bytes at most."),
        ));
    }
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let message: Value = serde_json::from_slice(line)
        .map_err(|cause| error(&Value::Null, PARSE_ERROR, &format!("That line is not JSON: {cause}.")))?;
    match (method(&message), message.get("result").or(message.get("error"))) {
        ("", Some(_)) => Ok(None),
        ("", None) => {
            let id = message.get("id").unwrap_or(&Value::Null);
            Err(error(id, INVALID_REQUEST, "Each line must be one JSON-RPC message, with a method."))
        }
        _ => Ok(Some(message)),
    }
}

/// A tool's failure is given as its result, which clients show to the model; an error they may not.
async fn fail(message: &Value, cause: &str, answers: &Answers) {
    tracing::warn!("{cause}");
    let Some(id) = message.get("id") else { return };
    let answer = if method(message) == "tools/call" {
        let result =
            json!({"resultType": "complete", "isError": true, "content": [{"type": "text", "text": cause}]});
        json!({"jsonrpc": "2.0", "id": id, "result": result})
    } else {
        error(id, INTERNAL_ERROR, cause)
    };
    let _ = answers.send(answer).await;
}

fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

fn method(message: &Value) -> &str {
    text_at(message, "/method").unwrap_or_default()
}

fn text_at<'a>(message: &'a Value, pointer: &str) -> Option<&'a str> {
    message.pointer(pointer)?.as_str()
}
