# vitrine render examples/layouts/articles-layout.yaml --demo --out article.html
keys:
  articles:articleId: "1"
steps:
  - id: article
    step: articles:resolve-article
layout:
  rows:
    - row:
        - widget: articles:article-card
          span: 6
