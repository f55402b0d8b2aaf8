// The accounts: adding one, changing its role or password, and removing it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { useLoad } from "../../api/useLoad.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Confirm, Form, TextField, type Values } from "../ui/forms.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { PASSWORD_HINT } from "./Gate.tsx";
import { RoleFields, roleName, roleOf } from "./Role.tsx";

type Account = Schemas["AccountInfo"];

export function Accounts(): JSX.Element {
  const { api } = useVisit();
  const list = useLoad("accounts", () => api.get("accounts", {}));
  const [editing, setEditing] = useState<{ account?: Account } | null>(null);
  const finish = (): void => {
    setEditing(null);
    list.reload();
  };

  const columns: Column<Account>[] = [
    {
      title: "Account",
      cell: (account) => (
        <>
          <span class="name clipped">{account.name}</span>
          <span class="quiet small">{roleName(account)}</span>
        </>
      ),
    },
    {
      title: "Actions",
      look: "number",
      cell: (account) => (
        <>
          <button
            type="button"
            class="button compact"
            aria-label={`Edit ${account.name}`}
            onClick={() => setEditing({ account })}
          >
            Edit
          </button>{" "}
          <Confirm
            verb="Remove"
            name={account.name}
            consequence="The account is signed out everywhere and can no longer sign in."
            onConfirm={() => api.send("delete", "accounts/{id}", { id: account.name }).then(list.reload)}
          />
        </>
      ),
    },
  ];
  const add = (
    <button type="button" class="button" onClick={() => setEditing({})}>
      Add account
    </button>
  );
  return (
    <Card title="Accounts" tools={add}>
      <Answer of={list}>
        {({ accounts }) =>
          accounts.length === 0 ? (
            <Empty title="No accounts yet">Add an admin, so that you can sign in without the demo's link.</Empty>
          ) : (
            <Table label="Accounts" columns={columns} rows={accounts} keyOf={({ name }) => name} />
          )
        }
      </Answer>
      {editing && <AccountForm account={editing.account} onClose={finish} />}
    </Card>
  );
}

function AccountForm({ account, onClose }: { account?: Account; onClose(): void }): JSX.Element {
  const { api } = useVisit();
  const save = async (values: Values): Promise<void> => {
    const role = roleOf(values);
    const password = values.text("password");
    if (account) await api.send("put", "accounts/{id}", { id: account.name }, { ...role, password: password || null });
    else await api.send("post", "accounts", {}, { ...role, name: values.text("name").trim(), password });
    onClose();
  };
  return (
    <Dialog title={account ? `Edit ${account.name}` : "Add account"} onClose={onClose}>
      <Form submit="Save account" onSubmit={save}>
        {!account && <TextField label="Name" name="name" autocomplete="off" autocapitalize="none" required />}
        <TextField
          label="Password"
          hint={account ? "Leave it empty to keep the present one." : PASSWORD_HINT}
          name="password"
          type="password"
          autocomplete="new-password"
          required={!account}
        />
        <RoleFields role={account} />
      </Form>
    </Dialog>
  );
}
