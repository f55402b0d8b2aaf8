// The overlay inside the dashboard's frame: it draws what the dashboard sends, and holds no credential.
// It speaks to the dashboard's origin only, so no other site can frame a page and ask for a copy of it.

import { Stage } from "../render/stage.ts";
import type { Command, Greeting, Reply } from "./protocol.ts";
import { capturePage } from "./snapshot/capture.ts";
import { exportPng } from "./snapshot/export.ts";
import { unpack } from "./snapshot/format.ts";
import { blankSnapshot, showSnapshot } from "./snapshot/rebuild.ts";

export function serveDashboard(dashboardOrigin: string): void {
  const { port1: port, port2 } = new MessageChannel();
  const reply = (message: Reply): void => port.postMessage(message);
  let stage: Stage | undefined;

  const obey = async (command: Command): Promise<void> => {
    if (command.type === "open") {
      const { page } = command;
      // A frame in a process of its own learns its size a moment after it starts.
      if (innerWidth === 0) await new Promise((resolve) => addEventListener("resize", resolve, { once: true }));
      if (page.from === "snapshot") await showSnapshot(await unpack(page.bytes));
      if (page.from === "blank") await showSnapshot(blankSnapshot(page.height));
      stayOnPage();
      stage = new Stage({
        report: (report) => reply({ type: "report", report }),
        picked: (key) => reply({ type: "picked", key }),
        scrolled: (top) => reply({ type: "scrolled", top }),
      });
      return reply({ type: "opened" });
    }
    if (!stage) throw new Error("The page is not open.");
    switch (command.type) {
      case "show":
        return stage.show(command.scene);
      case "look":
        return stage.setLook(command.look);
      case "select":
        return stage.select(command.key);
      case "scroll":
        return stage.scrollTo(command.top);
      case "capture":
        return reply({ type: "captured", capture: await capturePage() });
      case "export":
        return reply({ type: "exported", png: await exportPng(stage, command.caption) });
    }
  };

  port.onmessage = ({ data: command }: MessageEvent<Command>) =>
    obey(command).catch((error: Error) => reply({ type: "failed", command: command.type, message: error.message }));
  parent.postMessage({ heatlog: "hello", url: location.href } satisfies Greeting, dashboardOrigin, [port2]);
}

/** Menus and dialogs work, but the frame never leaves the page that the heat belongs to. */
function stayOnPage(): void {
  addEventListener("submit", (event) => event.preventDefault(), true);
  addEventListener(
    "click",
    (event) => {
      const link = event
        .composedPath()
        .find((node): node is Element => node instanceof Element && node.matches(":any-link"));
      if (!link) return;
      event.preventDefault();
      // A router would follow the link by itself. One to "#" or "#menu" is a button in disguise.
      if (!/^(#(?![/!])|javascript:|$)/.test(link.getAttribute("href") ?? "")) event.stopPropagation();
    },
    true,
  );
}
