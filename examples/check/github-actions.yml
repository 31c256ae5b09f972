# Save this as .github/workflows/check-app.yml, with vitrine-mcp among your devDependencies.
name: Check the MCP App

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npm run build --if-present

      # The runner's Chrome is found without an install. Runners may not let Chromium's own sandbox start.
      - name: Check
        run: >-
          npx vitrine check --no-sandbox --profile all
          --junit check/junit.xml --screenshot check/app.png
          -- node server.js

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: check
