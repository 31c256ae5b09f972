import { el } from "../../widgets/tree.ts";
import { defineModule, defineStep, defineWidget } from "../modules/define.ts";

interface Article {
  id: string;
  title: string;
  author: string;
  publishedAt: string;
  body: string;
}

const ARTICLES: Article[] = [
  {
    id: "1",
    title: "Why a bar chart starts at zero",
    author: "The graphics desk",
    publishedAt: "2026-09-14",
    body:
      "A reader takes the length of a bar for its value. Start the axis at 90, and 100 looks twice as large as 95.\n\n" +
      "A line is read by its slope, so it may start wherever the data does. When small differences are the story, " +
      "draw a line, or chart the differences themselves.",
  },
  {
    id: "2",
    title: "The postcode that became a number",
    author: "The data desk",
    publishedAt: "2026-10-05",
    body:
      "Open a list of addresses in a spreadsheet, and 01067 comes back as 1067. Nothing warns you.\n\n" +
      "A value is a number only if adding two of them means something. Postcodes, order ids and phone numbers " +
      "are text that happens to be made of digits.",
  },
  {
    id: "3",
    title: "Say how old the numbers are",
    author: "The operations desk",
    publishedAt: "2026-11-23",
    body:
      "A dashboard that has stopped updating looks just like one on a quiet day.\n\n" +
      "When a refresh fails, keep the last figures on the screen and put their age beside them. " +
      "Old data is useful to anyone who knows that it is old.",
  },
];

const resolveArticle = defineStep<{ "articles:articleId": string }, { "articles:article": Article }>({
  id: "articles:resolve-article",
  description: 'Finds a demo article by its id, "1" to "3".',
  dataType: "articles:article",
  requires: ["articles:articleId"],
  produces: ["articles:article"],
  execute({ keys }) {
    const id = String(keys["articles:articleId"]);
    const article = ARTICLES.find((each) => each.id === id);
    if (!article) throw new Error(`unknown article: ${id}`);
    return { data: article, keys: { "articles:article": article } };
  },
});

const STYLES = {
  card: "padding:24px",
  title: "margin:0;font-size:22px;font-weight:650;line-height:1.25;letter-spacing:-0.02em",
  byline: "margin:6px 0 0;padding-bottom:16px;border-bottom:var(--wg-rule)",
  paragraph: "max-width:65ch;margin:14px 0 0;font-size:15px;line-height:1.6",
};

const articleCard = defineWidget<{ "articles:article": Article }>({
  id: "articles:article-card",
  description: "An article with its title, author, date and text.",
  requires: ["articles:article"],
  size: "half",
  render({ keys }) {
    const { title, author, publishedAt, body } = keys["articles:article"];
    const day = new Date(publishedAt).toLocaleDateString("en-US", { dateStyle: "long", timeZone: "UTC" });
    return el("article", { class: "wg-panel", style: STYLES.card }, [
      el("h2", { style: STYLES.title }, [title]),
      el("p", { class: "wg-subtitle", style: STYLES.byline }, [
        author,
        " · ",
        el("time", { datetime: publishedAt }, [day]),
      ]),
      ...body.split("\n\n").map((text) => el("p", { style: STYLES.paragraph }, [text])),
    ]);
  },
});

export const articles = defineModule({
  name: "articles",
  public: true,
  steps: [resolveArticle],
  widgets: [articleCard],
});
