"""How tests in TypeScript and JavaScript drive a program from outside."""

from lodemap_index.languages.rules import Driver


def _importing(modules: str) -> str:
    return rf"""\b(from|require\(|import\(?)\s*["']({modules})(/[^"']*)?["']"""


DRIVERS = (
    Driver("browser", _importing("@playwright/test|playwright/test"), runner="playwright"),
    Driver("browser", r"\bcy\s*\.\w+\(", needs="cy", runner="cypress"),
    Driver("browser", _importing("@wdio/globals") + r"|\bbrowser\.url\(", runner="wdio"),
    Driver(
        "browser",
        _importing("playwright(-core)?|puppeteer(-core)?|selenium-webdriver|webdriverio")
        + r"|\bpage\.goto\(",
    ),
    Driver(
        "client",
        _importing("supertest(-\\w+)?|chai-http|light-my-request|hono/testing|cloudflare:test")
        + r"|\b(app|server|fastify)\s*\.(inject|request|fetch)\(",
    ),
    Driver("container", _importing("@nestjs/testing")),
    Driver("command", _importing("@oclif/test")),
    Driver(
        "process",
        _importing(
            "(node:)?child_process|execa|tinyexec|nano-spawn|cross-spawn|zx|shelljs|node-pty"
            "|@nuxt/test-utils/e2e"
        )
        + r"|\bBun\.spawn(Sync)?\(|\bDeno\.Command\(",
    ),
    Driver(
        "network",
        r"(?<![.\w])(fetch|got|axios(\.(get|post|put|patch|delete|request|create))?"
        r"|https?\.(get|request)|new WebSocket)\(",
    ),
)
