//! An HTTP server that gives its replies in order, and then repeats the last.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use delegate_backend_openai::OpenAi;
use serde_json::{Value, json};

#[derive(Clone)]
pub enum Reply {
    Whole { status: u16, headers: String, body: String },
    Endless,
    HangUp,
}

impl Reply {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Whole { status, headers: String::new(), body: body.to_string() }
    }

    pub fn choice(message: Value, finish_reason: &str) -> Self {
        Self::status(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
    }

    pub fn text(content: &str) -> Self {
        Self::choice(json!({"content": content}), "stop")
    }

    pub fn counted(content: &str, usage: Value) -> Self {
        Self::status(
            200,
            json!({"model": "small-0314", "choices": [{"message": {"content": content}}], "usage": usage}),
        )
    }

    pub fn header(mut self, line: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            *headers += &format!("{line}\r\n");
        }
        self
    }
}

#[derive(Clone)]
pub struct Request {
    pub connection: usize,
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(replies: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let (replies, requests) = (replies.into(), server.requests.clone());
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let (replies, requests) = (replies.clone(), requests.clone());
                thread::spawn(move || serve(&stream, connection, &replies, &requests));
            }
        });
        server
    }

    pub fn worker(&self) -> OpenAi {
        OpenAi::at(&self.url, "small")
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(mut stream: &TcpStream, connection: usize, replies: &[Reply], log: &Mutex<Vec<Request>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap_or("0");
        let mut body = vec![0; length.parse().unwrap()];
        reader.read_exact(&mut body)?;
        let mut requests = log.lock().unwrap();
        let reply = &replies[requests.len().min(replies.len() - 1)];
        requests.push(Request { connection, head, body: serde_json::from_slice(&body).unwrap_or_default() });
        drop(requests);
        match reply {
            Reply::Whole { status, headers, body } => {
                let response = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
                stream.write_all(response.as_bytes())?;
            }
            Reply::Endless => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                io::copy(&mut io::repeat(b' '), &mut stream)?;
            }
            Reply::HangUp => return Ok(()),
        }
    }
}
