# The planner has always answered within half a minute. Today it would take ten.
actions:
  GiveOrders: { takes: 30s }
  PlanRoute: { takes: 10min, gives: { route: [[3000, 3500], [7000, 5000], [9000, 4000]] } }
  Fly: { takes: 4min }
  Escort: { takes: 4min }
  Scout: { takes: 1min }
  Circle: { takes: 1min }
  Fetch: { takes: 6min }
  Recall: { takes: 10s }
radio: { delay: 50ms, jitter: 10ms }
