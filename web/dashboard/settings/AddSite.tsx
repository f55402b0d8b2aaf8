// Adds a site, and leads on to its snippet.

import type { JSX } from "preact";
import { go } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Heading } from "../ui/Brand.tsx";
import { Form, LinesField, TextField, type Values } from "../ui/forms.tsx";
import { HOSTS_HINT, ZoneField } from "./Rules.tsx";

/** People paste the address that their browser shows. */
const hostOf = (typed: string): string =>
  typed
    .trim()
    .replace(/^https?:\/\//i, "")
    .replace(/[/:?#].*/, "");

export function AddSite(): JSX.Element {
  const { api, sites, reloadSites } = useVisit();
  const add = async ({ text, lines }: Values): Promise<void> => {
    const request = { name: hostOf(text("name")), timezone: text("timezone"), hosts: lines("hosts").map(hostOf) };
    const site = await api.send("post", "sites", {}, request);
    await reloadSites();
    go({ site: site.name });
  };
  return (
    <div class="screen narrow stack">
      <Heading title={sites.length === 0 ? "Add your first site" : "Add a site"} />
      <div class="card">
        <Form submit="Add site" onSubmit={add}>
          <div class="fields">
            <TextField
              label="Domain"
              hint="Its www. form is accepted too."
              name="name"
              placeholder="shop.example"
              autocapitalize="none"
              required
            />
            <ZoneField zone={Intl.DateTimeFormat().resolvedOptions().timeZone} />
          </div>
          <LinesField label="Other hosts" hint={HOSTS_HINT} name="hosts" placeholder="localhost" />
        </Form>
      </div>
    </div>
  );
}
