//! Merges the files in `data/` into a table of objects and a sorted index of names, so that the daemon
//! searches them where they lie in the binary and builds nothing at run time.

#[path = "src/names/key.rs"]
mod key;

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use key::key;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Where two files list one designation, the earlier file stands.
const CATALOGUES: [&str; 3] = ["data/openngc.tsv", "data/nebulae.tsv", "data/stars.tsv"];
const ALIASES: &str = "data/aliases.tsv";

/// People leave these off: "the Heart", "Whirlpool".
const OPTIONAL_ENDINGS: [&str; 5] = [" nebula", " nebulae", " galaxy", " galaxies", " cluster"];

#[derive(Clone, Default)]
struct Object {
    designation: String,
    kind: String,
    ra_hours: f64,
    dec_degrees: f64,
    common_name: String,
    /// The magnitude and both axes, as columns.
    measures: String,
}

/// Who says that a name belongs to an object. A stronger claim displaces weaker ones, and equal claims
/// for different objects leave the name ambiguous.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    ShortForm,
    Catalogue,
    Alias,
}

struct Name {
    claim: Claim,
    /// Each holder's place in `Index::objects`, with the spelling to suggest. Reserved names have none.
    holders: BTreeMap<usize, String>,
}

#[derive(Default)]
struct Index {
    objects: Vec<Object>,
    names: BTreeMap<String, Name>,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    let mut index = Index::default();
    for file in CATALOGUES {
        for_each_row(file, |row| index.add_catalogue_row(row))?;
    }
    for_each_row(ALIASES, |row| index.add_alias_row(row))?;
    index.add_short_forms();
    index.write(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?.into())
}

fn for_each_row<const N: usize>(file: &str, mut add: impl FnMut([&str; N]) -> Result<()>) -> Result<()> {
    for line in fs::read_to_string(file)?.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut columns = line.split('\t');
        add([(); N].map(|()| columns.next().unwrap_or_default()))
            .map_err(|e| format!("{file}: {line}: {e}"))?;
    }
    Ok(())
}

impl Index {
    fn add_catalogue_row(&mut self, row: [&str; 9]) -> Result<()> {
        let [designation, kind, ra, dec, magnitude, major_axis, minor_axis, common_name, other_names] = row;
        if self.find(designation).is_ok_and(|place| self.is_designated(place, designation)) {
            return Ok(());
        }
        let place = self.add(Object {
            designation: designation.into(),
            kind: kind.into(),
            ra_hours: ra.parse()?,
            dec_degrees: dec.parse()?,
            common_name: common_name.into(),
            measures: [magnitude, major_axis, minor_axis].join("\t"),
        });
        for name in [designation, common_name].into_iter().chain(other_names.split('|')) {
            self.add_name(name, Some(place), Claim::Catalogue);
        }
        Ok(())
    }

    fn add_alias_row(&mut self, [object, shown_name, other_names]: [&str; 3]) -> Result<()> {
        let place = match object {
            "-" => None,
            members if members.contains('+') => Some(self.add_field(members, shown_name)?),
            single => Some(self.find(single)?),
        };
        if let Some(object) = place.and_then(|place| self.objects.get_mut(place))
            && !shown_name.is_empty()
        {
            object.common_name = shown_name.into();
        }
        for name in other_names.split('|').chain([shown_name]) {
            self.add_name(name, place, Claim::Alias);
        }
        Ok(())
    }

    fn add_field(&mut self, members: &str, name: &str) -> Result<usize> {
        let places = members.split('+').map(|member| self.find(member)).collect::<Result<Vec<_>>>()?;
        let members: Vec<&Object> = places.iter().filter_map(|&place| self.objects.get(place)).collect();
        let middle = |coordinate: fn(&Object) -> f64| {
            let values = members.iter().map(|member| coordinate(member));
            values.clone().fold(f64::MAX, f64::min).midpoint(values.fold(f64::MIN, f64::max))
        };
        let (ra_hours, dec_degrees) = (middle(|member| member.ra_hours), middle(|member| member.dec_degrees));
        if members.iter().any(|member| (member.ra_hours - ra_hours).abs() > 1.0) {
            return Err("the members are far apart, or on both sides of RA 0".into());
        }
        let kind =
            if members.iter().all(|member| member.kind == "galaxy") { "group of galaxies" } else { "nebula" };
        Ok(self.add(Object {
            designation: name.into(),
            kind: kind.into(),
            ra_hours,
            dec_degrees,
            ..Object::default()
        }))
    }

    fn add(&mut self, object: Object) -> usize {
        self.objects.push(object);
        self.objects.len() - 1
    }

    fn add_name(&mut self, spelling: &str, place: Option<usize>, claim: Claim) {
        if !spelling.is_empty() {
            self.claim(key(spelling), spelling, place, claim);
        }
    }

    /// Comes last, so that an object which has lost a name does not keep the short form of it.
    fn add_short_forms(&mut self) {
        let holders = self.names.values().flat_map(|name| name.holders.clone());
        for (place, spelling) in holders.collect::<Vec<_>>() {
            let lowercase = spelling.to_lowercase();
            if let Some(short) = OPTIONAL_ENDINGS.iter().find_map(|ending| lowercase.strip_suffix(ending))
                && short.contains(char::is_alphabetic)
            {
                self.claim(key(short), &spelling, Some(place), Claim::ShortForm);
            }
        }
    }

    fn claim(&mut self, key: String, spelling: &str, place: Option<usize>, claim: Claim) {
        let name = self.names.entry(key).or_insert(Name { claim, holders: BTreeMap::new() });
        if claim > name.claim {
            *name = Name { claim, holders: BTreeMap::new() };
        }
        if let Some(place) = place.filter(|_| claim == name.claim) {
            name.holders.entry(place).or_insert_with(|| spelling.into());
        }
    }

    fn holders(&self, name: &str) -> Vec<usize> {
        self.names.get(&key(name)).map(|name| name.holders.keys().copied().collect()).unwrap_or_default()
    }

    fn find(&self, name: &str) -> Result<usize> {
        match self.holders(name)[..] {
            [place] => Ok(place),
            _ => Err(format!("{name} does not name exactly one object").into()),
        }
    }

    fn is_designated(&self, place: usize, designation: &str) -> bool {
        self.objects.get(place).is_some_and(|object| object.designation == designation)
    }

    fn write(&self, folder: PathBuf) -> Result<()> {
        let (mut objects, mut offsets) = (String::new(), Vec::new());
        for (place, object) in self.objects.iter().enumerate() {
            let Object { designation, kind, ra_hours, dec_degrees, common_name, measures } = object;
            let is_still_its_name = common_name != designation && self.holders(common_name).contains(&place);
            let common_name = if is_still_its_name { common_name } else { "" };
            offsets.push(objects.len());
            writeln!(objects, "{designation}\t{common_name}\t{kind}\t{ra_hours}\t{dec_degrees}\t{measures}")?;
        }

        // Names with a number are kept apart, so that the search for a misspelt word need not read them.
        let (mut numbered, mut worded) = (String::new(), String::new());
        for (key, name) in &self.names {
            for (&place, spelling) in &name.holders {
                let offset = offsets.get(place).ok_or("a name has no object")?;
                let table = if key::has_number(key) { &mut numbered } else { &mut worded };
                writeln!(table, "{key}\t{spelling}\t{offset}")?;
            }
        }
        for (file, table) in [("objects.tsv", objects), ("numbered.tsv", numbered), ("worded.tsv", worded)] {
            fs::write(folder.join(file), table)?;
        }
        Ok(())
    }
}
