import type { ModuleDefinition } from "../modules/define.ts";
import { articles } from "./articles.ts";
import { orders } from "./orders.ts";

export const demoModules: ModuleDefinition[] = [articles, orders];
