// Line icons on a 16 px grid. They are decoration: the control beside one carries the name.

import type { JSX } from "preact";

const PATHS = {
  back: "M10 3 5 8l5 5",
  calendar: "M2.5 3.5h11v10h-11zM2.5 6.5h11M5.5 2v3M10.5 2v3",
  camera: "M1.5 5h3l1-2h5l1 2h3v8h-13zM8 6.5a2.2 2.2 0 1 0 .01 0",
  check: "m3 8.5 3.5 3.5L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  compare: "M2 3h5v10H2zM9 3h5v10H9z",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  desktop: "M1.5 2.5h13v8.5h-13zM5.5 14h5M8 11v3",
  down: "m4 6.5 4 4 4-4",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  info: "M8 1.5a6.5 6.5 0 1 0 .01 0M8 7.5V11M8 5v.1",
  link: "m6.5 9.5 3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
  open: "M6.5 3H2.5v10.5H13V9.5M9.5 2.5h4v4M13.5 2.5l-6 6",
  person: "M8 2.5a2.7 2.7 0 1 0 .01 0M2.5 14a5.5 4.2 0 0 1 11 0",
  phone: "M4.5 1.5h7v13h-7zM7.5 12.2h1",
  sliders: "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3.5a1.5 1.5 0 1 0 .01 0M5.5 9.5a1.5 1.5 0 1 0 .01 0",
  tablet: "M2.5 1.5h11v13h-11zM7.5 12.2h1",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3.2M8 11.6v.1",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true" fill="none" stroke="currentColor">
      <path d={PATHS[name]} stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round" />
    </svg>
  );
}
