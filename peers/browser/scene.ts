// A rig, its owner's browsers and its agents, for one test. They are phones unless SIZE is `desktop`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { BrowserContext, Locator, Page } from "playwright-core";
import { type Agent, Daemon, launchChromium, PASSWORD, until } from "../harness.ts";

// A March evening with M81 high. At the usual speed slews take a second or two, and a request lives for a minute.
const NIGHT = ["--sim-start", "2027-03-01T03:00:00Z", "--sim-speed"];
const PHONE = { width: 390, height: 844 };
const DESKTOP = { width: 1280, height: 800 };
const SIZE = process.env.SIZE === "desktop" ? DESKTOP : PHONE;

const browser = await launchChromium();
after(() => browser.close());

interface Reply {
  status: string;
  message: string;
  code?: string;
  request_id?: string;
}

export type Call = (tool: string, args?: Record<string, unknown>) => Promise<Reply>;

export class Scene {
  /** Failures that the test brings about on purpose, which the browser logs. */
  expectedErrors?: RegExp;
  private readonly errors: string[] = [];
  private readonly opened: (BrowserContext | Client)[] = [];

  private constructor(readonly daemon: Daemon) {}

  /** The test fails if any of its pages logs an error. */
  static async start(t: TestContext, { claimed = true, speed = 10 } = {}): Promise<Scene> {
    const night = [...NIGHT, `${speed}`];
    const scene = new Scene(await (claimed ? Daemon.claimed(...night) : Daemon.start(...night)));
    t.after(async () => {
      const errors = scene.errors.filter((error) => !scene.expectedErrors?.test(error));
      await Promise.allSettled(scene.opened.map((each) => each.close()));
      await scene.daemon.stop();
      assert.deepEqual(errors, []);
    });
    return scene;
  }

  /** A phone that is not signed in. */
  async stranger({ javaScriptEnabled = true } = {}): Promise<Page> {
    const context = await browser.newContext({
      baseURL: this.daemon.url,
      viewport: SIZE,
      locale: "en-GB",
      timezoneId: "America/Denver",
      javaScriptEnabled,
    });
    this.opened.push(context);
    context.on("weberror", (error) => this.errors.push(String(error.error())));
    context.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    return context.newPage();
  }

  /** A phone of the owner's, with cookies of its own. */
  async owner(path = "/"): Promise<Page> {
    return this.signIn(await this.stranger(), path);
  }

  async signIn(page: Page, path = "/"): Promise<Page> {
    await page.request.post("/api/login", { data: { password: PASSWORD } });
    await page.goto(path);
    return page;
  }

  async connect(key: string): Promise<Call> {
    const client = new Client({ name: "browser-test", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL("/mcp", this.daemon.url), { requestInit }),
    );
    this.opened.push(client);
    return async (name, args = {}) =>
      (await client.callTool({ name, arguments: args })).structuredContent as Reply;
  }

  async agent(name: string, trust: "ask" | "autopilot" = "ask"): Promise<Agent & { call: Call }> {
    const agent = await this.daemon.addAgent(name);
    await this.daemon.setTrust(agent, trust);
    return { ...agent, call: await this.connect(agent.key) };
  }

  act(name: string): Promise<Reply> {
    return this.daemon.owner("POST", `/api/actions/${name}`);
  }

  /** Adds a sequence to the Library, and gives its id. */
  async save(sequence: object): Promise<string> {
    return (await this.daemon.owner<{ id: string }>("POST", "/api/sequences", sequence)).id;
  }

  /** Starts a run that outlasts any test. */
  async startLongRun(): Promise<void> {
    const m81 = {
      name: "M81",
      ra_hours: 9.9259,
      dec_degrees: 69.0653,
      frames: [{ seconds: 10, count: 900 }],
    };
    const sequence = await this.save({ name: "Bode", before: ["unpark"], targets: [m81] });
    await this.daemon.owner("POST", "/api/actions/start_sequence", { sequence });
  }

  async unpark(): Promise<void> {
    await this.act("unpark");
    await this.rest();
  }

  /** Waits until nothing runs. */
  async rest(): Promise<void> {
    await until(
      () => this.daemon.owner<{ running: unknown[] }>("GET", "/api/status"),
      ({ running }) => running.length === 0,
    );
  }

  async fault(fault: string, on: boolean): Promise<void> {
    await this.daemon.owner("POST", "/api/sim/faults", { fault, on });
  }

  truth(): Promise<{ parked: boolean; tracking: boolean; slews: number }> {
    return this.daemon.owner("GET", "/api/sim/truth");
  }
}

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** A deliberate button that has just moved takes no tap, so this taps until it has gone. */
export async function tapOnceStill(target: Locator): Promise<void> {
  await target.waitFor();
  await until(
    () =>
      target
        .click({ timeout: 3000 })
        .catch(() => {})
        .then(() => target.count()),
    (count) => count === 0,
  );
}

/** Waits for text to be in view. */
export function sees(within: Page | Locator, text: string | RegExp): Promise<void> {
  return within.getByText(text).filter({ visible: true }).first().waitFor();
}

/** Checks that a state is accessible and fits the screen. Set SCREENSHOTS to a folder to get pictures. */
export async function inspect(page: Page, name: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${name}: ${id} at ${node.html}`)),
    [],
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), SIZE.width, name);

  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  await page.evaluate(() => scrollTo(0, 0));
  const fullPage = (await page.locator("[data-shown]").count()) === 0;
  for (const [size, viewport] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    await page.setViewportSize(viewport);
    await page.waitForFunction(() => !document.querySelector("[data-shown] [aria-disabled=true]"));
    await page.screenshot({ path: join(folder, `${size}-${name}.png`), fullPage });
  }
  await page.setViewportSize(SIZE);
}
