// The screens before the dashboard: creating the first admin, and signing in.

import type { ComponentChildren, JSX } from "preact";
import { adjust } from "../state/route.ts";
import { anonymousApi } from "../state/session.ts";
import { Brand, Heading } from "../ui/Brand.tsx";
import { Form, TextField, type Values } from "../ui/forms.tsx";

export const PASSWORD_HINT = "At least 10 characters.";

export function Gate({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <main class="gate">
      <Brand />
      <div class="card stack">
        <Heading title={title} />
        {children}
      </div>
    </main>
  );
}

const credentials = (values: Values): { name: string; password: string } => ({
  name: values.text("name").trim(),
  password: values.text("password"),
});

export function SignIn({ onDone }: { onDone(): void }): JSX.Element {
  const signIn = (values: Values): Promise<void> =>
    anonymousApi.send("post", "session", {}, credentials(values)).then(onDone);
  return (
    <Gate title="Sign in">
      <Form submit="Sign in" onSubmit={signIn}>
        <TextField label="Name" name="name" autocomplete="username" autocapitalize="none" required />
        <TextField label="Password" name="password" type="password" autocomplete="current-password" required />
      </Form>
    </Gate>
  );
}

export function SetUp({ token, onDone }: { token: string; onDone(): void }): JSX.Element {
  const create = async (values: Values): Promise<void> => {
    await anonymousApi.send("post", "setup", {}, { token, ...credentials(values) });
    adjust({ setup: undefined });
    onDone();
  };
  return (
    <Gate title="Welcome to heatlog">
      <p class="quiet">Create the first admin. This link works once.</p>
      <Form submit="Create admin" onSubmit={create}>
        <TextField label="Name" name="name" autocomplete="username" autocapitalize="none" required />
        <TextField
          label="Password"
          hint={PASSWORD_HINT}
          name="password"
          type="password"
          autocomplete="new-password"
          required
        />
      </Form>
    </Gate>
  );
}
