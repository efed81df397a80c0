story:
  state:
    gold: {start: 3, max: 5}
    trust: {min: -2, max: 2}
    rank: {min: 2, max: 4}
    rich: false
  beats:
    - id: stall
      text: "Gold {gold}, trust {trust}, rank {rank}."
      options:
        - {choice: Earn, again: true, do: [gold += 4], text: "{gold}, or {gold - 6} after tax."}
        - {choice: Sulk, again: true, do: [trust -= gold], text: "Trust {trust}, not {-trust}."}
        - {choice: Gamble, do: [gold += 9, gold -= 4, rank = gold - (trust - 1) + 1]}
        - {choice: Count, again: true, do: [rich = 3 < gold <= 5], text: "Rich: {rich}."}
        - {choice: Leave, if: [not gold > 1, rank != 2], text: You go., ending: Poor}
    - {id: home, choice: Go home, text: Home., ending: Home}
plays:
  a number is held within its range:
    - {prose: ["Gold 3, trust 0, rank 2."], offers: &all [Earn, Sulk, Gamble, Count, Go home]}
    - {choose: Earn, prose: ["5, or -1 after tax."], values: {gold: 5}, offers: *all}
    - {choose: Sulk, prose: ["Trust -2, not 2."], values: {trust: -2}, offers: *all}
    - {choose: Sulk, prose: ["Trust -2, not 2."], offers: *all}
    - {choose: Go home, prose: [Home.], ending: Home}
  each statement is held before the next is run:
    - {prose: ["Gold 3, trust 0, rank 2."], offers: *all}
    - {choose: Gamble, values: {gold: 1, rank: 3}, offers: [Earn, Sulk, Count, Leave, Go home]}
    - {choose: Leave, prose: [You go.], ending: Poor}
  a comparison is a value:
    - {prose: ["Gold 3, trust 0, rank 2."], offers: *all}
    - {choose: Count, prose: ["Rich: false."], offers: *all}
    - {choose: Earn, prose: ["5, or -1 after tax."], values: {gold: 5}, offers: *all}
    - {choose: Count, prose: ["Rich: true."], values: {rich: true}, offers: *all}
