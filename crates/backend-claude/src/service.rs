//! Where Claude Code sends a task: to Anthropic, to a gateway or to a cloud.
//!
//! A variable that is withheld raises no error. Claude Code just falls back to Anthropic's own API.

use std::env;
use std::path::PathBuf;

use delegate_process::OwnSettings;

/// A host may pass on only what is listed by name, so the usual members of each family are spelled out.
pub(crate) const VARIABLES: &str = "CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_GIT_BASH_PATH \
    CLAUDE_CODE_CERT_STORE CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY CLAUDE_CODE_CLIENT_KEY_PASSPHRASE \
    ANTHROPIC_BASE_URL ANTHROPIC_UNIX_SOCKET ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS \
    ANTHROPIC_PROFILE ANTHROPIC_DEFAULT_HAIKU_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL \
    CLAUDE_CODE_USE_GATEWAY CLAUDE_CODE_USE_ANTHROPIC_AWS CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD \
    CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_SKIP_BEDROCK_AUTH ANTHROPIC_BEDROCK_BASE_URL \
    CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_SKIP_MANTLE_AUTH ANTHROPIC_BEDROCK_MANTLE_BASE_URL \
    AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_BEARER_TOKEN_BEDROCK \
    AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_ENDPOINT_URL AWS_ENDPOINT_URL_BEDROCK_RUNTIME \
    CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_SKIP_VERTEX_AUTH ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID \
    CLOUD_ML_REGION VERTEX_REGION_CLAUDE_HAIKU_4_5 GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT \
    CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_SKIP_FOUNDRY_AUTH ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_RESOURCE \
    ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN AZURE_TENANT_ID AZURE_CLIENT_ID AZURE_CLIENT_SECRET \
    CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_* ANTHROPIC_* AWS_* VERTEX_REGION_* GOOGLE_CLOUD_* CLOUDSDK_* AZURE_*";

const API_KEY: &str = "ANTHROPIC_API_KEY";

struct Cloud {
    title: &'static str,
    /// The variable that chooses it.
    switch: &'static str,
    /// The variable that replaces its usual address.
    address: &'static str,
    /// How the names of the user's credentials for it start.
    credentials: &'static [&'static str],
}

const AWS: &[&str] = &["AWS_"];
const GOOGLE: &[&str] = &["GOOGLE_", "CLOUDSDK_"];

const CLOUDS: [Cloud; 6] = [
    Cloud {
        title: "Amazon Bedrock",
        switch: "CLAUDE_CODE_USE_BEDROCK",
        address: "ANTHROPIC_BEDROCK_BASE_URL",
        credentials: AWS,
    },
    Cloud {
        title: "Microsoft Foundry",
        switch: "CLAUDE_CODE_USE_FOUNDRY",
        address: "ANTHROPIC_FOUNDRY_BASE_URL",
        credentials: &["AZURE_"],
    },
    Cloud {
        title: "Anthropic's service on AWS",
        switch: "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        address: "ANTHROPIC_AWS_BASE_URL",
        credentials: AWS,
    },
    Cloud {
        title: "Anthropic's service on Google Cloud",
        switch: "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        address: "ANTHROPIC_GOOGLE_CLOUD_BASE_URL",
        credentials: GOOGLE,
    },
    Cloud {
        title: "Amazon Bedrock",
        switch: "CLAUDE_CODE_USE_MANTLE",
        address: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        credentials: AWS,
    },
    Cloud {
        title: "Google Vertex AI",
        switch: "CLAUDE_CODE_USE_VERTEX",
        address: "ANTHROPIC_VERTEX_BASE_URL",
        credentials: GOOGLE,
    },
];

/// What the environment and the user's settings choose.
pub(crate) struct Service(OwnSettings);

impl Service {
    pub fn current() -> Self {
        let chosen = env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(env::home_dir()?.join(".claude")));
        Self(folder.map(|folder| OwnSettings::read(&folder.join("settings.json"))).unwrap_or_default())
    }

    fn clouds(&self) -> impl Iterator<Item = &'static Cloud> {
        let is_on = |value: String| matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes" | "on");
        CLOUDS.iter().filter(move |cloud| self.0.variable(cloud.switch).is_some_and(is_on))
    }

    /// The address that the user has set, or else the cloud's name. `None` stands for Anthropic's own API.
    pub fn chosen(&self) -> Option<String> {
        match self.clouds().next() {
            Some(cloud) => Some(self.0.variable(cloud.address).unwrap_or_else(|| cloud.title.to_owned())),
            None => self.0.variable("ANTHROPIC_BASE_URL"),
        }
    }

    /// Whether a variable is a credential that was set for some other program.
    pub fn has_no_use_for(&self, name: &str) -> bool {
        // It would be billed in place of the plan. Beside an address it belongs to that gateway,
        // which would otherwise be sent the plan's login.
        if name == API_KEY {
            return env::var_os("ANTHROPIC_BASE_URL").is_none_or(|address| address.is_empty());
        }
        let is_for = |cloud: &Cloud| cloud.credentials.iter().any(|start| name.starts_with(start));
        CLOUDS.iter().any(is_for) && !self.clouds().any(is_for)
    }
}
