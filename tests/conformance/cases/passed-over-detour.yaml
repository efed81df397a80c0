story:
  state: {invited: false}
  options:
    - {id: map, choice: Map, go: map, again: true}
  beats:
    - id: gate
      text: The gate.
      options:
        - {choice: Ring, do: invited = true}
    - {id: drive, choice: Walk up, text: The drive.}
    - id: tea
      if: invited
      text: Tea.
      until: sip
      options:
        - {id: sip, choice: Sip}
    - {id: home, choice: Go home, text: Home., ending: Home}
  hubs:
    map:
      text: The map.
      options:
        - {choice: Fold it, go: back, again: true}
plays:
  a hub does not open the options of a beat that was never told:
    - {prose: [The gate.], offers: [Ring, Map, Walk up]}
    - {choose: Walk up, prose: [The drive.], offers: [Map, Go home]}
    - {choose: Map, prose: [The map.], offers: [Fold it, Map]}
    - {choose: Fold it, offers: [Map, Go home]}
  a beat that was told keeps them:
    - {prose: [The gate.], offers: [Ring, Map, Walk up]}
    - {choose: Ring, offers: [Map, Walk up], values: {invited: true}}
    - {choose: Walk up, prose: [The drive., Tea.], offers: [Sip, Map]}
    - {choose: Map, prose: [The map.], offers: [Fold it, Map]}
    - {choose: Fold it, offers: [Sip, Map]}
