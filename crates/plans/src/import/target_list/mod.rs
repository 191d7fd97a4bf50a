//! Target lists and mosaics in CSV, from Telescopius or a spreadsheet.

mod columns;

use csv::StringRecord;
use sky::{J2000, parse_sexagesimal};

use crate::check::check_length;
use crate::error::{PlanError, Result, require};
use crate::limits::MOST_TARGETS;
use crate::sequence::{Sequence, Target};

use super::assemble::position_angle;
use super::skipped::Skipped;
pub use columns::find_header;
use columns::{Header, RaUnit, names_another_epoch};

const DEGREE_MARKS: [char; 2] = ['°', 'º'];

/// The columns that are read, besides the position's.
struct List<'a> {
    header: &'a Header<'a>,
    names: Vec<usize>,
    angle: Option<usize>,
    epochs: Vec<usize>,
    is_mosaic: bool,
}

pub fn read(header: &Header, stem: &str, skipped: &mut Skipped) -> Result<Sequence> {
    let list = List {
        header,
        names: header.name_columns(),
        angle: header.angle_column(),
        epochs: header.named(&["epoch", "equinox"]),
        is_mosaic: !header.named(&["pane"]).is_empty(),
    };
    list.check_header(skipped)?;
    let mut targets = Vec::new();
    let mut first_refusal = None;
    let mut hours_assumed = false;
    let mut filled_rows = 0;
    for row in header.rows() {
        let (line, row) = row.map_err(PlanError::new)?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        filled_rows += 1;
        check_length("the list", filled_rows, MOST_TARGETS)?;
        let place = format!("line {line}");
        if row.iter().any(|field| field.contains('\n')) {
            skipped.add(format_args!("{place}: a quoted field runs over several lines, read as one row"));
        }
        let bare_ra = list.ra_without_unit(&row).map_err(|error| error.at(&place))?;
        match list.target(&row, line) {
            Ok(target) => {
                hours_assumed |= bare_ra;
                targets.push(target);
            }
            Err(error) => {
                let error = error.at(place);
                skipped.add(&error);
                first_refusal.get_or_insert(error);
            }
        }
    }
    if targets.is_empty() {
        return Err(first_refusal.unwrap_or_else(|| PlanError::new("the list has a header and no targets")));
    }
    if hours_assumed {
        skipped
            .add("the RA column names no unit and is read as hours; if it holds degrees, name it ra_degrees");
    }
    Ok(Sequence { name: stem.to_owned(), targets, ..Sequence::default() })
}

impl List<'_> {
    fn check_header(&self, skipped: &mut Skipped) -> Result<()> {
        let Header { titles, ra, dec, lines_above, .. } = self.header;
        for title in [field(titles, *ra), field(titles, *dec)] {
            require!(
                !names_another_epoch(title),
                "the column {title:?} is not J2000; export J2000 positions"
            );
        }
        for line in lines_above.iter().filter(|line| line.contains(char::is_alphanumeric)) {
            skipped.add(format_args!("a line above the header is left out: {line}"));
        }
        let used = [Some(*ra), Some(*dec), self.names.first().copied(), self.angle];
        for (index, title) in titles.iter().enumerate() {
            if !title.is_empty() && !used.contains(&Some(index)) {
                skipped.unsupported(format_args!("column {title:?}"));
            }
        }
        Ok(())
    }

    /// One value over 24 shows that the whole column is not hours, its small values included.
    fn ra_without_unit(&self, row: &StringRecord) -> Result<bool> {
        let number = with_decimal_point(field(row, self.header.ra)).parse::<f64>();
        let (RaUnit::Unstated, Ok(ra)) = (self.header.ra_unit, number) else { return Ok(false) };
        require!(
            ra <= 24.0 || !ra.is_finite(),
            "RA is {ra:?}, but hours end at 24; if the column holds degrees, name it ra_degrees"
        );
        Ok(true)
    }

    fn target(&self, row: &StringRecord, line: usize) -> Result<Target> {
        require!(
            row.iter().skip(self.header.titles.len()).all(str::is_empty),
            "the row has more fields than the header; put quotes around any that contains the separator"
        );
        let name = self.names.iter().map(|&column| field(row, column)).find(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("Line {line}"), str::to_owned);
        require!(!field(row, 0).starts_with('#'), "{name} is commented out");
        require!(
            !(self.is_mosaic && ["center", "centre"].contains(&name.to_lowercase().as_str())),
            "the center of a mosaic is not a pane"
        );
        for epoch in self.epochs.iter().map(|&column| field(row, column)) {
            require!(!names_another_epoch(epoch), "the epoch is {epoch:?}, but positions must be J2000");
        }
        let position = self.position(row)?;
        require!(
            position.ra_hours() != 0.0 || position.dec_degrees() != 0.0,
            "a row at 0, 0 is only padding"
        );
        let angle = self.angle.map(|column| field(row, column)).filter(|text| !["", "-"].contains(text));
        Ok(Target {
            name,
            ra_hours: Some(position.ra_hours()),
            dec_degrees: Some(position.dec_degrees()),
            position_angle_degrees: angle
                .map(|text| degrees("the position angle", text))
                .transpose()?
                .map(position_angle),
            ..Target::default()
        })
    }

    fn position(&self, row: &StringRecord) -> Result<J2000> {
        // Telescopius doubles the mark for seconds as if the field were quoted, and leaves it unquoted.
        let [ra, dec] = [self.header.ra, self.header.dec]
            .map(|column| with_decimal_point(field(row, column)).replace("\"\"", "\""));
        let in_degrees = match self.header.ra_unit {
            RaUnit::Hours => false,
            RaUnit::Degrees => true,
            RaUnit::Unstated => ra.ends_with(DEGREE_MARKS),
        };
        if !in_degrees {
            return Ok(J2000::parse(&ra, &dec)?);
        }
        let ra = degrees("RA", &ra)?;
        require!((0.0..=360.0).contains(&ra), "RA is {ra:?}, but degrees run from 0 to 360");
        Ok(J2000::parse(&(ra / 15.0).to_string(), &dec)?)
    }
}

fn field(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default()
}

/// No angle is large enough for a comma to mark its thousands.
fn with_decimal_point(text: &str) -> String {
    text.replace(',', ".")
}

fn degrees(what: &str, text: &str) -> Result<f64> {
    parse_sexagesimal(with_decimal_point(text).trim_end_matches(DEGREE_MARKS))
        .ok_or_else(|| PlanError::new(format_args!("{what} must be a number of degrees, not {text:?}")))
}
