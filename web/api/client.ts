// Calls the query API. Paths, parameters, bodies and answers are typed from its OpenAPI description.

import type { components, paths } from "./schema.d.ts";

export type Schemas = components["schemas"];

const PREFIX = "/api/v1/";

type Method = "get" | "post" | "put" | "delete";
/** A route without its prefix, such as `sites/{site}/summary`. */
export type Path = keyof paths extends infer Full
  ? Full extends `${typeof PREFIX}${infer Rest}`
    ? Rest
    : never
  : never;
type Operation<P extends Path, M extends Method> = NonNullable<paths[`${typeof PREFIX}${P}`][M]>;
type Part<Parts, Name extends string> = Parts extends { [Key in Name]?: infer Value }
  ? [NonNullable<Value>] extends [never]
    ? unknown
    : NonNullable<Value>
  : unknown;
/** The path's and the query's parameters, as one object. */
export type Parameters<P extends Path, M extends Method = "get"> = Part<Part<Operation<P, M>, "parameters">, "path"> &
  Part<Part<Operation<P, M>, "parameters">, "query">;
type Json<Message> = Message extends { content: { "application/json": infer Value } } ? Value : never;
type Body<P extends Path, M extends Method> = Json<Part<Operation<P, M>, "requestBody">> | Blob;
type Success<Responses> = Json<Responses[keyof Responses & (200 | 201)]>;
export type Result<P extends Path, M extends Method = "get"> = Success<Part<Operation<P, M>, "responses">>;

export class ApiError extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(`${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.?$/, ".")}`);
  }
}

export const isRefusal = (error: unknown): error is ApiError => error instanceof ApiError && error.status === 401;

/** The server gives a query 20 seconds to wait and 120 to run. */
const TIMEOUT_MS = 150_000;

export class Api {
  constructor(
    /** The address that heatlog is served under. */
    private readonly base: string,
    private readonly credential: { bearer: string } | { csrf: string } | null,
    /** Called when the server no longer accepts the credential. */
    private readonly onRefusal: () => void = () => {},
  ) {}

  async get<P extends Path>(path: P, parameters: Parameters<P>): Promise<Result<P>> {
    return (await this.request("get", path, parameters)).json();
  }

  async file<P extends Path>(path: P, parameters: Parameters<P>): Promise<Blob> {
    return (await this.request("get", path, parameters)).blob();
  }

  async send<M extends Method, P extends Path>(
    method: M,
    path: P,
    parameters: Parameters<P, M>,
    body?: Body<P, M>,
  ): Promise<Result<P, M>> {
    const response = await this.request(method, path, parameters, body);
    return response.status === 204 ? (undefined as never) : response.json();
  }

  private async request(method: Method, path: string, parameters: unknown, body?: unknown): Promise<Response> {
    const { credential } = this;
    const headers = new Headers();
    if (credential && "bearer" in credential) headers.set("Authorization", `Bearer ${credential.bearer}`);
    if (credential && "csrf" in credential) headers.set("Heatlog-CSRF", credential.csrf);
    if (body) headers.set("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");

    const response = await fetch(this.address(path, parameters as object), {
      method: method.toUpperCase(),
      headers,
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(body instanceof Blob ? 4 * TIMEOUT_MS : TIMEOUT_MS),
    }).catch(() => {
      throw new ApiError(0, "unreachable", "the heatlog server did not answer");
    });
    if (response.ok) return response;
    if (response.status === 401) this.onRefusal();
    // A proxy in front answers in its own words.
    const problem = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.error, problem.message ?? `the server answered ${response.status}`);
  }

  private address(path: string, parameters: object): URL {
    const unused = new Map(Object.entries(parameters).filter(([, value]) => value !== undefined));
    const filled = path.replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = unused.get(name);
      unused.delete(name);
      return encodeURIComponent(value);
    });
    const address = new URL(`.${PREFIX}${filled}`, this.base);
    address.search = new URLSearchParams([...unused]).toString();
    return address;
  }
}
