story:
  state:
    gold: {start: 5, max: 9}
  dilemmas:
    toll:
      residue: light
      paths:
        pay: {choice: "Pay 2 of {gold}", if: gold >= 2, consequence: "You are down to {gold}."}
        wade: {choice: Wade, consequence: Your boots squelch.}
    dog:
      residue: heavy
      paths:
        feed: {choice: Feed it, consequence: "The dog follows{gold < 3: , still hungry}."}
        kick: {choice: Kick it, requires: wade, consequence: The dog howls.}
        skirt: {choice: Go round, consequence: "{gold == 9: Never told.}"}
  beats:
    - {id: river, text: The river.}
    - {id: bridge, path: pay, after: river, do: [gold -= 2], text: The bridge.}
    - {id: ford, path: wade, after: river, text: The ford.}
    - {id: farm, after: [bridge, ford], choice: To the farm, do: [gold += 1], text: "The farm, with {gold}."}
    - {id: fed, path: feed, after: farm, do: [gold -= 2], text: It eats.}
    - {id: kicked, path: kick, after: farm, text: It runs.}
    - {id: round, path: skirt, after: farm, text: It sleeps.}
    - id: town
      after: [fed, kicked, round]
      choice: To town
      do: [gold += 1]
      text: "The town, with {gold}."
      options:
        - {choice: Dry off, if: wade, text: Better.}
        - {choice: Sleep, text: You sleep., ending: Abed}
plays:
  residue and a variant are filled before their passage is run:
    - {prose: [The river.], offers: [Pay 2 of 5, Wade]}
    - {choose: Pay 2 of 5, prose: [The bridge.], values: {gold: 3}, offers: [To the farm]}
    - {choose: To the farm, prose: [You are down to 3., "The farm, with 4."], values: {gold: 4}, offers: [Feed it, Go round]}
    - {choose: Feed it, prose: [It eats.], values: {gold: 2}, offers: [To town]}
    - {choose: To town, prose: ["The dog follows, still hungry.", "The town, with 3."], values: {gold: 3}, offers: [Sleep]}
    - {choose: Sleep, prose: [You sleep.], ending: Abed}
  a variant has its passage's options:
    - {prose: [The river.], offers: [Pay 2 of 5, Wade]}
    - {choose: Wade, prose: [The ford.], offers: [To the farm]}
    - {choose: To the farm, prose: [Your boots squelch., "The farm, with 6."], values: {gold: 6}, offers: [Feed it, Kick it, Go round]}
    - {choose: Kick it, prose: [It runs.], offers: [To town]}
    - {choose: To town, prose: [The dog howls., "The town, with 7."], values: {gold: 7}, offers: [Dry off, Sleep]}
    - {choose: Dry off, prose: [Better.], offers: [Sleep]}
  a consequence may come to nothing:
    - {prose: [The river.], offers: [Pay 2 of 5, Wade]}
    - {choose: Wade, prose: [The ford.], offers: [To the farm]}
    - {choose: To the farm, prose: [Your boots squelch., "The farm, with 6."], values: {gold: 6}, offers: [Feed it, Kick it, Go round]}
    - {choose: Go round, prose: [It sleeps.], offers: [To town]}
    - {choose: To town, prose: ["The town, with 7."], values: {gold: 7}, offers: [Dry off, Sleep]}
