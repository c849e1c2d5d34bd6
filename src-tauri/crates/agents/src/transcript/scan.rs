//! Finds lines by their bytes, in either direction, without parsing them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use memchr::{memchr, memmem, memrchr};
use regex::bytes::Regex;

/// A match is usually near, so blocks start small and grow.
const FIRST_BLOCK: u64 = 4 << 10;
const LARGEST_BLOCK: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// What a scan looks for. It never matches a newline.
pub(super) enum Needle<'a> {
    Bytes(&'a [u8]),
    Pattern { regex: Regex, longest: usize },
}

impl Needle<'_> {
    fn longest(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Pattern { longest, .. } => *longest as u64,
        }
    }

    fn find(&self, block: &[u8], direction: Direction) -> Option<usize> {
        match (self, direction) {
            (Self::Bytes(bytes), Direction::Forward) => memmem::find(block, bytes),
            (Self::Bytes(bytes), Direction::Backward) => memmem::find_iter(block, bytes).last(),
            (Self::Pattern { regex, .. }, Direction::Forward) => {
                regex.find(block).map(|at| at.start())
            }
            (Self::Pattern { regex, .. }, Direction::Backward) => {
                regex.find_iter(block).last().map(|at| at.start())
            }
        }
    }
}

pub(super) enum ScanResult {
    /// The start of the nearest line that matches.
    Line(u64),
    /// No line matches up to this line boundary.
    NoneUntil(u64),
}

pub(super) struct Scanner {
    file: File,
    /// The offset at which reading stops.
    pub end: u64,
    block: Vec<u8>,
}

impl Scanner {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { end: file.metadata()?.len(), file, block: Vec::new() })
    }

    pub fn read(&mut self, start: u64, end: u64) -> io::Result<&[u8]> {
        let length = end.saturating_sub(start) as usize;
        if self.block.len() < length {
            self.block = vec![0; length];
        }
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut self.block[..length])?;
        Ok(&self.block[..length])
    }

    /// The start of the line that holds the byte at `offset`.
    pub fn line_start(&mut self, offset: u64) -> io::Result<u64> {
        let (mut high, mut size) = (offset, FIRST_BLOCK);
        while high > 0 {
            let low = high.saturating_sub(size);
            if let Some(newline) = memrchr(b'\n', self.read(low, high)?) {
                return Ok(low + newline as u64 + 1);
            }
            (high, size) = (low, grown(size));
        }
        Ok(0)
    }

    /// The first line boundary at or after `offset`.
    pub fn boundary_from(&mut self, offset: u64) -> io::Result<u64> {
        let Some(mut low) = offset.checked_sub(1) else { return Ok(0) };
        let mut size = FIRST_BLOCK;
        while low < self.end {
            let high = self.end.min(low + size);
            if let Some(newline) = memchr(b'\n', self.read(low, high)?) {
                return Ok(low + newline as u64 + 1);
            }
            (low, size) = (high, grown(size));
        }
        Ok(self.end)
    }

    /// Finds the nearest matching line from the line boundary `from`. It searches at least every
    /// line that comes within `reach` bytes, and each of them in full.
    pub fn find(
        &mut self,
        needle: &Needle,
        from: u64,
        direction: Direction,
        reach: u64,
    ) -> io::Result<ScanResult> {
        let (mut passed, mut size) = (0, FIRST_BLOCK);
        let (remaining, overlap) = (self.remaining(from, direction), needle.longest());
        while passed < remaining {
            let (near, far) = (passed.saturating_sub(overlap), remaining.min(passed + size));
            let (low, high) = match direction {
                Direction::Forward => (from + near, from + far),
                Direction::Backward => (from - far, from - near),
            };
            let block = self.read(low, high)?;
            if let Some(at) = needle.find(block, direction) {
                return Ok(ScanResult::Line(match memrchr(b'\n', &block[..at]) {
                    Some(newline) => low + newline as u64 + 1,
                    None if low == from => from,
                    None => self.line_start(low)?,
                }));
            }
            let newline = (far > reach).then(|| match direction {
                Direction::Forward => memrchr(b'\n', block),
                Direction::Backward => memchr(b'\n', block),
            });
            let boundary = newline.flatten().map(|at| low + at as u64 + 1);
            if let Some(boundary) = boundary.filter(|boundary| boundary.abs_diff(from) > reach) {
                return Ok(ScanResult::NoneUntil(boundary));
            }
            (passed, size) = (far, grown(size));
        }
        Ok(ScanResult::NoneUntil(if direction == Direction::Forward { self.end } else { 0 }))
    }

    /// How many bytes lie in that direction.
    pub fn remaining(&self, from: u64, direction: Direction) -> u64 {
        if direction == Direction::Forward { self.end.saturating_sub(from) } else { from }
    }
}

fn grown(size: u64) -> u64 {
    LARGEST_BLOCK.min(size * 4)
}
