import { render } from "preact";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/layout.css";
import "./styles/map.css";
import "../render/legend.css";
import { App } from "./App.tsx";

render(<App />, document.getElementById("app") as HTMLElement);
