"""How tests in Ruby drive a program from outside."""

from lodemap_index.languages.rules import Driver

DRIVERS = (
    Driver(
        "client",
        r"\btype: *:(request|controller)\b|\bRack::(Test|MockRequest)\b"
        r"|< *Action(Dispatch::IntegrationTest|Controller::TestCase)\b"
        r"""|(?m:^[ \t]*)(get|post|put|patch|delete|head)[ (]+(["':]|\w+_(path|url)\b)""",
    ),
    Driver("command", r"\bRake::Task\["),
    Driver(
        "process",
        r"\b(Open3\.\w+|IO\.popen|Process\.spawn|type: *:aruba)\b|%x[({\[]|= *`(?!git\b)"
        r"""|(?<![.:\w])(system|spawn)(\(| ["'])(?!["']?git\b)""",
    ),
    Driver("network", r"\b(Net::HTTP|Faraday|HTTParty)\.\w+"),
    Driver(
        "browser",
        r"\btype: *:(system|feature)\b|< *\w*(::)?\w*SystemTestCase\b|(?m:^[ \t]*)visit[ (]",
    ),
)
