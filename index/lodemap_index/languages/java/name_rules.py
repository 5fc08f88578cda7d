"""Which of Java's free names are undefined, and which class would supply one."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lodemap_index.languages.java import standard_names
from lodemap_index.languages.java.library_names import library_has
from lodemap_index.languages.name_rules import Import, NameRules, Sight
from lodemap_index.languages.rules import word_set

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


class JavaNames(NameRules):
    doc_link = re.compile(
        rb"\{@(?:link|linkplain|value|inheritDoc)\b[^}]*|@(?:see|throws|exception)\s[^@]{0,300}"
        rb"|\[[\w.#(), ]+\]"
    )

    def is_predeclared(self, name: str) -> bool:
        return name in standard_names.JAVA_LANG or name in _OF_OBJECT

    def obstacle(self) -> str:
        if self.path.endswith("module-info.java") or re.search(rb"(?m)^import module ", self.text):
            return "a module's import"
        return ""

    def sight(self, name: str, starts: Sequence[int]) -> Sight:
        if name[0].isupper() and not name.isupper():
            return Sight.FULL
        if all(self._may_name_a_package(at + len(name.encode())) for at in starts):
            return Sight.NONE
        if any(self._is_enum_label(at) for at in starts):
            return Sight.NONE
        return Sight.POOR if b"lombok" in self.text else Sight.GOOD

    def _may_name_a_package(self, end: int) -> bool:
        return bool(re.compile(rb"(?:\s*\.\s*[a-z_]\w*)*\s*\.\s*[A-Z]").match(self.text, end))

    def _is_enum_label(self, at: int) -> bool:
        return bool(re.search(rb"\bcase\s[\w\s,]*\Z", self.text[max(0, at - 2000) : at]))

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        """Only a type is in a package."""
        if not name[0].isupper() or (not specifier and self._package):
            return Sight.FULL
        if specifier == self._package:
            return Sight.POOR if self._may_be_generated(name) else Sight.GOOD
        if specifier.startswith("java."):
            is_lacking = is_read or standard_names.surely_lacks(specifier, name)
            return Sight.FULL if is_lacking else Sight.NONE
        return Sight.NONE

    @cached_property
    def _package(self) -> str:
        return _package_in(self.text.decode())

    def _may_be_generated(self, name: str) -> bool:
        if any(path.endswith(f"/{name}.java") for path in self.tree.skipped):
            return True
        if self.files_naming(name, _SCHEMAS):
            return True
        builds = (path for path in self.tree.paths if _BUILD_FILES.search(path))
        return bool(_GENERATED.fullmatch(name)) and any(
            _MAY_GENERATE.search(self.tree.text(path)) for path in builds
        )

    def base_may_supply(self, base: Import, name: str, space: int) -> bool:
        if not base.members:
            return True
        top, full_name = base.members[0], ".".join(filter(None, (base.module, *base.members)))
        homes = standard_names.common_packages(top)
        is_common = (
            top in standard_names.JAVA_LANG or base.module in homes or (not base.module and homes)
        )
        if not is_common or not (base.module or "java.").startswith("java."):
            return True
        if name[0].isupper() and not name.isupper():
            return name in standard_names.MEMBER_TYPES
        return library_has(full_name, name) is not False

    def keyword_of(self, start: int) -> str:
        return "static" if re.match(rb"\s*import\s+static\b", self.line_at(start)) else ""

    def standard_imports(self, name: str) -> Sequence[Import]:
        packages = standard_names.common_packages(name)
        return [Import(package, (name,), name) for package in packages]

    def is_in_reach(self, imported: Import, home: str) -> bool:
        return imported.module != self._package or bool(imported.members[1:])

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        return filter(None, [model or _package_in(self.tree.text(home))])

    def statement(self, imported: Import) -> str:
        words = "import", imported.keyword, ".".join((imported.module, *imported.members))
        return " ".join(filter(None, words)) + ";"


def _package_in(text: str) -> str:
    return found[1] if (found := _PACKAGE.search(text)) else ""


RULES = JavaNames
