//! Pairs, lists and revokes the browsers of `reprise serve`.

use std::io;
use std::path::PathBuf;

use qrcode::{Color, EcLevel, QrCode};
use reprise_api::{BrowsersView, PairingLink, SessionView};
use reprise_core::{Code, Refusal};
use reprise_host::{BrowserSession, DataFolder};

pub fn list(folder: &DataFolder) -> Result<BrowsersView, Refusal> {
    let view = |BrowserSession { id, name, paired_at, connected_at, .. }| SessionView {
        id,
        name,
        paired_at,
        connected_at,
    };
    let sessions = folder.browsers().sessions().map_err(unusable)?;
    Ok(BrowsersView {
        address: folder.browsers().address(),
        sessions: sessions.into_iter().map(view).collect(),
    })
}

pub fn pairing_link(
    folder: &DataFolder,
    printed_to: Option<PathBuf>,
) -> Result<PairingLink, Refusal> {
    let address = folder.browsers().address().ok_or_else(|| {
        Refusal::new(Code::NotOffered, "No server runs, so a browser has nothing to pair with.")
            .hint("`reprise serve` starts one, and prints a link.")
    })?;
    let (code, expires_at) = folder.browsers().new_code(printed_to).map_err(unusable)?;
    // A browser never sends what follows the `#`, so no proxy logs the code.
    let link = format!("{address}/#pair={code}");
    let rows = |code: QrCode| {
        let row = |row: &[Color]| row.iter().map(|module| *module == Color::Dark).collect();
        code.to_colors().chunks(code.width()).map(row).collect()
    };
    let qr_code =
        QrCode::with_error_correction_level(&link, EcLevel::L).map(rows).unwrap_or_default();
    Ok(PairingLink { link, expires_at, qr_code })
}

pub fn revoke(folder: &DataFolder, id: Option<String>) -> Result<BrowsersView, Refusal> {
    match id {
        None => folder.browsers().revoke_all().map_err(unusable)?,
        Some(id) if folder.browsers().revoke(&id).map_err(unusable)? => {}
        Some(id) => {
            return Err(Refusal::new(
                Code::BadUsage,
                format!("No paired browser has the id `{id}`."),
            )
            .hint("`reprise serve --sessions` lists them."));
        }
    }
    list(folder)
}

/// The link at which a paired browser shows a card of Needs You.
pub fn link_to_card(server: &str, key: &str) -> String {
    let card = form_urlencoded::Serializer::new(String::new()).append_pair("card", key).finish();
    format!("{server}/#{card}")
}

fn unusable(error: io::Error) -> Refusal {
    Refusal::new(Code::Storage, format!("The list of paired browsers cannot be used: {error}."))
        .hint("Check that the disk has room. `reprise serve --revoke all` replaces a damaged list.")
}
