//! A small tree of XML. Entities that a file defines for itself are refused, never expanded.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use crate::error::{PlanError, Result, require};
use crate::frames::whole_number;
use crate::import::skipped::Skipped;
use crate::limits::MOST_NESTING;

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    text: String,
    pub children: Vec<Element>,
}

pub fn parse(text: &str) -> Result<Element> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read_root(&mut reader).map_err(|error| {
        let line =
            text.bytes().take(reader.buffer_position() as usize).filter(|byte| *byte == b'\n').count() + 1;
        error.at(format_args!("line {line}"))
    })
}

fn read_root(reader: &mut Reader<&[u8]>) -> Result<Element> {
    let mut open: Vec<Element> = Vec::new();
    let mut root = None;
    loop {
        let text = match reader.read_event().map_err(PlanError::new)? {
            Event::Start(tag) => {
                require!(root.is_none(), "there is a second document after the first");
                require!(open.len() < MOST_NESTING, "elements are nested more than {MOST_NESTING} deep");
                open.push(Element::opened_by(&tag)?);
                continue;
            }
            Event::End(_) => {
                let closed = open.pop();
                match open.last_mut() {
                    Some(parent) => parent.children.extend(closed),
                    None => root = closed,
                }
                continue;
            }
            Event::Eof => return root.ok_or_else(|| PlanError::new("the XML is cut short")),
            Event::Text(text) => text.to_string(),
            Event::CData(text) => text.to_string(),
            Event::GeneralRef(entity) => unescaped(&format!("&{};", &*entity))?,
            _ => continue,
        };
        if let Some(element) = open.last_mut() {
            element.text.push_str(&text);
        }
    }
}

fn unescaped(text: &str) -> Result<String> {
    escape::unescape(text).map(String::from).map_err(PlanError::new)
}

impl Element {
    fn opened_by(tag: &BytesStart) -> Result<Self> {
        let mut element = Self { name: tag.local_name().as_ref().to_owned(), ..Self::default() };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(PlanError::new)?;
            element.attributes.push((attribute.key.as_ref().to_owned(), unescaped(&attribute.value)?));
        }
        Ok(element)
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// Empty if missing.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value.trim())
    }

    /// Direct children only, because the same names recur further down.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn required(&self, name: &str) -> Result<&Self> {
        self.child(name).ok_or_else(|| PlanError::new(format_args!("{name} is missing")))
    }

    /// Empty if missing.
    pub fn text_of(&self, child: &str) -> &str {
        self.child(child).map_or("", Self::text)
    }

    pub fn number(&self) -> Result<f64> {
        number(&self.name, self.text())
    }

    pub fn whole(&self) -> Result<u32> {
        whole(&self.name, self.text())
    }

    /// Lists an element that has no counterpart here, unless it asks for nothing.
    pub fn skip(&self, skipped: &mut Skipped) {
        let is_blank = self.text().is_empty() && self.children.is_empty() && self.attributes.is_empty();
        if is_blank || self.attribute("enabled") == "false" {
            return;
        }
        match self.text() {
            path if self.name.ends_with("Script") => skipped.script(path),
            "" => skipped.unsupported(&self.name),
            value => skipped.unsupported(format_args!("{} ({value})", self.name)),
        }
    }
}

pub fn number(what: &str, text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| PlanError::new(format_args!("{what} must be a number such as 12.5, not {text:?}")))
}

pub fn whole(what: &str, text: &str) -> Result<u32> {
    let whole = text.parse().ok().and_then(whole_number);
    whole.ok_or_else(|| PlanError::new(format_args!("{what} must be a whole number, not {text:?}")))
}
