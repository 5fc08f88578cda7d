"""Small stand-ins for the compiler's lib files and for packages, written for these tests."""

import json

from tests.index.libraries.python_installs import write

LIBS = {
    "lib.esnext.full.d.ts": '/// <reference lib="esnext" />\n/// <reference lib="dom" />\n',
    "lib.esnext.d.ts": '/// <reference lib="es5" />\n/// <reference lib="es2015" />\n',
    "lib.es5.d.ts": """\
        interface Object { toString(): string }
        interface Function { name: string }
        interface CallableFunction extends Function { call<R>(this: (...all: any[]) => R): R }
        interface String { trim(): string; length: number }
        interface Number { toFixed(): string }
        interface Boolean {}
        declare var Boolean: { (value?: unknown): boolean };
        interface Error { message: string }
        declare var Error: { new (message?: string): Error };
        interface JSON { parse(text: string): any }
        declare var JSON: JSON;
        interface ReadonlyArray<T> { length: number; [n: number]: T }
        interface Array<T> {
            length: number;
            map<U>(each: (item: T) => U): U[];
            filter<S extends T>(test: (item: T) => item is S): S[];
            filter(test: (item: T) => unknown): T[];
            reduce(step: (sum: T, item: T) => T, start: T): T;
            reduce<U>(step: (sum: U, item: T) => U, start: U): U;
            [n: number]: T;
        }
        interface PromiseLike<T> { then<R>(done: (value: T) => R | PromiseLike<R>): PromiseLike<R> }
        interface Promise<T> { then<R>(done: (value: T) => R | PromiseLike<R>): Promise<R> }
        interface PromiseConstructor { all<T>(each: Iterable<T>): Promise<Awaited<T>[]> }
        declare var Promise: PromiseConstructor;
        type Partial<T> = { [K in keyof T]?: T[K] };
        type Pick<T, K extends keyof T> = { [P in K]: T[P] };
        type Record<K extends keyof any, V> = { [P in K]: V };
        type Exclude<T, U> = T extends U ? never : T;
        type Extract<T, U> = T extends U ? T : never;
        type Omit<T, K> = Pick<T, Exclude<keyof T, K>>;
        type Parameters<F> = F extends (...all: infer P) => any ? P : never;
        """,
    "lib.es2015.d.ts": """\
        interface Iterator<T> { next(): { value: T } }
        interface Iterable<T> { [Symbol.iterator](): Iterator<T> }
        interface Array<T> { find(test: (item: T) => unknown): T | undefined }
        interface Map<K, V> extends Iterable<[K, V]> { get(key: K): V | undefined }
        declare var Map: { new (): Map<any, any>; new <K, V>(all?: [K, V][]): Map<K, V> };
        interface PromiseConstructor {
            all<T extends unknown[]>(each: T): Promise<{ [K in keyof T]: Awaited<T[K]> }>;
        }
        """,
    "lib.dom.d.ts": """\
        interface Window { origin: string }
        declare var window: Window;
        declare var document: { title: string };
        """,
}
NODE = {
    "index.d.ts": '/// <reference path="path.d.ts" />\n/// <reference path="process.d.ts" />\n',
    "path.d.ts": """\
        declare module "path" {
            namespace path { interface Paths { join(...all: string[]): string } }
            const path: path.Paths;
            export = path;
        }
        declare module "node:path" { import path = require("path"); export = path; }
        declare module "http" { export interface Message { url: string } }
        declare module "node:http" { export * from "http"; }
        declare namespace NodeJS { interface Process { pid: number } }
        """,
    "process.d.ts": """\
        declare module "process" {
            global {
                var process: NodeJS.Process;
                namespace NodeJS {
                    interface ProcessEnv { [key: string]: string }
                    interface Process { env: ProcessEnv }
                }
            }
        }
        """,
}


def package(store, name, files, version="1.2.0", **manifest):
    text = json.dumps({"name": name, "version": version, **manifest})
    write(store / name, {"package.json": text, **files})
    return store / name


def compiler(store):
    return package(store, "typescript", {f"lib/{n}": text for n, text in LIBS.items()}, "5.9.0")


def application(project, files, dependencies=("kit",), **options):
    manifest = {"dependencies": dict.fromkeys(dependencies, "*")}
    config = json.dumps({"compilerOptions": options})
    listed = {"package.json": json.dumps(manifest), "tsconfig.json": config}
    return project.write({".gitignore": "node_modules\n", **listed, **files})
