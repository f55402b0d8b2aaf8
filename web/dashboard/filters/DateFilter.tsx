// Picks a period: the last so many days, or any two dates.

import type { JSX } from "preact";
import { formatPeriod, isDay, lastDays, type Period } from "../../api/period.ts";
import { change, type Route } from "../state/route.ts";
import { TextField } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";
import { closeMenuAround, Menu, MenuItem } from "../ui/Menu.tsx";

const PRESETS = [1, 7, 14, 30, 90, 365];
const DEFAULT_DAYS = 30;

const presetName = (days: number): string => (days === 1 ? "Today" : `Last ${days} days`);
const daysOf = (route: Route): number => PRESETS.find((days) => String(days) === route.days) ?? DEFAULT_DAYS;

export function periodOf(route: Route, today: string): Period {
  const { from, to } = route;
  return isDay(from) && isDay(to) ? { from, to } : lastDays(daysOf(route), today);
}

export function DateFilter({ route, today }: { route: Route; today: string }): JSX.Element {
  const period = periodOf(route, today);
  const name = isDay(route.from) && isDay(route.to) ? formatPeriod(period) : presetName(daysOf(route));
  return (
    <Menu label={<DateLabel name={name} />}>
      {PRESETS.map((days) => (
        <MenuItem key={days} onSelect={() => change({ days: String(days), from: undefined, to: undefined })}>
          {presetName(days)}
        </MenuItem>
      ))}
      <PeriodForm period={period} onChange={(dates) => change({ ...dates, days: undefined })} />
    </Menu>
  );
}

export function DateLabel({ name }: { name: string }): JSX.Element {
  return (
    <>
      <Icon name="calendar" />
      <span class="unseen">Dates: </span>
      {name}
    </>
  );
}

export function PeriodForm({ period, onChange }: { period: Period; onChange(period: Period): void }): JSX.Element {
  const apply = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const [from = "", to = ""] = new FormData(event.currentTarget).getAll("day").map(String).sort();
    closeMenuAround(event.currentTarget);
    onChange({ from, to });
  };
  return (
    <form class="stack" onSubmit={apply} key={formatPeriod(period)}>
      <TextField label="From" type="date" name="day" max="9999-12-31" required defaultValue={period.from} />
      <TextField label="To" type="date" name="day" max="9999-12-31" required defaultValue={period.to} />
      <button type="submit" class="button">
        Apply dates
      </button>
    </form>
  );
}
