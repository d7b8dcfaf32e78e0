//! Reads JSON lines in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use gatepost_core::MAX_INPUT_BYTES;

/// The largest input, and room for the other members of its line.
pub const MAX_LINE_BYTES: usize = MAX_INPUT_BYTES + (1 << 20);

pub struct Line<'a> {
    /// Counted from 1, blank lines included.
    pub number: u64,
    /// Only the start, if the line is too long.
    pub bytes: &'a [u8],
    pub is_too_long: bool,
    pub has_newline: bool,
}

pub struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, source), buffer: Vec::new(), number: 0 }
    }

    /// Whether the next read may have to wait for the source.
    pub fn may_wait(&self) -> bool {
        !self.reader.buffer().trim_ascii_start().contains(&b'\n')
    }

    /// The next line that is not blank, without a byte order mark.
    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.buffer.clear();
            if (&mut self.reader).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.buffer)? == 0 {
                return Ok(None);
            }
            self.number += 1;
            let has_newline = self.buffer.ends_with(b"\n");
            let is_too_long = !has_newline && self.buffer.len() > MAX_LINE_BYTES;
            if is_too_long {
                self.reader.skip_until(b'\n')?;
            }
            if is_too_long || !content(&self.buffer).is_empty() {
                let bytes = content(&self.buffer);
                return Ok(Some(Line { number: self.number, bytes, is_too_long, has_newline }));
            }
        }
    }
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}
