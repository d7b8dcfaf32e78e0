//! A loopback HTTP server with scripted replies.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use crate::harness::LONG;

pub struct Mock {
    pub url: String,
    received: Receiver<Received>,
}

#[derive(Debug)]
pub struct Received {
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Mock {
    /// Each reply is a status line, with any headers, and a body. The last is repeated.
    pub fn start(replies: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let replies: Vec<String> = replies
            .iter()
            .map(|(head, body)| {
                format!(
                    "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                )
            })
            .collect();
        let (sender, received) = channel();
        std::thread::spawn(move || {
            for (index, stream) in listener.incoming().enumerate() {
                let mut stream = BufReader::new(stream.unwrap());
                let headers: HashMap<String, String> = (&mut stream)
                    .lines()
                    .skip(1)
                    .map_while(|line| {
                        line.ok()?.split_once(": ").map(|(name, value)| (name.into(), value.into()))
                    })
                    .collect();
                let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
                let mut body = String::new();
                (&mut stream).take(length).read_to_string(&mut body).unwrap();
                let _ = sender.send(Received { headers, body });
                let _ = stream.get_mut().write_all(replies[index.min(replies.len() - 1)].as_bytes());
            }
        });
        Self { url, received }
    }

    pub fn next(&self) -> Received {
        self.received.recv_timeout(LONG).unwrap()
    }

    pub fn is_untouched(&self) -> bool {
        self.received.try_recv().is_err()
    }
}
