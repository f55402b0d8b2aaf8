// API tokens: creating one, whose secret shows once, and revoking it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { formatDay } from "../../api/period.ts";
import { useLoad } from "../../api/useLoad.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { CopyText } from "../ui/CopyText.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Confirm, Form, TextField, type Values } from "../ui/forms.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { RoleFields, roleName, roleOf } from "./Role.tsx";

export function Tokens(): JSX.Element {
  const { api } = useVisit();
  const list = useLoad("tokens", () => api.get("tokens", {}));
  const [creating, setCreating] = useState(false);

  const columns: Column<Schemas["TokenInfo"]>[] = [
    {
      title: "Token",
      cell: (token) => (
        <>
          <span class="name clipped">{token.name || token.id}</span>
          <span class="quiet small">{roleName(token)}</span>
        </>
      ),
    },
    { title: "Created", look: "number roomy", cell: (token) => formatDay(token.created_at) },
    {
      title: "Actions",
      look: "number",
      cell: ({ id, name }) => (
        <Confirm
          verb="Revoke"
          name={name || id}
          consequence="Whatever uses this token is refused from now on."
          onConfirm={() => api.send("delete", "tokens/{id}", { id }).then(list.reload)}
        />
      ),
    },
  ];
  const create = (
    <button type="button" class="button" onClick={() => setCreating(true)}>
      Create token
    </button>
  );
  const about = (
    <>
      For scripts that use the <a href="api/v1/openapi.json">API</a>.
    </>
  );
  return (
    <Card title="API tokens" about={about} tools={create}>
      <Answer of={list}>
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty title="No tokens yet" />
          ) : (
            <Table label="API tokens" columns={columns} rows={tokens} keyOf={({ id }) => id} />
          )
        }
      </Answer>
      {creating && <TokenForm onCreate={list.reload} onClose={() => setCreating(false)} />}
    </Card>
  );
}

function TokenForm({ onCreate, onClose }: { onCreate(): void; onClose(): void }): JSX.Element {
  const { api } = useVisit();
  const [secret, setSecret] = useState<string>();
  const create = async (values: Values): Promise<void> => {
    setSecret((await api.send("post", "tokens", {}, { name: values.text("name"), ...roleOf(values) })).token);
    onCreate();
  };
  return (
    <Dialog title="Create token" onClose={onClose}>
      {secret ? (
        <>
          <p>Copy the token now. It is not shown again.</p>
          <CopyText text={secret} name="the token" />
        </>
      ) : (
        <Form submit="Create token" onSubmit={create}>
          <TextField label="Name" hint="What the token is for." name="name" autocomplete="off" required />
          <RoleFields />
        </Form>
      )}
    </Dialog>
  );
}
