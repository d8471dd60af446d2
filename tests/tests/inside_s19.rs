//! The properties that s19 claims, on its own plugin manager, which s20 replaces.

include!(concat!(env!("OUT_DIR"), "/s19.rs"));
use chapter::*;

#[allow(dead_code, reason = "the later chapters' properties use the rest")]
#[path = "inside/churn.rs"]
mod churn;
#[path = "inside/inverses.rs"]
mod inverses;
#[path = "inside/os.rs"]
mod os;

/// s19 has no declarations. There `churn` gives no plugin a need, and a service needs no notice.
impl plugin::Plugin {
    fn needing(self, _: &str) -> Self {
        unreachable!("s19 cannot wait for a need")
    }

    fn providing(self, _: &str) -> Self {
        self
    }
}
