from tests.index.languages.test_kotlin import outline


def test_members_nest_in_types_and_extensions():
    text = """enum State { case idle, busy(Int) }
extension State {
  #if DEBUG
  init() {}
  #endif
  var isIdle: Bool {
    let local = true
    return local
  }
}
"""
    assert outline("swift", text) == [
        ("State", "enum", "", 1, 1),
        ("idle", "constant", "State", 1, 1),
        ("busy", "constant", "State", 1, 1),
        ("State", "extension", "", 2, 10),
        ("init", "constructor", "State", 4, 4),
        ("isIdle", "property", "State", 6, 9),
    ]


def test_try_in_a_condition_does_not_swallow_the_body():
    text = """class Store {
  func open() {
    if let file = try? disk?.file {
      Log.note(file)
    }
    let done = true
  }
  func close() {}
}
"""
    assert [name for name, *_ in outline("swift", text)] == ["Store", "open", "close"]
