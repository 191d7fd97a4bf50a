//! The guider's state and error, for the Rig and Run pages.

use maud::{Markup, html};
use rig::views::GuidingView;
use trust::capitalized;

use super::parts::{fact, known, panel};

pub(super) fn guiding(guiding: &GuidingView) -> Markup {
    let errors = [
        ("RA RMS", guiding.rms_ra_arcseconds, guiding.rms_ra_pixels),
        ("Dec RMS", guiding.rms_dec_arcseconds, guiding.rms_dec_pixels),
        ("Total RMS", guiding.rms_total_arcseconds, guiding.rms_total_pixels),
    ];
    let content = html! {
        p.state { (known(guiding.state.map(|state| capitalized(&state.replace('_', " "))))) }
        p.hint { (guiding.message) }
        dl.facts.pairs {
            @for (label, arcseconds, pixels) in errors {
                @if let Some(rms) = arcseconds { (fact(label, format!("{rms:.2}″"))) }
                @else if let Some(rms) = pixels { (fact(label, format!("{rms:.2} px"))) }
            }
            @if let Some(snr) = guiding.star_snr { (fact("Star's SNR", format!("{snr:.0}"))) }
        }
    };
    panel("guiding", "Guiding", content)
}
