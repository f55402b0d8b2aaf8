// Draws a whole page with its heat, in a frame that nobody sees, and returns the image.

import type { Command } from "../../overlay/protocol.ts";
import type { Look, Scene } from "../../render/scene.ts";
import { type FrameLink, onGreeting, SNAPSHOT_SANDBOX, SNAPSHOT_VIEWER } from "./link.ts";

export type Page = Extract<Command, { type: "open" }>["page"];

interface Picture {
  page: Page;
  size: { width: number; height: number };
  scene: Scene;
  look: Look;
  caption: string;
}

const VIEWER_TIMEOUT_MS = 30_000;

export async function exportPng({ page, size, scene, look, caption }: Picture): Promise<Blob> {
  const frame = Object.assign(document.createElement("iframe"), {
    className: "darkroom",
    inert: true,
    title: "Export",
  });
  frame.sandbox.value = SNAPSHOT_SANDBOX;
  frame.width = String(size.width);
  frame.height = String(size.height);
  frame.src = SNAPSHOT_VIEWER;
  let stopListening = (): void => {};
  const greeted = new Promise<FrameLink>((resolve, reject) => {
    stopListening = onGreeting(frame, resolve);
    setTimeout(() => reject(new Error("The server did not send the page viewer.")), VIEWER_TIMEOUT_MS);
  });
  document.body.append(frame);
  try {
    const link = await greeted;
    await link.ask({ type: "open", page }, "opened");
    link.send({ type: "look", look });
    link.send({ type: "show", scene });
    return (await link.ask({ type: "export", caption }, "exported")).png;
  } finally {
    stopListening();
    frame.remove();
  }
}
