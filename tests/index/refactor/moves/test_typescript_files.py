import json

import pytest

A = "export const a = 1;\n"


def config(**options):
    return json.dumps({"compilerOptions": options})


def doubts(answer):
    return [f"{d['path']}:{d['line']} {d['why']}" for d in answer["edits"][0].get("possible", [])]


@pytest.mark.parametrize(
    "form",
    [
        "import { a } from '%s'",
        'import type { A } from "%s";',
        "import '%s';",
        "export * from '%s';",
        "export { a as b } from '%s';",
        "import a = require('%s');",
        "const { a } = require('%s');",
        "const a = await import(/* webpackChunkName: 'a' */ '%s');",
        "const a = import(`%s`);",
        "type A = import('%s').B<string>;",
        "jest.mock('%s', () => ({}));",
        "vi.mock(import('%s'));",
        "const a = vi.importActual<object>('%s');",
        "f('import', require('%s'));",
        "vi.importActual<typeof import('%s')>('b');",
        "require.resolve('%s');",
        "declare module '%s' {}",
        "/** @type {import('%s').A} */\nlet a;",
        "/** @import { A } from '%s' */\nlet a;",
    ],
)
def test_each_form_of_import_is_mended(bench, form):
    bench.write({"a.ts": A, "use.ts": form % "./a" + "\n"})
    assert not doubts(bench.data(target="a.ts", move="lib/b.ts"))
    assert bench.text("use.ts") == form % "./lib/b" + "\n"


@pytest.mark.parametrize(
    ("old", "written", "new", "expected"),
    [
        ("src/a.ts", "./a.js", "src/x/b.ts", "./x/b.js"),
        ("src/a.ts", "./a.ts", "src/b.tsx", "./b.tsx"),
        ("src/a.js", "./a.js", "src/a.ts", "./a.js"),
        ("src/a.ts", "./a.js", "src/a.mts", "./a.mjs"),
        ("src/a.ts", "./a", "src/a/index.ts", "./a"),
        ("src/a.d.ts", "./a", "b.d.ts", "../b"),
        ("src/a.b.ts", "./a.b", "src/c.d.e.ts", "./c.d.e"),
        ("src/a/index.ts", "./a", "src/b/index.ts", "./b"),
        ("src/a/index.ts", "./a/", "src/b/index.ts", "./b/"),
        ("src/a/index.ts", "./a/index", "src/b/index.ts", "./b/index"),
        ("src/a/index.ts", "./a/index.js", "src/b.ts", "./b.js"),
        ("src/a/index.ts", "./a", "src/a/main.ts", "./a/main"),
        ("src/index.ts", ".", "src/main.ts", "./main"),
        ("src/a.ts", "./a", "src/it's.ts", "./it\\'s"),
        ("src/a.ts", "@/a", "src/x/b.ts", "@/x/b"),
        ("src/a.ts", "@/a", "other/b.ts", "../other/b"),
        ("src/ui/a.ts", "@ui/a", "src/ui/x/a.ts", "@ui/x/a"),
        ("src/ui/a.ts", "@ui/a", "src/x/a.ts", "@/x/a"),
        ("src/a.ts", "src/a", "src/x/a.ts", "src/x/a"),
        ("src/a.ts", "#own/a.js", "src/x/a.ts", "#own/x/a.js"),
        ("web/a.ts", "~web/a", "web/x/a.ts", "~web/x/a"),
        ("src/a.css", "./a.css", "src/x/a.css", "./x/a.css"),
        ("src/a.json", "./a", "src/x/a.json", "./x/a"),
        ("src/a.svg", "@/a.svg?raw", "src/x/a.svg", "@/x/a.svg?raw"),
        ("src/A.vue", "./A.vue", "src/x/B.vue", "./x/B.vue"),
    ],
)
def test_a_specifier_keeps_its_style(bench, old, written, new, expected):
    paths = {"@/*": ["src/*"], "@ui/*": ["src/ui/*"]}
    bench.write(
        {
            "tsconfig.json": config(baseUrl=".", paths=paths),
            "package.json": '{"imports": {"#own/*": "./src/*"}}',
            "vite.config.ts": "export default { resolve: { alias: { '~web': '/web' } } };\n",
            "src/use.ts": f"import '{written}';\n",
            "src/ui/stays.ts": A,
            old: "{}\n",
        }
    )
    bench.edit(target=old, move=new)
    assert bench.text("src/use.ts") == f"import '{expected}';\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import './b'; import 'react';", "import '../b'; import 'react';"),
        ("import logo from './logo.png';", "import logo from '../logo.png';"),
        ("/// <reference path='b.ts' />", "/// <reference path='../b.ts' />"),
        ("new URL('./logo.png', import.meta.url);", "new URL('../logo.png', import.meta.url);"),
        ("join(__dirname, 'views', 'a');", "join(__dirname, '..', 'views', 'a');"),
        ("read(__dirname + '/views');", "read(__dirname + '/../views');"),
        ("import(`./lang/${code}.js`);", "import(`../lang/${code}.js`);"),
        ("require('./lang/' + code);", "require('../lang/' + code);"),
        ("f({ styleUrls: ['./a.css', 'b.css'] });", "f({ styleUrls: ['../a.css', '../b.css'] });"),
        (
            "// import './b';\nconst s = `import './b'`;",
            "// import './b';\nconst s = `import './b'`;",
        ),
    ],
)
def test_the_paths_in_a_moved_file(bench, before, after):
    bench.write({"a.ts": before + "\n", "b.ts": A, "logo.png": b"\x89PNG\0\0"})
    assert not doubts(bench.data(target="a.ts", move="x/a.ts"))
    assert bench.text("x/a.ts") == after + "\n"


def test_an_import_of_what_is_yet_to_be_built(bench):
    bench.write({"a.ts": "import './built/x';\n"}).edit(target="a.ts", move="x/a.ts")
    assert bench.text("x/a.ts") == "import '../built/x';\n"


def test_a_component_and_a_style_sheet(bench):
    component = (
        "<script setup>\nimport { a } from '%sa'\n</script>\n"
        '<template><img src="%slogo.png"></template>\n'
    )
    bench.write(
        {"A.vue": component % ("./", "./"), "a.ts": A, "a.css": "a { x: url(./logo.png) }\n"}
    )
    bench.write({"logo.png": b"\x89PNG\0\0"}).edit(target="A.vue", move="ui/A.vue")
    bench.edit(target="logo.png", move="ui/logo.png")
    assert bench.text("ui/A.vue") == component % ("../", "./")
    assert bench.text("a.css") == "a { x: url(./ui/logo.png) }\n"


def test_a_folder_takes_its_alias_along(bench):
    bench.write(
        {
            "tsconfig.json": config(paths={"@ui/*": ["./src/ui/*"]}),
            "src/ui/a.ts": "import './b';\nimport '../use';\n",
            "src/ui/b.ts": A,
            "src/use.ts": "import '@ui/a';\nimport './ui/b';\n",
        }
    )
    assert not doubts(bench.data(target="src/ui", move="src/shared/widgets"))
    assert bench.text("tsconfig.json") == config(paths={"@ui/*": ["./src/shared/widgets/*"]})
    assert bench.text("src/shared/widgets/a.ts") == "import './b';\nimport '../../use';\n"
    assert bench.text("src/use.ts") == "import '@ui/a';\nimport './shared/widgets/b';\n"


def test_a_file_that_would_hide_a_folder_s_index(bench):
    bench.write({"a/index.ts": A, "b.ts": A, "use.ts": "import './a';\n"})
    bench.edit(target="b.ts", move="a.ts")
    assert bench.text("use.ts") == "import './a/index';\n"


def test_packages_of_a_workspace(bench):
    exports = {".": "./src/index.ts", "./tools/*": "./src/tools/*.ts"}
    bench.write(
        {
            "lib/package.json": json.dumps({"name": "lib", "exports": exports}),
            "lib/src/index.ts": A,
            "lib/src/tools/a.ts": A,
            "lib/src/tools/z.ts": A,
            "app/package.json": '{"dependencies": {"lib": "workspace:*"}}',
            "app/use.ts": "import 'lib';\nimport 'lib/tools/a';\n",
        }
    )
    assert not doubts(bench.data(target="lib/src/index.ts", move="lib/src/main.ts"))
    bench.edit(target="lib/src/tools/a.ts", move="lib/src/tools/b.ts")
    assert '".": "./src/main.ts"' in bench.text("lib/package.json")
    assert bench.text("app/use.ts") == "import 'lib';\nimport 'lib/tools/b';\n"


NEXT = '{"dependencies": {"next": "15"}}'


@pytest.mark.parametrize(
    ("files", "old", "new", "doubt"),
    [
        (
            {"a.ts": "read(__dirname);\n"},
            "a.ts",
            "x/a.ts",
            "x/a.ts:1 may depend on the file's place",
        ),
        (
            {"a.ts": "stub('./b');\n", "b.ts": A},
            "a.ts",
            "x/a.ts",
            "x/a.ts:1 may be the path of b.ts",
        ),
        ({"u.ts": "import.meta.glob('./p/*.ts');\n"}, "p/a.ts", "a.ts", "u.ts:1 may load p/a.ts"),
        ({"u.ts": "import(`./p/${name}`);\n"}, "a.ts", "p/a.ts", "u.ts:1 may now load p/a.ts"),
        (
            {"u.js": "readdirSync(join(__dirname, 'p'));\n"},
            "p/a.js",
            "a.js",
            "u.js:1 may load p/a.js",
        ),
        ({"package.json": NEXT}, "app/a/page.tsx", "app/b/page.tsx", "next finds such a file"),
        ({"tsconfig.json": '{"include": ["src"]}'}, "src/a.ts", "a.ts", "inputs of tsconfig.json"),
        ({"tsconfig.json": config(rootDir="src")}, "src/a.ts", "a.ts", "inputs of tsconfig.json"),
        ({"p/package.json": "{}"}, "p/a.ts", "a.ts", "leaves the package of p/package.json"),
        (
            {"package.json": '{"main": "dist/a.js"}'},
            "src/a.ts",
            "src/b.ts",
            "package.json:1 an entry",
        ),
        (
            {"__snapshots__/a.test.ts.snap": "x"},
            "a.test.ts",
            "b.test.ts",
            "__snapshots__/b.test.ts.snap",
        ),
        ({"a.d.ts": A}, "a.js", "b.js", "a.d.ts belongs to it by name"),
        ({}, "a.test.ts", "a.ts", "a test runner finds such a file by its name"),
        ({}, "a.js", "a.mjs", "is no longer read as a .js file"),
    ],
)
def test_doubts(bench, files, old, new, doubt):
    found = doubts(bench.write({old: A} | files).data(target=old, move=new))
    assert len(found) == 1 and doubt in found[0]


def test_a_file_beside_a_route_is_no_route(bench):
    bench.write(
        {
            "package.json": NEXT,
            "app/a/form.tsx": A,
            "tsconfig.json": '{"include": ["**/*/**/*.tsx"]}',
        }
    )
    assert not doubts(bench.data(target="app/a/form.tsx", move="ui/form.tsx"))


def test_settings_that_a_tool_finds_by_their_place(bench):
    manifest = '{"devDependencies": {"jasmine": "5"}}'
    bench.write({"package.json": manifest, "spec/support/jasmine.json": "{}", "a.js": A})
    found = doubts(bench.data(target="spec/support", move="spec/help"))
    assert found == ["spec/help/jasmine.json:1 jasmine finds such a file by its place"]


def test_tests_that_leave_their_folder(bench):
    bench.write({"test/a.test.js": "it('works', () => {});\n"})
    assert not doubts(bench.data(target="test/a.test.js", move="test/unit/a.test.js"))
    found = doubts(bench.data(target="test/unit/a.test.js", move="src/a.test.js"))
    assert found == ["src/a.test.js:1 its tests may no longer be found"]


def test_a_specifier_that_is_already_spelled_for_the_new_place(bench):
    bench.write({"a.ts": A, "t/use.ts": "import '../a';\n"})
    bench.edit(
        {"target": "t/use.ts", "old": "../a", "new": "./a"},
        {"target": "t/use.ts", "move": "use.ts"},
    )
    assert bench.text("use.ts") == "import './a';\n"
