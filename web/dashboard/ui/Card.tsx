// A titled section of a screen, and the row of headline figures that some of them hold.

import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

interface Props {
  title: string;
  about?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, about, tools, children }: Props): JSX.Element {
  const id = useId();
  return (
    <section class="card stack" aria-labelledby={id}>
      <div>
        <div class="row">
          <h2 id={id}>{title}</h2>
          {tools && <div class="row push">{tools}</div>}
        </div>
        {about && <p class="quiet">{about}</p>}
      </div>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: { name: string; value: string; note?: string }[] }): JSX.Element {
  return (
    <dl class="figures">
      {figures.map(({ name, value, note }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
          {note && <dd>{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
