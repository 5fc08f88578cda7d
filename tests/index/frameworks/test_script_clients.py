from tests.support.routes import possible

SERVER = """\
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/books/{isbn}")
def show(isbn): ...
@app.delete("/api/books/{isbn}")
def drop(isbn): ...
@app.get("/books/{isbn}")
def page(isbn): ...
"""
AXIOS = 'import axios from "axios";\n'
ANGULAR = 'import { HttpClient, HttpInterceptorFn } from "@angular/common/http";\n'
SENT = [
    ("show", "fetch(`/api/books/${id}?full=1`)"),
    ("drop", 'window.fetch("/api/books/" + id, { method: "DELETE" })'),
    ("drop", 'const shared = { method: "delete" };\nfetch("/api/books/1", { ...shared, body })'),
    ("show", 'fetch(new URL("/api/books/1", location.origin))'),
    ("drop", AXIOS + 'const api = axios.create({ baseURL: "/api" });\napi.delete(`books/${id}`)'),
    ("show", AXIOS + 'axios.defaults.baseURL = `${HOST}/api`;\naxios.get("/books/1")'),
    ("drop", AXIOS + 'axios({ url: "/api/books/1", method: "delete" })'),
    (
        "drop",
        AXIOS + 'const service = axios.create({ baseURL: "/api" });\n'
        "interface Options { url: string; method: string }\n"
        "function send(options: Options) { return service(options) }\n"
        'send({ url: "/books/1", method: "delete" })',
    ),
    ("show", 'import ky from "ky";\nconst k = ky.extend({ prefixUrl: "/api" });\nk("books/1")'),
    ("drop", '$fetch(`/api/books/${id}`, { method: "DELETE" })'),
    ("show", 'import useSWR from "swr";\nuseSWR(id ? `/api/books/${id}` : null, fetcher)'),
    (
        "drop",
        "function send(method, path, options) { return fetch(`/api${path}`, { method, ...options }) }\n"
        'const api = { get: (path) => send("GET", path), del: (path) => send("DELETE", path) };\n'
        'api.del("/books/1")',
    ),
    (
        "show",
        "function send({ path, ...rest }) { return fetch(`/api${path}`) }\n"
        'send({ path: "/books/1" })',
    ),
    (
        "show",
        ANGULAR
        + "const add: HttpInterceptorFn = (r, next) => next(r.clone({ url: `/api${r.url}` }));\n"
        "class Books { constructor(private http: HttpClient) {}\n"
        "one(id) { return this.http.get<Book>(`/books/${id}`) } }",
    ),
    (
        "drop",
        ANGULAR + 'class Books { http = inject(HttpClient); url = "api/books";\n'
        "drop(id) { return this.http.delete(`${this.url}/${id}`) } }",
    ),
    (
        "drop",
        'import createClient from "openapi-fetch";\nconst c = createClient({ baseUrl: "/api" });\n'
        'c.DELETE("/books/{isbn}", {})',
    ),
    (
        "drop",
        '// axios\n(options.client ?? client).delete({ url: "/api/books/{isbn}", ...options })',
    ),
    (
        "drop",
        "// axios\nfunction drop(id) { const options = { method: 'DELETE' };\n"
        "const localVarPath = `/api/books/{isbn}`.replace(`{${'isbn'}}`, id) }",
    ),
    (
        "page",
        'import { test } from "@playwright/test";\ntest("a", ({ page }) => page.goto("/books/1"))',
    ),
    (
        "show",
        "function useApi() { return { get: useCallback((url) => fetch(`/api${url}`), []) } }\n"
        'function Book() { const { get } = useApi();\nget("/books/1") }',
    ),
    ("drop", 'cy.request("DELETE", "/api/books/1")'),
    ("drop", '$.ajax({ url: "/api/books/1", type: "DELETE" })'),
    ("page", 'import "react";\nconst Form = () => <form action="/books/1" />'),
]


def test_a_request_is_a_use_of_just_its_handler(project):
    files, expected = {"app.py": SERVER}, {"show": set(), "drop": set(), "page": set()}
    for number, (handler, script) in enumerate(SENT):
        files[f"web{number}/package.json"] = "{}"
        files[f"web{number}/books.tsx"] = script + "\nexport {};\n"
        expected[handler].add(f"web{number}/books.tsx:{len(script.splitlines())}")
    project.write(files)
    assert {name: set(project.uses(f"app.{name}")) for name in expected} == expected


def test_an_unknown_client_makes_a_possible_use(project):
    project.write(
        {
            "app.py": SERVER,
            "web/a.ts": 'fetch("/status");\nexport const f = (api) => api.delete("/books/1");\n',
        }
    )
    assert project.uses("drop") == []
    assert possible(project, "drop") == ["web/a.ts:2"]


def test_other_calls_and_other_hosts_are_no_requests(project):
    script = """\
fetch("https://books.invalid/api/books/1");
new Map().get("/api/books/1");
function own() { const fetch = (key) => key; fetch("/api/books/1"); }
"""
    project.write({"app.py": SERVER, "web/a.ts": script})
    assert project.uses("show") == possible(project, "show") == []


def test_a_component_s_script_sends_requests(project):
    script = '<script setup>\nconst book = await useFetch("/api/books/1")\n</script>\n'
    project.write({"app.py": SERVER, "web/Book.vue": script})
    assert project.uses("show") == ["web/Book.vue:2"]


def test_a_client_that_is_handed_its_base_makes_a_possible_use(project):
    script = """\
export class Remote {
  constructor(baseURL) { this.axios = axios.create({ baseURL }); }
  book(id) { return this.axios.get(`/books/${id}`); }
}
"""
    project.write({"app.py": SERVER, "web/a.js": AXIOS + script})
    assert project.uses("page") == []
    assert possible(project, "page") == ["web/a.js:4"]


def test_a_path_leads_from_a_component_to_a_model(project):
    project.write(
        {
            "app.py": SERVER.replace("def show(isbn): ...", "def show(isbn): return select(Book)")
            + "class Book: ...\n",
            "web/a.tsx": 'const load = () => fetch("/api/books/1");\n'
            "export const Shelf = () => <button onClick={() => load()} />;\n",
        }
    )
    path = project.ask("graph", target="Shelf", to="Book")
    assert "GET /api/books/{isbn}" in path
    assert "app.py:9 Book" in path
