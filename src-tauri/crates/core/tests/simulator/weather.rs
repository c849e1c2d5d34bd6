//! What goes wrong. Each history has a few faults of its own, so that each of them runs its course.

use fastrand::Rng;
use reprise_core::{Duty, FailureKind, Work};

use crate::answers::ANOMALIES;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Of(FailureKind),
    Unexplained,
    CliMissing,
    ConversationUnknown,
    AccountChanged,
    /// It began another turn after its result, and was stopped for that.
    Lingers,
    TipMoved,
    /// A pause came while it waited for its turn to start.
    HeldBack,
}

pub const KINDS: [FailureKind; 29] = {
    use FailureKind::*;
    [
        Crashed,
        NeverStarted,
        SetupFailed,
        TurnTemporary,
        TurnContentFilter,
        TurnAuth,
        TurnError,
        Billing,
        RateLimited,
        UsageLimit,
        Lost,
        Stalled,
        TimedOut,
        OutputLimit,
        OutOfResources,
        Looping,
        TurnCeiling,
        Budget,
        NoChanges,
        GateFailed,
        Conflict,
        ReviewRejected,
        InvalidProposal,
        Permission,
        HostBlock,
        Question,
        ProtectedPath,
        SuspectFiles,
        Unverifiable,
    ]
};

#[derive(Debug, Default)]
pub struct Weather {
    faults: Vec<Fault>,
    percent: u32,
    /// A provider at its limit answers nothing. Otherwise it may do some work before it refuses.
    pub is_relentless: bool,
    /// The kind of anomaly that agents keep reporting.
    pub topic: Option<usize>,
    /// Failures quote what a process printed.
    pub is_loud: bool,
}

impl Weather {
    pub fn changeable(dice: &mut Rng) -> Self {
        let count = dice.usize(1..10);
        Self {
            faults: faults(dice, count),
            percent: dice.u32(20..90),
            is_relentless: false,
            topic: (dice.u8(..4) == 0).then(|| dice.usize(..ANOMALIES.len())),
            is_loud: dice.bool(),
        }
    }

    /// Only a person moves a branch under Reprise, and in a storm there is none.
    pub fn storm(dice: &mut Rng) -> Self {
        let count = dice.usize(1..4);
        let mut faults = faults(dice, count);
        faults.retain(|fault| *fault != Fault::TipMoved);
        Self {
            faults,
            percent: if dice.u8(..4) == 0 { 70 } else { 100 },
            is_relentless: true,
            topic: None,
            is_loud: dice.u8(..4) == 0,
        }
    }

    pub fn has(&self, kind: FailureKind) -> bool {
        self.faults.contains(&Fault::Of(kind))
    }

    pub fn strike(&self, dice: &mut Rng, work: &Work, duty: Duty, is_agent: bool) -> Option<Fault> {
        let fitting =
            || self.faults.iter().copied().filter(|fault| fault.fits(work, duty, is_agent));
        let count = fitting().count();
        (count > 0 && dice.u32(..100) < self.percent).then(|| fitting().nth(dice.usize(..count)))?
    }
}

fn faults(dice: &mut Rng, count: usize) -> Vec<Fault> {
    use FailureKind::*;
    use Fault::*;
    let others = [Unexplained, CliMissing, ConversationUnknown, AccountChanged, Lingers, TipMoved];
    // These have the most rules.
    let frequent = [
        TurnTemporary,
        RateLimited,
        UsageLimit,
        Looping,
        Budget,
        NeverStarted,
        ReviewRejected,
        InvalidProposal,
    ]
    .map(Of);
    let all = [&KINDS.map(Of)[..], &others, &frequent].concat();
    (0..count).map(|_| all[dice.usize(..all.len())]).collect()
}

impl Fault {
    /// Whether it can put a provider on hold.
    pub fn holds(self) -> bool {
        use FailureKind::*;
        matches!(
            self,
            Self::CliMissing
                | Self::Of(TurnAuth | Billing | UsageLimit | RateLimited | TurnTemporary)
        )
    }

    fn fits(self, work: &Work, duty: Duty, is_agent: bool) -> bool {
        use FailureKind::*;
        let Self::Of(kind) = self else {
            return match (self, work) {
                (Self::Unexplained, _) | (Self::TipMoved, Work::Land(_)) => true,
                (Self::TipMoved, _) => false,

                (_, work) => is_agent && matches!(work, Work::Launch(_)),
            };
        };
        match work {
            Work::Prepare(_) | Work::Recover => {
                matches!(kind, SetupFailed | Unverifiable | HostBlock | Lost)
            }
            Work::Launch(_) if !is_agent => matches!(
                kind,
                Crashed | NeverStarted | Lost | TimedOut | OutputLimit | OutOfResources
            ),
            Work::Launch(_) if kind == ReviewRejected => matches!(duty, Duty::Review { .. }),
            Work::Launch(_) if kind == InvalidProposal => {
                matches!(duty, Duty::Work { proposes: Some(_), .. })
            }
            Work::Launch(order) if kind == Budget => order.allowance.is_some(),
            Work::Launch(_) => !matches!(
                kind,
                SetupFailed
                    | NoChanges
                    | GateFailed
                    | Conflict
                    | ProtectedPath
                    | SuspectFiles
                    | Unverifiable
            ),
            Work::Seal(_) => {
                matches!(
                    kind,
                    NoChanges
                        | ProtectedPath
                        | SuspectFiles
                        | Unverifiable
                        | HostBlock
                        | Permission
                )
            }
            Work::Rebase | Work::Merge(_) => matches!(kind, Conflict | HostBlock),
            Work::Gate | Work::Setup => matches!(kind, GateFailed | Lost),
            Work::CheckOut | Work::RemoveCheckout | Work::Open(_) => kind == HostBlock,
            Work::Land(_) | Work::Tidy(_) | Work::Clean | Work::Handoff(_) => kind == HostBlock,
            Work::Diagnose => matches!(kind, Crashed | TurnError | Lost),
        }
    }
}
