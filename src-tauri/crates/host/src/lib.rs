//! The keeper, process identity and the environment.

mod data_folder;

pub use data_folder::DataFolder;
