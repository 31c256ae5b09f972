FROM node:26-bookworm-slim AS build
WORKDIR /app
COPY . .
# `npm ci` builds dist/ too, through the `prepare` script.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-bookworm-slim
# Debian keeps only the latest version of each package, so none is pinned. tini reaps Chromium's orphans.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/cli.js \
  && ln -s /app/dist/cli.js /usr/local/bin/vitrine \
  && install -d -o node -g node -m 700 /data

USER 1000:1000
ENV NODE_ENV=production VITRINE_DATA=/data VITRINE_HOST=0.0.0.0
VOLUME /data
EXPOSE 3010
HEALTHCHECK --interval=15s --timeout=5s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:3010/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "vitrine"]
CMD ["serve"]
