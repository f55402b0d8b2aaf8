// The overlay in a tab of its own: heat over the live site, behind its login, with a tool bar.

import { render } from "preact";
import { Api } from "../api/client.ts";
import { mountHost } from "../render/host.ts";
import legendCss from "../render/legend.css?inline";
import { forgetHandOver, takeHandOver } from "./handOver.ts";
import { Toolbar } from "./Toolbar.tsx";
import toolbarCss from "./toolbar.css?inline";

export function openToolbar(base: string): void {
  const handOver = takeHandOver();
  if (!handOver) {
    forgetHandOver();
    return;
  }
  const root = mountHost(legendCss + toolbarCss);
  const close = (): void => {
    forgetHandOver();
    render(null, root);
    root.host.remove();
  };
  render(<Toolbar api={new Api(base, { bearer: handOver.token })} handOver={handOver} onClose={close} />, root);

  // The top layer stacks in the order of showing, and the heat has just joined it.
  const host = root.host as HTMLElement;
  host.hidePopover();
  host.showPopover();
}
