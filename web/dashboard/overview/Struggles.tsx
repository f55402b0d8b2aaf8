// The elements that give visitors the most trouble, each a link to the map that shows it.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { useLoad } from "../../api/useLoad.ts";
import { counted, formatCount, formatShare } from "../../render/format.ts";
import { nameOfKey } from "../map/ElementTable.tsx";
import { filtersOf, linkTo } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { DownloadMenu } from "../ui/Downloads.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import type { ListProps } from "./Pages.tsx";

type Struggle = Schemas["Struggle"];

const SHOWN = 7;
const BADGES: Record<Struggle["kind"], [name: string, tone: string]> = {
  rage: ["Rage", "bad"],
  error: ["Error", "bad"],
  dead: ["Dead", "warm"],
  buried: ["Buried", "cool"],
};

function explain({ kind, count, views, views_seen }: Struggle): string {
  if (kind !== "buried") return `${counted(count, `${kind} click`)} in ${counted(views, "view")}`;
  return `${formatShare(views_seen / views)} of views get this far, and ${formatCount(count)} of them click`;
}

export function Struggles({ route, question, revision }: ListProps): JSX.Element {
  const { api } = useVisit();
  const list = useLoad(question, () => api.get("sites/{site}/struggles", { ...question, limit: SHOWN }), revision);
  const item = (struggle: Struggle): JSX.Element => {
    const { page, band, element, kind } = struggle;
    const map = { url: page, band, kind: kind === "buried" ? "click" : kind, element: element ?? undefined };
    return (
      <li key={[page, band, element, kind].join()}>
        <div class="row tight">
          <a
            class="name clipped"
            title={element ?? undefined}
            href={linkTo({ ...filtersOf(route), site: question.site, ...map })}
          >
            {element ? nameOfKey(element) : "Clicks on no element"}
          </a>
          <span class={`badge push ${BADGES[kind][1]}`}>{BADGES[kind][0]}</span>
        </div>
        <span class="quiet small">{explain(struggle)}</span>
        <span class="quiet small clipped">
          {page} · {band}
        </span>
      </li>
    );
  };
  return (
    <Card
      title="Where visitors struggle"
      tools={<DownloadMenu name="Struggles" path="sites/{site}/struggles" parameters={{ ...question, limit: 100 }} />}
    >
      <Answer of={list}>
        {({ struggles }) =>
          struggles.length === 0 ? (
            <Empty title="Nothing stands out">
              Rage, dead and error clicks show here, and popular elements that few views reach.
            </Empty>
          ) : (
            <ol class="ranked">{struggles.map(item)}</ol>
          )
        }
      </Answer>
    </Card>
  );
}
