from tests.support.routes import routes

SHOP = {
    "make.ts": 'import { OpenAPIHono } from "@hono/zod-openapi";\n'
    "export const make = () => new OpenAPIHono();\n",
    "books.ts": """\
import { make } from "./make";
export function show() {}
export function drop() {}
export default make().get("/:isbn{[0-9]+}", show).delete(drop).on(["PUT", "PATCH"], "/all", drop);
""",
    "shelves.ts": """\
import { createRoute } from "@hono/zod-openapi";
import { make } from "./make";
const one = createRoute({ method: "get", path: "/{id}", responses: {} });
export const shelves = make().openapi(one, (c) => c.get("user"));
""",
    "app.ts": """\
import { Hono } from "hono";
import books from "./books";
import { shelves } from "./shelves";
export const app = new Hono().basePath("/api");
app.route("/books", books).route("/shelves", shelves);
app.get("/files/*", (c) => c.text(""));
""",
    "app.test.ts": """\
import { app } from "./app";
it("shows", () => app.request("/api/books/7"));
it("drops", () => app.request("/api/books/7", { method: "DELETE" }));
""",
}


def test_each_router_of_a_factory_has_its_own_routes(project):
    project.write(SHOP)
    assert routes(project) == {
        "GET /api/books/{isbn}": "show",
        "DELETE /api/books/{isbn}": "drop",
        "PUT /api/books/all": "drop",
        "PATCH /api/books/all": "drop",
        "GET /api/shelves/{id}": "",
        "GET /api/files/{...}": "",
    }


def test_an_application_s_request_uses_the_handler(project):
    project.write(SHOP)
    assert project.uses("show") == ["app.test.ts:2", "books.ts:4"]
