"""For each language, a file whose function `load` is typed in tests."""

SAMPLES = {
    "python": '''\
class Config:
    def first(self):
        return 1

    @cached
    def load(self, name: str, silent=False) -> dict:
        """Read it.

        It's (mostly) JSON.
        """
        try:
            with open(name) as file:
                for key in file.read().split(","):
                    found = {key: f"{name}!" if silent else [1]}
        except OSError as error:
            raise Missing(lambda x: x) from error
        return found

    def save(self):
        """Write it."""
        return "a"


def last():
    pass
''',
    "typescript": """\
export class Config {
  first() {}

  async load(name: string, silent = false): Promise<Map<string, number>> {
    /* It's cached. */
    for (const key of name.split(/[,(]/)) {
      if (!silent) log(`${key}: ${this.size}`, { key });
    }
    return name ? read((x) => x + 1) : new Map();
  }

  /** Write it. */
  save() {
    return `a`;
  }
}

export function last() {}
""",
    "tsx": """\
function first() {}

function Load({ name }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <div className="a" onClick={() => setOpen(!open)}>
      <b>It's {name}</b>
    </div>
  );
}

function Save() {
  return <p>a</p>;
}

export const last = 1;
""",
    "go": """\
package a

func first() {}

func (c *Config) Load(name string) (int, error) {
\tfor i := 0; i < len(name); i++ {
\t\tswitch name[i] {
\t\tcase 'a':
\t\t\tc.log(`a`, Entry{Key: "b"})
\t\t}
\t}
\tif err := read(name); err != nil {
\t\treturn 0, err
\t}
\treturn 1, nil
}

func (c *Config) Save() string {
\treturn `a`
}

type Last struct{}
""",
    "rust": """\
impl Config {
    fn first() {}

    pub fn load<'a>(&self, name: &'a str) -> Result<u8, Error> {
        let mut found = vec!['a'];
        for key in name.split(",").map(|x| x.trim()) {
            match key {
                "a" => println!("{key}"),
                _ => found.push(r#"b"#),
            }
        }
        Ok(1)
    }

    /// Write it.
    fn save(&self) -> &str {
        "a"
    }
}

struct Last;
""",
    "java": """\
class Config {
    void first() {}

    @Override
    public int load(List<String> name, boolean silent) throws Missing {
        /* It's cached. */
        for (char key : name) {
            if (!silent && key != 'a') {
                log("a" + name, keys[0]);
            } else {
                this.size += 1;
            }
        }
        return silent ? 0 : read(name).size;
    }

    /** Write it. */
    public String save() {
        return "a";
    }
}

class Last {}
""",
    "apex": """\
class Config {
    void first() {}

    public Integer load(List<String> name, Boolean silent) {
        /* It's cached. */
        for (String key : name) {
            if (!silent && key != 'a') {
                log('a' + name, keys[0]);
            } else {
                this.size += 1;
            }
        }
        return silent ? 0 : read(name).size;
    }

    /** Write it. */
    public String save() {
        return 'a';
    }
}
""",
    "csharp": """\
class Config {
    void first() {}

    public int Load(List<string> name, bool silent = false) {
        /* It's cached. */
        foreach (var key in name) {
            if (!silent && key != 'a') {
                log("a" + name, keys[0]);
            } else {
                this.size += 1;
            }
        }
        return silent ? 0 : read(name).size;
    }

    /** Write it. */
    public string Save() {
        return "a";
    }
}

class Last {}
""",
    "cpp": """\
struct Config {
    void first() {}

    int load(const std::vector<char>& name, bool silent) const {
        /* It's cached. */
        for (char key : name) {
            if (!silent && key != 'a') {
                log("a" + name, keys[0]);
            } else {
                this->size += 1;
            }
        }
        return silent ? 0 : read(name).size;
    }

    /** Write it. */
    const char* save() {
        return "a";
    }
};

int last() { return 1; }
""",
    "objc": """\
@implementation Config

- (void)first {
}

- (int)load:(NSString *)name silent:(BOOL)silent {
    if (!silent) {
        [self log:@"a" with:name.length];
    }
    return read(name, 1);
}

- (NSString *)save {
    return @"a";
}

@end

int last(void) { return 1; }
""",
    "kotlin": """\
class Config {
    fun first() {}

    fun load(name: String, silent: Boolean = false): Int {
        for (key in name.split(",")) {
            if (!silent) log("$key: ${name.length}")
        }
        val found = listOf(1).map { it + 1 }
        return found[0]
    }

    /** Write it. */
    fun save(): String {
        return "a"
    }
}

fun last() {}
""",
    "swift": """\
class Config {
    func first() {}

    func load(name: String, silent: Bool = false) -> Int {
        guard let path = find(name) else { return 0 }
        for key in path.keys {
            if !silent { log("\\(key)", at: [1]) }
        }
        return path.count
    }

    /** Write it. */
    func save() -> String {
        return "a"
    }
}

func last() {}
""",
    "scala": """\
class Config {
  def first(): Unit = {}

  def load(name: String, silent: Boolean = false): Int = {
    val found = name.split(",").map(x => x.trim)
    found.length match {
      case 0 => log(s"$name")
      case _ => if (silent) 1 else 2
    }
  }

  /** Write it. */
  def save(): String = {
    "a"
  }
}

object Last
""",
    "php": """\
<?php

class Config
{
    function first() {}

    public function load(string $name, $silent = false): int
    {
        foreach (explode(',', $name) as $key) {
            if (!$silent) {
                $this->log("a $key", ['b' => 1]);
            }
        }
        return Reader::read($name);
    }

    /** Write it. */
    public function save()
    {
        return "a" . 'b';
    }
}

function last() {}
""",
    "ruby": """\
class Config
  def first
  end

  def load(name, silent: false)
    name.split(",").each do |key|
      if key == 'a'
        log("#{key}", [1])
      else
        @size += 1
      end
    end
    { name: name }
  end

  def save
    "a" + 'b'
  end
end

def last
end
""",
    "lua": """\
local M = {}

function M.first() end

function M.load(name, silent)
  for _, key in ipairs(name) do
    if not silent then
      log("a" .. key, { 1 }, [[b]])
    end
  end
  return name.size
end

function M.save()
  return [[a]]
end

local function last() end
""",
    "shell": """\
first() { :; }

load() {
  for key in "$@"; do
    if [ -f "${key}" ]; then
      echo 'a' "$(cat b)" | sort
    fi
  done
  case $1 in
    a) return 1 ;;
  esac
}

save() {
  echo "a" 'b'
}

last() { :; }
""",
}
