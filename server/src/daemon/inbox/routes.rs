//! The routes below `/api/v1/server/projects`, which only the user's inbox has.
//!
//! A client writes its project's token to the user's state folder, and then sends it here. The
//! server accepts it if it finds the same token in that file. So a project needs no other token to
//! get its own, and nobody gets one who cannot write to the state folder.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use ask_user_shared::{ApiError, Asker, ErrorCode, Notice, SessionId};
use axum::extract::{FromRequestParts, Path, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::routing::post;
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::sync::Mutex;

use super::{earlier, project};
use crate::core::Core;
use crate::daemon::secret_file;
use crate::http::{App, HttpError, HttpResult, guarded};
use crate::plugin::AskUser;
use crate::sessions::notices;
use crate::store::FileAskUserStore;
use crate::transfer::{Imported, history};
use crate::util::unstoppable::unstoppable;
use crate::util::{blocking, secret};

/// What a client sends before each tool call.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckIn {
    /// The session that the call names.
    pub session: Option<SessionId>,
    /// The version of the workspace's earlier inbox, if it has one.
    pub history_version: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CheckedIn {
    /// The session to use. It has another name if another project has taken that one.
    pub session: Option<SessionId>,
    /// Whether that version of the earlier inbox is still to be imported.
    pub needs_history: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HistoryCopy {
    /// The name of a copy of the earlier inbox, in the project's folder. The server removes it.
    pub folder: String,
    pub version: String,
    pub workspace: PathBuf,
    /// How many questions stay behind, since they can still be answered there.
    pub waiting: usize,
}

struct Shared {
    core: Core,
    /// Held while a token is added, so that one name never gets two.
    token_lock: Mutex<()>,
    /// Held during an import, so that no session is added twice.
    import_lock: Mutex<()>,
}

pub(in crate::daemon) fn router(plugin: &AskUser) -> Router {
    let shared = Arc::new(Shared {
        core: plugin.core.clone(),
        token_lock: Mutex::default(),
        import_lock: Mutex::default(),
    });
    let routes = Router::new()
        .route("/api/v1/server/projects/{name}", post(check_in))
        .route("/api/v1/server/projects/{name}/history", post(import))
        .layer(Extension(shared));
    guarded(routes, plugin.app.clone())
}

/// The project in the request's path, once the request has shown the token in that project's file.
struct Project {
    name: String,
    token: String,
}

impl FromRequestParts<Arc<App>> for Project {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> HttpResult<Self> {
        let name = Path::<String>::from_request_parts(parts, app).await;
        if let Ok(Path(name)) = name
            && project::is_plain_name(&name)
            && let Ok(file) = project::token_file(&name)
            && let Ok(Some(token)) = secret_file::read(&file)
            && let Some(sent) = parts.headers.get(header::AUTHORIZATION)
            && secret::equal(
                &secret::hash(sent),
                &secret::hash(format!("Bearer {token}")),
            )
        {
            return Ok(Self { name, token });
        }
        Err(HttpError::unauthenticated(
            "That is not the token in this project's folder. Try again.",
        ))
    }
}

impl Project {
    /// Makes the token a credential, unless it is one already.
    async fn register(&self, app: &App, shared: &Shared) -> HttpResult<()> {
        let _lock = shared.token_lock.lock().await;
        if app.tokens.set_for_agent(&self.name, &self.token).await? {
            return Ok(());
        }
        let file = project::token_file(&self.name).unwrap_or_default();
        Err(HttpError::unauthenticated(&format!(
            "The token of this project, {}, was revoked. To let its agents ask again, the \
             user deletes {}.",
            self.name,
            file.display()
        )))
    }
}

async fn check_in(
    project: Project,
    State(app): State<Arc<App>>,
    Extension(shared): Extension<Arc<Shared>>,
    Json(request): Json<CheckIn>,
) -> HttpResult<Json<CheckedIn>> {
    project.register(&app, &shared).await?;
    let core = &shared.core;
    let mut reply = CheckedIn {
        session: None,
        needs_history: false,
    };
    if let Some(id) = request.session {
        reply.session = Some(own_session(core, &project.name, id).await?);
    }
    if let Some(version) = request.history_version {
        reply.needs_history = !history::has_version(core, &project.name, &version).await?;
    }
    Ok(Json(reply))
}

/// `id`, or the project's own form of it if `id` is somebody else's.
async fn own_session(core: &Core, project: &str, id: SessionId) -> HttpResult<SessionId> {
    let qualified = history::qualified_session(&id, project);
    let caller = history::project_caller(core, project);
    // A conversation that has had to take that form keeps it, even once `id` is free again.
    if let Some(session) = core.store.session(&qualified).await?
        && caller.may_see(&session.party)
    {
        return Ok(qualified);
    }
    if history::is_foreign(&caller, &id).await? {
        return Ok(qualified);
    }
    Ok(id)
}

async fn import(
    project: Project,
    State(app): State<Arc<App>>,
    Extension(shared): Extension<Arc<Shared>>,
    Json(copy): Json<HistoryCopy>,
) -> HttpResult<Json<Imported>> {
    project.register(&app, &shared).await?;
    let imported = unstoppable(async move {
        let _lock = shared.import_lock.lock().await;
        let core = &shared.core;
        if history::has_version(core, &project.name, &copy.version).await? {
            return Ok(Imported::default());
        }
        let name = project.name.clone();
        let (source, _folder) = blocking::run(move || open_copy(&name, &copy.folder)).await??;
        let imported = history::import(core, &source, &project.name, &copy.version).await?;
        if copy.waiting > 0 {
            point_to_earlier_inbox(core, &project.name, &copy.workspace, copy.waiting).await?;
        }
        Ok::<_, ApiError>(imported)
    });
    Ok(Json(imported.await?))
}

/// Without this notice, the pane would say that nothing waits. The same text is stored only once.
async fn point_to_earlier_inbox(
    core: &Core,
    project: &str,
    workspace: &std::path::Path,
    waiting: usize,
) -> Result<(), ApiError> {
    let Ok(name) = "earlier-inbox".parse() else {
        return Ok(());
    };
    let session = history::qualified_session(&name, project);
    let command = earlier::command("open", workspace).replace('\n', "\n    ");
    let text = format!(
        "{} in this project's earlier inbox. To answer, run:\n\n    {command}",
        earlier::still_waiting(waiting)
    );
    let mut asker = Asker::default();
    asker.agent = Some("ask-user".into());
    asker.workspace = Some(workspace.to_string_lossy().into());
    let caller = history::project_caller(core, project);
    notices::send(&caller, &session, Notice::new(text, asker), Some("import")).await?;
    Ok(())
}

/// Moves the copy to a folder of the server's own, so that a client which gives up cannot remove
/// it halfway through the import.
fn open_copy(project: &str, name: &str) -> Result<(FileAskUserStore, TempDir), ApiError> {
    let cannot_open = |cause: &dyn std::fmt::Display| {
        let message = format!("The copy of this project's history cannot be opened: {cause}.");
        ApiError::new(ErrorCode::Validation, message)
    };
    if !name.starts_with("copy-") || !project::is_plain_name(name) {
        return Err(cannot_open(&"that is not the name of a copy"));
    }
    let parent = project::folder(project).map_err(|failure| cannot_open(&failure.message))?;
    let own = TempDir::with_prefix_in("import-", &parent).map_err(|cause| cannot_open(&cause))?;
    let path = own.path().join("copy");
    fs::rename(parent.join(name), &path).map_err(|cause| cannot_open(&cause))?;
    let store = FileAskUserStore::open(path).map_err(|cause| cannot_open(&cause))?;
    Ok((store, own))
}
