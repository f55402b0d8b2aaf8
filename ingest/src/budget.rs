//! Bounds the memory that waiting requests hold, and shares it out.
//!
//! A holder may have no more than is still free. One busy site thus gets half of the budget, two get a third each,
//! and there is always room for a quiet one. Nobody is refused while the journal keeps up.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use heatlog_model::Network;

pub(crate) struct Budget {
    bytes: usize,
    taken: AtomicUsize,
}

/// What one holder has of a budget.
#[derive(Default)]
pub(crate) struct Share(AtomicUsize);

/// The shares of any number of senders. Two may have the same one by chance.
pub(crate) struct Shares {
    shares: [Share; 256],
    salt: RandomState,
}

impl Shares {
    pub(crate) fn new() -> Shares {
        Shares { shares: std::array::from_fn(|_| Share::default()), salt: RandomState::default() }
    }

    pub(crate) fn of(&self, sender: Network) -> &Share {
        &self.shares[self.salt.hash_one(sender) as usize % self.shares.len()]
    }
}

/// Gives its bytes back when it is dropped.
pub(crate) struct Claim<'a> {
    budget: &'a Budget,
    share: &'a Share,
    bytes: usize,
}

impl Budget {
    pub(crate) fn new(bytes: usize) -> Budget {
        Budget { bytes, taken: AtomicUsize::new(0) }
    }

    pub(crate) fn taken(&self) -> usize {
        self.taken.load(Relaxed)
    }

    pub(crate) fn claim<'a>(&'a self, share: &'a Share, bytes: usize) -> Option<Claim<'a>> {
        let taken = self.taken.fetch_add(bytes, Relaxed) + bytes;
        let held = share.0.fetch_add(bytes, Relaxed) + bytes;
        let claim = Claim { budget: self, share, bytes };
        (taken + held <= self.bytes).then_some(claim)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.budget.taken.fetch_sub(self.bytes, Relaxed);
        self.share.0.fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_greedy_holder_leaves_room_for_the_next() {
        let (budget, shares) = (Budget::new(64), <[Share; 3]>::default());
        let claims = shares.each_ref().map(|share| std::iter::from_fn(|| budget.claim(share, 1)).collect::<Vec<_>>());
        assert_eq!(claims.each_ref().map(Vec::len), [32, 16, 8]);
        drop(claims);
        assert_eq!(budget.taken(), 0);
    }
}
