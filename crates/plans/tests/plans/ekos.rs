//! Ekos scheduler lists and capture queues.

use plans::{After, Before, Import};
use serde_json::json;

use crate::reading::{assert_at, assert_listed, assert_refused, read, rows, sequence};

pub const QUEUE: &str = "<SequenceQueue version='2.6'><RefocusEveryN enabled='false'>60</RefocusEveryN>
<Job><Exposure>30</Exposure><Calibration><PreAction><Type>1</Type></PreAction></Calibration>
  <Filter>Red</Filter><Type>Light</Type><Count>3</Count><Temperature force='true'>-10</Temperature>
  <GuideDitherPerJob>2</GuideDitherPerJob><PostJobScript>/opt/done.sh</PostJobScript>
  <Properties><PropertyVector name='CCD_CONTROLS'><OneElement name='Gain'>100</OneElement>
  <OneElement name='Offset'>8</OneElement></PropertyVector></Properties></Job>
<Job><Exposure>0.5</Exposure><Filter>Red</Filter><Type>Flat</Type><Count>1</Count>
  <Temperature force='false'>5</Temperature>
  <Calibration><FlatDuration><Type>ADU</Type><Value>30000</Value></FlatDuration></Calibration></Job>
</SequenceQueue>";

pub fn list(queue: &str, settings: &str, jobs: usize) -> String {
    let job = format!(
        "<Job><Name>h &amp; χ</Name><Coordinates><J2000RA>2.35</J2000RA><J2000DE>57.1</J2000DE></Coordinates>
        <Sequence>{queue}</Sequence>{settings}</Job>"
    );
    format!(
        "<SchedulerList>{}<StartupProcedure><Procedure>UnparkDome</Procedure></StartupProcedure>
        <ShutdownProcedure><Procedure>ParkMount</Procedure>
        <Procedure value='/opt/off.sh'>ShutdownScript</Procedure></ShutdownProcedure></SchedulerList>",
        job.repeat(jobs)
    )
}

/// The import, and the names that it asked for.
fn read_with_queue(list: &str) -> (Import, Vec<String>) {
    let mut asked = Vec::new();
    let sibling = |name: &str| {
        asked.push(name.to_owned());
        Ok(QUEUE.into())
    };
    (plans::import("night.esl", list.as_bytes(), sibling).unwrap(), asked)
}

#[test]
fn a_queue_alone_is_a_draft_with_its_rows_and_temperature() {
    let import = read("red.esq", QUEUE);
    let expected =
        ["Red, 3 x 30 s, gain 100, offset 8, dither every 2", "flat, Red, 1 x 0.5 s, auto-exposed"];
    assert_eq!(rows(&import), expected);
    assert_eq!(sequence(&import).before, [Before::CoolToCelsius(-10.0)]);
    assert!(sequence(&import).is_draft());
    assert_listed(&import, "never run: /opt/done.sh");
}

#[test]
fn a_repeated_job_multiplies_its_queue() {
    let settings = "<PositionAngle>-90</PositionAngle>
        <CompletionCondition><Condition value='4'>Repeat</Condition></CompletionCondition>";
    let (import, _) = read_with_queue(&list("/home/red.esq", settings, 1));
    let plan = sequence(&import);
    assert_at(&plan.targets[0], "h & χ", 2.35, 57.1);
    assert_eq!(plan.targets[0].position_angle_degrees, Some(270.0));
    assert!(rows(&import)[0].starts_with("Red, 12 x 30 s, per turn 3"));
    assert_eq!((plan.before[1], &plan.after[..]), (Before::OpenRoof, &[After::Park][..]));
    assert_listed(&import, "never run: /opt/off.sh");
}

#[test]
fn a_job_between_two_times_is_open_ended_on_any_night() {
    let settings = "<PositionAngle>-181</PositionAngle>
        <StartupCondition><Condition value='2024-03-01T22:15:00'>At</Condition></StartupCondition>
        <CompletionCondition><Condition value='2024-03-02T02:00:00'>At</Condition></CompletionCondition>";
    let (import, _) = read_with_queue(&list("red.esq", settings, 1));
    let job = json!(sequence(&import).targets[0]);
    let read = json!([job["start"], job["end"], job["frames"][0]["count"], job["position_angle_degrees"]]);
    assert_eq!(read, json!(["22:15", "02:00", "until_end", null]));
    assert_listed(&import, "2024-03-01T22:15:00 becomes 22:15");
}

#[test]
fn only_a_queues_bare_name_is_asked_for_and_only_once() {
    for path in ["../../red.esq", "/var/red.esq", "C:\\plans\\red.esq", "C:red.esq"] {
        assert_eq!(read_with_queue(&list(path, "", 3)).1, ["red.esq"]);
    }
    for path in ["..", "notes.txt", "red.esq/..", ""] {
        let (import, asked) = read_with_queue(&list(path, "", 1));
        assert!(asked.is_empty() && sequence(&import).is_draft());
    }
}

#[test]
fn a_missing_queue_is_listed() {
    assert_listed(
        &read("night.esl", list("/home/red.esq", "", 1)),
        "the queue \"red.esq\" could not be read",
    );
}

#[test]
fn bad_values_are_refused_with_their_job() {
    assert_refused("night.esl", list("", "", 1).replace("2.35", "35.25"), "job 1: ra_hours is 35.25");
    assert_refused("red.esq", QUEUE.replace("0.5", "NaN"), "capture job 2: Exposure must be a number");
    assert_refused("red.esq", QUEUE.replace("0.5", "-1"), "frames[1]: seconds is -1.0");
}

#[test]
fn xml_that_is_cut_short_too_deep_or_defines_entities_is_refused() {
    assert_refused("red.esq", QUEUE.replace("</SequenceQueue>", ""), "cut short");
    assert_refused("red.esq", "<a>".repeat(100_000), "nested more than 32");
    assert_refused("red.esq", "<!DOCTYPE a [<!ENTITY own 'x'>]><SequenceQueue>&own;</SequenceQueue>", "own");
}

#[test]
fn a_long_queue_in_many_jobs_is_refused_before_it_fills_the_memory() {
    let row = "<Job><Exposure>1</Exposure><Type>Dark</Type><Count>1</Count></Job>";
    let queue = format!("<SequenceQueue>{}</SequenceQueue>", row.repeat(200));
    let error = plans::import("night.esl", list("a.esq", "", 200).as_bytes(), |_| Ok(queue.clone().into()));
    assert!(error.unwrap_err().to_string().starts_with("job 101: the targets have more than 20000 rows"));
}
