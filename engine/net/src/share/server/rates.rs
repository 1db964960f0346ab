//! Limiting each address's requests, by the generic cell rate algorithm (GCRA), a leaky bucket.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::share::lock;

/// An address may run this far ahead of its rate.
const BURST: Duration = Duration::from_secs(5);
/// With more than this, those that owe nothing are forgotten.
const TIDY_ADDRESSES: usize = 1024;

pub(super) struct RequestRates {
    interval: Duration,
    /// When each will have paid for its requests so far.
    paid: Mutex<HashMap<IpAddr, Instant>>,
}

impl RequestRates {
    pub fn new(requests_a_second: u32) -> Self {
        Self { interval: Duration::from_secs(1) / requests_a_second, paid: Mutex::default() }
    }

    /// Whether `address` may make a request that counts as `cost` of them.
    pub fn allow(&self, address: IpAddr, cost: u32) -> bool {
        let (now, mut all) = (Instant::now(), lock(&self.paid));
        if all.len() > TIDY_ADDRESSES {
            all.retain(|_, paid| *paid > now);
        }
        let paid = all.entry(address).or_insert(now);
        let is_allowed = *paid < now + BURST;
        if is_allowed {
            *paid = now.max(*paid) + cost * self.interval;
        }
        is_allowed
    }
}
