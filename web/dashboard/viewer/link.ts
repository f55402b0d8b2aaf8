// The dashboard's end of the conversation with one frame.

import type { Command, Greeting, Reply } from "../../overlay/protocol.ts";

export const SNAPSHOT_VIEWER = "snapshot.html";
/** Without `allow-same-origin` the viewer has no origin, so a snapshot can reach nothing of the dashboard's. */
export const SNAPSHOT_SANDBOX = "allow-scripts";
/** A live page keeps its own origin and scripts. It may not navigate the dashboard, open windows or download. */
export const LIVE_SANDBOX = "allow-scripts allow-same-origin";

export class FrameLink {
  constructor(private readonly port: MessagePort) {
    port.start();
  }

  send(command: Command): void {
    this.port.postMessage(command);
  }

  /** Returns the way to stop listening. */
  listen(listener: (reply: Reply) => void): () => void {
    const hear = (event: MessageEvent<Reply>): void => listener(event.data);
    this.port.addEventListener("message", hear);
    return () => this.port.removeEventListener("message", hear);
  }

  ask<Type extends Reply["type"]>(command: Command, answer: Type): Promise<Extract<Reply, { type: Type }>> {
    return new Promise((resolve, reject) => {
      const stop = this.listen((reply) => {
        if (reply.type === answer) resolve(reply as Extract<Reply, { type: Type }>);
        else if (reply.type === "failed" && reply.command === command.type) reject(new Error(reply.message));
        else return;
        stop();
      });
      this.send(command);
    });
  }
}

/** Calls back each time that a page in the frame says hello. Returns the way to stop. */
export function onGreeting(frame: HTMLIFrameElement, greeted: (link: FrameLink, url: string) => void): () => void {
  const hear = ({ source, data, ports: [port] }: MessageEvent<Greeting | null>): void => {
    if (source === frame.contentWindow && data?.heatlog === "hello" && port) greeted(new FrameLink(port), data.url);
  };
  addEventListener("message", hear);
  return () => removeEventListener("message", hear);
}
