//! Uploading other programs' files.

use plans::limits::MOST_BYTES;
use serde_json::json;

use crate::harness::{Call, Served};
use crate::library::sequence;

const QUEUE: &str = "<SequenceQueue><Job><Exposure>45</Exposure><Count>7</Count><Filter>L</Filter>
    <Type>Light</Type></Job></SequenceQueue>";

fn list(queue: &str) -> String {
    format!(
        "<SchedulerList><Job><Name>M81</Name><Sequence>{queue}</Sequence>
        <Coordinates><J2000RA>9.9</J2000RA><J2000DE>69.1</J2000DE></Coordinates></Job>
        <ShutdownProcedure><Procedure value='/opt/off.sh'>ShutdownScript</Procedure></ShutdownProcedure>
        </SchedulerList>"
    )
}

fn upload(served: &Served, files: &[(&str, &str)]) -> Call {
    let files: Vec<_> = files.iter().map(|(name, text)| json!({"name": name, "text": text})).collect();
    served.owner("POST", "/api/import").json(json!({"files": files}))
}

#[tokio::test(start_paused = true)]
async fn a_scheduler_list_takes_its_queues_from_the_upload_and_never_from_the_disk() {
    let served = Served::claimed().await;
    let on_disk = served.folder.path().join("lum.esq");
    std::fs::write(&on_disk, QUEUE).unwrap();
    let list = list(on_disk.to_str().unwrap());
    let rows = async |id: &serde_json::Value| {
        let file = served.owner("GET", &format!("/api/sequences/{}/file", id.as_str().unwrap())).await;
        file.ok()["targets"][0]["frames"].take()
    };

    let alone = upload(&served, &[("night.esl", &list)]).await.ok();
    assert!(alone["skipped"].to_string().contains("not uploaded"), "{alone}");
    assert_eq!(rows(&alone["id"]).await, json!([]));

    let together = upload(&served, &[("lum.esq", QUEUE), ("night.esl", &list)]).await.ok();
    assert!(together["skipped"].to_string().contains("off.sh"), "{together}");
    assert_eq!(rows(&together["id"]).await[0]["count"], 7);
}

#[tokio::test(start_paused = true)]
async fn a_horizon_gives_its_line_of_configuration_and_saves_nothing() {
    let served = Served::claimed().await;
    let read = upload(&served, &[("yard.hrz", "0 25\n180 20.5\n")]).await.ok();
    assert_eq!(read["configuration"], "horizon = [[0, 25], [180, 20.5]]");
    assert_eq!(read["horizon"], json!([[0.0, 25.0], [180.0, 20.5]]));
    assert_eq!(served.sequence_names().await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_upload_that_cannot_be_read_says_why() {
    let served = Served::claimed().await;
    for (files, cause) in [
        (&[][..], "Choose one file"),
        (&[("a.csv", "x"), ("b.csv", "x")], "Choose one file"),
        (&[("a.csv", "x"), ("b.esq", QUEUE)], "Choose one file"),
        (&[("a.json", "")], "a.json was not imported: the file is empty"),
        (&[("a.json", "{\"name\": 1}")], "name: invalid type"),
        (&[("a.json", &" ".repeat(MOST_BYTES + 1))], "larger than 8 MiB"),
    ] {
        upload(&served, files).await.assert_problem(400, cause);
    }
    served.owner("POST", "/api/import").json(json!({"path": "a.json"})).await.assert_problem(400, "path");
}

#[tokio::test(start_paused = true)]
async fn only_the_owners_plans_may_be_longer_than_other_bodies() {
    let served = Served::claimed().await;
    let long = format!("{}{}", sequence("M81"), " ".repeat(3 << 20));
    let path = format!(
        "/api/sequences/{}",
        upload(&served, &[("a.json", &long)]).await.ok()["id"].as_str().unwrap()
    );
    for (method, path) in [("POST", "/api/sequences"), ("PUT", &path)] {
        served.owner(method, path).body(long.clone()).await.ok();
        served.anyone(method, path).body(long.clone()).await.assert_problem(401, "Sign in");
        let endless = served.owner(method, path).header("content-length", &(3 * MOST_BYTES + 1).to_string());
        endless.await.assert_problem(413, "25165824 bytes");
    }
    served.owner("POST", &format!("{path}/copy")).body(long).await.assert_problem(413, "1048576 bytes");
}
