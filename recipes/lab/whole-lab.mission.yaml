# Every vehicle of whole-lab.fleet.yaml in one mission.
goal: OpenDay
recipes: [open-day.recipe]
fleet: whole-lab.fleet.yaml
agents:
  Base: { can: [] }
  cf1: { can: [CrossingNorth] }
  cf2: { can: [CrossingMiddle] }
  cf3: { can: [CrossingSouth] }
  cf4: { can: [CrossingNorth, CrossingMiddle, CrossingSouth] }
  cf5: { can: [CrossingNorth, CrossingMiddle, CrossingSouth] }
  cf6: { can: [CrossingNorth, CrossingMiddle, CrossingSouth] }
  tb1: { can: [Greeting, Fetching] }
  tb2: { can: [Greeting, Fetching] }
  tb3: { can: [Greeting, Fetching] }
  Alpha: { can: [InspectingEast, InspectingWest] }
  Bravo: { can: [InspectingEast, InspectingWest] }
