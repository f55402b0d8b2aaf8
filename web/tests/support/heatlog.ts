// The real heatlog binary on a free port, with storage of its own on either back end.
import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { WEB } from "../../build/paths.ts";
import { waitFor } from "./wait.ts";

export const BACK_ENDS = ["embedded", "kafka"] as const;
export type BackEnd = (typeof BACK_ENDS)[number];

const BINARY = process.env.HEATLOG_BIN ?? join(WEB, "../target/debug/heatlog");

export interface Heatlog {
  /** Such as `http://127.0.0.1:41234`. */
  url: string;
  /** The embedded back end's data, and scratch space for the test. */
  folder: string;
  /** All that the server has printed, on both streams. */
  output(): string;
  /** The address that the server printed after `Dashboard:` or `Demo shop:`. */
  link(label: string): Promise<string>;
  /** Runs a command on the same storage and returns its stdout. */
  run(...args: string[]): Promise<string>;
  /** Adds a site that accepts pages on loopback. */
  addSite(name: string): Promise<void>;
  token(): Promise<string>;
  /** The JSON at a path under `/api/v1/`, read as an admin. */
  api<T>(path: string, parameters?: Record<string, string | number>): Promise<T>;
  /** Ends the server and leaves its files. */
  halt(): Promise<void>;
  /** Ends the server and removes its files. */
  stop(): Promise<void>;
}

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set. \`cargo xtask services up\` prints it.`);
  return value;
}

function storageFlags(backEnd: BackEnd, folder: string): string[] {
  if (backEnd === "embedded") return ["--data", join(folder, "data")];
  const name = `web-${randomBytes(6).toString("hex")}`;
  const mongo = required("HEATLOG_TEST_MONGO").replace(/\/?(\?|$)/, `/${name}$1`);
  return ["--kafka", required("HEATLOG_TEST_KAFKA"), "--mongo", mongo, "--topic", name];
}

export async function startHeatlog(
  options: { backEnd?: BackEnd; demo?: boolean; env?: Record<string, string> } = {},
): Promise<Heatlog> {
  const folder = await mkdtemp(join(tmpdir(), "heatlog-web-"));
  const storage = storageFlags(options.backEnd ?? "embedded", folder);
  const flags = ["serve", "--listen", "127.0.0.1:0", ...storage, ...(options.demo ? ["--demo"] : [])];
  const server = spawn(BINARY, flags, { env: { ...process.env, ...options.env } });
  await once(server, "spawn");
  const exited = once(server, "exit");
  const kill = (): boolean => server.kill("SIGKILL");
  process.once("exit", kill);
  let output = "";
  for (const stream of [server.stdout, server.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      output += chunk;
    });
  }

  const printed = (prefix: string): Promise<string> =>
    waitFor(`heatlog to print "${prefix}"`, () => {
      if (server.exitCode !== null) throw new Error(`heatlog exited:\n${output}`);
      return output.match(new RegExp(`^${prefix} +(http\\S+).*\\n`, "m"))?.[1];
    });
  const url = await printed("Listening on");
  await waitFor("heatlog to be ready", async () => (await fetch(`${url}/readyz`)).ok);

  const run = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(BINARY, [...args, ...storage], { maxBuffer: 1 << 28 })).stdout;
  let created: Promise<string> | undefined;
  const token = (): Promise<string> => {
    created ??= run("token", "create").then((text) => text.trim());
    return created;
  };

  const halt = async (): Promise<void> => {
    server.kill("SIGTERM");
    await exited;
    process.off("exit", kill);
  };

  return {
    url,
    folder,
    run,
    token,
    output: () => output,
    link: (label) => printed(`${label}:`),
    async addSite(name) {
      await run("site", "add", name, "--host", "127.0.0.1", "--host", "localhost");
    },
    async api<T>(path: string, parameters: Record<string, string | number> = {}) {
      const address = new URL(`/api/v1/${path}`, url);
      for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, String(value));
      const response = await fetch(address, { headers: { authorization: `Bearer ${await token()}` } });
      if (!response.ok) throw new Error(`${address} answered ${response.status}: ${await response.text()}`);
      return (await response.json()) as T;
    },
    halt,
    async stop() {
      await halt();
      await rm(folder, { recursive: true });
    },
  };
}
