//! The dashboard of `soakd watch`: the pages that `soakd_reports` renders, and the form that controls the daemon.

use std::{net::SocketAddr, path::Path, sync::Arc};

use axum::{
    Form, Router,
    extract::State,
    http::{StatusCode, Uri, header::CONTENT_TYPE},
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use jiff::ZonedDateTime;
use serde::Deserialize;
use soakd_baselines::BaselineStore;
use soakd_reports::{History, Route, Site};
use tokio::sync::mpsc::UnboundedSender;

use super::{
    dashboard_state::{ControlCommand, DashboardState},
    metrics::get_metrics,
    review::create_review_router,
    server::HttpServer,
    shared_status::SharedStatus,
    status_api::get_status,
};
use crate::support::error::CliError;

/// Serves until the result is dropped. `data_directory` must exist.
pub fn start_dashboard(
    listen_address: SocketAddr,
    data_directory: &Path,
    baseline_store: BaselineStore,
    status: SharedStatus,
    command_sender: UnboundedSender<ControlCommand>,
) -> Result<HttpServer, CliError> {
    let dashboard = Arc::new(DashboardState {
        history: History::open(data_directory)?,
        data_directory: data_directory.to_owned(),
        baseline_store,
        status,
        command_sender,
    });
    let public_routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/api/status", get(get_status))
        .route("/metrics", get(get_metrics))
        .with_state(Arc::clone(&dashboard));
    Ok(HttpServer::start(listen_address, create_protected_routes(dashboard), public_routes)?)
}

fn create_protected_routes(dashboard: Arc<DashboardState>) -> Router {
    let (script_path, script) = Site::LIVE_SCRIPT;
    let page_routes = Router::new()
        .route(&format!("/{script_path}"), get(([(CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
        .route("/progress", get(get_progress))
        .route("/control", post(post_control_command))
        .fallback(get(get_page))
        .with_state(Arc::clone(&dashboard));
    let baseline_store = dashboard.baseline_store.clone();
    page_routes.merge(create_review_router(baseline_store, move |content| {
        Ok(create_site(&dashboard).render_review_page(content)?)
    }))
}

async fn get_progress(State(dashboard): State<Arc<DashboardState>>) -> Response {
    dashboard.run_blocking_handler(|dashboard| Ok(Html(create_site(dashboard).render_progress()?))).await
}

async fn get_page(State(dashboard): State<Arc<DashboardState>>, uri: Uri) -> Response {
    let render_page = move |dashboard: &DashboardState| {
        let site = create_site(dashboard);
        let path = uri.path().strip_prefix('/').unwrap_or_default();
        if let Some(route) = Route::parse(path)
            && let Some(page) = site.render_page(&route)?
        {
            return Ok((StatusCode::OK, Html(page)));
        }
        Ok((StatusCode::NOT_FOUND, Html(site.render_not_found_page(path)?)))
    };
    dashboard.run_blocking_handler(render_page).await
}

fn create_site(dashboard: &DashboardState) -> Site<'_> {
    let site = Site::new(&dashboard.history, &dashboard.data_directory, ZonedDateTime::now());
    site.with_daemon_status(dashboard.status.get_snapshot(), dashboard.count_pending_candidates())
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum ControlForm {
    Pause,
    Resume,
    Soak { state: Option<String> },
}

async fn post_control_command(State(dashboard): State<Arc<DashboardState>>, Form(form): Form<ControlForm>) -> Response {
    let command = match form {
        ControlForm::Pause => ControlCommand::Pause,
        ControlForm::Resume => ControlCommand::Resume,
        ControlForm::Soak { state: Some(state) } if !dashboard.status.get_snapshot().state_names.contains(&state) => {
            return (StatusCode::NOT_FOUND, format!("The config has no state named `{state}`.")).into_response();
        }
        ControlForm::Soak { state } => ControlCommand::SoakNow(state),
    };
    match dashboard.command_sender.send(command) {
        Ok(()) => Redirect::to("./").into_response(),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "soakd is stopping.").into_response(),
    }
}
