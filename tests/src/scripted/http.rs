//! As much HTTP/1.1 as model clients need.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};

use super::ModelRequest;

pub(super) struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

/// The next request of a connection, or `None` when the client has closed it.
pub(super) fn read_request(input: &mut impl BufRead) -> io::Result<Option<ModelRequest>> {
    let Some(path) = read_line(input)?.split(' ').nth(1).map(str::to_owned) else { return Ok(None) };
    let mut headers = BTreeMap::new();
    while let Some((name, value)) = read_line(input)?.split_once(':') {
        headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
    }
    let mut body = Vec::new();
    if let Some(length) = headers.get("content-length") {
        input.take(length.parse().map_err(io::Error::other)?).read_to_end(&mut body)?;
    } else if headers.contains_key("transfer-encoding") {
        loop {
            let length = u64::from_str_radix(&read_line(input)?, 16).map_err(io::Error::other)?;
            input.take(length).read_to_end(&mut body)?;
            read_line(input)?;
            if length == 0 {
                break;
            }
        }
    }
    let (bytes, body) = (body.len(), serde_json::from_slice(&body).unwrap_or_default());
    Ok(Some(ModelRequest { number: 0, connection: 0, path, headers, bytes, body }))
}

fn read_line(input: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    Ok(line.trim_end().to_owned())
}

/// Writes in one piece. A response that is not whole stops after its first event, or else in the middle.
pub(super) fn write_response(
    mut output: impl Write,
    response: &Response,
    headers: &str,
    is_whole: bool,
) -> io::Result<()> {
    let Response { status, content_type, body } = response;
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\n{headers}content-type: {content_type}\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let end = if is_whole { body.len() } else { body.find("\n\n").map_or(body.len() / 2, |at| at + 2) };
    output.write_all(&[head.as_bytes(), &body.as_bytes()[..end]].concat())
}
