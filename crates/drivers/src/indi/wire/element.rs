//! One XML element, and the message that it stands for.

use quick_xml::escape::unescape;
use quick_xml::events::BytesStart;
use sky::parse_sexagesimal;

use super::{Body, Member, Message, State, Value, Vector};

/// Longer names, labels, values and remarks are cut.
const MAX_TEXT_BYTES: usize = 256;

#[derive(Default)]
pub struct Element {
    pub tag: String,
    pub device: String,
    name: String,
    label: String,
    state: String,
    permission: String,
    remark: String,
    format: String,
    announced_bytes: u64,
    min: String,
    max: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn open(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self { tag: clipped(start.name().0), ..Self::default() };
        // Looking for repeated attributes would compare each with all the others.
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            if matches!(attribute.key.0, "size" | "len") {
                let bytes = attribute.value.trim().parse::<f64>().unwrap_or(0.0) as u64;
                element.announced_bytes = element.announced_bytes.max(bytes);
            }
            let field = match attribute.key.0 {
                "device" => &mut element.device,
                "name" => &mut element.name,
                "label" => &mut element.label,
                "state" => &mut element.state,
                "perm" => &mut element.permission,
                "message" => &mut element.remark,
                "format" => &mut element.format,
                "min" => &mut element.min,
                "max" => &mut element.max,
                _ => continue,
            };
            *field = clipped(&unescaped(&attribute.value));
        }
        Ok(element)
    }

    /// The message that announces `member`, if that is a BLOB from a driver.
    pub fn blob_start(&self, member: &Self) -> Option<Message> {
        (self.tag == "setBLOBVector" && member.tag == "oneBLOB").then(|| Message {
            device: self.device.clone(),
            remark: None,
            body: Body::Blob {
                property: self.name.clone(),
                format: member.format.clone(),
                announced_bytes: member.announced_bytes,
            },
        })
    }

    pub fn into_message(mut self) -> Message {
        let device = std::mem::take(&mut self.device);
        let remark = Some(std::mem::take(&mut self.remark)).filter(|remark| !remark.is_empty());
        let body = match self.tag.strip_suffix("Vector").and_then(|tag| tag.get(..3)) {
            Some("def") => Body::Define(self.into_vector()),
            Some("set") => Body::Update(self.into_vector()),
            Some("new") => Body::Echo(self.into_vector()),
            _ if self.tag != "delProperty" => Body::Nothing,
            _ if self.name.is_empty() => Body::DeleteDevice,
            _ => Body::DeleteProperty(self.name),
        };
        Message { device, remark, body }
    }

    fn into_vector(self) -> Vector {
        Vector {
            name: self.name,
            state: State::parse(&self.state),
            writable: self.permission.contains('w'),
            members: self.children.into_iter().map(Self::into_member).collect(),
        }
    }

    fn into_member(self) -> Member {
        let text = self.text.trim();
        let value = match (self.tag.get(3..), text) {
            (Some("Number"), _) => parse_sexagesimal(text).map(Value::Number),
            (Some("Switch"), "On" | "Off") => Some(Value::Switch(text == "On")),
            (Some("Light"), _) => State::parse(text).map(Value::Light),
            (Some("Text"), _) => Some(Value::Text(clipped(text))),
            _ => None,
        };
        let [min, max] = [self.min, self.max].map(|bound| parse_sexagesimal(bound.trim()));
        Member { name: self.name, label: self.label, value: value.unwrap_or(Value::Unreadable), min, max }
    }
}

/// Text with an unknown entity is kept as it came.
pub fn unescaped(text: &str) -> String {
    unescape(text).unwrap_or(text.into()).into_owned()
}

fn clipped(text: &str) -> String {
    text.get(..text.floor_char_boundary(MAX_TEXT_BYTES)).unwrap_or_default().to_owned()
}
