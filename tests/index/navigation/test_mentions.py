"""Every occurrence of a name is a use, something else, prose, or possible with a reason."""

import pytest

PAGE = {"page.py": "class Page:\n    title = ''\n    def full_name(self): ...\ndef render_all(): ...\n"}  # fmt: skip
GO = {"go.mod": "module m\n", "m.go": "package m\ntype Page struct{ Title string; draft bool }\nfunc Render() {}\n"}  # fmt: skip
BEAN = {"Owner.java": "package a;\nclass Owner {\n  String getPhone() { return null; }\n  int age;\n}\n"}  # fmt: skip
URLS = {"U.cs": "namespace Shop;\nclass Urls { public string ApiBase { get; set; } }\n"}
POST = {"P.php": "<?php\nclass Post extends Model {\n function hasImage() {}\n function scopeLastMonth() {}\n function getFullNameAttribute() {}\n}\n"}  # fmt: skip
STORY = {"s.rb": "class Story\n  def tag_list=(v); end\n  def full_name; end\nend\n"}
SEARCH = {"s.rb": "class Search\n  def run; @size = 1; end\nend\n"}
CARD = {"card.js": "export class UserCard { itemCount = 0 }\n"}

TEMPLATE, MARKUP, STRING = "in a template", "in markup", "in a string"
LIBRARY = "on a library's value"
CONFIGURATION, OTHER = "in a configuration file", "in another language"

UNEXPLAINED = [
    (PAGE, "Page.title", "a.html", "<p>{{ page.title }}</p>", TEMPLATE),
    (PAGE, "Page.title", "a.html", '<a class="x {% if p.title %}y{% endif %}"></a>', TEMPLATE),
    (PAGE, "Page.title", "a.html", "<!-- {{ page.title }} -->", TEMPLATE),
    (PAGE, "Page.title", "a.html", '<input name="title">', MARKUP),
    (PAGE, "Page.title", "a.html", "<script>show(data.title)</script>", OTHER),
    (PAGE, "Page.title", "a.erb", "<p><%= page.title %></p>", TEMPLATE),
    (PAGE, "Page.title", "a.cshtml", "<p>@Model.title</p>", TEMPLATE),
    (PAGE, "render_all", "a.cshtml", "@if (ok &&\n render_all()) { <p></p> }", TEMPLATE),
    (PAGE, "Page.title", "a.html", "@for (a of title; track a) { <p></p> }", TEMPLATE),
    (PAGE, "Page.title", "a.ts", "const t = `<li *for='let a of title'></li>`", STRING),
    (PAGE, "Page.title", "a.pug", "each a of title", TEMPLATE),
    (PAGE, "Page.title", "mail/hello.txt", "Dear {{ page.title }}", TEMPLATE),
    (PAGE, "Page.title", "a.xaml", '<Label Text="{Binding title}"/>', MARKUP),
    (PAGE, "Page.title", "a.yml", "order: [title]", CONFIGURATION),
    (PAGE, "Page.title", "a.unheard-of", "sort -title", CONFIGURATION),
    (PAGE, "Page.title", "a.sql", "select title from page", OTHER),
    (PAGE, "Page.title", "a.ts", "interface Row { title: string }", OTHER),
    (PAGE, "Page.title", "a.py", "getattr(x, 'title')", STRING),
    (PAGE, "Page.title", "a.py", "fields = 'id title body'.split()", STRING),
    (PAGE, "Page.title", "a.py", "'this is {self.title}'.format(self=x)", STRING),
    (PAGE, "Page.title", "a.py", "run('select title from page where a is not null')", STRING),
    (PAGE, "Page.title", "a.py", "x = 'id\\ntitle'", STRING),
    (PAGE, "Page.title", "a.py", "@validator('title')\ndef f(): ...", "in an annotation's argument"),
    (PAGE, "Page.title", "a.py", "'''>>> p.title'''".replace("'''>", "'''\n>"), "in a comment's code"),
    (PAGE, "Page", "test_a.py", "assert said == 'expected a Page here'", STRING),
    (PAGE, "render_all", "a.py", "patch('page.render_all')", STRING),
    (PAGE, "render_all", "Procfile", "web: serve page:render_all", CONFIGURATION),
    (PAGE, "render_all", "a.sh", "python -c 'import page; page.render_all()'", STRING),
    (PAGE, "page.py", "Dockerfile", "CMD python page.py", CONFIGURATION),
    (GO, "Page.Title", "a.tmpl", "{{ .Title }}", TEMPLATE),
    (GO, "Page.Title", "a.go", 'package m\nvar t = "{{.Title}}"', STRING),
    (GO, "Render", "a.go", "package m\n//go:generate wrap -func Render", "in a comment's code"),
    ({"m.go": "package m\nconst Accept = 1\n"}, "Accept", "a.go", 'package m\nimport "lib.test/http"\nvar h = http.Header{Accept: nil}', "as a key of a library's type"),
    ({}, "User", "a.ts", "export function f() { class User {}; register(User) }; expect('User')", STRING),
    (BEAN, "Owner.getPhone", "a.html", '<td th:text="${owner.phone}"></td>', TEMPLATE),
    (BEAN, "Owner.getPhone", "a.kt", "fun f(o: Owner) = o.phone", OTHER),
    (BEAN, "Owner.getPhone", "A.java", 'class A { String f = "phone"; }', STRING),
    (BEAN, "Owner.age", "a.jsp", "<%= o.getAge() %>", TEMPLATE),
    (CARD, "UserCard", "a.html", "<user-card></user-card>", MARKUP),
    (CARD, "UserCard.itemCount", "a.html", '<x-list item-count="1"/>', MARKUP),
    (CARD, "UserCard.itemCount", "a.yml", "- ITEM_COUNT=1", CONFIGURATION),
    (CARD, "UserCard.itemCount", "a.vue", '<template><List :item-count="1"/></template>', MARKUP),
    (CARD, "UserCard", "a.js", "/** @type {Array<UserCard>} */ let a", "in a JSDoc type"),
    (PAGE, "Page.title", "a.cshtml", '<a class="btn @Model.title"></a>', MARKUP),
    (PAGE, "Page.title", "a.vm", '<a class="$p.title"></a>', MARKUP),
    (PAGE, "Page.title", "a.py", "from lib import current_page\ncurrent_page.title", LIBRARY),
    (PAGE, "Page.full_name", "a.py", "from flask import g\ng.it.full_name()", LIBRARY),
    (PAGE, "Page.full_name", "a.py", "import w\nclass A(w.Proxy):\n  def f(s): s.full_name()", LIBRARY),
    ({"site/settings/base.py": "DEBUG = 1\n"}, "DEBUG", "a.py", "from django.conf import settings\nsettings.DEBUG", LIBRARY),
    (POST, "hasImage", "a.php", "<?php\nclass A extends Json { function f() { $this->hasImage(); } }", LIBRARY),
    (POST, "scopeLastMonth", "a.php", "<?php\nPost::lastMonth();", "not resolved"),
    (POST, "getFullNameAttribute", "a.blade.php", "<p>{{ $p->full_name }}</p>", TEMPLATE),
    (POST, "Post", "a.blade.php", "<x-post></x-post>", MARKUP),
    (STORY, "Story.tag_list=", "a.erb", "<%= f.text_field :tag_list %>", TEMPLATE),
    (STORY, "Story.tag_list=", "a.rb", "permit(:tag_list)", STRING),
    (STORY, "Story.full_name", "a.rb", "class A < SimpleDelegator\n  def f = full_name\nend", LIBRARY),
    (URLS, "ApiBase", "appsettings.json", '{"urls": {"apiBase": ""}}', CONFIGURATION),
    (URLS, "ApiBase", "compose.yml", "- Urls__ApiBase=x", CONFIGURATION),
    (URLS, "ApiBase", "a.js", "const f = (r) => r.apiBase", OTHER),
    (URLS, "ApiBase", "A.cs", "using Lib;\nnamespace Shop;\nclass A { object F(Box b) => b.Get<Urls>().ApiBase; }", "receiver unknown"),
    (GO, "Page.Title", "a.go", 'package m\nimport "x.y/lo"\nvar t = lo.Must(Page{}).Title', "receiver unknown"),
    ({"B.svelte": "<script>\nconst { errorList } = $props()\n</script>\n"}, "B.svelte#errorList", "A.svelte", "<B errorList={[]} />", MARKUP),
    (CARD, "UserCard", "a.js", "export const a = new UserCard()", "with no import"),
    (STORY, "Story.full_name", "a.rb", "x = {full_name: 1}", STRING),
    (SEARCH, "s.rb:2:12", "a.erb", "<%= @size %>", TEMPLATE),
    ({"l.rs": "pub fn halve() {}\n"}, "halve", "a.rs", "/// ```\n/// l::halve();\n/// ```\nfn f() {}", "in a comment's code"),
    ({"a.rb": "class A\n  def check; end\nend\n"}, "A.check", "b.rb", "class B\n  run if: :check\nend", STRING),
]  # fmt: skip

EXPLAINED = [
    (PAGE, "Page.title", "a.html", '<title>The title</title><a title="x" class="title card-title">'),
    (PAGE, "Page.title", "a.html", "{# page.title #}<!-- title --><style>.title {}</style>"),
    (PAGE, "Page.title", "a.tsx", 'const a = <p title="title" className="title">title</p>'),
    (PAGE, "Page.title", "a.py", "'''The title.'''\n# title\ntitle = 1\nlog('the title is empty')"),
    (PAGE, "Page.title", "a.py", "subtitle = 'subtitle title_page'"),
    (PAGE, "Page.title", "a.js", "const title = 1; title + 1"),
    (PAGE, "Page.title", "a.yml", "# title\nhelp: set the title of a page"),
    (PAGE, "render_all", "a.html", "<p>Call <code>render_all</code>.</p>"),
    (PAGE, "Page.title", "a.css", ".title { color: red }"),
    (PAGE, "Page.title", "README.md", "{{ page.title }}"),
    (PAGE, "Page.title", "notes.md", "`page.title`"),
    (PAGE, "Page.title", "package-lock.json", '{"title": 1}'),
    (PAGE, "Page.title", "locales/de.json", '{"title": "Titel"}'),
    (PAGE, "render_all", "a.py", "open('templates/render_all.html'); get('/render_all/')"),
    (PAGE, "page.py#render_all", "other.py", "def render_all(): ...\npatch('other.render_all')"),
    (PAGE, "Page.title", "a.py", "from lib import window\nwindow.title, 'a'.title()"),
    (PAGE, "Page.full_name", "a.py", "import lib\nlib.full_name()"),
    (POST, "hasImage", "a.php", "<?php\nclass Note extends Model { function f() { $this->hasImage(); } }"),
    (URLS, "Shop.Urls", "A.cs", "using Web.Urls;\nnamespace Pages.Urls;"),
    ({"a.c": "int total(void) {}\n"}, "total", "b.c", "/* total */\n#define A 1 // total\n#include \"total.h\""),
    ({"A.cls": "class A { void total() {} }\n"}, "total", "B.cls", "/* total */ class B {} // total"),
    (SEARCH, "s.rb:2:12", "a.erb", "<%= f.size size: :size %>"),
    ({"l.rs": "pub fn z() {}\n"}, "z", "a.rs", "macro_rules! m { ($z:ident) => { 'z' } }"),
    (URLS, "ApiBase", "A.cs", "class A { void F() { Lib.Add(apiBase: 1); } }"),
    (GO, "Render", "a_test.go", 'package m\nvar s = "Render"'),
    (GO, "Page.draft", "a.tmpl", "{{ .draft }}"),
    (CARD, "UserCard", "a.test.js", "describe('UserCard', () => {})"),
    (CARD, "UserCard", "a.html", '<p id="user-card"></p>'),
    (CARD, "UserCard", "a.js", "import './UserCard'\n/** Not a UserCard. */"),
    ({"a.ts": "export interface A { type: 1 }\n"}, "A.type", "b.ts", "import type { A } from './a'"),
    ({"a.py": "def f():\n    size = 1\n    return size, 'size'\n"}, "a.py:2:5", "b.yml", "size: 1"),
]  # fmt: skip


def possible(bench, target, **arguments):
    answer = bench.project.answer("references", target=target, possible=True, **arguments)
    assert not answer.candidates
    return [(use.path, use.reason) for use in answer.possible]


@pytest.mark.parametrize(("files", "target", "path", "text", "reason"), UNEXPLAINED)
def test_an_unexplained_occurrence_is_possible(bench, files, target, path, text, reason):
    bench.write({**files, path: text + "\n"})
    assert set(possible(bench, target)) == {(path, reason)}


@pytest.mark.parametrize(("files", "target", "path", "text"), EXPLAINED)
def test_prose_and_other_things_are_not(bench, files, target, path, text):
    assert possible(bench.write({**files, path: text + "\n"}), target) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_template_as_windows_saves_it(bench, encoding):
    text = "<p>Voilà la première page.</p>\r\n<p>{{ page.title }}</p>\r\n"
    bench.write({**PAGE, "a b.HTML": text.encode(encoding)})
    (use,) = bench.project.answer("references", target="Page.title").possible
    assert (use.line, use.column, use.reason) == (2, 12, TEMPLATE)


def test_a_change_to_a_template_alone_is_seen(bench):
    assert possible(bench.write({**PAGE, "a.html": "{{ p.title }}"}), "Page.title")
    assert not possible(bench.write({"a.html": "{{ p.other }}"}), "Page.title")


def test_a_common_name_gets_counts_and_the_likeliest(bench):
    others = {f"t/{n:02}.html": "{{ title }}\n" for n in range(70)}
    bench.write({**PAGE, **others, "z.html": "{{ page.title }}\n", "a.py": "x = 'title'\n"})
    lines = bench.project.ask("references", target="Page.title").split("\n")
    assert lines[:2] == [
        "no certain uses",
        "72 possible (71 in a template, 1 in a string); `possible` lists all, and the likeliest are:",
    ]
    assert "z.html:1" in lines and len(lines) < 10
    assert len(possible(bench, "Page.title", limit=100)) == 72
    assert possible(bench, "Page.title", path="z.html") == [("z.html", TEMPLATE)]

    edit = {"target": "Page.title", "rename": "heading"}
    lines = bench.project.ask("edit", edits=[edit]).split("\n")
    assert lines[2:4] == ["72 possible uses, to check by hand:", " z.html:1 in a template"]
    assert lines[-1].startswith("cut short: 52 more in 52 files (")


def test_a_rename_lists_every_line_of_some_dozens_of_files(bench):
    bench.write(PAGE | {f"t/{n:02}.html": "{{ p.full_name }}\n" * 2 for n in range(40)})
    lines = bench.edit(target="Page.full_name", rename="label").split("\n")
    assert lines[3:43] == [f" t/{n:02}.html:1,2 in a template" for n in range(40)]


@pytest.mark.parametrize("mark", ["{{", "{# ", "<!--", "<script ", '<a "', "<style ", "${", "<%#"])
def test_marks_that_are_never_closed_hide_nothing(bench, mark):
    bench.write({**PAGE, "a.html": "<p></p>" + mark * 50_000 + "\npage.title\n"})
    assert possible(bench, "Page.title") == [("a.html", TEMPLATE)]


def test_a_deletion_lists_them_and_graph_counts_them(bench):
    bench.write({**PAGE, "a.html": "{{ p.full_name }}\n"})
    callers = bench.project.ask("graph", target="Page.full_name", relation="callers")
    assert callers.endswith("callers: none certain\n 1 possible")
    answer = bench.edit(target="Page.full_name", place="delete")
    assert " a.html:1 in a template" in answer and "no uses" not in answer


def test_a_parameter_is_sought_where_its_function_is_handed_over(bench):
    urls = "from views import show\nurls = [path('<int:pk>', show)]\n"
    bench.write({"views.py": "def show(pk): ...\n", "urls.py": urls, "a.py": "x = 'pk'\n"})
    assert possible(bench, "views.py:1:10") == [("urls.py", STRING)]


def test_a_field_as_a_step_of_a_keyword(bench):
    model = "from orm import Model\nclass A(Model):\n    size = 1\nA.rows.filter(size__gt=1)\n"
    assert possible(bench.write({"a.py": model}), "A.size") == [("a.py", "in a longer name")]


def test_what_a_syntax_error_hides_is_possible(bench):
    bench.write(
        {"a.py": "def total(): ...\n", "b.py": "from a import total\nx = $ ? total ! $ (\ny = 1\n"}
    )
    assert possible(bench, "total") == [("b.py", "in code with a syntax error")]


def test_an_import_that_could_not_be_followed(bench):
    bench.write(
        {"src/u.js": "export function f() {}\n", "m.js": "import { f } from '~/u/x'\nf()\n"}
    )
    assert (
        possible(bench, "src/u.js#f")
        == [("m.js", "through an import that could not be followed")] * 2
    )


def test_source_that_is_not_indexed_is_named(project):
    use = "from page import render_all\n"
    project.write(PAGE | {".gitignore": "gen/\nlocal.py\n.venv/\n", "gen/deep/a.py": use})
    project.write({"local.py": use, "big.py": use + "#" * 3000, ".venv/a.py": use, "gen/b.py": ""})
    project.write({".lodemap.toml": "max_file_bytes = 2000\n"}).commit()
    named = "big.py (oversized), gen/deep/a.py (ignored), local.py (ignored)"
    warning = f"render_all also stands in files that are not indexed: {named}"
    assert project.answer("references", target="render_all").warnings == [warning]
    for edit in {"rename": "other"}, {"place": "delete"}:
        assert warning in project.ask(
            "edit", edits=[{"target": "render_all", **edit}], preview=True
        )
    project.write({"gen/deep/a.py": "", "local.py": "", "big.py": ""})
    assert not project.answer("references", target="render_all").warnings


def test_a_line_that_names_the_owner_is_the_likeliest(bench):
    others = {f"a{n}.php": f"<?php view('admin.a{n}.index');" for n in range(11)}
    route = {"z/r.php": "<?php get([Feed::class, 'index']);"}
    bench.write({"F.php": "<?php class Feed { function index() {} }", **others, **route})
    assert "z/r.php:1" in bench.project.ask("references", target="Feed.index")
