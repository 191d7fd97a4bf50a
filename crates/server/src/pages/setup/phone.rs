//! The app's address on the home network, for a phone's camera.

use maud::{Markup, html};
use qrcode::{Color, QrCode};

use crate::pages::parts::panel;

/// The blank border that readers need, in modules.
const MARGIN: usize = 4;

pub(super) fn render(address: &str) -> Markup {
    let content = html! {
        @if let Ok(code) = QrCode::new(address) { (picture(&code)) }
        p { "On the same network, scan this or open " a href=(address) { (address) } }
    };
    panel("phone", "On your phone", content)
}

fn picture(code: &QrCode) -> Markup {
    let (width, side) = (code.width(), code.width() + 2 * MARGIN);
    let dark = code.to_colors().into_iter().enumerate().filter(|&(_, color)| color == Color::Dark);
    let outline: String =
        dark.map(|(at, _)| format!("M{} {}h1v1h-1z", at % width + MARGIN, at / width + MARGIN)).collect();
    html! {
        svg.qr role="img" aria-label="The address as a QR code" viewBox={ "0 0 " (side) " " (side) } {
            path d=(outline) {}
        }
    }
}
