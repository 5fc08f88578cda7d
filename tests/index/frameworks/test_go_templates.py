import pytest

from tests.support.routes import defined, possible

SHOP = {
    "go.mod": "module shop\n\ngo 1.22\n",
    "models.go": """\
package main

type Author struct{ Name string }
type Book struct{ Title string }
type Shelf struct {
	Title string
	Books []Book
}

func (b Book) Author() (*Author, error) { return nil, nil }
func shout(text string) string { return text }
""",
    "main.go": """\
package main

import "html/template"

func parse(pages ...string) *template.Template {
	t := template.New("base.html").Funcs(template.FuncMap{"loud": shout})
	return template.Must(t.ParseFS(files, append([]string{"web/base.html"}, pages...)...))
}

var shelfPage, bookPage = parse("web/shelf.html"), parse("web/book.html")

func render(t *template.Template, data any) { t.Execute(nil, data) }
func shelf() { render(shelfPage, Shelf{}) }
func book() { render(bookPage, map[string]any{"Book": Book{}}) }
""",
    "web/base.html": '{{template "content" .}}\n',
    "web/shelf.html": """\
{{define "content"}}{{.Title | loud}}
{{range $i, $book := .Books}}{{.Title}}
{{with $book.Author}}{{.Name}}{{else}}{{.Title}}{{end}}
{{$.Title}}{{/* {{.Title}} */}}
{{end}}{{end}}
""",
    "web/book.html": '{{define "content"}}{{.Book.Title}}{{end}}\n',
    "web/unused.html": "{{.Title}}\n",
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def test_fields_are_typed_by_the_data_of_each_set(shop):
    assert shop.uses("Shelf.Title") == ["web/shelf.html:1", "web/shelf.html:4"]
    assert shop.uses("Book.Title") == ["web/book.html:1", "web/shelf.html:2", "web/shelf.html:3"]
    assert shop.uses("Author.Name") == ["web/shelf.html:3"]
    assert "web/unused.html:1" in possible(shop, "Book.Title")
    assert defined(shop, "web/shelf.html:1:33") == ["models.go:11"]


def test_a_rename_changes_fields_and_leaves_a_functions_key(shop):
    shop.answer("edit", edits=[{"target": "Author.Name", "rename": "Called"}])
    shop.answer("edit", edits=[{"target": "shout", "rename": "yell"}])
    text = (shop.root / "web/shelf.html").read_text()
    assert text == SHOP["web/shelf.html"].replace(".Name", ".Called")


def test_a_template_is_used_where_it_is_run(shop):
    assert shop.uses("web/book.html") == ["main.go:14", "web/base.html:1"]


def test_a_field_of_several_types_is_only_possible(shop):
    shop.write({"main.go": SHOP["main.go"] + "func other() { render(shelfPage, Book{}) }\n"})
    assert "web/shelf.html:1" in possible(shop, "Shelf.Title")
    assert "web/shelf.html:1" not in shop.uses("Shelf.Title")


def test_data_for_an_unknown_template_may_come_to_any(shop):
    shop.write({"main.go": SHOP["main.go"] + "func other() { lib.Find().Execute(nil, Book{}) }\n"})
    assert "web/shelf.html:1" in possible(shop, "Book.Title")


def test_gin_and_a_template_in_a_string(project):
    source = """\
package main

import (
	"text/template"

	"github.com/gin-gonic/gin"
)

const greeting = `Dear {{.Name}}`

func main() {
	r := gin.New()
	r.LoadHTMLGlob("views/*")
	r.GET("/", func(c *gin.Context) { c.HTML(200, "home.tmpl", gin.H{"who": &Author{}}) })
	t, _ := template.New("mail").Parse(greeting)
	t.Execute(nil, struct{ Author }{})
}
"""
    files = {name: SHOP[name] for name in ("go.mod", "models.go")}
    project.write({**files, "main.go": source, "views/home.tmpl": "{{ .who.Name }}\n"})
    assert project.uses("Author.Name") == ["main.go:9", "views/home.tmpl:1"]


@pytest.mark.parametrize(
    "other",
    [
        't.ExecuteTemplate(nil, "a.tmpl", map[string]any{"Name": 1})',
        't.ExecuteTemplate(nil, "a.tmpl", map[string]Book{})',
        't.ExecuteTemplate(nil, "a.tmpl", lib.Person{})',
    ],
)
@pytest.mark.parametrize("name", ['"a.tmpl"', "name"])
def test_a_field_that_is_also_a_key_or_a_librarys_is_only_possible(project, other, name):
    source = f"""\
package main

import (
	"example.org/lib"
	"text/template"
)

func run(name string) {{
	t := template.Must(template.ParseGlob("*.tmpl"))
	t.ExecuteTemplate(nil, {name}, Author{{}})
	{other}
}}
"""
    files = {name: SHOP[name] for name in ("go.mod", "models.go")}
    project.write({**files, "main.go": source, "a.tmpl": "{{.Name}}\n"})
    assert project.uses("Author.Name") == []
    assert "a.tmpl:1" in possible(project, "Author.Name")
