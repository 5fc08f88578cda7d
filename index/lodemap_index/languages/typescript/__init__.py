"""TypeScript and JavaScript, with JSX, and inside Vue, Svelte and Astro files.

This file has its switches, and its rules for edits and tests. For syntax, start with `lowering.py`.
"""

import re

from lodemap_index.languages.mention_rules import MentionRules
from lodemap_index.languages.rules import AT_DECORATOR, DOLLAR_NAME, EditRules, TestRules, word_set
from lodemap_index.languages.spec import Language
from lodemap_index.languages.typescript import library_names
from lodemap_index.languages.typescript.bundlers import CONFIGS
from lodemap_index.languages.typescript.drivers import DRIVERS
from lodemap_index.languages.typescript.modules import ScriptModules
from lodemap_index.model.declarations import INDEX, WHOLE

GLOBAL = "global"
"""The merge key of the global names, as modules see them."""
SCRIPTS = "(scripts)"
"""Likewise, as scripts see them."""
_AUGMENTS = "(augments)"
COMPONENTS = {"vue": (".vue",), "vue-jsx": (), "svelte": (".svelte",), "astro": (".astro",)}
"""The dialects whose scripts are set in markup."""

_JSX_SCRIPT = re.compile(rb"""<script\s[^>]*\blang=["']?[jt]sx""")
_TAG = re.compile(rb"<([A-Za-z][\w-]*)")
_MODULE_SYNTAX = re.compile(rb"(?m)^(?:import [^(]|export |module\.exports\b)")
_GLOBAL_ASSIGNMENT = re.compile(rb"\.(?:(?<=window.)|(?<=This.)|(?<=global.)|(?<=self.))[\w$]+ ?=")
_PLUG_IN = re.compile(rb"\.(?:fn|methods|statics|prototype)\.[\w$]+\s*=")
_MODIFIERS = "only|skip|concurrent|sequential|describe|serial|parallel|fixme|fail|fails|failing"
_PLAIN_TITLE = re.compile(rf"""\w+(\.({_MODIFIERS}))*\(\s*['"`][^\\$]{{1,150}}$""")
_DIRECTIVE = re.compile(rb"/// *<reference|(?s:.*)@(jest-|vitest-|jsx)")
_REEXPORT = re.compile(rb"(?m)^((module\.)?exports[.\w]* =|export default|const \{)[\w\s{,:]*\Z")
_DEFAULT_IMPORT = re.compile(rb"\bimport\b\s*(?!type\s*[{*])[^\s{*\"'(.]")


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)


def pascal_case(name: str) -> str:
    return camel_case(f"-{name}")


def hyphenated(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "-", name).lower()


def _refine_dialect(dialect: str, name: str, text: bytes) -> str:
    return "vue-jsx" if dialect == "vue" and _JSX_SCRIPT.search(text) else dialect


def _module_name(path: str) -> str:
    return re.sub(r"(/index)?(\.d)?\.\w+$", "", path).replace("/", ".")


def _implied_names(text: bytes) -> list[str]:
    """A default import names nothing of what it imports, nor a script the scope it shares."""
    # A component exports itself, though it may be only markup.
    is_linked = any(sign in text for sign in (b"import", b"export", b"require", b"</", b"/>"))
    names = [WHOLE] if is_linked else []
    if b"<template" in text:
        tags = {tag.decode() for tag in _TAG.findall(text)}
        names += [spell(tag) for tag in tags for spell in (camel_case, pascal_case, hyphenated)]
    is_script = not _MODULE_SYNTAX.search(text)
    if is_script or b"declare global" in text or _GLOBAL_ASSIGNMENT.search(text):
        names += GLOBAL, SCRIPTS
    is_ambient = b"declare global" in text or b"declare module" in text
    if is_ambient or (is_script and b"interface " in text) or _PLUG_IN.search(text):
        names.append(_AUGMENTS)
    return [*names, "default"] if b"import(" in text or _DEFAULT_IMPORT.search(text) else names


_HTML_IN_JSX = """
    (jsx_opening_element name: (identifier) @foreign)
    (jsx_closing_element name: (identifier) @foreign)
    (jsx_self_closing_element name: (identifier) @foreign)
    (jsx_attribute . (property_identifier) @foreign)
    (jsx_attribute . (property_identifier) @_name . (string) @foreign
        (#match? @_name "^(className|aria-.*|placeholder|title|alt|type|role)$"))
"""
_JSDOC_TYPE = re.compile(rb"@(?:import\b.*|[a-z]+\s*\{[^@]*\})")

LANGUAGE = Language(
    name="typescript",
    package=__name__,
    prelude="prelude.ts.txt",
    dialects={
        "typescript": (".ts", ".mts", ".cts"),
        "tsx": (".tsx",),
        "javascript": (".js", ".jsx", ".mjs", ".cjs"),
        **COMPONENTS,
    },
    refine_dialect=_refine_dialect,
    interpreters={"node": "javascript", "bun": "typescript", "deno": "typescript"},
    distributions=("tree-sitter-javascript", "tree-sitter-typescript"),
    modules=ScriptModules,
    installed="ScriptInstalled",
    global_key=GLOBAL,
    computed_types=True,
    manifests=rf"[^/]*\.jsonc?|pnpm-workspace\.yaml|{CONFIGS}",
    module_name=_module_name,
    implied_names=_implied_names,
    hidden_from_star=lambda name: name in ("default", WHOLE),
    constructors=("constructor",),
    protocols={
        "element": (("[Symbol.iterator]", "__next"), ("[Symbol.asyncIterator]", "__next")),
        "awaited": (("__awaited",),),
        "item": ((INDEX,),),
    },
    sequence="Array",
    string="String",
    class_of_constant=lambda text: "Boolean" if text in ("true", "false") else "",
    universal={"instance": "Object", "function": "CallableFunction", "class": "NewableFunction"},
    primitives=("String", "Number", "Boolean", "Symbol"),
    extension_hint=_AUGMENTS,
    separate_statics=True,
    subscripts_members=True,
    siblings=True,
    mention_rules=MentionRules(
        regions=lambda dialect: _HTML_IN_JSX if dialect in ("tsx", "javascript") else "",
        code_in_comments=lambda dialect: None if dialect in ("typescript", "tsx") else _JSDOC_TYPE,
        props=re.compile(
            rb"[^;]{0,2000}?\}[^=;]{0,2000}=\s*(?:\$props\(|Astro\.props|defineProps)"
        ),
        reflects_declarations=False,
        comment_reason="in a JSDoc type",
    ),
    edit_rules=EditRules(
        trusts_grammar=lambda text: not re.search(rb"@(?:no)?flow\b", text),
        awaits_any_value=True,
        decorator=AT_DECORATOR,
        name=DOLLAR_NAME,
        sigils="#",
        structural_type=re.compile(rb"\binterface "),
        open_scope=SCRIPTS,
        reserved=word_set(
            "await break case catch class const continue debugger default delete do else enum"
            " export extends false finally for function if implements import in instanceof"
            " interface let new null package private protected public return static super switch"
            " this throw true try typeof var void while with yield"
        ),
        members_may_be_reserved=True,
        shorthands=word_set("shorthand_property_identifier shorthand_property_identifier_pattern"),
        implicit_members=re.compile(
            "toString|valueOf|toJSON|then|catch|finally|handleEvent|children"
        ),
        is_found_by_name=library_names.is_found_by_name,
        library_has=library_names.library_has,
        serialisers=word_set("stringify json keys entries"),
        parsers=word_set("parse json fetch get post put patch"),
        indifferent_calls=re.compile(
            r"(console|Object|Array|Promise|assert|t)\.\w+|String|Boolean|assert|expect(\.\w+)?"
            r"|structuredClone|(\w+\.)?(use(State|Ref|Memo|Callback)|ref|reactive)"
        ),
    ),
    test_rules=TestRules(
        is_test=lambda path, symbol, head: False,  # Calls such as `it` declare them.
        file_pattern=r"\.(cy|e2e)\.[cm]?[jt]sx?$",
        drivers=DRIVERS,
        plain_title=_PLAIN_TITLE,
        is_directive=lambda comment, text, start: bool(_DIRECTIVE.match(comment)),
        reexport=_REEXPORT,
        calls_only_by_name=True,
    ),
)
