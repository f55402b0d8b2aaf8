// A site's rules as one form. Saving it rebuilds the history under the new rules.

import type { JSX } from "preact";
import { useId } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { useLoad } from "../../api/useLoad.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { Form, LinesField, TextField, type Values } from "../ui/forms.tsx";
import { Answer } from "../ui/states.tsx";

type SiteRules = Schemas["SiteRules"];
type Rule = [name: Exclude<keyof SiteRules, "timezone">, label: string, hint: string];

export const HOSTS_HINT = "Further hosts that may send beacons, one a line, such as localhost or *.shop.example.";

const PAGE_RULES: Rule[] = [
  ["groups", "Page groups", "Pages that match a pattern, such as /product/*, become one page. One a line."],
  ["ignore_parameters", "Ignored parameters", "Query parameters that do not tell pages apart."],
  ["exclude_paths", "Excluded pages", "Patterns, such as /admin/*."],
  ["exclude_elements", "Excluded elements", "Keys as the element table shows them, such as #chat."],
];
const CLICK_RULES: Rule[] = [
  ["rage_clicks", "Rage: clicks", "The fewest clicks in a burst."],
  ["rage_millis", "Rage: pause (ms)", "The longest pause inside a burst."],
  ["rage_pixels", "Rage: distance (px)", "The longest step inside a burst."],
  ["dead_millis", "Dead after (ms)", "How long the page may take to react."],
  ["error_millis", "Error within (ms)", "How soon a script error must follow."],
  ["repeat_limit", "Repeat limit", "One view's clicks on one spot that are drawn."],
];
const INTAKE_RULES: Rule[] = [
  ["hosts", "Other hosts", HOSTS_HINT],
  ["keep_parameters", "Kept parameters", "Query parameters to keep, besides routing names such as id and page."],
  ["mask_patterns", "Masked text", "Regular expressions for parts of URLs that must not be stored."],
  ["keep_patterns", "Text never masked", "Regular expressions for parts that only look like secrets."],
];

export function ZoneField({ zone }: { zone: string }): JSX.Element {
  const list = useId();
  return (
    <>
      <TextField
        label="Time zone"
        hint="It decides where a day ends."
        name="timezone"
        list={list}
        defaultValue={zone}
        required
      />
      <datalist id={list}>
        {["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

function RuleFields({ rules, of }: { rules: SiteRules; of: Rule[] }): JSX.Element {
  return (
    <div class={`fields ${of.length === 4 ? "pairs" : ""}`}>
      {of.map(([name, label, hint]) => {
        const value = rules[name];
        const field = { name, label, hint };
        if (Array.isArray(value)) return <LinesField key={name} {...field} defaultValue={value.join("\n")} />;
        return <TextField key={name} {...field} type="number" min={0} required defaultValue={String(value)} />;
      })}
    </div>
  );
}

export function Rules({ site, progress }: { site: string; progress: JSX.Element }): JSX.Element {
  const { api } = useVisit();
  const saved = useLoad(site, () => api.get("sites/{site}/rules", { site }));
  const save = async (rules: SiteRules, { text, lines }: Values): Promise<string> => {
    const typed = [...PAGE_RULES, ...CLICK_RULES, ...INTAKE_RULES].map(([name]) => [
      name,
      Array.isArray(rules[name]) ? lines(name) : Number(text(name)),
    ]);
    await api.send(
      "put",
      "sites/{site}/rules",
      { site },
      { ...rules, ...Object.fromEntries(typed), timezone: text("timezone") },
    );
    return "The rules are saved.";
  };
  return (
    <Card title="Rules" about="Changing the zone, pages or clicks rebuilds all history. Maps stay available meanwhile.">
      <Answer of={saved}>
        {(rules) => (
          <Form submit="Save rules" onSubmit={(values) => save(rules, values)}>
            <div class="fields pairs">
              <ZoneField zone={rules.timezone} />
            </div>
            <h3>Pages</h3>
            <RuleFields rules={rules} of={PAGE_RULES} />
            <h3>Clicks</h3>
            <RuleFields rules={rules} of={CLICK_RULES} />
            <h3>New beacons only</h3>
            <RuleFields rules={rules} of={INTAKE_RULES} />
          </Form>
        )}
      </Answer>
      {progress}
    </Card>
  );
}
