goal: BriefedInspect
with:
  field: Site
  cell: 25m
recipes: [BriefedInspect.recipe, inspection.recipe]
agents:
  rover: { can: [DriveToSite, TakeSample] }
  drone1: { can: [Survey, LookCloser] }
  drone2: { can: [Survey, LookCloser, Sweep], costs: { Survey: 2 } }
import: [survey]
