"""How tests in Rust drive a program from outside."""

from lodemap_index.languages.rules import Driver

DRIVERS = (
    Driver(
        "client",
        r"\.oneshot\(|\b(init_service|call_service|TestServer::new\w*|TestClient::new"
        r"|Client::(un)?tracked|warp::test::request)\(",
    ),
    Driver(
        "process",
        r"""\bCommand::new\((?!\s*"git")|\bcargo_bin\w*\b|CARGO_BIN_EXE_|\btrycmd::TestCases\b""",
    ),
    Driver("network", r"\breqwest::(blocking::)?(get|Client)\b|\bureq::\w+\(|TcpStream::connect\("),
    Driver("browser", r"\b(fantoccini|thirtyfour|headless_chrome)::"),
)
