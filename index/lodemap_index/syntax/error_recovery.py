"""The best tree that a text has, and its syntax errors. `recovery/` says how it is mended."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node, Parser, Tree

from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.model.regions import Span
from lodemap_index.model.syntax_errors import SyntaxFault
from lodemap_index.syntax.grammars import Grammar
from lodemap_index.syntax.recovery.brackets import Brackets, lacking, pair_brackets
from lodemap_index.syntax.recovery.completions import INVALID
from lodemap_index.syntax.recovery.layout import Layout
from lodemap_index.syntax.recovery.line_blanking import blank_lines
from lodemap_index.syntax.recovery.literals import (
    Literal,
    lengthened,
    literals_of,
    without_comments,
    without_strings,
)
from lodemap_index.syntax.recovery.patches import (
    Patch,
    fault_before,
    in_order,
    insertion,
    patched,
    take_out,
)
from lodemap_index.syntax.recovery.statements import repair_statements
from lodemap_index.syntax.recovery.trees import Read, damage, error_nodes, error_spans, masked_parse

_MOST_BYTES = 2_000_000
_MOST_UNPAIRED = 30
"""With more, a text is hardly one that is being typed."""
_MOST_FAULTS = 200


class ParseResult(NamedTuple):
    root: Node
    faults: list[SyntaxFault]
    """In order."""


class _Step(NamedTuple):
    """A text, and the patches that make the next from it. The faults' offsets are this text's."""

    text: bytes
    patches: list[Patch]
    faults: list[SyntaxFault]


class _Outcome(NamedTuple):
    steps: list[_Step]
    tree: Tree
    text: bytes
    """What the tree is of."""
    errors: Sequence[Span]
    """Those that are left."""

    @property
    def fault_count(self) -> int:
        return sum(len(step.faults) for step in self.steps)

    @property
    def cost(self) -> int:
        """The lines that are lost to errors and to blanks."""
        blanks = [each for step in self.steps for each in step.patches if each.start < each.end]
        return damage(self.tree, self.text) + sum(each.text.count(b"\n") for each in blanks)


def best_parse(grammar: Grammar, text: bytes) -> ParseResult:
    parse, rules = Parser(grammar.language).parse, grammar.recovery

    def read(code: bytes, with_masks: bool) -> tuple[Tree, bytes]:
        # A mask that joins lines would hide the indentation that the rest goes by.
        return masked_parse(parse, code, grammar.masks if with_masks else (), may_move_lines=False)

    tree, masked = read(text, True)
    plain = _Outcome([], tree, masked, error_spans(tree, masked, rules))
    if not plain.errors:
        return ParseResult(tree.root_node, [])
    is_hopeless = len(text) > _MOST_BYTES or len(plain.errors) > _MOST_FAULTS
    best = plain if is_hopeless else _mend(read, text, plain, rules)
    tree, blanked = blank_lines(parse, best.tree, best.text)
    left = [SyntaxFault(*span, INVALID, span) for span in blanked]
    left += (_fault_of(best.text, node) for node in error_nodes(tree.root_node))
    for step in reversed(best.steps):
        take_out(tree, step.text, step.patches)
        left = _merged(step.faults, [fault_before(step.patches, each) for each in left])
    return ParseResult(tree.root_node, sorted(left, key=lambda each: each.start)[:_MOST_FAULTS])


def _mend(read: Read, text: bytes, plain: _Outcome, rules: RecoveryRules) -> _Outcome:
    """It is left as it is, unless that costs more lines."""

    def is_text(at: int) -> bool:
        return _text_around(plain.tree.root_node, at) is not None

    literals = literals_of(text, rules, is_text)
    best = _mend_with(read, text, literals, plain, rules)
    # The lines after an open quote are its own if they are no code.
    if (best.errors or best.fault_count > 1) and (
        longer := lengthened(text, literals, rules, is_text)
    ):
        other = _mend_with(read, text, longer, plain, rules)
        best = min(best, other, key=lambda each: (each.cost, each.fault_count))
    return best if not best.errors or best.cost < plain.cost or best.tree is plain.tree else plain


def _mend_with(
    read: Read, text: bytes, literals: Sequence[Literal], plain: _Outcome, rules: RecoveryRules
) -> _Outcome:
    def after(*steps: _Step) -> _Outcome:
        tree, masked = read(patched(steps[-1].text, steps[-1].patches), True)
        return _Outcome([*steps], tree, masked, error_spans(tree, masked, rules))

    closing, shown, code, brackets = _close(text, literals, plain.tree.root_node, rules)
    closed = plain
    if closing.patches:
        if not (closed := after(closing)).errors:
            return closed
        text, brackets = patched(text, closing.patches), pair_brackets(code)
    layout = Layout(code, brackets, rules)
    patches, faults = repair_statements(shown, layout, rules, closed.errors, read)
    finishing = _Step(text, in_order(patches), faults)
    return after(closing, finishing) if patches else closed._replace(steps=[closing, finishing])


def _close(
    text: bytes, literals: Sequence[Literal], root: Node, rules: RecoveryRules
) -> tuple[_Step, bytes, bytes, Brackets]:
    """Also the closed text without its comments, and without its strings too."""
    shown = without_comments(text, literals)
    code = rules.bracketed(without_strings(shown, literals))
    unclosed = [each for each in literals if each.closer]
    trusted = unclosed[0].start if unclosed else len(text)
    brackets = pair_brackets(code)
    unpaired = [*(each.at for each in brackets.unclosed), *(at for at, _ in brackets.strays)]
    if texts := [span for at in unpaired if at < trusted and (span := _text_around(root, at))]:
        code = patched(code, [Patch(a, b, b'"' * (b - a)) for a, b in set(texts)])
        brackets = pair_brackets(code)
    if len(unclosed) + len(brackets.unclosed) + len(brackets.strays) > _MOST_UNPAIRED:
        return _Step(text, [], []), shown, code, brackets
    added = list(lacking(code, brackets))
    closers = [patch for patch, _ in added]
    ends = [insertion(each.end, each.closer) for each in unclosed]
    faults = [
        SyntaxFault(
            start,
            end,
            f"the {'comment' if quote.is_comment else 'string'} is never closed",
            (text.rfind(b"\n", 0, start) + 1, end),
            is_unclosed=True,
        )
        for start, end, quote, _ in unclosed
    ]
    shown_ends = [
        end._replace(text=b" " * len(end.text)) if each.quote.is_comment else end
        for each, end in zip(unclosed, ends, strict=True)
    ]
    code_ends = [e._replace(text=b'"' * len(e.text)) if e.text.strip() else e for e in shown_ends]
    step = _Step(text, in_order([*ends, *closers]), _merged(faults, [f for _, f in added]))
    shown, code = patched(shown, [*shown_ends, *closers]), patched(code, [*code_ends, *closers])
    return step, shown, code, brackets


def _text_around(root: Node, at: int) -> Span | None:
    """The token that holds a bracket or a quote as mere text, in code that has parsed."""
    node = root.descendant_for_byte_range(at, at + 1)
    if node is None or not node.is_named or node.has_error or node.type.endswith("_start"):
        return None
    is_sound = node.parent is not None and not node.parent.has_error
    return node.byte_range if is_sound and not node.child_count else None


def _fault_of(text: bytes, node: Node) -> SyntaxFault:
    start, end = node.byte_range
    line = text.rfind(b"\n", 0, start) + 1
    if node.is_missing and not node.is_named:
        return SyntaxFault(start, end, f"expected `{node.type}`", (line, end))
    line_end = text.find(b"\n", start, end)
    return SyntaxFault(start, end if line_end < 0 else line_end, INVALID, (line, end))


def _merged(causes: Sequence[SyntaxFault], effects: Sequence[SyntaxFault]) -> list[SyntaxFault]:
    """An effect that overlaps a cause is no error of its own, and only widens its reach."""
    found = list(causes)
    for effect in effects:
        start, end = effect.reach
        for number, cause in enumerate(found):
            first, last = cause.reach
            if start <= last and first <= end:
                reach = min(first, start), max(last, end)
                found[number] = replace(cause, reach=reach)
                break
        else:
            found.append(effect)
    return found
