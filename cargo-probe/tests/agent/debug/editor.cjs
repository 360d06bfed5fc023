// Run by editor.rs, in the workspace of fixtures/debugged.txt.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const [lib, main] = ["src/lib.rs", "src/main.rs"].map((file) => path.resolve(file));

/** Launches the program, lets `configure` set breakpoints, and runs `body` once it is started. */
function session(name, launch, configure, body) {
  test(name, async () => {
    const client = new DebugClient(process.env.ADAPTER, "dap", "probe");
    client.defaultTimeout = 300_000;
    client.printed = "";
    client.on("output", (event) => (client.printed += event.body.output));
    await client.start();
    try {
      const ready = client.waitForEvent("initialized");
      await client.launch(launch);
      await ready;
      await configure(client);
      await body(client, () => client.configurationDoneRequest());
    } finally {
      await client.stop();
    }
  });
}

/** Makes the request, and gives the stop that follows with its frames. */
async function stop(client, request) {
  const [{ body }] = await Promise.all([client.waitForEvent("stopped"), request()]);
  const { stackFrames } = (await client.stackTraceRequest({ threadId: body.threadId })).body;
  const at = stackFrames.map((it) => `${it.name} ${path.basename(it.source.path)}:${it.line}:${it.column}`);
  return { ...body, frames: stackFrames, at, thread: { threadId: body.threadId } };
}

async function scopes(client, frame) {
  const all = {};
  for (const scope of (await client.scopesRequest({ frameId: frame.id })).body.scopes) {
    const { variables } = (await client.variablesRequest(scope)).body;
    all[scope.name] = variables.map((it) => `${it.name} = ${it.value}`).join(", ");
  }
  return all;
}

async function exit(client, request) {
  const [exited] = await Promise.all([client.waitForEvent("exited"), client.waitForEvent("terminated"), request()]);
  return exited.body.exitCode;
}

const lines = async (client, file, breakpoints) =>
  (await client.setBreakpointsRequest({ source: { path: file }, breakpoints })).body.breakpoints;

session(
  "a line, a condition, steps and output",
  {},
  async (client) => {
    const wanted = [{ line: 3, condition: "count == 2 && each > 1" }, { line: 5, condition: "nobody == 1" }, { line: 900 }];
    const [moved, wrong, absent] = await lines(client, lib, wanted);
    assert.deepEqual([moved.verified, moved.line, wrong.verified, absent.verified], [true, 4, false, false]);
    assert.match(wrong.message, /no variable `nobody`/);
    await lines(client, main, [{ line: 35, logMessage: "é {total}", hitCondition: "12" }]);
  },
  async (client, start) => {
    let now = await stop(client, start);
    assert.deepEqual([now.reason, ...now.at], ["breakpoint", "shop::price lib.rs:4:5", "shop::sell main.rs:35:9", "shop::main main.rs:28:14"]);
    assert.deepEqual(await scopes(client, now.frames[0]), {
      Locals: 'item = "tea", count = 2, each = 3',
      "Arguments at the call": 'item = "tea", count = 2',
    });
    const count = (await client.evaluateRequest({ expression: "count", frameId: now.frames[1].id })).body;
    assert.deepEqual([count.result, count.type], ["2", "u32"]);
    await assert.rejects(client.evaluateRequest({ expression: "1 + 1" }), /a variable or a field/);

    now = await stop(client, () => client.stepInRequest(now.thread));
    assert.deepEqual([now.reason, now.at[0]], ["step", "shop::times lib.rs:8:1"]);
    now = await stop(client, () => client.stepOutRequest(now.thread));
    assert.equal((await scopes(client, now.frames[0])).Returned, "shop::times = 6");
    now = await stop(client, () => client.nextRequest(now.thread));
    assert.equal((await client.evaluateRequest({ expression: "sum", context: "hover" })).body.result, "6");

    assert.equal(await exit(client, () => client.continueRequest(now.thread)), 3);
    assert.match(client.printed, /total 246\n/);
    assert.deepEqual(client.printed.match(/é \d+/g), ["é 209"]);
  },
);

session(
  "an error and a panic",
  { args: ["fail"] },
  (client) => client.setExceptionBreakpointsRequest({ filters: ["panic", "error"] }),
  async (client, start) => {
    let now = await stop(client, start);
    assert.deepEqual([now.reason, now.text], ["exception", 'Err("bad x")']);
    now = await stop(client, () => client.continueRequest(now.thread));
    const { exceptionId, description } = (await client.exceptionInfoRequest(now.thread)).body;
    assert.deepEqual([exceptionId, description.endsWith("refused 7")], ["panic", true]);
    assert.equal((await scopes(client, now.frames[0])).Locals, "code = 7");
    assert.equal(await exit(client, () => client.continueRequest(now.thread)), 101);
  },
);

session(
  "a function that only a later test program has",
  { cargoArgs: ["--lib", "--test", "outer"] },
  async (client) => {
    const { body } = await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: "helper" }] });
    assert.equal(body.breakpoints[0].verified, false);
  },
  async (client, start) => {
    const [changed, now] = await Promise.all([client.waitForEvent("breakpoint"), stop(client, start)]);
    assert.deepEqual([changed.body.breakpoint.verified, now.reason], [true, "function breakpoint"]);
    const { threads } = (await client.threadsRequest()).body;
    assert.match(threads.find((it) => it.id === now.threadId).name, /^outer \(thread \d+ of outer\)$/);
    await client.setFunctionBreakpointsRequest({ breakpoints: [] });
    assert.equal(await exit(client, () => client.continueRequest(now.thread)), 0);
  },
);

session(
  "an example with fields",
  { cargoArgs: ["--example", "basket", "--break", "basket.rs:8 if basket.item.1 == 2"] },
  () => {},
  async (client, start) => {
    const now = await stop(client, start);
    const list = async (parent) => (await client.variablesRequest(parent)).body.variables;
    const [basket] = await list((await client.scopesRequest({ frameId: now.frames[0].id })).body.scopes[0]);
    const [, item] = await list(basket);
    const parts = (await list(item)).map((it) => [it.evaluateName, it.value, it.variablesReference]);
    assert.deepEqual(parts, [["basket.item.0", '"tea"', 0], ["basket.item.1", "2", 0]]);
  },
);

session(
  "the entry, a pause and the end",
  { args: ["spin"], stopOnEntry: true },
  () => {},
  async (client, start) => {
    let now = await stop(client, start);
    assert.deepEqual([now.reason, ...now.at], ["entry", "shop::main main.rs:3:1"]);
    await client.continueRequest(now.thread);
    await assert.rejects(client.nextRequest(now.thread), /no thread is stopped/);
    now = await stop(client, () => client.pauseRequest(now.thread));
    assert.equal(now.reason, "pause");
    assert.equal(await exit(client, () => client.terminateRequest()), 137);
  },
);

test("a launch that fails says why", async () => {
  const failures = [
    [{ cargoArgs: ["--bin", "nobody"] }, /the build failed/, /no bin target named `nobody`/],
    [{ cwd: "nowhere" }, /cannot enter nowhere/, /^$/],
  ];
  for (const [launch, message, printed] of failures) {
    const client = new DebugClient(process.env.ADAPTER, "dap", "probe");
    let output = "";
    client.on("output", (event) => (output += event.body.output));
    await client.start();
    await assert.rejects(client.launch(launch), message).finally(() => client.stop());
    assert.match(output, printed);
  }
});
