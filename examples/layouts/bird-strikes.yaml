# A file and an MCP server side by side, under one filter bar. It needs a server registered as "helpdesk", and
# birdstrikes.csv (FAA Wildlife Strike Database, public domain; in the npm package vega-datasets) in a --files folder.
title: Wildlife strikes at US airports
steps:
  - id: strikes
    step: file:read
    args: { path: birdstrikes.csv }
  - id: totals
    step: data:query
    args:
      from: strikes
      where: &filters
        Origin State: { $key: state }
        Flight Date: { gte: { $key: since } }
      aggregate:
        Strikes: { count: "*" }
        Cost: { sum: Cost Total $ }
        Airports: { distinct: Airport Name }
  - id: yearly
    step: data:query
    args:
      from: strikes
      where: *filters
      groupBy: [{ column: Flight Date, by: year, as: Year }, Wildlife Size]
      aggregate: { Strikes: { count: "*" } }
  - id: tickets
    step: mcp:call
    args:
      server: helpdesk
      tool: list_tickets
      arguments: { status: open, state: { $key: state } }
      path: tickets
layout:
  - row:
      - widget: form
        props:
          data:
            fields:
              - { name: state, label: State, options: { from: strikes, field: Origin State } }
              - { name: since, label: Since, type: date }
  - row:
      - widget: metrics
        props: { from: totals, hints: { formats: { Cost: USD } } }
  - row:
      - widget: chart
        span: 7
        props:
          from: yearly
          hints: { type: bar, x: Year, y: Strikes, series: Wildlife Size, stacked: true }
          meta: { title: Strikes by year and size of animal }
      - widget: table
        span: 5
        props:
          from: tickets
          hints: { columns: [id, subject, state] }
          meta: { title: Open tickets }
