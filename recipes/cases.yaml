# Cases for `muster brief`, over the missions in the folders beside this file and the standard library.
format: 1

questions:
  Task:
    ask: What must the team do?
    answers:
      inspect: [inspect, take a sample]
      map: [map, sweep]
      photograph: [photograph, take pictures]
  Wind:
    ask: How strong is the wind?
    unit: m/s
    min: 0
    about: [wind, gusts]
    agent: { member: weather, action: Forecast, gives: wind }
  Battery:
    ask: How full is the lowest battery?
    unit: "%"
    min: 0
    max: 100
    about: [battery, charge]
    agent: { team: battery }
  Spacing:
    ask: How far apart are the lanes?
    unit: m
    min: 1
    about: [spacing, lanes]
  Spare:
    ask: Can a spare drone come?
    answers: { yes: [spare, extra drone] }
  Pictures:
    ask: Shall the sites be photographed afterwards?
    answers: { yes: [photograph afterwards, pictures afterwards] }

cases:
  Inspection:
    title: drones survey a site, and a rover samples it
    when: { Task: inspect, Wind: { below: 8 } }
    from: starter/mission.yaml
    needs: [follow-up]
  Mapping:
    title: drones sweep a field in lanes
    when: { Task: map, Wind: { below: 10 }, Battery: { min: 40 } }
    mission:
      goal: SurveyArea
      with: { field: [[0, 0], [100, 0], [100, 50], [0, 50]], spacing: $Spacing }
      import: [survey]
      agents: { Kite: { can: [Sweep] } }
    needs: [mappers]
  Photographs:
    title: drones photograph a list of sites
    when: { Task: photograph, Wind: { below: 8 }, Battery: { min: 60 } }
    from: field_survey/mission.yaml

  OneMapper: { part: mappers, when: { Spare: no } }
  TwoMappers:
    part: mappers
    when: { Spare: yes }
    mission:
      agents: { Merlin: { can: [Sweep] } }

  NoPictures: { part: follow-up, when: { Pictures: no } }
  Pictures:
    part: follow-up
    when: { Pictures: yes }
    after: [main]
    from: field_survey/mission.yaml
