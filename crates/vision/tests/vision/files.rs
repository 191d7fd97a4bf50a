//! FITS files, written without the code under test.

use vision::Frame;

use crate::drawing::Canvas;

/// Each card is `KEYWORD=value`.
pub fn header(cards: &[&str]) -> Vec<u8> {
    let card = |card: &&str| {
        let (keyword, value) = card.split_once('=').unwrap();
        format!("{keyword:8}= {value:70}")
    };
    let mut bytes = (cards.iter().map(card).collect::<String>() + "END").into_bytes();
    bytes.resize(bytes.len().next_multiple_of(2880), b' ');
    bytes
}

pub fn file(bitpix: i32, axes: &[usize], cards: &[&str], data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let mut layout = vec!["SIMPLE=T".into(), format!("BITPIX={bitpix}"), format!("NAXIS={}", axes.len())];
    layout.extend(axes.iter().zip(1..).map(|(len, axis)| format!("NAXIS{axis}={len}")));
    let mut bytes =
        header(&layout.iter().map(String::as_str).chain(cards.iter().copied()).collect::<Vec<_>>());
    bytes.extend(data);
    bytes
}

fn stored(canvas: &Canvas) -> impl Iterator<Item = u8> {
    canvas.pixels().into_iter().flat_map(|level| (level ^ 0x8000).to_be_bytes())
}

/// Unsigned 16-bit planes, as cameras write them.
pub fn camera_file(planes: &[&Canvas], cards: &[&str]) -> Vec<u8> {
    let axes = [planes[0].width, planes[0].height, planes.len()];
    let axes = if planes.len() == 1 { &axes[..2] } else { &axes };
    file(16, axes, &[&["BZERO=32768"], cards].concat(), planes.iter().flat_map(|plane| stored(plane)))
}

pub fn camera_frame(planes: &[&Canvas], cards: &[&str]) -> Frame {
    Frame::from_fits(camera_file(planes, cards)).unwrap()
}

/// One row a tile, in Rice blocks of the kind that holds its differences verbatim.
pub fn rice_file(canvas: &Canvas) -> Vec<u8> {
    let (mut table, mut heap) = (Vec::new(), Vec::new());
    for row in canvas.pixels().chunks(canvas.width) {
        let mut last = row[0];
        let mut bits = format!("{:016b}", last ^ 0x8000);
        for block in row.chunks(32) {
            bits += "1111";
            for &level in block {
                let step = level.wrapping_sub(std::mem::replace(&mut last, level)) as i16;
                bits += &format!("{:016b}", (step << 1) ^ (step >> 15));
            }
        }
        let byte =
            |bits: &[u8]| (0..8).fold(0, |byte, bit| byte << 1 | u8::from(bits.get(bit) == Some(&b'1')));
        table.extend(
            [bits.len().div_ceil(8), heap.len()].iter().flat_map(|&word| (word as u32).to_be_bytes()),
        );
        heap.extend(bits.as_bytes().chunks(8).map(byte));
    }
    let (width, height, heap_len) = (canvas.width, canvas.height, heap.len());
    let cards = format!(
        "XTENSION='BINTABLE' BITPIX=8 NAXIS=2 NAXIS1=8 NAXIS2={height} PCOUNT={heap_len} GCOUNT=1 TFIELDS=1 \
         TTYPE1='COMPRESSED_DATA' TFORM1='1PB' ZIMAGE=T ZCMPTYPE='RICE_1' ZBITPIX=16 ZNAXIS=2 ZNAXIS1={width} \
         ZNAXIS2={height} ZTILE1={width} ZTILE2=1 ZNAME1='BLOCKSIZE' ZVAL1=32 ZNAME2='BYTEPIX' ZVAL2=2 BZERO=32768"
    );
    [file(8, &[], &["FILTER='Ha'"], []), header(&cards.split(' ').collect::<Vec<_>>()), table, heap].concat()
}
