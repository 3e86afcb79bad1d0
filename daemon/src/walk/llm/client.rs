//! The client of an OpenAI-compatible chat completions endpoint. It uses no proxy and follows no redirect.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};
use soakd_config::ModelConfig;
use soakd_probes::{Reason, ReasonCode};
use tokio::task::JoinError;
use ureq::Agent;

use crate::support::http_client::{HttpClientOptions, create_http_client};

pub const MAX_INPUT_TEXT_LENGTH: usize = 80;
pub const MAX_ANNOTATION_LENGTH: usize = 200;
const MAX_RESPONSE_TOKENS: u32 = 512;
const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const SYSTEM_PROMPT: &str = include_str!("system_prompt.txt");

/// Each message is the predicate of a sentence whose subject is the model. No message quotes the server's response,
/// which may contain the API key.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("needs the variable `{0}`, which is not set")]
    MissingApiKey(String),
    #[error("could not be reached ({0})")]
    Unreachable(ureq::Error),
    #[error("gave no answer within {}", humantime::format_duration(*.0))]
    Timeout(Duration),
    #[error("answered with status {0}")]
    HttpStatus(u16),
    #[error("sent no chat completion")]
    InvalidCompletion,
    #[error("gave an answer that does not fit the schema")]
    SchemaMismatch,
    #[error("picked an action that is not on the menu")]
    UnknownAction,
    #[error("could not be asked ({0})")]
    RequestTask(#[from] JoinError),
}

impl ModelError {
    /// Returns the note for a walk in which the model gave no valid response.
    pub fn to_unavailable_note(&self) -> Reason {
        Reason::new(ReasonCode::ModelUnavailable, format!("The model {self}, so it took no step."))
    }
}

pub struct ModelRequest {
    pub prompt: String,
    /// The values that [`ModelResponse::action_label`] may have.
    pub action_labels: Vec<String>,
    /// The current screen, which is sent only if the config enables screenshots.
    pub screenshot_png: Option<Vec<u8>>,
}

#[derive(Debug, Deserialize)]
pub struct ModelResponse {
    #[serde(rename = "action")]
    pub action_label: String,
    /// The text to type, if the action fills a field.
    #[serde(rename = "text")]
    pub input_text: Option<String>,
    /// What the model considers broken on the screen.
    #[serde(rename = "flag")]
    pub annotation: Option<String>,
}

pub struct ModelClient {
    agent: Agent,
    config: ModelConfig,
    api_key: Option<String>,
}

impl ModelClient {
    pub fn new(config: &ModelConfig) -> Result<Self, ModelError> {
        let read_variable = |name: &String| std::env::var(name).map_err(|_| ModelError::MissingApiKey(name.clone()));
        let options = HttpClientOptions { timeout: config.timeout, uses_proxy: false, verifies_certificates: true };
        Ok(Self {
            agent: create_http_client(options),
            config: config.clone(),
            api_key: config.api_key_variable.as_ref().map(read_variable).transpose()?,
        })
    }

    /// Blocks until the response arrives or the configured timeout ends.
    pub fn send_request(&self, request: &ModelRequest) -> Result<ModelResponse, ModelError> {
        let mut http_request = self.agent.post(self.config.url.as_str());
        if let Some(api_key) = &self.api_key {
            http_request = http_request.header("Authorization", format!("Bearer {}", api_key.trim()));
        }
        let convert_error = |error| match error {
            ureq::Error::Timeout(_) => ModelError::Timeout(self.config.timeout),
            ureq::Error::Json(_) | ureq::Error::BodyExceedsLimit(_) => ModelError::InvalidCompletion,
            other => ModelError::Unreachable(other),
        };
        let mut http_response = http_request.send_json(self.build_request_body(request)).map_err(convert_error)?;
        if !http_response.status().is_success() {
            return Err(ModelError::HttpStatus(http_response.status().as_u16()));
        }
        let completion: Value =
            http_response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_json().map_err(convert_error)?;
        let content = completion["choices"][0]["message"]["content"].as_str().unwrap_or_default();
        let response: ModelResponse = serde_json::from_str(content).map_err(|_| ModelError::SchemaMismatch)?;
        if !request.action_labels.contains(&response.action_label) {
            return Err(ModelError::UnknownAction);
        }
        Ok(response)
    }

    fn build_request_body(&self, request: &ModelRequest) -> Value {
        let user_content = match &request.screenshot_png {
            Some(png) if self.config.sends_screenshots => {
                let data_url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
                json!([
                    {"type": "text", "text": request.prompt},
                    {"type": "image_url", "image_url": {"url": data_url}},
                ])
            }
            _ => json!(request.prompt),
        };
        let response_schema = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": request.action_labels},
                "text": {"type": "string", "maxLength": MAX_INPUT_TEXT_LENGTH},
                "flag": {"anyOf": [{"type": "null"}, {"type": "string", "maxLength": MAX_ANNOTATION_LENGTH}]},
            },
            "required": ["action", "text", "flag"],
            "additionalProperties": false,
        });
        json!({
            "model": self.config.name,
            "messages": [
                {"role": "system", "content": SYSTEM_PROMPT},
                {"role": "user", "content": user_content},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "next_step", "strict": true, "schema": response_schema},
            },
            "max_tokens": MAX_RESPONSE_TOKENS,
        })
    }
}
