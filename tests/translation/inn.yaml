title: The Salt Inn
language: en
opening: Rain drives you to the door.
player: you
characters:
  you: {name: You, at: hall, carries: [coin]}
  host:
    name: the innkeeper
    about: A broad woman with floury hands.
    at: hall
    facts: {eyes: grey}
    secrets: [{id: thief, text: She sank the ferry., cover: She avoids the river.}]
  ghost: {name: the drowned pilot, hidden: true}
locations:
  hall: {name: the hall, about: Smoke and low beams., exits: [yard]}
  yard: {name: the yard}
objects:
  coin: {name: silver coin}
  key: {name: brass key, at: hall}
content: {avoid: [dragon]}
state:
  gold: {start: 2, max: 2, show: Purse}
  mood: {of: [calm, angry], show: Temper}
  wet: {start: true, show: Soaked}
  guilt: {max: 3}
schedule:
  - {id: bell, text: A bell tolls outside., after_beat: night}
dilemmas:
  room:
    question: Where do you sleep?
    about: [host]
    paths:
      bed: {choice: Take a bed, consequence: Your back thanks you., overlays: {host: {manner: warm}}}
      straw: {choice: Sleep on straw, overlays: {host: {manner: cold}}}
beats:
  - id: door
    text: The innkeeper looks up.
    with: [host]
    at: hall
    options:
      - {id: bar, choice: Go to the bar, go: bar}
      - {id: shout, choice: Shout, says: [yell], do: mood = angry, text: "You are {mood} now."}
      - {id: dry, auto: true, if: gold == 0, do: wet = false, text: The fire dries you.}
  - {id: upstairs, path: bed, commits: room, text: The sheets are cold.}
  - {id: stable, after: door, path: straw, commits: room, text: A horse snores.}
  - {id: night, after: [upstairs, stable], text: The innkeeper locks up., with: [host]}
  - id: dawn
    at: yard
    text: "{wet: You leave damp. | You leave dry.}"
    with: [ghost]
    ending: Morning
hubs:
  bar:
    text: Bottles gleam.
    options:
      - {id: drink, choice: "Drink ({gold} left)", if: gold > 0, do: gold -= 1, again: true, text: It burns.}
      - {id: away, choice: Step away, go: back, again: true}
