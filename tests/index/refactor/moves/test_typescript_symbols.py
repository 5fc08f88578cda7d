"""A case is some files, a line `=== target destination`, and the files that then differ.

A line `! text` is a remark of the answer.
"""

import re

import pytest

from tests.index.refactor.moves.test_typescript_files import doubts

CASES = """
### imports and siblings come along, and users follow
--- a.ts
import { join, sep } from 'node:path'
import type { Size } from './size'

const UNIT = 2

/** Its area. */
export function area(size: Size) {
  return join(`${size * UNIT}`)
}

export const other = sep
--- size.ts
export type Size = number
--- use.ts
import { area as measure, other } from './a'
--- only.ts
import { area } from './a'
=== area geo/b.ts
! a.ts now exports UNIT
--- a.ts
import { sep } from 'node:path'

export const UNIT = 2

export const other = sep
--- geo/b.ts
import { join } from 'node:path'
import type { Size } from '../size'
import { UNIT } from '../a'

/** Its area. */
export function area(size: Size) {
  return join(`${size * UNIT}`)
}
--- use.ts
import { other } from './a'
import { area as measure } from './geo/b'
--- only.ts
import { area } from './geo/b'

### overloads, what merges with them and their properties move together
--- a.ts
export function f(a: string): void;
export function f(a: unknown) {}
export const between = () => f("");
export namespace f {
  export const x = 1;
}
f.label = "f";
=== a.ts:1 b.ts
--- a.ts
import { f } from "./b";

export const between = () => f("");
--- b.ts
export function f(a: string): void;
export function f(a: unknown) {}

export namespace f {
  export const x = 1;
}
f.label = "f";

### a type is imported and passed on as one, with the endings that Node needs
--- tsconfig.json
{"compilerOptions": {"verbatimModuleSyntax": true, "module": "nodenext"}}
--- a.ts
export interface Box {}
export const box: Box = {};
--- index.ts
export * from "./a.js";
=== Box b.ts
--- a.ts
import type { Box } from "./b.js";

export const box: Box = {};
--- b.ts
export interface Box {}
--- index.ts
export * from "./a.js";
export type { Box } from "./b.js";

### a barrel that has both files stays, a re-export is split, and an emptied file is a module
--- a.ts
export enum E { A }
export { z } from "./b";
--- b.ts
export const z = 1;
--- all.ts
export * from "./a";
export * from "./b";
--- some.ts
export { E as F, z } from "./a";
=== E b.ts
--- a.ts
export { z } from "./b";
--- b.ts
export const z = 1;

export enum E { A }
--- some.ts
export { z } from "./a";
export { E as F } from "./b";

### the emptied file is still a module, and directives are carried
--- a.tsx
"use client";
import React from "react";
export const A = () => <p />;
=== A b.tsx
--- a.tsx
"use client";

export {};
--- b.tsx
"use client";

import React from "react";

export const A = () => <p />;

### the destination drops its import, and has it before its first use
--- a.ts
import { base as start } from "./b";
export const n = () => start;
export const stays = 1;
--- b.ts
import { n as count } from "./a";

export const base = 1;
const twice = () => count() * 2;

export const made = { count, sum: twice() };
export { count };
=== n b.ts
--- a.ts
export const stays = 1;
--- b.ts
export const base = 1;
const twice = () => n() * 2;

export const n = () => base;

export const made = { count: n, sum: twice() };

export { n as count };

### a default export stays one
--- a.ts
const A = 1;
export const b = 2;
export default A;
--- use.ts
import X, { b } from "./a";
=== A c.ts
--- a.ts
export const b = 2;
--- c.ts
const A = 1;

export default A;
--- use.ts
import { b } from "./a";
import X from "./c";

### a default export gets its name where there is one already
--- a.ts
export default class A {}
--- b.ts
export default 1;
--- use.ts
import X from "./a";
export { default as Y } from "./a";
=== A b.ts
--- a.ts
export {};
--- b.ts
export default 1;

export class A {}
--- use.ts
import { A as X } from "./b";

export { A as Y } from "./b";

### lists of exports
--- a.ts
const k = 1;
const f = () => k;
const g = 2;

export { f, f as alias, g };
=== f b.ts
--- a.ts
const k = 1;
const g = 2;

export { g, k };
--- b.ts
import { k } from "./a";

export const f = () => k;

export { f as alias };

### namespaces and dynamic imports
--- a.ts
export const f = 1;
export const g = 2;
--- some.ts
import * as a from "./a";
console.log(a.f, a.g);
--- all.ts
import * as a from "./a";
console.log(a.f);
--- late.ts
const { f } = await import("./a");
import("./a").then((m) => m.g);
type T = typeof import("./a").f;
=== a.ts#f b.ts
--- a.ts
export const g = 2;
--- b.ts
export const f = 1;
--- some.ts
import * as a from "./a";
import { f } from "./b";
console.log(f, a.g);
--- all.ts
import * as a from "./b";
console.log(a.f);
--- late.ts
const { f } = await import("./b");
import("./a").then((m) => m.g);
type T = typeof import("./b").f;

### a module that is taken whole goes on exporting it
--- a.ts
export const f = 1;
--- use.ts
import * as a from "./a";
console.log(Object.keys(a));
=== f b.ts
! a.ts still exports it, as use.ts takes the module whole
--- a.ts
export { f } from "./b";
--- b.ts
export const f = 1;

### so does an entry point
--- package.json
{"name": "p", "main": "dist/index.js"}
--- src/index.ts
export const f = 1;
=== f src/b.ts
--- src/index.ts
export { f } from "./b";
--- src/b.ts
export const f = 1;

### and one whose source is at the root
--- package.json
{"name": "p", "main": "dist/index.js"}
--- index.ts
export const f = 1;
=== f b.ts
--- index.ts
export { f } from "./b";
--- b.ts
export const f = 1;

### decorators, comments and the rarer forms of import
--- a.ts
// Copyright

import data from './d.json' with { type: 'json' };
import fs = require('fs');
import mark, * as all from 'lib';

@mark()
class Part {}

// The whole.
@mark()
export class Whole {
  parts = [Part, fs, data, all];
} // The end.
--- d.json
{}
=== Whole x/b.ts
--- a.ts
// Copyright

import mark from 'lib';

@mark()
export class Part {}
--- x/b.ts
import data from '../d.json' with { type: 'json' };
import fs = require('fs');
import mark, * as all from 'lib';
import { Part } from '../a';

// The whole.
@mark()
export class Whole {
  parts = [Part, fs, data, all];
} // The end.

### an import of a type gives way to one of the value
--- a.ts
import { C } from './c';
export const f = () => new C();
--- b.ts
import type { C } from './c';
import * as a from './a';
export const g: C = a.f();
--- c.ts
export class C {}
=== f b.ts
--- a.ts
export {};
--- b.ts
import { C } from './c';

export const f = () => new C();

export const g: C = f();

### paths in the code, and a generic arrow among JSX
--- a.ts
export const f = <T>(x: T) => [import("./z"), new URL("./w.js", import.meta.url)];
export const g = 1;
--- z.ts
export {};
=== f x/b.tsx
--- a.ts
export const g = 1;
--- x/b.tsx
export const f = <T,>(x: T) => [import("../z"), new URL("../w.js", import.meta.url)];

### CommonJS
--- a.js
const path = require('path');

const K = 1;

function f() {
  return path.join(K);
}

function g() {}

module.exports = { f, g };
--- use.js
const { f, g } = require('./a');
=== a.js#f b.js
--- a.js
const K = 1;

function g() {}

module.exports = { g, K };
--- b.js
const path = require('path');
const { K } = require('./a');

function f() {
  return path.join(K);
}

module.exports = { f };
--- use.js
const { g } = require('./a');
const { f } = require('./b');

### what is all that a CommonJS module exports is imported back
--- a.js
function f() {}

module.exports = f;
=== f b.js
--- a.js
const { f } = require("./b");

module.exports = f;
--- b.js
function f() {}

module.exports = { f };

### a property of `exports`
--- a.js
const db = require('./db');

exports.f = () => db.all();

exports.g = () => 1;
--- db.js
exports.all = () => [];
--- use.js
const a = require('./a');
a.f(a.g());
=== f b.js
--- a.js
exports.g = () => 1;
--- b.js
const db = require('./db');

exports.f = () => db.all();
--- use.js
const a = require('./a');
const { f } = require('./b');
f(a.g());

### a property of `exports` becomes a constant where exports are listed
--- a.js
exports.f = () => 1;
--- b.js
const g = 1;

module.exports = { g };
--- use.js
const a = require('./a');
run(a);
=== f b.js
--- a.js
const { f } = require('./b');

module.exports = { f };
--- b.js
const g = 1;

const f = () => 1;

module.exports = { g, f };

### an import stays in its script of a component
--- a.ts
export const f = 1;
export const g = 2;
--- A.svelte
<script module>
  import { f, g } from './a';
</script>
<script>
  import './z';
</script>
=== f b.ts
--- a.ts
export const g = 2;
--- b.ts
export const f = 1;
--- A.svelte
<script module>
  import { g } from './a';
  import { f } from './b';
</script>
<script>
  import './z';
</script>

### a harmless cycle is remarked on
--- a.ts
export const k = 1;
export const f = () => k;
export const g = () => f();
=== f b.ts
! this makes an import cycle: a.ts -> b.ts -> a.ts
--- a.ts
import { f } from "./b";

export const k = 1;
export const g = () => f();
--- b.ts
import { k } from "./a";

export const f = () => k;
"""


def files_of(text):
    _, *parts = re.split(r"(?m)^--- (.*)\n", text)
    return {path: body.rstrip() + "\n" for path, body in zip(parts[::2], parts[1::2], strict=True)}


@pytest.mark.parametrize("case", CASES.split("\n### ")[1:], ids=lambda case: case.split("\n")[0])
def test_moves(bench, case):
    before, target, destination, after = re.split(r"(?m)^=== (\S+) (\S+)\n", case)
    answer = bench.write(files_of(before)).data(target=target, move=destination)
    texts = {path: text.decode() for path, text in bench.bytes().items()}
    assert texts == files_of(before) | files_of(after)
    assert not doubts(answer)
    for remark in re.findall(r"(?m)^! (.*)", after):
        assert remark in answer["edits"][0]["remarks"]


F = "export const f = () => 1;\n"
USE = {"use.ts": "import { f } from './a';\nf();\n"}


@pytest.mark.parametrize(
    ("files", "destination", "cause"),
    [
        ({"a.ts": F, "b.ts": "export function f() {}\n"}, "b.ts", "already has that name"),
        ({"a.ts": F, "b.ts": "export {};\nf();\n"}, "b.ts", "would hide the global one"),
        (
            {"a.ts": "export const f = Error;\n", "b.ts": "export class Error {}\n"},
            "b.ts",
            "global Error",
        ),
        (
            {"a.ts": "const k = 1;\nexport const f = k;\n", "b.ts": "export const k = 2;\n"},
            "b.ts",
            "another k",
        ),
        ({"a.ts": "let n = 0;\nexport const f = () => n++;\n"}, "b.ts", "it assigns to n"),
        (
            {"a.ts": "export let f = 0;\nexport const g = () => ([f] = [1]);\n"},
            "b.ts",
            "assigns to it",
        ),
        ({"a.tsx": "export const f = <p />;\n"}, "b.ts", "it has JSX"),
        ({"a.ts": "export const f = <number>1;\n"}, "b.tsx", "write it with `as`"),
        (
            {
                "a.js": "const { b } = require('./index');\nexports.f = () => b.g();\n",
                "b.js": "exports.g = () => 1;\n",
                "index.js": "exports.b = require('./b');\n",
            },
            "b.js",
            "b.js -> index.js -> b.js",
        ),
        ({"a.ts": F}, "b.js", "it is TypeScript"),
        ({"a.ts": F}, "b.d.ts", "only types"),
        ({"a.ts": F}, "B.vue", "is a component"),
        ({"a.ts": "export const f = 1, g = 2;\n"}, "b.ts", "in one statement with others"),
        ({"a.ts": "export const f = 1; g();\n"}, "b.ts", "shares its line"),
        ({"a.ts": "export declare const f: 1;\n"}, "b.ts", "only declared"),
        ({"a.ts": "function f() {}\n", "use.ts": "f();\n"}, "b.ts", "a global name"),
        ({"a.js": F, "b.js": "module.exports = {};\n"}, "b.js", "that file is CommonJS"),
        (
            {"a.js": "const f = 1;\nexports.f = f;\n", "b.js": "module.exports = 1;\n"},
            "b.js",
            "one value",
        ),
        (
            {"a.js": "const k = 1;\nconst f = () => k;\nexports.g = () => f();\n"},
            "b.js",
            "unfinished exports in the cycle",
        ),
        (
            {"a.ts": "class A {}\nclass f extends A {}\nexport const g = () => new f();\n"},
            "b.ts",
            "b.ts would use A before a.ts has run",
        ),
        (
            {
                "a.ts": "const k = 1;\nexport const f = k;\n",
                "z.ts": "export const k = 2;\n",
                "index.ts": "export * from './a';\nexport * from './z';\n",
            },
            "b.ts",
            "index.ts would export two things as k",
        ),
    ],
)
def test_refusals(bench, files, destination, cause):
    assert cause in bench.write(files).refusal(target=f"{next(iter(files))}#f", move=destination)


@pytest.mark.parametrize(
    ("files", "destination", "doubt"),
    [
        (
            {"a.test.ts": "vi.mock('./a');\n"},
            "b.ts",
            "a.test.ts:1 replaces the module that it has left",
        ),
        (
            {"t.ts": "import * as a from './a';\nvi.spyOn(a, 'f');\n"},
            "b.ts",
            "t.ts:2 may replace it",
        ),
        (
            {"a.ts": "export const f = __dirname;\n"},
            "x/b.ts",
            "x/b.ts:1 may depend on the file's place",
        ),
        (
            {"a.ts": F + "register(f);\n"} | USE,
            "b.ts",
            "a.ts:3 no longer runs when use.ts is loaded",
        ),
        ({"a.ts": "import './a.css';\n" + F} | USE, "b.ts", "a.ts:1 no longer runs"),
        (
            {"b.ts": "export {};\nstart();\n"} | USE,
            "b.ts",
            "b.ts:2 now runs whenever use.ts is loaded",
        ),
        (
            {"b.ts": "'use server';\nexport {};\n"},
            "b.ts",
            'only one of the two files has "use server"',
        ),
        (
            {
                "a.ts": "import { made } from './z';\nexport const f = () => made;\n",
                "z.ts": "import { k } from './index';\nexport const made = k;\n",
                "k.ts": "export const k = 1;\n",
                "b.ts": "export const b = 1;\n",
                "index.ts": "export * from './b';\nexport * from './k';\n",
                "use.ts": "import { k } from './index';\nk.toFixed();\n",
            },
            "b.ts",
            "z.ts:2 may come before index.ts has run, when use.ts loads first",
        ),
        (
            {"b.ts": "export {};\n", "all.ts": "import * as b from './b';\nuse({ ...b });\n"},
            "b.ts",
            "all.ts:2 now has f too",
        ),
        ({"a.ios.ts": F}, "b.ts", "a.ios.ts stands in for the old file"),
        (
            {
                "a.ts": "'use server';\nconst k = async () => 1;\nexport const f = async () => k();\n"
            },
            "b.ts",
            "a.ts:2 is now exported to the browser, as a server action",
        ),
        ({"x/package.json": "{}"}, "x/b.ts", "leaves its package"),
        (
            {
                "a.ts": "export const k = 1;\nexport const f = [k];\nexport const g = () => f;\n",
                "one.ts": "import { g } from './a';\ng();\n",
                "use.ts": "import { f } from './a';\nf.at(0);\n",
            },
            "b.ts",
            "b.ts:3 may come before a.ts has run, when one.ts loads first",
        ),
    ],
)
def test_doubts(bench, files, destination, doubt):
    found = doubts(bench.write({"a.ts": F} | files).data(target="a.ts#f", move=destination))
    assert len(found) == 1 and doubt in found[0]


def test_a_type_in_checked_jsdoc_is_doubted(bench):
    text = "// @ts-check\n\n/** @typedef {{x: 1}} Box */\n\n/** @param {Box} b */\nexport function f(b) {}\n"
    answer = bench.write({"a.js": text}).data(target="f", move="b.js")
    assert doubts(answer) == ["b.js:3 may no longer find the type Box"]
