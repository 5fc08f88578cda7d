// Call one of the daemon's operations, through `routes.py`.

const token = new URLSearchParams(location.search).get("token");

/** Run an operation. The reply is lines of JSON: progress, and then the answer or the error. */
export async function ask(operation, request = {}, { signal, progress } = {}) {
  try {
    const response = await fetch(`api/${operation}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    if (!response.ok) throw new Error(await response.text());
    let last;
    for await (const line of linesOf(response.body)) {
      last = JSON.parse(line);
      if (last.progress) progress?.(...last.progress);
    }
    signal?.throwIfAborted();
    if (last?.answer) return last.answer;
    throw new Error(last?.error ?? "The answer was cut short. Refresh to ask again.");
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Error("The dashboard has stopped. Run `lodemap dashboard`, and open its address.");
  }
}

async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}
