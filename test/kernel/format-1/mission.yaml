goal: CountCattle
recipes: [main.recipe]
resources: { Pad: 1 }
agents:
  scout: { can: [Scan] }
  ann: { can: [Visit, Load, Out] }
  bob: { can: [Visit, Load, Back] }
  cal: { can: [Visit, Load] }
