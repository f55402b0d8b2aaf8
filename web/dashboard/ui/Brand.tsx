// The product's name, and a screen's own, which is also its tab's.

import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";

export function Brand({ href }: { href?: string }): JSX.Element {
  return (
    <a class="brand" href={href}>
      <img src="favicon.svg" alt="" width="24" height="24" />
      heatlog
    </a>
  );
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · heatlog`;
  }, [title]);
  return <h1>{children ?? title}</h1>;
}
