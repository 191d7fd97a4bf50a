//! A polar axis that misses the pole, and what that does to where the telescope points.

use sky::{Horizontal, J2000, Local, Site, Sky, wrap_signed};

/// What the mount's two bolts would have to undo.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolarError {
    /// How far the axis stands above the visible pole.
    pub high_degrees: f64,
    /// How far the mount is turned about the vertical, with its axis to the east of the pole.
    pub east_degrees: f64,
}

impl PolarError {
    /// Of a mount whose axis points there, at the end that is meant for the visible pole.
    pub fn of_axis(axis: Horizontal, site: Site) -> Self {
        let from_pole = axis.azimuth_degrees - if hemisphere(site) < 0.0 { 180.0 } else { 0.0 };
        Self {
            high_degrees: axis.altitude_degrees - site.latitude().abs(),
            east_degrees: wrap_signed(from_pole, 360.0) * hemisphere(site),
        }
    }

    /// The angle between the axis and the pole.
    pub fn total_degrees(self, site: Site) -> f64 {
        self.on_the_sky(north(), site).separation_degrees(north())
    }

    /// Where the telescope points when the mount's axes stand at `place`.
    pub fn on_the_sky(self, place: Local, site: Site) -> Local {
        turned(place.horizontal(self.seeming_site(site)), self.east_degrees * hemisphere(site)).local(site)
    }

    /// How the axes stand when the telescope points at `place`.
    pub fn on_the_mount(self, place: Local, site: Site) -> Local {
        turned(place.horizontal(site), -self.east_degrees * hemisphere(site)).local(self.seeming_site(site))
    }

    /// The position angle, at `center`, of the north end of the axis. A camera turns with it.
    pub fn field_turn_degrees(self, center: J2000, sky: &Sky) -> f64 {
        let axis = sky.j2000(sky.equatorial(self.on_the_sky(north(), sky.site())));
        let apart = ((axis.ra_hours() - center.ra_hours()) * 15.0).to_radians();
        let [from, to] = [center, axis].map(|position| position.dec_degrees().to_radians());
        (apart.sin() * to.cos())
            .atan2(from.cos() * to.sin() - from.sin() * to.cos() * apart.cos())
            .to_degrees()
    }

    /// An axis that is too high would be right nearer the pole.
    fn seeming_site(self, site: Site) -> Site {
        let latitude = (site.latitude() + self.high_degrees * hemisphere(site)).clamp(-90.0, 90.0);
        Site::new(latitude, site.longitude(), site.elevation_m()).unwrap_or(site)
    }
}

fn north() -> Local {
    Local::wrapping(0.0, 90.0)
}

fn hemisphere(site: Site) -> f64 {
    site.latitude().signum()
}

fn turned(direction: Horizontal, degrees: f64) -> Horizontal {
    Horizontal { azimuth_degrees: direction.azimuth_degrees + degrees, ..direction }
}
