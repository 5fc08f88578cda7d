"""How tests in Ruby drive a program from outside."""

from lodemap_index.languages.rules import Driver


def _tagged(types: str) -> str:
    """`config.include Helper, type: :feature` is a filter for such groups, and none itself."""
    setting = r"[ \t]*\w+\.(include\w*|extend|prepend|before|after|around)\b"
    return rf"(?m:^)(?!{setting}).*\btype: *:({types})\b"


DRIVERS = (
    Driver(
        "client",
        _tagged("request|controller") + r"|\bRack::(Test|MockRequest)\b"
        r"|< *Action(Dispatch::IntegrationTest|Controller::TestCase)\b"
        r"""|(?m:^[ \t]*)(get|post|put|patch|delete|head)[ (]+(["':]|\w+_(path|url)\b)""",
    ),
    Driver("container", r"""\brequire.*\bconfig/environment(\.rb)?["']"""),
    Driver("command", r"\bRake::Task\["),
    Driver(
        "process",
        _tagged("aruba") + r"|\b(Open3\.\w+|IO\.popen|Process\.spawn)\b|%x[({\[]|= *`(?!git\b)"
        r"""|(?<![.:\w])(system|spawn)(\(| ["'])(?!["']?git\b)""",
    ),
    Driver("network", r"\b(Net::HTTP|Faraday|HTTParty)\.\w+"),
    Driver(
        "browser",
        _tagged("system|feature") + r"|< *\w*(::)?\w*SystemTestCase\b"
        r"|(?m:^[ \t]*)(visit|(RSpec\.)?feature)[ (]",
    ),
)
