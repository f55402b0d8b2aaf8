// One page with its heat. It tries the backdrops in order until one opens, and keeps the renderer in step.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Band, Question } from "../../api/maps.ts";
import { useAction } from "../../api/useAction.ts";
import { uploadSnapshot } from "../../overlay/snapshot/upload.ts";
import type { Look, Report, Scene } from "../../render/scene.ts";
import { BANDS } from "../filters/bands.ts";
import { useVisit } from "../state/session.ts";
import { Outcome } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Notice } from "../ui/states.tsx";
import { type Backdrop, LIVE, NO_PAGE } from "./backdrop.ts";
import type { Page } from "./exportPng.ts";
import { Frame } from "./Frame.tsx";
import type { FrameLink } from "./link.ts";

/** A pane whose page is on show. */
export interface Opened {
  link: FrameLink;
  page: Page;
  size: { width: number; height: number };
}

export interface PaneEvents {
  onOpened(opened: Opened | null): void;
  onReport(report: Report | null): void;
  onPick(key: string | null): void;
  onScroll(top: number): void;
  onChoose(backdrop: string): void;
  onSnapshot(): Promise<void>;
}

interface Props extends PaneEvents {
  /** The side's name, in a comparison. */
  name: string;
  question: Question & { band: Band };
  address: string;
  backdrops: Backdrop[];
  chosen: string | undefined;
  /** The height of the empty page that stands in for none. */
  pageHeight: number;
  scene: Scene | null;
  look: Look;
  selected: string | null;
  /** Shown over the page. */
  message: ComponentChildren;
}

export function Pane(props: Props): JSX.Element {
  const { name, question, address, backdrops, chosen, scene, look, selected } = props;
  const { api, session } = useVisit();
  const latest = useRef(props);
  latest.current = props;
  const [failures, setFailures] = useState<Record<string, string>>({});
  const [zoom, setZoom] = useState(1);
  const saving = useAction();
  const end = useRef<HTMLSpanElement>(null);

  const order = [...backdrops.filter(({ id }) => id === chosen), ...backdrops];
  const backdrop = order.find(({ id }) => !failures[id]) ?? NO_PAGE;
  const failure = failures[order[0]?.id ?? ""];
  const { width, height } = backdrop.snapshot ?? BANDS[question.band];
  const frameKey =
    backdrop === NO_PAGE
      ? `none ${props.pageHeight}`
      : `${backdrop.id} ${backdrop === LIVE && [address, question.variant]}`;
  const [last, setLast] = useState<Opened & { frameKey: string }>();
  const opened = last?.frameKey === frameKey ? last : null;
  const link = opened?.link;

  useEffect(() => {
    latest.current.onOpened(opened);
    const stop = link?.listen((reply) => {
      if (reply.type === "report") latest.current.onReport(reply.report);
      if (reply.type === "picked") latest.current.onPick(reply.key);
      if (reply.type === "scrolled") latest.current.onScroll(reply.top);
    });
    return () => {
      stop?.();
      latest.current.onOpened(null);
      latest.current.onReport(null);
    };
  }, [link]);
  useEffect(() => link?.send({ type: "look", look: { ...look, zoom } }), [link, JSON.stringify(look), zoom]);
  useEffect(() => link?.send({ type: "show", scene }), [link, scene]);
  useEffect(() => link?.send({ type: "select", key: selected }), [link, selected]);

  const loadPage = async (): Promise<Page> => {
    if (backdrop === LIVE) return { from: "live" };
    if (backdrop === NO_PAGE) return { from: "blank", height: props.pageHeight };
    return {
      from: "snapshot",
      bytes: await api.file("sites/{site}/snapshots/{id}", { site: question.site, id: backdrop.id }),
    };
  };
  const takeSnapshot = async (from: FrameLink): Promise<string> => {
    const { capture } = await from.ask({ type: "capture" }, "captured");
    const outcome = await uploadSnapshot(api, { ...question, address }, capture);
    await props.onSnapshot();
    return outcome;
  };
  const choose = (id: string): void => {
    setFailures({});
    props.onChoose(id);
  };

  return (
    <div class="pane">
      <div class="pane-head row tight">
        {name ? <strong class="clipped">{name}</strong> : <span class="quiet small clipped address">{address}</span>}
        <select
          class="push"
          aria-label={`Page behind the heat ${name}`.trim()}
          value={backdrop.id}
          onChange={(event) => choose(event.currentTarget.value)}
        >
          {backdrops.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
        {session?.admin && backdrop === LIVE && link && (
          <button
            type="button"
            class="button compact"
            title="Keep the page as it looks now"
            onClick={() => saving.run(() => takeSnapshot(link))}
          >
            <Icon name="camera" />
            <span class={name ? "unseen" : ""}>{saving.busy ? "Saving…" : "Take snapshot"}</span>
          </button>
        )}
      </div>
      <Outcome of={saving} />
      {failure && (
        <Notice tone="warm">
          {failure} {backdrop.snapshot ? "This is the nearest snapshot." : ""}
          {backdrop === NO_PAGE && session
            ? "Open the overlay to see the heat on the site, and take a snapshot there."
            : ""}
        </Notice>
      )}
      <button type="button" class="button skip" onClick={() => end.current?.focus()}>
        Skip the page
      </button>
      <Frame
        key={frameKey}
        title={`The page with its heat ${name}`.trim()}
        size={{ width, height }}
        liveUrl={backdrop === LIVE ? address : null}
        variant={question.variant}
        loadPage={loadPage}
        onOpen={(link, page) => setLast({ link, page, size: { width, height }, frameKey })}
        onFail={(reason) => setFailures((before) => ({ ...before, [backdrop.id]: reason }))}
        onZoom={setZoom}
      />
      <span ref={end} tabIndex={-1} />
      {(props.message || (!opened && !failures[backdrop.id])) && (
        <div class="pane-message">
          {props.message || (
            <p class="late" role="status">
              Loading the page…
            </p>
          )}
        </div>
      )}
    </div>
  );
}
