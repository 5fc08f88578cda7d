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
