"""Handle `explain`."""

from lodemap_index.api.relations import Node
from lodemap_index.api.search import purpose_of, read_report, spelled_out, terms_in
from lodemap_server.api.context import CONTEXT, ContextRequest
from lodemap_server.api.explain import Candidate, Explained, ExplainRequest
from lodemap_server.api.style import Style
from lodemap_server.handlers.architecture import lens
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.search import context


def explain(call: Call, request: ExplainRequest) -> Explained:
    query, text = call.query, request.question
    architecture = lens.current_architecture(call)[0]
    asked = ContextRequest(
        query=text, active_files=request.active_files, max_chars=request.max_chars
    )
    found = context.gathered(call, asked)
    bundle = context.bundled(call, found, request.max_chars)
    community_of = {
        file.path: architecture.communities[file.community].name for file in architecture.files
    }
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

    report = read_report(text)
    said = f"{report.title} {report.prose} {report.code}"
    candidates = list(map(candidate, found.nodes))
    paths = {each.path for each in candidates}
    call.annotate(bundle)
    return Explained(
        purpose=found.purpose,
        cue=purpose_of(text)[1],
        words=[word for word in dict.fromkeys(spelled_out(said)) if terms_in(word)][:32],
        embeddings=call.workspace.search_index.at_hand(query.snapshot.settings) is not None,
        candidates=candidates,
        left_out=found.left_out,
        characters=len(CONTEXT.text(bundle, Style())),
        communities=list(dict.fromkeys(each.community for each in candidates if each.community)),
        is_report=found.is_report,
        unsure=bundle.unsure,
        areas=[area.name for area in architecture.areas if not paths.isdisjoint(area.files)],
    )
