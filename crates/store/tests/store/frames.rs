//! The folder of saved frames.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rig::{Archive, Negative, StorageError};
use store::FrameFolder;
use tempfile::TempDir;
use vision::{Caption, Frame, FrameKind};

fn caption() -> Caption {
    Caption {
        kind: FrameKind::Light,
        object: "M81".into(),
        sequence: "Galaxies".into(),
        began: "2027-01-02T03:04:05.678Z".parse().unwrap(),
        exposure_seconds: 120.0,
        filter: Some("L".into()),
        binning: 1,
        gain: Some(100.0),
        offset: None,
        camera: "ASI2600MM".into(),
        telescope: None,
        pixel_size_um: Some(3.76),
        focal_length_mm: None,
        sensor_celsius: None,
        set_point_celsius: None,
        focus_position: None,
        focuser_celsius: None,
        pointing: None,
        latitude_degrees: 31.5,
        longitude_degrees: -99.4,
        elevation_m: 470.0,
        star_count: None,
        hfr: None,
        guiding_rms_arcseconds: None,
        flaw: None,
        wcs: None,
    }
}

fn opened() -> (TempDir, PathBuf, FrameFolder) {
    let home = TempDir::new().unwrap();
    let root = home.path().join("new/frames");
    let folder = FrameFolder::open(&root).unwrap();
    (home, root, folder)
}

async fn stage_with(
    folder: &FrameFolder,
    caption: Caption,
    negative: Negative,
) -> Result<String, StorageError> {
    folder.stage("2027-01-01".parse().unwrap(), 7, caption, negative).await
}

async fn stage(folder: &FrameFolder, caption: Caption) -> String {
    let frame = Frame::from_pixels(4, 4, vec![500; 16], None).unwrap();
    stage_with(folder, caption, Box::new(move |caption, out| frame.write_captioned(caption, out)))
        .await
        .unwrap()
}

fn files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
}

fn object_in(path: &Path) -> String {
    let bytes = fs::read(path).unwrap();
    let mut cards =
        bytes.chunks(80).map(String::from_utf8_lossy).skip_while(|card| !card.starts_with("OBJECT"));
    let pieces = cards.next().into_iter().chain(cards.take_while(|card| card.starts_with("CONTINUE")));
    pieces.map(|card| card.split('\'').nth(1).unwrap().trim_end_matches([' ', '&']).to_owned()).collect()
}

#[tokio::test]
async fn a_frame_appears_only_when_it_is_published() {
    let (home, root, folder) = opened();
    let path = stage(&folder, caption()).await;
    assert_eq!(path, "2027-01-01/M81/light/M81_L_120s_0007.fits");
    assert!(!folder.holds(&path));
    folder.publish(&path).await.unwrap();
    assert!(folder.holds(&path));
    assert!(!folder.holds(&format!("../frames/{path}")));
    assert_eq!(files(home.path()), [root.join(path)]);
}

#[tokio::test]
async fn names_tell_of_flaws_binning_and_a_calibration_frames_gain() {
    let (_home, _, folder) = opened();
    let poor = Caption { flaw: Some("cloud".into()), binning: 2, ..caption() };
    assert_eq!(stage(&folder, poor).await, "2027-01-01/M81/light/M81_L_120s_bin2_0007_poor.fits");
    let bias = Caption {
        kind: FrameKind::Bias,
        object: String::new(),
        filter: None,
        exposure_seconds: 32e-6,
        ..caption()
    };
    assert_eq!(
        stage(&folder, bias).await,
        "2027-01-01/calibration/bias/calibration_0.000032s_gain100_0007.fits"
    );
}

#[tokio::test]
async fn any_name_saves_inside_the_folder_with_the_real_one_in_the_header() {
    let long = "x".repeat(300);
    let names = [
        ("3I/ATLAS", "3I_ATLAS"),
        ("Sgr A*", "Sgr_A"),
        ("../x", "x"),
        ("..", "unnamed"),
        ("CON", "CON_"),
        ("lpt1.a", "lpt1_.a"),
        ("M1\0", "M1"),
        ("M2.", "M2"),
        ("-rf", "rf"),
        (".staging", "staging"),
        ("Cœur é", "Coeur_e"),
        ("C:\\PK 164+31.1", "C_PK_164+31.1"),
        (&long, &long[..48]),
    ];
    for (name, part) in names {
        let (home, root, folder) = opened();
        let path =
            stage(&folder, Caption { object: name.into(), filter: Some(name.into()), ..caption() }).await;
        folder.publish(&path).await.unwrap();
        let saved = root.join(path);
        assert_eq!(saved.parent().unwrap(), root.join(format!("2027-01-01/{part}/light")));
        let spelt = name.replace('\0', r"\u{0}").replace('œ', r"\u{153}").replace('é', r"\u{e9}");
        assert_eq!(object_in(&saved), spelt);
        assert_eq!(files(home.path()), [saved]);
    }
}

#[tokio::test]
async fn a_disk_that_fills_halfway_leaves_no_file() {
    let (home, _, folder) = opened();
    let negative: Negative =
        Box::new(|_, out| out.write_all(&[1; 50_000]).and(Err(ErrorKind::StorageFull.into())));
    let error = stage_with(&folder, caption(), negative).await.unwrap_err();
    assert!(error.0.contains("no storage space"), "{error}");
    assert!(files(home.path()).is_empty());
}

#[tokio::test]
async fn two_frames_never_share_a_path() {
    let (home, _, folder) = opened();
    let published = stage(&folder, caption()).await;
    folder.publish(&published).await.unwrap();
    let (second, third) = tokio::join!(stage(&folder, caption()), stage(&folder, caption()));
    let lower_case = stage(&folder, Caption { object: "m81".into(), ..caption() }).await;
    let also_lower_case = stage(&folder, Caption { object: "m81".into(), ..caption() }).await;
    assert!(also_lower_case.ends_with("0007-4.fits"), "{also_lower_case}");
    for path in [second, third, lower_case, also_lower_case] {
        folder.publish(&path).await.unwrap();
    }
    assert_eq!(files(home.path()).len(), 5);
}

#[tokio::test]
async fn a_file_that_took_the_name_meanwhile_is_not_replaced() {
    let (home, root, folder) = opened();
    let path = stage(&folder, caption()).await;
    let theirs = root.join(&path);
    fs::create_dir_all(theirs.parent().unwrap()).unwrap();
    fs::write(&theirs, "theirs").unwrap();
    folder.publish(&path).await.unwrap_err();
    assert_eq!(fs::read_to_string(&theirs).unwrap(), "theirs");
    assert_eq!(files(home.path()), [theirs]);
}

#[tokio::test]
async fn what_a_crash_left_staged_is_swept_and_nothing_else() {
    let (home, root, folder) = opened();
    stage(&folder, caption()).await;
    std::mem::forget(folder);
    let others = [root.join(".staging/notes.part"), root.join("nightwarden-1.part")];
    others.iter().for_each(|path| fs::write(path, "").unwrap());
    assert_eq!(files(home.path()).len(), 3);
    FrameFolder::open(&root).unwrap();
    let mut left = files(home.path());
    left.sort();
    assert_eq!(left, others);
}

#[tokio::test]
async fn a_lack_of_room_says_how_much_is_free() {
    let (_home, _, folder) = opened();
    folder.check_room(1).await.unwrap();
    let error = folder.check_room(1_000_000_000_000_000_000).await.unwrap_err();
    assert!(error.0.contains("MB are free, and 1000000000200 MB are needed"), "{error}");
}

#[test]
fn a_folder_that_cannot_be_made_is_named_in_the_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().join("frames");
    let error = FrameFolder::open(&path).err().unwrap();
    assert!(error.to_string().starts_with(path.to_str().unwrap()), "{error}");
}

#[tokio::test]
async fn frames_of_the_hour_that_the_clocks_repeat_keep_apart() {
    let (_home, root, folder) = opened();
    // Each is 02:30 in Berlin.
    for began in ["2026-10-25T00:30:00", "2026-10-25T01:30:00"] {
        let path = stage(&folder, Caption { began: format!("{began}Z").parse().unwrap(), ..caption() }).await;
        folder.publish(&path).await.unwrap();
        assert!(String::from_utf8_lossy(&fs::read(root.join(path)).unwrap()).contains(began));
    }
    assert_eq!(files(&root.join("2027-01-01")).len(), 2);
}
