"""Our values pass through installed libraries, and the types that these compute from ours."""

import pytest

from lodemap_index.db.query import Query
from tests.index.libraries.python_installs import defined, place
from tests.index.libraries.script_installs import NODE, application, compiler, package

KIT = """\
import { Message } from "node:http";
type Options<T> = { load?: () => T | Promise<T>; done?: (data: T) => void };
export function query<T>(options: Options<T> & { first: T }): { ready: T };
export function query<T>(options: Options<T>): { data: T | undefined };
export interface Request extends Message, Kit.Request { body: any }
export function route(path: string, handle: (request: Request) => void): void;
export function on(event: "text", handle: (text: string) => void): void;
export function on(event: "size", handle: (size: number) => void): void;
export const sql: <T>(text: unknown) => { row: T };
export function List<T>(props: { items: T[]; show: (item: T) => unknown }): unknown;
export type Column<T, K> = K extends `${string}.${infer C}` ? T[C] : never;
export type Getters<T> = { [K in keyof T as `get_${K & string}`]: () => T[K] };
export type Endless<T> = T extends any ? Endless<[T]> : never;
declare global {
    namespace Kit { interface Request {} }
    namespace JSX { interface IntrinsicElements { a: { href?: string } } }
}
"""
SCHEMA = """\
export class Type<Out> { _out: Out; parse(data: unknown): Out; optional(): Optional<this> }
export class Optional<T extends Type<any>> extends Type<T["_out"] | undefined> {}
type Needed<T> = { [K in keyof T]: undefined extends T[K] ? never : K }[keyof T];
type Marked<T> = { [K in Needed<T>]: T[K] } & { [K in keyof T]?: unknown };
type Flat<T> = { [K in keyof T]: T[K] } & {};
export class Shape<S> extends Type<Flat<Marked<{ [K in keyof S]: S[K]["_out"] }>>> {}
export function object<S extends { [key: string]: Type<any> }>(shape: S): Shape<S>;
export function array<T extends Type<any>>(item: T): Type<T["_out"][]>;
export function string(): Type<string>;
export type infer<T> = T extends { _out: any } ? T["_out"] : unknown;
"""
PLUG_IN = 'import "kit";\ndeclare module "kit" { interface Request { session: string } }\n'
HEAD = """\
import { query, route, on, sql, List, Column, Getters, Endless, Request } from "kit";
import * as z from "schema";
import path from "node:path";
class Item { go() {} }
class Decoy { go() {} }
interface Row { item: Item; other: Decoy; kind: "row" }
interface Swapped extends Omit<Row, "other">, Pick<{ other: Item }, "other"> {}
class Failure extends Error {}
class Shelf extends Map<string, Item> {}
declare global {
  namespace Kit { interface Request { user: Item } }
  interface Window { shelf: Shelf }
}
declare function make(): Promise<Item>;
declare function isItem(value: unknown): value is Item;
declare function take(decoy: Decoy, item: Item): void;
declare function a<T>(): T;
const User = z.object({ name: z.string().optional(), pets: z.array(z.object({ tag: z.string() })) });
async function main(items: Item[], both: (Item | Decoy)[], user: z.infer<typeof User>) {
"""
OURS = "app.tsx Item.go"
FLOWS = {
    "items.map(each => each.go": OURS,
    "items.find(Boolean).go": OURS,
    "items.filter(Boolean)[0].go": OURS,
    "items.find": "lib.es2015.d.ts Array.find",
    "both.filter(isItem)[0].go": OURS,
    "['a'].reduce((sum, each) => sum.go, new Item(": OURS,
    "make().then(each => make()).then(each => each.go": OURS,
    "(await Promise.all([new Decoy(), make()]))[1].go": OURS,
    "Promise.all(items": "lib.es2015.d.ts PromiseConstructor.all",
    "for (const [, each] of new Shelf()) each.go": OURS,
    "new Failure().message": "lib.es5.d.ts Error.message",
    "new Item().toString": "lib.es5.d.ts Object.toString",
    "(await make.call()).go": OURS,
    "query({ load: make }).data.go": OURS,
    "query({ load: make, first: new Item() }).ready.go": OURS,
    "query({ load: make, done: data => data.go": OURS,
    "query({ load: make": "index.d.ts Options.load",
    "route('/', request => request.url": "path.d.ts http.Message.url",
    "route('/', request => request.user.go": OURS,
    "route('/', request => request.session": "index.d.ts kit.Request.session",
    "on('size', size => size.toFixed": "lib.es5.d.ts Number.toFixed",
    "sql<Item>`select`.row.go": OURS,
    "<List items={items} show={each => each.go} />": OURS,
    "<a href='' />": "index.d.ts href",
    "path.join('a').trim": "lib.es5.d.ts String.trim",
    "process.env.HOME.trim": "lib.es5.d.ts String.trim",
    "process.pid": "path.d.ts NodeJS.Process.pid",
    "window.shelf.get('a').go": OURS,
    "window.origin": "lib.dom.d.ts Window.origin",
    "a<Partial<Row>>().item": "app.tsx Row.item",
    "a<Swapped>().other.go": OURS,
    "a<Swapped>().item.go": OURS,
    "a<Record<'x', Item>>().x.go": OURS,
    "a<Extract<Row | { kind: 'b'; item: Decoy }, { kind: 'row' }>>().item.go": OURS,
    "a<Parameters<typeof take>[1]>().go": OURS,
    "a<Column<Row, 'row.item'>>().go": OURS,
    "a<Getters<Row>>().get_item().go": OURS,
    "user.name": "app.tsx name",
    "user.name.trim": "lib.es5.d.ts String.trim",
    "User.parse(1).pets[0].tag": "app.tsx tag",
}


@pytest.fixture
def app(project):
    store = project.root / "node_modules"
    compiler(store)
    package(store, "@types/node", NODE)
    for name, text in ("@types/kit", KIT), ("schema", SCHEMA), ("plug-in", PLUG_IN):
        package(store, name, {"index.d.ts": text})
    return application(project, {}, ["kit", "schema", "plug-in"])


def closed(code):
    closers = {"(": ")", "{": "}"}
    opened = []
    for sign in code:
        opened = (
            [*opened, closers[sign]] if sign in closers else opened[: -1 if sign in ")}" else None]
        )
    return code + "".join(reversed(opened))


def test_types_flow_through(app):
    app.write({"app.tsx": HEAD + "".join(f"{closed(code)};\n" for code in FLOWS) + "}\n"})
    found = {}
    for line, (code, expected) in enumerate(FLOWS.items(), HEAD.count("\n") + 1):
        column = code.rindex(expected.replace(" ", ".").rpartition(".")[2]) + 1
        answer = app.answer("definition", target=f"app.tsx:{line}:{column}")
        places = [f"{each.path.rpartition('/')[2]} {each.name}" for each in answer.definitions]
        found[code] = " and ".join(places if expected == OURS else places[:1])
    assert found == FLOWS


@pytest.mark.parametrize(
    "code", ["JSON.parse('').go", "a<Endless<Item>>().go", "query(a<any>()).ready.go"]
)
def test_what_cannot_be_computed_stays_possible(app, code):
    app.write({"app.tsx": f"{HEAD}{code};\n}}\n"})
    assert not defined(app, "app.tsx", "go")
    assert app.answer("references", target="Item.go").possible


def test_a_schemas_key_has_the_uses_of_its_type(app):
    app.write({"app.tsx": f"{HEAD}user.name; ({{ name: 1 }}).name;\n}}\n"})
    assert len(app.uses(place(app, "app.tsx", "name", 2))) == 1


def test_a_name_that_unpacks_a_member_is_still_ours_to_rename(app):
    app.write({"app.tsx": f"{HEAD}const {{ data }} = query({{}});\ndata;\n}}\n"})
    assert defined(app, "app.tsx", "data", -2) == ["index.d.ts data"]
    assert f"app.tsx:{HEAD.count(chr(10)) + 2}" in app.uses(place(app, "app.tsx", "data", -2))


def test_the_browsers_file_is_parsed_only_for_its_names(app, monkeypatch):
    read, facts = set(), Query.facts
    monkeypatch.setattr(Query, "facts", lambda q, path, of: read.add(path) or facts(q, path, of))
    app.write({"app.tsx": f"{HEAD}items.map(each => each.go);\n}}\n"})
    assert defined(app, "app.tsx", "go") == [OURS]
    assert {path.rpartition("/")[2] for path in read} & {"lib.es5.d.ts", "lib.dom.d.ts"} == {
        "lib.es5.d.ts"
    }


def test_a_global_of_ours_comes_before_the_browsers(app):
    app.write({"a.js": "var origin = 1;\n", "b.js": "window.origin;\n"})
    assert defined(app, "b.js", "origin") == ["a.js origin"]


def renamed(app, target):
    return app.ask("edit", edits=[{"target": target, "rename": "fresh"}], preview=True)


def test_a_rename_passes_through_computed_types(app):
    code = "a<Swapped>().item; const part: Partial<Row> = { item: new Item() }; user.name;"
    app.write({"app.tsx": f"{HEAD}{code}\n}}\n"})
    text = renamed(app, "Row.item")
    assert "a<Swapped>().fresh" in text and "{ fresh: new Item() }" in text
    text = renamed(app, place(app, "app.tsx", "name"))
    assert "user.fresh" in text and "fresh: z.string()" in text


def test_typeof_and_tags_narrow(app):
    code = """\
type Shape = { kind: "a"; part: Item } | { kind: "b"; part: Decoy };
declare function isA(shape: Shape): shape is Shape & { kind: "a" };
const shape = a<Shape>(), text = a<unknown>();
if (isA(shape)) shape.part.go;
if (typeof text === "string") text.trim;
"""
    app.write({"app.tsx": f"{HEAD}{code}}}\n"})
    answer = app.answer("definition", target=place(app, "app.tsx", "go"))
    assert [each.name for each in answer.definitions] == ["Item.go"]
    assert defined(app, "app.tsx", "trim") == ["lib.es5.d.ts String.trim"]


def test_a_record_of_anything_may_be_an_object_of_ours(app):
    code = "declare const a: Record<string, any>, b: Record<string, string>;\na.go;\nb.go;\n"
    app.write({"app.ts": "export class Item { go() {} }\n" + code})
    assert [use.line for use in app.answer("references", target="Item.go").possible] == [3]
