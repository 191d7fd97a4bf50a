//! Ekos: a scheduler list (.esl), whose jobs each name a capture queue (.esq), or a queue alone.

mod queue;
mod xml;

use std::collections::HashMap;

use sky::J2000;

use crate::check::{check_length, check_rows_in_all, check_target};
use crate::error::{PlanError, Result, require};
use crate::frames::{Count, Frames};
use crate::limits::{MOST_BYTES, MOST_NAME_CHARACTERS, MOST_TARGETS};
use crate::sequence::{After, Before, Sequence, Target};
use crate::time_of_night::TimeOfNight;

use super::assemble::position_angle;
use super::skipped::Skipped;
use super::{Sibling, base_name, decode};
use xml::Element;

pub fn read(text: &str, stem: &str, sibling: Sibling, skipped: &mut Skipped) -> Result<Sequence> {
    let root = xml::parse(text)?;
    let sequence = Sequence { name: stem.to_owned(), ..Sequence::default() };
    let mut list = List { sequence, sibling, skipped, queues: HashMap::new(), queue_bytes: 0, rows: 0 };
    if root.name == "SchedulerList" {
        list.read(&root)?;
    } else {
        let frames = list.rows_of(&root, stem)?;
        list.sequence.targets.push(Target { name: stem.to_owned(), frames, ..Target::default() });
    }
    Ok(list.sequence)
}

struct List<'a, 'b> {
    sequence: Sequence,
    sibling: Sibling<'a>,
    skipped: &'b mut Skipped,
    /// Each is read once, however many jobs name it.
    queues: HashMap<String, Vec<Frames>>,
    queue_bytes: usize,
    rows: usize,
}

impl List<'_, '_> {
    fn read(&mut self, root: &Element) -> Result<()> {
        let mut jobs = 0;
        for child in &root.children {
            match child.name.as_str() {
                "Job" => {
                    jobs += 1;
                    check_length("the list", jobs, MOST_TARGETS)?;
                    self.job(child).map_err(|error| error.at(format_args!("job {jobs}")))?;
                }
                "StartupProcedure" | "ShutdownProcedure" => {
                    child.children.iter().for_each(|step| self.procedure(step))
                }
                _ => child.skip(self.skipped),
            }
        }
        Ok(())
    }

    fn procedure(&mut self, step: &Element) {
        match step.text() {
            "UnparkDome" => self.sequence.add_before(Before::OpenRoof, self.skipped),
            "UnparkMount" => self.sequence.add_before(Before::Unpark, self.skipped),
            "UnparkCap" => self.sequence.add_before(Before::OpenCover, self.skipped),
            "WarmCCD" => self.sequence.after.push(After::Warm),
            "ParkCap" => self.sequence.after.push(After::CloseCover),
            "ParkMount" => self.sequence.after.push(After::Park),
            "ParkDome" => self.sequence.after.push(After::CloseRoof),
            name if name.ends_with("Script") => self.skipped.script(step.attribute("value")),
            _ => step.skip(self.skipped),
        }
    }

    fn job(&mut self, job: &Element) -> Result<()> {
        if job.child("JobType").is_some_and(|kind| kind.attribute("lead") == "false") {
            self.skipped.unsupported(format_args!("a job for a second camera ({})", job.text_of("Sequence")));
            return Ok(());
        }
        let coordinates = job.required("Coordinates")?;
        let position = J2000::new(
            coordinates.required("J2000RA")?.number()?,
            coordinates.required("J2000DE")?.number()?,
        )?;
        let mut target = Target {
            name: job.required("Name")?.text().to_owned(),
            ra_hours: Some(position.ra_hours()),
            dec_degrees: Some(position.dec_degrees()),
            frames: self.queue(job.text_of("Sequence"))?,
            ..Target::default()
        };
        let mut passes = Count::Exactly(1);
        for setting in &job.children {
            match setting.name.as_str() {
                "JobType" | "Name" | "Coordinates" | "Sequence" => {}
                // Anything under -180 means that none is set.
                "PositionAngle" => {
                    target.position_angle_degrees =
                        Some(setting.number()?).filter(|angle| *angle >= -180.0).map(position_angle);
                }
                "StartupCondition" => target.start = self.start(setting.required("Condition")?)?,
                "CompletionCondition" => {
                    (passes, target.end) = self.completion(setting.required("Condition")?)?
                }
                "Constraints" => target.min_altitude_degrees = self.min_altitude(setting)?,
                "Steps" => self.skipped.left_to_the_rig("whether to track, focus, align and guide"),
                _ => setting.skip(self.skipped),
            }
        }
        self.rows += target.frames.len();
        check_rows_in_all(self.rows)?;
        target.repeat(passes);
        self.sequence.targets.push(target);
        Ok(())
    }

    fn start(&mut self, condition: &Element) -> Result<Option<TimeOfNight>> {
        match condition.text() {
            "ASAP" => {}
            "At" => return self.clock_time(condition).map(Some),
            other => self.skipped.unsupported(format_args!("the start condition {other}")),
        }
        Ok(None)
    }

    fn completion(&mut self, condition: &Element) -> Result<(Count, Option<TimeOfNight>)> {
        Ok(match condition.text() {
            "Sequence" => (Count::Exactly(1), None),
            "Repeat" => (Count::Exactly(xml::whole("Repeat", condition.attribute("value"))?), None),
            "Loop" => (Count::UntilEnd, None),
            "At" => (Count::UntilEnd, Some(self.clock_time(condition)?)),
            other => {
                return Err(PlanError::new(format_args!("the completion condition {other:?} is unknown")));
            }
        })
    }

    fn clock_time(&mut self, condition: &Element) -> Result<TimeOfNight> {
        let text = condition.attribute("value");
        let moment: jiff::civil::DateTime = text.trim_end_matches('Z').parse().map_err(|_| {
            PlanError::new(format_args!(
                "At must be a date and time such as 2027-03-01T22:00:00, not {text:?}"
            ))
        })?;
        let time = moment.strftime("%H:%M:%S").to_string().parse()?;
        self.skipped.add(format_args!("{text} becomes {time} on the site's clock, on any night"));
        Ok(time)
    }

    fn min_altitude(&mut self, constraints: &Element) -> Result<Option<f64>> {
        let mut degrees = None;
        for constraint in &constraints.children {
            match (constraint.text(), constraint.attribute("value")) {
                (name @ "MinimumAltitude", value) => degrees = Some(xml::number(name, value)?),
                (name, "") => self.skipped.left_to_the_rig(name),
                (name, value) => self.skipped.unsupported(format_args!("{name} ({value})")),
            }
        }
        Ok(degrees)
    }

    /// The path is one on another computer, so only its last part is used.
    fn queue(&mut self, path: &str) -> Result<Vec<Frames>> {
        let name = base_name(path);
        if let Some(rows) = self.queues.get(name) {
            return Ok(rows.clone());
        }
        let is_queue = name.to_ascii_lowercase().ends_with(".esq") && !name.contains(char::is_control);
        let bytes = if is_queue {
            (self.sibling)(name)
        } else {
            Err(std::io::Error::other("its name must end in .esq"))
        };
        let rows = match bytes {
            Ok(bytes) => self.read_queue(&bytes, name).map_err(|error| error.at(name))?,
            Err(cause) => {
                self.skipped.add(format_args!(
                    "the queue {name:?} could not be read beside the list, so its jobs have no frames: {cause}"
                ));
                Vec::new()
            }
        };
        self.queues.insert(name.to_owned(), rows.clone());
        Ok(rows)
    }

    fn read_queue(&mut self, bytes: &[u8], name: &str) -> Result<Vec<Frames>> {
        self.queue_bytes += bytes.len();
        require!(
            self.queue_bytes <= MOST_BYTES,
            "the queues together are larger than {} MiB",
            MOST_BYTES >> 20
        );
        self.rows_of(&xml::parse(decode(bytes)?)?, name)
    }

    fn rows_of(&mut self, root: &Element, name: &str) -> Result<Vec<Frames>> {
        let frames = queue::read(root, &mut self.sequence, self.skipped)?;
        // Checked now, a fault is blamed on its queue, and is not first copied into every job.
        let mut alone =
            Target { name: name.chars().take(MOST_NAME_CHARACTERS).collect(), frames, ..Target::default() };
        alone.drop_unfilled_rows(self.skipped);
        check_target(&alone)?;
        Ok(alone.frames)
    }
}
