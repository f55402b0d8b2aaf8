// Where the user is. Everything that changes what is on show lives in the address's fragment,
// so every view can be bookmarked, reloaded and gone back to.

import { useEffect, useState } from "preact/hooks";

const NAMES = [
  "site",
  "screen",
  "url",
  "kind",
  "band",
  "days",
  "from",
  "to",
  "variant",
  "source",
  "compare",
  "from2",
  "to2",
  "variant2",
  "mode",
  "backdrop",
  "backdrop2",
  "element",
  "search",
  "sort",
  "setup",
  "signin",
  "share",
] as const;

/** A part that is absent has its default. */
export type Route = Partial<Record<(typeof NAMES)[number], string>>;

export function currentRoute(): Route {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(NAMES.flatMap((name) => (parameters.get(name) ? [[name, parameters.get(name)]] : [])));
}

export function linkTo(route: Route): string {
  const pairs = NAMES.flatMap((name) => (route[name] ? [[name, route[name]]] : []));
  return `#${new URLSearchParams(pairs).toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

export function go(route: Route): void {
  location.hash = linkTo(route);
}

/** Changes parts of the current view, as a new step in the history. */
export function change(parts: Route): void {
  go({ ...currentRoute(), ...parts });
}

/** Changes parts of the current view without adding a step, for changes too small to go back through. */
export function adjust(parts: Route): void {
  location.replace(linkTo({ ...currentRoute(), ...parts }));
}

/** The parts that carry over from one screen of a site to the next. */
export function filtersOf({ site, days, from, to, source }: Route): Route {
  return { site, days, from, to, source };
}

export function useRoute(): Route {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return currentRoute();
}
