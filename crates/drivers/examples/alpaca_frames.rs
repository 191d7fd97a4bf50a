//! For `bench/alpaca.py`: takes a frame from the Alpaca camera at `host:port` for each line of input, and prints
//! when its pixels were ready, in nanoseconds since 1970, and the sum of their values.

use std::error::Error;
use std::time::Duration;

use devices::{Clock, Exposure};
use drivers::alpaca::{Client, Which};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let clock = Clock::system();
    let address = std::env::args().nth(1).ok_or("give the server's host:port")?;
    let camera = Client::connect(address, clock.clone()).camera(Which::default(), None);
    while camera.read().is_err() && clock.now().elapsed < Duration::from_secs(10) {
        clock.sleep(Duration::from_millis(10)).await;
    }
    for _ in std::io::stdin().lines() {
        let frame = camera.expose(Exposure::light(0.0)).await?.decode()?;
        let ready = clock.now().utc.as_nanosecond();
        let mut file = Vec::new();
        frame.write_fits(&mut file)?;
        let words =
            file.get(2880..).unwrap_or_default().as_chunks().0.iter().take(frame.width() * frame.height());
        println!("{ready} {}", words.map(|word| u64::from(u16::from_be_bytes(*word) ^ 0x8000)).sum::<u64>());
    }
    Ok(())
}
