// The role of an account or a token: as form fields, and in words.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useVisit } from "../state/session.ts";
import { Field, type Values } from "../ui/forms.tsx";

export interface Role {
  admin: boolean;
  sites: string[];
}

export const roleOf = (values: Values): Role => ({
  admin: values.text("role") === "admin",
  sites: values.all("sites"),
});

export const roleName = ({ admin, sites }: Role): string =>
  admin ? "Admin" : `Viewer of ${sites.join(", ") || "no site"}`;

export function RoleFields({ role }: { role?: Role }): JSX.Element {
  const { sites } = useVisit();
  const [name, setName] = useState(role?.admin ? "admin" : "viewer");
  return (
    <>
      <Field label="Role">
        {(ids) => (
          <select {...ids} name="role" value={name} onChange={(event) => setName(event.currentTarget.value)}>
            <option value="viewer">Viewer: reads the maps of chosen sites</option>
            <option value="admin">Admin: reads and changes everything</option>
          </select>
        )}
      </Field>
      {name === "viewer" && (
        <fieldset>
          <legend>Sites</legend>
          <div class="row">
            {sites.map((site) => (
              <label class="check" key={site.name}>
                <input
                  type="checkbox"
                  name="sites"
                  value={site.name}
                  defaultChecked={role?.sites.includes(site.name)}
                />
                {site.name}
              </label>
            ))}
          </div>
        </fieldset>
      )}
    </>
  );
}
