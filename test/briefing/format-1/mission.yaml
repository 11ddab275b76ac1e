# Who is in the team, and what it is ordered to do.
goal: InspectSite
recipes: [inspection.recipe]
agents:
  rover: { can: [DriveToSite, TakeSample] }
  drone1: { can: [Survey, LookCloser] }
  drone2: { can: [Survey, LookCloser], costs: { Survey: 2 } }
