goal: Rescue
with: { field: Meadow }
recipes: [search_and_rescue.recipe]
fleet: fleet.yaml
agents:
  Badger: { can: [Help] }
  Otter: { can: [Help] }
  Kite: { can: [Search] }
  Merlin: { can: [Search] }
