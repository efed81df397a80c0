story:
  dilemmas:
    door:
      residue: none
      paths:
        left: {choice: Left}
        right: {choice: Right}
  options:
    - {id: map, choice: Map, go: map, again: true}
    - {choice: Hurry, go: onward, text: You hurry.}
  beats:
    - id: hall
      text: The hall.
      until: "true"
      options:
        - {choice: Listen, again: true, text: Nothing.}
        - {choice: Decide, go: onward, again: true}
    - {id: west, path: left, after: hall, text: West., ending: West}
    - {id: east, path: right, after: hall, text: East.}
    - {id: roof, after: east, choice: Climb, text: The roof., ending: Roof}
  hubs:
    map:
      text: The map.
      options:
        - {choice: Fold it, go: back, again: true}
plays:
  the story's options outlast the beat's, and a hub opens the beat's again:
    - {prose: [The hall.], offers: [Listen, Decide, Map, Hurry, Left, Right]}
    - {choose: Decide, offers: [Map, Hurry, Left, Right]}
    - {choose: Map, prose: [The map.], offers: [Fold it, Map, Hurry]}
    - {choose: Map, prose: [The map.], offers: [Fold it, Map, Hurry]}
    - {choose: Fold it, offers: [Listen, Decide, Map, Hurry, Left, Right]}
    - {choose: Left, prose: [West.], ending: West}
  they are open at a beat that has none of its own:
    - {prose: [The hall.], offers: [Listen, Decide, Map, Hurry, Left, Right]}
    - {choose: Right, prose: [East.], offers: [Map, Hurry, Climb]}
    - {choose: Map, prose: [The map.], offers: [Fold it, Map, Hurry]}
    - {choose: Hurry, prose: [You hurry., The roof.], ending: Roof}
