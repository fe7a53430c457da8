//! Where requests go.

use std::fmt;
use std::net::IpAddr;

use reqwest::Url;

const ROUTE: &str = "/chat/completions";

/// The address of a chat-completions route. It is shown without its query, which may hold a secret.
pub(crate) struct Endpoint(Url);

impl Endpoint {
    /// The error says what is wrong with `base_url`, and does not repeat it.
    pub fn parse(base_url: &str) -> Result<Self, &'static str> {
        let url = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("is not an http:// or https:// address")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("holds a user name or password, but a key belongs in the variable that api_key_env names");
        }
        // People also paste the bare host, or the whole route.
        let path = url.path().trim_end_matches('/');
        let base = if path.is_empty() { "/v1" } else { path.trim_end_matches(ROUTE) };
        url.set_path(&format!("{base}{ROUTE}"));
        Ok(Self(url))
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Whether its host is this domain, or one under it.
    pub fn is_at(&self, domain: &str) -> bool {
        let above = self.0.domain().and_then(|host| host.strip_suffix(domain));
        above.is_some_and(|above| above.is_empty() || above.ends_with('.'))
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.0.host_str().unwrap_or_default();
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>().map(|address| address.to_canonical());
        // Servers print 0.0.0.0 as their address, and a connection to it stays on this machine.
        host == "localhost" || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
    }

    /// Whether a request is hidden from the network.
    pub fn keeps_secrets(&self) -> bool {
        self.is_encrypted() || self.is_loopback()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0.origin().ascii_serialization(), self.0.path().trim_end_matches(ROUTE))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_way_to_write_an_address_leads_to_the_route() {
        for base_url in ["http://h:1", "http://h:1/v1", "HTTP://H:1/v1/", "http://h:1/v1/chat/completions"] {
            assert_eq!(Endpoint::parse(base_url).unwrap().url().as_str(), "http://h:1/v1/chat/completions");
        }
        let with_query = Endpoint::parse("https://h/api/v4?token=x").unwrap();
        assert_eq!(with_query.url().as_str(), "https://h/api/v4/chat/completions?token=x");
        assert_eq!(format!("{with_query:?}"), "https://h/api/v4");
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |host| Endpoint::parse(&format!("http://{host}/v1")).unwrap().is_loopback();
        assert!(["localhost:1", "LOCALHOST", "127.0.0.2", "[::1]:1", "0.0.0.0"].into_iter().all(is_loopback));
        assert!(!["localhost.example", "127.0.0.1.example", "192.0.2.1"].into_iter().any(is_loopback));
    }
}
