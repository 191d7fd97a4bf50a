//! An image as JSON. The pixels are read here as they come, and what surrounds them is parsed at the end.

use devices::Fault;
use vision::Columns;

use super::{Pixels, check_shape, extend_with_reals, too_large};
use crate::alpaca::reply::open_envelope;

const MAX_ENVELOPE_BYTES: usize = 1 << 16;
/// For a number, with the blanks and marks since the last.
const MAX_VALUE_BYTES: usize = 256;
/// Levels are handed on in batches of this many.
const BATCH: usize = 4096;

pub struct Decoder {
    most_pixels: usize,
    envelope: Envelope,
    array: Option<Array>,
}

/// Everything but the pixels, with a zero in their place.
#[derive(Default)]
struct Envelope {
    text: Vec<u8>,
    depth: i32,
    is_in_string: bool,
    is_escaped: bool,
}

struct Array {
    columns: Columns,
    batch: Vec<u16>,
    /// The items so far of each list that is open.
    open: Vec<usize>,
    /// The length of the lists at each depth, once one has closed.
    lengths: [Option<usize>; 3],
    /// The depth at which numbers lie.
    rank: Option<usize>,
    /// An item has ended, and its comma has not come.
    is_after_item: bool,
    number: Vec<u8>,
    bytes_since_value: usize,
}

impl Decoder {
    pub fn new(most_pixels: usize) -> Self {
        Self { most_pixels, envelope: Envelope::default(), array: None }
    }

    pub fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Fault> {
        loop {
            if let Some(array) = self.array.as_mut().filter(|array| !array.open.is_empty()) {
                array.feed(&mut chunk)?;
            }
            let Some(&byte) = chunk.split_off_first() else { return Ok(()) };
            if byte == b'[' && self.array.is_none() && self.envelope.awaits_value() {
                self.array = Some(Array::new(3 * self.most_pixels));
                self.envelope.push(b'0')?;
            } else {
                self.envelope.push(byte)?;
            }
        }
    }

    pub fn finish(self) -> Result<Pixels, Fault> {
        if self.array.as_ref().is_some_and(|array| !array.open.is_empty()) {
            return Err(Fault::new("the image was cut short"));
        }
        open_envelope("ImageArray", &String::from_utf8_lossy(&self.envelope.text))
            .ok_or_else(malformed)??;
        let mut array = self.array.ok_or_else(|| Fault::new("the answer holds no image"))?;
        array.flush()?;
        let [width, height, colours] = array.lengths;
        let shape = [width.unwrap_or(0), height.unwrap_or(0), colours.unwrap_or(1)];
        check_shape(shape, self.most_pixels)?;
        Ok((shape, array.columns))
    }
}

impl Envelope {
    fn push(&mut self, byte: u8) -> Result<(), Fault> {
        if self.text.len() == MAX_ENVELOPE_BYTES {
            return Err(malformed());
        }
        self.text.push(byte);
        match byte {
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'"' => self.is_in_string ^= true,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        Ok(())
    }

    fn awaits_value(&self) -> bool {
        let key = || self.text.trim_ascii_end().strip_suffix(b":").map(<[u8]>::trim_ascii_end);
        let is_value = |key: &[u8]| key.ends_with(b"\"Value\"") || key.ends_with(b"\"value\"");
        self.depth == 1 && !self.is_in_string && key().is_some_and(is_value)
    }
}

impl Array {
    /// Just after its opening bracket.
    fn new(room: usize) -> Self {
        Self {
            columns: Columns::with_room(room),
            batch: Vec::with_capacity(BATCH),
            open: vec![0],
            lengths: [None; 3],
            rank: None,
            is_after_item: false,
            number: Vec::new(),
            bytes_since_value: 0,
        }
    }

    /// Takes bytes up to its closing bracket.
    fn feed(&mut self, chunk: &mut &[u8]) -> Result<(), Fault> {
        while !self.open.is_empty() {
            if self.bytes_since_value == 0 && self.rank == Some(self.open.len()) && !self.is_after_item {
                self.take_plain_levels(chunk)?;
            }
            let Some(&byte) = chunk.split_off_first() else { break };
            self.take_byte(byte)?;
        }
        Ok(())
    }

    /// Nearly all of an image: whole numbers of 16 bits, each with its comma.
    fn take_plain_levels(&mut self, chunk: &mut &[u8]) -> Result<(), Fault> {
        let mut taken = 0;
        while let Some((level, len)) = chunk.first_chunk().and_then(plain_level) {
            *chunk = chunk.split_at(len).1;
            taken += 1;
            self.push_level(level)?;
        }
        self.count_items(taken);
        Ok(())
    }

    fn take_byte(&mut self, byte: u8) -> Result<(), Fault> {
        self.bytes_since_value += 1;
        if self.bytes_since_value > MAX_VALUE_BYTES {
            return Err(malformed());
        }
        if matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E') {
            self.number.push(byte);
            return Ok(());
        }
        if !self.number.is_empty() {
            self.end_number()?;
        }
        match byte {
            b',' if self.is_after_item => self.is_after_item = false,
            b'[' if !self.is_after_item && self.open.len() < self.rank.unwrap_or(3) => self.open.push(0),
            b']' if self.is_after_item || self.open.last() == Some(&0) => self.close_list()?,
            _ if byte.is_ascii_whitespace() => {}
            _ => return Err(malformed()),
        }
        Ok(())
    }

    fn end_number(&mut self) -> Result<(), Fault> {
        let value = str::from_utf8(&self.number).ok().and_then(|text| text.parse::<f64>().ok());
        let is_in_place = !self.is_after_item && *self.rank.get_or_insert(self.open.len()) == self.open.len();
        let value = value.filter(|_| is_in_place).ok_or_else(malformed)?;
        self.number.clear();
        self.count_items(1);
        (self.is_after_item, self.bytes_since_value) = (true, 0);
        if f64::from(value as u16) == value {
            return self.push_level(value as u16);
        }
        self.flush()?;
        extend_with_reals(&mut self.columns, &[value], |value| value).then_some(()).ok_or_else(too_large)
    }

    fn close_list(&mut self) -> Result<(), Fault> {
        let items = self.open.pop().unwrap_or(0);
        if self.lengths.get_mut(self.open.len()).is_none_or(|length| *length.get_or_insert(items) != items) {
            return Err(Fault::new("the image's columns differ in length"));
        }
        self.count_items(1);
        self.is_after_item = true;
        Ok(())
    }

    fn count_items(&mut self, more: usize) {
        if let Some(items) = self.open.last_mut() {
            *items += more;
        }
    }

    #[inline]
    fn push_level(&mut self, level: u16) -> Result<(), Fault> {
        self.batch.push(level);
        if self.batch.len() == BATCH { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Fault> {
        let has_room = self.columns.extend(&self.batch, |level| (level, true), f64::from);
        self.batch.clear();
        has_room.then_some(()).ok_or_else(too_large)
    }
}

/// A level and its comma at the start of the bytes, after at most one blank, with the length of all that.
/// The digits are read all at once, so that numbers of mixed lengths cost no mispredicted branch.
#[inline]
fn plain_level(bytes: &[u8; 8]) -> Option<(u16, usize)> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let word = u64::from_le_bytes(*bytes);
    let blanks = u32::from(word as u8 == b' ');
    let word = word >> (8 * blanks);
    let digits = word ^ (0x30 * ONES);
    let count = ((digits.wrapping_add(0x76 * ONES) | digits) & (0x80 * ONES)).trailing_zeros() / 8;
    if !(1..=5).contains(&count) || (word >> (8 * count)) as u8 != b',' {
        return None;
    }
    let digits = digits << (64 - 8 * count);
    let pairs = (digits.wrapping_mul(10).wrapping_add(digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100).wrapping_add(pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let value = (fours & 0xffff) * 10_000 + (fours >> 32);
    Some((u16::try_from(value).ok()?, (blanks + count + 1) as usize))
}

fn malformed() -> Fault {
    Fault::new("the image is not the JSON that Alpaca describes")
}
