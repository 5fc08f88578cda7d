import pytest

from tests.support.routes import routes

SHOP = {
    "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\naxum = "0.8"\n',
    "src/books.rs": """\
use axum::{routing::{get, on, MethodFilter}, Router};

pub fn router() -> Router {
    Router::new()
        .route("/", get(list).post(create))
        .route("/{isbn}", get(show).layer(limit()))
        .route("/:isbn/files/*rest", on(MethodFilter::PUT, || async {}))
}

async fn list() {}
async fn create() {}
async fn show() {}
""",
    "src/main.rs": """\
mod books;
use axum::{routing::any, Router};
const API: &str = "/api";

fn with_health(app: Router, path: &str) -> Router {
    app.route(path, any(health))
}

fn app(debug: bool) -> Result<Router, ()> {
    let mut api = Router::new().nest("/books", books::router());
    if debug {
        api = api.merge(Router::new().route("/debug", axum::routing::get(health)));
    }
    Ok(Router::new().nest(&format!("{API}/v1"), with_health(api, "/health")))
}

async fn health() {}
fn decoy() { other::App::new().route("/no", other::get().to(health)); }

#[cfg(test)]
mod tests {
    use axum::http::{Method, Request};

    #[tokio::test]
    async fn sends() {
        let wrapped = axum::Router::new().nest("/test", super::app(true).unwrap());
        Request::builder().uri("/api/v1/books").method(Method::POST).body(());
        Request::get(format!("/api/v1/books/{}", isbn())).body(());
        let server = axum_test::TestServer::new(wrapped).unwrap();
        assert_eq!(server.get("/api/v1/books").await.status_code(), 200);
        reqwest::Client::new().get(format!("http://{address}/api/v1/books/1")).send();
    }
}
""",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_paths_go_through_nests_merges_and_assignments(shop):
    assert routes(shop) == {
        "GET /api/v1/books": "list",
        "POST /api/v1/books": "create",
        "GET /api/v1/books/{isbn}": "show",
        "PUT /api/v1/books/{isbn}/files/{rest...}": "",
        "GET /api/v1/debug": "health",
        "ANY /api/v1/health": "health",
    }


def test_a_request_is_a_use_of_its_handler(shop):
    assert shop.uses("create")[1:] == ["src/main.rs:27"]
    assert shop.uses("show")[1:] == ["src/main.rs:28", "src/main.rs:31"]
    assert shop.uses("list")[1:] == ["src/main.rs:30"]


def test_a_router_may_be_the_one_that_cannot_be_followed(shop):
    main = 'mod books;\nfn app(all: &[Plugin]) { axum::Router::new().nest("/p", all[0].router); }\n'
    assert "GET …/{isbn}" in routes(shop.write({"src/main.rs": main}))


def test_an_extension_and_an_optional_base_keep_the_paths(shop):
    main = """\
use axum::{routing::get as read, Router};
fn app(settings: &Settings) -> Router {
    let inner = Router::new().route("/a", read(one)).traced();
    let routes = Router::new().nest("/in", inner);
    let routes = if bare() { routes } else { Router::new().nest(settings.base(), routes) };
    routes.fallback(one).layer(outer())
}
async fn one() {}
"""
    found = routes(shop.write({"src/main.rs": main, "src/books.rs": ""}))
    assert found == {"GET /in/a": "one"}


def test_utoipa_takes_the_path_from_an_attribute(shop):
    main = """\
use utoipa_axum::{router::OpenApiRouter, routes};
#[utoipa::path(get, path = "/{id}", responses((status = OK, body = Vec<Book>)))]
async fn one() {}
fn app() -> axum::Router {
    OpenApiRouter::new().nest("/v2", OpenApiRouter::new().routes(routes!(one))).into()
}
"""
    assert routes(shop.write({"src/main.rs": main}))["GET /v2/{id}"] == "one"


def test_routes_of_one_call_each_lead_to_their_own_handler(project):
    source = """\
use axum::{Router, routing::get};
async fn list() {}
async fn create() {}
fn main() { Router::new().route("/a", get(list).post(create)); }
"""
    project.write({"Cargo.toml": '[package]\nname = "shop"\n', "src/main.rs": source})
    callees = project.ask("graph", target="GET /a", relation="callees")
    assert "list" in callees
    assert "create" not in callees
    callers = project.ask("graph", target="create", relation="callers")
    assert "POST /a" in callers
    assert "GET /a" not in callers
