"""Aliases, packages and import maps lead to our modules, and declared libraries do not."""

import json

import pytest

from tests.index.languages.lookup.verdicts import verdict

SOURCE = "export function round() {}\n"


def judged(project, specifier, files, source="web/src/kit/money.ts"):
    files = {p: text if isinstance(text, str) else json.dumps(text) for p, text in files.items()}
    main = f'import {{ round }} from "{specifier}"\nround()\n'
    project.write({"web/package.json": "{}", source: SOURCE, "web/src/main.ts": main} | files)
    return verdict(project, f"{source}#round", "web/src/main.ts")


@pytest.mark.parametrize(
    "options",
    [
        {"paths": {"own/*": ["${configDir}/src/kit/*"]}},
        {"baseUrl": "${configDir}/src", "paths": {"own/*": ["kit/*"]}},
        {"baseUrl": "${configDir}", "paths": {"own/*": ["src/kit/*"]}},
    ],
)
def test_config_dir_is_that_of_the_config_that_extends(project, options):
    files = {
        "shared/base.json": {"compilerOptions": options},
        "shared/src/kit/money.ts": SOURCE,
        "web/tsconfig.json": {"extends": "../shared/base"},
    }
    assert judged(project, "own/money", files) == "certain"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("workspace:@shop/cash@*", "certain"),
        ("workspace:../cash", "certain"),
        ("link:../cash", "certain"),
        ("file:../cash", "certain"),
        ("portal:../cash", "certain"),
        ("../cash", "certain"),
        ("npm:@shop/cash@^2.0.0", "certain"),
        ("npm:@shop/cash@1.0.0", "possible"),
        ("workspace:*", "possible"),
        ("link:../cash/dist", "possible"),
        ("npm:currency@2", "none"),
        ("file:../cash.tgz", "none"),
        ("link:../../elsewhere", "none"),
        ("^1.0.0", "none"),
    ],
)
def test_a_dependency_may_be_a_package_of_ours_by_another_name(project, source, expected):
    files = {
        "cash/package.json": {"name": "@shop/cash", "version": "2.0.0", "main": "dist/index.js"},
        "web/package.json": {"devDependencies": {"coins": source}},
    }
    assert judged(project, "coins", files, "cash/src/index.ts") == expected


@pytest.mark.parametrize(
    ("config", "text"),
    [
        ("vite.config.ts", "x({ resolve: { alias: { own: '/src/kit' } } })"),
        ("vite.config.mjs", "x({ alias: { own: fileURLToPath(new URL('./src/kit', import.meta.url)) } })"),
        ("vite.config.js", "x({ alias: { 'own/': `${path.resolve(__dirname, 'src')}/kit/` } })"),
        ("vite.config.js", "x({ alias: [{ find: /^own\\//, replacement: resolve('src/kit') + '/' }] })"),
        ("vite.config.js", "x({ alias: [{ find: 'own', replacement: new URL('src/kit', import.meta.url).pathname }] })"),
        ("vitest.config.ts", "const src = join(__dirname, 'src')\nconst alias = { own: join(src, 'kit') }\nx({ alias })"),
        ("webpack.config.js", "x = { alias: {\n // own: 'old',\n ...more, own: path.resolve(__dirname, 'src', 'kit'), } }"),
        ("build/webpack.base.conf.js", "x = { test: /\\.(js|'vue)$/, alias: { own: resolve('src/kit') } }"),
        ("config/webpack.dev.js", "x = { alias: { own: path.join(__dirname, '..', 'src/kit') } }"),
        ("vue.config.js", "c.resolve.alias\n .set('a', resolve('a'))\n .set('own', resolve('src/kit'))"),
        ("next.config.js", "config.resolve.alias['own'] = path.join(__dirname, 'src/kit')\nreturn config"),
        ("rollup.config.js", "x([alias({ entries: [{ find: 'own', replacement: './src/kit' }] })])"),
        ("svelte.config.js", "x = { kit: { alias: { 'own/*': 'src/kit/*' } } }"),
        ("jest.config.js", "x = { moduleNameMapper: { '^own/(.*)$': '<rootDir>/src/kit/$1' } }"),
        (".babelrc", '{"plugins": [["module-resolver", {"alias": {"own": "./src/kit"}}]]}'),
        ("package.json", '{"_moduleAliases": {"own": "src/kit"}}'),
    ],
)  # fmt: skip
def test_a_bundler_s_alias_is_followed(project, config, text):
    project.write({".lodemap.toml": 'include = ["web/build/**"]'})
    decoy = {"web/src/money.ts": SOURCE}
    assert judged(project, "own/money", {f"web/{config}": text} | decoy) == "certain"


@pytest.mark.parametrize(
    "value",
    [
        "paths.kit",
        "join(root, 'src/kit/money')",
        "isTest ? './src/kit/money' : './src/other'",
        "resolve('src/kit/money').replace('kit', 'other')",
        "loop",
    ],
)
def test_an_alias_that_would_have_to_be_run_is_possible(project, value):
    config = f"const loop = join(loop, loop)\nx({{ alias: {{ own: {value} }} }})"
    assert judged(project, "own", {"web/vite.config.js": config}) == "possible"


def test_configs_that_disagree_leave_an_alias_possible(project):
    files = {
        "web/vite.config.js": "x({ alias: { own: './src/kit' } })",
        "web/jest.config.js": "x({ moduleNameMapper: { '^own/(.*)$': '<rootDir>/mocks/$1' } })",
        "web/mocks/money.ts": SOURCE,
    }
    assert judged(project, "own/money", files) == "possible"


@pytest.mark.parametrize(
    ("specifier", "files", "expected"),
    [
        ("@/money.ts", {"web/deno.json": {"imports": {"@/": "./src/kit/"}}}, "certain"),
        ("own", {"deno.jsonc": '{"imports": {"own": "./web/src/kit/money.ts",},} // x'}, "certain"),
        (
            "own/money.ts",
            {
                "deno.json": {"importMap": "maps/all.json"},
                "maps/all.json": {"imports": {"own/": "../web/src/kit/"}},
            },
            "certain",
        ),
        (
            "own",
            {
                "deno.json": {
                    "imports": {"own": "npm:own"},
                    "scopes": {"./web/": {"own": "./web/src/kit/money.ts"}},
                }
            },
            "certain",
        ),
        ("money", {"deno.json": {"imports": {"money": "npm:money@2"}}}, "none"),
        ("@std/money", {"deno.json": {"imports": {"@std/": "https://x.invalid/std/"}}}, "none"),
    ],
)
def test_import_maps(project, specifier, files, expected):
    assert judged(project, specifier, files) == expected


@pytest.mark.parametrize("specifier", ["@shop/cash/sums", "jsr:@shop/cash@^1/sums", "own/sums"])
def test_a_member_of_a_deno_workspace(project, specifier):
    files = {
        "deno.json": {"workspace": ["cash", "web"], "imports": {"own": "jsr:@shop/cash@1"}},
        "cash/deno.json": {"name": "@shop/cash", "exports": {"./sums": "./money.ts"}},
    }
    assert judged(project, specifier, files, "cash/money.ts") == "certain"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"web/svelte.config.js": "export default {}"}, "certain"),
        ({"web/tsconfig.json": {"extends": "./.svelte-kit/tsconfig.json"}}, "certain"),
        ({}, "possible"),
    ],
)
def test_sveltekit_s_lib_needs_no_generated_file(project, files, expected):
    assert judged(project, "$lib/money", files, "web/src/lib/money.ts") == expected


@pytest.mark.parametrize(
    ("specifier", "declared", "expected"),
    [
        ("money", {}, "possible"),
        ("kit", {}, "possible"),
        ("@own/kit/money.js", {}, "possible"),
        ("own/other/money", {}, "none"),
        ("left-pad", {}, "none"),
        ("node:money", {}, "none"),
        ("money", {"money": "1"}, "none"),
        ("$app/money", {}, "possible"),
        ("$app/money", {"@sveltejs/kit": "2"}, "none"),
        ("own/money", {"own": "catalog:"}, "none"),
        ("@own/money", {"@types/own__money": "1"}, "none"),
    ],
)
def test_an_import_that_nothing_explains(project, specifier, declared, expected):
    assert judged(project, specifier, {"package.json": {"dependencies": declared}}) == expected


def test_a_module_named_like_an_asset_could_answer(project):
    assert judged(project, "@/theme.css", {}, "web/src/theme.css.ts") == "possible"


def test_a_namesake_of_node_s_module_is_not_imported(project):
    assert judged(project, "util", {}, "web/src/kit/util.ts") == "none"


def test_a_package_with_a_broken_manifest_is_still_ours(project):
    files = {
        "cash/package.json": '{"name": "@shop/cash" "main": "all.ts"}',
        "web/package.json": {"dependencies": {"@shop/cash": "*"}},
    }
    assert judged(project, "@shop/cash", files, "cash/all.ts") == "possible"


@pytest.mark.parametrize(("specifier", "expected"), [("own", "possible"), ("left-pad", "none")])
def test_a_name_that_the_listed_libraries_lack_may_be_any_alias(project, specifier, expected):
    files = {"package.json": {"dependencies": {"left-pad": "1"}}}
    assert judged(project, specifier, files) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("package.json", {"pnpm": {"overrides": {"web>coins@<2": "link:./fork"}}}, "possible"),
        ("package.json", {"resolutions": {"**/coins": "portal:./fork"}}, "possible"),
        ("package.json", {"overrides": {"coins": "file:fork"}}, "possible"),
        ("pnpm-workspace.yaml", "overrides:\n# why\n  'coins': workspace:fork@* # x\n", "possible"),
        ("pnpm-workspace.yaml", "overrides:\n  a: 1\nother:\n  coins: link:fork\n", "none"),
        ("package.json", {"overrides": {"coins": "2", "@other/coins": "file:fork"}}, "none"),
    ],
)  # fmt: skip
def test_an_override_may_put_our_package_in_a_library_s_place(project, name, text, expected):
    files = {
        "fork/package.json": {"name": "fork"},
        "web/package.json": {"dependencies": {"coins": "1"}},
    }
    assert judged(project, "coins", files, "fork/index.ts") == "none"
    assert judged(project, "coins", files | {name: text}, "fork/index.ts") == expected


@pytest.mark.parametrize(
    ("specifier", "target", "expected"),
    [
        ("own", "'@shop/cash'", "certain"),
        ("coins", "paths.shim", "possible"),
        ("coins", "'coins/dist/all.js'", "none"),
    ],
)
def test_an_alias_to_a_package_or_of_one(project, specifier, target, expected):
    files = {
        "cash/package.json": {"name": "@shop/cash"},
        "web/package.json": {"dependencies": {"@shop/cash": "workspace:*", "coins": "1"}},
        "web/vite.config.js": f"x({{ alias: {{ {specifier}: {target} }} }})",
    }
    assert judged(project, specifier, files, "cash/index.ts") == expected


@pytest.mark.parametrize(("field", "specifier"), [("exports", "web/money"), ("imports", "#money")])
@pytest.mark.parametrize(
    ("other", "expected"), [("./src/dom.ts", "possible"), ("./dist/kit/money.mjs", "certain")]
)
def test_a_module_for_each_platform(project, field, specifier, other, expected):
    entry = {specifier.replace("web", "."): {"browser": other, "default": "./src/kit/money.ts"}}
    files = {"web/package.json": {"name": "web", field: entry}, "web/src/dom.ts": SOURCE}
    assert judged(project, specifier, files) == expected


def test_a_config_is_extended_through_its_package_s_exports(project):
    files = {
        "web/tsconfig.json": {"extends": "@shop/config/base"},
        "config/package.json": {"name": "@shop/config", "exports": {"./base": "./ts/all.json"}},
        "config/ts/all.json": {"compilerOptions": {"paths": {"own": ["${configDir}/src/kit/money"]}}},
    }  # fmt: skip
    assert judged(project, "own", files) == "certain"
