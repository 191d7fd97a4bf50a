//! What a client sends.

use quick_xml::escape::escape;

use super::{Member, Value};

/// Must come first: once a client has named a device, the server will not widen to all of them.
pub fn ask_for_everything() -> &'static str {
    "<getProperties version=\"1.7\"/>\n"
}

/// The driver answers with the property's definition, which holds its current values.
pub fn ask_for(device: &str, property: &str) -> String {
    format!("<getProperties version=\"1.7\" device=\"{}\" name=\"{}\"/>\n", escape(device), escape(property))
}

/// With a property named, the server still passes on that property's definition.
pub fn ask_for_only_blobs(device: &str, property: &str) -> String {
    format!("<enableBLOB device=\"{}\" name=\"{}\">Only</enableBLOB>\n", escape(device), escape(property))
}

/// New values for one property. Numbers and texts need all their members.
pub struct Write {
    kind: &'static str,
    pub property: String,
    pub members: Vec<Member>,
}

impl Write {
    pub fn switch_on(property: &str, member: &str) -> Self {
        Self::new("Switch", property, [(member, Value::Switch(true))])
    }

    pub fn numbers<const N: usize>(property: &str, members: [(&str, f64); N]) -> Self {
        Self::new("Number", property, members.map(|(name, number)| (name, Value::Number(number))))
    }

    pub fn texts<const N: usize>(property: &str, members: [(&str, String); N]) -> Self {
        Self::new("Text", property, members.map(|(name, text)| (name, Value::Text(text))))
    }

    fn new<const N: usize>(kind: &'static str, property: &str, members: [(&str, Value); N]) -> Self {
        let member = |(name, value): (&str, Value)| Member {
            name: name.into(),
            label: String::new(),
            value,
            min: None,
            max: None,
        };
        Self { kind, property: property.into(), members: members.map(member).into() }
    }

    /// None unless the members are all switches or all numbers.
    pub fn whole(property: &str, members: Vec<Member>) -> Option<Self> {
        let are_all = |is: fn(&Value) -> bool| members.iter().all(|member| is(&member.value));
        let kind = match are_all(|value| matches!(value, Value::Switch(_))) {
            true => "Switch",
            false => are_all(|value| matches!(value, Value::Number(_))).then_some("Number")?,
        };
        Some(Self { kind, property: property.into(), members })
    }

    pub fn to_xml(&self, device: &str) -> String {
        let kind = self.kind;
        let mut xml =
            format!("<new{kind}Vector device=\"{}\" name=\"{}\">", escape(device), escape(&self.property));
        for Member { name, value, .. } in &self.members {
            let text = match value {
                // Always a plain decimal, the one form that every driver reads alike.
                Value::Number(number) => number.to_string(),
                Value::Switch(on) => if *on { "On" } else { "Off" }.to_owned(),
                Value::Text(text) => escape(text).into_owned(),
                Value::Light(_) | Value::Unreadable => continue,
            };
            xml += &format!("<one{kind} name=\"{}\">{text}</one{kind}>", escape(name));
        }
        xml + &format!("</new{kind}Vector>\n")
    }
}
