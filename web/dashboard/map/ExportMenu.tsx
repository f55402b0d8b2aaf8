// Saves what is on show: the whole page with its heat as an image, or the figures as a table.

import type { JSX } from "preact";
import { KINDS } from "../../api/maps.ts";
import { formatPeriod } from "../../api/period.ts";
import { useAction } from "../../api/useAction.ts";
import type { Look, Scene } from "../../render/scene.ts";
import { download } from "../state/download.ts";
import { DownloadItems } from "../ui/Downloads.tsx";
import { Outcome } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Menu, MenuItem } from "../ui/Menu.tsx";
import { exportPng, type Page } from "../viewer/exportPng.ts";
import type { Opened } from "../viewer/Pane.tsx";
import { comparisonOf, type Plan, type Side } from "./plan.ts";

interface Props {
  plan: Plan;
  look: Look;
  panes: { side: Side; opened?: Opened | null; scene?: Scene | null }[];
}

/** A live page cannot be drawn from outside, so it is copied first. The copy is not stored. */
async function stillOf({ page, link }: Opened): Promise<Page> {
  if (page.from !== "live") return page;
  return { from: "snapshot", bytes: (await link.ask({ type: "capture" }, "captured")).capture.bytes };
}

export function ExportMenu({ plan: { kind, sides }, look, panes }: Props): JSX.Element {
  const action = useAction();
  const saveImages = async (): Promise<void> => {
    for (const { side, opened, scene } of panes) {
      if (!opened || !scene) throw new Error("There is no map on show to export.");
      const { site, url, band, from, to, variant, source } = side.question;
      const words = [KINDS[kind].name, site, url, band, formatPeriod(side.question), side.name || variant, source];
      const caption = [...new Set(words)].filter(Boolean).join(" · ");
      const png = await exportPng({ page: await stillOf(opened), size: opened.size, scene, look, caption });
      download(png, [site, url, kind, band, variant ?? "", from, to], "png");
    }
  };
  const { question } = sides[1] ?? sides[0];
  const isRows = kind === "scroll" || kind === "attention";
  return (
    <>
      <Menu
        label={
          <>
            <Icon name="download" />
            {action.busy ? "Exporting…" : "Export"}
          </>
        }
      >
        <MenuItem onSelect={() => action.run(saveImages)}>Whole page as PNG</MenuItem>
        {sides.length === 2 && (
          <DownloadItems
            name="Comparison"
            path="sites/{site}/compare"
            parameters={comparisonOf(sides)}
            action={action}
          />
        )}
        {isRows && (
          <DownloadItems name={KINDS[kind].name} path={`sites/{site}/${kind}`} parameters={question} action={action} />
        )}
        {!isRows && sides.length === 1 && (
          <>
            <DownloadItems name="Elements" path="sites/{site}/elements" parameters={question} action={action} />
            <DownloadItems
              name="Positions"
              path="sites/{site}/clicks"
              parameters={{ ...question, kind }}
              action={action}
            />
          </>
        )}
      </Menu>
      <Outcome of={action} />
    </>
  );
}
