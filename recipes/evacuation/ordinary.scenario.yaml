# An ordinary day: a radar comes and goes, dust blows up, and there is trouble in the town as they arrive.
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
  - { at: 2min, fact: RadarOn, is: true }
  - { at: 3min, fact: RadarOn, is: false }
  - { at: 4min, fact: Dust, is: true, by: Mule1 }
  - { at: 5min, fact: Dust, is: false, by: Mule1 }
  - { at: 330s, fact: TownQuiet, is: false, by: Hawk3 }
  - { at: 7min, fact: TownQuiet, is: true, by: Hawk3 }
  - { at: 8min, fact: RadarOn, is: true }
  - { at: 9min, fact: Dust, is: true, by: Mule2 }
  - { at: 10min, fact: Dust, is: false, by: Mule2 }
  - { at: 11min, fact: RadarOn, is: false }
