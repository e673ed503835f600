// The engine: Python, numpy and oddsbook's own games, off the page's thread.

let askPython;

addEventListener("message", async ({ data: { start, request } }) => {
  try {
    postMessage({ reply: start ? await load(start) : ask(request) });
  } catch (error) {
    fail(error);
  }
});

const report = (label, done) => postMessage({ progress: { label, done } });

/** The last line of a traceback names the error. */
function fail(error) {
  console.error(error);
  postMessage({ failure: String(error).trim().split("\n").at(-1) });
}

async function load({ runtime, bytes }) {
  const folder = new URL(`../../${runtime}/`, import.meta.url);
  countDownloads(bytes);
  const download = async (address) => (await fetch(address)).arrayBuffer();
  const [pyodide, ...archives] = await Promise.all([
    import(new URL("pyodide.mjs", folder)).then(({ loadPyodide }) => loadPyodide()),
    download(new URL("numpy.zip", folder)),
    download(new URL("oddsbook.zip", import.meta.url)),
  ]);
  report("Starting the calculator");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip");
  pyodide.runPython("import sys, numpy; sys.set_int_max_str_digits(0)");
  askPython = pyodide.pyimport("oddsbook.site.calculators").ask;
}

/** Pyodide fetches its own files and reports nothing, so every fetch here is counted on its way. */
function countDownloads(bytes) {
  const plainFetch = self.fetch.bind(self);
  let received = 0;
  function write(chunk) {
    received += chunk.length;
    if (received < bytes) report("Loading the calculator", received / bytes);
    else report("Starting the calculator");
  }
  self.fetch = async (...request) => {
    const response = await plainFetch(...request).catch(fail);
    if (!response.ok) fail(`${response.url}: ${response.status}`);
    response.clone().body.pipeTo(new WritableStream({ write })).catch(fail);
    return response;
  };
}

function ask(request) {
  return JSON.parse(askPython(JSON.stringify(request), report));
}
