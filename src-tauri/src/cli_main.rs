//! The `reprise` command. It links no GUI library, so it starts at once.

fn main() -> std::process::ExitCode {
    reprise_cli::main()
}
