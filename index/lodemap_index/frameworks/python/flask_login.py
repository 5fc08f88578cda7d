"""Flask-Login: `current_user` is what the application's `user_loader` returns."""

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.exprs import Member, Name
from lodemap_index.resolve.values import Function, Unit, Values, our_declarations
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework


class FlaskLogin(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "flask_login")

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        if not isinstance(use := unit.exprs[expr], Name | Member) or use.name != "current_user":
            return found
        if not names.library_name(code, unit, expr).startswith("flask_login."):
            return found
        decorators = code.find(code.files(PYTHON.name, "user_loader"), "annotation", "user_loader")
        loaders = [Function((decl,)) for each in decorators for decl in code.decls(each.parent)]
        users = code.r.project(tuple(loaders), "result")
        return users if our_declarations(users) else found


FRAMEWORK = FlaskLogin()
