story:
  state:
    luck: {max: 10}
    won: false
  beats:
    - id: table
      do: [luck = roll(4)]
      text: "You start on {luck}."
      options:
        - {choice: Throw two, again: true, do: [luck = roll(6) + roll(6)], text: "It is {luck}."}
        - {choice: Throw against him, again: true, do: [luck += roll(6) - roll(4)]}
        - {choice: Toss, again: true, do: [won = roll(2) == 2 or roll(3) == 3, luck -= roll(2)]}
        - {auto: true, if: luck == 10, text: The bank breaks., ending: Rich}
    - {id: door, choice: Leave, text: You leave., ending: Even}
plays:
  dice are rolled from left to right:
    - {dice: [3], prose: [You start on 3.], values: {luck: 3}, offers: &all [Throw two, Throw against him, Toss, Leave]}
    - {choose: Throw two, dice: [1, 4], prose: [It is 5.], values: {luck: 5}, offers: *all}
    - {choose: Throw against him, dice: [1, 4], values: {luck: 2}, offers: *all}
    - {choose: Throw two, dice: [6, 6], prose: [It is 10., The bank breaks.], values: {luck: 10}, ending: Rich}
  every die is rolled, though the first settles it:
    - {dice: [4], prose: [You start on 4.], values: {luck: 4}, offers: *all}
    - {choose: Toss, dice: [2, 1, 2], values: {won: true, luck: 2}, offers: *all}
    - {choose: Toss, dice: [1, 2, 1], values: {won: false, luck: 1}, offers: *all}
