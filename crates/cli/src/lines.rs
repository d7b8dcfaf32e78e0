//! Reads JSON lines in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result};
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
    /// How much of the source has been read.
    pub end: u64,
}

impl<'a> Line<'a> {
    pub fn text(&self) -> Result<&'a str> {
        // UTF-16 without a byte order mark can pass for UTF-8, but for its zeros.
        let text = str::from_utf8(self.bytes).ok().filter(|text| !text.contains('\0'));
        text.context("the line is torn or is not UTF-8 text")
    }
}

pub struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: u64,
    bytes_read: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 16, source),
            buffer: Vec::new(),
            number: 0,
            bytes_read: 0,
        }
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
            self.bytes_read += self.buffer.len() as u64;
            let has_newline = self.buffer.ends_with(b"\n");
            let is_too_long = !has_newline && self.buffer.len() > MAX_LINE_BYTES;
            if is_too_long {
                self.bytes_read += self.reader.skip_until(b'\n')? as u64;
            }
            if is_too_long || !content(&self.buffer).is_empty() {
                let bytes = content(&self.buffer);
                return Ok(Some(Line {
                    number: self.number,
                    bytes,
                    is_too_long,
                    has_newline,
                    end: self.bytes_read,
                }));
            }
        }
    }
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}
