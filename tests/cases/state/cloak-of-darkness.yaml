# After the specification by Roger Firth, which is used to compare systems for writing such games.
title: Cloak of Darkness
state:
  wearing: true
  trampled: {max: 2}
beats:
  - id: foyer
    text: You come in from the rain to the foyer of the Opera House. It is all red and gold, and empty.
    options:
      - {choice: Go north, text: Not back into that weather., again: true}
      - {choice: Go west, go: cloakroom, again: true}
      - {choice: Go south, go: bar, again: true}
hubs:
  cloakroom:
    text: "One brass hook is left on the wall{not wearing: , and your cloak is on it}."
    options:
      - {choice: Hang up the cloak, if: wearing, do: wearing = false, text: It hangs., again: true}
      - {choice: Take the cloak, if: not wearing, do: wearing = true, text: It drinks the light., again: true}
      - {choice: Go east, text: You are in the foyer., go: back, again: true}
  bar:
    text: "{wearing: It is too dark to see. | The bar is empty. Something is written in the sawdust.}"
    options:
      - {choice: Feel your way about, if: wearing, do: trampled += 1, text: Something scuffs., again: true}
      - {id: won, choice: Read the message, if: not wearing and trampled < 2, text: YOU HAVE WON, ending: Won}
      - {id: lost, choice: Read the message, if: not wearing and trampled == 2, text: Y U H VE LOST, ending: Lost}
      - {choice: Go north, text: You are in the foyer., go: back, again: true}
