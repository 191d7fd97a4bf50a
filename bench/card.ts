// Times a card: from just before an agent's call to the first frame that the browser paints with it.
//
//     NIGHTWARDEN=target/release/nightwarden npx tsx bench/card.ts

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Daemon, launchChromium, PASSWORD } from "../peers/harness.ts";

const ROUNDS = 21;
const TARGET_MS = 100;
/** Gives the wall clock's time once a frame with a card has been drawn. */
const PAINTED = `new Promise((resolve) => {
  const look = () =>
    document.querySelector(".card[data-shown]") ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

const daemon = await Daemon.claimed("--sim-start", "2027-03-01T03:00:00Z");
const browser = await launchChromium();
const page = await browser.newPage({ baseURL: daemon.url, viewport: { width: 390, height: 844 } });
await daemon.owner("POST", "/api/actions/unpark");
await page.request.post("/api/login", { data: { password: PASSWORD } });
await page.goto("/");

const times: number[] = [];
for (let round = 0; round < ROUNDS; round++) {
  const agent = await daemon.addAgent(`Agent ${round}`);
  await daemon.setTrust(agent, "ask");
  const client = new Client({ name: "bench", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${agent.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", daemon.url), { requestInit }));
  const painted = page.evaluate<number>(PAINTED);
  // Long enough for the page to come to rest, and out of step with its own refreshes.
  await page.waitForTimeout(500 + 37 * round);
  const called = Date.now();
  await client.callTool({ name: "slew_to_target", arguments: { target: "M81" } });
  times.push((await painted) - called);
  await client.close();
  await daemon.setTrust(agent, "watch");
  await page.locator(".card").waitFor({ state: "detached" });
}
await browser.close();
await daemon.stop();

times.sort((one, other) => one - other);
const [median, worst] = [times[ROUNDS >> 1], times[ROUNDS - 1]];
console.log(`A card is on screen after ${median} ms at the median of ${ROUNDS}, and ${worst} ms at worst.`);
process.exitCode = worst <= TARGET_MS ? 0 : 1;
