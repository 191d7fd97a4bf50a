//! The instructions that hold no others.

use crate::check::check_length;
use crate::error::Result;
use crate::frames::Frames;
use crate::limits::MOST_COMMANDS;
use crate::sequence::{After, Before};
use crate::time_of_night::TimeOfNight;

use super::graph::Node;
use super::{Walk, is_left_to_the_rig, values};

impl Walk<'_> {
    /// The frame that it takes, if any.
    pub(super) fn instruction(&mut self, item: Node) -> Result<Option<Frames>> {
        self.skip_options(item)?;
        match item.kind() {
            "TakeExposure" => return values::exposure(item, self.filter.clone(), self.skipped),
            "TakeSubframeExposure" => {
                self.skipped.add("TakeSubframeExposure: becomes whole frames");
                return values::exposure(item, self.filter.clone(), self.skipped);
            }
            "SwitchFilter" => {
                // With none chosen, the wheel stays where it is.
                let name = item.child("Filter")?.map(|filter| filter.text("_name").trim());
                if let Some(name) = name.filter(|name| !name.is_empty()) {
                    self.filter = Some(name.to_owned());
                }
            }
            "WaitForTime" => {
                if let Some(time) = values::time(item, self.skipped)? {
                    self.wait_until(time)?;
                }
            }
            "UnparkScope" => self.before(Before::Unpark)?,
            "OpenDomeShutter" => self.before(Before::OpenRoof)?,
            "OpenCover" => self.before(Before::OpenCover)?,
            "CoolCamera" => self.before(Before::CoolToCelsius(item.required_number("Temperature")?))?,
            "ParkScope" => self.after(After::Park),
            "CloseCover" => self.after(After::CloseCover),
            "CloseDomeShutter" => self.after(After::CloseRoof),
            "WarmCamera" => self.after(After::Warm),
            "ExternalScript" => self.skipped.script(item.text("Script")),
            _ => self.skip(item)?,
        }
        Ok(None)
    }

    fn skip_options(&mut self, item: Node) -> Result<()> {
        let kind = item.kind();
        if ["CoolCamera", "WarmCamera"].contains(&kind)
            && let Some(minutes) = item.number("Duration")?.filter(|minutes| *minutes > 0.0)
        {
            self.skipped.left_to_the_rig(format_args!("{kind}'s ramp of {minutes} minutes"));
        }
        if item.whole("Attempts")? > Some(1)
            || item.whole("ErrorBehavior").is_ok_and(|choice| choice > Some(0))
        {
            self.skipped.left_to_the_rig(format_args!("what to do when {kind} fails"));
        }
        Ok(())
    }

    fn skip(&mut self, item: Node) -> Result<()> {
        let kind = item.kind();
        if item.has("TemplateName") {
            self.skipped
                .add(format_args!("the template {:?} is not in this file", item.text("TemplateName")));
        } else if !is_left_to_the_rig(kind) {
            self.skipped.unsupported(kind);
        } else if item.flag("Inherited") == Some(false)
            && let Some(position) = values::position(item.required_child("Coordinates")?)?
        {
            self.skipped.unsupported(format_args!("{kind} to a position of its own ({position})"));
        } else {
            self.skipped.left_to_the_rig(kind);
        }
        Ok(())
    }

    fn wait_until(&mut self, time: TimeOfNight) -> Result<()> {
        if !self.has_begun && !self.has_met_target {
            return self.before(Before::WaitUntil(time));
        }
        self.drop_wait();
        self.waiting_until = Some(time);
        Ok(())
    }

    pub(super) fn drop_wait(&mut self) {
        if let Some(time) = self.waiting_until.take() {
            self.skipped.unsupported(format_args!("a wait until {time} that no frames follow"));
        }
    }

    fn before(&mut self, command: Before) -> Result<()> {
        if self.has_begun {
            self.skipped.unsupported(format_args!("\"{command}\" after the first frames"));
        } else {
            self.sequence.add_before(command, self.skipped);
        }
        check_length("before", self.sequence.before.len(), MOST_COMMANDS)
    }

    fn after(&mut self, command: After) {
        if !self.sequence.after.contains(&command) {
            self.sequence.after.push(command);
        }
    }
}
