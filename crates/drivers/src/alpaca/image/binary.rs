//! ImageBytes: eleven little-endian numbers, and then the values or an error's text.

use devices::Fault;
use vision::Columns;

use super::{Pixels, check_shape, extend_with_reals, too_large};
use crate::alpaca::reply::device_error;

const HEADER_BYTES: usize = 44;
const MAX_DATA_START: usize = 1 << 16;
const MAX_ERROR_BYTES: usize = 1024;

pub struct Decoder {
    most_pixels: usize,
    /// The header, an error's text, or the start of a value that a chunk ended in.
    held: Vec<u8>,
    /// Bytes still to pass before the data start.
    gap: usize,
    stage: Stage,
}

enum Stage {
    Header,
    Error(i64),
    Values { shape: [usize; 3], count: usize, element: Element, columns: Columns },
}

/// A type in which values are sent. It may be narrower than the image's own.
#[derive(Clone, Copy)]
struct Element {
    bytes: usize,
    /// Takes whole values. False if there is no room.
    extend: fn(&mut Columns, &[u8]) -> bool,
}

macro_rules! element {
    (whole $type:ty) => {
        element!($type, |columns, bytes| {
            let level = |bytes| {
                let value = <$type>::from_le_bytes(bytes);
                (value as u16, value as u16 as $type == value && i128::from(value) >= 0)
            };
            columns.extend(bytes.as_chunks().0, level, |bytes| <$type>::from_le_bytes(bytes) as f64)
        })
    };
    (real $type:ty) => {
        element!($type, |columns, bytes| {
            extend_with_reals(columns, bytes.as_chunks().0, |bytes| <$type>::from_le_bytes(bytes) as f64)
        })
    };
    ($type:ty, $extend:expr) => {
        Element { bytes: size_of::<$type>(), extend: $extend }
    };
}

impl Element {
    fn numbered(number: usize) -> Option<Self> {
        Some(match number {
            1 => element!(whole i16),
            2 => element!(whole i32),
            3 => element!(real f64),
            4 => element!(real f32),
            5 => element!(whole u64),
            6 => element!(whole u8),
            7 => element!(whole i64),
            8 => element!(whole u16),
            9 => element!(whole u32),
            _ => return None,
        })
    }
}

impl Decoder {
    pub fn new(most_pixels: usize) -> Self {
        Self { most_pixels, held: Vec::new(), gap: 0, stage: Stage::Header }
    }

    pub fn feed(&mut self, mut chunk: &[u8]) -> Result<(), Fault> {
        if matches!(self.stage, Stage::Header) {
            if !fill(&mut self.held, HEADER_BYTES, &mut chunk) {
                return Ok(());
            }
            self.stage = self.read_header()?;
            self.held.clear();
        }
        self.gap -= take(&mut chunk, self.gap).len();
        match &mut self.stage {
            Stage::Header => Ok(()),
            Stage::Error(number) => match fill(&mut self.held, MAX_ERROR_BYTES, &mut chunk) {
                true => Err(error(*number, &self.held)),
                false => Ok(()),
            },
            Stage::Values { count, element, columns, .. } => {
                let missing = (*count - columns.count()) * element.bytes - self.held.len();
                let mut data = take(&mut chunk, missing);
                let mut has_room = true;
                if !self.held.is_empty() && fill(&mut self.held, element.bytes, &mut data) {
                    has_room = (element.extend)(columns, &std::mem::take(&mut self.held));
                }
                let (whole, rest) = data.split_at(data.len() - data.len() % element.bytes);
                self.held.extend_from_slice(rest);
                match (has_room && (element.extend)(columns, whole), chunk.is_empty()) {
                    (false, _) => Err(too_large()),
                    (_, false) => Err(Fault::new("the image has more pixels than it announced")),
                    _ => Ok(()),
                }
            }
        }
    }

    fn read_header(&mut self) -> Result<Stage, Fault> {
        let mut fields = [0; HEADER_BYTES / 4];
        for (field, bytes) in fields.iter_mut().zip(self.held.as_chunks().0) {
            *field = u32::from_le_bytes(*bytes) as usize;
        }
        let [
            version,
            error,
            _client,
            _server,
            data_start,
            _image_type,
            sent_as,
            rank,
            width,
            height,
            colours,
        ] = fields;
        let wrong = |what: &str, value| Fault::new(format!("the image's header gives its {what} as {value}"));
        if version != 1 {
            return Err(wrong("version", version));
        }
        if !(HEADER_BYTES..=MAX_DATA_START).contains(&data_start) {
            return Err(wrong("start", data_start));
        }
        self.gap = data_start - HEADER_BYTES;
        if error != 0 {
            return Ok(Stage::Error(error as i64));
        }
        let shape = match rank {
            2 => [width, height, 1],
            3 => [width, height, colours],
            _ => return Err(wrong("rank", rank)),
        };
        let element = Element::numbered(sent_as).ok_or_else(|| wrong("type", sent_as))?;
        let count = check_shape(shape, self.most_pixels)?;
        Ok(Stage::Values { shape, count, element, columns: Columns::with_room(count) })
    }

    pub fn finish(self) -> Result<Pixels, Fault> {
        match self.stage {
            Stage::Error(number) => Err(error(number, &self.held)),
            Stage::Values { shape, count, columns, .. } if columns.count() == count => Ok((shape, columns)),
            _ => Err(Fault::new("the image was cut short")),
        }
    }
}

fn error(number: i64, text: &[u8]) -> Fault {
    device_error("ImageArray", number, &String::from_utf8_lossy(text)).into()
}

fn take<'a>(chunk: &mut &'a [u8], most: usize) -> &'a [u8] {
    chunk.split_off(..most.min(chunk.len())).unwrap_or_default()
}

/// True once `held` has `len` bytes.
fn fill(held: &mut Vec<u8>, len: usize, chunk: &mut &[u8]) -> bool {
    held.extend_from_slice(take(chunk, len - held.len()));
    held.len() == len
}
