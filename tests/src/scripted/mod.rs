//! A model on loopback whose every reply comes from a closure.
//!
//! It speaks chat completions, streamed or not, the Responses API of Codex and the Messages API of Claude Code.

mod http;
mod messages;
mod reply;
mod request;
mod wire;

use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use reply::Content;
pub use reply::ModelReply;
pub use request::ModelRequest;

/// A running server. It stops listening when dropped.
pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&ModelRequest) -> ModelReply + Send + Sync>,
    requests: Mutex<Vec<Arc<ModelRequest>>>,
    hanging: AtomicUsize,
    is_stopped: AtomicBool,
}

impl ScriptedModel {
    /// Serves on a free port, with a thread for each connection.
    pub fn start(script: impl Fn(&ModelRequest) -> ModelReply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared {
            script: Box::new(script),
            requests: Mutex::default(),
            hanging: AtomicUsize::new(0),
            is_stopped: AtomicBool::new(false),
        });
        let model = Self { address: listener.local_addr().unwrap(), shared: Arc::clone(&shared) };
        thread::spawn(move || {
            let connections = listener.incoming().flatten().take_while(|_| !shared.is_stopped.load(Ordering::SeqCst));
            for (number, connection) in connections.enumerate() {
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.serve(&connection, number));
            }
        });
        model
    }

    /// The address, ending in `/v1`.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Every model request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Arc<ModelRequest>> {
        self.shared.requests.lock().unwrap().clone()
    }

    /// Returns the requests and forgets them, which keeps a long benchmark small. Numbering starts again.
    pub fn take_requests(&self) -> Vec<Arc<ModelRequest>> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    /// How many clients are still waiting on a [`ModelReply::hang`].
    pub fn hanging(&self) -> usize {
        self.shared.hanging.load(Ordering::SeqCst)
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut connection: &TcpStream, number: usize) -> io::Result<()> {
        connection.set_nodelay(true)?;
        let mut input = BufReader::new(connection);
        while let Some(mut request) = http::read_request(&mut input)? {
            if !request.is_for_a_model() {
                http::write_response(connection, &wire::other(&request.path), "", true)?;
                continue;
            }
            let request = {
                let mut requests = self.requests.lock().unwrap();
                (request.number, request.connection) = (requests.len(), number);
                requests.push(Arc::new(request));
                Arc::clone(&requests[requests.len() - 1])
            };
            let reply = (self.script)(&request);
            thread::sleep(reply.delay);
            if let Content::Hang = reply.content {
                self.hanging.fetch_add(1, Ordering::SeqCst);
                let closed = input.read_to_end(&mut Vec::new());
                self.hanging.fetch_sub(1, Ordering::SeqCst);
                return closed.map(drop);
            }
            match reply.content {
                Content::HangUp => break,
                Content::Endless => {
                    connection.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                    io::copy(&mut io::repeat(b' '), &mut connection)?;
                }
                _ => {
                    http::write_response(connection, &wire::response(&request, &reply), &reply.headers, reply.is_whole)?
                }
            }
            if !reply.is_whole {
                break;
            }
        }
        Ok(())
    }
}
