import pytest

from tests.support.routes import defined, routes

COMMON_JS = {
    "app.js": """\
const express = require("express");
const { signedIn } = require("./guards");
const app = express();
app.set("views", "views").get("/", (req, res) => res.end());
app.get("views");
app.use(process.env.PREFIX || "/api", signedIn, require("./routes"));
require("./pages")(app);
app.use("/admin", require("./admin")({}));
module.exports = app;
""",
    "guards.js": "exports.signedIn = (req, res, next) => next();\nexports.wrap = f => (...a) => f(...a);\n",
    "routes/index.js": """\
const router = require("express").Router();
const table = [
  { path: "/books", route: require("./books") },
  { path: "/shelves", route: require("./shelves") },
];
table.forEach((each) => {
  router.use(each.path, each.route);
});
module.exports = router;
""",
    "routes/books.js": """\
const { Router } = require("express");
const books = require("../books");
const { wrap } = require("../guards");
const router = new Router();
router.route("/:isbn").get(wrap(books.show)).delete([books.drop]);
router.get("/", books.list);
module.exports = router;
""",
    "routes/shelves.js": """\
const express = require("express");
const { Router } = express;
const router = (module.exports = Router());
router.get(["/all", "/page/:number(\\\\d+)?"], function (req, res) {});
""",
    "books.js": """\
const { wrap } = require("./guards");
function show(req, res) {}
const list = wrap(async (req, res) => {});
module.exports = { show, list, drop(req, res) {} };
""",
    "pages.js": """\
module.exports = function (app) {
  app.post("/login", (req, res) => {});
};
""",
    "admin.js": """\
const express = require("express");
module.exports = function (options) {
  const router = express.Router();
  for (const name of ["users", "logs"]) router.get(`/${name}`, (req, res) => {});
  return router;
};
""",
    "decoy.js": 'const cache = require("cache")();\ncache.get("/no", () => {});\n',
    "test/books.test.js": """\
const request = require("supertest");
const app = require("../app");
it("shows", () => request(app).get("/api/books/7"));
it("drops", () => request.agent(app).delete("/api/books/7"));
""",
}


@pytest.fixture
def shop(project):
    project.write(COMMON_JS)
    return project


def test_routes_of_common_js(shop):
    assert routes(shop) == {
        "GET /": "",
        "GET /api/books": "list",
        "GET /api/books/{isbn}": "show",
        "DELETE /api/books/{isbn}": "drop",
        "GET /api/shelves/all": "",
        "GET /api/shelves/page": "",
        "GET /api/shelves/page/{number}": "",
        "POST /login": "",
        "GET /admin/users": "",
        "GET /admin/logs": "",
    }


def test_supertest_uses_the_handler(shop):
    assert "test/books.test.js:3" in shop.uses("show")
    assert "test/books.test.js:4" not in shop.uses("show")
    assert defined(shop, "DELETE /api/books/7") == ["books.js:4"]


def test_middleware_selects_the_tests_that_pass_through_it(shop):
    assert "test/books.test.js" in shop.ask("impact", targets=["signedIn"])


def test_routers_that_classes_hold(project):
    project.write(
        {
            "app.ts": """\
import express, { Router } from "express";
interface Routes { router: Router }
class Users implements Routes {
  public path = "/users";
  public router = Router();
  constructor() { this.router.get(`${this.path}{/:id}`, this.list.bind(this)); }
  list() {}
}
class App {
  public app: express.Application;
  constructor(routes: Routes[]) {
    this.app = express();
    routes.forEach(({ router }) => this.app.use("/v1", router));
  }
}
new App([new Users()]);
""",
        }
    )
    assert routes(project) == {"GET /v1/users": "Users.list", "GET /v1/users/{id}": "Users.list"}


def test_what_is_not_seen_to_be_mounted_starts_with_a_hole(project):
    project.write(
        {
            "a.js": 'import { Router } from "express";\nRouter().get("/a", (req, res) => {});\n',
            "b.js": 'module.exports = (app) => app.put("/b", (req, res) => {});\n',
        }
    )
    assert set(routes(project)) == {"GET …/a", "PUT …/b"}


def test_a_table_s_entries_keep_each_path_with_its_router(project):
    script = """\
import express from "express";
const app = express(), a = express.Router(), b = express.Router();
a.get("/1", () => {});
b.get("/2", () => {});
Object.entries({ "/a": a, "/b": b }).forEach(([path, router]) => app.use(path, router));
for (const [method, path] of new Map([["put", "/3"], ["post", "/4"]])) app[method](path, () => {});
function mount(path, router) { app.use(path, router); }
mount("/c", a);
mount("/d", b);
"""
    project.write({"app.js": script})
    expected = {"GET /a/1", "GET /b/2", "PUT /3", "POST /4", "GET /c/1", "GET /d/2"}
    assert set(routes(project)) == expected
