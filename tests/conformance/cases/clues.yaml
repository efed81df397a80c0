story:
  state:
    trust: {max: 3}
  beats:
    - id: inn
      text: The inn.
      until: alibi + knife + took("old-debt") >= 2
      options:
        - {id: alibi, choice: Alibi, text: The mill.}
        - {id: knife, choice: Knife, text: "{knife: Found}, {alibi + knife} so far."}
        - {id: old-debt, choice: Debt, if: trust >= 2, text: Forty crowns.}
        - {id: wine, choice: Wine, again: true, do: [trust += 1 + alibi], text: She drinks.}
        - {id: threat, when_player: threatens her, if: wine, do: [trust = 0], text: She flinches.}
    - {id: accuse, choice: Accuse, text: "You name him{threat: , too loudly}.", ending: Solved}
plays:
  any two of three open the way on:
    - {prose: [The inn.], offers: [Alibi, Knife, Wine]}
    - {choose: Knife, prose: ["Found, 1 so far."], offers: [Alibi, Wine]}
    - {choose: Alibi, prose: [The mill.], offers: [Wine, Accuse]}
    - {choose: Accuse, prose: [You name him.], ending: Solved}
  an option that stays open counts once:
    - {prose: [The inn.], offers: [Alibi, Knife, Wine]}
    - {choose: Wine, prose: [She drinks.], values: {trust: 1}, offers: [Alibi, Knife, Wine]}
    - {choose: Wine, prose: [She drinks.], values: {trust: 2}, offers: [Alibi, Knife, Debt, Wine]}
    - {choose: Debt, prose: [Forty crowns.], offers: [Alibi, Knife, Wine]}
    - {choose: Knife, prose: ["Found, 1 so far."], offers: [Alibi, Wine, Accuse]}
  a hidden option is never offered:
    - {prose: [The inn.], offers: [Alibi, Knife, Wine]}
    - {choose: Alibi, prose: [The mill.], offers: [Knife, Wine]}
    - {choose: Wine, prose: [She drinks.], values: {trust: 2}, offers: [Knife, Debt, Wine]}
    - {hidden: threat, prose: [She flinches.], values: {trust: 0}, offers: [Knife, Wine]}
    - {choose: Knife, prose: ["Found, 2 so far."], offers: [Wine, Accuse]}
    - {choose: Accuse, prose: ["You name him, too loudly."], ending: Solved}
