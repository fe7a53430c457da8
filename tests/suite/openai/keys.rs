//! The key goes to the chosen endpoint and nowhere else.

use delegate_backend_openai::OpenAi;
use delegate_core::{Code, Worker};
use delegate_tests::ModelReply;
use serde_json::json;

use super::server::Server;
use super::{GOOD, ask};

const KEY: &str = "made_up_secret_for_tests";

#[tokio::test]
async fn the_key_comes_from_the_named_variable() {
    let server = Server::new([ModelReply::uncounted(GOOD)]);
    // Cargo sets this one for tests.
    ask(&server.worker().api_key_env("CARGO_PKG_NAME")).await.unwrap();
    assert_eq!(server.requests()[0].headers["authorization"], "Bearer delegate-tests");

    let error = ask(&server.worker().api_key_env("DELEGATE_TEST_UNSET")).await.unwrap_err();
    assert_eq!((error.code, error.request_sent, server.requests().len()), (Code::LoginRequired, Some(false), 1));
    assert!(error.message.contains("DELEGATE_TEST_UNSET"));
}

#[tokio::test]
async fn a_key_needs_https_or_loopback() {
    let check = async |url: &str| OpenAi::at(url, "small").api_key(KEY).check().await.map_err(|error| error.code);
    assert_eq!(check("http://models.invalid/v1").await, Err(Code::InvalidSettings));
    assert_eq!(check("https://user:password@models.invalid/v1").await, Err(Code::InvalidSettings));
    assert_eq!(check("https://models.invalid/v1").await, Ok(()));
    assert_eq!(OpenAi::at("http://models.invalid/v1", "small").check().await, Ok(()));
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::new([ModelReply::uncounted(GOOD)]);
    for status in [301, 302, 307, 308] {
        let redirect = ModelReply::status(status, "").header(&format!("Location: {}/chat/completions", elsewhere.url));
        let error = ask(&Server::new([redirect]).worker().api_key(KEY)).await.unwrap_err();
        assert!(error.message.contains("redirect"), "{error}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_key_that_the_server_repeats_goes_no_further() {
    for reply in [
        ModelReply::status(401, json!({"error": {"message": format!("Incorrect key: {KEY}"), "code": KEY}})),
        ModelReply::status(500, KEY),
        ModelReply::uncounted(&json!({"answer": KEY}).to_string()),
    ] {
        let worker = Server::new([reply]).worker().api_key(KEY);
        let shown = format!("{:?} {worker:?}", ask(&worker).await);
        assert!(!shown.contains(KEY), "{shown}");
    }
}
