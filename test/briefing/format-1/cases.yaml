format: 1
questions:
  Task:
    ask: What must the team do?
    answers: { inspect: [inspect, take a sample], watch: [keep watch, patrol] }
  Wind:
    ask: How strong is the wind?
    unit: m/s
    about: [wind, gusts]
    agent: { member: weather, action: Forecast, gives: wind }
  Map:
    ask: Is a map wanted?
    answers: { yes: [map] }
  Cell: { ask: How wide is a cell of the map?, unit: m, min: 5 }
cases:
  Inspect:
    when: { Task: inspect, Wind: { below: 8 } }
    from: mission.yaml
    needs: [mapping]
  Watch:
    when: { Task: watch }
    mission: { goal: KeepWatch, with: { route: Fence }, import: [relief], agents: { drone1: { can: [Lap] } } }
  Unmapped: { part: mapping, when: { Map: no } }
  Mapped:
    part: mapping
    when: { Map: yes }
    after: [main]
    mission:
      goal: SurveyArea
      with: { field: Site, cell: $Cell }
      import: [survey]
      agents: { drone2: { can: [Sweep] } }
