# vitrine render examples/layouts/orders-dashboard.yaml --demo --out orders.html
title: Customer orders
keys:
  orders:customerId: c-1
steps:
  - id: customer
    step: orders:resolve-customer
  - id: orders
    step: orders:list-customer-orders
layout:
  rows:
    - row:
        - widget: orders:kpi
          span: 5
        - widget: orders:table
          span: 7
