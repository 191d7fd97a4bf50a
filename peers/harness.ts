// Starts a real daemon and a real browser for the TypeScript tests.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium } from "playwright-core";

export const PASSWORD = "a long test password";

// Generous, since a loaded machine is slow and a passing test never waits this long.
const PATIENCE_MS = 60_000;
const POLL_MS = 50;

export interface Agent {
  id: string;
  key: string;
}

/** The daemon under test, from the environment. */
export function binary(): string {
  const path = process.env.NIGHTWARDEN;
  if (!path) throw new Error("Set NIGHTWARDEN to the daemon, such as target/debug/nightwarden.");
  return path;
}

/** A simulated rig with a data folder and a loopback port of its own. */
export class Daemon {
  /** The owner's, once the rig is claimed. */
  token = "";

  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
    readonly data: string,
  ) {}

  /** An unclaimed rig. The options are added to `serve --sim`. */
  static async start(...options: string[]): Promise<Daemon> {
    const path = binary();
    const data = await mkdtemp(join(tmpdir(), "nightwarden-"));
    const serve = ["serve", "--sim", "--data", data, "--listen", "127.0.0.1:0", ...options];
    const child = spawn(path, serve, { stdio: ["ignore", "pipe", "inherit"] });
    await once(child, "spawn");
    const watchdog = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
    try {
      for await (const line of createInterface(child.stdout)) {
        const url = /http:\/\/[\d.]+:\d+/.exec(line)?.[0];
        if (url) return new Daemon(child, url, data);
      }
    } finally {
      clearTimeout(watchdog);
    }
    await rm(data, { recursive: true, force: true });
    throw new Error("The daemon ended without printing its address.");
  }

  /** A rig that is claimed with `PASSWORD`, ready for owner calls. */
  static async claimed(...options: string[]): Promise<Daemon> {
    const daemon = await Daemon.start(...options);
    try {
      await daemon.claim();
    } catch (error) {
      await daemon.stop();
      throw error;
    }
    return daemon;
  }

  async claimCode(): Promise<string> {
    return (await readFile(join(this.data, "claim-code"), "utf8")).trim();
  }

  async claim(): Promise<void> {
    const claim = { code: await this.claimCode(), password: PASSWORD };
    this.token = (await this.owner<{ token: string }>("POST", "/api/claim", claim)).token;
  }

  /** Calls the owner API, and throws unless it answers with a success. */
  async owner<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const headers = new Headers({ "content-type": "application/json" });
    if (this.token) headers.set("authorization", `Bearer ${this.token}`);
    const response = await fetch(this.url + path, {
      method,
      headers,
      body: body === undefined ? null : JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  addAgent(name: string): Promise<Agent> {
    return this.owner<Agent>("POST", "/api/agents", { name });
  }

  async setTrust(agent: Agent, trust: "watch" | "ask" | "autopilot"): Promise<void> {
    await this.owner("PATCH", `/api/agents/${agent.id}`, { trust });
  }

  /** Ends the process and removes its data. */
  async stop(): Promise<void> {
    if (this.child.exitCode === null && this.child.signalCode === null) {
      const watchdog = setTimeout(() => this.child.kill("SIGKILL"), PATIENCE_MS);
      const exited = once(this.child, "exit");
      this.child.kill("SIGTERM");
      await exited;
      clearTimeout(watchdog);
    }
    await rm(this.data, { recursive: true, force: true });
  }
}

/** Reads until the reading is accepted, and returns it. */
export async function until<T>(read: () => Promise<T>, accept: (reading: T) => boolean): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const reading = await read();
    if (accept(reading)) return reading;
    if (performance.now() > deadline) {
      throw new Error(`Gave up waiting for ${accept}. The last reading was ${JSON.stringify(reading)}.`);
    }
    await sleep(POLL_MS);
  }
}

/** The installed Chromium, headless and kept from calling home. */
export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Put chromium on PATH, or set CHROMIUM to the browser.");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, args });
}
