"""Which of Java's free names are undefined, and which class would supply one."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.java import standard_names
from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.languages.java.library_names import library_has
from lodemap_index.languages.name_rules import (
    Import,
    NameRules,
    Sight,
    SpellingRules,
    UndefinedRules,
    UnusedRules,
    Use,
)
from lodemap_index.languages.rules import word_set
from lodemap_index.model.facts import Role

_OF_OBJECT = word_set(
    "clone equals finalize getClass hashCode notify notifyAll toString wait"
    " compareTo describeConstable getDeclaringClass name ordinal valueOf values"
)
"""With the methods of every enum."""
_PACKAGE = re.compile(r"(?m)^\s*package\s+([\w.]+)\s*;")
_GENERATED = re.compile(
    r"R|BR|BuildConfig|Manifest|\w*_\w*|[QR][A-Z]\w*|(Auto|Dagger|Hilt|Immutable|Modifiable)[A-Z]\w*"
    r"|\w+(Impl|Builder|Factory|Grpc|Protos?|OuterClass|Binding|Directions|Args|Parser|Lexer"
    r"|Visitor|Listener|Constants|TokenManager|JsonAdapter|Adapter|Kt|Version)"
)
"""The names that annotation processors and other generators give their classes."""
_MAY_GENERATE = re.compile(
    r"(?i)\b(annotationProcessor|kapt|ksp|android|generated|immutables|mapstruct|dagger|querydsl"
    r"|auto-?value|jpamodelgen|antlr|javacc|protobuf|templating|record-?builder|[\w-]+-processor)"
)
_SCHEMAS = re.compile(
    r"\.(proto|thrift|avsc|avdl|xsd|wsdl|g4|jjt?|jflex|flex|cup|graphqls?|aidl|fbs|groovy|aj|template"
    r"|in|ftl|vm)$|(?i:api|swagger|schema)[^/]*(/[^/]*)?\.(ya?ml|json)$"
)
_BUILD_FILES = re.compile(r"(^|/)(pom\.xml|[^/]*\.gradle(\.kts)?|[^/]*\.versions\.toml)$")
_QUALIFIED_TYPE = re.compile(rb"(?:\s*\.\s*[a-z_]\w*)*\s*\.\s*[A-Z]")
_BEFORE_A_LABEL = re.compile(rb"\bcase\s[\w\s,]*\Z")
_BEFORE_A_PATTERN = re.compile(rb"\b(?:instanceof|case)\s[^;{}]*\Z")
_LONGEST_CASE = 2000


class JavaUndefined(UndefinedRules):
    def is_predeclared(self, name: str) -> bool:
        return name in JAVA_LANG or name in _OF_OBJECT

    def obstacle(self) -> str:
        if self.path.endswith("module-info.java") or b"\nimport module " in self.text:
            return "a module's import"
        return ""

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        declared = [site.start for site in self.facts.sites(name) if site.role == Role.DECLARE]
        if any(_BEFORE_A_PATTERN.search(self._before(at)) for at in declared):
            return Sight.NONE  # How far a pattern's variable reaches rests on the flow.
        return Sight.POOR if b"lombok" in self.text and not _is_a_type(name) else Sight.FULL

    def is_excused(self, use: Use) -> bool:
        """It may be a package's name, or an enum's constant in a `switch`."""
        if use.name.islower() and _QUALIFIED_TYPE.match(self.text, use.end):
            return True
        return bool(_BEFORE_A_LABEL.search(self._before(use.start)))

    def _before(self, at: int) -> bytes:
        return self.text[max(0, at - _LONGEST_CASE) : at]

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        """Only types are in a package, and only the unnamed one sees those of that."""
        if not name[0].isupper() or (not specifier and self._package):
            return Sight.FULL
        if specifier.startswith("java."):
            is_lacking = is_read or standard_names.surely_lacks(specifier, name)
            return Sight.FULL if is_lacking else Sight.NONE
        if specifier == self._package:
            return Sight.POOR if self._may_be_generated(name) else Sight.GOOD
        return Sight.NONE

    @cached_property
    def _package(self) -> str:
        return _package_in(self.text.decode())

    def _may_be_generated(self, name: str) -> bool:
        if any(path.endswith(f"/{name}.java") for path in self.tree.skipped):
            return True
        if self.files_naming(name, _SCHEMAS):
            return True
        builds = filter(_BUILD_FILES.search, self.tree.paths if _GENERATED.fullmatch(name) else ())
        return any(_MAY_GENERATE.search(self.tree.text(path)) for path in builds)

    def base_may_have(self, base: Import, name: str) -> bool:
        top = base.members[0] if base.members else ""
        package = base.module or ("java.lang" if top in JAVA_LANG else self._starred_home(top))
        if not top or not package.startswith("java."):
            return True
        if _is_a_type(name):
            return standard_names.may_have_member_type(package, ".".join(base.members), name)
        return library_has(".".join((package, *base.members)), name) is not False

    def _starred_home(self, name: str) -> str:
        homes = standard_names.common_packages(name)
        return next((home for home in homes if f"import {home}.*".encode() in self.text), "")


class JavaUnused(UnusedRules):
    doc_link = re.compile(
        rb"\{@(?:link|linkplain|value|inheritDoc)\b[^}]*|@(?:see|throws|exception)\s[^@]{0,300}"
        rb"|\[[\w.#(), ]+\]"
    )

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        return imported.local in ("val", "var")  # Lombok's, which are read as keywords.


class JavaSpelling(SpellingRules):
    def as_written(self, imported: Import, start: int) -> Import:
        is_static = re.match(rb"\s*import\s+static\b", self.line_at(start))
        return imported._replace(keyword="static") if is_static else imported

    def standard_imports(self, name: str) -> Sequence[Import]:
        homes = standard_names.common_packages(name)
        homes = [home for home in homes if home.encode() in self.text] or homes
        return [Import(home, (name,), name) for home in homes]

    def is_in_reach(self, imported: Import, home: str) -> bool:
        return imported.module != _package_in(self.text.decode()) or bool(imported.members[1:])

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        return filter(None, [model or _package_in(self.tree.text(home))])

    def statement(self, imported: Import) -> str:
        words = "import", imported.keyword, ".".join((imported.module, *imported.members))
        return " ".join(filter(None, words)) + ";"


def _package_in(text: str) -> str:
    return found[1] if (found := _PACKAGE.search(text)) else ""


def _is_a_type(name: str) -> bool:
    """By its case, which a few of the JDK's share with constants, as `URI` does."""
    return name[0].isupper() and (not name.isupper() or bool(standard_names.common_packages(name)))


RULES = NameRules(JavaUndefined, JavaUnused, JavaSpelling)
