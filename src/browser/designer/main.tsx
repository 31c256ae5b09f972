import { render } from "preact";
import { App } from "./app.tsx";
import "./css/designer.css";

render(<App />, document.getElementById("app") ?? document.body);
