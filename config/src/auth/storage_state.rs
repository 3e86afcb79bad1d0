//! Cookies and stored values, in the format of Playwright's `storageState()`. CDP returns cookies in the same format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::secret_detection::{find_secrets, is_distinctive, is_named_secret, is_secret_cookie};

#[derive(Default, Deserialize)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<OriginStorage>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// Starts with a dot if the cookie is for subdomains too.
    pub domain: String,
    pub path: String,
    /// A Unix timestamp in seconds. Zero or negative for a session cookie.
    pub expires: f64,
    pub http_only: bool,
    pub secure: bool,
    /// `Strict`, `Lax` or `None`.
    pub same_site: Option<String>,
    pub partition_key: Option<PartitionKey>,
    /// Playwright's complement to [`PartitionKey::Site`].
    #[serde(rename = "_crHasCrossSiteAncestor")]
    pub has_cross_site_ancestor: Option<bool>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum PartitionKey {
    /// Playwright's format.
    Site(String),
    /// CDP's format.
    Full { top_level_site: String, has_cross_site_ancestor: bool },
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    pub local_storage: Vec<StorageItem>,
    pub session_storage: Vec<StorageItem>,
    /// The databases. Only the page script interprets them.
    #[serde(rename = "indexedDB")]
    pub indexed_db: Vec<Value>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct StorageItem {
    pub name: String,
    pub value: String,
}

impl Cookie {
    /// The partition's top-level site, and whether it has a cross-site ancestor.
    pub fn get_partition(&self) -> Option<(&str, bool)> {
        Some(match self.partition_key.as_ref()? {
            PartitionKey::Site(site) => (site, self.has_cross_site_ancestor.unwrap_or(true)),
            PartitionKey::Full { top_level_site, has_cross_site_ancestor } => {
                (top_level_site, *has_cross_site_ancestor)
            }
        })
    }

    pub(super) fn matches_host(&self, host: &str) -> bool {
        self.domain == host || (self.domain.starts_with('.') && format!(".{host}").ends_with(&self.domain))
    }

    /// Copies the value and expiry of `current_cookie`, if that value is a new token. Returns whether it did.
    pub(super) fn update_token(&mut self, current_cookie: &Self) -> bool {
        let is_rotated =
            self.value != current_cookie.value && is_secret_cookie(&current_cookie.name, &current_cookie.value);
        if is_rotated {
            self.value.clone_from(&current_cookie.value);
            self.expires = current_cookie.expires;
        }
        is_rotated
    }
}

impl OriginStorage {
    pub(super) fn list_items(&self) -> impl Iterator<Item = &StorageItem> {
        self.local_storage.iter().chain(&self.session_storage)
    }

    /// Copies the rotated tokens from `current_storage`, and no other change. Returns whether there were any.
    pub(super) fn update_tokens(&mut self, current_storage: &Self) -> bool {
        let mut is_rotated = false;
        let areas = [
            (&mut self.local_storage, &current_storage.local_storage),
            (&mut self.session_storage, &current_storage.session_storage),
        ];
        for (items, current_items) in areas {
            for item in items {
                let Some(current_item) = current_items.iter().find(|other| other.name == item.name) else { continue };
                is_rotated |= update_text_tokens(&item.name, &mut item.value, &current_item.value);
            }
        }
        for database in &mut self.indexed_db {
            let Some(current_database) =
                current_storage.indexed_db.iter().find(|other| other["name"] == database["name"])
            else {
                continue;
            };
            is_rotated |= update_json_tokens("", database, current_database);
        }
        is_rotated
    }
}

/// `text` is stored under `name`. It may be JSON that holds the app's other state beside the tokens.
fn update_text_tokens(name: &str, text: &mut String, current_text: &str) -> bool {
    if text == current_text {
        return false;
    }
    let parse_container =
        |text: &str| serde_json::from_str(text).ok().filter(|json: &Value| json.is_object() || json.is_array());
    if let Some((mut json, current_json)) = parse_container(text).zip(parse_container(current_text)) {
        let is_rotated = update_json_tokens(name, &mut json, &current_json);
        if is_rotated {
            *text = json.to_string();
        }
        return is_rotated;
    }
    let is_token =
        is_distinctive(current_text) && (is_named_secret(name, current_text) || !find_secrets(current_text).is_empty());
    if is_token {
        current_text.clone_into(text);
    }
    is_token
}

fn update_json_tokens(name: &str, json: &mut Value, current_json: &Value) -> bool {
    let mut is_rotated = false;
    match (json, current_json) {
        (Value::String(text), Value::String(current_text)) => is_rotated = update_text_tokens(name, text, current_text),
        (Value::Array(items), Value::Array(current_items)) => {
            for (item, current_item) in items.iter_mut().zip(current_items) {
                is_rotated |= update_json_tokens(name, item, current_item);
            }
        }
        (Value::Object(fields), Value::Object(current_fields)) => {
            // An IndexedDB record has its name under `key`, and an encoded property under `k`.
            let record_name = fields.get("key").or(fields.get("k")).and_then(Value::as_str).map(str::to_owned);
            for (field_name, field) in fields.iter_mut() {
                let Some(current_field) = current_fields.get(field_name) else { continue };
                let name = record_name.as_deref().filter(|_| matches!(field_name.as_str(), "value" | "v"));
                is_rotated |= update_json_tokens(name.unwrap_or(field_name), field, current_field);
            }
            // A stale expiry would make each page refresh the new token immediately.
            for (field_name, field) in fields.iter_mut() {
                if is_rotated
                    && field_name.contains("expir")
                    && let Some(current_field) = current_fields.get(field_name)
                {
                    field.clone_from(current_field);
                }
            }
        }
        _ => {}
    }
    is_rotated
}
