"""How tests in C# drive a program from outside."""

from lodemap_index.languages.rules import Driver

DRIVERS = (
    Driver(
        "client",
        r"\bWebApplicationFactory<|\b(TestServer|UseTestServer|GetTestClient|CreateClient)\("
        r"|\bAlbaHost\b",
    ),
    Driver(
        "process",
        r"""\b(Process\.Start|ProcessStartInfo|Cli\.Wrap)\b(?!\("git")"""
        r"|\bDistributedApplicationTestingBuilder\b",
    ),
    Driver("network", r"\bnew HttpClient\b(?!\([^)])"),
    Driver("browser", r"\b(Microsoft\.Playwright|OpenQA\.Selenium)\b|\.GotoAsync\("),
)
