import { renderPage } from "vitrine-mcp";

const planets = [
  { planet: "Mercury", days: 88 },
  { planet: "Venus", days: 225 },
  { planet: "Earth", days: 365 },
  { planet: "Mars", days: 687 },
];

console.log(renderPage({ kind: "chart", data: planets, meta: { title: "Length of a year" } }));
