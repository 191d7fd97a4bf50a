use devices::Fault;
use drivers::alpaca::{ImageDecoder, ImageFormat};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vision::{Caption, Frame, FrameKind, Readout};

use crate::assert_fault;

const U16: u32 = 8;

/// Three wide and two high, as the wire has it.
pub const COLUMNS: [u8; 6] = [1, 4, 2, 5, 3, 6];

/// `shape` has two or three lengths.
pub fn image_bytes(sent_as: u32, shape: &[u32], data: &[u8]) -> Vec<u8> {
    let length = |axis: usize| shape.get(axis).copied().unwrap_or(0);
    let header = [1, 0, 7, 9, 52, 2, sent_as, shape.len() as u32, length(0), length(1), length(2), !0, !0];
    [header.map(u32::to_le_bytes).as_flattened(), data].concat()
}

/// The header of the file that the rig would save, and its values in file order.
pub fn saved(frame: &Frame) -> (String, Vec<f64>) {
    let caption = Caption {
        kind: FrameKind::Light,
        object: String::new(),
        sequence: String::new(),
        began: jiff::Timestamp::UNIX_EPOCH,
        exposure_seconds: 1.0,
        filter: None,
        binning: 1,
        gain: None,
        offset: None,
        camera: String::new(),
        telescope: None,
        pixel_size_um: None,
        focal_length_mm: None,
        sensor_celsius: None,
        set_point_celsius: None,
        focus_position: None,
        focuser_celsius: None,
        pointing: None,
        latitude_degrees: 0.0,
        longitude_degrees: 0.0,
        elevation_m: 0.0,
        star_count: None,
        hfr: None,
        guiding_rms_arcseconds: None,
        flaw: None,
        wcs: None,
    };
    let mut file = Vec::new();
    frame.write_captioned(&caption, &mut file).unwrap();
    let end = file.chunks(80).position(|card| card.starts_with(b"END ")).unwrap();
    let (header, data) = file.split_at((80 * end + 80).next_multiple_of(2880));
    let header = String::from_utf8_lossy(header).replace(' ', "");
    let count = frame.width() * frame.height() * if header.contains("NAXIS3=3") { 3 } else { 1 };
    let values: Vec<f64> = match () {
        () if header.contains("BITPIX=16") => {
            data.as_chunks().0.iter().map(|it| f64::from(i16::from_be_bytes(*it)) + 32768.0).collect()
        }
        () if header.contains("BITPIX=-32") => {
            data.as_chunks().0.iter().map(|it| f32::from_be_bytes(*it).into()).collect()
        }
        () => data.as_chunks().0.iter().map(|it| f64::from_be_bytes(*it)).collect(),
    };
    (header, values[..count].to_vec())
}

fn decode_cut(format: ImageFormat, body: &[u8], cuts: &[usize]) -> Result<Vec<f64>, Fault> {
    let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut % (body.len() + 1)).chain([0, body.len()]).collect();
    cuts.sort_unstable();
    let mut decoder = ImageDecoder::new(format, 100_000);
    cuts.windows(2).try_for_each(|ends| decoder.feed(&body[ends[0]..ends[1]]))?;
    Ok(saved(&decoder.finish(Readout::default())?.decode().unwrap()).1)
}

fn binary(body: &[u8]) -> Result<Vec<f64>, Fault> {
    decode_cut(ImageFormat::ImageBytes, body, &[])
}

fn json(body: &str) -> Result<Vec<f64>, Fault> {
    decode_cut(ImageFormat::Json, body.as_bytes(), &[])
}

#[test]
fn every_transmission_type_is_turned_into_rows_from_its_data_start() {
    macro_rules! sent_as {
        ($($number:literal $type:ty),*) => { [$(($number, COLUMNS.map(|it| (it as $type).to_le_bytes()).concat())),*] };
    }
    for (number, data) in sent_as!(1 i16, 2 i32, 3 f64, 4 f32, 5 u64, 6 u8, 7 i64, 8 u16, 9 u32) {
        assert_eq!(
            binary(&image_bytes(number, &[3, 2], &data)).unwrap(),
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0],
            "{number}"
        );
    }
}

#[test]
fn colour_varies_fastest_on_the_wire_and_slowest_in_the_file() {
    let planes = [1.0, 5.0, 4.0, 3.0, 2.0, 6.0];
    assert_eq!(binary(&image_bytes(6, &[2, 1, 3], &COLUMNS)).unwrap(), planes);
    assert_eq!(json(r#"{"Value": [[[1,4,2]], [[5,3,6]]], "Rank": 3}"#).unwrap(), planes);
}

#[test]
fn values_that_sixteen_bits_cannot_hold_are_saved_exactly() {
    assert_eq!(binary(&image_bytes(1, &[2, 1], &[7, 0, 0xff, 0xff])).unwrap(), [7.0, -1.0]);
    assert_eq!(
        json(r#"{"Value":[[65535,65536,16777217,0.1,-2e3]]}"#).unwrap(),
        [65535.0, 65536.0, 16777217.0, 0.1, -2e3]
    );
}

#[test]
fn an_error_in_place_of_an_image_gives_its_text() {
    let mut body = image_bytes(0, &[], "No image – yet".as_bytes());
    body[4..8].copy_from_slice(&1035_u32.to_le_bytes());
    assert_fault(binary(&body), "error 1035, invalid operation: No image – yet");
    assert_fault(
        json(r#"{"Value": [], "ErrorNumber": 1035, "ErrorMessage": "\"Value\": [no"}"#),
        "\"Value\": [no",
    );
}

#[test]
fn a_malformed_image_is_refused_by_name() {
    assert_fault(binary(&image_bytes(U16, &[100_000, 50_000], &[])), "100000 by 50000 pixels is too large");
    assert_fault(binary(&image_bytes(U16, &[!0, !0, 3], &[])), "too large");
    assert_fault(binary(&image_bytes(U16, &[0, 5], &[])), "empty");
    assert_fault(binary(&image_bytes(U16, &[3, 2], &COLUMNS)), "cut short");
    assert_fault(binary(&image_bytes(U16, &[2, 1], &COLUMNS)), "more pixels than it announced");
    assert_fault(binary(&image_bytes(10, &[3, 2], &COLUMNS)), "type as 10");
    assert_fault(binary(&image_bytes(6, &[6], &COLUMNS)), "rank as 1");
    assert_fault(binary(&[b'x'; 44]), "version");
    assert_fault(json(r#"{"Value": [[1,2],[3]]}"#), "differ in length");
    assert_fault(json(r#"{"Value": [[1,2],[3,"#), "cut short");
    assert_fault(json(r#"{"Value": null}"#), "no image");
    assert_fault(json(&format!(r#"{{"Value": [[{}"#, "1,".repeat(400_000))), "too large");
    let endless = [
        "[".repeat(9),
        format!("[{}", "[],".repeat(999)),
        format!("[[{}", "1".repeat(999)),
        " ".repeat(99_999),
    ];
    for value in ["[[1 2]]", "[[1,,2]]", "[[1,2,]]", "[[1],2]", "[1,[2]]", "[[[]],[1]]", "[[true]]"]
        .map(String::from)
        .iter()
        .chain(&endless)
    {
        assert!(json(&format!(r#"{{"Value": {value}}}"#)).is_err(), "{value}");
    }
}

/// Columns of one height. Tall ones span more than one band of the transposition.
fn columns() -> impl Strategy<Value = Vec<Vec<i32>>> {
    let level = || prop_oneof![0..10, 900..1100, 0..65_536];
    (1..45_usize, prop_oneof![1..20_usize, 120..140_usize], prop::option::weighted(0.2, any::<i32>()))
        .prop_flat_map(move |(width, height, deep)| {
            vec(vec(level(), height), width).prop_map(move |mut columns| {
                columns[width / 2][height / 2] = deep.unwrap_or(65_535);
                columns
            })
        })
}

fn as_json(columns: &[Vec<i32>], comma: &str) -> Vec<u8> {
    let value = serde_json::to_string(columns).unwrap().replace(',', comma);
    format!(r#"{{"Type":2,"Note":["]\""],"Value" : {value},"ErrorNumber":0}}"#).into()
}

fn as_image_bytes(columns: &[Vec<i32>]) -> Vec<u8> {
    let data: Vec<u8> = columns.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
    image_bytes(2, &[columns.len() as u32, columns[0].len() as u32], &data)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(11111),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_split_of_an_image_gives_its_rows(
        columns in columns(),
        comma in prop::sample::select(vec![",", ", ", " ,\r\n  "]),
        cuts in vec(prop_oneof![0..80_usize, any::<usize>()], 0..60),
    ) {
        let rows = (0..columns[0].len()).flat_map(|y| columns.iter().map(move |column| f64::from(column[y])));
        let rows = Ok(Vec::from_iter(rows));
        prop_assert_eq!(&decode_cut(ImageFormat::ImageBytes, &as_image_bytes(&columns), &cuts), &rows);
        prop_assert_eq!(&decode_cut(ImageFormat::Json, &as_json(&columns, comma), &cuts), &rows);
    }

    #[test]
    fn any_split_of_a_damaged_image_gives_the_same_result(
        columns in vec(vec(0..70_000, 5), 1..6),
        damage in vec((any::<usize>(), prop::sample::select(b"\0\x01\x03\xff[],.- 9\"".to_vec())), 1..3),
        cuts in vec(any::<usize>(), 1..60),
    ) {
        for (format, mut body) in
            [(ImageFormat::ImageBytes, as_image_bytes(&columns)), (ImageFormat::Json, as_json(&columns, ","))]
        {
            for &(place, byte) in &damage {
                let place = place % body.len();
                body[place] = byte;
            }
            prop_assert_eq!(decode_cut(format, &body, &cuts), decode_cut(format, &body, &[]));
        }
    }
}
