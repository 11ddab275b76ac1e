goal: SurveySites
with:
  sites: [[20, 30], [-40, 60], [50, 80], [-10, 90], [35, 55], [-55, 25]]
recipes: [field_survey.recipe]
fleet: fleet.yaml
agents:
  Kite: &drone { can: [Photograph], costs: { Photograph: 8 } }
  Merlin: *drone
  Osprey: *drone
  Harrier: *drone
