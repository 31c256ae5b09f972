import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Theme } from "../browser/host/context.ts";
import type { ProfileName } from "./options.ts";

/** The settings in which hosts differ. */
export interface HostConditions {
  theme: Theme;
  viewport: { width: number; height: number };
  sandbox: string;
  /** Transforms the tool's result before the widget receives it. */
  transformResult(result: CallToolResult): CallToolResult;
  /** Whether the widget receives the view state that it saved in the main render. */
  restoresState: boolean;
}

export const defaultConditions = {
  sandbox: "allow-scripts allow-same-origin allow-forms",
  transformResult: (result: CallToolResult) => result,
  restoresState: false,
};

interface Profile {
  description: string;
  /** Appended to the `fix` of the first finding that only this profile produces. */
  advice: string;
  /** The widget may have no data to display, so the steps are skipped. */
  dropsData?: true;
  getOverrides(defaults: HostConditions): Partial<HostConditions>;
}

export const profiles: Record<ProfileName, Profile> = {
  dark: {
    description: "The host's theme is dark.",
    advice: "Follow hostContext.theme, and paint your own background.",
    getOverrides: () => ({ theme: "dark" }),
  },
  narrow: {
    description: "The frame is 320 pixels wide, as in a side panel or on a phone.",
    advice: "Let the layout work at 320 pixels.",
    getOverrides: ({ viewport }) => ({ viewport: { ...viewport, width: 320 } }),
  },
  strict: {
    description: "The frame's sandbox has only `allow-scripts`: storage throws and forms do not submit.",
    advice: "Some hosts grant only allow-scripts.",
    getOverrides: () => ({ sandbox: "allow-scripts" }),
  },
  stripped: {
    description: "The result arrives without `structuredContent` and `_meta`, as in Claude Desktop.",
    advice: "Some hosts strip structuredContent and _meta: put an id in the text, and fetch the data by it.",
    dropsData: true,
    getOverrides: () => ({ transformResult: ({ structuredContent: _data, _meta, ...rest }) => rest }),
  },
  reload: {
    description: "The result arrives empty and only saved view state is kept, as in ChatGPT after a reload.",
    advice: "After a reload the result can be {}: check its shape, and restore from view state or say so.",
    dropsData: true,
    getOverrides: () => ({
      transformResult: () => ({ content: [], structuredContent: {} }),
      restoresState: true,
    }),
  },
};
