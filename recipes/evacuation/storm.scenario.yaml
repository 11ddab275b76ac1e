# Only Intel learns that the weather has closed in, while the others are on their way.
actions:
  GiveOrders: { takes: 30s }
  PlanRoute: { takes: 20s, gives: { route: [[3000, 3500], [7000, 5000], [9000, 4000]] } }
  Fly: { takes: 4min }
  Escort: { takes: 4min }
  Scout: { takes: 1min }
  Circle: { takes: 1min }
  Fetch: { takes: 6min }
  Recall: { takes: 10s }
radio: { delay: 50ms, jitter: 10ms }
facts:
  - { at: 3min, fact: Flyable, is: false }
