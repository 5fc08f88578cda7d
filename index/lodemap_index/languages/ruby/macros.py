"""Calls that declare something: accessors, mixins, `require`, and RSpec's groups and examples.

Each handler says whether it has lowered the call's arguments and block.
"""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.ruby import declarations
from lodemap_index.languages.ruby.constants import RubyWalker
from lodemap_index.languages.ruby.declarations import generated, symbol_name
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import NONE, Member, Module, Project
from lodemap_index.model.facts import Role

_GROUPS = ("describe", "context", "feature", "shared_examples", "shared_examples_for")
_EXAMPLES = ("it", "specify", "example", "scenario", "test")
_LONGEST_TITLE = 200


def _accessors(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    for argument in given:
        if (span := symbol_name(argument)) is None:
            w.visit(argument)
        elif macro == "attr_writer":
            generated(w, span, "property", node, NONE, "=")
        else:
            index = generated(w, span, "property", node, NONE)
            binding = w.bindings[index]
            with w.at(on_class=w.place.defines_statics):
                binding.value = w.add(Member(w.receiver(), f"@{binding.name}"))
            if macro == "attr_accessor":
                binding.value = w.union([binding.value, NONE])
                declarations.writable(w, index)
    return True


def _mixin(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    if w.place.method:
        return False
    # Looking among the ancestors would need the very list that is being made.
    with w.at(module=NONE):
        mixins = [w.add(Project(w.visit(argument), "instance")) for argument in given]
    if macro == "extend" or w.place.defines_statics:
        for mixin in reversed(mixins):
            declarations.extend(w, w.frame.owner, mixin)
    else:
        owner = w.bindings[w.frame.owner]
        owner.bases = (*mixins, *owner.bases)
    return True


def _module_function(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    declarations.extend(w, w.frame.owner, w.frame.this)
    return False


def _class_methods(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    with w.at(defines_statics=macro == "class_methods"):
        w.field(node, "block")
    w.statements(given)
    return True


def _alias_method(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    if is_literal := len(given) == 2 and all(map(symbol_name, given)):
        declarations.alias(w, node, *given)
    return is_literal


def _defined_by_block(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    span = symbol_name(given[0]) if given else None
    if span is None or not (macro == "define_method" or w.place.in_examples):
        return False
    binding = w.bindings[generated(w, span, "method", node, NONE)]
    with w.inside(w.frame, binding.symbol), w.at(on_class=w.place.defines_statics):
        w.statements(given[1:])
        binding.value = w.field(node, "block")
    return True


def _delegate(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    options = {w.text(pair.children[0]) for pair in given if pair.type == "pair"}
    if "to" not in options or "prefix" in options:
        return False
    for argument in given:
        if span := symbol_name(argument):
            generated(w, span, "method", node, NONE)
        else:
            w.visit(argument)
    return True


def _require(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    if len(given) != 1 or (span := symbol_name(given[0])) is None:
        return False
    path = w.data[span[0] : span[1]].decode(errors="replace")
    if not path.startswith("/"):
        module = w.add(Module(f"./{path}" if macro == "require_relative" else path))
        w.sites[path.removesuffix(".rb").rpartition("/")[2]] += (*span, module, Role.IMPORT)
    return True


def _title(w: RubyWalker, node: Node, given: list[Node]) -> int:
    """The symbol of a group or an example; with no title, the one around it."""
    if not given or given[0].type not in (
        "string",
        "constant",
        "scope_resolution",
        "simple_symbol",
    ):
        return w.container
    inner = given[0].named_children if given[0].type == "string" else given[:1]
    if not inner:
        return w.container
    start, end = inner[0].start_byte, inner[-1].end_byte
    index = w.bind(Binding("", "test", w.scope, start, end))
    title = " ".join(w.data[start:end].decode(errors="replace").split())
    w.bindings[index].name = title[:_LONGEST_TITLE]
    return w.show(index, "test", node.byte_range, (node.start_byte, given[-1].end_byte))


def _example(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    is_test = w.place.in_examples or (macro in ("it", "test") and w.place.on_class)
    if not is_test or w.place.method:
        return False
    with w.inside(w.frame, _title(w, node, given)), w.at(on_class=False):
        w.statements(given)
        w.field(node, "block")
    return True


def _group(w: RubyWalker, node: Node, macro: str, given: list[Node]) -> bool:
    """A group is a class that inherits the helpers of the one around it."""
    if node.child_by_field_name("block") is None or not given:
        return False
    with w.inside(w.frame, _title(w, node, given)):
        described, *_ = map(w.visit, given)
        with (
            declarations.anonymous_class(w, node, w.frame.this),
            w.at(on_class=False, in_examples=True),
        ):
            if given[0].type in ("constant", "scope_resolution"):
                span = given[0].byte_range
                w.bind(Binding("described_class", "method", w.frame.home, *span, described))
            w.field(node, "block")
    return True


MACROS: dict[str, Callable[[RubyWalker, Node, str, list[Node]], bool]] = {
    **dict.fromkeys(("attr", "attr_reader", "attr_writer", "attr_accessor"), _accessors),
    **dict.fromkeys(("include", "prepend", "extend"), _mixin),
    **dict.fromkeys(("define_method", "let", "let!", "subject", "subject!"), _defined_by_block),
    **dict.fromkeys(("require", "require_relative"), _require),
    **dict.fromkeys(("class_methods", "included"), _class_methods),
    **dict.fromkeys(
        (*_GROUPS, "shared_context", "xdescribe", "xcontext", "fdescribe", "fcontext"), _group
    ),
    **dict.fromkeys((*_EXAMPLES, "xit", "fit"), _example),
    "module_function": _module_function,
    "alias_method": _alias_method,
    "delegate": _delegate,
}
