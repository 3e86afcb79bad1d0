//! The routes of the review page, for both `soakd review` and the dashboard.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use serde::{Deserialize, Serialize};
use soakd_baselines::{
    BaselineStore, Candidate, CandidateSelection, ReviewedCandidate, StoreError, get_current_platform,
};
use soakd_reports::review::{REVIEW_SCRIPT, VIEWER_SCRIPT, render_candidate, render_review_content};
use url::form_urlencoded;

use super::diff_hash_cache::DiffHashCache;
use crate::support::blocking::start_blocking;

type LayoutRenderer = dyn Fn(&str) -> Result<String> + Send + Sync;

struct ReviewState {
    store: BaselineStore,
    render_layout: Box<LayoutRenderer>,
    diff_hash_cache: DiffHashCache,
}

/// The routes under `/review/`, which must be served as protected routes. `render_layout` wraps the review's HTML
/// fragment in a complete page, and may block.
pub fn create_review_router(
    store: BaselineStore,
    render_layout: impl Fn(&str) -> Result<String> + Send + Sync + 'static,
) -> Router {
    let serve_script = |source: &'static str| get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], source));
    let review =
        ReviewState { store, render_layout: Box::new(render_layout), diff_hash_cache: DiffHashCache::default() };
    Router::new()
        .route("/review/", get(get_review_page))
        .route("/review/viewer.js", serve_script(VIEWER_SCRIPT))
        .route("/review/review.js", serve_script(REVIEW_SCRIPT))
        .route("/review/candidates", get(list_candidates))
        .route("/review/diff-hashes", get(get_diff_hashes))
        .route("/review/candidate", get(get_candidate_html))
        .route("/review/image/{kind}", get(get_image))
        .route("/review/decide", post(apply_decision))
        .route("/review/undo", post(undo_decision))
        .with_state(Arc::new(review))
}

/// Runs `handler` on a blocking thread, so that file access and image decoding do not block the runtime's only thread.
async fn run_blocking_handler<T: IntoResponse>(
    review: Arc<ReviewState>,
    handler: impl FnOnce(&ReviewState) -> Result<T> + Send + 'static,
) -> Response {
    let join_result = start_blocking(move || handler(&review).map(IntoResponse::into_response)).await;
    join_result.map_err(Into::into).flatten().unwrap_or_else(|error| {
        let status = match error.downcast_ref() {
            Some(StoreError::Io { .. }) | None => StatusCode::INTERNAL_SERVER_ERROR,
            Some(_) => StatusCode::CONFLICT,
        };
        (status, format!("{error:#}")).into_response()
    })
}

async fn get_review_page(State(review): State<Arc<ReviewState>>) -> Response {
    run_blocking_handler(review, |review| (review.render_layout)(&render_review_content()).map(Html)).await
}

async fn get_diff_hashes(State(review): State<Arc<ReviewState>>) -> Response {
    run_blocking_handler(review, |review| Ok(Json(review.diff_hash_cache.get_diff_hashes(&review.store)?))).await
}

#[derive(Serialize)]
struct CandidateSummary {
    state: String,
    title: String,
    name: String,
    #[serde(rename = "stamp")]
    fingerprint: String,
    status: CandidateStatus,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum CandidateStatus {
    Proposed,
    Changed,
    New,
}

impl CandidateSummary {
    fn new(store: &BaselineStore, candidate: &Candidate) -> Self {
        let key = &candidate.key;
        let status = if candidate.metadata.proposal.is_some() {
            CandidateStatus::Proposed
        } else if store.get_baseline_path(key).exists() {
            CandidateStatus::Changed
        } else {
            CandidateStatus::New
        };
        let mut title = format!("{} · {}", key.checkpoint, key.viewport);
        if key.platform != get_current_platform() {
            title = format!("{title} · {}", key.platform);
        }
        let fingerprint = candidate.get_fingerprint();
        Self { state: key.state.clone(), title, name: candidate.name.clone(), fingerprint, status }
    }
}

async fn list_candidates(State(review): State<Arc<ReviewState>>) -> Response {
    run_blocking_handler(review, |ReviewState { store, .. }| {
        let candidates = store.list_pending_candidates()?;
        let mut summaries: Vec<_> =
            candidates.iter().map(|candidate| CandidateSummary::new(store, candidate)).collect();
        summaries.sort_by(|a, b| a.state.cmp(&b.state));
        Ok(Json(summaries))
    })
    .await
}

#[derive(Deserialize)]
struct CandidateQuery {
    name: String,
    #[serde(rename = "stamp")]
    fingerprint: String,
}

impl CandidateQuery {
    fn to_query_string(&self) -> String {
        let mut serializer = form_urlencoded::Serializer::new(String::new());
        serializer.append_pair("name", &self.name).append_pair("stamp", &self.fingerprint).finish()
    }
}

async fn get_candidate_html(State(review): State<Arc<ReviewState>>, Query(query): Query<CandidateQuery>) -> Response {
    run_blocking_handler(review, move |review| {
        let details = review.store.load_candidate_details(&query.name, &query.fingerprint)?;
        let query_string = query.to_query_string();
        Ok(Html(render_candidate(&details, |image_kind| format!("image/{image_kind}?{query_string}"))?))
    })
    .await
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ImageKind {
    /// The baseline.
    Before,
    /// The candidate.
    After,
    Difference,
}

async fn get_image(
    State(review): State<Arc<ReviewState>>,
    Path(image_kind): Path<ImageKind>,
    Query(query): Query<CandidateQuery>,
) -> Response {
    run_blocking_handler(review, move |review| {
        let details = review.store.load_candidate_details(&query.name, &query.fingerprint)?;
        let png = match image_kind {
            ImageKind::Before => details.baseline_png,
            ImageKind::After => Some(details.png),
            ImageKind::Difference => details.compare_with_baseline(true)?.and_then(|output| output.diff_png),
        };
        let png = png.with_context(|| format!("the candidate {} has no such image", query.name))?;
        Ok(([(CONTENT_TYPE, "image/png")], png))
    })
    .await
}

/// Each variant has the name and fingerprint of every candidate that the decision applies to.
#[derive(Deserialize)]
#[serde(tag = "decision", content = "shown", rename_all = "snake_case")]
enum Decision {
    Approve(Vec<ReviewedCandidate>),
    Reject(Vec<ReviewedCandidate>),
}

async fn apply_decision(State(review): State<Arc<ReviewState>>, Json(decision): Json<Decision>) -> Response {
    run_blocking_handler(review, move |ReviewState { store, .. }| {
        match decision {
            Decision::Approve(reviewed_candidates) => {
                store.approve_candidates(&CandidateSelection::Reviewed(reviewed_candidates))?
            }
            Decision::Reject(reviewed_candidates) => {
                store.reject_candidates(&CandidateSelection::Reviewed(reviewed_candidates))?
            }
        };
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

async fn undo_decision(State(review): State<Arc<ReviewState>>, Json(decision): Json<Decision>) -> Response {
    run_blocking_handler(review, move |ReviewState { store, .. }| {
        match decision {
            Decision::Approve(reviewed_candidates) => {
                store.undo_approval(&reviewed_candidates)?;
            }
            Decision::Reject(reviewed_candidates) => {
                let names: Vec<_> = reviewed_candidates.into_iter().map(|candidate| candidate.name).collect();
                store.undo_rejection(&names)?;
            }
        }
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}
