// Picks the kind of map.

import type { JSX } from "preact";
import { ALL_KINDS, KINDS, type Kind } from "../../api/maps.ts";
import { change } from "../state/route.ts";
import { Choice } from "../ui/Choice.tsx";

const OPTIONS = ALL_KINDS.map((value) => ({ value, label: KINDS[value].name }));

export function KindChoice({ kind }: { kind: Kind }): JSX.Element {
  return <Choice label="Map" value={kind} options={OPTIONS} onChange={(next) => change({ kind: next })} />;
}
