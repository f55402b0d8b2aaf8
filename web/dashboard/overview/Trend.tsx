// Views and clicks by day, as a chart. Pointing at a day gives its figures.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatDay } from "../../api/period.ts";
import { counted, formatCount } from "../../render/format.ts";

export interface DayFigures {
  day: string;
  views: number;
  clicks: number;
}

const HEIGHT = 180;
const DAY_SECONDS = 86_400;
/** Mid tones, which read on the light and the dark surface alike. */
const INK = { views: "#7a5cf5", clicks: "#e8772e", axis: "#847f95", grid: "#847f9526" };

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const shortDay = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

function options(width: number): uPlot.Options {
  const axis: uPlot.Axis = { stroke: INK.axis, font: "12px Inter, system-ui, sans-serif", ticks: { show: false } };
  const value = (_: uPlot, count: number | null): string => (count === null ? "–" : formatCount(count));
  const points = { show: (chart: uPlot): boolean => chart.data[0].length < 15 };
  const dayOf = (seconds: number): string => new Date(seconds * 1000).toISOString().slice(0, 10);
  return {
    width,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: (_, first, last) => [first - DAY_SECONDS / 4, last + DAY_SECONDS / 4] },
      y: { range: (_, __, most) => [0, Math.max(most * 1.08, 4)] },
    },
    axes: [
      {
        ...axis,
        size: 30,
        space: 70,
        grid: { show: false },
        incrs: [1, 2, 4, 7, 14, 30, 60, 120, 365, 3650].map((days) => days * DAY_SECONDS),
        values: (_, ticks) => ticks.map((seconds) => shortDay.format(seconds * 1000)),
      },
      { ...axis, size: 44, grid: { stroke: INK.grid, width: 1 }, values: (_, ticks) => ticks.map(compact.format) },
    ],
    series: [
      { label: "Day", value: (_, seconds) => (seconds === null ? "–" : formatDay(dayOf(seconds))) },
      { label: "Views", stroke: INK.views, fill: `${INK.views}1f`, width: 2, value, points },
      { label: "Clicks", stroke: INK.clicks, dash: [6, 3], width: 2, value, points },
    ],
  };
}

export function Trend({ days }: { days: DayFigures[] }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>();

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const plot = new uPlot(options(element.clientWidth), [[], [], []], element);
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    chart.current = plot;
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    const seconds = days.map(({ day }) => Date.parse(day) / 1000);
    chart.current?.setData([seconds, days.map(({ views }) => views), days.map(({ clicks }) => clicks)]);
  }, [days]);

  const [busiest] = days.toSorted((first, second) => second.views - first.views);
  const about = busiest ? ` The busiest was ${formatDay(busiest.day)}, with ${counted(busiest.views, "view")}.` : "";
  return <div class="trend" ref={box} role="img" aria-label={`Views and clicks by day.${about}`} />;
}
