// From an empty installation to a map, and then what an admin does with it. Each test goes on from the one before.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { newPage, REAL_PAGES, snippet } from "../support/index.ts";
import { Bench, mapFrame, PASSWORD, SITE, waitForHeat } from "./support.ts";

const bench = new Bench();
before(() => bench.startEmpty());
after(() => bench.stop());

const REPORT_BUTTON = "a:has-text('Generate Report')";

test("first run: the one-time link, a site, its snippet, a refusal explained, and a real click on the map", async () => {
  const { page, server, site } = bench;
  await page.goto(server.url);
  await page.getByRole("heading", { name: "There is no account yet" }).waitFor();

  await page.goto(await server.link("Dashboard"));
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill("short");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("use 10 to").waitFor();
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");

  await page.getByLabel("Domain").fill(`https://${SITE}/pricing`);
  await page.getByRole("button", { name: "Add site" }).click();
  await page.getByText("Waiting for a beacon").waitFor();
  assert.equal(await page.locator(".copy code").textContent(), snippet(server.url, SITE));
  assert.doesNotMatch(page.url(), /setup=/);

  const visitor = await newPage(bench.browser);
  await visitor.goto(site.url + REAL_PAGES.admin);
  await page.getByText("from 127.0.0.1: the host is not one of this site's").waitFor();

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Other hosts").fill("127.0.0.1");
  await page.getByRole("button", { name: "Save rules" }).click();
  await page.getByText("The rules are saved.").waitFor();
  await visitor.reload();
  await page.getByText("First beacon received").waitFor();

  await page.getByRole("link", { name: "Pages" }).click();
  await page.getByRole("link", { name: "startbootstrap-sb-admin-2" }).click();
  await page.getByText("No clicks", { exact: true }).waitFor();
  await visitor.locator(REPORT_BUTTON).click();
  await bench.tally("1 placed · 0 hidden · 0 unmatched");
  await waitForHeat(await mapFrame(page), REPORT_BUTTON);
  await page.getByRole("rowheader", { name: "Generate Report" }).waitFor();
  await visitor.context().close();
});

test("a rule saved in the dashboard rebuilds the history", async () => {
  const { page } = bench;
  await bench.visit("/product/1", [{}, {}]);
  await bench.visit("/product/2", [{}]);
  await bench.open({ screen: "settings" });
  await page.getByLabel("Time zone").fill("Mars/Olympus");
  await page.getByRole("button", { name: "Save rules" }).click();
  await page.getByRole("alert").getByText("Mars/Olympus").waitFor();

  await page.getByLabel("Time zone").fill("UTC");
  await page.getByLabel("Page groups").fill("127.0.0.1/product/*");
  await page.getByRole("button", { name: "Save rules" }).click();
  await page.getByText("The rules are saved.").waitFor();
  await page.getByRole("link", { name: "Pages" }).click();
  await page.getByRole("row", { name: "127.0.0.1/product/* 3 " }).waitFor();
});

test("an API token works until it is revoked", async () => {
  const { page, server } = bench;
  await bench.open({ screen: "access" });
  await page.getByRole("button", { name: "Create token" }).click();
  await page.getByLabel("Name").fill("weekly report");
  await page.getByLabel(SITE).check();
  await page.getByRole("dialog").getByRole("button", { name: "Create token" }).click();
  const headers = { authorization: `Bearer ${await page.locator(".copy code").textContent()}` };
  const status = async (): Promise<number> =>
    (await fetch(`${server.url}/api/v1/sites/${SITE}/summary`, { headers })).status;
  assert.equal(await status(), 200);

  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Revoke weekly report" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("rowheader", { name: "weekly report" }).waitFor({ state: "detached" });
  assert.equal(await status(), 401);
});

test("a viewer sees their own site without its settings, and is signed out when the account is removed", async () => {
  const { page, server } = bench;
  await server.run("site", "add", "other.example");
  await bench.open({ screen: "access" });
  await page.getByRole("button", { name: "Add account" }).click();
  await page.getByLabel("Name").fill("viewer");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByLabel(SITE).check();
  await page.getByRole("button", { name: "Save account" }).click();
  await page.getByText(`Viewer of ${SITE}`).waitFor();

  const viewer = await newPage(bench.browser);
  await viewer.goto(server.url);
  await viewer.getByLabel("Name").fill("viewer");
  await viewer.getByLabel("Password").fill("not the password");
  await viewer.keyboard.press("Enter");
  await viewer.getByRole("alert").waitFor();
  await viewer.getByLabel("Password").fill(PASSWORD);
  await viewer.keyboard.press("Enter");
  await viewer.getByRole("heading", { name: SITE }).waitFor();
  assert.deepEqual(await viewer.getByRole("navigation").getByRole("link").allTextContents(), ["Pages"]);
  assert.equal(await viewer.getByText("other.example").count(), 0);

  await page.getByRole("button", { name: "Remove viewer" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await viewer.getByRole("heading", { name: "Sign in" }).waitFor();
  await viewer.context().close();

  await page.getByRole("button", { name: "Account: admin" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});
