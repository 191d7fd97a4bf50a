//! A caption, in the keywords that Siril and PixInsight read.

use super::card_writer::CardWriter;
use crate::{Caption, Frame, FrameKind, Pointing, Position, Wcs};

const SOFTWARE: &str = concat!("Nightwarden ", env!("CARGO_PKG_VERSION"));
const MJD_OF_1970: f64 = 40_587.0;

pub(super) fn write(cards: &mut CardWriter, caption: &Caption, frame: &Frame) {
    exposure(cards, caption);
    gear(cards, caption);
    cards.real("SITELAT", caption.latitude_degrees, "[deg]");
    cards.real("SITELONG", caption.longitude_degrees, "[deg] East is positive");
    cards.real("SITEELEV", caption.elevation_m, "[m]");
    if let Some(aim) = caption.pointing {
        pointing(cards, aim);
    }
    if let Some(wcs) = caption.wcs {
        projection(cards, wcs, frame);
    }
    quality(cards, caption);
    cards.text("SWCREATE", SOFTWARE, "");
}

pub(super) fn image_type(kind: FrameKind) -> &'static str {
    match kind {
        FrameKind::Light => "LIGHT",
        FrameKind::Dark => "DARK",
        FrameKind::Flat => "FLAT",
        FrameKind::Bias => "BIAS",
    }
}

fn exposure(cards: &mut CardWriter, caption: &Caption) {
    cards.text("IMAGETYP", image_type(caption.kind), "");
    cards.text("OBJECT", caption.object.as_str(), "");
    cards.text("SEQUENCE", caption.sequence.as_str(), "");
    cards.text("FILTER", caption.filter.as_deref(), "");
    cards.real("EXPTIME", caption.exposure_seconds, "[s]");
    cards.real("EXPOSURE", caption.exposure_seconds, "[s]");
    cards.text("DATE-OBS", format!("{:.3}", caption.began).trim_end_matches('Z'), "Start, in UTC");
    cards.real("MJD-OBS", MJD_OF_1970 + caption.began.as_millisecond() as f64 / 86_400_000.0, "Start");
}

fn gear(cards: &mut CardWriter, caption: &Caption) {
    cards.text("INSTRUME", caption.camera.as_str(), "");
    cards.plain("XBINNING", Some(caption.binning), "");
    cards.plain("YBINNING", Some(caption.binning), "");
    // Rounded, or three times 3.76 would be 11.279999999999998.
    let pixel_size =
        caption.pixel_size_um.map(|size| (size * f64::from(caption.binning) * 1e6).round() / 1e6);
    cards.real("XPIXSZ", pixel_size, "[um] With binning");
    cards.real("YPIXSZ", pixel_size, "[um] With binning");
    cards.number("GAIN", caption.gain, "");
    cards.number("OFFSET", caption.offset, "");
    cards.real("CCD-TEMP", caption.sensor_celsius, "[C]");
    cards.real("SET-TEMP", caption.set_point_celsius, "[C]");
    cards.text("TELESCOP", caption.telescope.as_deref(), "");
    cards.real("FOCALLEN", caption.focal_length_mm, "[mm]");
    cards.plain("FOCUSPOS", caption.focus_position, "[steps]");
    cards.real("FOCUSTEM", caption.focuser_celsius, "[C]");
}

fn pointing(cards: &mut CardWriter, pointing: Pointing) {
    let Position { ra_degrees, dec_degrees } = pointing.target;
    if ra_degrees.is_finite() && dec_degrees.is_finite() {
        let ra_degrees = ra_degrees.rem_euclid(360.0);
        let sign = if dec_degrees < 0.0 { '-' } else { '+' };
        cards.real("RA", ra_degrees, "[deg] Of the target");
        cards.real("DEC", dec_degrees, "[deg] Of the target");
        cards.text("OBJCTRA", sexagesimal(ra_degrees / 15.0, 24).as_str(), "[h m s]");
        cards.text("OBJCTDEC", format!("{sign}{}", sexagesimal(dec_degrees.abs(), 360)).as_str(), "[d m s]");
        reference_system(cards);
    }
    cards.real("CENTALT", pointing.altitude_degrees, "[deg]");
    cards.real("CENTAZ", pointing.azimuth_degrees, "[deg] From north through east");
    cards.text("PIERSIDE", pointing.pier_side.map(str::to_uppercase).as_deref(), "");
}

/// Rounds before it divides, so that 59.999 seconds carry into the minutes.
fn sexagesimal(value: f64, full_turn: u64) -> String {
    let hundredths = (value * 360_000.0).round() as u64;
    let seconds = hundredths / 100;
    let whole = seconds / 3600 % full_turn;
    format!("{whole:02} {:02} {:02}.{:02}", seconds / 60 % 60, seconds % 60, hundredths % 100)
}

fn reference_system(cards: &mut CardWriter) {
    cards.text("RADESYS", "ICRS", "");
    cards.real("EQUINOX", 2000.0, "");
}

fn projection(cards: &mut CardWriter, wcs: Wcs, frame: &Frame) {
    let [[east_x, east_y], [north_x, north_y]] = wcs.degrees_per_pixel;
    // FITS counts pixels from one.
    let middle = |len: usize| (len as f64 + 1.0) / 2.0;
    let numbers = [
        ("CRPIX1", middle(frame.width())),
        ("CRPIX2", middle(frame.height())),
        ("CRVAL1", wcs.center.ra_degrees),
        ("CRVAL2", wcs.center.dec_degrees),
        ("CD1_1", east_x),
        ("CD1_2", east_y),
        ("CD2_1", north_x),
        ("CD2_2", north_y),
        // The default, except on the north pole, where the default would turn the frame over.
        ("LONPOLE", 180.0),
    ];
    // Readers fill a gap with a default, so part of a projection is a wrong one.
    if numbers.iter().any(|(_, number)| !number.is_finite()) {
        return;
    }
    cards.plain("WCSAXES", Some(2), "");
    for (keyword, text) in
        [("CTYPE1", "RA---TAN"), ("CTYPE2", "DEC--TAN"), ("CUNIT1", "deg"), ("CUNIT2", "deg")]
    {
        cards.text(keyword, text, "");
    }
    for (keyword, number) in numbers {
        cards.real(keyword, number, "");
    }
    reference_system(cards);
}

fn quality(cards: &mut CardWriter, caption: &Caption) {
    cards.real("HFR", caption.hfr, "[px] Median half-flux radius");
    cards.plain("STARS", caption.star_count, "");
    cards.real("GUIDERMS", caption.guiding_rms_arcseconds, "[arcsec]");
    cards.text("QUALITY", caption.flaw.as_ref().map(|_| "POOR"), "");
    cards.text("FLAW", caption.flaw.as_deref(), "");
}
