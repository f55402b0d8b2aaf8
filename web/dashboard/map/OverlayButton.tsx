// Opens the live site in a tab of its own, with the heat on it.

import type { JSX } from "preact";
import type { Kind, Question } from "../../api/maps.ts";
import { useAction } from "../../api/useAction.ts";
import { addressWith } from "../../overlay/handOver.ts";
import { TAB_NAME } from "../../overlay/protocol.ts";
import { useVisit } from "../state/session.ts";
import { Outcome } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";

interface Props {
  question: Question;
  kind: Kind;
  address: string;
}

export function OverlayButton({ question, kind, address }: Props): JSX.Element {
  const { api } = useVisit();
  const action = useAction();
  const openOverlay = async (): Promise<void> => {
    // Browsers allow a new tab only straight after the click, so it opens before its address is known.
    const tab = window.open("", `${TAB_NAME}:${Date.now()}`);
    if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for this dashboard.");
    tab.opener = null;
    try {
      const { token, may_snapshot } = await api.send("post", "sites/{site}/overlay", { site: question.site });
      tab.location.href = addressWith({ token, maySnapshot: may_snapshot, kind, question, address });
    } catch (error) {
      tab.close();
      throw error;
    }
  };
  return (
    <>
      <Outcome of={action} />
      <button type="button" class="button" onClick={() => action.run(openOverlay)}>
        <Icon name="open" />
        Open overlay
      </button>
    </>
  );
}
