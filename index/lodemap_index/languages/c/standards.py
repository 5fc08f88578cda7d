"""Masks for standard C and C++, mostly from C++20 and C23 on, that the grammars lack."""

from lodemap_index.lowering.masks import overwriting

_SHARED = (
    overwriting(rb"\bcase\s+[\w'-]+\s+(\.\.\.)", b"-"),
    overwriting(
        rb"[;}]\s*(?!default|p(?:ublic|rotected|rivate))\w+(:)(?=\s*\})", b";"
    ),  # A label at the end of a block.
)
C = (
    *_SHARED,
    overwriting(rb"\benum\s+\w*\s*(:\s*(?:(?:un)?signed|long|short)[a-z ]*)(?=\s*\{)"),
    overwriting(rb"\b_BitInt\(\d+\)", b"int"),
    overwriting(rb"\b(auto)\s+\w+\s*=", b"int"),
)
CPP = (
    *_SHARED,
    overwriting(
        rb"(?m)^[ \t]*(?:export\s+)?(?:module|import)(?:\s*[<\":]|\s+\w|(?=;))[^;(){}=\n]*;"
    ),
    overwriting(rb"(?m)^[ \t]*export\b"),
    overwriting(rb"\(\s*(this)\s+(?=[A-Za-z_])"),
    overwriting(rb"\bif\s+((?:!\s*)?consteval)\b", b"(1)"),
    overwriting(rb"[\])]\s*(static|mutable)(?=\s*(?:\{|->))"),
    overwriting(rb"[{,]\s*(\.\w+)(?=\s*\{)"),
    overwriting(rb"\w\s*:\s*\d+\s*(=)(?!=)", b"+"),  # A bit-field's initial value.
    overwriting(rb"\b(?:extern\s+)?template(?=\s+(?:class|struct)\b)"),
    overwriting(rb"\b(extern)\s+template\b"),
    overwriting(rb"\)\s*(=\s*delete)(?=\s*;)"),
    overwriting(rb"\btypeid(?=\s*\()", b"sizeof"),
)
