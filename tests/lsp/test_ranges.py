"""Folding and selection ranges. In a case, `«` ends a fold's first line and `»` its last."""

import re

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.support.editor import uri

FOLDS = {
    "a.py": '''
import os«imports
from typing import («
    Any,»
)»

# One line,«comment
# and another.»
class Cart:«
    def page(self,«
             title):«
# commented out at the margin
        if title:«
            return """«
<html>
import nothing»
"""»
        else:«
            return [«
                1,»
            ]»»»»

# region Helpers«region
def one(): ...
# endregion»
''',
    "a.ts": """
/**«comment
 * Adds.
 */»
function add(«
  a: number,»
) {«
  if (a) {«
    return 1»
  } else {«
  return 2»
  }»
}
""",
    "a.tsx": "const a = («\n  <ul>«\n    <li />»\n  </ul>»\n)\n",
    "a.go": """
package p

import («imports
	"os"»
)

func f(a int) {«
	switch a {«
	case 1:«
		g()»
	default:«
		h()»»
	}»
}
""",
    "a.rs": "use a::b;«imports\nuse c::d;»\n/// One,«comment\n/// two.»\nfn f() {«\n    g();»\n}\n",
    "A.java": "class A«\n    extends B {«\n  void f() {«\n    g();»\n  }»»\n}\n",
    "a.cpp": "namespace n {«\nvoid f() {«\n#ifdef A«\n  g();»\n#else«\n  h();»\n#endif»\n}»\n}\n",
    "a.cs": "using A;«imports\nusing B;»\nclass C\n{«\n    #region R«region\n    int a;\n    #endregion»»\n}\n",
    "a.rb": "def f«\n  if a«\n    b»\n  else«\n    c»\n  end»\nend\nmodule M«\nA = 1»\nend\n",
    "b.rb": "def f«\n  a = <<END«\ntext\nEND»\n  b»\nend\n",
    "a.lua": "each(list, function(a)«\n  print(a)»\nend)\n",
    "a.sh": "f() {«\n  cat <<END«\ntext\nEND»\n  g»\n}\n",
    "a.php": "<?php\nfunction f() {«\n  g();»\n}\n?>\n<ul>«\n  <li>»\n</ul>\n",
    "a.scss": "/* One,«comment\n   two. */»\na {«\n  b {«\n    top: 0;»\n  }»\n}\n",
    "a.vue": "<template>«\n  <p>«\n    a»\n  </p>»\n</template>\n<script>\nf(«\n  1»\n)\n</script>\n",
    "a.md": "# One«\n\n## Two«\n- a«\n  - b»\n\n```sh«\n# no heading»\n```»»\n\n# Three«\ntext»\n",
}
HALF_TYPED = {
    "b.py": "class A:«\n    def f(self):«\n        g(1,\n        if a»\n\n    def h(self):«\n        pass»»\n",
    "c.py": 'def f():«\n    """»\n\ndef g():«\n    """Doc."""\n    pass»\n',
    "b.ts": "class A {«\n  f() {«\n    if (a) {»\n  }\n  g() {«\n    h()»\n  }»\n}\n",
    "b.go": "package p\nfunc f() {«\n\tg(`»\n}\nfunc h() {«\n\ti(`a`)»\n}\n",
    "b.rs": "fn f() {«\n    match a {»\n}\nfn g() {«\n    h();»\n}\n",
}


def unmarked(text):
    return re.sub(r"«\w*|»", "", text)


def folds(editor, file):
    document = types.TextDocumentIdentifier(uri=uri(file))
    return editor.request(types.TEXT_DOCUMENT_FOLDING_RANGE, types.FoldingRangeParams(document))


def marked(text, found):
    lines = text.split("\n")
    for fold in found:
        lines[fold.start_line] += f"«{fold.kind or ''}"
        lines[fold.end_line] += "»"
    return "\n".join(lines)


def able_to(**folding):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.text_document.folding_range = types.FoldingRangeClientCapabilities(**folding)
    return capabilities


def test_each_language_folds_also_while_it_is_typed(project, editor_on):
    project.write({name: unmarked(text) for name, text in FOLDS.items()})
    editor, cases = editor_on(project.root), FOLDS | HALF_TYPED
    for name, text in HALF_TYPED.items():
        editor.open(project.root / name, unmarked(text).replace("\n", "\r\n"))
    found = {
        name: marked(unmarked(text), folds(editor, project.root / name))
        for name, text in cases.items()
    }
    wrong = [f"{name}:\n{text}" for name, text in found.items() if text != cases[name]]
    assert not wrong, "\n".join(wrong)


def test_the_limit_keeps_the_outermost_and_columns_reach_the_bracket(project, editor_on):
    text = "function f() {\n  if (a) {\n    if (b) {\n      c\n    }\n  }\n}\ng(\n  1\n)\n"
    file = project.write({"a.js": text}).root / "a.js"
    found = folds(editor_on(project.root, capabilities=able_to(range_limit=3)), file)
    ends = [(fold.start_line, fold.end_line, fold.end_character) for fold in found]
    assert ends == [(0, 6, 0), (1, 5, 2), (7, 9, 0)]


def selected(editor, file, text, line, column):
    """The texts, for a client that counts in UTF-16."""
    params = types.SelectionRangeParams(
        types.TextDocumentIdentifier(uri=uri(file)), [types.Position(line, column)]
    )
    answer = editor.request(types.TEXT_DOCUMENT_SELECTION_RANGE, params)
    units, found, each = text.encode("utf-16-le"), [], answer and answer[0]

    def offset(at):
        above = "".join(f"{line}\n" for line in text.split("\n")[: at.line])
        return len(above.encode("utf-16-le")) + 2 * at.character

    while each:
        found.append(units[offset(each.range.start) : offset(each.range.end)].decode("utf-16-le"))
        each = each.parent
    return answer and found


def test_a_selection_grows_from_the_word_to_the_file(project, editor_on):
    call = 'g("😀", "big café")'
    cases = {
        ("a.py", f"def f():\n    x = {call}\n", 1, 25): [
            *("café", "big café", '"big café"', call[2:-1], call[1:], call, f"x = {call}"),
            f"def f():\n    x = {call}",
        ],
        ("a.css", "a {\n  top: 0;\n  left: 0;\n}\n", 1, 3): [
            *("top", "top: 0;", "top: 0;\n  left: 0;", "a {\n  top: 0;\n  left: 0;\n}"),
        ],
        ("b.py", "def f():\n    g(a.b,\n\ndef h():\n    pass\n", 1, 6): [
            *("a", "a.b", "g(a.b,", "def f():\n    g(a.b,"),
        ],
    }
    editor = editor_on(project.write({name: text for name, text, *_ in cases}).root)
    for (name, text, *place), expected in cases.items():
        assert selected(editor, project.root / name, text, *place) == [*expected, text]


def test_odd_files_and_places_are_answered(project, editor_on):
    deep = "a = " + "[\n" * 3000 + "1" + "]" * 3000 + "\n"
    editor = editor_on(project.write({"empty.py": "", "deep.js": deep}).root)
    assert not folds(editor, project.root / "empty.py")
    assert selected(editor, project.root / "empty.py", "", 7, 7) == [""]
    assert folds(editor, project.root / "deep.js")[0].start_line == 0
    found = selected(editor, project.root / "deep.js", deep, 3000, 0)
    assert (found[0], found[-1]) == ("1", deep)


@pytest.mark.parametrize(
    ("name", "off"), [("a.yaml", {}), ("a.py", {"folding": True, "selectionRanges": True})]
)
def test_with_no_parser_or_switched_off_the_editor_is_left_to_itself(project, editor_on, name, off):
    file = project.write({name: "if a:\n  b\n"}).root / name
    editor = editor_on(project.root)
    editor.notify(
        types.WORKSPACE_DID_CHANGE_CONFIGURATION,
        types.DidChangeConfigurationParams({"lodemap": {"disable": off}}),
    )
    assert folds(editor, file) is None
    assert selected(editor, file, "", 0, 0) is None
