// A button that opens a panel beneath it. The browser's popover gives Escape, outside clicks and the tab order.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: ComponentChildren;
  /** Extra classes for the button. */
  look?: string;
  onOpen?(): void;
  children: ComponentChildren;
}

const MARGIN = 8;

export function Menu({ label, look = "", onOpen, children }: Props): JSX.Element {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);

  const place = (): void => {
    if (!button.current || !panel.current) return;
    const anchor = button.current.getBoundingClientRect();
    const { offsetWidth, offsetHeight, style } = panel.current;
    const fitsBelow = anchor.bottom + offsetHeight + MARGIN < innerHeight;
    style.left = `${Math.max(Math.min(anchor.left, innerWidth - offsetWidth - MARGIN), MARGIN)}px`;
    style.top = `${fitsBelow ? anchor.bottom + 4 : Math.max(anchor.top - offsetHeight - 4, MARGIN)}px`;
  };

  // The panel has a size only while it is open, and may grow as its content loads.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(place);
    if (panel.current) observer.observe(panel.current);
    return () => observer.disconnect();
  }, []);

  return (
    <>
      <button type="button" class={`button ${look}`} popovertarget={id} ref={button} onClick={onOpen}>
        {label}
      </button>
      <div class="menu" popover="auto" id={id} ref={panel}>
        {children}
      </div>
    </>
  );
}

export function closeMenuAround(target: Element): void {
  target.closest<HTMLElement>(".menu")?.hidePopover();
}

export function MenuItem({ onSelect, children }: { onSelect(): void; children: ComponentChildren }): JSX.Element {
  const select = (event: JSX.TargetedEvent<HTMLButtonElement>): void => {
    closeMenuAround(event.currentTarget);
    onSelect();
  };
  return (
    <button type="button" class="button plain" onClick={select}>
      {children}
    </button>
  );
}
