//! The properties that s20 claims, on its own plugin manager, which s21 replaces.

include!(concat!(env!("OUT_DIR"), "/s20.rs"));
use chapter::*;

#[allow(dead_code, reason = "the later chapters' properties use the rest")]
#[path = "inside/churn.rs"]
mod churn;
#[path = "inside/inverses.rs"]
mod inverses;
#[path = "inside/needs.rs"]
mod needs;
#[path = "inside/os.rs"]
mod os;
