//! Writes a plan into the configuration's text. Only what differs is touched, so the owner's other
//! keys, comments and layout stay.

use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};
use trust::Equipment;

use super::Plan;
use super::search::Found;
use crate::config::{Config, Handle};

const HEADING: &str = "# Made by nightwarden setup, which keeps whatever you add.\n";

/// A key with no value is removed.
type Changes = Vec<(&'static str, Option<Value>)>;

pub fn edited(config: &Config, plan: &Plan) -> anyhow::Result<String> {
    let before = config.source.text.as_str();
    let mut file: DocumentMut = before.parse()?;
    let listen = Some(plan.listen(config)).filter(|&listen| listen != config.listen());
    let zone = plan.time_zone.as_ref().and_then(|zone| zone.iana_name());
    let texts = [
        ("name", plan.name.clone()),
        ("listen", listen.map(|listen| listen.to_string())),
        ("time_zone", zone.map(String::from)),
    ];
    for (key, text) in texts {
        text.into_iter().for_each(|text| set(file.as_table_mut(), key, text.into()));
    }
    if let Some(site) = plan.site.filter(|&site| Some(site) != config.site) {
        let parts = [
            ("latitude", site.latitude()),
            ("longitude", site.longitude()),
            ("elevation_m", site.elevation_m()),
        ];
        // Six decimals are a hand's breadth on the ground.
        change(
            &mut file,
            "site",
            parts.map(|(key, it)| (key, Some(((it * 1e6).round() / 1e6).into()))).into(),
        );
    }
    if let Some(mm) = plan.focal_length_mm {
        change(&mut file, "optics", vec![("focal_length_mm", Some(mm.into()))]);
    }
    for role in plan.choices.iter().map(|choice| choice.role) {
        match plan.device(role) {
            Some(device) => change(&mut file, role.name(), entry(config, plan, device)),
            None => remove(&mut file, role.name()),
        }
    }
    let heading = if before.is_empty() { HEADING } else { "" };
    let after = format!("{heading}{file}");
    Ok(if before.contains("\r\n") { after.replace("\r\n", "\n").replace('\n', "\r\n") } else { after })
}

fn entry(config: &Config, plan: &Plan, Found { role, place, .. }: &Found) -> Changes {
    let mut changes = Changes::new();
    if config.devices.get(role).is_none_or(|present| present.place != *place) {
        let (device, unique_id) = match &place.handle {
            Handle::Indi { name } => (Some(name.into()), None),
            Handle::Alpaca { number, unique_id } => {
                (Some(i64::from(*number).into()), unique_id.as_ref().map(Value::from))
            }
            Handle::Phd2 => (None, None),
        };
        changes.extend([
            ("driver", Some(place.driver().name().into())),
            ("address", Some((&place.address).into())),
            ("device", device),
            ("unique_id", unique_id),
        ]);
    }
    if plan.kept(config, *role).is_none() {
        changes.push(("clears_telescope", None));
    }
    if *role == Equipment::Mount {
        changes.push(("kind", plan.kind_names().map(|(name, _)| name.into())));
        changes.push(("epoch", plan.epoch_name().map(Value::from)));
    }
    changes
}

fn change(file: &mut DocumentMut, name: &str, changes: Changes) {
    let item = file.entry(name).or_insert(InlineTable::new().into());
    let Some(table) = item.as_table_like_mut() else { return };
    let keys = |table: &dyn TableLike| table.iter().map(|(key, _)| key.to_owned()).collect::<Vec<_>>();
    let before = keys(table);
    for (key, value) in changes {
        match value {
            Some(value) => set(table, key, value),
            None => drop(table.remove(key)),
        }
    }
    // The space before a closing brace belongs to the last value, which may no longer be the last.
    if keys(table) != before
        && let Some(inline) = item.as_inline_table_mut()
        && !inline.to_string().contains('\n')
    {
        inline.fmt();
    }
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.as_str() == value.as_str() && number(old) == number(&value) => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}

/// The comments above an entry may be about more than the entry, so they move to the file's end.
fn remove(file: &mut DocumentMut, name: &str) {
    let Some((key, item)) = file.remove_entry(name) else { return };
    let decor = item.as_table().map_or(key.leaf_decor(), |table| table.decor());
    if let Some(comments) = decor.prefix().and_then(|text| text.as_str()).filter(|text| text.contains('#')) {
        let ending = format!("{}{comments}", file.trailing().as_str().unwrap_or_default());
        file.set_trailing(ending);
    }
}
