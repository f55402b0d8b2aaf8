// Generates api/schema.d.ts from the query API's committed OpenAPI description.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import openapiTypescript, { astToString } from "openapi-typescript";
import { WEB } from "./paths.ts";

const HEADER = "// Generated from query-api/openapi.json by `npm run build`. Do not edit.\n\n";

export async function buildApiTypes(): Promise<void> {
  const types = await openapiTypescript(pathToFileURL(join(WEB, "../query-api/openapi.json")));
  await writeFile(join(WEB, "api/schema.d.ts"), HEADER + astToString(types));
}
