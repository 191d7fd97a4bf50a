//! What the rig may expect of a device, whichever driver is behind it.
//!
//! Each clause is written once, over the device traits, and runs against every back end. The real
//! servers run in real time and only where loopback is the only interface:
//! `unshare -n sh -c 'ip link set lo up; cargo test -p nightwarden-drivers -- --ignored --test-threads 8'`

mod accessories;
mod imaging;
mod mount;

mod on_alpaca;
mod on_indiserver;
mod on_simulator;

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use devices::Clock;

/// A device that has just been connected, and whatever serves it.
pub struct Subject<D: ?Sized> {
    device: Arc<D>,
    clock: Clock,
    /// Makes it rain, for the devices that would notice.
    rain: Box<dyn Fn()>,
    /// What the server adds to any gain that it is given.
    gain_excess: u32,
    _server: Box<dyn Any>,
}

impl<D: ?Sized> Deref for Subject<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.device
    }
}

/// Makes a test of each clause, for a module that has a function for each kind of device.
macro_rules! every_clause {
    ($(#[$attribute:meta])*) => {
        $crate::contract::every_clause! { @ [$(#[$attribute])*]
            mount: mount::connecting_moves_nothing_and_the_site_is_read_back,
            mount: mount::a_goto_ends_tracking_at_its_target_and_tracking_stops_and_starts,
            mount: mount::an_abort_ends_a_slew_short_of_its_target,
            mount: mount::a_park_ends_at_rest_and_holds_the_mount_until_it_is_unparked,
            mount: mount::a_home_arrives_or_is_refused_as_the_reading_says,
            camera: imaging::each_frame_has_its_own_binning_and_settings,
            camera: imaging::an_abort_ends_an_exposure_that_was_given_up_and_the_next_one_works,
            camera: imaging::the_cooler_follows_its_latest_set_point_and_turns_off,
            focuser: imaging::a_focuser_goes_anywhere_within_its_travel_and_nowhere_else,
            filter_wheel: imaging::a_wheel_turns_to_each_slot_that_it_has,
            cover: accessories::a_cover_closes_and_opens,
            roof: accessories::a_roof_closes_and_opens,
            flat_panel: accessories::a_panel_lights_at_the_brightness_asked_and_goes_out,
            switch: accessories::a_switch_changes_one_outlet_and_no_other,
            weather: accessories::a_station_measures_the_air_and_the_rain,
            safety_monitor: accessories::a_monitor_turns_unsafe_in_the_rain,
        }
    };
    (@ $attributes:tt $($kind:ident: $module:ident::$clause:ident,)*) => {
        $($crate::contract::every_clause! { @one $attributes $kind $module $clause })*
    };
    (@one [$($attribute:tt)*] $kind:ident $module:ident $clause:ident) => {
        $($attribute)*
        async fn $clause() {
            super::$module::$clause($kind()).await;
        }
    };
}
use every_clause;
