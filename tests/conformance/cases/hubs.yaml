story:
  state:
    visits: {max: 9}
  options:
    - {choice: Whistle, text: You whistle.}
  beats:
    - id: dawn
      text: Dawn.
      options:
        - {choice: Shop early, go: shop, again: true, text: You cross the road.}
    - id: dusk
      choice: Wait for dusk
      text: Dusk.
      options:
        - {choice: Shop late, go: shop, again: true}
    - {id: night, choice: Sleep, text: Night., ending: Asleep}
  hubs:
    shop:
      text: "The shop, visit {visits}."
      do: [visits += 1]
      options:
        - {choice: Haggle, text: No luck.}
        - {choice: Downstairs, go: cellar, again: true}
        - {choice: Out, go: back, again: true, text: The bell rings.}
    cellar:
      text: The cellar.
      options:
        - {choice: Upstairs, go: shop, again: true}
        - {choice: Coal hole, go: back, again: true}
        - {choice: Hide, text: Nobody comes., ending: Forgotten}
plays:
  back returns to the beat that led there:
    - {prose: [Dawn.], offers: [Shop early, Whistle, Wait for dusk]}
    - choose: Shop early
      prose: [You cross the road., "The shop, visit 1."]
      values: {visits: 1}
      offers: [Haggle, Downstairs, Out, Whistle]
    - {choose: Haggle, prose: [No luck.], offers: [Downstairs, Out, Whistle]}
    - {choose: Out, prose: [The bell rings.], offers: [Shop early, Whistle, Wait for dusk]}
    - {choose: Wait for dusk, prose: [Dusk.], offers: [Shop late, Whistle, Sleep]}
    - choose: Shop late
      prose: ["The shop, visit 2."]
      values: {visits: 2}
      offers: [Downstairs, Out, Whistle]
    - {choose: Whistle, prose: [You whistle.], offers: [Downstairs, Out]}
    - {choose: Out, prose: [The bell rings.], offers: [Shop late, Sleep]}
    - {choose: Sleep, prose: [Night.], ending: Asleep}
  back skips the hubs between:
    - {prose: [Dawn.], offers: [Shop early, Whistle, Wait for dusk]}
    - {choose: Whistle, prose: [You whistle.], offers: [Shop early, Wait for dusk]}
    - choose: Shop early
      prose: [You cross the road., "The shop, visit 1."]
      values: {visits: 1}
      offers: [Haggle, Downstairs, Out]
    - {choose: Downstairs, prose: [The cellar.], offers: [Upstairs, Coal hole, Hide]}
    - {choose: Upstairs, prose: ["The shop, visit 2."], values: {visits: 2}, offers: [Haggle, Downstairs, Out]}
    - {choose: Downstairs, prose: [The cellar.], offers: [Upstairs, Coal hole, Hide]}
    - {choose: Coal hole, offers: [Shop early, Wait for dusk]}
  an ending in a hub closes everything:
    - {prose: [Dawn.], offers: [Shop early, Whistle, Wait for dusk]}
    - choose: Shop early
      prose: [You cross the road., "The shop, visit 1."]
      values: {visits: 1}
      offers: [Haggle, Downstairs, Out, Whistle]
    - {choose: Downstairs, prose: [The cellar.], offers: [Upstairs, Coal hole, Hide, Whistle]}
    - {choose: Hide, prose: [Nobody comes.], ending: Forgotten}
