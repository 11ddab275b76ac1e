goal: InspectPanels
with: { panels: [[-4, 3], [4, 5], [-2, 5], [2, 3], [-4, 5], [4, 3]] }
recipes: [mixed_team.recipe]
fleet: fleet.yaml
agents:
  Kestrel: { can: [Fly] }
  Merlin: { can: [Fly] }
  planner: { can: [PlanRoutes] }
  spare_planner: { can: [PlanRoutes], costs: { PlanRoutes: 5 } }
  weather: { can: [ReadWind], observes: [Gusty] }
  pilot: { can: [FitBatteries, MayLaunch] }
  student: { can: [FitBatteries, MayLaunch], costs: { FitBatteries: 5 } }
