// Picks a variant or a traffic source, from those that had views.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { change, type Route } from "../state/route.ts";

/** The API's name for "had no variant" is empty, which an address cannot tell from "all". */
const NO_VARIANT = "(none)";

export const variantOf = (name: string | undefined): string | undefined => (name === NO_VARIANT ? "" : name);
export const variantName = (variant: string): string => variant || NO_VARIANT;
export const sourceOf = (route: Route): Schemas["Source"] | undefined => route.source as Schemas["Source"] | undefined;

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

interface PickerProps {
  label: string;
  /** The option that filters nothing, if there is one. */
  all?: string;
  value: string | undefined;
  options: { value: string; name: string }[];
  onChange(value: string): void;
}

function Picker({ label, all, value = "", options, onChange }: PickerProps): JSX.Element {
  const isListed = value === "" || options.some((option) => option.value === value);
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {all && <option value="">{all}</option>}
      {[...options, ...(isListed ? [] : [{ value, name: value }])].map((option) => (
        <option key={option.value} value={option.value}>
          {option.name}
        </option>
      ))}
    </select>
  );
}

type Summary = Schemas["Summary"] | undefined;

interface VariantProps extends Pick<PickerProps, "label" | "all"> {
  route: Route;
  part: "variant" | "variant2";
  summary: Summary;
}

export function VariantFilter({ route, part, summary, ...picker }: VariantProps): JSX.Element | null {
  const rows = summary?.by_variant ?? [];
  if (!route[part] && rows.every(({ variant }) => variant === "")) return null;
  const options = rows.map(({ variant }) => ({
    value: variantName(variant),
    name: variant || "No variant",
  }));
  return <Picker {...picker} value={route[part]} options={options} onChange={(value) => change({ [part]: value })} />;
}

export function SourceFilter({ route, summary }: { route: Route; summary: Summary }): JSX.Element {
  const options = (summary?.by_source ?? []).map(({ source }) => ({
    value: source,
    name: capitalised(source),
  }));
  return (
    <Picker
      label="Source"
      all="All sources"
      value={route.source}
      options={options}
      onChange={(source) => change({ source })}
    />
  );
}
