//! Tests with real keepers and children. This binary is the keeper too.

mod bench;
#[cfg(unix)]
mod detaching;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod stalling;
#[cfg(unix)]
mod starting;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod talking;
#[cfg(windows)]
mod windows;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

/// Defines the tests of a module, and `trials` to list them.
#[macro_export]
macro_rules! trials {
    ($(fn $name:ident() $body:block)*) => {
        $(fn $name() $body)*

        pub fn trials() -> Vec<libtest_mimic::Trial> {
            vec![$(libtest_mimic::Trial::test(stringify!($name), || {
                $name();
                Ok(())
            })),*]
        }
    };
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.as_slice() {
        [role, folder] if role == "keeper" => reprise_host::run_keeper(Path::new(folder)),
        // When this binary plays Node, it is given the path of a script by that name.
        #[cfg(windows)]
        [role, steps @ ..] if Path::new(role).ends_with("act") => windows::actor::act(steps),
        _ => libtest_mimic::run(&Arguments::from_args(), trials()).exit_code(),
    }
}

fn trials() -> Vec<Trial> {
    #[cfg(unix)]
    let modules = [
        starting::trials(),
        stopping::trials(),
        detaching::trials(),
        talking::trials(),
        stalling::trials(),
    ];
    #[cfg(windows)]
    let modules = [windows::keeping::trials(), windows::commands::trials()];
    modules.into_iter().flatten().collect()
}
