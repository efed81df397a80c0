keeps_canon: true
story:
  player: you
  characters:
    you: {name: You, carries: bun}
    rat: {name: the rat}
  objects: [key, bun]
  beats:
    - id: shed
      text: The shed.
      options:
        - {choice: Take the key, if: not carrying(key), again: true, effects: {give: key, to: you}}
        - {choice: Lend the key, if: carrying(key) and alive(rat), effects: {give: key, to: rat}}
        - {choice: Eat, if: carrying(bun), again: true, effects: {use_up: bun}, text: "{carrying(bun): Full. | Gone.}"}
        - {choice: Stamp, effects: {set: rat, alive: false}}
        - {auto: true, if: not alive(rat), text: You feel bad.}
    - {id: out, choice: Leave, text: "You leave{carrying(key): with the key}.", ending: Out}
plays:
  an effect answers a test in the same turn:
    - {prose: [The shed.], offers: [Take the key, Eat, Stamp, Leave]}
    - {choose: Take the key, offers: [Lend the key, Eat, Stamp, Leave]}
    - {choose: Eat, prose: [Gone.], offers: [Lend the key, Stamp, Leave]}
    - {choose: Lend the key, offers: [Take the key, Stamp, Leave]}
    - {choose: Stamp, prose: [You feel bad.], offers: [Take the key, Leave]}
    - {choose: Leave, prose: [You leave.], ending: Out}
