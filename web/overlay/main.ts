import { serveDashboard } from "./frame.ts";

serveDashboard(new URL((document.currentScript as HTMLScriptElement).src).origin);
