//! The `Page` domain: the progress of navigations, and JavaScript dialogs.

use std::collections::VecDeque;

use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::params::parse_params;
use crate::{
    connection::Connection,
    context::PageTarget,
    page_text,
    shared::Shared,
    state::{
        TabState,
        navigation::{NavigationPolicy, NavigationState},
        user_events::{UserEvent, UserEventLog},
    },
};

pub(super) enum PageEvent {
    LoadEventFired,
    NavigationRequested(FrameReference),
    NavigationStarted(FrameReference),
    NavigationEnded(FrameReference),
    DialogOpening(Dialog),
    DialogClosed(DialogResult),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FrameReference {
    frame_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Dialog {
    r#type: DialogType,
    #[serde(deserialize_with = "page_text::deserialize_lossy")]
    message: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DialogType {
    Confirm,
    Prompt,
    BeforeUnload,
    /// Also any unknown type.
    #[default]
    #[serde(other)]
    Alert,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DialogResult {
    #[serde(rename = "result")]
    is_accepted: bool,
    #[serde(deserialize_with = "page_text::deserialize_lossy")]
    user_input: String,
}

impl PageEvent {
    pub fn parse(event_name: &str, params: &RawValue) -> Option<Self> {
        match event_name {
            "loadEventFired" => Some(Self::LoadEventFired),
            "frameRequestedNavigation" => parse_params(params).map(Self::NavigationRequested),
            "frameStartedLoading" => parse_params(params).map(Self::NavigationStarted),
            "frameStoppedLoading" | "navigatedWithinDocument" => parse_params(params).map(Self::NavigationEnded),
            "javascriptDialogOpening" => parse_params(params).map(Self::DialogOpening),
            "javascriptDialogClosed" => parse_params(params).map(Self::DialogClosed),
            _ => None,
        }
    }
}

pub(super) struct PageHandler {
    connection: Connection,
    target: PageTarget,
    navigation: Shared<NavigationState>,
    dialog_responses: Shared<VecDeque<String>>,
    user_events: Shared<UserEventLog>,
    /// The dialog that is waiting for the user, in an interactive session.
    open_dialog: Option<Dialog>,
}

impl PageHandler {
    pub fn new(connection: &Connection, target: &PageTarget, state: &TabState) -> Self {
        Self {
            connection: connection.clone(),
            target: target.clone(),
            navigation: state.navigation.clone(),
            dialog_responses: state.dialog_responses.clone(),
            user_events: state.user_events.clone(),
            open_dialog: None,
        }
    }

    pub fn handle_event(&mut self, event: PageEvent) {
        match event {
            PageEvent::LoadEventFired => self.navigation.lock().has_loaded = true,
            PageEvent::NavigationRequested(frame) => {
                self.update_navigation(&frame, NavigationState::record_navigation_request);
            }
            PageEvent::NavigationStarted(frame) => {
                self.update_navigation(&frame, NavigationState::record_navigation_start);
            }
            PageEvent::NavigationEnded(frame) => self.update_navigation(&frame, NavigationState::record_navigation_end),
            PageEvent::DialogOpening(dialog) => {
                let is_interactive = self.user_events.lock().is_enabled();
                if is_interactive {
                    self.open_dialog = Some(dialog);
                } else {
                    self.close_dialog(dialog.r#type);
                }
            }
            PageEvent::DialogClosed(result) => self.record_dialog_result(result),
        }
    }

    /// Calls `update` if `frame` is the main frame.
    fn update_navigation(&self, frame: &FrameReference, update: fn(&mut NavigationState)) {
        if frame.frame_id == self.target.target_id {
            update(&mut self.navigation.lock());
        }
    }

    fn close_dialog(&self, dialog_type: DialogType) {
        let command = match dialog_type {
            DialogType::Confirm | DialogType::Prompt => {
                let prompt_text = self.dialog_responses.lock().pop_front();
                HandleJavaScriptDialogParams { accept: prompt_text.is_some(), prompt_text }
            }
            DialogType::BeforeUnload => {
                let may_navigate = !matches!(self.navigation.lock().policy, NavigationPolicy::BlockAll);
                HandleJavaScriptDialogParams::new(may_navigate)
            }
            DialogType::Alert => HandleJavaScriptDialogParams::new(false),
        };
        self.connection.send_without_waiting(Some(&self.target.session_id), command);
    }

    fn record_dialog_result(&mut self, DialogResult { is_accepted, user_input }: DialogResult) {
        let Some(dialog) = self.open_dialog.take() else { return };
        let event = match dialog.r#type {
            DialogType::Confirm | DialogType::Prompt => {
                UserEvent::DialogAnswered { message: dialog.message, is_accepted, prompt_text: user_input }
            }
            DialogType::BeforeUnload if !is_accepted => UserEvent::UnloadCancelled,
            DialogType::BeforeUnload | DialogType::Alert => return,
        };
        self.user_events.lock().record_event(event);
    }
}
