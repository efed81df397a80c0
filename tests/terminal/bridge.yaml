title: The Toll Bridge
player: you
locations: [bank]
characters:
  you: {name: You, at: bank}
objects:
  key: {name: iron key, at: bank}
state:
  gold: {start: 5, max: 9, show: Gold}
  wet: {start: false, show: Wet through}
  nerve: {max: 3}
  ogre_dead: {start: false, set_by: game}
  sky: {of: [clear, dark grey], set_by: game}
beats:
  - id: bridge
    text: An ogre sits on the bridge.
    until: ogre_dead
    options:
      - {id: stall, choice: Visit the stall, go: stall, again: true}
      - {id: gate, choice: Unlock the gate, if: carrying(key), text: It swings., ending: Round}
      - {auto: true, if: ogre_dead, do: [wet = true], text: It falls in with a splash.}
  - {id: far, choice: Cross, text: "The far bank, under a {sky} sky.", ending: Across}
hubs:
  stall:
    text: Pies.
    options:
      - {id: pie, choice: Buy a pie, if: gold >= 3, do: [gold -= 3, nerve += 1], again: true}
      - {id: leave, choice: Leave the stall, go: back, again: true}
