story:
  opening: "It is {mood}."
  state:
    mood: {of: [calm, wary, very cross]}
    lit: false
    gold: {start: 2, max: 9}
  beats:
    - id: hall
      text: "Mara {mood == calm: smiles | glares}. {lit: The lamp burns.} {{Sic}}."
      options:
        - id: lamp
          choice: "{lit: Douse | Light} the lamp"
          again: true
          do: [lit = not lit]
          text: "It is {lit: bright{gold > 1: , and {gold} coins shine} | dark}."
        - choice: "Pay 1 of {gold}"
          if: gold > 0 and (lit or mood == calm)
          again: true
          do: [gold -= 1]
          summary: "{gold == 0: That was the last.}"
        - {choice: Shout, if: mood != "very cross", do: [mood = "very cross"], text: "She is {mood}."}
        - {choice: Peer, summary: Never told., text: "{lit: Moths.}"}
    - id: out
      choice: "Leave {lit: in the light | in the dark}"
      text: "She was {mood}.\n{lit: It burns on.\nNobody minds.}\nYou sleep."
      ending: Out
plays:
  words follow the values:
    - prose: [It is calm., "Mara smiles. {Sic}."]
      offers: [Light the lamp, Pay 1 of 2, Shout, Peer, Leave in the dark]
    - choose: Light the lamp
      prose: ["It is bright, and 2 coins shine."]
      values: {lit: true}
      offers: [Douse the lamp, Pay 1 of 2, Shout, Peer, Leave in the light]
    - choose: Pay 1 of 2
      values: {gold: 1}
      offers: [Douse the lamp, Pay 1 of 1, Shout, Peer, Leave in the light]
    - choose: Pay 1 of 1
      prose: [That was the last.]
      values: {gold: 0}
      offers: [Douse the lamp, Shout, Peer, Leave in the light]
    - choose: Douse the lamp
      prose: [It is dark.]
      values: {lit: false}
      offers: [Light the lamp, Shout, Peer, Leave in the dark]
    - choose: Light the lamp
      prose: [It is bright.]
      values: {lit: true}
      offers: [Douse the lamp, Shout, Peer, Leave in the light]
    - choose: Leave in the light
      prose: [She was calm., It burns on., Nobody minds., You sleep.]
      ending: Out
  a text that comes to nothing tells nothing:
    - prose: [It is calm., "Mara smiles. {Sic}."]
      offers: [Light the lamp, Pay 1 of 2, Shout, Peer, Leave in the dark]
    - {choose: Peer, offers: [Light the lamp, Pay 1 of 2, Shout, Leave in the dark]}
    - choose: Shout
      prose: [She is very cross.]
      values: {mood: very cross}
      offers: [Light the lamp, Leave in the dark]
    - {choose: Leave in the dark, prose: [She was very cross., You sleep.], ending: Out}
