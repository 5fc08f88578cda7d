import pytest

from tests.support.routes import defined, routes

MODULE = {"go.mod": "module shop\n\ngo 1.22\n"}
STANDARD = """\
package main

import "net/http"

type files struct{}

func (files) ServeHTTP(w http.ResponseWriter, r *http.Request) {}
func show(w http.ResponseWriter, r *http.Request) {}
func home(w http.ResponseWriter, r *http.Request) {}
func list(db any) http.HandlerFunc { return func(w http.ResponseWriter, r *http.Request) {} }
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
}

type bus struct{}

func (bus) Handle(topic string, f any) {}

func api() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /books/{isbn}", guard(http.HandlerFunc(show)))
	mux.Handle(http.MethodPost+" /books", list(nil))
	return guard(mux)
}

func main() {
	http.HandleFunc("GET shop.test/{$}", home)
	http.Handle("/files/", &files{})
	http.Handle("/api/", http.StripPrefix("/api", api()))
	bus{}.Handle("/no", home)
}
"""
REQUESTS = """\
package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestShow(t *testing.T) {
	httptest.NewRequest(http.MethodGet, fmt.Sprintf("/api/books/%d", next()), nil)
	server := httptest.NewServer(nil)
	server.Client().Post(server.URL+"/api/books", "", nil)
	for _, each := range []struct{ method, url string }{{"GET", "/"}, {"PUT", "/api/books/1"}} {
		http.NewRequest(each.method, each.url, nil)
	}
}
"""


@pytest.fixture
def shop(project):
    return project.write({**MODULE, "main.go": STANDARD, "main_test.go": REQUESTS})


def test_net_http(shop):
    assert routes(shop) == {
        "GET /": "home",
        "ANY /files/{...}": "files.ServeHTTP",
        "GET /api/books/{isbn}": "show",
        "POST /api/books": "list",
    }
    assert defined(shop, "GET /files/a/b.txt") == ["main.go:7"]


def test_a_request_is_a_use_of_its_handler(shop):
    assert shop.uses("show") == ["main.go:21", "main_test.go:11"]
    assert shop.uses("POST /api/books")[-1] == "main_test.go:13"
    assert shop.uses("home")[-1] == "main_test.go:15"


def test_requests_are_found_beside_a_builder_and_a_string_that_is_made_of_itself(shop):
    calls = "".join(f'\tbuild(base + "/api/books/" + id{n} + rest).send()\n' for n in range(40))
    rewrites = "".join(f"func r{n}(e *entry) {{ e.url = e.url + e.url }}\n" for n in range(8))
    client = f"""package main
import "net/http"
type entry struct{{ url string }}
type builder struct{{ path string }}
func build(path string) *builder {{ return &builder{{path: path}} }}
func (b *builder) send() {{ http.NewRequest("GET", b.path, nil) }}
func open(e *entry) {{ http.Get(e.url) }}
func fetch() {{ http.Get("/api/books/1") }}
func all() {{
{calls}}}
{rewrites}"""
    assert "client.go:8" in shop.write({"client.go": client}).uses("show")


def test_gins_groups_go_through_parameters_and_assignments(project):
    source = """\
package main

import "github.com/gin-gonic/gin"

type server struct{ *gin.Engine }

func show(c *gin.Context) {}
func auth(c *gin.Context) {}

func crud(parent *gin.RouterGroup, name string) {
	parent.Group(name).Use(auth).GET("/:id", auth, show)
}

func plugin(group *gin.RouterGroup) { group.GET("/echo", show) }

func main() {
	s := server{Engine: gin.Default()}
	g := s.Group("/v1")
	crud(g, "books")
	g = s.Group("/v2/")
	crud(g, "shelves")
	g.Match([]string{"PUT", "POST"}, "", show)
	s.Handle("DELETE", "/files/*rest", func(c *gin.Context) {})
}
"""
    assert routes(project.write({**MODULE, "main.go": source})) == {
        "GET /v1/books/{id}": "show",
        "GET /v2/shelves/{id}": "show",
        "PUT /v2/": "show",
        "POST /v2/": "show",
        "DELETE /files/{rest...}": "",
        "GET …/echo": "show",
    }


def test_chi(project):
    source = """\
package main

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

type admin struct{ http.Handler }
type cache struct{}

func (cache) Get(key string, into any) {}
func show(w http.ResponseWriter, r *http.Request) {}
func drop(w http.ResponseWriter, r *http.Request) {}

func newAdmin() *admin {
	r := chi.NewRouter()
	r.Method("PUT", "/users", http.HandlerFunc(show))
	return &admin{Handler: r}
}

func books(r chi.Router) {
	r.Group(func(r chi.Router) { r.With(nil).Get("/{id:[0-9]+}", show) })
}

func add(r chi.Router, path string, handler http.HandlerFunc) { r.Delete(path, handler) }

func main() {
	r := chi.NewRouter()
	r.Route("/api", func(r chi.Router) {
		r.Route("/books", books)
		r.Mount("/admin", newAdmin())
		add(r, "/a", show)
	})
	add(r, "/b", drop)
	r.Handle("/static/*", http.FileServer(nil))
	cache{}.Get("/no", show)
}
"""
    assert routes(project.write({**MODULE, "main.go": source})) == {
        "GET /api/books/{id}": "show",
        "PUT /api/admin/users": "show",
        "DELETE /api/a": "show",
        "DELETE /b": "drop",
        "ANY /static/{...}": "",
    }


def test_gorilla_with_a_table_of_routes_and_echo(project):
    source = """\
package main

import (
	"net/http"

	"github.com/gorilla/mux"
	"github.com/labstack/echo/v4"
)

type route struct {
	Method, Path string
	Handler      http.HandlerFunc
}

var table = []route{{"GET", "/a", show}, {Method: "PUT", Path: "/b", Handler: save}}

func show(w http.ResponseWriter, r *http.Request) {}
func save(w http.ResponseWriter, r *http.Request) {}
func ping(c echo.Context) error { return nil }

func main() {
	api := mux.NewRouter().StrictSlash(true).PathPrefix("/api").Subrouter()
	api.HandleFunc("/c/{id}", show).Methods("GET", "POST").Name("c")
	for _, each := range table {
		api.Methods(each.Method).Path(each.Path).Handler(each.Handler)
	}
	echo.New().Group("/e").GET("/:id", ping, nil)
}
"""
    assert routes(project.write({**MODULE, "main.go": source})) == {
        "GET /api/a": "show",
        "PUT /api/b": "save",
        "GET /api/c/{id}": "show",
        "POST /api/c/{id}": "show",
        "GET /e/{id}": "ping",
    }
