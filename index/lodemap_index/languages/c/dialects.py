"""Tell which dialect a file is in, where its extension does not."""

import re

PROSE = (
    rb"//(?:\\\r?\n|[^\n])*|/\*(?s:.*?)(?:\*/|\Z)"
    rb'|R"(?P<fence>[^\s()\\"]{0,16})\((?s:.*?)\)(?P=fence)"'
    rb"""|"(?:\\\r?(?s:.)|[^"\\\n])*"|'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})\'"""
)
"""A comment, a string or a character."""

_PROSE = re.compile(PROSE)
_OBJC_TYPE = re.compile(rb"@(?:interface|implementation|protocol|class|import)\b")
_OBJC_HEADER = re.compile(rb"#[ \t]*import\b|NS_(?:ENUM|OPTIONS)\b")
_OBJC_CODE = re.compile(rb'@(?:end\b|")|\[\w+ \w+[]:]')
_C_LIKE = re.compile(rb"(?m)^[ \t]*(?:#[ \t]*(?:import|include|define|if|pragma)|//|/\*|@end\b)")
_FOR_CPP_ONLY = re.compile(
    rb"(?s)#[ \t]*if(?:def[ \t]+|[ \t]+defined[ \t(]*)__cplusplus\b.*?#[ \t]*(?:endif|else)"
)
_CPP_DECLARATION = re.compile(
    rb"\bclass\s+\w[\w\s()]{0,200}[:{]|namespace\s*[\w:]*\s*\{|template\s*<"
)
_CPP = re.compile(
    rb"\b(?:class\s+\w+;|using\s+\w+\s*[\w=]|(?:public|private|protected)\s*:|virtual\s+[\w~]"
    rb"|constexpr\s|operator\s*(?:[-+*<=!]=?|\(\))\(|struct\s[\w\s]{1,200}:[\s\w]"
    rb"|struct\s+\w+\s*\{[^{}]{0,2000}?"
    rb"[\s*&](?!_|void|int|char|sizeof)\w*[a-z]\w*\([^*^()]*\)\s*[;{:])"
    rb"|\w::[\w~]|include\s*<\w+>|\)\s*(?:const|noexcept|override)\s*[;{]|[(,]\s*const \w+ ?&"
)


def refine(dialect: str, name: str, text: bytes) -> str:
    if name.endswith(".m"):  # MATLAB's, Mercury's and Mathematica's too.
        return dialect if _OBJC_TYPE.search(text) or _C_LIKE.search(text) else ""
    if name.endswith(".mm"):  # A mind map's too.
        if text.lstrip().startswith(b"<"):
            return ""
        return dialect if _OBJC_CODE.search(text) else "cpp"
    if not name.endswith(".h"):
        return "cpp" if name.endswith((".C", ".H")) else dialect
    code = _PROSE.sub(b" ", text)
    if _OBJC_TYPE.search(code):
        return "objc"
    if _CPP_DECLARATION.search(code) or _CPP.search(_FOR_CPP_ONLY.sub(b"", code)):
        return "cpp"
    return "objc" if _OBJC_HEADER.search(code) else "c"
