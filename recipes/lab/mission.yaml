# One mission for three fleets: crazyflies.fleet.yaml, turtlebots.fleet.yaml and px4.fleet.yaml.
goal: Inspection
recipes: [inspection.recipe]
agents:
  Alpha: { can: [InspectingEast, InspectingWest, ReturningEast, ReturningWest] }
  Bravo: { can: [InspectingEast, InspectingWest, ReturningEast, ReturningWest] }
  # Has no vehicle. As a third voter it lets either robot carry on without the other.
  Base: { can: [] }
