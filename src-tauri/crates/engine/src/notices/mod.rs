//! Notices: tells a person who is away what needs them. Each channel has a thread of its own, so one
//! that hangs holds up neither the loop nor the other.

mod delivery;
mod ledger;
mod sender;

use std::collections::BTreeMap;

use reprise_api::Delivery;
use reprise_core::attention::{NoticeChannel, NoticeItem, NoticeKind};
use reprise_core::{Code, Environment, Refusal, World};
use reprise_host::DataFolder;

pub use self::delivery::deliver;
pub use self::ledger::Ledger;
use self::sender::{Sender, Wake};
use crate::clock::wall_clock;
use crate::concealing;
use crate::handle::Handle;

/// The loop's side of the channels.
pub struct Notices {
    handle: Handle,
    targets: BTreeMap<NoticeChannel, String>,
    senders: BTreeMap<NoticeChannel, Sender>,
}

impl Notices {
    pub fn new(handle: Handle, world: &World) -> Self {
        Self { handle, targets: targets_of(world), senders: BTreeMap::new() }
    }

    /// A channel that has just been set tells only what happens from now on.
    pub fn reconfigure(&mut self, world: &World) {
        let earlier = std::mem::replace(&mut self.targets, targets_of(world));
        for channel in NoticeChannel::ALL {
            let (was, is) = (earlier.get(&channel), self.targets.get(&channel));
            if was != is {
                Ledger::of(&self.handle.folder, channel).set_error(None);
            }
            if was.is_none() && is.is_some() {
                let keys = world.notice_items(wall_clock()).into_iter().map(|item| item.key);
                self.wake(channel, Wake::Begin(keys.collect()));
            }
        }
    }

    pub fn look_for_news(&mut self) {
        for channel in Vec::from_iter(self.targets.keys().copied()) {
            self.wake(channel, Wake::Look);
        }
    }

    /// Whether nothing is being sent, or waits to be.
    pub fn is_idle(&self) -> bool {
        self.senders.values().all(Sender::is_idle)
    }

    /// If the host has no thread to spare, the next change tries again.
    fn wake(&mut self, channel: NoticeChannel, wake: Wake) {
        if !self.senders.contains_key(&channel) {
            self.senders
                .extend(Sender::start(self.handle.clone(), channel).map(|it| (channel, it)));
        }
        if let Some(sender) = self.senders.get(&channel) {
            sender.wake(wake);
        }
    }
}

fn targets_of(world: &World) -> BTreeMap<NoticeChannel, String> {
    let targets: BTreeMap<_, _> = NoticeChannel::ALL
        .into_iter()
        .filter_map(|it| Some((it, world.notice_target(it)?)))
        .collect();
    if let Some(url) = targets.get(&NoticeChannel::Url) {
        concealing::learn_from(&Environment([("NOTIFY_WEBHOOK".to_owned(), url.clone())].into()));
    }
    targets
}

pub fn has_untold(folder: &DataFolder, world: &World) -> bool {
    targets_of(world).into_keys().any(|channel| {
        let told = Ledger::of(folder, channel).told();
        world.notice_items(wall_clock()).iter().any(|item| !told.contains(&item.key))
    })
}

pub fn send_test(handle: &Handle) -> Result<Vec<Delivery>, Refusal> {
    let (targets, environment) =
        handle.read(|state| Ok((targets_of(&state.world), state.own_environment.clone())))?;
    if targets.is_empty() {
        return Err(Refusal::new(
            Code::BadSetting,
            "Neither `notify_url` nor `notify_command` is set, so a notice has nowhere to go.",
        )
        .hint(
            "Set one under Notices in Settings, or with `reprise config --app notify_url=ADDRESS`.",
        ));
    }
    let item = [NoticeItem::new(
        NoticeKind::Test,
        "A test from Reprise",
        "You will be told here when something needs you.",
    )];
    let send = |(channel, target): (NoticeChannel, String)| {
        let error = deliver(channel, &target, &item, &environment, &handle.folder).err();
        Ledger::of(&handle.folder, channel).set_error(error.as_deref());
        Delivery { channel, error }
    };
    Ok(targets.into_iter().map(send).collect())
}
