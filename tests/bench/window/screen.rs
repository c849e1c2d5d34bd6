//! An Xvfb display whose pixels can be read without the window's knowing.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use reprise_testkit::{Background, Sandbox, is_running, try_signal};

const WIDTH: usize = 1440;
const HEIGHT: usize = 960;
/// Enough rows to cross each line of text, and few enough to leave the processor to the window.
const ROW_STEP: usize = 8;
/// Within the sidebar, and clear of its buttons' edges.
const LEFT_COLUMN: Range<usize> = 20..190;

type Pixel = [u8; 4];

pub struct Screen<'a> {
    pub display: String,
    framebuffer: File,
    pixels_at: usize,
    server: Background,
    sandbox: &'a Sandbox,
}

impl<'a> Screen<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let mut xvfb = sandbox.command(sandbox.bin().join("Xvfb"));
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        xvfb.arg(format!("{WIDTH}x{HEIGHT}x24")).arg("-fbdir").arg(sandbox.root());
        let server = Background::of(&mut xvfb);
        let display = sandbox.wait_for("Xvfb names its display", || {
            server.stdout_so_far().strip_suffix('\n').map(|number| format!(":{number}"))
        });
        let framebuffer = File::open(sandbox.root().join("Xvfb_screen0")).unwrap();
        // The file is an X window dump, which ends with the pixels.
        let length = framebuffer.metadata().unwrap().len() as usize;
        let pixels_at = length - WIDTH * HEIGHT * size_of::<Pixel>();
        Self { display, framebuffer, pixels_at, server, sandbox }
    }

    pub fn picture(&self) -> Picture {
        let mut pixels = vec![Pixel::default(); WIDTH * HEIGHT / ROW_STEP];
        let mut file = &self.framebuffer;
        for (index, row) in pixels.chunks_mut(WIDTH).enumerate() {
            let at = self.pixels_at + index * ROW_STEP * size_of_val(row);
            file.seek(SeekFrom::Start(at as u64)).unwrap();
            file.read_exact(row.as_flattened_mut()).unwrap();
        }
        Picture(pixels)
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        // Asked politely, Xvfb removes its socket.
        try_signal(&[self.server.pid()], "TERM");
        self.sandbox.wait_until("Xvfb has ended", || !is_running(self.server.pid()));
    }
}

#[derive(PartialEq)]
pub struct Picture(Vec<Pixel>);

impl Picture {
    /// Counts the lines of text down the left side.
    pub fn lines(&self) -> usize {
        let has_ink = |row: &[Pixel]| row[LEFT_COLUMN].windows(2).any(|pair| pair[0] != pair[1]);
        let rows: Vec<_> = self.0.chunks(WIDTH).map(has_ink).collect();
        rows.windows(2).filter(|pair| pair == &[false, true]).count()
    }

    /// Whether it has 99% of the other's edges, which are mostly those of letters.
    pub fn shows(&self, other: &Self) -> bool {
        let pairs = other.0.windows(2).zip(self.0.windows(2));
        let edges = pairs.filter(|(theirs, _)| theirs[0] != theirs[1]);
        let missing = edges.clone().filter(|(theirs, ours)| theirs != ours).count();
        missing * 100 <= edges.count()
    }
}
