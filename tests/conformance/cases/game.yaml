story:
  state:
    ogre_dead: {start: false, set_by: game}
    health: {start: 5, max: 5, set_by: game}
    weather: {of: [fair, foul], set_by: game}
    fame: {max: 3}
  options:
    - {auto: true, if: health == 0, text: You fall., ending: Fallen}
  beats:
    - id: bridge
      text: An ogre.
      until: ogre_dead
      options:
        - {choice: Shelter, if: weather == foul, again: true, text: "Health {health}."}
        - {auto: true, if: ogre_dead, do: [fame += 1], text: "It drops, with you on {health}."}
    - {id: far, choice: Cross, text: The far bank., ending: Across}
plays:
  setting tells nothing unless an option follows:
    - {prose: [An ogre.]}
    - {set: {weather: foul, health: 2}, values: {weather: foul, health: 2}, offers: [Shelter]}
    - {choose: Shelter, prose: [Health 2.], offers: [Shelter]}
    - set: {ogre_dead: true}
      prose: ["It drops, with you on 2."]
      values: {ogre_dead: true, fame: 1}
      offers: [Shelter, Cross]
    - {set: {ogre_dead: false}, values: {ogre_dead: false}, offers: [Shelter]}
    - {set: {ogre_dead: true}, values: {ogre_dead: true}, offers: [Shelter, Cross]}
    - {choose: Cross, prose: [The far bank.], ending: Across}
  values are set one at a time as declared, until an ending:
    - {prose: [An ogre.]}
    - set: {weather: foul, health: 0, ogre_dead: true}
      prose: ["It drops, with you on 5.", You fall.]
      values: {ogre_dead: true, fame: 1, health: 0}
      ending: Fallen
