"""Completion and signature help in the other languages, on lines that are not finished."""

from typing import NamedTuple

import pytest

from tests.support.completion import check, details, signature
from tests.support.processes import require


class Sample(NamedTuple):
    files: dict
    path: str
    around: str
    """The line goes in place of its `@@`."""
    offers: dict
    signatures: dict = {}
    imports: dict = {}


SAMPLES = {
    "typescript": Sample(
        {
            "lib/cart.ts": """\
                export class Cart {
                  static load(): Cart { return new Cart(1) }
                  items: Item[] = []
                  private secret = 1
                  protected shared = 1
                  #own = 1
                  constructor(owner: number) {}
                  total(tax: Map<string, number>, done: (a: 1, b: 2) => void, ...more: 1[]): number {}
                }
                export interface Item { title: string; price?: number }
                export const order = ({ title }: Item, count = 1) => title
                export function Row(props: Item) {}
                export function spare() {}
                function hidden() {}
                """,
            "lib/index.ts": "export * from './cart'",
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
        },
        "app.tsx",
        "import { Cart, Item, Row, order } from './lib/cart'\nimport * as lib from './lib'\n"
        "function main(cart: Cart, part: Pick<Item, 'title'>) {\n  @@\n  const later = 1\n}\n",
        {
            "cart.§": "items total -load -secret -shared -#own -constructor",
            "cart?.§": "items total",
            "Cart.§": "load -total",
            "if (cart.§": "items total",
            "if (cart.§)": "items total",
            "cart.items.map(each => each.§": "price title",
            "`a ${cart.§}`": "items",
            "lib.§": "Cart order spare -hidden",
            "order({ §": "price title",
            "order({ title: '', p§ })": "price",
            "const { § } = cart": "items total",
            "return <Row §": "price title",
            "return <Row t§ />": "title",
            "return <Row title={cart.§} />": "items",
            "class A extends Cart { f = () => { this.§ } }": "f items shared -secret",
            "§": "cart part Cart order return console",
            "hid§": "-hidden",
            "function g(o: { inc: boolean }) {}\n  g({ § })": "inc",
            "for (const ca§": "",
            "for (con§)": "const",
            "interface A {\n    ca§\n  }": "",
            "class A {\n    pri§\n  }": "private",
            "}\nexport function f(): Promise<It§\nfunction g() {": "Item",
            "let x: §": "Cart Item -cart",
            "let x: boo§": "boolean",
            "}\nimport { § } from './lib'\n{": "Cart spare -hidden",
            "require('./§')": "lib",
            "require('./lib/§": "cart index",
            "require('@/§')": "cart index",
            "// cart.§": "",
            "x = 'cart.§'": "",
        },
        {
            "cart.total(1, §": "total(tax: Map<string, number>, «done: (a: 1, b: 2) => void»,"
            " ...more: 1[]): number",
            "new Cart(§)": "Cart(«owner: number»)",
            "order({ title: '', price: §})": "order(«{ title }: Item», count = 1)",
            "cart.total(1, () => { §})": "",
            "`${new Cart(§)}`": "Cart(«owner: number»)",
        },
        {"spa§": ("spare", ", spare")},
    ),
    "go": Sample(
        {
            "go.mod": "module shop.test/shop\n",
            "cart/cart.go": """\
                package cart
                type Base struct{ ID int }
                type Cart struct { Base; Items []Item; secret int }
                type Item struct { Title string; price int }
                func Load(name, owner string, more ...int) (*Cart, error) { return nil, nil }
                func hidden() {}
                """,
            "cart/total.go": "package cart\nfunc (c *Cart) Total(tax int) int { return 0 }\n",
            "a_test.go": "package main\nfunc besideTest() {}\n",
            "beside.go": "package main\nfunc beside() {}\n",
        },
        "main.go",
        'package main\nimport "shop.test/shop/cart"\nfunc main() {\n\tc, _ := cart.Load("", "")\n'
        "\t@@\n\tlater := 1\n}\n",
        {
            "c.§": "Base Items Total ID -secret",
            "cart.§": "Cart Item Load -hidden -Total",
            "if c.§": "Items Total",
            "for _, ca§": "",
            "bes§": "beside -besideTest",
            "for _, each := range c.§": "Items",
            "println(c.Items[0].§": "Title -price",
            "x := cart.Item{§}": "Title:␣ c -price:␣",
            "x := cart.Cart{§": "Items:␣ -Total:␣",
            "§": "c cart beside return len -later",
            '}\nimport "shop.test/shop/§"\nfunc f() {': "cart",
            '}\nimport (\n\t"os"\n\t"net/§"\n)\nfunc f() {': "http url",
        },
        {
            'cart.Load("", §': "Load(name, «owner string», more ...int) (*Cart, error)",
            "c.Total(§)": "Total(«tax int») int",
        },
        {"strin§": ("strings", '"strings"')},
    ),
    "rust": Sample(
        {
            "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\nserde = "1"\n',
            "src/cart.rs": """\
                pub struct Cart { pub items: Vec<Item> }
                pub struct Item { pub title: String }
                pub enum State { Open, Paid(u8) }
                pub trait Named { fn name(&self) -> u8 { 0 } }
                impl Named for Cart {}
                impl Cart {
                    pub fn load(name: &'static str, count: u8) -> Result<Self, u8> { todo!() }
                    pub fn total(&self, tax: u8) -> u8 { 0 }
                }
                """,
        },
        "src/main.rs",
        "mod cart;\nuse cart::{Cart, Item, Named, State};\nfn main(c: Box<Cart>) {\n    @@\n"
        "    let later = 1;\n}\n",
        {
            "c.§": "items name total -load -new -default",
            "Cart::§": "load total -items",
            "State::§": "Open Paid",
            "let x = c.items[0].§": "title",
            "if c.§": "items total",
            "match c.§": "items total",
            'println!("{}", c.§);': "items total",
            "c.items.iter().map(|each| each.§": "title",
            "let x = Item { §": "title",
            "use crate::cart::§": "Cart State",
            "use cart::{Cart, §};": "State",
            "use se§": "serde",
            "async { c.total(1).aw§ };": "await",
            "§": "c Cart let Some -later",
        },
        {
            'Cart::load("", §': "load(name: &'static str, «count: u8») -> Result<Self, u8>",
            "c.total(§)": "total(«tax: u8») -> u8",
            "c.total(|a, b| §": "total(«tax: u8») -> u8",
        },
        {"let x = HashM§": ("HashMap", "use std::collections::HashMap;")},
    ),
    "java": Sample(
        {
            "shop/cart/Cart.java": """\
                package shop.cart;
                public class Cart {
                    public static final int LIMIT = 1;
                    public static int count;
                    public int size;
                    private int secret;
                    int local;
                    protected int shared;
                    public Cart(String owner) {}
                    public static Cart load() { return null; }
                    public int total() { return 0; }
                    public int total(java.util.Map<String, Cart> tax, int count) { return 0; }
                    public enum State { OPEN }
                }
                """,
            "shop/cart/Spare.java": "package shop.cart;\npublic class Spare { public static void make() {} }\n",
            "shop/Beside.java": "package shop;\nimport org.kit.Texts;\nclass Beside {}\n",
        },
        "shop/App.java",
        "package shop;\nimport shop.cart.Cart;\nclass App {\n    int field;\n"
        "    void main(Cart cart) {\n        @@\n        field = 1;\n        int later;\n    }\n}\n",
        {
            "cart.§": "size total -secret -local -shared -State",
            "Cart.§": "count LIMIT load State -size -total",
            "Cart.State.§": "OPEN",
            "if (cart.§": "size total",
            "int x = Cart.load().§": "size total",
            "run(Cart::§": "load total",
            "shop.cart.§": "Cart Spare",
            "§": "cart Cart field main Beside return String -later",
            "new Be§": "Beside",
            "}\n    private Str§\n    void other() {": "String strictfp",
            "}\n    public vo§\n    void other() {": "void",
            "String na§": "",
            "}\n    pub§ int other() {": "public",
        },
        {
            "cart.total(null, §": "int total(java.util.Map<String, Cart> tax, «int count»)",
            "new Cart(§)": "Cart(«String owner»)",
        },
        {
            "Spa§": ("Spare", "import shop.cart.Spare;"),
            "new ArrayL§": ("ArrayList", "import java.util.ArrayList;"),
            "Tex§": ("Texts", "import org.kit.Texts;"),
            "Spare.§": ("make", "import shop.cart.Spare;"),
        },
    ),
    "csharp": Sample(
        {
            "Cart.cs": "class Cart { public int Size; private int secret; public int Total(int tax) {} }"
        },
        "App.cs",
        "class App {\n  void Main(Cart cart) {\n    @@\n  }\n}\n",
        {"cart.§": "Size Total -secret", "if (cart.§": "Size", "cart.Total(§": "tax:␣ cart"},
        {"cart.Total(§": "int Total(«int tax»)"},
    ),
    "kotlin": Sample(
        {
            "Cart.kt": "class Cart(val size: Int) { fun total(tax: Int): Int = 0 }\nfun Cart.twice() = 2"
        },
        "App.kt",
        "fun main(cart: Cart) {\n    @@\n}\n",
        {"cart.§": "size total twice", "cart.total(§": "tax␣=␣ cart", "Ca§": "Cart cart"},
        {"cart.total(§": "total(«tax: Int»): Int"},
    ),
    "scala": Sample(
        {"Cart.scala": "class Cart(val size: Int) { def total(tax: Int): Int = 0 }"},
        "App.scala",
        "object App {\n  def main(cart: Cart) = {\n    @@\n  }\n}\n",
        {"cart.§": "size total", "ca§": "cart Cart"},
        {"cart.total(§": "total(«tax: Int»): Int"},
    ),
    "swift": Sample(
        {"Cart.swift": "class Cart { var size = 0\n func total(tax: Int) -> Int { 0 } }"},
        "App.swift",
        "func main(cart: Cart) {\n    @@\n}\n",
        {"cart.§": "size total", "if cart.§": "size", "cart.total(§": "tax:␣ cart"},
        {"cart.total(§": "total(«tax: Int») -> Int"},
    ),
    "cpp": Sample(
        {"cart.h": "struct Cart { int size; int total(int tax); static Cart load(); };"},
        "app.cpp",
        '#include "cart.h"\nvoid run(Cart *cart) {\n    @@\n}\n',
        {"cart->§": "size total", "Cart::§": "load", "ca§": "cart Cart"},
        {"cart->total(§": "int total(«int tax»)"},
    ),
    "c": Sample(
        {"cart.h": "struct cart { int size; };\nint total(struct cart *cart, int tax);"},
        "app.c",
        '#include "cart.h"\nvoid run(struct cart *mine) {\n    @@\n}\n',
        {"mine->§": "size", "if (mine->§": "size", "to§": "total"},
        {"total(mine, §": "int total(struct cart *cart, «int tax»)"},
    ),
    "php": Sample(
        {"Cart.php": "<?php class Cart { public $size; private $secret; function total($tax) {} }"},
        "app.php",
        "<?php\nfunction main(Cart $cart) {\n    @@\n}\n",
        {
            "$cart->§": "size total -secret",
            "if ($cart->§": "size",
            "$c§": "$cart",
            "run(1, $c§": "$cart",
            "new C§": "Cart",
        },
        {"$cart->total(§": "total(«$tax»)"},
    ),
    "ruby": Sample(
        {
            "cart.rb": "class Cart\n  attr_reader :size\n  def total(tax); end\n  def empty?; end\nend\n"
        },
        "app.rb",
        "def main\n  cart = Cart.new\n  @@\nend\n",
        {"cart.§": "empty? size total", "if cart.§": "size", "ca§": "cart", "Ca§": "Cart"},
        {"cart.total(§": "total(«tax»)"},
    ),
    "lua": Sample(
        {"cart.lua": "local M = {}\nfunction M.total(tax) end\nreturn M\n"},
        "app.lua",
        "local cart = require('cart')\nlocal function main()\n  @@\nend\n",
        {"cart.§": "total", "if cart.§": "total", "ca§": "cart"},
        {"cart.total(§": "total(«tax»)"},
    ),
}


def cases(field):
    return [
        pytest.param(sample, line, expected, id=f"{language} {line}")
        for language, sample in SAMPLES.items()
        for line, expected in getattr(sample, field).items()
    ]


@pytest.mark.parametrize(("sample", "line", "expected"), cases("offers"))
def test_what_is_offered(shared_projects, sample, line, expected):
    check(
        shared_projects(sample.path).write(sample.files),
        sample.path,
        sample.around.replace("@@", line),
        expected,
    )


def test_pick_leaves_out_the_other_members(shared_projects):
    require("tsc")  # Its library declares `Pick`; ours only stands in for it.
    sample = SAMPLES["typescript"]
    project = shared_projects(sample.path).write(sample.files)
    check(project, sample.path, sample.around.replace("@@", "part.§"), "title -price")


@pytest.mark.parametrize(("sample", "line", "expected"), cases("signatures"))
def test_signature_help(shared_projects, sample, line, expected):
    text = sample.around.replace("@@", line)
    assert (
        signature(shared_projects(sample.path).write(sample.files), sample.path, text) == expected
    )


@pytest.mark.parametrize(("sample", "line", "expected"), cases("imports"))
def test_a_name_is_offered_with_its_import(shared_projects, sample, line, expected):
    name, statement = expected
    text = sample.around.replace("@@", line)
    found = details(shared_projects(sample.path).write(sample.files), sample.path, text, name)
    assert statement in "".join(change.text for change in found.changes)
