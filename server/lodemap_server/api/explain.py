"""`explain`: how `context` arrived at its answer."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from lodemap_index.navigation.paths import printable
from lodemap_index.navigation.relations import Node
from lodemap_index.search import question_context, terms
from lodemap_server.api import context, lens
from lodemap_server.api.context import ContextRequest
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_MOST_PARTS = 5
_PLANS = {
    "lookup": "the few best matches",
    "flow": "the best matches, and what they call",
    "bug": "the best matches, what they call, and the users of the first",
    "change": "the best matches, what they call, and the users of the first",
}


class ExplainRequest(Request):
    question: Annotated[str, Meta(description="As `context` would get it")]
    active_files: Annotated[list[str], Meta(description="Files to favour")] = []
    max_chars: Annotated[int, Meta(ge=200, description="The budget")] = 6000


class Candidate(Struct, omit_defaults=True):
    path: str
    line: int
    name: str
    score: float
    """1 for the best match."""
    shown: str
    """`body`, `signature` or `left out`."""
    origin: str
    parts: dict[str, float]
    """Of its raw score. They are added up, but for `factor`, which multiplies."""
    community: str = ""


class Explained(Answer):
    purpose: str
    cue: str
    words: list[str]
    embeddings: bool
    candidates: list[Candidate]
    left_out: int
    characters: int
    communities: list[str]
    areas: list[str]


def run(call: "Call", request: ExplainRequest) -> Explained:
    query, text = call.query, request.question
    seen = lens.picture(call)[0]
    asked = ContextRequest(
        query=text, active_files=request.active_files, max_chars=request.max_chars
    )
    found = context.gathered(call, asked)
    bundle = context.bundled(call, found, request.max_chars)
    community_of = {file.path: seen.communities[file.community].name for file in seen.files}
    bodies = {(body.path, body.name) for body in bundle.bodies}
    signatures = {(each.path, each.name) for each in bundle.signatures}

    def candidate(node: Node) -> Candidate:
        declared, parts = node.declaration(query), found.parts.get(node, {})
        key = node.path, declared.name
        return Candidate(
            node.path,
            declared.line,
            declared.name,
            round(found.scores[node], 2),
            "body" if key in bodies else "signature" if key in signatures else "left out",
            found.origins.get(node, "matches"),
            {name: round(value, 2) for name, value in parts.items() if round(value, 2)},
            community_of.get(node.path, ""),
        )

    candidates = list(map(candidate, found.nodes))
    paths = {each.path for each in candidates}
    call.annotate(bundle)
    return Explained(
        purpose=found.purpose,
        cue=question_context.purpose_of(text)[1],
        words=[word for word in dict.fromkeys(terms.spelled_out(text)) if terms.terms_in(word)][
            :32
        ],
        embeddings=call.workspace.library.at_hand(query.snapshot.settings) is not None,
        candidates=candidates,
        left_out=found.left_out,
        characters=len(context.CONTEXT.text(bundle, Style())),
        communities=list(dict.fromkeys(each.community for each in candidates if each.community)),
        areas=[area.name for area in seen.areas if not paths.isdisjoint(area.files)],
    )


def render(answer: Explained, style: Style) -> list[str]:
    why = (
        f"from {style.code(answer.cue)!r}" if answer.cue else "as nothing marks it as another kind"
    )
    lines = [
        f"taken as: {style.name(answer.purpose)}, {why}; so it gathers {_PLANS[answer.purpose]}",
        f"matched by: {'meaning and ' * answer.embeddings}the words {', '.join(answer.words)}"
        + " alone, as there are no embeddings" * (not answer.embeddings),
    ]
    for each in answer.candidates:
        place = f"{style.place(each.path, each.line)} {style.name(each.name)}"
        lines.append(f"{each.score:.2f} {place} ({each.shown})")
        added = sorted(each.parts.items(), key=lambda part: -part[1])
        parts = [f"{name} {value:.2f}" for name, value in added if name != "factor"][:_MOST_PARTS]
        parts += [f"times {each.parts.get('factor')}"] * (each.parts.get("factor", 1) != 1)
        origin = [style.code(each.origin)] * (each.origin != "matches")
        lines.append(f"     {', '.join([*origin, *parts])}")
    lines.append(
        f"the answer has {answer.characters} characters"
        + f"; {answer.left_out} weaker matches are left out" * bool(answer.left_out)
    )
    for title, names in ("communities", answer.communities), ("areas", answer.areas):
        lines += [f"{title}: {style.code('; '.join(map(printable, names)))}"] * bool(names)
    return lines


EXPLAIN = Tool(
    "explain",
    ExplainRequest,
    Explained,
    run,
    patience=lens.UNHURRIED,
    summary="Show how `context` takes a question, how it ranks the code, and the areas involved.",
    render=render,
    examples=("'how are passwords hashed and verified'",),
)
