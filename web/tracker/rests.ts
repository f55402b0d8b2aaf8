// Records where the mouse pointer comes to rest. Its path in between is not kept.
import { guarded, on } from "./host.ts";
import { spotOf } from "./spot.ts";
import { draft } from "./view.ts";

/** With a beacon at least every 20 seconds, this also bounds the rests in one. */
const REST_MS = 500;

let timer: ReturnType<typeof setTimeout> | undefined;

export const listenForRests = (): void => {
  // The pointer has moved on or left the window, or the page has moved under it.
  on("pointermove pointerout scroll", (event: PointerEvent) => {
    const path = event.composedPath();
    const rest = guarded(() => {
      const spot = spotOf(path, event);
      if (spot) draft?.rests.push(spot);
    });
    clearTimeout(timer);
    if (event.type === "pointermove" && event.pointerType === "mouse") timer = setTimeout(rest, REST_MS);
  });
};
