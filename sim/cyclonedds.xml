<!-- Takes the place of the user's Cyclone DDS settings in a simulation, since those may name the lab's machines. -->
<CycloneDDS>
  <Domain id="any">
    <General><AllowMulticast>false</AllowMulticast></General>
    <Discovery>
      <ParticipantIndex>auto</ParticipantIndex>
      <!-- The default lets only nine processes start on an interface without multicast. -->
      <MaxAutoParticipantIndex>100</MaxAutoParticipantIndex>
      <Peers><Peer address="127.0.0.1"/></Peers>
    </Discovery>
  </Domain>
</CycloneDDS>
