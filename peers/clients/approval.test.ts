// The official TypeScript client moves the simulated mount, and the owner approves in a real browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { binary, Daemon, launchChromium, PASSWORD, until } from "../harness.ts";

const AGENT = "TypeScript client";
const UNPARK_REASON = "The sky has cleared.";
const SLEW_REASON = "The galaxy is well placed.";

// A March evening at the simulator's own site, with M81 high in the north-east.
const NIGHT = ["--sim-start", "2027-03-01T03:00:00Z"];
// Requests expire on the rig's clock, so a faster one would leave a slow browser too little time.
const SPEED = ["--sim-speed", "4"];
const M81 = { ra_hours: 9.9259, dec_degrees: 69.0653 };
const ARRIVED_ARCMINUTES = 0.5;

interface Reply {
  status: string;
  message: string;
  code?: string;
  request_id?: string;
  action?: { state: string };
}

interface Truth {
  ra_hours: number;
  dec_degrees: number;
  parked: boolean;
  tracking: boolean;
  slews: number;
}

interface Entry {
  kind: string;
  actor: string;
  agent: string | null;
  reason: string | null;
}

async function call(client: Client, name: string, args: Record<string, unknown>): Promise<Reply> {
  const result = await client.callTool({ name, arguments: args });
  const reply = result.structuredContent as Reply;
  assert.equal(result.isError, reply.status === "refused");
  return reply;
}

async function assertApprovedAndDone(client: Client, { request_id }: Reply): Promise<void> {
  const ended = await until(
    () => call(client, "get_approval_status", { request_id, wait_seconds: 5 }),
    (reply) => reply.status !== "waiting" && reply.action?.state !== "running",
  );
  assert.deepEqual([ended.status, ended.action?.state], ["approved", "done"], ended.message);
}

function arcminutesFromM81({ ra_hours, dec_degrees }: Truth): number {
  const east = (ra_hours - M81.ra_hours) * 15 * Math.cos((M81.dec_degrees * Math.PI) / 180);
  return 60 * Math.hypot(east, dec_degrees - M81.dec_degrees);
}

function approvedMove(reason: string): (string | null)[][] {
  return [
    ["request", AGENT, reason],
    ["approved", "owner", reason],
    ["action", AGENT, reason],
    ["outcome", "rig", null],
  ];
}

test("the mount moves only once the owner clicks Approve", async (t) => {
  const daemon = await Daemon.claimed(...NIGHT, ...SPEED);
  t.after(() => daemon.stop());
  const truth = () => daemon.owner<Truth>("GET", "/api/sim/truth");

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(daemon.url);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("button", { name: "Halt", exact: true }).waitFor();

  const agent = await daemon.addAgent(AGENT);
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", daemon.url), {
    requestInit: { headers: { authorization: `Bearer ${agent.key}` } },
  });
  const client = new Client({ name: "peer-test", version: "1" });
  await client.connect(transport);
  t.after(() => client.close());
  assert.equal(transport.protocolVersion, "2025-11-25");
  assert.match(client.getInstructions() ?? "", /explain_rig/);
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  for (const name of ["explain_rig", "unpark", "slew_to_target"]) assert.ok(tools.includes(name), name);

  const refusal = await call(client, "unpark", { reason: UNPARK_REASON });
  assert.equal(refusal.code, "watch_only");

  await daemon.setTrust(agent, "ask");
  const unpark = await call(client, "unpark", { reason: UNPARK_REASON });
  assert.equal(unpark.status, "waiting");
  assert.equal((await truth()).parked, true);
  await daemon.owner("POST", `/api/requests/${unpark.request_id}/approve`);
  await assertApprovedAndDone(client, unpark);

  const slew = await call(client, "slew_to_target", { target: "M81", reason: SLEW_REASON });
  assert.equal(slew.status, "waiting");
  const card = page.getByRole("dialog").filter({ hasText: SLEW_REASON });
  await card.waitFor();
  const waiting = await truth();
  assert.deepEqual([waiting.parked, waiting.tracking, waiting.slews], [false, false, 0]);

  await card.getByRole("button", { name: "Approve" }).click();
  await assertApprovedAndDone(client, slew);
  const arrived = await truth();
  // The slew, and one correction to center it.
  assert.deepEqual([arrived.tracking, arrived.slews], [true, 2]);
  assert.ok(arcminutesFromM81(arrived) < ARRIVED_ARCMINUTES, JSON.stringify(arrived));

  const { entries } = await daemon.owner<{ entries: Entry[] }>("GET", "/api/journal");
  const receipts = entries
    .filter((entry) => entry.agent === AGENT)
    .map((entry) => [entry.kind, entry.actor, entry.reason]);
  assert.deepEqual(receipts.reverse(), [
    ["trust", "owner", null],
    ["refused", AGENT, UNPARK_REASON],
    ["trust", "owner", null],
    ...approvedMove(UNPARK_REASON),
    ...approvedMove(SLEW_REASON),
  ]);
  const verdict = execFileSync(binary(), ["journal", "verify", "--data", daemon.data], { encoding: "utf8" });
  assert.match(verdict, /intact/);
});
