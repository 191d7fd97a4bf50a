//! The many spellings of the same few facts.

use sky::J2000;

use super::Cards;
use crate::frame::Shape;
use crate::{Bayer, FrameKind, Header, Position, RowOrder};

pub(super) fn header(cards: &Cards, shape: Shape) -> Header {
    let binning = cards.positive(&["XBINNING", "CCDXBIN", "BINX", "BINX1", "XBIN"]).filter(|&bin| bin >= 1.0);
    let unbinned_size = cards.positive(&["PIXSIZE1", "PIXSIZE", "CCDPSIZE"]);
    let row_order = row_order(cards);
    let mut header = Header {
        position: position(cards, shape),
        scale_arcsec_per_px: stated_scale(cards),
        focal_length_mm: cards.positive(&["FOCALLEN", "FOCAL", "FLENGTH"]),
        pixel_size_um: cards
            .positive(&["XPIXSZ", "XPIXELSZ"])
            .or(unbinned_size.map(|size| size * binning.unwrap_or(1.0))),
        binning: binning.map(|binning| binning as u32),
        exposure_seconds: ["EXPTIME", "EXPOSURE", "EXP_TIME"]
            .iter()
            .find_map(|keyword| cards.number(keyword).filter(|&seconds| seconds >= 0.0)),
        filter: name(cards, &["FILTER", "FILTER1", "FILTNAME", "INSFLNAM"]),
        object: name(cards, &["OBJECT", "OBJNAME", "TARGET", "FIELD"]),
        kind: ["IMAGETYP", "FRAME", "IMGTYPE"].iter().find_map(|keyword| kind(cards.text(keyword)?)),
        focus_position: cards.number("FOCUSPOS").or(cards.number("FOCPOS")).map(|steps| steps as i32),
        row_order,
        bayer: bayer(cards, shape, row_order),
    };
    header.scale_arcsec_per_px =
        header.scale_arcsec_per_px.or(header.optical_scale()).filter(|s| s.is_normal());
    header
}

/// INDI writes "Unknown" for a name that it was not given.
fn name(cards: &Cards, keywords: &[&str]) -> Option<String> {
    let mut names = keywords.iter().filter_map(|keyword| cards.text(keyword));
    names.find(|name| !name.eq_ignore_ascii_case("unknown")).map(str::to_owned)
}

fn kind(text: &str) -> Option<FrameKind> {
    use FrameKind::{Bias, Dark, Flat, Light};
    let text = text.to_ascii_lowercase();
    // Dark comes first because a dark flat is a dark.
    [
        ("dark", Dark),
        ("flat", Flat),
        ("bias", Bias),
        ("offset", Bias),
        ("zero", Bias),
        ("light", Light),
        ("object", Light),
    ]
    .into_iter()
    .find_map(|(word, kind)| text.contains(word).then_some(kind))
}

fn row_order(cards: &Cards) -> Option<RowOrder> {
    match cards.text("ROWORDER")?.to_ascii_uppercase() {
        order if order.starts_with("TOP") => Some(RowOrder::TopDown),
        order if order.starts_with("BOTTOM") => Some(RowOrder::BottomUp),
        _ => None,
    }
}

/// The pattern is named from the sensor's top row.
fn bayer(cards: &Cards, shape: Shape, row_order: Option<RowOrder>) -> Option<Bayer> {
    let pattern =
        ["BAYERPAT", "COLORTYP"].iter().find_map(|keyword| Bayer::from_name(cards.text(keyword)?))?;
    let offset = |keywords| cards.positive(keywords).map_or(0, |offset| offset as usize % 2);
    let flip = RowOrder::top_row(row_order, shape.height);
    Some(pattern.shifted(offset(&["XBAYROFF", "BAYOFFX"]), offset(&["YBAYROFF", "BAYOFFY"]) + flip))
}

fn has_sky_axes(cards: &Cards) -> bool {
    cards.text("CTYPE1").is_some_and(|axis| axis.starts_with("RA"))
}

fn stated_scale(cards: &Cards) -> Option<f64> {
    let term = |keyword| cards.number(keyword).unwrap_or(0.0);
    let rotated = cards.number("PC1_1").map_or(1.0, |first| first.hypot(term("PC2_1")));
    let from_axes = [term("CD1_1").hypot(term("CD2_1")), term("CDELT1").abs() * rotated]
        .into_iter()
        // One degree a pixel is the standard's default, not a measurement.
        .find(|&degrees| has_sky_axes(cards) && degrees > 0.0 && degrees < 1.0)
        .map(|degrees| degrees * 3600.0);
    let from_plate = || Some(cards.positive(&["PLTSCALE"])? * cards.positive(&["XPIXELSZ"])? / 1000.0);
    from_axes.or(cards.positive(&["PIXSCALE", "SECPIX1", "SECPIX", "SCALE"])).or_else(from_plate)
}

/// In degrees. A bare number is degrees, and a sexagesimal right ascension is hours.
fn pointing(cards: &Cards, ra: &str, dec: &str) -> Option<(f64, f64)> {
    let spelt_ra = || Some(J2000::parse(&cards.numerals(ra)?, "0").ok()?.ra_hours() * 15.0);
    let spelt_dec = || Some(J2000::parse("0", &cards.numerals(dec)?).ok()?.dec_degrees());
    let (ra, dec) = (cards.number(ra).or_else(spelt_ra)?, cards.number(dec).or_else(spelt_dec)?);
    // With no mount connected, programs write zero for both.
    (ra.abs() <= 360.0 && dec.abs() <= 90.0 && (ra, dec) != (0.0, 0.0)).then_some((ra, dec))
}

fn position(cards: &Cards, shape: Shape) -> Option<Position> {
    let pointing = |(ra, dec): (&str, &str)| pointing(cards, ra, dec);
    let reference = pointing(("CRVAL1", "CRVAL2")).filter(|_| has_sky_axes(cards));
    // A crop keeps its parent's reference point, which may lie far outside it.
    let inside = [("CRPIX1", shape.width), ("CRPIX2", shape.height)]
        .iter()
        .all(|&(keyword, len)| cards.number(keyword).is_none_or(|pixel| (0.0..=len as f64).contains(&pixel)));
    let spellings = [("RA", "DEC"), ("OBJCTRA", "OBJCTDEC"), ("TELRA", "TELDEC"), ("RA-MNT", "DEC-MNT")];
    let (ra, dec) =
        reference.filter(|_| inside).or(spellings.into_iter().find_map(pointing)).or(reference)?;
    let equinox = cards.number("EQUINOX").filter(|year| (1800.0..2200.0).contains(year) && *year != 2000.0);
    let (ra, dec) = equinox.map_or((ra, dec), |year| precess_to_j2000(ra, dec, year));
    Some(Position { ra_degrees: ra.rem_euclid(360.0), dec_degrees: dec })
}

/// The leading terms of the three precession angles: good to a few arcseconds over a century.
fn precess_to_j2000(ra_degrees: f64, dec_degrees: f64, year: f64) -> (f64, f64) {
    let centuries = (2000.0 - year) / 100.0;
    let (turn, tilt) = (0.640_616 * centuries, (0.556_753 * centuries).to_radians());
    let (ra, dec) = ((ra_degrees + turn).to_radians(), dec_degrees.to_radians());
    let (x, y, z) = (dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin());
    let (x, z) = (x * tilt.cos() - z * tilt.sin(), x * tilt.sin() + z * tilt.cos());
    (y.atan2(x).to_degrees() + turn, z.atan2(x.hypot(y)).to_degrees())
}
