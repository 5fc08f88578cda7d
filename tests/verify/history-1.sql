PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE runs(
    id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT, request TEXT, run TEXT,
    pid INTEGER, born REAL, cancelled INTEGER DEFAULT 0);
INSERT INTO "runs" VALUES(1,'test','e00dcddb973729fdc992264eda608ab6','{"action":"test","status":"failed","started":1798207718.1345296,"inputs":"256cd3a86a65","projects":["."],"id":1,"seconds":9.4,"parts":[{"project":".","tool":"pytest","status":"failed","passed":1,"failed":1,"flaky":["test_a.py::test_flaky"],"clusters":[{"message":"assert 0","count":1,"tests":["test_a.py::test_broken"],"place":"test_a.py:5"}],"clusters_total":1,"coverage":"line"}]}',14843,1798207717.58,0);
INSERT INTO "runs" VALUES(2,'test','1552514634d4a8e20f8edbdd55d78aea','{"action":"test","status":"failed","started":1798207729.597488,"inputs":"256cd3a86a65","projects":["."],"id":2,"seconds":4.2,"parts":[{"project":".","tool":"pytest","status":"failed","failed":2,"clusters":[{"message":"assert 0","count":1,"tests":["test_a.py::test_broken"],"place":"test_a.py:5"},{"message":"AssertionError: assert (3 % 2) == 0","count":1,"tests":["test_a.py::test_flaky"],"place":"test_a.py:4"}],"clusters_total":2,"coverage":"line"}]}',15221,1798207728.95,0);
INSERT INTO "runs" VALUES(3,'build','37b6de5312ad914ad5f65ffcb1e2a8df','{"action":"build","status":"passed","started":1798207735.2040823,"inputs":"c81688e40525","projects":["."],"id":3,"seconds":0.6,"parts":[{"project":".","tool":"syntax","status":"passed","notes":["only syntax was checked: the project names no checker"]}]}',15469,1798207734.57,0);
CREATE TABLE tests(
    project TEXT, id TEXT, attempts TEXT, failure TEXT, PRIMARY KEY(project, id)) WITHOUT ROWID;
INSERT INTO "tests" VALUES('.','test_a.py::test_broken','[[false,"256cd3a86a65"],[false,"256cd3a86a65"],[false,"256cd3a86a65"]]','{"test":"test_a.py::test_broken","message":"assert 0","details":">   def test_broken(): assert 0\n                       ^^^^^^^^\nE   assert 0\n\ntest_a.py:5: AssertionError","place":"test_a.py:5"}');
INSERT INTO "tests" VALUES('.','test_a.py::test_flaky','[[false,"256cd3a86a65"],[true,"256cd3a86a65"],[false,"256cd3a86a65"]]','{"test":"test_a.py::test_flaky","message":"AssertionError: assert (3 % 2) == 0","details":"def test_flaky():\n        with open(\"count\", \"a\") as file: file.write(\"x\")\n>       assert len(pathlib.Path(\"count\").read_text()) % 2 == 0\nE       AssertionError: assert (3 % 2) == 0\nE        +  where 3 = len(''xxx'')\nE        +    where ''xxx'' = read_text()\nE        +      where read_text = PosixPath(''count'').read_text\nE        +        where PosixPath(''count'') = <class ''pathlib.Path''>(''count'')\nE        +          where <class ''pathlib.Path''> = pathlib.Path\n\ntest_a.py:4: AssertionError","place":"test_a.py:4"}');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',3);
COMMIT;
