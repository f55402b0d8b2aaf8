// Menu items that save one of the API's tables, as CSV or as JSON.

import type { JSX } from "preact";
import type { Parameters, Path } from "../../api/client.ts";
import { type Action, useAction } from "../../api/useAction.ts";
import { download } from "../state/download.ts";
import { useVisit } from "../state/session.ts";
import { Outcome } from "./forms.tsx";
import { Icon } from "./Icon.tsx";
import { Menu, MenuItem } from "./Menu.tsx";

interface Props<P extends Path> {
  name: string;
  path: P;
  parameters: Parameters<P> & { site: string; url?: string; from: string; to: string };
}

export function DownloadItems<P extends Path>({
  name,
  path,
  parameters,
  action,
}: Props<P> & { action: Action }): JSX.Element {
  const { api } = useVisit();
  const { site, url = "", from, to } = parameters;
  const save = async (format: string): Promise<void> =>
    download(await api.file(path, { ...parameters, format }), [site, url, name, from, to], format);
  return (
    <>
      {["csv", "json"].map((format) => (
        <MenuItem key={format} onSelect={() => action.run(() => save(format))}>
          {name} as {format.toUpperCase()}
        </MenuItem>
      ))}
    </>
  );
}

export function DownloadMenu<P extends Path>(props: Props<P>): JSX.Element {
  const action = useAction();
  return (
    <>
      <Outcome of={action} />
      <Menu
        look="plain"
        label={
          <>
            <Icon name="download" />
            <span class="unseen">Export {props.name}</span>
          </>
        }
      >
        <DownloadItems {...props} action={action} />
      </Menu>
    </>
  );
}
