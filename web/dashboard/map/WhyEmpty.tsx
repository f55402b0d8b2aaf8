// An empty map says why, and offers the step that would fill it.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { KINDS, type MapData } from "../../api/maps.ts";
import { formatPeriod } from "../../api/period.ts";
import type { Live } from "../../api/useStatus.ts";
import { counted } from "../../render/format.ts";
import { explainLag, explainRefusal, setUpFaults } from "../overview/Health.tsx";
import { change, type Route } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Empty } from "../ui/states.tsx";

interface Props {
  map: MapData;
  summary: Schemas["Summary"];
  status: Live;
}

interface Reason {
  title: string;
  text: string;
  step?: [label: string, change: Route];
}

function reasonFor({ map, summary, status }: Props): Reason {
  const { band, variant, source, from, to, partial } = map.meta;
  const dates = formatPeriod(map.meta);
  if (map.views > 0) {
    const things =
      map.kind === "scroll" ? "scroll depth" : map.kind === "attention" ? "attention" : `${KINDS[map.kind].noun}s`;
    return { title: `No ${things}`, text: `None in the ${counted(map.views, `${band} view`)} of ${dates}.` };
  }
  const lag = explainLag(status) ?? (partial ? "The latest beacons have not been counted yet." : null);
  if (lag) return { title: "Waiting for the processor", text: `${lag} The map fills as it catches up.` };

  const bands = summary.meta.from === from && summary.meta.to === to ? summary.by_band : [];
  const inBand = bands.find((row) => row.band === band)?.views ?? 0;
  if (inBand > 0 && (variant !== null || source !== null)) {
    const text = `The page had ${counted(inBand, `${band} view`)}, none of this variant and source.`;
    return {
      title: "No views match the filters",
      text,
      step: ["Clear the filters", { variant: "", source: "", compare: "" }],
    };
  }
  const [busiest] = bands.toSorted((first, second) => second.views - first.views);
  if (busiest?.views) {
    const text = `The page had ${counted(busiest.views, `${busiest.band} view`)} in these dates.`;
    return { title: `No ${band} views`, text, step: [`Show ${busiest.band}`, { band: busiest.band }] };
  }
  const [fault] = setUpFaults(status);
  if (fault) return { title: "Beacons are being refused", text: explainRefusal(fault) };
  return { title: "No views in these dates", text: `This page had no ${band} traffic in ${dates}.` };
}

export function WhyEmpty(props: Props): JSX.Element {
  const { session } = useVisit();
  const { title, text, step } = reasonFor(props);
  const action = session && step && (
    <button type="button" class="button" onClick={() => change(step[1])}>
      {step[0]}
    </button>
  );
  return (
    <Empty title={title} action={action}>
      {text}
    </Empty>
  );
}
