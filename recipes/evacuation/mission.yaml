# Eleven agents: three on the ground, four transports and four escorts.
goal: Evacuate
with:
  haven: [0, 0]
  town: [9000, 4000]
  parties: [[8900, 4100], [9050, 3800], [9200, 4150]]
recipes: [evacuation.recipe]

agents:
  Commander: { can: [GiveOrders, Recall] }
  Planner: { can: [PlanRoute] }
  Intel: { can: [], observes: [Flyable, RadarOn] }
  Mule1: &transport { can: [Fly, Fetch], costs: { Fly: 240, Fetch: 360 }, observes: [Dust] }
  Mule2: *transport
  Mule3: *transport
  Mule4: *transport
  Hawk1: &escort { can: [Escort, Scout, Circle] }
  Hawk2: *escort
  Hawk3: &lookout { <<: *escort, has: [thermal], observes: [TownQuiet, TownEmpty] }
  Hawk4: *lookout

groups:
  Transports: [Mule1, Mule2, Mule3, Mule4]
  Escorts: [Hawk1, Hawk2, Hawk3, Hawk4]
  Flight: [Transports, Escorts]
assign: { Transit: Flight, Extract: Flight, Fly: Transports, Fetch: Transports, Escort: Escorts, Lookout: Escorts }

# What it costs a teammate not to know, against 1 for a message.
facts:
  Flyable: { initially: true, stakes: 100 }
  TownEmpty: { initially: false, stakes: 50 }
  TownQuiet: { initially: true, stakes: 50 }
  RadarOn: { initially: false, stakes: 20 }
  Dust: { initially: false, stakes: 5 }
communication: { cost: 1 }

responses: { PlanRoute: [15s, 20s, 25s] }
