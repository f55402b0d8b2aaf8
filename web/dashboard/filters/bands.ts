// The width bands, and the screen that each is shown on.

import type { Band } from "../../api/maps.ts";

export const BANDS: Record<Band, { name: string; width: number; height: number }> = {
  desktop: { name: "Desktop", width: 1440, height: 900 },
  tablet: { name: "Tablet", width: 820, height: 1024 },
  phone: { name: "Phone", width: 390, height: 750 },
};

export const ALL_BANDS = Object.keys(BANDS) as Band[];
