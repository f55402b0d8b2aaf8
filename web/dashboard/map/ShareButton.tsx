// Makes a read-only link to the map on show.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Kind, Question } from "../../api/maps.ts";
import { formatPeriod } from "../../api/period.ts";
import { linkTo } from "../state/route.ts";
import { BASE, useVisit } from "../state/session.ts";
import { CopyText } from "../ui/CopyText.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Form, TextField, type Values } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";

export function ShareButton({ question, kind }: { question: Question; kind: Kind }): JSX.Element {
  const { api } = useVisit();
  const [dialog, setDialog] = useState<{ link?: string } | null>(null);
  const { site, ...view } = question;
  const create = async ({ text }: Values): Promise<void> => {
    const { token } = await api.send("post", "sites/{site}/shares", { site }, { ...view, kind, label: text("label") });
    setDialog({ link: BASE + linkTo({ share: token }) });
  };
  return (
    <>
      <button type="button" class="button" onClick={() => setDialog({})}>
        <Icon name="link" />
        Share
      </button>
      {dialog && (
        <Dialog title="Share this map" onClose={() => setDialog(null)}>
          <p>
            Anyone with the link sees the {view.band} maps of <strong>{view.url}</strong> for {formatPeriod(view)}, and
            that page's snapshots. They need no account and see nothing else.
          </p>
          {dialog.link ? (
            <>
              <CopyText text={dialog.link} name="the link" />
              <p class="quiet">
                The link is shown only now. Revoke it in the site's{" "}
                <a href={linkTo({ site, screen: "settings" })}>settings</a>.
              </p>
            </>
          ) : (
            <Form submit="Create link" onSubmit={create}>
              <TextField label="Label" hint="The shared map's title." name="label" maxLength={200} autocomplete="off" />
            </Form>
          )}
        </Dialog>
      )}
    </>
  );
}
