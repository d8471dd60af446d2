//! What the chapters do, seen from outside. One module a topic.

mod conversation;
