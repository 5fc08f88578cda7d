from tests.support.routes import routes


def test_a_call_through_an_interface_fills_only_the_implementation_that_it_runs(project):
    source = """\
package main

import "github.com/go-chi/chi/v5"

type Section interface{ Register(r chi.Router) }
type Pages struct{}
type Health struct{}

func (p *Pages) Register(r chi.Router)  { r.Get("/home", nil) }
func (h *Health) Register(r chi.Router) { r.Get("/health", nil) }
func NewPages() Section                 { return &Pages{} }

func main() {
	root, api := chi.NewRouter(), chi.NewRouter()
	root.Mount("/api", api)
	NewPages().Register(root)
	(&Health{}).Register(api)
}
"""
    project.write({"go.mod": "module shop\n", "main.go": source})
    assert set(routes(project)) == {"GET /home", "GET /api/health"}
