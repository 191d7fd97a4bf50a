//! The Rust half of `bench/indi.py`: takes images from an INDI server, and between them times a bare
//! base64 decode of the same file. Arguments: the server's address, the file, the number of rounds and
//! the length of the server's lines (0 for one line).

use std::error::Error;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::PAD;
use devices::{Clock, Exposure};
use memmap2::MmapMut;
use serde_json::json;

/// It knows where the line breaks are, and drops them a cacheful at a time.
fn bare_decode(
    engine: &Simd,
    text: &[u8],
    line_length: usize,
    into: &mut [u8],
) -> Result<(), Box<dyn Error>> {
    const LINES_AT_A_TIME: usize = 1024;
    if line_length == 0 {
        return Ok(engine.decode_slice(text, into).map(drop)?);
    }
    let mut joined = Vec::new();
    let blocks = text.chunks((line_length + 1) * LINES_AT_A_TIME);
    for (block, into) in blocks.zip(into.chunks_mut(line_length / 4 * 3 * LINES_AT_A_TIME)) {
        joined.clear();
        block.chunks(line_length + 1).for_each(|line| joined.extend_from_slice(line.trim_ascii_end()));
        engine.decode_slice(&joined, into)?;
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, address, path, rounds, line_length] = arguments.as_slice() else {
        return Err("expected 4 arguments".into());
    };
    let (clock, engine, file) = (Clock::system(), Simd::standard(PAD), std::fs::read(path)?);
    let (mut text, line_length) = (engine.encode(&file).into_bytes(), line_length.parse()?);
    if line_length > 0 {
        text = text.chunks(line_length).collect::<Vec<_>>().join(&b'\n');
    }
    let decode = |into: &mut [u8]| bare_decode(&engine, &text, line_length, into);
    let level = vision::Frame::from_fits(file.clone())?.exposure_level();
    let milliseconds = |work: &mut dyn FnMut() -> Result<(), Box<dyn Error>>| {
        let began = clock.now().elapsed;
        work().map(|()| (clock.now().elapsed - began).as_secs_f64() * 1e3)
    };

    let camera = drivers::indi::Client::connect(address.clone(), clock.clone()).camera("Camera", None);
    while camera.read().is_err() {
        clock.sleep(std::time::Duration::from_millis(10)).await;
    }
    let mut used_memory = file.clone();
    for _ in 0..rounds.parse()? {
        let frame = camera.expose(Exposure::light(0.5)).await?.decode()?;
        let pixels_at = clock.now().utc.as_duration().as_secs_f64();
        if frame.exposure_level() != level {
            return Err("the image is not the file".into());
        }
        drop(frame);

        // Each result outlives its timing, since freeing it takes time too.
        let (mut plain, mut huge) = (vec![0; file.len()], MmapMut::map_anon(file.len())?);
        #[cfg(target_os = "linux")]
        huge.advise(memmap2::Advice::HugePage)?;
        let times = json!({
            "pixels_at": pixels_at,
            "plain": milliseconds(&mut || decode(&mut plain))?,
            "huge": milliseconds(&mut || decode(&mut huge))?,
            "used": milliseconds(&mut || decode(&mut used_memory))?,
        });
        if [&plain, &*huge, &used_memory] != [&*file; 3] {
            return Err("a bare decode is not the file".into());
        }
        println!("{times}");
    }
    Ok(())
}
