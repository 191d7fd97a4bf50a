//! The camera, the focuser and the filter wheel.

use devices::{Adjustable, Camera, Exposure, FilterWheel, Focuser};
use vision::FrameKind;

use super::Subject;
use crate::mock_camera::{expose, take};
use crate::until;

pub async fn each_frame_has_its_own_binning_and_settings(camera: Subject<dyn Camera>) {
    let first = until(&*camera, |camera| camera.sensor_pixels.is_some() && camera.gain.is_some()).await;
    let (width, height) = first.sensor_pixels.unwrap();
    let above_least = |control: &Option<Adjustable>, by: u32| {
        control.as_ref().map(|it| (*it.range.start() as u32 + by).min(*it.range.end() as u32))
    };
    for (kind, binning, step) in [
        (FrameKind::Dark, 2, 0),
        (FrameKind::Dark, 2, 0),
        (FrameKind::Bias, 2, 2),
        (FrameKind::Flat, 1, 4),
        (FrameKind::Light, 1, 4),
    ] {
        let (gain, offset) = (above_least(&first.gain, step), above_least(&first.offset, step + 1));
        let exposure = Exposure { seconds: 0.2, kind, gain, offset, binning };
        let frame = take(&camera.device, exposure).await.await.unwrap().unwrap();
        assert_eq!([frame.width(), frame.height()], [width, height].map(|side| (side / binning) as usize));
        let gain = gain.map(|gain| gain + camera.gain_excess);
        let shows = |control: &Option<Adjustable>, value| control.as_ref().map(|it| it.value as u32) == value;
        until(&*camera, |now| !now.exposing && shows(&now.gain, gain) && shows(&now.offset, offset)).await;
    }
    let binning = first.most_binning.unwrap() + 1;
    assert!(camera.expose(Exposure { binning, ..Exposure::light(0.2) }).await.is_err());
}

pub async fn an_abort_ends_an_exposure_that_was_given_up_and_the_next_one_works(camera: Subject<dyn Camera>) {
    let (width, _) = until(&*camera, |camera| camera.sensor_pixels.is_some()).await.sensor_pixels.unwrap();
    let began = camera.clock.now().elapsed;
    let exposing = expose(&camera.device, 600.0).await;
    until(&*camera, |camera| camera.exposing).await;
    exposing.abort();
    assert!(exposing.await.is_err());
    camera.abort().await.unwrap();
    until(&*camera, |camera| !camera.exposing).await;

    let again = camera.clock.now().elapsed;
    let frame = expose(&camera.device, 1.0).await.await.unwrap().unwrap();
    assert_eq!(frame.width(), width as usize);
    let now = camera.clock.now().elapsed;
    assert!((now - again).as_secs_f64() >= 0.9 && (now - began).as_secs() < 300);
}

pub async fn the_cooler_follows_its_latest_set_point_and_turns_off(camera: Subject<dyn Camera>) {
    let first = until(&*camera, |camera| camera.has_cooler && camera.cooler_on.is_some()).await;
    let start = first.temperature_c.unwrap();
    camera.set_cooler(Some(start - 1.0)).await.unwrap();
    camera.set_cooler(Some(start - 2.0)).await.unwrap();
    let cold = until(&*camera, |camera| camera.temperature_c.is_some_and(|now| now < start - 1.4)).await;
    assert_eq!(cold.cooler_on, Some(true));
    assert!(cold.cooler_power_percent.is_none_or(|percent| (0.0..=100.0).contains(&percent)));
    camera.set_cooler(None).await.unwrap();
    until(&*camera, |camera| camera.cooler_on == Some(false)).await;
}

pub async fn a_focuser_goes_anywhere_within_its_travel_and_nowhere_else(focuser: Subject<dyn Focuser>) {
    let first = until(&*focuser, |_| true).await;
    assert!(!first.moving && first.travel.contains(&first.position));
    for position in [300, 100, 100].map(|steps| first.position + steps) {
        focuser.move_to(position).await.unwrap();
        assert_eq!(until(&*focuser, |focuser| !focuser.moving).await.position, position);
    }
    for beyond in [first.travel.start() - 1, first.travel.end() + 1] {
        assert!(focuser.move_to(beyond).await.is_err());
    }
    focuser.halt().await.unwrap();
    assert_eq!(until(&*focuser, |focuser| !focuser.moving).await.position, first.position + 100);
}

pub async fn a_wheel_turns_to_each_slot_that_it_has(wheel: Subject<dyn FilterWheel>) {
    let filters = until(&*wheel, |_| true).await.filters;
    for slot in [0, 2, 2, filters.len() - 1] {
        wheel.turn_to(slot).await.unwrap();
        assert_eq!(until(&*wheel, |wheel| !wheel.moving).await.filter(), Some(filters[slot].as_str()));
    }
    assert!(wheel.turn_to(filters.len()).await.is_err());
}
