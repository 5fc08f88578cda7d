"""lodemap beside other extensions, in one visit to a real VS Code with default settings."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editors.other_extensions import Driver, build, install
from tests.editors.test_vscode import install_as_pipx_does, vsix  # noqa: F401
from tests.editors.vscode import BOTH_THEMES, window_on, write_settings
from tests.support.processes import wait_until

pytestmark = pytest.mark.timeout(1200)

FILES = {
    "tsconfig.json": "{}\n",
    "web/box.ts": """\
        export interface Sized {
          volume(): number;
        }

        export class Box implements Sized {
          volume(): number {
            return 1;
          }
        }

        export function packBox(): Box {
          return new Box();
        }
        """,
    "web/main.ts": """\
        import { packBox } from "./box";

        const box = packBox();
        box.volume();
        new Box();
        """,
    "web/site.css": ".wide { color: red; }\n",
    "README.md": "# Shop\n",
    "folds.py": 'TEXT = """\nnot indented\n"""\n\n\ndef f(): ...\n',
    "late.py": "def late():\n    return with_tax(1)\n    return rate\n",
}
NAME = "(each) => each.name"
TEXT = "(each) => each.contents.map((part) => part.value).join()"


def test_nothing_is_doubled(shop, vsix, tmp_path):  # noqa: F811
    shop.write(FILES)
    shop.answer("remember", text="Counts in litres.", anchors=["Box.volume"])
    shop.answer("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    install_as_pipx_does()
    write_settings(tmp_path, BOTH_THEMES)
    driver = Driver(tmp_path)
    install(tmp_path, driver.vsix, build("linter", tmp_path))
    with window_on(shop.root, vsix, tmp_path, "--disable-workspace-trust") as window:
        expect(window.status).to_contain_text(re.compile(r"\d+ files"))
        beside_the_built_in_servers(window, driver)
        beside_a_linter(window, driver, shop)
        server = build("server", tmp_path)
        driver.run(
            "await vscode.commands.executeCommand('workbench.extensions.installExtension',"
            f" vscode.Uri.file({json.dumps(str(server))}))"
        )
        beside_an_unknown_server(driver, shop)
        with_explicit_settings(driver)
        driver.run("await vscode.commands.executeCommand('server.stop')")
        beside_a_linter(window, driver, shop)


def comes_to(expected, ask):
    """Servers start, and learn of each other, in their own time."""
    try:
        wait_until(lambda: ask() == expected, 90)
    except AssertionError:
        assert ask() == expected


def symbols(driver, query):
    found = (
        f"await vscode.commands.executeCommand('vscode.executeWorkspaceSymbolProvider', '{query}')"
    )
    return sorted(driver.run(f"return ({found}).map((each) => each.name)"))


def fixes(driver, path, line, column):
    at = f"new vscode.Range({line - 1}, {column - 1}, {line - 1}, {column - 1})"
    return driver.run(
        f"await vscode.workspace.openTextDocument(file('{path}'));"
        f"const found = await vscode.commands.executeCommand("
        f"'vscode.executeCodeActionProvider', file('{path}'), {at}, 'quickfix');"
        "return found.map((each) => each.title).filter((title) => /import/.test(title))"
    )


def is_mended(driver, shop, meanwhile=lambda: None):
    """Rename a new module. VS Code asks before it applies a server's edits."""
    name = f"m{len(list(shop.root.glob('*.py')))}"
    user = f"uses_{name}.py"
    shop.write({f"{name}.py": "X = 1\n", user: f"from {name} import X\n\ndef f(): return X\n"})
    text = driver.run(
        "const edit = new vscode.WorkspaceEdit();"
        f"edit.renameFile(file('{name}.py'), file('new_{name}.py'));"
        "await vscode.workspace.applyEdit(edit);"
        f"const document = await vscode.workspace.openTextDocument(file('{user}'));"
        "await document.save(); return document.getText()",
        meanwhile,
    )
    return text.startswith(f"from new_{name} import")


def completions(driver, *place):
    items = f"(await ask('CompletionItem', ...{json.dumps(place)})).items"
    named = f"{items}.filter((each) => each.kind !== vscode.CompletionItemKind.Text)"
    return driver.run(f"return {named}.map((each) => each.label.label ?? each.label)")


def signature(driver, *place):
    found = f"(await ask('SignatureHelp', ...{json.dumps(place)}))"
    return driver.run(f"return {found}.signatures?.[0].label")


def errors(driver, path):
    found = f"vscode.languages.getDiagnostics(file('{path}')).filter((each) => !each.severity)"
    return sorted(
        driver.run(f"return {found}.map((d) => `${{d.source}}:${{d.range.start.line + 1}}`)")
    )


def folds_by_syntax(driver):
    """Left to itself, VS Code goes by indentation."""
    driver.ask("DocumentSymbol", "folds.py", shown=NAME)
    return 0 in driver.ask("FoldingRange", "folds.py", shown="(each) => each.start")


def beside_the_built_in_servers(window, driver):
    window.go_to("web/main.ts", 4, 6)
    comes_to(['Update import from "./box"'], lambda: fixes(driver, "web/main.ts", 5, 6))
    window.press("F12")
    window.expect_at("web/box.ts", 6, 3)
    expect(window.page.locator(".peekview-widget")).to_have_count(0)
    assert driver.ask("TypeDefinition", "web/main.ts", 4, 2) == ["web/box.ts:5"]
    assert driver.ask("Implementation", "web/box.ts", 1, 19).count("web/box.ts:5") == 1
    uses = ["web/box.ts:11", "web/main.ts:1", "web/main.ts:3"]
    assert driver.ask("Reference", "web/main.ts", 3, 14) == uses
    comes_to(["ts:5"], lambda: errors(driver, "web/main.ts"))
    assert completions(driver, "web/main.ts", 4, 5).count("volume") == 1
    hover = "".join(driver.ask("Hover", "web/main.ts", 4, 6, shown=TEXT))
    assert (hover.count("volume()"), hover.count("Counts in litres.")) == (1, 1)
    for path, names in [
        ("web/box.ts", ["Box", "Sized", "packBox"]),
        ("web/site.css", [".wide"]),
        ("README.md", ["# Shop"]),
    ]:
        comes_to(names, lambda path=path: driver.ask("DocumentSymbol", path, shown=NAME))

    window.command("Go to Symbol in Workspace...")
    window.input.fill("#packBox")
    expect(window.choices.filter(has_text="box.ts")).to_have_count(1)
    window.screenshots("workspace-symbols")
    window.press("Escape")
    assert (
        symbols(driver, "packBox").count("packBox")
        == 0
        < symbols(driver, "packBox").count("packBox()")
    )
    window.go_to("web/main.ts", 4, 6)
    window.command("Show or Focus Hover")
    expect(window.hover).to_contain_text("Counts in litres.")
    window.screenshots("hover-beside-typescript")
    window.press("Escape")


def beside_a_linter(window, driver, shop):
    comes_to(["Cart"], lambda: driver.ask("DocumentSymbol", "shop/cart.py", shown=NAME))
    assert driver.ask("Definition", "app.py", 5, 30) == ["shop/cart.py:11"]
    assert "def with_tax" in "".join(driver.ask("Hover", "shop/cart.py", 13, 18, shown=TEXT))
    assert symbols(driver, "with_tax") == ["with_tax"]
    assert fixes(driver, "late.py", 2, 13) == ["lodemap: Add `from shop.tax import with_tax`"]
    driver.ask("DocumentSymbol", "late.py", shown=NAME)
    comes_to(["X:3", "lodemap:2"], lambda: errors(driver, "late.py"))
    offered = completions(driver, "app.py", 5, 29)
    assert (offered.count("total"), offered.count("add")) == (1, 1)
    assert "cents" in signature(driver, "shop/cart.py", 13, 25)
    comes_to(True, lambda: folds_by_syntax(driver))
    assert is_mended(driver, shop, window.page.get_by_role("button", name="OK", exact=True).click)


def beside_an_unknown_server(driver, shop):
    theirs = ["__init__()", "add()", "total()"]
    comes_to(theirs, lambda: driver.ask("DocumentSymbol", "shop/cart.py", shown=NAME))
    assert driver.ask("Definition", "shop/cart.py", 13, 18) == ["shop/tax.py:1"]
    assert symbols(driver, "with_tax") == ["with_tax()"]
    assert fixes(driver, "late.py", 2, 13) == []
    hover = "".join(driver.ask("Hover", "shop/cart.py", 13, 18, shown=TEXT))
    assert "Theirs" in hover and "fixed by law" in hover and "def with_tax" not in hover
    comes_to(["X:3"], lambda: errors(driver, "late.py"))
    assert "total" not in completions(driver, "app.py", 5, 29)
    assert signature(driver, "shop/cart.py", 13, 25) == "theirs()"
    comes_to(False, lambda: folds_by_syntax(driver))
    assert not is_mended(driver, shop)

    # It knows neither classes nor imports, so those are still ours.
    assert driver.ask("Definition", "app.py", 4, 21) == ["shop/cart.py:4"]
    assert symbols(driver, "Report") == ["Report"]
    uses = ["late.py:2", "shop/cart.py:1", "shop/cart.py:13", "shop/tax.py:1"]
    assert driver.ask("Reference", "shop/cart.py", 13, 18) == uses


def with_explicit_settings(driver):
    def configure(language, **features):
        driver.run(
            f"const own = vscode.workspace.getConfiguration('lodemap.features', {{ languageId: '{language}' }});"
            f"for (const [name, value] of Object.entries({json.dumps(features)}))"
            " await own.update(name, value, false, true)"
        )

    configure("python", definition=True, outline=True, completion=True, workspaceSymbols=False)
    comes_to(["shop/tax.py:1"] * 2, lambda: driver.ask("Definition", "shop/cart.py", 13, 18))
    comes_to(True, lambda: "total" in completions(driver, "app.py", 5, 29))
    comes_to(True, lambda: "Cart" in driver.ask("DocumentSymbol", "shop/cart.py", shown=NAME))
    comes_to(
        [[], True], lambda: [symbols(driver, "Report"), "wide" in str(symbols(driver, "wide"))]
    )
    configure(
        "python", definition="auto", outline="auto", completion="auto", workspaceSymbols="auto"
    )
    comes_to(["Report"], lambda: symbols(driver, "Report"))
