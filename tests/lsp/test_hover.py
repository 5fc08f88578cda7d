"""Hovers. In a case, `^` marks a place on the line above, and is followed by the code shown there."""

import re

import pytest
from pytest_lsp import client_capabilities

from tests.index.libraries.python_installs import environment

TYPES = {
    "a.py": """
from typing import Generic, Optional, TypeVar
T = TypeVar("T")
LIMIT = 30
# ^ LIMIT: int = 30
class Item: ...
class Gift(Item): ...
class Box(Generic[T]):
    held: T
def find() -> "Item | None": ...
async def fetch() -> Item | None: ...
def gaps() -> dict[str, Item | None]: ...
def old(held: T) -> Optional[T]: ...
def old_gaps() -> dict[str, Optional[Item]]: ...
def guarded(a: Item | None, b: Optional[Item], c: Item | None):
    if a is None or not b:
        print(a)
        #     ^ a: Item | None
        return
    if c is None:
        if a:
            return
    print(a, c)
    #     ^ a: Item
    #        ^ c: Item | None
    assert b
    print(b)
    #     ^ b: Item
    if c:
        pass
    else:
        print(c)
        #     ^ c: Item | None
    made = old(Gift())
    # ^ made: Gift | None
    for each in old_gaps().values(): ...
    #   ^ for each in old_gaps().values(): ...
class Cart:
    def __init__(self, rate=2, *more: int):
        #        ^ self: Cart
        #              ^ rate=2
        #                       ^ more: tuple[int, ...]
        self.items = [Item()]
        #    ^ items: list[Item]
        self.last = None
        #    ^ last: Gift | None
    @property
    def first(self):
        self.last = Gift()
        return self.items[0]
    @classmethod
    def make(cls): ...
    #        ^ cls: type[Cart]
async def use(cart: Cart, box: Box[Gift], either: Item | str, unknown):
    for number, item in enumerate(cart.items):
        #       ^ item: Item
        pair = number, {"a": box.held}
        # ^ pair: tuple[int, dict[str, Gift]]
        #                        ^ held: Gift
    cart.first
    #    ^ first: Item
    if isinstance(either, Item):
        either
        # ^ either: Item
    either
    # ^ either: Item | str
    found = find()
    # ^ found: Item | None
    other = find() or Gift()
    # ^ other: Item | Gift
    late = await fetch()
    # ^ late: Item | None
    if found is not None:
        found.x
        # ^ found: Item
        same = found
        # ^ same = found
    maybe = {"a": Item()}.get("a")
    # ^ maybe: Item | None
    lost = list(gaps().values())
    # ^ lost = list(gaps().values())
    mixed = Item() if cart else unknown
    # ^ mixed = Item() if cart else unknown
    partly = {"a": unknown}
    # ^ partly: dict[str, …]
""",
    "a.ts": """
type Point = { x: number }
class Item { tag?: string; next(): Item | null { return null } }
declare const both: Point &
  Item
const same = both
//    ^ same: Point & Item = both
const load = async (): Promise<Map<string, Item[]>> => new Map()
class Cart {
  items = [new Item()]
  // ^ items: Item[] = [new Item()]
  async sum(points: Array<Point>, either: Item | Cart) {
    for (const item of this.items) {
      //       ^ item: Item
      //               ^ this: Cart
      const { tag } = item
      //      ^ tag: string | undefined
      const next = item.next()
      //    ^ next: Item | null
      const after = next?.next()
      //    ^ after: Item | null | undefined
      if (!after) continue
      use(after)
      //  ^ after: Item
      const sure = item.next() ?? item
      //    ^ sure: Item
    }
    points.map((point) => point.x)
    //          ^ point: Point
    if (either instanceof Item) either
    //                          ^ either: Item
    const all = await load()
    //    ^ all: Map<string, Item[]>
  }
}
""",
    "p/a.go": """package p
type Item struct{}
func find() (found *Item, err error) { return }
func use(all map[string][]*Item) {
	item, err := find()
	// ^ var item *Item
	//    ^ var err error
	made := &Item{}
	// ^ var made *Item
	some := all["a"]
	// ^ var some []*Item
	var other *Item
	//  ^ var other *Item
	keys := make([]string, 0, len(all))
	// ^ var keys []string
	again := other
	// ^ var again *Item
	copied := *item
	// ^ copied := *item
}
""",
    "a.rs": """
struct Item { next: Option<u8> }
impl Item {
    fn new() -> Self { todo!() }
    fn name(&self) -> Option<&str> {
        let item = Item::new();
        //  ^ let item: Item
        let name = self.name()?;
        //  ^ let name: &str
        //         ^ self: &Item
        let borrowed = &item;
        //  ^ let borrowed = &item;
        if let Some(next) = &self.next {}
        //          ^ if let Some(next) = &self.next {}
    }
}
""",
    "A.java": """
import java.util.List;
class A {
  List<A> all() { return null; }
  void use(int[] sizes) {
    var all = this.all();
    //  ^ List<A> all
    //        ^ A this
    all.forEach(each -> each.all());
    //          ^ A each
    sizes.clone();
    // ^ int[] sizes
  }
}
""",
    "a.kt": """
class Box { fun next(): Box? = null }
fun use() {
    val box = Box()
    //  ^ box: Box
    val next = box.next()
    //  ^ next: Box?
}
""",
    "a.cpp": """
struct Box { const unsigned int* size(); };
void use(const Box& box, char* const name) {
  //                ^ const Box& box
  char buffer[9];
  //   ^ char buffer[9];
  auto size = box.size();
  //   ^ const unsigned int* size
}
""",
    "a.swift": """
class Box { func next() -> Box? { nil } }
func use(box: Box) {
  let next = box.next()
  //  ^ next: Box?
  if let sure = box.next() {}
  //     ^ if let sure = box.next() {}
}
""",
    "a.php": """<?php
class Box { function next(): ?Box {} }
function go(array $all) {
  //               ^ function go(array $all) {
  $box = new Box();
  // ^ $box: Box
  $next = $box->next();
  // ^ $next = $box->next();
}
""",
    "a.cs": """
class Box {
  Box? Next() => null;
  void Use() {
    var box = new Box();
    //  ^ Box box
    var next = box.Next();
    //  ^ Box? next
  }
}
""",
}


def test_a_variable_has_its_type_or_else_its_declaration(project, editor_on):
    editor, wrong = editor_on(project.write(TYPES).root), []
    for name, text in TYPES.items():
        place = 0
        for number, line in enumerate(text.split("\n")):
            if not (mark := re.fullmatch(r"(\s*(?:#|//) *)\^ (.*)", line)):
                place = number
                continue
            hover = editor.at("hover", project.root / name, place, len(mark[1]))
            if (shown := hover and hover.contents.value.split("\n")[1]) != mark[2]:
                wrong.append(f"{name}:{number}: {shown} for {mark[2]}")
    assert not wrong, "\n".join(wrong)


DOCUMENTED = '''class Shape:
    def scale(self, factor):
        """Make it ``factor`` times as large.

        :param factor: above *zero*.
        """

class Square(Shape):
    def scale(self, factor): ...
'''


def test_notes_come_first_then_the_signature_then_the_docs(project, editor_on, agent_in):
    file = project.write({"a.py": DOCUMENTED}).root / "a.py"
    agent_in(project.root).ask("remember", text="Slow.\n# on big ones", anchors=["Square.scale"])
    note = "**Note**: Slow. # on big ones"
    assert editor_on(project.root).at("hover", file, 8, 9).contents.value.split("\n\n---\n\n") == [
        note,
        "```python\ndef scale(self, factor)\n```\n\nMethod of `Square`",
        "From `Shape.scale`:\n\nMake it `factor` times as large.\n\n"
        "**Parameters**\n\n- `factor` — above *zero*.",
    ]
    switched_off = editor_on(project.root, options={"disable": {"hover": True}})
    assert switched_off.at("hover", file, 8, 9).contents.value == note
    assert switched_off.at("hover", file, 1, 9) is None


def test_a_parameter_has_what_its_functions_doc_says_of_it(project, editor_on):
    file = project.write({"a.py": DOCUMENTED}).root / "a.py"
    assert editor_on(project.root).at("hover", file, 1, 21).contents.value == (
        "```python\nfactor\n```\n\nParameter of `Shape.scale`\n\n---\n\nabove *zero*."
    )


INHERITED = {
    "A.java": "interface A {\n/** No. */\nvoid go();\n/** Top. */\nvoid go(int a); }\n"
    "class B implements A {\n/** {@inheritDoc} */\npublic void go(int a) {} }",
    "a.cs": "interface A { \n/// <summary>Top.</summary>\nvoid go(); }\n"
    "class B : A {\n/// <inheritdoc/>\npublic void go() {} }",
    "a.rs": "trait A {\n/// Top.\nfn go(&self); }\nstruct B; impl A for B { fn go(&self) {} }",
    "a.go": "package p\ntype A interface {\n// Top.\ngo_() }\ntype B int\nfunc (B) go_() {}",
    "a.ts": "interface A {\n/** Top. */\ngo(): void }\nclass B implements A { go() {} }",
}


def test_an_override_has_the_doc_of_what_it_overrides(project, editor_on):
    editor = editor_on(project.write(INHERITED).root)
    for name, text in INHERITED.items():
        *above, last = text.split("\n")
        hover = editor.at("hover", project.root / name, len(above), last.index("go"))
        assert re.search(r"From `A.go_?`:\n\nTop\.$", hover.contents.value), name


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("a.py", '\n\ndef go():\n    """Goes ``far``."""\n', "def go()\n\nGoes ``far``."),
        (
            "a.cs",
            '/// <summary>A <see cref="List{T}"/> of a_b_.</summary>\n'
            "/// <returns>None.</returns>\nenum go {}",
            "enum go\n\nA List<T> of a_b_.\n\nReturns: None.",
        ),
    ],
)
def test_a_client_without_markdown_gets_plain_text(project, editor_on, name, text, shown):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.text_document.hover.content_format = ["plaintext"]
    editor = editor_on(project.write({name: text}).root, capabilities=capabilities)
    contents = editor.at("hover", project.root / name, 2, 5).contents
    assert (contents.kind, contents.value) == ("plaintext", shown)


def test_of_many_overloads_the_one_that_is_called_is_shown(project, editor_on):
    more = ", ".join(f"option_{number}: int = 0" for number in range(15))
    text = "from typing import overload\n" + "".join(
        f"@overload\ndef read(a: {kind}, {more}) -> {kind}: ...\n" for kind in ("int", "str")
    )
    text += 'def read(a, **more):\n    """Splits at \\\\n."""\nread("a")\n'
    file = project.write({"a.py": text}).root / "a.py"
    assert editor_on(project.root).at("hover", file, 7, 1).contents.value == (
        f"```python\ndef read(a: str, {more}) -> str\n```\n\n2 more overloads"
        "\n\n---\n\nSplits at \\\\n."
    )


def test_a_models_columns_are_not_taken_for_their_field_classes(project, editor_on):
    site = environment(project.root / ".venv")
    stubs = "class Model: ...\nclass CharField: ...\nclass ForeignKey: ...\n"
    for path, text in {"__init__": "", "db/__init__": "", "db/models/__init__": stubs}.items():
        (site / f"django/{path}.py").parent.mkdir(parents=True, exist_ok=True)
        (site / f"django/{path}.py").write_text(text)
    text = """from django.db import models
class Book(models.Model):
    title = models.CharField()
    sequel = models.ForeignKey("self", null=True)
books = Book.objects.filter()
first = books.first()
sequel = Book().sequel
title = Book().title
"""
    file = project.write({"shop/models.py": text}).root / "shop/models.py"
    editor = editor_on(project.root)
    assert [editor.at("hover", file, n, 1).contents.value.split("\n")[1] for n in range(4, 8)] == [
        "books: QuerySet[Book]",
        "first: Book | None",
        "sequel: Book | None",
        "title = Book().title",
    ]
