"""Find the declarations that a name refers to. One resolver serves every language.

It sees only facts: no disk, database or clock. Start with `resolver.py` and `values.py`. It does
two things, which call each other: `resolve` gives the `Resolution` of a name or a member, and
`value` gives the values that an expression may have. Both are lazy, and memoized (`memo.py`).

For example, where is `total` declared?

    # cart.py                        # app.py
    class Cart:                      from cart import load
        def total(self): ...         load().total()
    def load() -> Cart: ...

1. Lowering has recorded the site as the expression `Member(Call(Name("load")), "total")`.
2. To resolve a member, the resolver needs the value of its base, and so that of `Name("load")`.
3. `scopes.py` finds the import's binding, and `modules.py` follows it to `load` in cart.py. Only
   now are that file's facts loaded.
4. `calls.py` chooses the signature and evaluates its annotation, which gives `Instance(Cart)`.
5. `members.py` looks for `total` in `Cart` and its ancestors (`ancestry.py`). The `Resolution` has
   one hit, so the use is *certain*.

If nothing told what `load` returns, step 4 would give `UNKNOWN`, and the resolution would be open:
a *possible* use of every `total`. If `load` came from a library, it would give `EXTERNAL`, and the
site would be no use of ours. `uses.py` finds references by doing this for each site of the name.

If `load` called itself, step 4 would need its own result. `evaluator.py` notices that, and
`cycles.py` repeats the steps until the values stay the same, with an example of its own.
"""
