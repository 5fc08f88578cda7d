"""Edits in and around code that is rewritten before it is parsed."""

import pytest

LAMP = """\
class Lamp : public QObject {
    Q_OBJECT
    Q_PROPERTY(int tint READ tint NOTIFY lit)
public:
    Q_INVOKABLE int tint() { return 1; }
signals:
    void lit();
};
"""
CONTEXT = "context(log: Log)\nfun tint() = log.size\n"


@pytest.mark.parametrize(
    ("name", "around", "old", "new"),
    [
        ("a.h", LAMP, "Q_INVOKABLE int tint() { return 1; }", "Q_INVOKABLE int tint() { forever { emit lit(); } }"),
        ("a.go", "package a\n\nfunc tint() {}\n", "func tint() {}", "func tint() *int { return new(1 + 2) }"),
        ("a.swift", "func tint() {}\n", "func tint() {}", "func tint() throws(Jam) { done(()) }"),
        ("a.kt", CONTEXT, CONTEXT.strip(), "context(out: Log)\nfun tint() = out.size"),
        ("a.tsx", "function tint() {}\n", "function tint() {}", "function tint() { return <p>Q & A</p> }"),
    ],
    ids=range(5),
)  # fmt: skip
def test_a_body_is_taken_without_insisting(bench, name, around, old, new):
    assert "warning" not in bench.write({name: around}).edit(target="tint", body=new)
    assert bench.text(name) == around.replace(old, new)


def test_a_deletion_takes_the_context_parameters(bench):
    bench.write({"a.kt": f"class Log\n\n{CONTEXT}"}).edit(target="tint", place="delete")
    assert bench.text("a.kt") == "class Log\n"


def test_a_getter_is_renamed_and_its_property_is_not(bench):
    bench.write({"a.h": LAMP}).edit(target="Lamp.tint", rename="hue")
    assert bench.text("a.h") == LAMP.replace("READ tint", "READ hue").replace("tint()", "hue()")
