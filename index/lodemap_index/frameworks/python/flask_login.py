"""Flask-Login: `current_user` is what the application's loaders return, or its anonymous user."""

from lodemap_index.frameworks.python import classes, names
from lodemap_index.frameworks.python.flask.routers import registered_by
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.exprs import NONE, Member, Name
from lodemap_index.resolve.values import (
    Decl,
    Function,
    Instance,
    Resolution,
    Unit,
    Values,
    combine,
    our_declarations,
)
from lodemap_index.wiring.code import Code, memoized
from lodemap_index.wiring.framework import Framework

CURRENT_USER = "current_user"


def users(code: Code) -> Values:
    """Those who are logged in; none unless they are of a class of ours."""
    loaders = [Function((d,)) for _, d in registered_by(code, "user_loader", "request_loader")]
    found = code.r.project(tuple(loaders), "result") if loaders else ()
    return found if our_declarations(found) else ()


def of_anonymous(code: Code, name: str) -> list[Decl]:
    """The member that stands in for a user's. Code that reads any other has checked for a login."""
    return [d for each in _anonymous(code, ()) for d in classes.declared(code, each, name)[:1]]


@memoized(())
def _anonymous(code: Code, _: tuple[()]) -> tuple[Decl, ...]:
    statements = code.find(code.files(PYTHON.name, "anonymous_user"), "assignment")
    given = [each.value for each in statements if each.parts[0].text == "anonymous_user"]
    return tuple(d for each in given for d in code.decls(each) if d.binding.kind == "class")


def _is_current_user(code: Code, unit: Unit, expr: int) -> bool:
    use = None if expr == NONE else unit.exprs[expr]
    is_named = isinstance(use, Name | Member) and use.name == CURRENT_USER
    return is_named and names.library_name(code, unit, expr).startswith("flask_login.")


class FlaskLogin(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "flask_login")

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        return (users(code) or found) if _is_current_user(code, unit, expr) else found

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        use = unit.exprs[expr]
        if not isinstance(use, Member) or not _is_current_user(code, unit, use.base):
            return found
        owners = [Instance(each.owner) for each in of_anonymous(code, use.name) if each.owner]
        return combine([found, code.r.member(tuple(owners), use.name)]) if owners else found

    def renamed_with(self, code: Code, decl: Decl) -> list[Decl]:
        name = decl.binding.name
        if not decl.is_member or not (stand_ins := of_anonymous(code, name)):
            return []
        both = [*stand_ins, *code.r.member(users(code), name).decls]
        return both if decl in both else []


FRAMEWORK = FlaskLogin()
