goal: GroupMeeting
with: { attendees: 3, role: speaker }
recipes: [delayed_meeting.recipe]
fleet: fleet.yaml

agents:
  calendar: { can: [Locate, Postpone, CallOff] }
  speaker: { can: [IfLate] }
  chair: { can: [Gather] }
  scribe: { can: [Gather] }
