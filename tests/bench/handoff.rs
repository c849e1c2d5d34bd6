use crate::table::Row;

pub fn in_small_repository() -> Vec<Row> {
    Vec::new()
}

pub fn in_large_repository() -> Vec<Row> {
    Vec::new()
}
