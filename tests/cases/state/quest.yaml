title: The Ogre's Toll
state:
  gold: {start: 10, max: 99, show: Gold}
  hours: {start: 6, max: 6, show: Hours left}
  ogre_dead: {start: false, set_by: game}
options:
  - {id: dusk, auto: true, if: hours == 0, text: The gates shut for the night., ending: Too Late}
beats:
  - id: inn
    text: The innkeeper waits for your questions.
    until: tracks + lair + weakness >= 2
    options:
      - {id: tracks, choice: Ask about the tracks, do: hours -= 1, text: They lead north.}
      - {id: lair, choice: Ask about the lair, do: hours -= 1, text: It is under the bridge.}
      - {id: weakness, choice: Ask what it fears, if: wine, do: hours -= 1, text: Bells.}
      - {choice: Visit the shop, go: shop, again: true}
  - id: bridge
    choice: Set out
    text: "The ogre rises{weakness: , and flinches at your bell}."
    options:
      - {id: slain, auto: true, if: ogre_dead, do: gold += 50, text: It falls., go: onward}
  - {id: home, text: "You come home with {gold} gold.", ending: Toll Paid}
hubs:
  shop:
    text: "You have {gold} gold."
    options:
      - {id: wine, choice: Buy wine (6), if: gold >= 6, do: gold -= 6, text: A dusty bottle., again: true}
      - {choice: Sweep the floor, do: [gold += roll(4), hours -= 1], text: "Now you have {gold}.", again: true}
      - {choice: Leave, text: You go back to the inn., go: back, again: true}
