story:
  state:
    ticket: false
    fines: {max: 5}
  beats:
    - id: booth
      text: The booth.
      options:
        - {choice: Buy a ticket, do: [ticket = true], text: Paid.}
    - id: guard
      choice: Board
      if: not ticket
      do: [fines += 1]
      text: A guard stops you.
      until: plead
      options:
        - {id: plead, choice: Plead, text: He sighs.}
    - {id: seat, text: You sit.}
    - {id: stare, if: fines > 0, do: [fines += 1], text: People stare.}
    - {id: doze, text: "You doze, owing {fines}."}
    - id: buffet
      choice: Wake
      if: fines > 0
      text: The buffet.
      until: tea
      options:
        - {id: tea, choice: Tea, text: Weak.}
    - {id: stop, choice: Get off, text: Your stop., ending: Arrived}
plays:
  a beat is told while its condition holds:
    - {prose: [The booth.], offers: [Buy a ticket, Board]}
    - {choose: Board, prose: [A guard stops you.], values: {fines: 1}, offers: [Plead]}
    - {choose: Plead, prose: [He sighs.], offers: [Continue]}
    - {choose: Continue, prose: [You sit., People stare., "You doze, owing 2."], values: {fines: 2}, offers: [Wake]}
    - {choose: Wake, prose: [The buffet.], offers: [Tea]}
    - {choose: Tea, prose: [Weak.], offers: [Get off]}
    - {choose: Get off, prose: [Your stop.], ending: Arrived}
  a silent passage is passed through, unless its way on has a label:
    - {prose: [The booth.], offers: [Buy a ticket, Board]}
    - {choose: Buy a ticket, prose: [Paid.], values: {ticket: true}, offers: [Board]}
    - {choose: Board, prose: [You sit., "You doze, owing 0."], offers: [Wake]}
    - {choose: Wake, offers: [Get off]}
    - {choose: Get off, prose: [Your stop.], ending: Arrived}
