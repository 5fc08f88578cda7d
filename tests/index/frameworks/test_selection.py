"""Routes and templates lead from a change to the tests."""

import pytest

APP = """\
from fastapi import APIRouter, Depends, FastAPI

def signed_in():
    return True

app = FastAPI()
private = APIRouter(dependencies=[Depends(signed_in)])

@app.get("/a")
def first():
    return 1

@private.get("/z")
def last():
    return 2

app.include_router(private)
"""
TESTS = """\
from fastapi.testclient import TestClient
from app import app

def test_a():
    TestClient(app).get("/a")

def test_z():
    TestClient(app).get("/z")
"""


@pytest.mark.parametrize(
    ("target", "nearest"),
    [("first", "test_a"), ("last", "test_z"), ("signed_in", "test_z"), ("GET /z", "test_z")],
)
def test_the_tests_that_request_a_route_come_first(project, target, nearest):
    project.write({"pyproject.toml": "", "app.py": APP, "test_app.py": TESTS}).commit()
    assert project.answer("impact", targets=[target]).tests[0].id == f"test_app.py::{nearest}"


def test_a_moved_route_selects_the_tests_that_request_its_former_path(project):
    project.write({"pyproject.toml": "", "app.py": APP, "test_app.py": TESTS}).commit()
    project.write({"app.py": APP.replace('"/z"', '"/y"')})
    first = project.answer("impact").tests[0]
    assert (first.id, first.reason) == ("test_app.py::test_z", "uses the former route GET /z")


def test_a_handler_in_line_selects_its_requests(project):
    server = """\
import express from "express"
export const app = express()
app.get("/a", (req, res) => res.send(1))
app.get("/z", (req, res) => {
  res.send(2)
})
"""
    tests = """\
import request from "supertest"
import { app } from "./server"
test("a", () => request(app).get("/a"))
test("z", () => request(app).get("/z"))
"""
    manifest = '{"devDependencies": {"vitest": "1"}}'
    project.write({"package.json": manifest, "server.ts": server, "a.test.ts": tests}).commit()
    project.write({"server.ts": server.replace("send(2)", "send(3)")})
    assert project.answer("impact").tests[0].id == "a.test.ts::z"


PAGES = {
    "pyproject.toml": "",
    "app.py": """\
from flask import Flask, render_template
app = Flask(__name__)

@app.template_filter()
def loud(text):
    return text.upper()

@app.route("/a")
def first():
    return "a"

@app.route("/z")
def last():
    return render_template("page.html")
""",
    "templates/page.html": '{% include "part.html" %}',
    "templates/part.html": '{{ "z"|loud }}',
    "test_app.py": TESTS.replace("TestClient(app)", "app.test_client()").partition("\n")[2],
    "test_other.py": "def test_other(): ...\n",
}


def test_a_changed_template_selects_the_tests_of_the_views_that_render_it(project):
    project.write(PAGES).commit()
    project.write({"templates/part.html": "changed"})
    answer = project.answer("impact")
    assert answer.tests[0].id == "test_app.py::test_z"
    assert not answer.whole
    assert not [test for test in answer.tests if "other" in test.id]


def test_a_template_that_nothing_is_seen_to_render_selects_every_test(project):
    project.write(PAGES | {"templates/mail.html": "a"}).commit()
    project.write({"templates/mail.html": "b"})
    assert project.answer("impact").whole


def test_a_filter_selects_the_tests_of_the_templates_that_use_it(project):
    project.write(PAGES).commit()
    assert project.answer("impact", targets=["loud"]).tests[0].id == "test_app.py::test_z"


def test_of_tests_that_are_equally_near_the_one_beside_the_change_comes_first(project):
    test = "from shop.cart import total\ndef test_it(): total()\n"
    paths = ["shop/tests/test_cart.py", "shop/tests/test_bill.py", "blog/tests/test_cart.py"]
    files = {"pyproject.toml": "", "shop/cart.py": "def total(): ...\n"}
    project.write(files | dict.fromkeys(paths, test)).commit()
    listed = project.answer("impact", targets=["total"]).tests
    assert [each.id.partition("::")[0] for each in listed] == paths
