"""Our values pass through installed crates and rust-src, and what those hide stays possible."""

import pytest

from tests.index.libraries.python_installs import defined, place
from tests.index.libraries.rust_installs import application, toolchain, unpack, use_home

HEAD = """\
use std::{cell::RefCell, rc::Rc};
use web::prelude::*;
use web::{Client, Wrapped, fail};
use self::ours::*;
mod ours { pub struct Decoy; impl Decoy { pub fn go(&self) {} } }
#[derive(Clone, Parser)]
struct Item;
impl Item { fn go(&self) {} fn count(&self) {} fn twin(&self) -> Item {} }
impl From<Item> for String { fn from(item: Item) -> String {} }
macro_rules! fresh { () => { Item::parse().twin() } }
struct Items; impl Iterator for Items { type Item = Item; }
async fn make() -> Item {}
async fn main(items: Vec<Item>, maybe: Option<Item>, client: Client, boxed: Box<Item>, n: u8) {
"""
OURS = "main.rs Item.go"
THROUGH_CRATES = {
    "client.get@()": "client.rs Client.get",
    "client.get().await?.status@": "client.rs Response.status",
    "client.get().await?.text@()": "more.rs Response.text",
    "client.spawn(make()).await.go@()": OURS,
    "web::header::ACCEPT@": "header.rs ACCEPT",
    "web::header::HOST.lower@()": "header.rs Name.lower",
    "fail@!()": "macros.rs fail",
    "maybe.context()?.go@()": OURS,
    "items.iter().only@()": "prelude.rs Tools.only",
    "items.iter().map(|each| each.twin()).only().go@()": OURS,
    "Item::parse().go@()": OURS,
    "Decoy.go@()": "main.rs ours.Decoy.go",
    "maybe.map(|each| each.twin()).unwrap().go@()": OURS,
    "items.get(0).unwrap().go@()": OURS,
    "items[0].go@()": OURS,
    "for each in items.iter().map(Item::twin) { each.go@() }": OURS,
    "let all: Vec<_> = items.iter().collect(); all[0].go@()": OURS,
    "items.iter().map(|each| Some(each)).collect::<Option<Vec<_>>>()?[0].go@()": OURS,
    "let mut all = Vec::new(); all.push(Item); all[0].go@()": OURS,
    "let late; late = Item; late.go@()": OURS,
    "matches!(maybe, Some(each) if each.go@())": OURS,
    "let Wrapped(inner): Wrapped<Item>; inner.go@()": OURS,
    "let (_, made) = join!(client.get(), make()); made.go@()": OURS,
    "select! { _ = client.get() => {} made = make(), if n > 1 => made.go@(), else => {} }": OURS,
    "let all: Box<dyn Iterator<Item = Item>>; for each in all { each.go@() }": OURS,
    "Rc::clone(&Rc::new(Item)).go@()": OURS,
    "maybe.map(Rc::new).unwrap().go@()": OURS,
    "for each in Items { each.go@() }": OURS,
    "client.pages().map(|page| page.text@())": "more.rs Response.text",
    "fresh!().go@()": OURS,
    "Item.clone().go@()": OURS,
    "Rc::new(Item).go@()": OURS,
    "Rc::new(Item).count@()": "main.rs Item.count",
    "boxed.count@()": "main.rs Item.count",
    "let cell: Rc<RefCell<Item>>; cell.borrow().go@()": OURS,
}
IN_STANDARD = {
    "Some@(1)": "option.rs Option.Some",
    "maybe.unwrap@()": "option.rs Option.unwrap",
    "items.push@(Item)": "more.rs Vec.push",
    "items.get@(0)": "mod.rs [T].get",
    "items.iter().map(Item::twin).next@()": "map.rs Map.next",
    "items.iter().count@()": "mod.rs Iterator.count",
    "Item.to_string().len@()": "mod.rs str.len",
    "Item.into@()": "mod.rs T.into",
    "Item.clone@()": "clone.rs Clone.clone",
    "String::from@(Item)": "main.rs String.from",
    "n.pow@(2)": "uint_macros.rs uint_impl.pow",
    "u8::MAX@": "uint_macros.rs uint_impl.MAX",
    "println@!()": "macros.rs println",
    "std::vec@![]": "macros.rs vec",
    "#[derive(Clone@)] struct Inner;": "clone.rs Clone",
    "let boxed: std::boxed::Box@<u8>;": "boxed.rs Box",
}


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    made = use_home(monkeypatch, tmp_path_factory.mktemp("home"))
    unpack(made)
    return made


def marked(project, code):
    """The place of the word before the `@`."""
    project.write(application(f"{HEAD}{code.replace('@', '')};\n}}\n"))
    return f"src/main.rs:{HEAD.count(chr(10)) + 1}:{code.index('@')}"


def wrong_answers(project, expected):
    answers = {
        code: project.answer("definition", target=marked(project, code)) for code in expected
    }
    found = {
        code: [f"{each.path.rpartition('/')[2]} {each.name}" for each in answer.definitions][:1]
        for code, answer in answers.items()
    }
    return {code: names for code, names in found.items() if names != [expected[code]]}


def test_types_flow_through_crates_and_the_standard_library(project, home):
    toolchain(home)
    assert wrong_answers(project, THROUGH_CRATES | IN_STANDARD) == {}


def test_the_prelude_stands_in_for_a_missing_standard_library(project, home):
    assert wrong_answers(project, THROUGH_CRATES) == {}


def test_a_member_behind_a_hidden_deref_is_a_possible_use(project, home):
    toolchain(home)
    marked(project, "let held: Wrapped<Item>; held.go@(); client.go()")
    answer = project.answer("references", target="Item.go")
    assert not answer.total and answer.possible_total == 1


def test_a_guess_at_a_trait_leaves_our_method_possible(project, home):
    target = marked(project, "impl Decoy { fn only(&self) {} } Item.only@()")
    assert project.answer("definition", target=target).definitions[0].name == "Tools.only"
    assert project.answer("references", target="Decoy.only").possible_total == 1


def test_macro_use_brings_a_crates_macros_to_every_file(project, home):
    project.write(application("#[macro_use] extern crate web;\nmod other;\n"))
    project.write({"src/other.rs": "fn f() { fail!() }\n"})
    assert defined(project, "src/other.rs", "fail") == ["macros.rs fail"]


def test_an_attribute_names_our_function(project, home):
    main = "fn check() {}\nstruct A { #[valid(with = check)] a: u8, #[valid(by = a)] b: u8 }\n"
    project.write(application(main))
    assert project.uses("check") == ["src/main.rs:2"]
    assert project.answer(
        "references", target=place(project, "src/main.rs", "a: u8")
    ).possible_total


def test_our_traits_method_may_come_before_the_types_own(project, home):
    main = "trait Ours { fn get(self); }\nimpl Ours for web::Client { fn get(self) {} }\n"
    project.write(application(main + "fn f(client: web::Client) { client.get() }\n"))
    assert [use.line for use in project.answer("references", target="Ours.get").possible] == [3]
