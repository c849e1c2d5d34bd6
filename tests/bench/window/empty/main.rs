//! The baseline for the window: a Tauri window of the same size, with one line of text.

fn main() {
    let context = tauri::generate_context!("tests/bench/window/empty/tauri.conf.json");
    tauri::Builder::default().run(context).expect("the window opens");
}
