goal: GroupMeeting
with: { attendees: 3, role: speaker }
recipes: [delayed_meeting.recipe]

agents:
  calendar: { can: [Locate, Postpone, CallOff] }
  ann: { can: [IfLate] }
  bob: { can: [Gather] }
  cho: { can: [Gather] }
