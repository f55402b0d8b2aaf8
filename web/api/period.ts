// Calendar days as the API writes them, `YYYY-MM-DD` in the site's zone. The browser's own zone never enters.

export interface Period {
  from: string;
  to: string;
}

const DAY_MS = 86_400_000;

const dayFormat = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

export const isDay = (text: string | undefined): text is string =>
  text !== undefined && /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));

const addDays = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

export const daysBetween = (first: string, second: string): number =>
  Math.round((Date.parse(second) - Date.parse(first)) / DAY_MS);

export const lastDays = (days: number, today: string): Period => ({ from: addDays(today, 1 - days), to: today });

/** The period of the same length that ends the day before this one starts. */
export const periodBefore = ({ from, to }: Period): Period => lastDays(daysBetween(from, to) + 1, addDays(from, -1));

export const formatDay = (day: string): string => dayFormat.format(Date.parse(day));

export function formatPeriod({ from, to }: Period): string {
  return from < to ? dayFormat.formatRange(Date.parse(from), Date.parse(to)) : formatDay(from);
}
