// Who and what may use this heatlog.

import type { JSX } from "preact";
import { Heading } from "../ui/Brand.tsx";
import { Accounts } from "./Accounts.tsx";
import { Tokens } from "./Tokens.tsx";

export function Access(): JSX.Element {
  return (
    <div class="screen narrow stack">
      <Heading title="Access" />
      <Accounts />
      <Tokens />
    </div>
  );
}
