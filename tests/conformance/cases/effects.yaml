keeps_canon: true
story:
  player: you
  locations: [porch, shed]
  characters:
    you: {name: You}
    rat: {name: the rat}
  objects: [key]
  options:
    - {choice: Listen, again: true, text: "{at(shed): Creaks | Wind}{here(rat): , and the rat}."}
  beats:
    - id: porch
      at: porch
      text: The porch.
      options:
        - {choice: Shed, go: shed, again: true}
        - {choice: Unlock, if: carrying(key), text: It opens., ending: In}
        - {choice: Give up, text: You go., ending: Away}
  hubs:
    shed:
      at: shed
      with: [rat]
      text: The shed.
      options:
        - {choice: Take the key, effects: {give: key, to: you}, text: "{carrying(key): Yours.}"}
        - {choice: Stamp, effects: {set: rat, alive: false}}
        - {auto: true, if: not alive(rat), text: You feel bad.}
        - {choice: Back, go: back, again: true}
plays:
  an effect or a place answers a test in the same turn:
    - {prose: [The porch.], offers: [Shed, Give up, Listen]}
    - {choose: Shed, prose: [The shed.], offers: [Take the key, Stamp, Back, Listen]}
    - {choose: Listen, prose: ["Creaks, and the rat."], offers: [Take the key, Stamp, Back, Listen]}
    - {choose: Take the key, prose: [Yours.], offers: [Stamp, Back, Listen]}
    - {choose: Stamp, prose: [You feel bad.], offers: [Back, Listen]}
    - {choose: Back, offers: [Shed, Unlock, Give up, Listen]}
    - {choose: Listen, prose: [Wind.], offers: [Shed, Unlock, Give up, Listen]}
    - {choose: Unlock, prose: [It opens.], ending: In}
