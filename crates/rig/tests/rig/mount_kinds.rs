//! Mounts with no pier sides.

use devices::MountKind;
use serde_json::json;

use crate::bench::Bench;
use crate::runs::{lights, sequence};

#[tokio::test(start_paused = true)]
async fn fork_and_alt_az_mounts_image_through_the_meridian_with_no_flip() {
    for kind in [MountKind::Fork, MountKind::AltAz] {
        let bench = Bench::set_for_runs(|settings| settings.mount_kind = kind).await;
        bench.start(sequence([bench.target("A", -0.3, 30.0, [lights("L", 120.0, 30)])])).await;
        bench.until_frames(1).await;
        let slews = bench.truth().slews;
        bench.until_frames(29).await;
        assert!(bench.truth().hour_angle_hours > 0.6 && bench.truth().slews == slews);
        assert_eq!(bench.rig.status().mount.pier_side, None);
        bench.finishes_quietly().await;
        assert!(bench.truth().parked);
    }
}

#[tokio::test(start_paused = true)]
async fn an_alt_az_mount_has_no_polar_alignment() {
    let bench = Bench::set_for_runs(|settings| settings.mount_kind = MountKind::AltAz).await.unpark().await;
    assert!(bench.run("start_polar_alignment", json!({})).await.contains("no polar axis"));
}
