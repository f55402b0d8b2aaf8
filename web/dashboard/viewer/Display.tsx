// The bar under the page: the legend, and how the heat is drawn.

import type { ComponentChildren, JSX } from "preact";
import { Legend } from "../../render/Legend.tsx";
import type { Look, Scene } from "../../render/scene.ts";
import { Choice } from "../ui/Choice.tsx";
import { TextField } from "../ui/forms.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Menu } from "../ui/Menu.tsx";

export interface DisplayOptions extends Look {
  byPixels: boolean;
}

interface Props {
  scene: Scene | null;
  peak: number;
  covers: number;
  options: DisplayOptions;
  onChange(options: DisplayOptions): void;
  children: ComponentChildren;
}

const POINTER = [
  { value: "inspect", label: "Inspect" },
  { value: "browse", label: "Use page" },
] as const;

export function Display({ scene, peak, covers, options, onChange, children }: Props): JSX.Element {
  const set = (parts: Partial<DisplayOptions>): void => onChange({ ...options, ...parts });
  const slider = (part: "opacity" | "threshold", label: string, most: number, hint?: string): JSX.Element => (
    <TextField
      label={`${label}: ${Math.round(options[part] * 100)}%`}
      hint={hint}
      type="range"
      min={0}
      max={most}
      step={0.01}
      value={options[part]}
      onInput={(event) => set({ [part]: event.currentTarget.valueAsNumber })}
    />
  );
  return (
    <div class="viewer-foot row">
      {scene && peak > 0 && <Legend scene={scene} peak={peak} />}
      <div class="row push">
        {covers > 0 && (
          <button
            type="button"
            class="button"
            aria-pressed={options.hideCovers}
            onClick={() => set({ hideCovers: !options.hideCovers })}
          >
            Hide banners
          </button>
        )}
        <Choice
          label="Pointer"
          value={options.inspect ? "inspect" : "browse"}
          options={POINTER}
          onChange={(value) => set({ inspect: value === "inspect" })}
        />
        <Menu
          label={
            <>
              <Icon name="sliders" />
              Display
            </>
          }
        >
          <div class="stack">
            {slider("opacity", "Opacity", 1)}
            {slider("threshold", "Noise threshold", 0.5, "Hides heat under this share of the peak.")}
            <label class="check">
              <input
                type="checkbox"
                checked={options.byPixels}
                onChange={(event) => set({ byPixels: event.currentTarget.checked })}
              />
              Place by pixels, not by elements
            </label>
          </div>
        </Menu>
        {children}
      </div>
    </div>
  );
}
