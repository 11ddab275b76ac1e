# The radar is on as they set out. Then a transport comes down on its way to a party, and the fourth takes its place.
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
faults:
  - { at: 430s, kill: Mule2 }
facts:
  - { at: 10s, fact: RadarOn, is: true }
  - { at: 5min, fact: RadarOn, is: false }
