// The site, its screens, and the account's own menu.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../api/useAction.ts";
import { PASSWORD_HINT } from "./access/Gate.tsx";
import { filtersOf, go, linkTo, type Route } from "./state/route.ts";
import { type Site, useVisit } from "./state/session.ts";
import { Brand } from "./ui/Brand.tsx";
import { Dialog } from "./ui/Dialog.tsx";
import { Form, Outcome, TextField, type Values } from "./ui/forms.tsx";
import { Icon } from "./ui/Icon.tsx";
import { Menu, MenuItem } from "./ui/Menu.tsx";

interface Props {
  route: Route;
  site: Site | undefined;
  onSignOut(): void;
}

export function TopBar({ route, site, onSignOut }: Props): JSX.Element {
  const { api, session, sites } = useVisit();
  const [changingPassword, setChangingPassword] = useState(false);
  const signOut = useAction();
  const home = filtersOf({ ...route, site: site?.name });
  const tab = (name: string, screen?: string): JSX.Element => (
    <a href={linkTo({ ...home, screen })} aria-current={route.screen === screen ? "page" : undefined}>
      {name}
    </a>
  );
  return (
    <header class="top">
      <Brand href={linkTo(home)} />
      {sites.length > 0 && (
        <Menu
          label={
            <>
              <span class="unseen">Site: </span>
              <span class="clipped">{site?.name ?? "Sites"}</span>
              <Icon name="down" />
            </>
          }
        >
          {sites.map(({ name }) => (
            <MenuItem key={name} onSelect={() => go({ ...home, site: name })}>
              {name}
            </MenuItem>
          ))}
          {session?.admin && <MenuItem onSelect={() => go({ ...home, screen: "add-site" })}>Add a site…</MenuItem>}
        </Menu>
      )}
      <nav aria-label="Screens">
        {site && tab("Pages")}
        {site && session?.admin && tab("Settings", "settings")}
        {session?.admin && tab("Access", "access")}
      </nav>
      <Outcome of={signOut} />
      <Menu
        look="plain push"
        label={
          <>
            <Icon name="person" />
            <span class="unseen">Account: </span>
            <span class="clipped roomy">{session?.name}</span>
          </>
        }
      >
        {!session?.demo && <MenuItem onSelect={() => setChangingPassword(true)}>Change password…</MenuItem>}
        <MenuItem onSelect={() => signOut.run(() => api.send("delete", "session", {}).then(onSignOut))}>
          Sign out
        </MenuItem>
      </Menu>
      {changingPassword && <ChangePassword onClose={() => setChangingPassword(false)} />}
    </header>
  );
}

function ChangePassword({ onClose }: { onClose(): void }): JSX.Element {
  const { api } = useVisit();
  const save = async ({ text }: Values): Promise<string> => {
    await api.send("put", "session/password", {}, { current: text("current"), password: text("password") });
    return "The password is changed, and your other sessions have ended.";
  };
  return (
    <Dialog title="Change password" onClose={onClose}>
      <Form submit="Change password" onSubmit={save}>
        <TextField label="Current password" name="current" type="password" autocomplete="current-password" required />
        <TextField
          label="New password"
          hint={PASSWORD_HINT}
          name="password"
          type="password"
          autocomplete="new-password"
          required
        />
      </Form>
    </Dialog>
  );
}
