story:
  state:
    rested: false
  dilemmas:
    road:
      residue: none
      paths:
        high: {choice: High road, consequence: Never told.}
        low: {choice: Low road, if: rested}
  beats:
    - id: yard
      text: The yard.
      options:
        - {choice: Stable, go: stable, again: true}
    - id: fork
      choice: Never offered
      text: The fork.
      until: rested
      options:
        - {choice: Rest, do: [rested = true], text: You rest.}
        - {choice: Look, again: true, text: Two roads.}
        - {choice: Press on, go: onward, text: You press on.}
    - {id: hill, path: high, after: fork, text: The hill.}
    - {id: marsh, path: low, after: fork, text: The marsh.}
    - id: gate
      after: [hill, marsh]
      choice: To the gate
      text: "The gate{low: , with wet feet}."
      options:
        - {choice: Knock, text: It opens., ending: Inside}
        - {choice: Wait, again: true, text: Rain.}
  hubs:
    stable:
      text: The stable.
      options:
        - {choice: Ride, go: onward, text: You ride.}
        - {choice: Back, go: back, again: true}
plays:
  a lone way on is taken at once, and a fork is opened whatever until says:
    - {prose: [The yard.], offers: [Stable]}
    - {choose: Stable, prose: [The stable.], offers: [Ride, Back]}
    - {choose: Ride, prose: [You ride., The fork.], offers: [Rest, Look, Press on]}
    - {choose: Press on, prose: [You press on.], offers: [High road]}
    - {choose: High road, prose: [The hill.], offers: [To the gate]}
    - {choose: To the gate, prose: [The gate.], offers: [Knock, Wait]}
    - {choose: Wait, prose: [Rain.], offers: [Knock, Wait]}
    - {choose: Knock, prose: [It opens.], ending: Inside}
  until offers the ways on beside the options:
    - {prose: [The yard.], offers: [Stable]}
    - {choose: Stable, prose: [The stable.], offers: [Ride, Back]}
    - {choose: Back, offers: [Stable]}
    - {choose: Stable, prose: [The stable.], offers: [Ride, Back]}
    - {choose: Ride, prose: [You ride., The fork.], offers: [Rest, Look, Press on]}
    - {choose: Rest, prose: [You rest.], values: {rested: true}, offers: [Look, Press on, High road, Low road]}
    - {choose: Low road, prose: [The marsh.], offers: [To the gate]}
    - {choose: To the gate, prose: ["The gate, with wet feet."], offers: [Knock, Wait]}
