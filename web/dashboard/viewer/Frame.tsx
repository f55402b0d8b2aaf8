// A page in a frame the size of a visitor's screen, shrunk to fit. It opens the page, and hands over the link to
// the renderer inside, or says why it could not.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { frameName } from "../../overlay/protocol.ts";
import type { Page } from "./exportPng.ts";
import { type FrameLink, LIVE_SANDBOX, onGreeting, SNAPSHOT_SANDBOX, SNAPSHOT_VIEWER } from "./link.ts";

interface Props {
  title: string;
  size: { width: number; height: number };
  /** The address of a live page. Without it the frame holds the snapshot viewer. */
  liveUrl: string | null;
  variant: string | undefined;
  loadPage(): Promise<Page>;
  onOpen(link: FrameLink, page: Page): void;
  onFail(reason: string): void;
  onZoom(zoom: number): void;
}

/** A page that forbids framing loads like any other and then stays silent. A tag manager may be a little late. */
const SILENCE_AFTER_LOAD_MS = 3000;
const SILENCE_MS = 30_000;

const pathOf = (url: string): string => new URL(url).pathname.replace(/\/(index\.html?)?$/, "").toLowerCase();

export function Frame(props: Props): JSX.Element {
  const { title, size, liveUrl } = props;
  const room = useRef<HTMLDivElement>(null);
  const frame = useRef<HTMLIFrameElement>(null);
  const [zoom, setZoom] = useState(1);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      const fit = Math.max(Math.min(width / size.width, height / size.height, 1), 0.1);
      setZoom(fit);
      latest.current.onZoom(fit);
    });
    if (room.current) observer.observe(room.current);
    return () => observer.disconnect();
  }, [size.width, size.height]);

  useLayoutEffect(() => {
    const element = frame.current as HTMLIFrameElement;
    let greeted = false;
    let mounted = true;
    const fail = (reason: string): void => {
      if (mounted) latest.current.onFail(reason);
    };
    const giveUp = (): void => {
      if (greeted) return;
      fail(liveUrl ? "The live page is down, forbids framing or carries no tracker." : "The page viewer did not load.");
    };
    setTimeout(giveUp, SILENCE_MS);
    element.addEventListener("load", () => setTimeout(giveUp, SILENCE_AFTER_LOAD_MS));

    const open = async (link: FrameLink, url: string): Promise<void> => {
      greeted = true;
      if (liveUrl && pathOf(url) !== pathOf(liveUrl)) return fail(`The live page led to ${new URL(url).pathname}.`);
      const page = await latest.current.loadPage();
      await link.ask({ type: "open", page }, "opened");
      if (mounted) latest.current.onOpen(link, page);
    };
    const stop = onGreeting(element, (link, url) =>
      open(link, url).catch((error: Error) => fail(`The page could not be shown: ${error.message}`)),
    );
    return () => {
      mounted = false;
      stop();
    };
  }, [liveUrl]);

  return (
    <div class="room" ref={room} style={{ "--shape": `${size.width} / ${size.height}` }}>
      <div class="glass" style={{ width: `${size.width * zoom}px`, height: `${size.height * zoom}px` }}>
        <iframe
          ref={frame}
          title={title}
          name={frameName(props.variant)}
          sandbox={liveUrl ? LIVE_SANDBOX : SNAPSHOT_SANDBOX}
          src={liveUrl ?? SNAPSHOT_VIEWER}
          width={size.width}
          height={size.height}
          style={{ scale: String(zoom) }}
        />
      </div>
    </div>
  );
}
