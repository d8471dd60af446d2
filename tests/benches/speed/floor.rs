//! The floors. Each runs in a process of its own, as a chapter does.

use std::fs;
use std::hint::black_box;
use std::io::{BufReader, Write};
use std::net::TcpStream;
use std::process::Command;

use crate::run::{command, read_http};

/// Sends as many bytes as a chapter did, and runs the same command after each reply.
pub fn steps(address: &str, sizes: &str) {
    let sizes = fs::read_to_string(sizes).unwrap();
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_nodelay(true).unwrap();
    let mut replies = BufReader::new(socket.try_clone().unwrap());
    let (mut body, mut reply) = (Vec::new(), Vec::new());
    for (step, size) in sizes.lines().enumerate() {
        if step > 0 {
            black_box(Command::new("bash").args(["-c", &command(step)]).output().unwrap());
        }
        body.resize(size.parse().unwrap(), b' ');
        let head = format!("POST / HTTP/1.1\r\ncontent-length: {size}\r\n\r\n");
        socket.write_all(head.as_bytes()).and_then(|()| socket.write_all(&body)).unwrap();
        read_http(&mut replies, &mut reply).unwrap();
    }
}

pub fn parse(log: &str) {
    for line in fs::read_to_string(log).unwrap().lines() {
        black_box(serde_json::from_str::<serde_json::Value>(line).unwrap());
    }
}
